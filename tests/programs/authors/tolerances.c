/* gpuc_nmse, gpuc_complex and the 8-bit reals, on buffers that the host fills. */
#include "gpucheck.h"

#include <math.h>

enum { SIDE = 128, AREA = SIDE * SIDE };

static const double *normal_signal(void)
{
    gpuc_buffer *signal = GPUC_BUFFER(double, AREA);
    GPUC_FILL_NORMAL(signal, 0, 1);
    return GPUC_READ(double, signal);
}

GPUC_TEST(nmse, passes_noise_under_the_mean)
{
    const double *want = normal_signal();
    gpuc_buffer *c = GPUC_MATRIX(float, SIDE, SIDE, SIDE + 1);
    GPUC_FILL(c, i, want[i] + (i % 2 ? 0.02 : -0.02));
    GPUC_EXPECT_EACH(c, i, want[i], gpuc_nmse(5e-4));
}

/* fails: @: c: too far in all from want ... the mean square error is 0.000 ... (allowed: 0.0005) ... the
 * errors are small and spread evenly ... worst at row */
GPUC_TEST(nmse, fails_noise_over_the_mean)
{
    const double *want = normal_signal();
    gpuc_buffer *c = GPUC_MATRIX(float, SIDE, SIDE, SIDE + 1);
    GPUC_FILL(c, i, want[i] + (i % 2 ? 0.025 : -0.025));
    GPUC_EXPECT_ARRAY(c, want, AREA, gpuc_nmse(5e-4)); /* @ */
}

/* fails: c: 1 of 16384 elements differ from want ... at row 2, column 44 ... cap on each element */
GPUC_TEST(nmse, caps_each_element)
{
    const double *signal = normal_signal();
    gpuc_buffer *c = GPUC_MATRIX(gpuc_half, SIDE, SIDE, SIDE), *want = GPUC_BUFFER(gpuc_half, AREA);
    GPUC_FILL(want, i, signal[i]);
    GPUC_FILL(c, i, signal[i] + (i == 300 ? 0.7 : 0));
    GPUC_EXPECT_BUFFER(c, want, gpuc_nmse(5e-4));
}

/* fails: a result is zero ... worst at 300: got 0, want 0.02 */
GPUC_TEST(nmse, sees_a_hole_under_the_cap)
{
    const double *want = normal_signal();
    gpuc_buffer *c = GPUC_BUFFER(gpuc_half, AREA);
    GPUC_FILL(c, i, i == 300 ? 0 : want[i]);
    GPUC_EXPECT_EACH(c, i, i == 300 ? 0.02 : want[i], gpuc_nmse(5e-4));
}

GPUC_TEST(nmse, passes_a_relu_whose_noise_crosses_zero)
{
    const double *want = normal_signal(), *noise = normal_signal();
    gpuc_buffer *c = GPUC_BUFFER(float, AREA);
    GPUC_FILL(c, i, fmax(want[i] + 0.005 * noise[i], 0));
    GPUC_EXPECT_EACH(c, i, fmax(want[i], 0), gpuc_nmse(5e-4));
}

/* fails: element 99 was never written */
GPUC_TEST(nmse, sees_poison)
{
    gpuc_buffer *c = GPUC_BUFFER(float, 100);
    GPUC_FILL(gpuc_slice(c, 0, 99), i, 1);
    GPUC_EXPECT_EACH(c, i, 1, gpuc_nmse(0.9));
}

/* fails: 2 of 4 elements differ ... at 0: got nan, want 1 */
GPUC_TEST(nmse, keeps_the_rules_for_nan_and_infinity)
{
    const float got[] = {NAN, NAN, INFINITY, 1}, want[] = {1, NAN, INFINITY, INFINITY};
    GPUC_EXPECT_ARRAY(GPUC_BUFFER_FROM(float, got, 4), want, 4, gpuc_nmse(0.01));
}

/* fails: huge: too far in all ... tiny: too far in all ... silent: 8 of 8 */
GPUC_TEST(nmse, neither_overflows_nor_underflows)
{
    gpuc_buffer *huge = GPUC_BUFFER(double, 8), *tiny = GPUC_BUFFER(double, 8),
                *silent = GPUC_BUFFER(float, 8);
    GPUC_FILL(huge, i, 1.02e300);
    GPUC_FILL(tiny, i, 1.02e-300);
    GPUC_FILL(silent, i, 1e-30);
    GPUC_EXPECT_EACH(huge, i, 1e300, gpuc_nmse(1e-4));
    GPUC_EXPECT_EACH(tiny, i, 1e-300, gpuc_nmse(1e-4));
    GPUC_EXPECT_EACH(silent, i, 0, gpuc_nmse(1e-4));
}

/* fails: too far in all */
GPUC_TEST(nmse, takes_no_scale_from_a_result_that_overflowed)
{
    gpuc_buffer *c = GPUC_BUFFER(float, 8);
    GPUC_FILL(c, i, i ? 1.03 : -INFINITY);
    GPUC_EXPECT_EACH(c, i, i ? 1 : -1e308, gpuc_nmse(1e-4));
}

GPUC_TEST(nmse, says_that_values_of_every_size_blind_it)
{
    gpuc_buffer *c = GPUC_BUFFER(float, 100);
    GPUC_FILL(c, i, ldexp(1, (int)i));
    GPUC_EXPECT_EACH(c, i, ldexp(1, (int)i), gpuc_nmse(1e-7));
}

typedef struct {
    gpuc_element element;
    double large, spread; /* the large values are `large` plus `spread` times a normal one */
    int every;            /* so many elements hold one large value, or if negative one small value */
} mask;

static const mask masks[] = {{{GPUC_TYPE_FLOAT, 4}, -1e4, 0, 2},     {{GPUC_TYPE_FLOAT, 4}, 1e4, 0, 2},
                             {{GPUC_TYPE_FLOAT, 4}, -1e9, 1, 2},     {{GPUC_TYPE_FLOAT, 4}, -1e30, 0, -5000},
                             {{GPUC_TYPE_FLOAT, 4}, 1e30, 0, AREA},  {{GPUC_TYPE_FLOAT, 4}, 0, 1e4, 2},
                             {{GPUC_TYPE_HALF, 2}, -1e4, 1, 2},      {{GPUC_TYPE_HALF, 2}, 65504, 0, 3},
                             {{GPUC_TYPE_DOUBLE, 8}, -1e308, 0, -9}, {{GPUC_TYPE_HALF, 2}, 1e4, 0, 2},
                             {{GPUC_TYPE_HALF, 2}, -500, 0, 2},      {{GPUC_TYPE_HALF, 2}, -5e4, 0, AREA},
                             {{GPUC_TYPE_HALF, 2}, -1e3, 0, 100}};

static void check_beside(const mask *by, double factor)
{
    const double *signal = normal_signal();
    gpuc_buffer *c = GPUC_BUFFER_OF(by->element, AREA), *want = GPUC_BUFFER(double, AREA);
#define MASKED(small) ((i % by->every == 0) == (by->every > 0) ? by->large + by->spread * signal[i] : (small))
    GPUC_FILL(want, i, MASKED(signal[i]));
    GPUC_FILL(c, i, MASKED(factor * signal[i]));
    GPUC_EXPECT_BUFFER(c, want, gpuc_nmse(factor < 0 ? 5e-4 : 1e-6));
}

GPUC_TEST_EACH(masked, passes_right_values, mask, masks)
{
    check_beside(param, 1.0002);
}

/* fails: elements that a mask or other large values would hide */
GPUC_TEST_EACH(masked, fails_the_wrong_sign, mask, masks)
{
    check_beside(param, -1);
}

/* fails: too far in all ... among the 8192 elements */
GPUC_TEST(masked, keeps_the_whole_precision)
{
    check_beside(&masks[0], 1.002);
}

/* fails: at 2: got -1, want 1 */
GPUC_TEST(masked, twice_over)
{
    const float got[] = {-1e30F, -1e4F, -1}, want[] = {-1e30F, -1e4F, 1};
    gpuc_buffer *c = GPUC_BUFFER(float, 30);
    GPUC_FILL(c, i, got[i % 3]);
    GPUC_EXPECT_EACH(c, i, want[i % 3], gpuc_nmse(1e-6));
}

/* fails: at 0: got 1, want 0 */
GPUC_TEST(masked, among_zeros)
{
    gpuc_buffer *c = GPUC_BUFFER(gpuc_half, 64);
    GPUC_FILL(c, i, i % 2 ? -1e4 : 1);
    GPUC_EXPECT_EACH(c, i, i % 2 ? -1e4 : 0, gpuc_nmse(1e-6));
}

/* fails: at 2: got -2, want 2 */
GPUC_TEST_GRID(masked, in_one_of_four, "mask = -1e4, -1e9")
{
    const float large = (float)gpuc_axis_real("mask"), got[] = {1, large, -2, 3}, want[] = {1, large, 2, 3};
    GPUC_EXPECT_ARRAY(GPUC_BUFFER_FROM(float, got, 4), want, 4, gpuc_nmse(1e-6));
}

/* Two sums, of which one happens to be small, and one that saturates. */
GPUC_TEST(nmse, takes_no_ordinary_value_for_a_mask)
{
    const double sums[] = {4e10, 1e9}, clamped[] = {-128, -128, -128, 1.4};
    gpuc_buffer *two = GPUC_BUFFER(double, 2), *four = GPUC_BUFFER(int8_t, 4);
    GPUC_FILL(two, i, sums[i] + 1e4);
    GPUC_FILL(four, i, clamped[i]);
    GPUC_EXPECT_ARRAY(two, sums, 2, gpuc_nmse(1e-12));
    GPUC_EXPECT_ARRAY(four, clamped, 4, gpuc_nmse(1e-4));
}

/* What is left where large terms cancel is all error: a tone's spectrum, and a matrix times its inverse. */
GPUC_TEST(nmse, passes_what_cancellation_leaves)
{
    const double *residue = normal_signal(), *noise = normal_signal();
    gpuc_buffer *c = GPUC_BUFFER(float, AREA);
    GPUC_FILL(c, i, i % 9000 == 7 ? 8192 : 1e-4 * noise[i]);
    GPUC_EXPECT_EACH(c, i, i % 9000 == 7 ? 8192 : 1e-12 * residue[i], gpuc_nmse(1e-6));
    GPUC_FILL(c, i, (i % (SIDE + 1) == 0) + 2e-5 * noise[i]);
    GPUC_EXPECT_EACH(c, i, (i % (SIDE + 1) == 0) + 1e-8 * residue[i], gpuc_nmse(1e-4));
}

/* Several tones, a batch of spectra, and a real signal's imaginary parts after a round trip. */
GPUC_TEST_GRID(nmse, takes_no_peaks_for_a_mask,
               "first second every = -2048 2048 4096, 1e5 1e5 999, -2048 2048 2, -2048 -2048 2")
{
    const double *noise = normal_signal(), peaks[] = {gpuc_axis_real("first"), gpuc_axis_real("second")};
    const int every = gpuc_axis_int("every");
    gpuc_buffer *c = GPUC_BUFFER(float, AREA);
    GPUC_FILL(c, i, i % every ? 2e-8 * peaks[0] * noise[i] : peaks[i / every % 2]);
    GPUC_EXPECT_EACH(c, i, i % every ? 1e-12 * noise[i] : peaks[i / every % 2], gpuc_nmse(1e-10));
}

/* fails: a tolerance cannot be negative or NaN */
GPUC_TEST(tolerances, refuse_misuse)
{
    gpuc_buffer *c = GPUC_BUFFER(float, 3);
    GPUC_FILL(c, i, 1);
    GPUC_EXPECT_EACH(c, i, 1, gpuc_nmse(-1));
}

/* fails: gpuc_complex needs an even number of reals */
GPUC_TEST(complex, refuses_an_odd_count)
{
    gpuc_buffer *c = GPUC_BUFFER(float, 3);
    GPUC_FILL(c, i, 1);
    GPUC_EXPECT_EACH(c, i, 1, gpuc_complex(gpuc_abs(1)));
}

GPUC_TEST(complex, measures_against_the_modulus)
{
    const double want[] = {1000, 0, NAN, 5, 0, 0};
    const float got[] = {1000, 0.9f, NAN, 5.004f, 0, -0.0f};
    gpuc_buffer *z = GPUC_BUFFER_FROM(float, got, 6);
    GPUC_EXPECT_ARRAY(z, want, 6, gpuc_complex(gpuc_rel(1e-3)));
    GPUC_EXPECT_ARRAY(z, want, 6, gpuc_complex(gpuc_ulp(15000)));
}

/* fails: z: 2 of 200000 elements differ from 1 as complex numbers (allowed: 0 relative + 1 absolute) ... at
 * 199998: got 1.75 */
GPUC_TEST(complex, adds_the_errors_of_both_parts)
{
    gpuc_buffer *z = GPUC_BUFFER(float, 200000);
    GPUC_FILL(z, i, i < 199998 ? 1 + (i % 1000 == 1) * 0.9 : 1.75);
    GPUC_EXPECT_EACH(z, i, 1, gpuc_complex(gpuc_abs(1)));
}

GPUC_SOURCE(
    bytes,
    "kernel void put(global uchar *to, int first) { to[get_global_id(0)] = first + get_global_id(0); }");

GPUC_HOST_TEST(fp8, has_the_specified_values)
{
    GPUC_EXPECT_EQ(gpuc_to_e4m3(448).bits, 0x7e);
    GPUC_EXPECT_EQ(gpuc_to_e4m3(464), 448);
    GPUC_EXPECT_EQ(gpuc_to_e4m3(465).bits, 0x7f);
    GPUC_EXPECT_EQ(gpuc_from_e4m3(gpuc_to_e4m3(-0.002)), -0x1p-9);
    GPUC_EXPECT_EQ(gpuc_to_e5m2(57344).bits, 0x7b);
    GPUC_EXPECT_EQ(gpuc_from_e5m2(gpuc_to_e5m2(61440)), INFINITY);
}

/* One of the 256 is poison. */
GPUC_TEST_GRID(fp8, may_hold_any_bits, "type = e4m3, e5m2")
{
    uint8_t want[256];
    for (int i = 0; i < 256; i++)
        want[i] = (uint8_t)i;
    gpuc_buffer *y = GPUC_BUFFER_OF(gpuc_axis_type("type"), 256);
    GPUC_LAUNCH(GPUC_KERNEL(bytes, "put"), gpuc_1d(256), y, 0);
    GPUC_EXPECT_ARRAY(y, (const void *)want, 256, gpuc_bits());
}

/* fails: element 1 was never written */
GPUC_TEST(fp8, poison_is_not_an_expected_nan)
{
    gpuc_buffer *y = GPUC_BUFFER(gpuc_e4m3, 2);
    GPUC_LAUNCH(GPUC_KERNEL(bytes, "put"), gpuc_1d(1), y, 0x7f);
    GPUC_EXPECT_EACH(y, i, NAN);
}

/* fails: y: written between its rows ... row 0, column 3 */
GPUC_TEST(fp8, has_guards)
{
    gpuc_buffer *y = GPUC_MATRIX(gpuc_e5m2, 2, 3, 4);
    GPUC_LAUNCH(GPUC_KERNEL(bytes, "put"), gpuc_1d(7), y, 0);
}
