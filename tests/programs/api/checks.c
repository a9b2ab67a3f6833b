#include "gpucheck.h"

#include <math.h>

GPUC_HOST_TEST(checks, compare_by_value)
{
    const struct {
        unsigned low : 3;
        __extension__ long long wide : 40;
    } fields = {5, -1};
    const char *text = "a";
    GPUC_EXPECT_LT(-1, 1u);
    GPUC_EXPECT_NE(UINT64_MAX, -1);
    GPUC_EXPECT_GT(INT64_C(9007199254740993), 9007199254740992.0);
    GPUC_EXPECT_EQ(gpuc_to_half(0.5), 0.5f);
    GPUC_EXPECT_LE(fields.low, 5);
    GPUC_EXPECT_LT(fields.wide, 0);
    GPUC_EXPECT_GE(0.0, -0.0);
    GPUC_EXPECT_NE(text, NULL);
    GPUC_REQUIRE_STREQ(text, "a");
}

GPUC_HOST_TEST(checks, evaluate_once)
{
    int calls = 0;
    GPUC_EXPECT_EQ(++calls, 1);
    GPUC_REQUIRE(++calls == 2);
    GPUC_EXPECT_EQ(calls, 2);
}

/* fails: @: expected got == UINT64_MAX ... got is 18446744073709551614 ... is 18446744073709551615 */
GPUC_HOST_TEST(checks, print_every_digit)
{
    const uint64_t got = UINT64_MAX - 1;
    GPUC_EXPECT_EQ(got, UINT64_MAX); /* @ */
}

/* fails: expected NAN == NAN ... expected NAN <= 1 ... expected NAN >= 1 */
GPUC_HOST_TEST(checks, nan_has_no_order)
{
    GPUC_EXPECT_EQ(NAN, NAN);
    GPUC_EXPECT_LE(NAN, 1);
    GPUC_EXPECT_GE(NAN, 1);
}

/* fails: line is "a\n" ... none is NULL */
GPUC_HOST_TEST(checks, show_strings)
{
    const char *line = "a\n", *none = NULL;
    GPUC_EXPECT_STREQ(line, none);
}

/* fails: failure 19 ... no later ones are shown */
GPUC_HOST_TEST(checks, a_flood_is_cut)
{
    for (int i = 0; i < 100000; i++)
        GPUC_FAIL("failure %d", i);
}

/* fails: no check and no launch */
GPUC_HOST_TEST(checks, none_is_a_failure)
{
    GPUC_NOTE("a note is not a check");
}

/* fails: expected 1 == 2 */
GPUC_HOST_TEST(checks, a_skip_hides_nothing)
{
    GPUC_EXPECT_EQ(1, 2);
    GPUC_SKIP("too late");
}

static void skip_in_a_helper(void)
{
    GPUC_SKIP("first cause");
}

/* skips: first cause */
GPUC_TEST(checks, nothing_counts_after_a_skip)
{
    skip_in_a_helper();
    gpuc_buffer *v = GPUC_BUFFER(int, 1000);
    GPUC_EXPECT_EQ(GPUC_READ(int, v)[999], 5);
    GPUC_EXPECT_EACH(v, i, i);
    GPUC_FAIL("not this");
}

/* fails: @: a host test has no device */
GPUC_HOST_TEST(checks, a_host_test_makes_no_buffer)
{
    GPUC_BUFFER(int, 1); /* @ */
}

/* skips: lacks cl_khr_fp6 */
GPUC_TEST(checks, an_extension_is_a_whole_word)
{
    GPUC_NEEDS_EXTENSION("cl_khr_fp6");
    GPUC_FAIL("ran");
}

GPUC_TEST(checks, a_list_of_extensions)
{
    GPUC_NEEDS_EXTENSION("cl_khr_fp64, cl_khr_byte_addressable_store");
    GPUC_EXPECT(!gpuc_stopped());
}

GPUC_TEST(checks, backends_in_any_spelling)
{
    GPUC_NEEDS_BACKEND("OpenCL, CUDA, level_zero");
    GPUC_EXPECT(gpuc_device()->max_group_items >= 1);
}

/* skips: needs the other backend; that is a mistake, unless ... opencl */
GPUC_TEST(checks, another_backend)
{
    GPUC_NEEDS_BACKEND("other");
    GPUC_FAIL("ran");
}

/* fails: a time limit must be */
GPUC_HOST_TEST(checks, a_negative_time_limit)
{
    GPUC_TIMEOUT(-1);
}
