/* Kernels that are compared with each other, or that follow each other into one output. */
#define I ((int)get_global_id(0))

kernel void naive(global float *y, global const float *x) { y[I] = 3 * x[I]; }
kernel void tiled(global float *y, global const float *x) { y[I] = 3 * x[I]; }
kernel void empty(global float *y, global const float *x) {}
kernel void rounds_differently(global float *y, global const float *x) { y[I] = 3.000001f * x[I]; }

kernel void staged(global float *y, global const float *x, global float *workspace, int n)
{
    workspace[I] = 3 * x[I];
    if (I < n) y[I] = workspace[I];
}
kernel void add_times(global float *y, global const float *x, float alpha) { y[I] += alpha * x[I]; }
kernel void add_some(global float *y, global const float *x, int n)
{
    if (I < n) y[I] += x[I];
}
kernel void prune(global float *y, global const float *x)
{
    if (fabs(y[I]) < 1e-3f * x[I]) y[I] = 0;
}
kernel void saturate(global float *y, global const float *x)
{
    if (isinf(y[I])) y[I] = x[I];
}
kernel void find(global int *found, global const float *y) { found[I] = y[I] == 1000; }

kernel void count(global int *out) { out[I] = I; }
kernel void count_from(global int *out, int first) { out[first + I] = first + I; }
kernel void gather(global int *out, global const int *places) { out[I] = places[places[I]]; }
kernel void gather_again(global int *out, global const int *places) { out[I] = places[places[I]]; }
kernel void relax(global int *out, global const int *places)
{
    if (out[I] == 1000) out[I] = places[I];
}
kernel void evens(global int *out) { out[2 * I] = 2 * I; }
kernel void evens_again(global int *out) { out[2 * I] = 2 * I; }
kernel void bytes(global uchar *out) { out[I] = I; }
kernel void bytes_again(global uchar *out) { out[I] = I; }

/* In place. On the values that the tests give them, these change nothing. */
kernel void magnitude(global float *y) { y[I] = fabs(y[I]); }
kernel void floor_at_zero(global float *y)
{
    if (y[I] < 0) y[I] = 0;
}
kernel void cap(global float *y)
{
    if (y[I] > 1e9f) y[I] = 1e9f;
}
kernel void drop_nans(global float *y)
{
    if (isnan(y[I])) y[I] = 0;
}
kernel void replace(global float *y)
{
    if (y[I] == 1000) y[I] = 0;
}
kernel void sort_pairs(global float *y)
{
    float a = y[I & ~1], b = y[I | 1];
    if (I % 2 == 0 && a > b) y[I] = b, y[I + 1] = a;
}

kernel void first_to_seven(global float *y) { y[0] = 7; }

kernel void root_of_sum(global float *y, global const float *x, int n, int bug)
{
    y[I] = sqrt(x[I] + (bug || I + 1 < n ? x[I + 1] : 0));
}

kernel void root_of_next(global float *y, global const float *x, int n, int bug)
{
    y[I] = sqrt(x[bug || I + 1 < n ? I + 1 : I] - 5);
}

/* It gives the NaN that a GPU would: one with no payload. */
kernel void plain_sum(global float *y, global const float *x, int n, int bug)
{
    float sum = x[I] + (bug || I + 1 < n ? x[I + 1] : 0);
    y[I] = isnan(sum) ? as_float(0x7fffffff) : sum;
}

kernel void halves(global half *y, global const float *x, int n, int bug)
{
    vstore_half(x[I] + (bug || I + 1 < n ? x[I + 1] : 0), I, y);
}

kernel void difference(global int *y, global const int *x) { y[I] = x[I] - x[I - 1]; }
kernel void misalignment(global int *out, global const int *x) { *out = (ulong)x % 16; }
