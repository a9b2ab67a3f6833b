/* Slips that no compiler can refuse, and their sound twins. */
#include "kernels.h"

#include <string.h>

GPUC_SOURCE(wide, "kernel void keep(global ulong *v, ulong n) { *v = n; }");

/* fails: @: values is an address */
GPUC_HOST_TEST(slips, an_address_for_its_number)
{
    const int values[] = {-1};
    GPUC_EXPECT_GT(values, 0); /* @ */
}

/* fails: "same" is an address */
GPUC_HOST_TEST(slips, an_address_for_its_string)
{
    const char name[] = "same";
    GPUC_EXPECT_NE(name, "same");
}

/* fails: @: count == 4 || "why" always holds */
GPUC_HOST_TEST(slips, a_message_after_or)
{
    const int count = 3;
    GPUC_EXPECT(count == 3 && "either || \"or\"");
    GPUC_EXPECT(count == 3 || strchr("a", 0));
    GPUC_EXPECT(count == 4 || "why"); /* @ */
}

/* fails: @: a count must be a whole number ... not 2.5 */
GPUC_TEST(slips, a_count_with_a_fraction)
{
    GPUC_LAUNCH(GPUC_KERNEL(api, "nothing"), gpuc_1d(5 / 2.0)); /* @ */
}

/* fails: @: the array has 2 elements, not 8 */
GPUC_TEST(slips, bytes_for_a_count)
{
    static const int values[] = {1, 2};
    gpuc_buffer *v = GPUC_BUFFER_FROM(int, values, sizeof values); /* @ */
    GPUC_EXPECT_ARRAY(v, values, sizeof values);
}

/* fails: cannot take &n ... a host pointer */
GPUC_TEST(slips, an_address_for_a_kernels_number)
{
    const uint64_t n = 5;
    GPUC_LAUNCH(GPUC_KERNEL(wide, "keep"), gpuc_1d(1), GPUC_BUFFER(uint64_t, 1), &n);
}

/* fails: is a condition, not capabilities */
GPUC_TEST(slips, a_condition_for_capabilities)
{
    GPUC_NEEDS(gpuc_has(GPUC_INT64));
    GPUC_EXPECT(true);
}

/* fails: deviation above 0 */
GPUC_TEST(slips, mean_and_deviation_swapped)
{
    gpuc_buffer *v = GPUC_BUFFER(float, 4);
    GPUC_FILL_NORMAL(v, 1, 0);
    GPUC_EXPECT(v);
}

GPUC_SOURCE(idle, "kernel void idle(int n) {}");

/* fails: an axis cannot be NULL */
GPUC_TEST_GRID(slips_axis, null, NULL) {}

/* fails: cannot be NULL */
GPUC_TEST_GRID(slips, null_for_a_string_or_function, "call = 0..11")
{
    const char *volatile no_format = NULL;
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_FILL(v, i, 0);
    switch (gpuc_axis_int("call")) {
    case 0: gpuc_defer(NULL, v); break;
    case 1: gpuc_axis(NULL); break;
    case 2: gpuc_with_axes(NULL); break;
    case 3: GPUC_NEEDS_BACKEND(NULL); break;
    case 4: GPUC_NEEDS_EXTENSION(NULL); break;
    case 5: GPUC_BUFFER_NPY(NULL); break;
    case 6: GPUC_FILL_NPY(v, NULL); break;
    case 7: GPUC_EXPECT_NPY(v, NULL); break;
    case 8: GPUC_SKIP(no_format, 0); break;
    case 9: GPUC_KERNEL(idle, NULL); break;
    case 10: gpuc_launch_at(GPUC_HERE, GPUC_KERNEL(idle, "idle"), "", gpuc_1d(1), NULL, 1); break;
    default: GPUC_SAVE_NPY(v, NULL);
    }
}

GPUC_TEST(slips, sound_twins)
{
    const int values[] = {1, 2, 3};
    GPUC_NEEDS(GPUC_INT64 | GPUC_FP64);
    GPUC_EXPECT_LT(values, values + 1);
    GPUC_EXPECT_NE(NULL, values);
    GPUC_EXPECT_EQ(gpuc_count(GPUC_BUFFER(int, 1e3)), 1000);
    GPUC_EXPECT_ARRAY(GPUC_BUFFER_FROM(int, values + 1, 2), &values[1], 2);
}

static int calls;

static void count_a_call(void)
{
    calls++;
}

#define COUNTED(value) (count_a_call(), (value))

GPUC_TEST(slips, each_argument_is_evaluated_once)
{
    const int values[] = {0, 1};
    calls = 0;
    gpuc_buffer *v = GPUC_BUFFER_FROM(int, COUNTED(values), COUNTED(2));
    GPUC_FILL_ARRAY(COUNTED(v), COUNTED(values), COUNTED(2));
    GPUC_FILL_RANDOM(COUNTED(v), COUNTED(0), COUNTED(1));
    GPUC_FILL(COUNTED(v), i, COUNTED(i));
    GPUC_EXPECT_EQ(calls, 11);
    GPUC_LAUNCH(COUNTED(GPUC_KERNEL(api, "count")), gpuc_1d(COUNTED(2)), COUNTED(v));
    GPUC_EXPECT_ARRAY(COUNTED(v), COUNTED(values), COUNTED(2), COUNTED(gpuc_bits()));
    GPUC_EXPECT_EACH(COUNTED(v), i, COUNTED(i), COUNTED(gpuc_bits()));
    GPUC_EXPECT_EQ(calls, 22);
    GPUC_EXPECT(COUNTED(v));
    GPUC_CALL(COUNTED(0));
    GPUC_EXPECT_ERROR(COUNTED(1), COUNTED(1));
    GPUC_EXPECT_STREQ(COUNTED("a"), COUNTED("a"));
    GPUC_NEEDS(COUNTED(GPUC_INT64));
    GPUC_EXPECT_EQ(calls, 29);
}
