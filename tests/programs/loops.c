/* Loops that must not repeat work for a whole buffer in each round, and must miss no fault for that. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(kernels, "kernel void put(global float *y, long first, float value) {\n"
                     "    y[first + get_global_id(0)] = value;\n"
                     "}\n"
                     "kernel void pick(global const float *x, long at, global float *y) { *y = x[at]; }\n");

enum { ROWS = 100, COLUMNS = 10000, PITCH = COLUMNS + 8, BAD_ROW = 80 };

static void put(gpuc_buffer *y, int64_t first, int64_t count, float value)
{
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(count), y, first, value);
}

static const float *values_of(gpuc_buffer *buffer)
{
    return GPUC_READ(float, buffer);
}

GPUC_TEST(reads, are_new_only_after_a_change)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 64);
    GPUC_FILL(x, i, i);
    const float *first = values_of(x);
    GPUC_EXPECT(values_of(x) == first && GPUC_READ(float, x) != first);
    GPUC_EXPECT_EQ(values_of(gpuc_slice(x, 0, 8))[0] + values_of(gpuc_slice(x, 5, 8))[0], 5);
    put(x, 3, 1, 3);
    GPUC_EXPECT(values_of(x) == first);
    put(x, 3, 1, 7);
    GPUC_EXPECT_EQ(values_of(x)[3], 7);
    GPUC_FILL(x, i, values_of(x)[i] + 1);
    GPUC_EXPECT_EQ(values_of(x)[3], 8);
    GPUC_EXPECT_EQ(first[3], 3);
    const double *doubles[2];
    for (int i = 0; i < 2; i++)
        doubles[i] = GPUC_READ_DOUBLES(x);
    GPUC_EXPECT(doubles[0] == doubles[1] && doubles[0][3] == 8);
}

GPUC_HOST_TEST(reads, see_what_the_test_stores)
{
    float values[2] = {1, 2};
    gpuc_buffer *x = GPUC_HOST_BUFFER(float, values, 2);
    const float *first = values_of(x);
    GPUC_EXPECT(values_of(x) == first);
    values[1] = 5;
    GPUC_EXPECT_EQ(values_of(x)[1], 5);
}

static gpuc_buffer *check_rows(int64_t stray, bool refills)
{
    gpuc_buffer *y = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH);
    for (int64_t row = 0; row < ROWS; row++) {
        gpuc_buffer *part = gpuc_slice(y, row * COLUMNS, COLUMNS);
        put(y, row * PITCH, COLUMNS + (row == BAD_ROW ? stray : 0), 2);
        GPUC_EXPECT_EACH(part, i, 2);
        if (refills) GPUC_FILL(part, i, 0);
    }
    return y;
}

GPUC_TEST(rows, sound)
{
    check_rows(0, false);
}

/* fails: between its rows ... row 80, column 10000 */
GPUC_TEST(rows, stray)
{
    check_rows(1, false);
}

/* fails: between its rows ... row 80, column 10000 */
GPUC_TEST(rows, stray_under_a_fill)
{
    check_rows(1, true);
}

/* fails: between its rows ... row 80, column 10000 */
GPUC_TEST(rows, stray_and_freed)
{
    gpuc_free(check_rows(1, false));
}

/* fails: hold an earlier launch's result ... the first is at row 5 */
GPUC_TEST(rows, one_is_checked_again_and_not_written)
{
    gpuc_buffer *y = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH);
    for (int64_t row = 0; row <= 20; row++) {
        put(y, row % 20 * PITCH, COLUMNS, 2);
        GPUC_EXPECT_EACH(gpuc_slice(y, (row < 20 ? row : 5) * COLUMNS, COLUMNS), i, 2);
    }
}

/* fails: hold an earlier launch's result ... the first is at row 20 */
GPUC_TEST(rows, one_was_written_before_the_loop)
{
    gpuc_buffer *y = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(COLUMNS), y, 20 * PITCH, 2.0f);
    for (int64_t row = 0; row <= 20; row++) {
        put(y, row % 20 * PITCH, COLUMNS, 2);
        GPUC_EXPECT_EACH(gpuc_slice(y, row * COLUMNS, COLUMNS), i, 2);
    }
}

/* fails: hold an earlier launch's result ... the first is at 200000 */
GPUC_TEST(rows, all_are_written_in_each_round_but_the_last)
{
    gpuc_buffer *y = GPUC_BUFFER(float, 21 * COLUMNS);
    for (int64_t row = 0; row <= 20; row++) {
        put(y, 0, row < 20 ? gpuc_count(y) : 1, 2);
        GPUC_EXPECT_EACH(gpuc_slice(y, row * COLUMNS, COLUMNS), i, 2);
    }
}

GPUC_TEST(rows, written_and_checked_twice)
{
    gpuc_buffer *y = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH);
    for (int64_t row = ROWS; row-- > 0;) {
        put(y, row * PITCH, COLUMNS, 1);
        GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(COLUMNS), y, row * PITCH, 2.0f);
        GPUC_EXPECT_EACH(gpuc_slice(y, row * COLUMNS, COLUMNS), i, 2);
        GPUC_EXPECT_EQ(values_of(gpuc_slice(y, row * COLUMNS, 1))[0], 2);
    }
}

GPUC_TEST(rounds, share_a_large_input)
{
    gpuc_buffer *x = GPUC_BUFFER(float, ROWS *COLUMNS), *y = GPUC_BUFFER(float, 1);
    GPUC_FILL(x, i, i);
    for (int64_t round = 0; round < ROWS; round++) {
        GPUC_LAUNCH(GPUC_KERNEL(kernels, "pick"), gpuc_1d(1), x, round, y);
        GPUC_EXPECT_EACH(y, i, round);
    }
}

static void repeat_a_late_value(int64_t written)
{
    gpuc_buffer *y = GPUC_BUFFER(float, 8);
    for (int round = 0; round <= 20; round++) {
        const float value = (float)(round < 20 ? round : 19);
        put(y, 0, round < 20 ? 8 : written, value);
        GPUC_EXPECT_EACH(y, i, value);
    }
}

/* fails: 1 of 8 elements hold an earlier launch's result */
GPUC_TEST(rounds, a_late_one_leaves_an_element)
{
    repeat_a_late_value(7);
}

GPUC_TEST(rounds, a_late_one_gives_the_same_result)
{
    repeat_a_late_value(8);
}

GPUC_TEST(rounds, are_not_run_again_once_forbidden)
{
    static int runs;
    repeat_a_late_value(8);
    GPUC_RUN_ONCE();
    runs++;
    GPUC_EXPECT_EQ(runs, 1);
}

static void check_natives(void)
{
    for (int count = 0; count < ROWS; count++) {
        gpuc_buffer *y = GPUC_BUFFER(float, 8);
        gpuc_native_buffer(y);
        GPUC_FILL(y, i, 1);
        GPUC_EXPECT_EACH(y, i, 1);
    }
}

GPUC_TEST(natives, sound)
{
    check_natives();
}

static gpuc_buffer *stray_by_handle(gpuc_buffer *y)
{
    void *handle = gpuc_native_buffer(y);
    check_natives();
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(1), gpuc_native_arg(handle), (int64_t)4, 1.0f);
    return y;
}

/* fails: between its rows ... through the native handle */
GPUC_TEST(natives, stray)
{
    stray_by_handle(GPUC_MATRIX(float, 2, 4, 6));
}

/* fails: between its rows ... through the native handle */
GPUC_TEST(natives, stray_under_a_fill)
{
    gpuc_buffer *y = stray_by_handle(GPUC_MATRIX(float, 2, 4, 6));
    GPUC_FILL(y, i, 0);
}
