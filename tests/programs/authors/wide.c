/* Tolerances that are too wide. A test in the suite `zeros` or `constant` must get that note, and no other
 * test. */
#include "gpucheck.h"

#include <math.h>

/* Enough for the device to screen, and as doubles for threads. */
enum { COUNT = 600000 };

/* All are `usual`, but for one near the end. */
static void compare(gpuc_element element, double usual, double odd, gpuc_tolerance tolerance)
{
    gpuc_buffer *got = GPUC_BUFFER_OF(element, COUNT), *want = GPUC_BUFFER_OF(element, COUNT);
    GPUC_FILL(got, i, i == COUNT - 9 ? odd : usual);
    GPUC_FILL(want, i, i == COUNT - 9 ? odd : usual);
    GPUC_EXPECT_BUFFER(got, want, tolerance);
}

GPUC_TEST_GRID(zeros, within_abs, "type = char, int, half, float, double")
{
    compare(gpuc_axis_type("type"), 2, -3, gpuc_abs(3));
}

GPUC_TEST_GRID(constant, within_abs, "type = ushort, long, bf16, float, double")
{
    compare(gpuc_axis_type("type"), 100, 106, gpuc_abs(3));
}

GPUC_TEST_GRID(narrow, by_a_little, "type = char, long, half, double")
{
    compare(gpuc_axis_type("type"), -100, -107, gpuc_abs(3.4));
}

GPUC_TEST_GRID(constant, within_any_kind, "kind = 0..4")
{
    const gpuc_tolerance kinds[] = {gpuc_ulp(1e6), gpuc_rel(0.1), gpuc_close(0.01, 3), gpuc_nmse(1e-3),
                                    gpuc_complex(gpuc_rel(0.1))};
    compare(GPUC_ELEMENT(float), -100, -106, kinds[gpuc_axis_int("kind")]);
}

GPUC_TEST(narrow, where_a_constant_is_right)
{
    compare(GPUC_ELEMENT(float), 5, 5, gpuc_abs(1));
    compare(GPUC_ELEMENT(float), 0, 0, gpuc_abs(1));
}

GPUC_TEST(narrow, where_no_constant_fits)
{
    compare(GPUC_ELEMENT(int), 0, 1, gpuc_abs(0.5));
    compare(GPUC_ELEMENT(float), 1, (double)INFINITY, gpuc_abs(9));
    compare(GPUC_ELEMENT(float), 0, 1, gpuc_rel(0.999));
    compare(GPUC_ELEMENT(float), 100, 200, gpuc_nmse(1e-3));
}

/* fails: a relative tolerance of 1 or more checks nothing */
GPUC_TEST_GRID(relative, of_one_or_more, "kind = 0..4")
{
    const gpuc_tolerance kinds[] = {gpuc_rel(1e5), gpuc_rel(1), gpuc_close(1e5, 1e-8), gpuc_nmse(1e6),
                                    gpuc_complex(gpuc_rel(2))};
    compare(GPUC_ELEMENT(float), 1, 2, kinds[gpuc_axis_int("kind")]);
}

/* fails: a relative tolerance of 1 or more checks nothing */
GPUC_TEST(relative, of_one_or_more_in_accuracy)
{
    gpuc_accuracy sine = GPUC_ACCURACY(float, "cos(x)", sin, gpuc_rel(1e5));
    sine.low = sine.high = 1;
    GPUC_EXPECT_ACCURATE(sine);
}
