/* Matrices and slices together, as a GEMM's test uses them. */
#include "gpucheck.h"

GPUC_SOURCE(
    rows,
    "kernel void number(global T *to, int columns, int pitch) {\n"
    "    to[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(1) * columns + get_global_id(0);\n"
    "}\n");

GPUC_TEST_GRID(shapes, rows_of_a_matrix, "type = short, float", "rows columns pitch = 5 7 9, 70 301 320")
{
    const int rows = gpuc_axis_int("rows"), columns = gpuc_axis_int("columns"),
              pitch = gpuc_axis_int("pitch");
    gpuc_buffer *m = GPUC_MATRIX_OF(gpuc_axis_type("type"), rows, columns, pitch);
    GPUC_FILL(gpuc_slice(m, 0, columns), i, i - columns);
    GPUC_LAUNCH(GPUC_KERNEL(rows, "number", gpuc_with_axes("-DT={type}")), gpuc_2d(columns, rows - 1),
                gpuc_slice(m, columns, (rows - 1) * columns), columns, pitch);
    GPUC_EXPECT_EACH(m, i, i - columns);
}
