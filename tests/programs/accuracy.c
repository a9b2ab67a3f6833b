/* Accuracy checks whose verdicts are known. Those in `wrong` and `refused` must fail. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

static double same(double x)
{
    return x;
}

static double twice(double x)
{
    return 2 * x;
}

static double third(double x)
{
    return x / 3;
}

static double product(double x, double y)
{
    return x * y;
}

static long double long_third(long double x)
{
    return x / 3;
}

/* The 8388609 floats from 1 to 2. */
static void from_1_to_2(const char *expression, const char *device_reference, const char *source)
{
    gpuc_accuracy accuracy = GPUC_ACCURACY(float, expression, third, gpuc_ulp(3));
    accuracy.device_reference = device_reference;
    accuracy.source = source;
    accuracy.low = 1;
    accuracy.high = 2;
    GPUC_EXPECT_ACCURATE(accuracy);
}

/* One result is 2^-21 too large. */
static void within(gpuc_tolerance tolerance)
{
    gpuc_accuracy accuracy = GPUC_ACCURACY(float, "x == 1.3125f ? x + 0x1p-21f : x", same, tolerance);
    accuracy.device_reference = "x";
    accuracy.low = 1.25;
    accuracy.high = 1.375;
    GPUC_EXPECT_ACCURATE(accuracy);
}

static void allowing(uint32_t allow, gpuc_accuracy accuracy)
{
    accuracy.allow = allow;
    accuracy.inputs = 100000;
    GPUC_EXPECT_ACCURATE(accuracy);
}

/* A third of the first input is a float, so its result is exactly `steps` ulp off. */
#define THIRD_OFF_AT(input, steps) "as_float(as_int((float)(x / 3.0)) + (x == " input " ? " steps " : 0))"
#define FLUSH "fabs(x) < FLT_MIN ? 0 : x"
#define ROUND_UP_TO_INFINITY "fabs(x) == FLT_MAX ? x * 2 : x"

/* clang-format off */
GPUC_TEST(right, on_the_host) { from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "2"), NULL, NULL); }
GPUC_TEST(right, on_the_device) { from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "2"), "x / 3", NULL); }
GPUC_TEST(right, at_the_limit) { from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "3"), "x / 3", NULL); }
GPUC_TEST(wrong, on_the_host) { from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "4"), NULL, NULL); }
GPUC_TEST(wrong, on_the_device) { from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "4"), "x / 3", NULL); }
GPUC_TEST(wrong, last_input) { from_1_to_2(THIRD_OFF_AT("2", "4"), "x / 3", NULL); }
GPUC_TEST(wrong, everywhere) { from_1_to_2("x / 2", "x / 3", NULL); }

/* 2049 inputs in a row, wrong alike in float and in double. */
GPUC_TEST(wrong, in_both_precisions)
{
    from_1_to_2("F(x)", "F(x)", "#define F(x) (x >= 1.3125f && x <= 1.3125f + 0x1p-12f ? x : x / 3)");
}
/* These miscompile gpucheck's own kernel: it sees no error, or leaves out inputs. */
GPUC_TEST(wrong, blind_device)
{
    from_1_to_2(THIRD_OFF_AT("0x1.80000cp0f", "4"), "x / 3", "#undef fabs\n#define fabs(x) 0.0");
}
GPUC_TEST(wrong, lazy_device)
{
    from_1_to_2(THIRD_OFF_AT("0x1.8007f8p0f", "4"), "x / 3", "#undef min\n#define min(a, b) 1000");
}
GPUC_TEST(wrong, unwritten)
{
    from_1_to_2("x / 3", NULL, "#define get_global_id(d) (get_global_id(d) ? get_global_id(d) : 1)");
}

GPUC_TEST(right, relative) { within(gpuc_rel(0x1p-21 / 1.31)); }
GPUC_TEST(wrong, relative) { within(gpuc_rel(0x1p-21 / 1.32)); }
GPUC_TEST(right, close) { within(gpuc_close(0x1p-22, 0x1p-22)); }
GPUC_TEST(wrong, absolute) { within(gpuc_abs(0x1p-22)); }

GPUC_TEST(wrong, flushed) { allowing(0, GPUC_ACCURACY(float, FLUSH, same, gpuc_equal())); }
GPUC_TEST(right, flushed)
{
    allowing(GPUC_ALLOW_FLUSH, GPUC_ACCURACY(float, "x == 0 ? x : 2 * (" FLUSH ")", twice, gpuc_equal()));
}
GPUC_TEST(wrong, normal_flushed)
{
    allowing(GPUC_ALLOW_FLUSH, GPUC_ACCURACY(float, "x == FLT_MIN ? 0 : x", same, gpuc_equal()));
}
GPUC_TEST(wrong, zero) { allowing(GPUC_ALLOW_FLUSH, GPUC_ACCURACY(float, "x + 0.0f", same, gpuc_ulp(1))); }
GPUC_TEST(right, zero) { allowing(GPUC_ALLOW_ANY_ZERO, GPUC_ACCURACY(float, "x + 0.0f", same, gpuc_ulp(1))); }
GPUC_TEST(wrong, overflow) { allowing(0, GPUC_ACCURACY(float, ROUND_UP_TO_INFINITY, same, gpuc_ulp(1))); }
GPUC_TEST(right, overflow)
{
    allowing(GPUC_ALLOW_OVERFLOW, GPUC_ACCURACY(float, ROUND_UP_TO_INFINITY, same, gpuc_ulp(1)));
}
GPUC_TEST(wrong, overflow_too_far)
{
    allowing(GPUC_ALLOW_OVERFLOW, GPUC_ACCURACY(float, ROUND_UP_TO_INFINITY, same, gpuc_ulp(0.9)));
}
GPUC_TEST(wrong, number_for_nan) { allowing(0, GPUC_ACCURACY(float, "isnan(x) ? 1 : x", same, gpuc_abs(1))); }
GPUC_TEST(right, doubles) { allowing(0, GPUC_ACCURACY(double, "x / 3", long_third, gpuc_ulp(0.5))); }
GPUC_TEST(wrong, doubles) { allowing(0, GPUC_ACCURACY(double, "x * (1.0 / 3)", long_third, gpuc_ulp(0.5))); }
GPUC_TEST(right, pairs) { allowing(0, GPUC_ACCURACY(float, "x * y", product, gpuc_equal())); }
GPUC_TEST(wrong, pairs) { allowing(0, GPUC_ACCURACY(float, "isinf(x) && y == 0 ? 0 : x * y", product, gpuc_equal())); }
GPUC_TEST(halves, right) { GPUC_EXPECT_ACCURATE(GPUC_ACCURACY(gpuc_half, "x + x", twice, gpuc_equal())); }
GPUC_TEST(halves, wrong) { GPUC_EXPECT_ACCURATE(GPUC_ACCURACY(gpuc_half, "x == 77 ? x : x + x", twice, gpuc_equal())); }

GPUC_TEST(refused, type) { allowing(0, GPUC_ACCURACY(int, "x", same, gpuc_equal())); }
GPUC_TEST(refused, tolerance) { allowing(0, GPUC_ACCURACY(float, "x", same, gpuc_ulp(-1))); }
/* clang-format on */

/* For a GPU: one of all 2^32 floats is wrong. */
GPUC_TEST(whole, one_wrong)
{
    gpuc_accuracy accuracy =
        GPUC_ACCURACY(float, "x == -0x1.234568p100f ? nextafter(x, 0) : x", same, gpuc_equal());
    accuracy.device_reference = "x";
    GPUC_EXPECT_ACCURATE(accuracy);
}

GPUC_TEST(refused, range)
{
    gpuc_accuracy accuracy = GPUC_ACCURACY(float, "x", same, gpuc_equal());
    accuracy.low = accuracy.high = 0.1;
    GPUC_EXPECT_ACCURATE(accuracy);
}

GPUC_TEST(refused, narrow_reference)
{
    gpuc_accuracy accuracy = GPUC_ACCURACY(float, "x", same, gpuc_equal());
    accuracy.type = GPUC_TYPE_DOUBLE;
    GPUC_EXPECT_ACCURATE(accuracy);
}
