/* Failing launches to capture. A kernel is mended by putting 0 for its `MISTAKE 1`. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

GPUC_SOURCE_FILE(tangled, "capture/tangled.cl");
GPUC_SOURCE(
    plain,
    "#define MISTAKE 1\n"
    "#define I get_global_id(0)\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void copy(global void *to, global const void *from) {\n"
    "    ((global uint *)to)[I] = ((global const uint *)from)[I] + (I == 3) * MISTAKE;\n"
    "}\n"
    "kernel void third(global float *y, global const float *x) { y[I] = x[I] / (3 + MISTAKE * 0.001f); }\n"
    "kernel void fifth(global double *y, double x) { y[I] = (x + I) / (5 + MISTAKE * 1e-9); }\n"
    "kernel void count(global int *out) { if (I != 2 || !MISTAKE) out[I] = 0; }\n"
    "kernel void stray(global int *out) { out[I + MISTAKE] = 0; }\n"
    "kernel void rows(global int *out) { out[I / 4 * (MISTAKE ? 4 : 6) + I % 4] = I; }\n"
    "kernel void wild(global int *out, global int *none) { *(MISTAKE ? none : out) = 0; }\n"
    "kernel void mirror(global short *out, local short *room, short2 add) {\n"
    "    const int n = get_local_size(0), k = get_local_id(0);\n"
    "    room[k] = I + get_global_id(1) * add.y;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[(get_global_id(1) - 1) * 6 + k] = room[MISTAKE ? k : n - 1 - k] + add.x;\n"
    "}\n"
    "kernel void pick(global uint *out, read_only image2d_t in, sampler_t how) {\n"
    "    out[I] = read_imageui(in, how, (int2)(I, MISTAKE)).y;\n"
    "}\n");
GPUC_SOURCE(later, "#define MISTAKE 1\n"
                   "kernel void line(global int *out) { out[get_global_linear_id()] = MISTAKE; }\n");

#define KERNEL(name) GPUC_KERNEL(plain, name)

GPUC_TEST(both, includes_and_options)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 4);
    GPUC_LAUNCH(GPUC_KERNEL(tangled, "sum", "-I tests/programs/capture/far -DONE=1 -D \"TWICE(x)=2 * (x)\""),
                gpuc_1d(4), out);
    GPUC_EXPECT_EACH(out, i, 2 * i + 1 + 10 + 100 + '*' + 4 /* a comment */);
}

static void copy_floats(const float *values, int count, gpuc_tolerance tolerance)
{
    gpuc_buffer *to = GPUC_BUFFER(float, count);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(count), to, GPUC_BUFFER_FROM(float, values, count));
    GPUC_EXPECT_ARRAY(to, values, count, tolerance);
}

/* Only the expected side is spelled in digits, so each must read back as the input's bits. */
GPUC_TEST(both, awkward_floats)
{
    const float values[] = {FLT_TRUE_MIN, FLT_MIN,  -0.0F,      0.1F,      16777216,
                            1e10F,        -FLT_MAX, 1.0000001F, -INFINITY, NAN};
    copy_floats(values, 10, gpuc_equal());
}

GPUC_TEST(both, bits)
{
    const float values[] = {-NAN, 1, 2, 0};
    copy_floats(values, 4, gpuc_bits());
}

static void third(int count, gpuc_tolerance tolerance)
{
    gpuc_buffer *x = GPUC_BUFFER(float, count), *y = GPUC_BUFFER(float, count);
    GPUC_FILL_RANDOM(x, 1, 100);
    const float *in = GPUC_READ(float, x);
    GPUC_LAUNCH(KERNEL("third"), gpuc_1d(count), y, x);
    GPUC_EXPECT_EACH(y, i, (double)in[i] / 3, tolerance);
}

static const gpuc_tolerance tolerances[] = {{.kind = GPUC_WITHIN_ULP, .ulp = 2.5},
                                            {.kind = GPUC_WITHIN_REL, .rel = 1e-6},
                                            {.kind = GPUC_WITHIN_CLOSE, .rel = 1e-6, .abs = 1e-6}};

GPUC_TEST_EACH(both, tolerance, gpuc_tolerance, tolerances)
{
    third(300, *param);
}

/* 3 is 2.25 ulp from the reference, and 2 from the float that is nearest to that. */
GPUC_TEST(both, barely_too_far)
{
    gpuc_buffer *from = GPUC_BUFFER(float, 4), *to = GPUC_BUFFER(float, 4);
    GPUC_FILL(from, i, 3 - 0x1p-22);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(4), to, from);
    GPUC_EXPECT_EACH(to, i, 3 - 2.25 * 0x1p-22, gpuc_ulp(2));
}

GPUC_TEST(both, bf16_with_a_tolerance)
{
    gpuc_buffer *from = GPUC_BUFFER(gpuc_bf16, 8), *to = GPUC_BUFFER(gpuc_bf16, 8);
    GPUC_FILL(from, i, -3);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(4), to, from);
    GPUC_EXPECT_EACH(to, i, -3 + 0x1p-6, gpuc_ulp(1));
}

GPUC_TEST(both, doubles)
{
    gpuc_buffer *y = GPUC_BUFFER(double, 8);
    GPUC_LAUNCH(KERNEL("fifth"), gpuc_1d(8), y, 0.1);
    GPUC_EXPECT_EACH(y, i, (0.1 + (double)i) / 5, gpuc_rel(1e-14));
}

GPUC_TEST(both, halves)
{
    gpuc_buffer *from = GPUC_BUFFER(gpuc_half, 16), *to = GPUC_BUFFER(gpuc_half, 16);
    GPUC_FILL(from, i, i ? 0x1p-24 * (double)i : (double)INFINITY);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(8), to, from);
    GPUC_EXPECT_BUFFER(to, from);
}

/* piglit's fresh memory would hold the zero that is wanted. */
GPUC_TEST(both, hole)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(8), out);
    GPUC_EXPECT_EACH(out, i, 0);
}

GPUC_TEST(both, part_of_an_output)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 8), *y = GPUC_BUFFER(float, 16);
    GPUC_FILL(x, i, 3 * i);
    GPUC_LAUNCH(KERNEL("third"), gpuc_1d(8), y, x);
    GPUC_EXPECT_EACH(gpuc_slice(y, 0, 8), i, i, gpuc_ulp(3));
}

GPUC_TEST(both, range_and_arguments)
{
    const int16_t add[] = {-7, 100};
    gpuc_buffer *out = GPUC_MATRIX(int16_t, 2, 4, 6);
    GPUC_LAUNCH(KERNEL("mirror"), gpuc_offset(gpuc_group(gpuc_2d(4, 2), 4, 1, 1), 0, 1, 0), out,
                gpuc_local(24), gpuc_bytes(add, sizeof add));
    GPUC_EXPECT_EACH(out, i, 3 - i % 4 + (i / 4 + 1) * 100 - 7);
}

GPUC_TEST(both, image)
{
    gpuc_buffer *in = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_RGBA, GPUC_UNSIGNED_INT8, 3, 2),
                *out = GPUC_BUFFER(uint32_t, 3);
    GPUC_FILL(in, i, i);
    GPUC_LAUNCH(KERNEL("pick"), gpuc_1d(3), out, in,
                gpuc_sampler(false, GPUC_ADDRESS_CLAMP, GPUC_FILTER_NEAREST));
    GPUC_EXPECT_EACH(out, i, 4 * i + 1);
}

GPUC_TEST(both, later_standard)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 4);
    GPUC_LAUNCH(GPUC_KERNEL(later, "line"), gpuc_1d(4), out);
    GPUC_EXPECT_EACH(out, i, 0);
}

GPUC_TEST(both, crash)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(1), out);
    GPUC_LAUNCH(KERNEL("wild"), gpuc_1d(1), out, NULL);
}

static void named_badly(const void *row, void *self)
{
    (void)row;
    (void)self;
    third(4, gpuc_ulp(3));
}

GPUC_ADD_TESTS(names)
{
    static const char *const names[] = {"../../up /*! !*/ \\", "../../up /*! !*/ ?"};
    for (int i = 0; i < 2; i++) {
        const gpuc_test test = gpuc_test_of("both", names[i], named_badly, NULL);
        gpuc_add_test(&test);
    }
}

GPUC_TEST(ours, large)
{
    third(100000, gpuc_ulp(3));
}

GPUC_TEST(ours, stray)
{
    GPUC_LAUNCH(KERNEL("stray"), gpuc_1d(4), GPUC_BUFFER(int, 4));
}

/* The mended kernel puts other values in the rows, too. */
GPUC_TEST(ours, wrong_pitch)
{
    gpuc_buffer *out = GPUC_MATRIX(int, 3, 4, 6);
    GPUC_LAUNCH(KERNEL("rows"), gpuc_1d(12), out);
    GPUC_EXPECT_EACH(out, i, i);
}

GPUC_TEST(ours, absolute_tolerance)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 8), *y = GPUC_BUFFER(float, 8);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(KERNEL("third"), gpuc_1d(8), y, x);
    GPUC_EXPECT_EACH(y, i, (double)i / 3, gpuc_abs(1e-5));
}

/* not captured: neither a GPUC_LAUNCH that ran */
GPUC_TEST(none, host_check)
{
    GPUC_EXPECT_EQ(1, 2);
}

/* not captured: passed when it was run again */
GPUC_TEST(none, only_once)
{
    const char *mark = getenv("MARK");
    FILE *first = mark ? fopen(mark, "wx") : NULL;
    GPUC_EXPECT(!first);
    if (first) fclose(first);
}

/* not captured: share memory */
GPUC_TEST(none, in_place)
{
    gpuc_buffer *v = GPUC_BUFFER(uint32_t, 4);
    GPUC_FILL(v, i, i);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(4), v, v);
    GPUC_EXPECT_EACH(v, i, i);
}

/* not captured: no views */
GPUC_TEST(none, through_a_view)
{
    gpuc_buffer *v = GPUC_BUFFER(float, 2);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(2), GPUC_VIEW_AS(int, v));
    GPUC_EXPECT_EACH(v, i, 1);
}

/* not captured: changed after its last launch */
GPUC_TEST(none, spoiled_by_the_host)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 2);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(2), out);
    GPUC_FILL(out, i, 1);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* not captured: outside any launch */
GPUC_TEST(none, host_crash)
{
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(2), GPUC_BUFFER(int, 2));
    gpuc_sync();
    raise(SIGSEGV);
}

GPUC_TEST(sound, runs_once)
{
    GPUC_RUN_ONCE();
    puts("the sound test runs");
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(2), GPUC_BUFFER(int, 2));
}
