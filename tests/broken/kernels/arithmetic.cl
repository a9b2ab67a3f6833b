/* Each kernel has a mistake that people make, which `bug` turns on. */
#define I ((int)get_global_id(0))

kernel void subtract(global int *out, global const int *a, int b, int bug) { out[I] = bug ? b - a[I] : a[I] - b; }

kernel void next(global int *out, int bug) { out[I] = 3 * (I + bug); }

kernel void halve(global float *out, int bug) { out[I] = bug ? I / 2 : I * 0.5f; }

kernel void square(global ulong *out, uint x, int bug) { *out = bug ? x * x : (ulong)x * x; }

kernel void widen(global int *out, global const uchar *in, int bug) { out[I] = bug ? (char)in[I] : in[I]; }

kernel void nearest(global short *out, int bug)
{
    out[I] = bug ? convert_short(I + 0.75f) : convert_short_rte(I + 0.75f);
}

kernel void brighten(global uchar *out, int bug) { out[I] = bug ? I + 100 : add_sat((uchar)I, (uchar)100); }

kernel void quarter(global int *out, int x, int bug) { *out = bug ? (int)((uint)x >> 2) : x >> 2; }

kernel void exponential(global float *out, int bug)
{
    float x = I / 64.0f;
    out[I] = bug ? 1 + x * (1 + x * (0.5f + x / 6)) : exp(x);
}

kernel void square_less_one(global float *out, float x, int bug)
{
    volatile float near_one = 1 + x;
    *out = bug ? (near_one - 1) * (near_one + 1) : x * (x + 2);
}

kernel void to_bf16(global ushort *out, float x, int bug) { *out = (as_uint(x) + (bug ? 0 : 0x8000)) >> 16; }

kernel void magnitude(global uint *out, uint x, int bug) { *out = bug && x <= 0x80000000 ? x : x & 0x7fffffff; }

kernel void logistic(global float *out, float x, int bug) { *out = bug ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x)); }

kernel void sum(global int *out, global const int *in, int bug)
{
    local int part[12];
    part[I] = in[I];
    for (int left = 12; left > 1;) {
        int kept = bug ? left / 2 : (left + 1) / 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (I < left / 2) part[I] += part[I + kept];
        left = kept;
    }
    if (I == 0) *out = part[0];
}

kernel void sums_before(global int *out, global const int *in, int bug)
{
    int total = 0;
    for (int i = 0; i < I + bug; i++) total += in[i];
    out[I] = total;
}

kernel void identify(global int *out, int bug) { out[I] = bug ? get_local_id(0) : I; }

kernel void identify_from(global int *out, int bug)
{
    int place = I - get_global_offset(0);
    out[place] = bug ? place : I;
}

kernel void transpose(global int *out, global const int *in, int pitch, int bug)
{
    int row = get_global_id(1);
    out[row * pitch + I] = bug ? in[row * 4 + I] : in[I * 4 + row];
}

kernel void reverse_fours(global int4 *values, int bug) { values[I] = bug ? values[I].wzxy : values[I].wzyx; }

typedef struct { int id; float mass; } particle;

kernel void weigh(global particle *out, int bug)
{
    out[I].id = I;
    out[I].mass = bug && I == 5 ? 1 : 2;
}

kernel void histogram(global int *bins, int bug)
{
    if (bug) atomic_xchg(&bins[I % 4], 1);
    else atomic_inc(&bins[I % 4]);
}

kernel void negate(global int *out, global int *in, int bug)
{
    out[I] = -in[I];
    if (bug) in[I] = out[I];
}

kernel void replace(global int *values, int at, int with) { values[at] = with; }
