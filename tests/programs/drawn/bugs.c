/* Ten bugs that only some sizes show. Each test switches one on, and sound.* runs the same kernels with none.
 */
#include "gpucheck.h"

GPUC_SOURCE(
    sized,
    "kernel void add_one(global const int *x, global int *y, int n, int bug) {\n"
    "    const int first = 4 * get_global_id(0);\n"
    "    int count = min(n - first, 4);\n"
    "    if (bug == 1 && count == 3) count = 2;\n"
    "    if (bug == 2 && first / 256 == (n - 1) / 256 && first % 256 >= n % 256) return;\n"
    "    if (bug == 3 && !(n < 2048) && !(n > 2048)) return;\n"
    "    if (bug == 4 && first >= 3000 && count > 0) y = (global int *)(size_t)(bug * 64);\n"
    "    int ahead = 0;\n"
    "    if (bug == 5 && first >= 64 && count == 1) ahead = ((volatile global const int *)x)[first + 1];\n"
    "    for (int i = 0; i < count; i++) y[first + i] = x[first + i] + 1 + (ahead & 0);\n"
    "}\n"
    "kernel void sum_rows(global const int *x, global int *sums, int rows, int columns, int bug) {\n"
    "    const int row = get_global_id(0);\n"
    "    if (row >= rows || (bug == 6 && row >= columns)) return;\n"
    "    const int start = bug == 7 ? (ushort)(row * columns) : row * columns;\n"
    "    int sum = 0;\n"
    "    for (int j = 0; j < (bug == 8 ? min(columns, 1024) : columns); j++) sum += x[start + j];\n"
    "    sums[row] = bug == 9 && rows == 1 && columns > 600 ? sum / 2 : sum;\n"
    "}\n"
    "kernel void outer_sum(global const int *x, global int *y, int m, int n, int k, int bug) {\n"
    "    const int at = get_global_id(0);\n"
    "    const bool is_fast = m % 16 == 0 && n > 32;\n"
    "    int sum = 0;\n"
    "    for (int j = 0; j < (bug == 10 && is_fast ? k / 8 * 8 : k); j++) sum += x[j];\n"
    "    if (at < m * n) y[at] = sum + at;\n"
    "}\n");

static gpuc_range enough_for(int items)
{
    const int groups = (items + 15) / 16;
    return gpuc_group(gpuc_1d(groups * 16), 16, 1, 1);
}

static int sum_of(const int *values, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void add_one(int bug)
{
    const int n = gpuc_axis_int("n");
    gpuc_buffer *x = GPUC_BUFFER(int, n), *y = GPUC_BUFFER(int, n);
    GPUC_FILL(x, i, 3 * i);
    GPUC_LAUNCH(GPUC_KERNEL(sized, "add_one"), enough_for((n + 3) / 4), x, y, n, bug);
    GPUC_EXPECT_EACH(y, i, 3 * i + 1);
}

static void sum_rows(int bug)
{
    const int rows = gpuc_axis_int("rows"), columns = gpuc_axis_int("columns");
    gpuc_buffer *x = GPUC_BUFFER(int, rows *columns), *sums = GPUC_BUFFER(int, rows);
    GPUC_FILL_RANDOM(x, 1, 100000);
    const int *values = GPUC_READ(int, x);
    GPUC_LAUNCH(GPUC_KERNEL(sized, "sum_rows"), enough_for(rows), x, sums, rows, columns, bug);
    GPUC_EXPECT_EACH(sums, row, sum_of(values + row * columns, columns));
}

static void outer_sum(int bug)
{
    const int m = gpuc_axis_int("m"), n = gpuc_axis_int("n"), k = gpuc_axis_int("k");
    gpuc_buffer *x = GPUC_BUFFER(int, k), *y = GPUC_BUFFER(int, m *n);
    GPUC_FILL(x, i, 1);
    GPUC_LAUNCH(GPUC_KERNEL(sized, "outer_sum"), enough_for(m * n), x, y, m, n, k, bug);
    GPUC_EXPECT_EACH(y, i, k + i);
}

#define VECTOR "n = any 1..5000"
#define MATRIX "rows = any 1..100", "columns = any 1..2000"
#define PRODUCT "m n k = any 1..128"
#define SIZED_TEST(suite, name, call, ...)   \
    GPUC_TEST_GRID(suite, name, __VA_ARGS__) \
    {                                        \
        call;                                \
    }

SIZED_TEST(bug, tail_of_three, add_one(1), VECTOR)
SIZED_TEST(bug, full_last_tile, add_one(2), VECTOR)
SIZED_TEST(bug, size_between_two_paths, add_one(3), VECTOR)
SIZED_TEST(bug, crash_past_a_limit, add_one(4), VECTOR)
SIZED_TEST(bug, unused_read_past_the_end, add_one(5), VECTOR)
SIZED_TEST(bug, swapped_bound, sum_rows(6), MATRIX)
SIZED_TEST(bug, index_of_16_bits, sum_rows(7), MATRIX)
SIZED_TEST(bug, at_most_1024_columns, sum_rows(8), MATRIX)
SIZED_TEST(bug, one_long_row, sum_rows(9), MATRIX)
SIZED_TEST(bug, tail_in_the_fast_path, outer_sum(10), PRODUCT)

SIZED_TEST(sound, add_one, add_one(0), VECTOR)
SIZED_TEST(sound, sum_rows, sum_rows(0), MATRIX)
SIZED_TEST(sound, outer_sum, outer_sum(0), PRODUCT)

GPUC_TEST_GRID(agree, add_one, VECTOR)
{
    const int n = gpuc_axis_int("n");
    /* A device named Skipping skips some sizes, and one named Wrong or basic is wrong in others. */
    const char name = gpuc_device()->name[0];
    if (name == 'S' && n % 2) GPUC_SKIP("odd");
    gpuc_buffer *x = GPUC_BUFFER(int, n), *y = GPUC_BUFFER(int, n);
    GPUC_FILL(x, i, i + ((name == 'W' || name == 'b') && i >= 700));
    GPUC_LAUNCH(GPUC_KERNEL(sized, "add_one"), enough_for((n + 3) / 4), x, y, n, 0);
    GPUC_EXPECT_AGREE(y);
}
