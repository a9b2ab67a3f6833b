/* Results that a careless comparison would accept. */
#include "twins.h"

#include <float.h>
#include <math.h>

/* A buffer of one element, into which a kernel has copied `value`. */
#define RESULT(element, value) \
    result_at(element, (const __typeof__(value)[]){value}, GPUC_ELEMENT(__typeof__(value)))

static gpuc_buffer *result_at(gpuc_element element, const void *value, gpuc_element given)
{
    gpuc_buffer *from = gpuc_impl_buffer_from(GPUC_HERE, element, given, value, 1),
                *to = BUFFER_OF(element, 1);
    GPUC_LAUNCH(GPUC_KERNEL(writes, "copy"), gpuc_1d(1), to, from, (int32_t)element.size);
    return to;
}

typedef struct {
    gpuc_element element;
    gpuc_tolerance tolerance;
    double largest;
} setting;

/* clang-format off */
#define UNDER_EACH_TOLERANCE(type, size, largest) \
    {{type, size}, {.kind = GPUC_WITHIN_EQUAL}, largest}, \
    {{type, size}, {.kind = GPUC_WITHIN_BITS}, largest}, \
    {{type, size}, {.kind = GPUC_WITHIN_ULP, .ulp = 4}, largest}, \
    {{type, size}, {.kind = GPUC_WITHIN_ABS, .abs = 0.5}, largest}, \
    {{type, size}, {.kind = GPUC_WITHIN_REL, .rel = 1e-3}, largest}, \
    {{type, size}, {.kind = GPUC_WITHIN_CLOSE, .rel = 1e-3, .abs = 0.5}, largest}

static const setting reals[] = {
    UNDER_EACH_TOLERANCE(GPUC_TYPE_HALF, 2, 65504),
    UNDER_EACH_TOLERANCE(GPUC_TYPE_BF16, 2, 0x1.fep127),
    UNDER_EACH_TOLERANCE(GPUC_TYPE_FLOAT, 4, (double)FLT_MAX),
    UNDER_EACH_TOLERANCE(GPUC_TYPE_DOUBLE, 8, DBL_MAX)};
/* clang-format on */

static const double not_a_number = (double)NAN, infinity = (double)INFINITY;

static void compare(setting how, double got, double want)
{
    GPUC_EXPECT_EACH(RESULT(how.element, got), i, want, how.tolerance);
}

/* fails: got 1, want 2 */
TWINS_EACH(one_for_two, setting, reals)
{
    compare(row, bug ? 1 : 2, 2);
}

/* fails: got nan, want 1 */
TWINS_EACH(nan_for_a_number, setting, reals)
{
    compare(row, bug ? not_a_number : 1, 1);
}

/* fails: got 1, want nan */
TWINS_EACH(number_for_nan, setting, reals)
{
    compare(row, bug ? 1 : not_a_number, not_a_number);
}

/* fails: want inf */
TWINS_EACH(largest_number_for_infinity, setting, reals)
{
    compare(row, bug ? row.largest : infinity, infinity);
}

/* fails: got -inf, want inf */
TWINS_EACH(infinity_of_the_wrong_sign, setting, reals)
{
    compare(row, bug ? -infinity : infinity, infinity);
}

/* fails: got inf, want */
TWINS_EACH(infinity_for_the_largest_number, setting, reals)
{
    compare(row, bug ? infinity : row.largest, row.largest);
}

/* fails: got 12345, want inf */
TWINS(margin_scaled_by_infinity)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), bug ? 12345 : infinity), i, infinity, gpuc_rel(1e-3));
}

/* fails: got -nan, want nan */
TWINS(another_nan_under_bits)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), -NAN), i, NAN, bug ? gpuc_bits() : gpuc_equal());
}

/* fails: got 0, want -0 */
TWINS(zero_of_the_wrong_sign)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(double), 0.0), i, -0.0, bug ? gpuc_bits() : gpuc_equal());
}

/* fails: got 0, want 1e-45 */
TWINS(denormal_flushed)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), bug ? 0 : FLT_TRUE_MIN), i, FLT_TRUE_MIN);
}

/* fails: got inf, want 65519.75 */
TWINS(half_overflows_too_soon)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(gpuc_half), bug ? infinity : 65504), i, 65519.75, gpuc_ulp(2));
}

/* fails: want 70000 */
TWINS(half_fails_to_overflow)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(gpuc_half), bug ? 65504 : infinity), i, 70000, gpuc_ulp(2));
}

static const gpuc_tolerance exact[] = {{.kind = GPUC_WITHIN_EQUAL}, {.kind = GPUC_WITHIN_ABS}};

/* fails: got 9007199254740992, want 9007199254740993 */
TWINS_EACH(int64_that_a_double_rounds, gpuc_tolerance, exact)
{
    const int64_t want = (INT64_C(1) << 53) + 1;
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(int64_t), want - bug), i, want, row);
}

/* fails: got 18446744073709551614, want 18446744073709551615 */
TWINS_EACH(next_to_the_largest_uint64, gpuc_tolerance, exact)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(uint64_t), UINT64_MAX - (uint64_t)bug), i, UINT64_MAX, row);
}

/* fails: 18446744073709551614 ... 18446744073709551615 */
TWINS(uint64_read_to_the_host)
{
    const uint64_t got = *GPUC_READ(uint64_t, RESULT(GPUC_ELEMENT(uint64_t), UINT64_MAX - (uint64_t)bug));
    GPUC_EXPECT_EQ(got, UINT64_MAX);
}

/* fails: got 4294967295, want -1 */
TWINS(same_bits_of_another_sign)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(uint32_t), UINT32_MAX), i, bug ? -1 : INT64_C(4294967295));
}

/* fails: got -9223372036854775808, want 9223372036854775807 */
TWINS(difference_that_wraps_to_one)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(int64_t), bug ? INT64_MIN : INT64_MAX - 1), i, INT64_MAX,
                     gpuc_abs(1));
}

/* fails: got 0, want 2e-06 */
TWINS(zeros_for_a_faint_signal)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), bug ? 0 : 2e-6), i, 2e-6, gpuc_rel(1e-2));
}

/* fails: got 1e-09, want 0 */
TWINS(relative_margin_at_zero)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), 1e-9), i, 0, bug ? gpuc_rel(1e-2) : gpuc_close(1e-2, 1e-6));
}

/* fails: off by 2.25 ulp */
TWINS(fraction_of_an_ulp_too_far)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(float), 1.5), i, 1.5 + (bug ? 2.25 : 2) * 0x1p-23, gpuc_ulp(2));
}

/* fails: got 103, want 100 */
TWINS(just_beyond_both_margins)
{
    GPUC_EXPECT_EACH(RESULT(GPUC_ELEMENT(double), 102 + bug), i, 100, gpuc_close(0.015, 1));
}
