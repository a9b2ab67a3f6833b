/* What kernels print, and versions of the API. */
#include "launches.h"

GPUC_TEST(versions, earlier_ones_are_met)
{
    GPUC_NEEDS_VERSION(1, 2);
    GPUC_NEEDS_VERSION(3, 0);
    GPUC_EXPECT(!gpuc_stopped());
}

/* skips: it needs version 3.10 of the API, and the device has OpenCL 3.0 */
GPUC_TEST(versions, a_later_one_skips)
{
    GPUC_NEEDS_VERSION(3, 10);
}

GPUC_TEST(printed, since_the_last_check)
{
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 41);
    gpuc_sync();
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 42);
    GPUC_EXPECT_PRINTED("n is 41\nn is 42\n");
    GPUC_EXPECT_PRINTED("");
}

/* fails: @: kernels were expected to print: ... n is 7 ... but printed: ... n is 8 */
GPUC_TEST(printed, only_once)
{
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 7);
    GPUC_EXPECT_PRINTED("n is 7");
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 8);
    GPUC_EXPECT_PRINTED("n is 7"); /* @ */
}

/* fails: n is 42 ... n is -2 ... n is 12 */
GPUC_TEST(printed, part_of_a_number)
{
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 42);
    GPUC_EXPECT_PRINTED("n is 4");
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), -2);
    GPUC_EXPECT_PRINTED("2\n");
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 12);
    GPUC_EXPECT_PRINTED("2");
}

GPUC_TEST(printed, a_whole_number_after_a_longer_one)
{
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 42);
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 4);
    GPUC_EXPECT_PRINTED("n is 4");
}

/* fails: expected to print nothing ... n is 9 */
GPUC_TEST(printed, where_nothing_should_be)
{
    GPUC_LAUNCH(GPUC_KERNEL(talk, "say"), gpuc_1d(1), 9);
    GPUC_EXPECT_PRINTED("");
}

GPUC_SOURCE(hint, "kernel void say(int n) { SAY(\"n is %d\\n\", n); }\n");

/* fails: expected to print nothing ... n is 9 */
GPUC_TEST(printed, by_a_macro_among_the_options)
{
    GPUC_LAUNCH(GPUC_KERNEL(hint, "say", "-DSAY=printf"), gpuc_1d(1), 9);
    gpuc_sync();
    GPUC_EXPECT_PRINTED("");
}
