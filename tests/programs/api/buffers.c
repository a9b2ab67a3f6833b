#include "kernels.h"

typedef struct {
    int a;
    float b;
} pair;

/* On each side of the sizes at which transfers change their way. */
static const int64_t counts[] = {1, 3, 8192, 8193, 524288, 524289, 1500001};

GPUC_TEST_EACH(buffers, hold_any_count, int64_t, counts)
{
    gpuc_buffer *x = GPUC_BUFFER(int, *param), *y = GPUC_BUFFER_PLAIN(int, *param);
    GPUC_FILL(x, i, i - 2);
    GPUC_LAUNCH(GPUC_KERNEL(api, "copy"), gpuc_1d(*param), x, y);
    GPUC_EXPECT_EACH(y, i, i - 2);
    GPUC_EXPECT_BUFFER(y, x);
    GPUC_EXPECT_ARRAY(x, GPUC_READ(int, y), gpuc_count(y));
}

static const int64_t shapes[][3] = {{3, 5, 8}, {700, 1000, 1003}, {2, 600000, 600001}, {5, 2, 700000}};
typedef int64_t shape[3];

GPUC_TEST_EACH(buffers, matrices_leave_out_their_padding, shape, shapes)
{
    const int64_t rows = (*param)[0], columns = (*param)[1], pitch = (*param)[2];
    gpuc_buffer *matrix = GPUC_MATRIX(int, rows, columns, pitch), *flat = GPUC_BUFFER(int, rows *pitch);
    GPUC_FILL(matrix, i, i);
    GPUC_FILL(gpuc_slice(matrix, columns - 1, 2), i, -1);
    GPUC_LAUNCH(GPUC_KERNEL(api, "copy"), gpuc_1d(rows * pitch), matrix, flat);
    GPUC_EXPECT_EACH(matrix, i, i == columns - 1 || i == columns ? -1 : i);
    GPUC_EXPECT_EACH(gpuc_slice(flat, (rows - 1) * pitch + 1, columns - 1), i, (rows - 1) * columns + 1 + i);
}

/* fails: @: matrix: written between its rows ... row 650, column 1001 */
GPUC_TEST(buffers, padding_is_guard_even_when_refilled)
{
    gpuc_buffer *matrix = GPUC_MATRIX(int, 700, 1000, 1003);
    GPUC_LAUNCH(GPUC_KERNEL(api, "poke"), gpuc_1d(1), matrix, 650 * 1003 + 1001); /* @ */
    GPUC_FILL(matrix, i, 0);
}

GPUC_TEST(buffers, convert_what_they_are_given)
{
    const double thirds[] = {1 / 3.0, 2 / 3.0};
    const void *untyped = thirds;
    GPUC_EXPECT_ARRAY(GPUC_BUFFER_FROM(gpuc_half, thirds, 2), thirds, 2, gpuc_ulp(0.5));
    GPUC_EXPECT_ARRAY(GPUC_BUFFER_FROM(double, untyped, 2), untyped, 2, gpuc_bits());
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 300);
    GPUC_FILL(bytes, i, i);
    GPUC_EXPECT_EACH(bytes, i, i % 256);
}

GPUC_TEST(buffers, hold_structs)
{
    const pair value = {3, 0.5f};
    gpuc_buffer *v = GPUC_BUFFER(pair, 5);
    GPUC_LAUNCH(GPUC_KERNEL(api, "put"), gpuc_1d(5), v, value);
    GPUC_EXPECT_EACH(v, i, value);
    GPUC_EXPECT_EQ(GPUC_READ(pair, v)[4].b, 0.5);
}

GPUC_TEST(buffers, an_expression_may_use_gpucheck)
{
    gpuc_buffer *table = GPUC_BUFFER(int, 4), *v = GPUC_BUFFER(int, 16);
    GPUC_FILL(table, i, 10 * i);
    GPUC_FILL(v, i, GPUC_READ(int, table)[i % 4]);
    GPUC_EXPECT_EACH(v, i, GPUC_READ(int, table)[i % 4] + gpuc_count(v) - 16);
}

GPUC_TEST(buffers, random_fills_differ_and_stay_in_range)
{
    gpuc_buffer *a = GPUC_BUFFER(int, 1000), *b = GPUC_BUFFER(int, 1000);
    GPUC_FILL_RANDOM(a, -1000000, 1000000);
    GPUC_FILL_RANDOM(b, -1000000, 1000000);
    GPUC_EXPECT_EACH(a, i, 0, gpuc_abs(1000000));
    const int *first = GPUC_READ(int, a), *second = GPUC_READ(int, b);
    GPUC_EXPECT(first[0] != second[0] || first[1] != second[1]);
}

GPUC_TEST(buffers, bytes_that_equal_poison_pass)
{
    gpuc_buffer *v = GPUC_BUFFER(uint8_t, 1024);
    GPUC_LAUNCH(GPUC_KERNEL(api, "bytes"), gpuc_1d(1024), v);
    GPUC_EXPECT_EACH(v, i, i % 256);
    GPUC_EXPECT_EQ(GPUC_READ(uint8_t, v)[255], 255);
}

/* fails: 200..255 were never written */
GPUC_TEST(buffers, no_tolerance_covers_unwritten_bytes)
{
    gpuc_buffer *v = GPUC_BUFFER(uint8_t, 256);
    GPUC_LAUNCH(GPUC_KERNEL(api, "bytes"), gpuc_1d(200), v);
    GPUC_EXPECT_EACH(v, i, 128, gpuc_abs(200));
}

/* fails: expected host[3] == 3 ... never written */
GPUC_TEST(buffers, a_failed_check_on_a_read_finds_its_cause)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_LAUNCH(GPUC_KERNEL(api, "count"), gpuc_1d(3), v);
    const int *host = GPUC_READ(int, v);
    GPUC_EXPECT_EQ(host[3], 3);
}

/* fails: never written */
GPUC_TEST(buffers, unwritten_output_is_no_expected_mismatch)
{
    const float want[] = {1};
    gpuc_impl_expect_mismatch(GPUC_HERE, GPUC_BUFFER(float, 1), "v", GPUC_ELEMENT(float), want, "want", 1,
                              gpuc_equal());
}

/* fails: 5 elements and want has 4 */
GPUC_TEST(buffers, lengths_must_agree)
{
    const int want[] = {0, 0, 0, 0};
    gpuc_buffer *v = GPUC_BUFFER(int, 5);
    GPUC_FILL(v, i, 0);
    GPUC_EXPECT_ARRAY(v, want, 4);
}

/* fails: v is compared with itself */
GPUC_TEST(buffers, a_buffer_is_no_reference_for_itself)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 5);
    GPUC_FILL(v, i, 0);
    GPUC_EXPECT_BUFFER(v, v);
}

/* fails: v: 1 of 3 elements differ from i ? i : 7 (allowed: */
GPUC_TEST(buffers, the_report_quotes_the_expression_alone)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 3);
    GPUC_FILL(v, i, i);
    GPUC_EXPECT_EACH(v, i, i ? i : 7, gpuc_close(0, 1));
}

/* fails: @: v holds float, and cannot be read as double */
GPUC_TEST(buffers, a_read_keeps_the_type)
{
    gpuc_buffer *v = GPUC_BUFFER(float, 3);
    GPUC_EXPECT_EQ(GPUC_READ(double, v)[2], 0); /* @ */
}

/* fails: element 2 cannot be 300 */
GPUC_TEST(buffers, a_real_must_fit_an_integer)
{
    GPUC_FILL(GPUC_BUFFER(uint8_t, 3), i, 150.0 * (double)i);
}

/* fails: there are no elements to compare */
GPUC_TEST(buffers, empty_one_cannot_be_checked)
{
    GPUC_EXPECT_EACH(GPUC_BUFFER(int, 0), i, 0);
}

/* fails: more than the device's largest buffer */
GPUC_TEST(buffers, a_size_cannot_wrap)
{
    GPUC_EXPECT_EQ(GPUC_READ(int, GPUC_BUFFER(int, INT64_C(1) << 62))[0], 0);
}

/* fails: lie within the buffer's 4 */
GPUC_TEST(buffers, a_slice_stays_inside)
{
    GPUC_EXPECT_EACH(gpuc_slice(GPUC_BUFFER(int, 4), 2, 3), i, 0);
}

static const int twice[] = {0, 1};

/* fails: none_outlives_its_test/1 ... kept is not a buffer of this test */
GPUC_TEST_EACH(buffers, none_outlives_its_test, int, twice)
{
    static gpuc_buffer *kept;
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    if (*param == 0) kept = v;
    GPUC_FILL(kept, i, 0);
    GPUC_EXPECT_EACH(v, i, 0);
}

GPUC_TEST(buffers, a_bit_field_is_a_number)
{
    const struct {
        unsigned low : 3;
    } fields = {5};
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, fields.low);
    GPUC_EXPECT_EACH(v, i, fields.low);
}

/* In C++ each element has an index of its own, and the values differ. */
/* fails: buffers.c */
GPUC_TEST(buffers, an_expression_that_moves_its_index)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, i == 1 ? 2 : 0);
    GPUC_EXPECT_EACH(v, i, i++);
}
