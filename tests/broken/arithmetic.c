/* Kernels that write all of their output, and some of it wrongly. */
#include "twins.h"

GPUC_SOURCE_FILE(arithmetic, "kernels/arithmetic.cl");

#define KERNEL(name) GPUC_KERNEL(arithmetic, name)

/* fails: @: out: 63 of 64 elements differ from i - 5 ... at 0: got 5, want -5 */
TWINS(swapped_operands)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("subtract"), gpuc_1d(64), out, counting(64), 5, bug);
    GPUC_EXPECT_EACH(out, i, i - 5); /* @ */
}

/* fails: 64 of 64 elements ... shifted by one */
TWINS(index_off_by_one)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("next"), gpuc_1d(64), out, bug);
    GPUC_EXPECT_EACH(out, i, 3 * i);
}

/* fails: 32 of 64 elements ... stride of 2 ... at 1: got 0, want 0.5 */
TWINS(integer_division)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 64);
    GPUC_LAUNCH(KERNEL("halve"), gpuc_1d(64), out, bug);
    GPUC_EXPECT_EACH(out, i, 0.5 * (double)i);
}

/* fails: got 1410065408, want 10000000000 */
TWINS(product_overflows_32_bits)
{
    gpuc_buffer *out = GPUC_BUFFER(uint64_t, 1);
    GPUC_LAUNCH(KERNEL("square"), gpuc_1d(1), out, 100000, bug);
    GPUC_EXPECT_EACH(out, i, 10000000000);
}

/* fails: 128 of 256 elements ... at 128: got -128, want 128 */
TWINS(sign_extension)
{
    gpuc_buffer *in = GPUC_BUFFER(uint8_t, 256), *out = GPUC_BUFFER(int32_t, 256);
    GPUC_FILL(in, i, i);
    GPUC_LAUNCH(KERNEL("widen"), gpuc_1d(256), out, in, bug);
    GPUC_EXPECT_BUFFER(out, in);
}

/* fails: at 0: got 0, want 1 */
TWINS(truncation_for_rounding)
{
    gpuc_buffer *out = GPUC_BUFFER(int16_t, 64);
    GPUC_LAUNCH(KERNEL("nearest"), gpuc_1d(64), out, bug);
    GPUC_EXPECT_EACH(out, i, i + 1);
}

/* fails: 44 of 200 elements ... at 156: got 0, want 255 */
TWINS(wrapping_for_saturation)
{
    gpuc_buffer *out = GPUC_BUFFER(uint8_t, 200);
    GPUC_LAUNCH(KERNEL("brighten"), gpuc_1d(200), out, bug);
    GPUC_EXPECT_EACH(out, i, i < 156 ? i + 100 : 255);
}

/* fails: at 156: got 0, want 256, which uint8_t cannot hold */
TWINS(reference_beyond_the_type)
{
    gpuc_buffer *out = GPUC_BUFFER(uint8_t, 200);
    GPUC_LAUNCH(KERNEL("brighten"), gpuc_1d(200), out, 1);
    GPUC_EXPECT_EACH(out, i, bug ? i + 100 : (i + 100) % 256);
}

/* fails: got 1073741822, want -2 */
TWINS(logical_shift_of_a_negative)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(KERNEL("quarter"), gpuc_1d(1), out, -8, bug);
    GPUC_EXPECT_EACH(out, i, -2);
}

static double exponential(double x)
{
    double sum = 1;
    for (int term = 20; term > 0; term--)
        sum = 1 + sum * x / term;
    return sum;
}

/* fails: (allowed: 16 ulp) ... worst at 15 ... would have passed */
TWINS(series_too_short)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 16);
    GPUC_LAUNCH(KERNEL("exponential"), gpuc_1d(16), out, bug);
    GPUC_EXPECT_EACH(out, i, exponential((double)i / 64), gpuc_ulp(16));
}

/* fails: relative) ... got 0, want 1.86 */
TWINS(cancellation)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(KERNEL("square_less_one"), gpuc_1d(1), out, 0x1p-30F, bug);
    GPUC_EXPECT_EACH(out, i, 0x1p-29, gpuc_rel(1e-5));
}

/* fails: got 1, want 1.007 */
TWINS(bf16_truncated)
{
    gpuc_buffer *out = GPUC_BUFFER(gpuc_bf16, 1);
    GPUC_LAUNCH(KERNEL("to_bf16"), gpuc_1d(1), out, 1.007F, bug);
    GPUC_EXPECT_EACH(out, i, 1.007, gpuc_ulp(0.5));
}

/* fails: got -0, want 0 */
TWINS(magnitude_keeps_the_sign_of_zero)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(KERNEL("magnitude"), gpuc_1d(1), GPUC_VIEW_AS(uint32_t, out), 0x80000000U, bug);
    GPUC_EXPECT_EACH(out, i, 0.0F, gpuc_bits());
}

/* fails: nan, want 1 */
TWINS(overflow_makes_nan)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(KERNEL("logistic"), gpuc_1d(1), out, 100.0F, bug);
    GPUC_EXPECT_EACH(out, i, 1, gpuc_abs(1e-3));
}

/* fails: got 40, want 66 */
TWINS(reduction_assumes_a_power_of_two)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(KERNEL("sum"), gpuc_group(gpuc_1d(12), 12, 1, 1), out, counting(12), bug);
    GPUC_EXPECT_EACH(out, i, 66);
}

/* fails: at 1: got 1, want 0 */
TWINS(inclusive_scan_for_exclusive)
{
    const int32_t want[] = {0, 0, 1, 3, 6, 10};
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 6);
    GPUC_LAUNCH(KERNEL("sums_before"), gpuc_1d(6), out, counting(6), bug);
    GPUC_EXPECT_ARRAY(out, want, 6);
}

/* fails: 48 of 64 elements ... at 16: got 0, want 16 */
TWINS(local_id_for_global)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("identify"), gpuc_group(gpuc_1d(64), 16, 1, 1), out, bug);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: at 0: got 0, want 100 */
TWINS(offset_ignored)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("identify_from"), gpuc_offset(gpuc_1d(64), 100, 0, 0), out, bug);
    GPUC_EXPECT_EACH(out, i, 100 + i);
}

/* fails: 12 of 16 elements ... at row 0, column 1: got 1, want 4 */
TWINS(matrix_not_transposed)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 4, 4, 7);
    GPUC_LAUNCH(KERNEL("transpose"), gpuc_2d(4, 4), out, counting(16), 7, bug);
    GPUC_EXPECT_EACH(out, i, i % 4 * 4 + i / 4);
}

/* fails: 32 of 64 elements ... at 2: got 0, want 1 */
TWINS(wrong_swizzle)
{
    gpuc_buffer *values = counting(64);
    GPUC_LAUNCH(KERNEL("reverse_fours"), gpuc_1d(16), values, bug);
    GPUC_EXPECT_EACH(values, i, i ^ 3);
}

typedef struct {
    int32_t id;
    float mass;
} particle;

/* fails: 1 of 8 elements ... at 5 */
TWINS(one_field_of_a_struct)
{
    gpuc_buffer *out = GPUC_BUFFER(particle, 8);
    GPUC_LAUNCH(KERNEL("weigh"), gpuc_1d(8), out, bug);
    GPUC_EXPECT_EACH(out, i, ((particle){(int32_t)i, 2}));
}

/* fails: got 1, want 16 */
TWINS(histogram_loses_counts)
{
    gpuc_buffer *bins = GPUC_BUFFER(int32_t, 4);
    GPUC_FILL(bins, i, 0);
    GPUC_LAUNCH(KERNEL("histogram"), gpuc_1d(64), bins, bug);
    GPUC_EXPECT_EACH(bins, i, 16);
}

/* fails: in: 63 of 64 elements ... got -1, want 1 */
TWINS(input_overwritten)
{
    gpuc_buffer *in = counting(64), *out = GPUC_BUFFER(int32_t, 64);
    GPUC_EXPECT_EACH(in, i, i);
    GPUC_LAUNCH(KERNEL("negate"), gpuc_1d(64), out, in, bug);
    GPUC_EXPECT_EACH(out, i, -i);
    GPUC_EXPECT_EACH(in, i, i);
}

static const int32_t places[] = {0, 2500001, 5000002};

/* fails: 1 of 5000003 elements ... got -1 */
TWINS_EACH(one_element_of_millions, int32_t, places)
{
    gpuc_buffer *values = counting(5000003);
    GPUC_LAUNCH(KERNEL("replace"), gpuc_1d(1), values, row, bug ? -1 : row);
    GPUC_EXPECT_EACH(values, i, i);
}

/* fails: 1 of 10 elements ... at 9: got -1, want 12 */
TWINS(last_element_of_a_slice)
{
    gpuc_buffer *part = gpuc_slice(counting(64), 3, 10);
    GPUC_LAUNCH(KERNEL("replace"), gpuc_1d(1), part, 9, bug ? -1 : 12);
    GPUC_EXPECT_EACH(part, i, i + 3);
}

GPUC_SOURCE(doubles,
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
            "kernel void tenth(global double *out, double x, int bug) { *out = x * (bug ? 0.1f : 0.1); }\n");

/* fails: got 0.1000000014 ... want 0.1 */
TWINS(float_constant_in_double_code)
{
    GPUC_NEEDS(GPUC_FP64);
    gpuc_buffer *out = GPUC_BUFFER(double, 1);
    GPUC_LAUNCH(GPUC_KERNEL(doubles, "tenth"), gpuc_1d(1), out, 1.0, bug);
    GPUC_EXPECT_EACH(out, i, 0.1, gpuc_ulp(1000));
}

GPUC_SOURCE(state, "global int total = 10;\n"
                   "kernel void add(int amount, int bug) { total = bug ? amount : total + amount; }\n");

/* fails: total: 1 of 1 ... got 5, want 15 */
TWINS(device_global_overwritten)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *total = GPUC_GLOBAL(state, "total", int32_t, 1);
    GPUC_LAUNCH(GPUC_KERNEL(state, "add"), gpuc_1d(1), 5, bug);
    GPUC_EXPECT_EACH(total, i, 15);
}

GPUC_SOURCE(painting,
            "kernel void paint(write_only image2d_t to, int bug) {\n"
            "    uint4 colour = (uint4)(0, 1, 2, 3);\n"
            "    write_imageui(to, (int2)(get_global_id(0), get_global_id(1)), bug ? colour.zyxw : colour);\n"
            "}\n");

/* fails: 12 of 24 elements ... got 2, want 0 */
TWINS(image_channels_swapped)
{
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *image = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_RGBA, GPUC_UNSIGNED_INT8, 3, 2);
    GPUC_LAUNCH(GPUC_KERNEL(painting, "paint"), gpuc_2d(3, 2), image, bug);
    GPUC_EXPECT_EACH(image, i, i % 4);
}

/* fails: row 1 ... never written */
TWINS(image_row_left_out)
{
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *image = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_RGBA, GPUC_UNSIGNED_INT8, 3, 2);
    GPUC_LAUNCH(GPUC_KERNEL(painting, "paint"), gpuc_2d(3, 2 - bug), image, 0);
    GPUC_EXPECT_EACH(image, i, i % 4);
}
