/* Views, strided buffers, the test's own memory, and comparison in any order. It compiles as C and as C++. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>

typedef struct {
    float scale;
    uint8_t steps[4];
    struct {
        int16_t low, high;
    } bounds;
} block;

GPUC_SOURCE(
    code, "#define I get_global_id(0)\n"
          "typedef struct { float scale; uchar steps[4]; short low, high; } block;\n"
          "kernel void make(global block *b, int scales) {\n"
          "    if (I < scales) b[I].scale = I + 0.001f;\n"
          "    for (int k = 0; k < 4; k++) b[I].steps[k] = 4 * I + k;\n"
          "}\n"
          "kernel void count(global int *x, int first) { x[first + (int)I] = first + I; }\n"
          "kernel void number(global int *x, int a, int b, int c) {\n"
          "    const int i = I, j = get_global_id(1), k = get_global_id(2);\n"
          "    x[i * a + j * b + k * c] = (i * get_global_size(1) + j) * get_global_size(2) + k;\n"
          "}\n"
          "kernel void append(global int *list, global int *length) { list[atomic_inc(length)] = I * I; }\n");

static gpuc_buffer *made(int count, int scales)
{
    gpuc_buffer *blocks = GPUC_BUFFER(block, count);
    GPUC_LAUNCH(GPUC_KERNEL(code, "make"), gpuc_1d(count), blocks, scales);
    return blocks;
}

/* Some step equals a struct's poison, and the bounds are never written. */
GPUC_TEST(field, is_checked_with_its_own_type)
{
    gpuc_buffer *blocks = made(64, 64);
    GPUC_EXPECT_EACH(GPUC_FIELD(blocks, block, scale), i, i, gpuc_abs(0.002));
    GPUC_EXPECT_EACH(GPUC_FIELD(blocks, block, steps), i, i);
    GPUC_EXPECT_EACH(GPUC_FIELD(gpuc_slice(blocks, 3, 5), block, steps[2]), i, 14 + 4 * i);
    GPUC_EXPECT_EACH(gpuc_slice(GPUC_FIELD(blocks, block, steps), 7, 9), i, 7 + i);
}

/* fails: 1 of 32 elements differ ... at [5, 1]: got 21, want 0 */
GPUC_TEST(field, report_gives_the_struct_and_the_element)
{
    GPUC_EXPECT_EACH(GPUC_FIELD(made(8, 8), block, steps), i, i == 21 ? 0 : i);
}

/* fails: elements 6..7 were never written */
GPUC_TEST(field, unwritten_on_both_sides)
{
    GPUC_EXPECT_BUFFER(GPUC_FIELD(made(8, 6), block, scale), GPUC_FIELD(made(8, 6), block, scale));
}

/* fails: were never written */
GPUC_TEST(field, unwritten_integer_is_read)
{
    (void)GPUC_READ(int16_t, GPUC_FIELD(made(8, 8), block, bounds.high));
}

GPUC_TEST_GRID(field, fill_leaves_the_others, "count = 5, 200000")
{
    gpuc_buffer *blocks = GPUC_BUFFER(block, gpuc_axis_int("count"));
    gpuc_buffer *low = GPUC_FIELD(blocks, block, bounds.low), *high = GPUC_FIELD(blocks, block, bounds.high);
    GPUC_FILL(low, i, i % 100);
    GPUC_FILL_RANDOM(high, 7, 7);
    GPUC_FILL(gpuc_slice(high, 1, 2), i, -1);
    GPUC_EXPECT_EACH(low, i, i % 100);
    GPUC_EXPECT_EACH(high, i, i == 1 || i == 2 ? -1 : 7);
    GPUC_EXPECT_EQ(GPUC_READ(block, blocks)[4].bounds.low, 4);
}

/* fails: elements 0..7 were never written */
GPUC_TEST(field, poisoned_again)
{
    gpuc_buffer *scale = GPUC_FIELD(made(8, 8), block, scale);
    gpuc_poison(scale);
    (void)GPUC_READ(float, scale);
}

/* fails: has elements of 4 bytes, and that struct has 12 */
GPUC_TEST(field, of_another_struct)
{
    (void)GPUC_READ(float, GPUC_FIELD(GPUC_BUFFER(float, 3), block, scale));
}

/* fails: its elements do not follow one another */
GPUC_TEST(field, is_no_argument)
{
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(1), GPUC_FIELD(made(8, 8), block, scale), 0);
}

GPUC_TEST(view_as, is_the_same_memory)
{
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 1056), *words = GPUC_VIEW_AS(int32_t, bytes);
    GPUC_FILL(bytes, i, 1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(4), gpuc_slice(words, 256, 8), 0);
    GPUC_EXPECT_EACH(words, i, i >= 256 && i < 260 ? i - 256 : 0x01010101);
    GPUC_FILL(gpuc_slice(GPUC_VIEW_AS(uint16_t, words), 1, 1), i, 0x0302);
    GPUC_EXPECT_EACH(gpuc_slice(bytes, 1, 3), i, 1 + i);
    GPUC_EXPECT_EQ(gpuc_count(GPUC_FIELD(GPUC_VIEW_AS(block, bytes), block, steps)), 352);
}

/* fails: element 3 was never written */
GPUC_TEST(view_as, hides_no_poison)
{
    gpuc_buffer *bits = GPUC_VIEW_AS(int32_t, GPUC_BUFFER(float, 4));
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(3), bits, 0);
    (void)GPUC_READ(int32_t, bits);
}

/* fails: has 6 bytes, which are no whole number of elements of 4 */
GPUC_TEST(view_as, leaves_no_remainder)
{
    GPUC_VIEW_AS(float, GPUC_BUFFER(uint8_t, 6));
}

/* fails: some would span a gap */
GPUC_TEST(view_as, stays_within_rows)
{
    GPUC_VIEW_AS(double, GPUC_MATRIX(float, 2, 3, 4));
}

/* fails: is compared with itself */
GPUC_TEST(view_as, is_no_reference_for_its_buffer)
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 4);
    GPUC_FILL(x, i, i);
    GPUC_EXPECT_BUFFER(GPUC_VIEW_AS(uint32_t, x), x);
}

typedef struct {
    int64_t sizes[3], strides[3];
} shape;

static const shape shapes[] = {{{2, 3, 4}, {12, 4, 1}}, {{2, 3, 4}, {40, 10, 2}},
                               {{2, 3, 4}, {1, 30, 5}}, {{1, 1, 1}, {0, 0, 0}},
                               {{5, 1, 3}, {1, 1, 7}},  {{30, 50, 70}, {2, 14000, 200}}};

static gpuc_buffer *numbered(shape at, int64_t last_stride)
{
    gpuc_buffer *x = GPUC_STRIDED(int32_t, 3, at.sizes, at.strides);
    GPUC_LAUNCH(GPUC_KERNEL(code, "number"), gpuc_3d(at.sizes[0], at.sizes[1], at.sizes[2]), x, at.strides[0],
                at.strides[1], last_stride);
    return x;
}

GPUC_TEST_EACH(strided, index_follows_the_axes, shape, shapes)
{
    gpuc_buffer *x = numbered(*param, param->strides[2]),
                *filled = GPUC_STRIDED(int32_t, 3, param->sizes, param->strides);
    GPUC_EXPECT_EACH(x, i, i);
    GPUC_FILL(filled, i, i);
    GPUC_EXPECT_BUFFER(filled, x);
}

/* fails: 1 of 24 elements differ ... at [1, 0, 2]: got 14, want 0 */
GPUC_TEST(strided, report_gives_coordinates)
{
    GPUC_EXPECT_EACH(numbered(shapes[2], 5), i, i == 14 ? 0 : i);
}

/* fails: written between its elements ... the first is at [2, 0, 0] */
GPUC_TEST(strided, gaps_are_guard)
{
    numbered(shapes[2], 2);
}

/* fails: axis 0 cannot have 2 elements 11 apart */
GPUC_TEST(strided, elements_may_not_overlap)
{
    const shape at = {{2, 3, 4}, {11, 4, 1}};
    (void)GPUC_READ(int32_t, numbered(at, 1));
}

/* fails: needs 1 to 4 axes */
GPUC_TEST(strided, five_axes)
{
    const int64_t ones[] = {1, 1, 1, 1, 1};
#ifdef __cplusplus
    GPUC_STRIDED(float, 5, ones, ones);
#else
    GPUC_STRIDED(float, 5, ones, (int64_t[]){1, 1, 1, 1, 1});
#endif
}

GPUC_TEST(strided, of_structs_has_fields)
{
    const int64_t sizes[] = {2, 1, 3, 2}, strides[] = {1, 1, 3, 20};
    gpuc_buffer *blocks = GPUC_STRIDED(block, 4, sizes, strides);
    GPUC_FILL(GPUC_FIELD(blocks, block, steps), i, i);
    GPUC_EXPECT_EQ(GPUC_READ(block, blocks)[7].steps[1], 29);
}

GPUC_HOST_TEST(host, is_filled_and_checked_in_place)
{
    float values[] = {1, 2, 3, 4};
    const double twice[] = {2, 4, 6, 8};
    gpuc_buffer *x = GPUC_HOST_BUFFER(float, values, 4);
    GPUC_EXPECT_EACH(x, i, i + 1);
    GPUC_FILL_RANDOM(gpuc_slice(x, 1, 2), 9, 9);
    GPUC_EXPECT_EQ(values[2], 9);
    GPUC_FILL(x, i, 2 * i + 2);
    GPUC_EXPECT_BUFFER(x, GPUC_HOST_BUFFER(double, twice, 4));
    GPUC_EXPECT_EQ(GPUC_READ(uint32_t, GPUC_VIEW_AS(uint32_t, x))[0], 0x40000000);
    gpuc_free(x);
}

/* fails: element 2 was never written */
GPUC_HOST_TEST(host, can_be_poisoned)
{
    int32_t values[3];
    gpuc_buffer *x = GPUC_HOST_BUFFER(int32_t, values, 3);
    gpuc_poison(x);
    values[0] = values[1] = 0;
    (void)GPUC_READ(int32_t, x);
}

/* fails: at 1: got 1, want 5 */
GPUC_TEST(host, is_a_reference_for_the_device)
{
    const int32_t want[] = {0, 5};
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 2);
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(2), x, 0);
    GPUC_EXPECT_BUFFER(GPUC_HOST_BUFFER(int32_t, want, 1), gpuc_slice(x, 0, 1));
    GPUC_EXPECT_BUFFER(x, GPUC_HOST_BUFFER(int32_t, want, 2));
}

/* fails: it is host memory */
GPUC_TEST(host, is_no_argument)
{
    int32_t value = 0;
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(1), GPUC_HOST_BUFFER(int32_t, &value, 1), 0);
}

/* fails: cannot be made over NULL */
GPUC_HOST_TEST(host, null)
{
    GPUC_EXPECT_EACH(GPUC_HOST_BUFFER(int32_t, (int32_t *)NULL, 1), i, 0);
}

/* Another buffer's handle stands for memory that the test made. */
GPUC_TEST_GRID(native, keeps_its_values_and_is_an_argument, "count = 8, 20000")
{
    gpuc_buffer *owner = GPUC_BUFFER_PLAIN(int32_t, gpuc_axis_int("count"));
    GPUC_FILL(owner, i, -1);
    gpuc_buffer *x = GPUC_BUFFER_NATIVE(int32_t, gpuc_native_buffer(owner), gpuc_count(owner));
    GPUC_EXPECT_EACH(x, i, -1);
    GPUC_FILL(gpuc_slice(x, 7, 1), i, 70);
    GPUC_LAUNCH(GPUC_KERNEL(code, "count"), gpuc_1d(7), x, 0);
    gpuc_free(x);
    GPUC_EXPECT_EACH(owner, i, i < 7 ? i : i == 7 ? 70 : -1);
}

static gpuc_buffer *appended(int count)
{
    gpuc_buffer *list = GPUC_BUFFER(int32_t, 500), *length = GPUC_BUFFER(int32_t, 1);
    GPUC_FILL(length, i, 0);
    GPUC_LAUNCH(GPUC_KERNEL(code, "append"), gpuc_1d(count), list, length);
    return list;
}

GPUC_TEST(any_order, appends)
{
    GPUC_EXPECT_EACH(appended(500), i, (499 - i) * (499 - i), gpuc_any_order(gpuc_equal()));
    GPUC_EXPECT_BUFFER(appended(500), appended(500), gpuc_any_order(gpuc_equal()));
}

/* fails: 1 of 500 elements differ from ... in any order ... got 9, want 1000000000 */
GPUC_TEST(any_order, one_wrong_value_is_one_mismatch)
{
    GPUC_EXPECT_EACH(appended(500), i, i == 3 ? 1e9 : (double)(i * i), gpuc_any_order(gpuc_equal()));
}

/* fails: element 499 was never written */
GPUC_TEST(any_order, hole_on_both_sides)
{
    GPUC_EXPECT_BUFFER(appended(499), appended(499), gpuc_any_order(gpuc_equal()));
}

/* fails: 1 of 3 elements differ ... got 2, want -1 */
GPUC_HOST_TEST(any_order, counts_repeats)
{
    const int8_t got[] = {-1, 2, 2};
    const int64_t want[] = {2, -1, -1};
    GPUC_EXPECT_ARRAY(GPUC_HOST_BUFFER(int8_t, got, 3), want, 3, gpuc_any_order(gpuc_equal()));
}

GPUC_HOST_TEST(any_order, reals_and_structs)
{
    const float got[] = {NAN, 1.01F, -0.0F, -INFINITY, 1, -3};
    const double want[] = {-3.01, 0, 1.005, (double)NAN, 0.995, (double)-INFINITY};
    const block blocks[] = {{1, {0}, {0, 0}}, {2, {0}, {0, 0}}, {3, {0}, {0, 0}}, {1, {0}, {0, 0}}};
    GPUC_EXPECT_ARRAY(GPUC_HOST_BUFFER(float, got, 6), want, 6, gpuc_any_order(gpuc_abs(0.011)));
    GPUC_EXPECT_ARRAY(GPUC_HOST_BUFFER(float, got, 6), want, 6, gpuc_any_order(gpuc_nmse(1e-4)));
    GPUC_EXPECT_ARRAY(GPUC_HOST_BUFFER(block, blocks, 3), blocks + 1, 3, gpuc_any_order(gpuc_equal()));
}

/* fails: gpuc_any_order cannot take gpuc_complex */
GPUC_HOST_TEST(any_order, complex_numbers)
{
    const float values[] = {1, 2};
    GPUC_EXPECT_EACH(GPUC_HOST_BUFFER(float, values, 2), i, i + 1,
                     gpuc_any_order(gpuc_complex(gpuc_abs(0.1))));
}
