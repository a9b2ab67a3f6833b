/* Agreements, for three copies of one driver that are named A, B and C. A driver whose compiler defines NUDGE
 * adds that to element 37 of each result. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPUC_SOURCE(kernels, "#ifndef NUDGE\n#define NUDGE 0\n#endif\n"
                     "#define I get_global_id(0)\n"
                     "kernel void twice(global float *y, global const float *x, float more) {\n"
                     "    y[I] = 2 * x[I] + (I == 37) * (NUDGE + more);\n"
                     "}\n"
                     "kernel void bytes(global uchar *out, int hole) { if (I != hole) out[I] = I; }\n");

static bool on(const char *name)
{
    return strcmp(gpuc_device()->name, name) == 0;
}

static gpuc_buffer *twice(int64_t count, float more)
{
    gpuc_buffer *x = GPUC_BUFFER(float, count), *y = GPUC_BUFFER(float, count);
    GPUC_FILL_RANDOM(x, 1, 2);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "twice"), gpuc_1d(count), y, x, more);
    return y;
}

static gpuc_buffer *bytes(int count, int items, int hole)
{
    gpuc_buffer *out = GPUC_BUFFER(uint8_t, count);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "bytes"), gpuc_1d(items), out, hole);
    return out;
}

static const int counts[] = {100, 300000};

GPUC_TEST_EACH(sound, exact, int, counts)
{
    gpuc_buffer *y = twice(*param, 0);
    GPUC_EXPECT_AGREE(y);
}

GPUC_TEST(sound, tolerant)
{
    GPUC_EXPECT_AGREE(twice(100, on("B") ? 0.25F : 0), gpuc_abs(1.5));
}

/* One of them equals its poison, so the test runs twice. */
GPUC_TEST(sound, every_byte)
{
    GPUC_EXPECT_AGREE(bytes(256, 256, -1));
}

/* The tests below are for drivers with no fault. Each comment gives the verdicts of A, B and C, and what the
 * reports of those that do not pass hold. */

/* PASS FAIL PASS: the odd one out is opencl:1 ... 1 of 100 elements ... at 37 */
GPUC_TEST(cases, second_of_three_checks)
{
    for (int check = 0; check < 3; check++)
        GPUC_EXPECT_AGREE(twice(100, check == 1 && on("B") ? 1.0F : 0));
}

/* FAIL FAIL FAIL: no majority ... at 37 */
GPUC_TEST(cases, all_differ)
{
    GPUC_EXPECT_AGREE(twice(100, (float)(*gpuc_device()->name - 'A')));
}

/* FAIL FAIL FAIL: no majority */
GPUC_TEST(cases, neighbours_agree_and_the_ends_do_not)
{
    GPUC_EXPECT_AGREE(twice(100, (float)(*gpuc_device()->name - 'A')), gpuc_abs(1.5));
}

/* FAIL PASS PASS: on opencl:1 ... at 37 */
GPUC_TEST(cases, within_the_tolerance_one_way_only)
{
    GPUC_EXPECT_AGREE(twice(100, on("A") ? 0 : 100.0F), gpuc_rel(0.99));
}

/* PASS PASS FAIL: 1 of 100 elements ... at 37 */
GPUC_TEST(cases, mean_squared_error)
{
    GPUC_EXPECT_AGREE(twice(100, on("C") ? 10.0F : on("B") ? 1e-4F : 0), gpuc_nmse(1e-6));
}

/* PASS PASS FAIL: 99 elements here and 100 on opencl:0 */
GPUC_TEST(cases, another_length)
{
    GPUC_EXPECT_AGREE(twice(100 - on("C"), 0));
}

/* FAIL FAIL SKIP: */
GPUC_TEST(cases, two_are_left_and_differ)
{
    if (on("C")) GPUC_SKIP("not here");
    GPUC_EXPECT_AGREE(twice(100, on("B")));
}

/* SKIP FAIL SKIP: */
GPUC_TEST(cases, the_others_crash_or_skip_afterwards)
{
    GPUC_EXPECT_AGREE(twice(100, 0));
    if (on("B")) raise(SIGSEGV);
    if (on("C")) GPUC_SKIP("too late");
}

/* SKIP PASS PASS: no other device */
GPUC_TEST(cases, a_check_that_only_one_makes)
{
    if (on("A")) GPUC_EXPECT_AGREE(twice(100, 5));
    GPUC_EXPECT_AGREE(bytes(8, 8, -1));
}

/* FAIL SKIP SKIP: */
GPUC_TEST(cases, alone_after_a_failure)
{
    if (!on("A")) GPUC_SKIP("not here");
    GPUC_EXPECT(0);
    GPUC_EXPECT_AGREE(twice(100, 0));
}

/* FAIL FAIL FAIL: element 3 was never written */
GPUC_TEST(cases, all_leave_the_same_hole)
{
    GPUC_EXPECT_AGREE(bytes(8, 8, 3));
}

/* The hole shows only in the second run, and must not cost the one sound device its verdict. */
/* SKIP FAIL FAIL: */
GPUC_TEST(cases, holes_do_not_vote)
{
    GPUC_EXPECT_AGREE(bytes(8, 8, on("A") ? -1 : 3));
}

/* FAIL FAIL FAIL: written past its end */
GPUC_TEST(cases, all_overrun)
{
    GPUC_EXPECT_AGREE(bytes(8, 9, -1));
}

/* FAIL FAIL FAIL: cannot be negative */
GPUC_TEST(cases, senseless_tolerance)
{
    GPUC_EXPECT_AGREE(twice(100, 0), gpuc_abs(-1));
}

/* PASS PASS PASS: */
GPUC_TEST(cases, started_again_for_a_fresh_process)
{
    GPUC_EXPECT_AGREE(twice(100, 0));
    if (on("B")) GPUC_NEEDS_FRESH_PROCESS();
    GPUC_EXPECT_AGREE(twice(100, 0));
}

GPUC_TEST(by_id, first_differs)
{
    GPUC_EXPECT_AGREE(twice(100, strcmp(gpuc_device()->id, "opencl:0") == 0));
}

/* B fails its first attempt, with a wrong output that the retry must replace. */
GPUC_TEST(retried, once)
{
    const char *mark = getenv("MARK");
    FILE *first = mark && on("B") ? fopen(mark, "wx") : NULL;
    GPUC_EXPECT_AGREE(twice(100, first ? 1.0F : 0));
    if (first) GPUC_FAIL("the first attempt, which closed with %d", fclose(first));
}

GPUC_TEST(large, output)
{
    GPUC_EXPECT_AGREE(twice(16 << 20, 0));
}
