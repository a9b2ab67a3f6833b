/* Kernels that write too little or too much, by their range or by `bug`. */
#define I ((int)get_global_id(0))

/* These two serve every element type. */
kernel void clear(global uchar *out, int size)
{
    for (int b = 0; b < size; b++) out[I * size + b] = 0;
}

kernel void copy(global uchar *to, global const uchar *from, int size)
{
    for (int b = 0; b < size; b++) to[I * size + b] = from[I * size + b];
}

kernel void count(global int *out, int first, int step) { out[first + I * step] = first + I * step; }

kernel void count_except(global int *out, int hole)
{
    if (I != hole) out[I] = I;
}

kernel void all_bytes(global uchar *out, int hole)
{
    if (I != hole) out[I] = I;
}

kernel void relu(global float *out, int bug)
{
    float x = I - 8;
    if (x > 0) out[I] = x;
    else if (!bug) out[I] = 0;
}

kernel void accumulate(global float *y, global const float *x) { y[I] += 3 * x[I]; }

kernel void triple(global float *y, global const float *x) { y[I] = 3 * x[I]; }

kernel void number_cells(global int *out, int columns, int pitch)
{
    int row = get_global_id(1);
    out[row * pitch + I] = row * columns + I;
}

kernel void pairs(global int2 *out, int bug)
{
    out[I].x = I;
    if (!bug) out[I].y = 0;
}

kernel void bounded(global int *out, int n, int bug)
{
    if (bug ? I <= n : I < n) out[I] = I;
}

kernel void by_fours(global int *out, int n, int bug)
{
    if (bug || 4 * I + 4 <= n) vstore4(4 * I + (int4)(0, 1, 2, 3), I, out);
    else for (int i = 4 * I; i < n; i++) out[i] = i;
}

kernel void points(global float *out, int bug)
{
    if (bug) vstore4((float4)(1), 0, out + 3 * I);
    else vstore3((float3)(1), I, out);
}

kernel void tally(global int *bins, int count, int bug) { atomic_inc(&bins[I % (count + bug)]); }

kernel void flip_a_bit(global uchar *bytes, int at) { bytes[at] ^= 1; }

kernel void with_scratch(global int *out, global int *scratch) { out[I] = scratch[I] = I; }

kernel void sum_with_next(global float *out, global const float *in, int n, int bug)
{
    out[I] = in[I] + (bug || I + 1 < n ? in[I + 1] : 0);
}

kernel void through_a_table(global const ulong *table) { ((global int *)(size_t)table[0])[get_global_id(0)] = get_global_id(0); }
