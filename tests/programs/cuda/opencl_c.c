/* OpenCL C that leans on what the CUDA and HIP backends adapt. It passes on every OpenCL device too. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(
    ids,
    "kernel void where(global long *out) {\n"
    "    size_t at = 0;\n"
    "    for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - "
    "get_global_offset(d);\n"
    "    out[2 * at] = get_global_id(0) + 1000 * (get_global_id(1) + 1000000L * get_global_id(2));\n"
    "    out[2 * at + 1] = get_group_id(1) + 1000000L * get_group_id(2) + 1000000000000L * get_work_dim();\n"
    "}\n"
    "kernel void count(global int *total) { atomic_inc(total); }\n");

typedef struct {
    int64_t x, y, z;
} shape;
static const shape shapes[] = {{7, 11, 13}, {1, 70001, 1}, {2, 1, 65537}};

GPUC_TEST_EACH(ids, with_offsets, shape, shapes)
{
    const int64_t x = param->x, y = param->y, z = param->z;
    gpuc_buffer *out = GPUC_BUFFER(int64_t, 2 * x * y * z);
    GPUC_LAUNCH(GPUC_KERNEL(ids, "where"), gpuc_offset(gpuc_group(gpuc_3d(x, y, z), x, 1, 1), 3, 50, 700),
                out);
    GPUC_EXPECT_EACH(out, i,
                     i % 2 ? i / 2 / x % y + 1000000 * (i / 2 / x / y) + 3000000000000
                           : i / 2 % x + 3 + 1000 * (i / 2 / x % y + 50 + 1000000 * (i / 2 / x / y + 700)));
}

static const shape primes[] = {{1000003, 1, 1}, {3, 131071, 1}, {1, 2, 131071}, {1031, 37, 5}};

GPUC_TEST_EACH(ids, prime_sizes_run_exactly, shape, primes)
{
    gpuc_buffer *total = GPUC_BUFFER(int, 1);
    GPUC_FILL(total, i, 0);
    GPUC_LAUNCH(GPUC_KERNEL(ids, "count"), gpuc_3d(param->x, param->y, param->z), total);
    GPUC_EXPECT_EACH(total, i, param->x * param->y * param->z);
}

GPUC_SOURCE(
    passing,
    "typedef struct { char c; double d; int i; } mixed;\n"
    "typedef float real;\n"
    "constant int table[3] = {100, 200, 300};\n"
    "kernel void values(global double *out, char c, float4 v, mixed m, short s, int3 t, real r) {\n"
    "    out[0] = c, out[1] = v.w, out[2] = m.c + m.d + m.i, out[3] = s, out[4] = t.z, out[5] = r;\n"
    "}\n"
    "kernel void constants(global int *out, constant int *in) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    constant int *either = i % 2 ? table : in;\n"
    "    out[i] = either[i % 3];\n"
    "}\n"
    "kernel void locals(global int *out, local char *a, local int4 *b) {\n"
    "    local int c[16];\n"
    "    const int i = get_local_id(0);\n"
    "    a[i] = i, b[i] = (int4)(100 * i), c[i] = 10000 * i;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = a[15 - i] + b[15 - i].w + c[15 - i];\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eights(global int *out, local int *a) {\n"
    "    a[get_local_id(0)] = get_local_size(0);\n"
    "    out[get_global_id(0)] = a[get_local_id(0)];\n"
    "}\n"
    "kernel void nothing(void) {}\n");

GPUC_TEST(passing, vectors_and_structs)
{
    const struct {
        char c;
        double d;
        int i;
    } m = {1, 0.5, 20};
    const float v[4] = {1, 2, 3, 4};
    const int t[4] = {5, 6, 7, 0};
    const double want[] = {-3, 4, 21.5, -300, 7, 0.25};
    gpuc_buffer *out = GPUC_BUFFER(double, 6);
    GPUC_LAUNCH(GPUC_KERNEL(passing, "values"), gpuc_1d(1), out, (int8_t)-3, gpuc_bytes(v, sizeof v),
                gpuc_bytes(&m, sizeof m), (int16_t)-300, gpuc_bytes(t, sizeof t), 0.25f);
    GPUC_EXPECT_ARRAY(out, want, 6);
}

GPUC_TEST(passing, constant_memory)
{
    gpuc_buffer *in = GPUC_BUFFER(int, 3), *out = GPUC_BUFFER(int, 6);
    GPUC_FILL(in, i, i + 1);
    GPUC_LAUNCH(GPUC_KERNEL(passing, "constants"), gpuc_1d(6), out, in);
    GPUC_EXPECT_EACH(out, i, (i % 3 + 1) * (i % 2 ? 100 : 1));
}

GPUC_TEST(passing, local_memory)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 64);
    GPUC_LAUNCH(GPUC_KERNEL(passing, "locals"), gpuc_group(gpuc_1d(64), 16, 1, 1), out, gpuc_local(17),
                gpuc_local(256));
    GPUC_EXPECT_EACH(out, i, 10101 * (15 - i % 16));
}

GPUC_TEST(passing, required_group)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 64);
    GPUC_LAUNCH(GPUC_KERNEL(passing, "eights"), gpuc_1d(64), out, gpuc_local(32));
    GPUC_EXPECT_EACH(out, i, 8);
}

GPUC_TEST(passing, nothing)
{
    GPUC_LAUNCH(GPUC_KERNEL(passing, "nothing"), gpuc_1d(1));
}

GPUC_SOURCE(counter, "global int counter = 5;\n"
                     "kernel void add(int step) { counter += step; }\n");
static const int steps[] = {1, 10};

GPUC_TEST_EACH(globals, start_fresh, int, steps)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *counter = GPUC_GLOBAL(counter, "counter", int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(counter, "add"), gpuc_1d(1), *param);
    GPUC_EXPECT_EACH(counter, i, 5 + *param);
    GPUC_FILL(counter, i, 100);
    GPUC_LAUNCH(GPUC_KERNEL(counter, "add"), gpuc_1d(1), *param);
    GPUC_EXPECT_EACH(counter, i, 100 + *param);
}

GPUC_SOURCE(pictures,
            "kernel void paint(write_only image2d_t to) { write_imagef(to, (int2)(0), (float4)(1)); }\n"
            "kernel void plain(global int *out) { *out = 1; }\n");

GPUC_TEST(images, spare_the_other_kernels)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(pictures, "plain"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 1);
}

GPUC_TEST(images, need_opencl)
{
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(GPUC_KERNEL(pictures, "paint"))->parameter_count, 1);
}
