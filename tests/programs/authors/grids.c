/* Grids. tests/wide/test_authors_on_pocl.py holds their names. */
#include "gpucheck.h"

#include <string.h>

GPUC_SOURCE(typed, "kernel void put(global T *to) { to[get_global_id(0)] = (T)VALUE; }");

GPUC_TEST_GRID(grid, builds, "type = uchar, float", "options = , -cl-opt-disable -DX=1",
               "rows\tcolumns = 1\t7, 3 2")
{
    const int rows = gpuc_axis_int("rows"), columns = gpuc_axis_int("columns");
    gpuc_buffer *y = GPUC_MATRIX_OF(gpuc_axis_type("type"), rows, columns, columns);
    GPUC_LAUNCH(GPUC_KERNEL(typed, "put", gpuc_with_axes("-DT={type} -DVALUE=7.5f {options}")),
                gpuc_1d(rows * columns), y);
    GPUC_EXPECT_EACH(y, i, strcmp(gpuc_axis("type"), "float") == 0 ? 7.5 : 7);
    GPUC_EXPECT_EQ(columns, rows == 1 ? 7 : 2);
}

GPUC_TEST_GRID(grid, numbers, "x = -1..1, 0.5, -2.5e-3, -inf, inf")
{
    GPUC_EXPECT_NE(gpuc_axis_real("x"), 2);
}

/* fails: this test has no axis "m", only n */
GPUC_TEST_GRID(bad_grid, unknown_axis, "n = 1")
{
    GPUC_EXPECT_EQ(gpuc_axis_int("m"), 1);
}

/* fails: n is "1.5", which is not an int */
GPUC_TEST_GRID(bad_grid, not_an_int, "n = 1.5")
{
    GPUC_EXPECT_EQ(gpuc_axis_int("n"), 1);
}

/* fails: type is "flaot", which is not an element type */
GPUC_TEST_GRID(bad_grid, not_a_type, "type = flaot")
{
    GPUC_EXPECT_EQ(gpuc_axis_type("type").size, 4);
}

/* fails: the axis "m n = 1 2, 3" needs a value for each of its names */
GPUC_TEST_GRID(bad_grid, short_row, "m n = 1 2, 3")
{
    GPUC_EXPECT(true);
}

/* fails: the axis "1, 2" should read like */
GPUC_TEST_GRID(bad_grid, no_name, "1, 2")
{
    GPUC_EXPECT(true);
}

/* fails: the axis "n = 2" repeats a name */
GPUC_TEST_GRID(bad_grid, repeated_name, "n = 1", "n = 2")
{
    GPUC_EXPECT(true);
}

/* fails: the axis "n = 1..1001" makes more than 1000000 cases */
GPUC_TEST_GRID(bad_grid, too_large, "m = 1..1000", "n = 1..1001")
{
    GPUC_EXPECT(true);
}

GPUC_TEST_GRID(grid, signs, "op = +, -, /, <<")
{
    GPUC_EXPECT(strchr("+-/<", *gpuc_axis("op")));
}

/* fails: the axis "n = 1..4, 3" has two values that are both named n_3 */
GPUC_TEST_GRID(bad_grid, repeated_value, "n = 1..4, 3")
{
    GPUC_EXPECT(true);
}
