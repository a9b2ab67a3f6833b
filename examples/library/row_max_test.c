/* Tests the kernel in a library's CUDA file, as it is. It needs nvcc when it runs: cc -I../.. row_max_test.c
 */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_FILE(library, "row_max.cu");

static double largest(const double *row, int columns)
{
    double top = row[0];
    for (int j = 1; j < columns; j++)
        if (row[j] > top) top = row[j];
    return top;
}

/* The launcher uses only row_max<float, 64>. The instance for int is made when the test names it. */
GPUC_TEST_GRID(row_max, matches, "type = float, int", "columns = 1, 63, 1000")
{
    GPUC_NEEDS_BACKEND("cuda");
    const int rows = 5, columns = gpuc_axis_int("columns");
    gpuc_buffer *x = GPUC_BUFFER_OF(gpuc_axis_type("type"), rows * columns);
    gpuc_buffer *top = GPUC_BUFFER_OF(gpuc_axis_type("type"), rows);
    GPUC_FILL_RANDOM(x, -1000, 1000);
    const double *in = GPUC_READ_DOUBLES(x);
    gpuc_kernel *row_max = GPUC_KERNEL(library, gpuc_with_axes("row_max<{type}, 64>"));
    GPUC_LAUNCH(row_max, gpuc_group(gpuc_1d(rows * 64), 64, 1, 1), x, top, columns);
    GPUC_EXPECT_EACH(top, i, largest(in + i * columns, columns));
}
