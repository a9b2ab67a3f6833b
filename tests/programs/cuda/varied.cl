typedef struct { int a; float b; char c; } mixed;
typedef float real;
global int counter = 5;
constant int table[3] = {1, 2, 3};

kernel void values(global double *out, char c, long l, real f, float4 v, mixed m, constant int *in)
{
    out[get_global_id(0)] = c + l + f + v.w + m.b + in[get_work_dim()] + table[c] + counter++ + STEP + sin(f);
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void locals(global int *out, local int *a, constant int *in, mixed m)
{
    local int own[8];
    a[get_local_linear_id()] = own[get_local_linear_id()] = *in;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_linear_id()] = a[m.a] + own[m.c];
}

kernel void nothing(void) {}
