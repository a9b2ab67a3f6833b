/* What the OpenCL backend does for every runtime. Only the tests of suite `refused` are meant to fail. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_SOURCE(
    typed,
    "typedef float real;\n"
    "typedef struct { int a, b, c; } triple;\n"
    "enum mode { OFF, ON };\n"
    "kernel void mix_up(global float *out, real x, triple t, enum mode m, float3 v, local int *spare) {\n"
    "    spare[0] = t.c;\n"
    "    out[0] = x + spare[0] + m + v.z;\n"
    "}\n"
    "kernel void twice(global int *values) { values[get_global_id(0)] *= 2; }\n");

static const int triple[] = {1, 2, 3};
static const float vector[] = {0, 0, 10, 0};

#define LAUNCH_TYPED(out, x, triple_bytes, mode, spare)                                                   \
    GPUC_LAUNCH(GPUC_KERNEL(typed, "mix_up"), gpuc_1d(1), out, x, gpuc_bytes(triple, triple_bytes), mode, \
                gpuc_bytes(vector, sizeof vector), spare)

GPUC_TEST(parameters, fit_through_typedefs)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    LAUNCH_TYPED(out, 0.5f, sizeof triple, 1, gpuc_local(4));
    GPUC_EXPECT_EACH(out, i, 14.5);
}

GPUC_TEST(refused, double_for_real)
{
    LAUNCH_TYPED(GPUC_BUFFER(float, 1), 0.5, sizeof triple, 1, gpuc_local(4));
}

GPUC_TEST(refused, int_for_real)
{
    LAUNCH_TYPED(GPUC_BUFFER(float, 1), 1, sizeof triple, 1, gpuc_local(4));
}

GPUC_TEST(refused, short_struct)
{
    LAUNCH_TYPED(GPUC_BUFFER(float, 1), 0.5f, 4, 1, gpuc_local(4));
}

GPUC_TEST(refused, buffer_for_local)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    LAUNCH_TYPED(out, 0.5f, sizeof triple, 1, out);
}

GPUC_TEST(refused, kernel_name)
{
    GPUC_LAUNCH(GPUC_KERNEL(typed, "thrice"), gpuc_1d(1));
}

GPUC_SOURCE(faulty, "kernel void f(global int *out) {\n\n    *out = unknown_name;\n}\n");

GPUC_TEST(build, log_names_the_line)
{
    GPUC_EXPECT_BUILD_ERROR(faulty, "-D \"UNUSED=1 + 1\"", "faulty:3");
}

/* Runs a kernel that sets *out to an expression that is 1 if all is well. */
static void expect_one(const char *declarations, const char *expression, const char *options)
{
    GPUC_SOURCE_PRINTF(one, GPUC_OPENCL_C, "%s\nkernel void one(global int *out) { *out = %s; }\n",
                       declarations, expression);
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(one, "one", options), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 1);
}

GPUC_TEST(build, takes_code_that_only_1_2_allows)
{
    expect_one("int first(int *any) { private int *own = any; return *own; }\n"
               "int seven(void) { int value = 7; return first(&value); }",
               "seven() - SUM + sizeof WORD - 2", "-DSUM=\"(3 + 4)\" -D WORD=\\\"hi\\\"");
}

GPUC_TEST(build, takes_a_sound_source)
{
    GPUC_EXPECT_BUILD(typed, "");
}

GPUC_TEST(build, refuses_under_a_given_version)
{
    GPUC_EXPECT_BUILD_ERROR(faulty, getenv("KERNEL_OPTIONS"), "");
}

GPUC_TEST(refused, null_source)
{
    gpuc_impl_kernel(GPUC_HERE, NULL, "k", "");
}

GPUC_TEST(refused, swapped_options)
{
    GPUC_EXPECT_BUILD_ERROR(typed, "undeclared", "");
}

/* The runner of this program writes the kernel and its headers. */
GPUC_TEST(includes, are_found)
{
    const gpuc_source source = {"outer.cl",           __FILE__, __LINE__, GPUC_OPENCL_C, NULL, 0,
                                getenv("KERNEL_FILE")};
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(gpuc_impl_kernel(GPUC_HERE, &source, "sum", getenv("KERNEL_OPTIONS")), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 3);
}

typedef struct {
    uint32_t capability;
    const char *declarations, *expression;
} claim;

static const claim claims[] = {
    {GPUC_FP16, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
     "(half)(get_global_size(0) + 1) * (half)0.5f == (half)1"},
    {GPUC_FP64, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable", "get_global_size(0) + 1e-12 > 1.0"},
    {GPUC_INT64, "", "(ulong)get_global_size(0) << 40 > 1"},
    {GPUC_INT64_ATOMICS,
     "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
     "void add(global long *sum) { atom_add(sum, 1); }",
     "1"},
    {GPUC_DENORMALS, "", "as_int(as_float(2 * (int)get_global_size(0)) * 0.5f)"},
    {GPUC_LINEAR_IDS, "", "get_global_linear_id() + get_local_linear_id() + 1"},
    {GPUC_SUB_GROUPS, "", "sub_group_reduce_add(1)"},
};

GPUC_TEST_EACH(claims, hold, claim, claims)
{
    GPUC_NEEDS(param->capability);
    expect_one(param->declarations, param->expression, "");
}

GPUC_TEST(claims, uneven_groups)
{
    GPUC_NEEDS(GPUC_UNEVEN_GROUPS);
    gpuc_buffer *values = GPUC_BUFFER(int, 13);
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(typed, "twice"), gpuc_group(gpuc_1d(13), 4, 1, 1), values);
    GPUC_EXPECT_EACH(values, i, 2 * i);
}

GPUC_TEST(memory, is_shared_with_the_host)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *values = GPUC_BUFFER_SHARED(int, 64);
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(typed, "twice"), gpuc_1d(64), values);
    gpuc_sync();
    const int *seen = (const int *)gpuc_native_buffer(values);
    GPUC_REQUIRE(seen != NULL);
    GPUC_EXPECT_EQ(seen[63], 126);
}

GPUC_SOURCE(pictures,
            "kernel void shift(read_only image2d_t from, sampler_t edge, write_only image2d_t to) {\n"
            "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
            "    write_imagef(to, at, read_imagef(from, edge, at + (int2)(1, 0)));\n"
            "}\n");

GPUC_TEST(memory, holds_images)
{
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *from = GPUC_IMAGE(float, GPUC_CHANNELS_RGBA, GPUC_FLOAT, 3, 2);
    gpuc_buffer *to = GPUC_IMAGE(float, GPUC_CHANNELS_RGBA, GPUC_FLOAT, 3, 2);
    GPUC_FILL(from, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(pictures, "shift"), gpuc_2d(3, 2), from,
                gpuc_sampler(false, GPUC_ADDRESS_CLAMP_TO_EDGE, GPUC_FILTER_NEAREST), to);
    GPUC_EXPECT_EACH(to, i, i % 12 < 8 ? i + 4 : i);
}

GPUC_TEST(spirv, runs)
{
    const gpuc_source source = {"twice.spv", __FILE__, __LINE__, GPUC_SPIRV, NULL, 0, getenv("SPIRV_FILE")};
    gpuc_buffer *values = GPUC_BUFFER(int, 8);
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(gpuc_impl_kernel(GPUC_HERE, &source, "times", ""), gpuc_1d(8), values, 2);
    GPUC_EXPECT_EACH(values, i, 2 * i);
}

GPUC_SOURCE(stray, "kernel void peek(global int *out, int far) { *out = out[far] & 0; }\n"
                   "kernel void peek_later(global int *out, int far) {\n"
                   "    *out = out[far + 1] & 0;\n"
                   "}\n");

/* Only Oclgrind survives this, and no guard can see it. */
GPUC_TEST(stray, read)
{
    GPUC_LAUNCH(GPUC_KERNEL(stray, "peek", "-cl-opt-disable"), gpuc_1d(1), GPUC_BUFFER(int, 1), 1 << 28);
}

GPUC_TEST(quoted, on_a_later_line)
{
    GPUC_LAUNCH(GPUC_KERNEL(stray, "peek_later", "-cl-opt-disable -DSUM=\"1 + 2\""), gpuc_1d(1),
                GPUC_BUFFER(int, 1), 1 << 28);
}
