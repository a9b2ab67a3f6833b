typedef float real;
typedef struct { int a, b, c; } triple;

kernel void takes_float(global float *out, float x) { *out = x; }

kernel void takes_real(global float *out, real x) { *out = x; }

kernel void takes_ulong(global float *out, ulong n) { *out = n; }

kernel void takes_short(global float *out, short n) { *out = n; }

kernel void takes_int(global float *out, int n) { *out = n; }

kernel void takes_triple(global float *out, triple t) { *out = t.c; }

kernel void takes_float3(global float *out, float3 v) { *out = v.z; }

kernel void takes_local(global float *out, local float *room)
{
    *room = 3;
    *out = *room;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void alone(global float *out) { *out = 3; }
