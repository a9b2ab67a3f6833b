/* How a test's further runs begin, end and are reported. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>

GPUC_SOURCE(code, "kernel void twice(global const int *x, global int *y, int first, int mask) {\n"
                  "    const int i = get_global_id(0);\n"
                  "    const int ignored = x[i + first] & mask;\n"
                  "    y[i] = 2 * x[i] + ignored;\n"
                  "}\n"
                  "kernel void aligned(global const int *x, global int *y, int mask) {\n"
                  "    *y = (ulong)y % 16 ? 1 : x[4] & mask;\n"
                  "}\n");

static void launch_and_check(int first)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 101), *y = GPUC_BUFFER(int, 101);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(code, "twice"), gpuc_1d(101), x, y, first, 0);
    GPUC_EXPECT_EACH(y, i, 2 * i);
}

GPUC_TEST(shown, once)
{
    puts("printed by the body");
    GPUC_NOTE("noted by the body");
    launch_and_check(0);
}

/* fails: passed, and then failed when it ran again with nothing changed ... GPUC_RUN_ONCE() ... @: expected
 */
GPUC_TEST(side_effects, fail_a_check)
{
    static int runs;
    launch_and_check(0);
    GPUC_EXPECT_EQ(runs++, 0); /* @ */
}

/* fails: failed when it ran again with nothing changed ... GPUC_RUN_ONCE() ... SIGABRT ... the test had
 * reached ... call into the driver was cl ... the last launch was of twice at ... in abort */
GPUC_TEST(side_effects, crash)
{
    static int runs;
    launch_and_check(0);
    if (runs++) abort();
}

/* fails: and passed when they were tried once more ... @: expected */
GPUC_TEST(side_effects, fail_only_the_second_run)
{
    static int runs;
    gpuc_buffer *y = GPUC_BUFFER(int, 1024);
    GPUC_FILL(y, i, 0);
    GPUC_LAUNCH(GPUC_KERNEL(code, "twice"), gpuc_1d(1024), y, y, 0, 0);
    GPUC_EXPECT_NE(runs++, 1); /* @ */
}

GPUC_TEST(side_effects, declared)
{
    static int runs;
    GPUC_RUN_ONCE();
    launch_and_check(0);
    GPUC_EXPECT_EQ(runs++, 0);
}

GPUC_TEST(side_effects, skip_in_a_later_run)
{
    static int runs;
    if (runs++) GPUC_SKIP("the work is done");
    launch_and_check(0);
}

GPUC_TEST(side_effects, with_no_launch)
{
    static int runs;
    GPUC_EXPECT_EQ(gpuc_count(GPUC_BUFFER(int, 3)), 3 + runs++);
}

/* fails: x was read or written ... past its end, by launch 1, of twice */
GPUC_TEST(stray, after)
{
    launch_and_check(1);
}

/* fails: x was read or written ... past its end */
GPUC_TEST(stray, far_after)
{
    launch_and_check(2000);
}

/* fails: x was read or written ... before its start, by launch 1, of twice */
GPUC_TEST(stray, before)
{
    launch_and_check(-1);
}

/* fails: x was read or written 4 bytes past its end, by launch 1, of aligned */
GPUC_TEST(stray, beside_a_buffer_that_must_be_aligned)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 4), *y = GPUC_BUFFER(int, 1);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(code, "aligned"), gpuc_1d(1), x, y, 0);
    GPUC_EXPECT_EACH(y, i, 0);
}
