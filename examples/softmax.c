/* A softmax in two types, over odd sizes, padded rows and large inputs: cc -I.. softmax.c -lm */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>

GPUC_SOURCE_FILE(nn, "kernels/softmax.cl");

static double softmax_of(const double *row, int columns, int64_t column)
{
    double sum = 0;
    for (int j = 0; j < columns; j++)
        sum += exp(fmin(row[j] - row[column], 700));
    return 1 / sum;
}

GPUC_TEST_GRID(softmax, matches, "type = half, float", "rows columns = 1 1, 3 63, 5 257", "pad = 0, 5",
               "spread = 1, 100")
{
    const gpuc_element type = gpuc_axis_type("type");
    const int rows = gpuc_axis_int("rows"), columns = gpuc_axis_int("columns");
    const int pitch = columns + gpuc_axis_int("pad");
    gpuc_buffer *x = GPUC_MATRIX_OF(type, rows, columns, pitch),
                *y = GPUC_MATRIX_OF(type, rows, columns, pitch);
    GPUC_FILL_NORMAL(x, 0, gpuc_axis_real("spread"));
    const double *in = GPUC_READ_DOUBLES(x); /* before the launch, which could change it */
    gpuc_kernel *softmax = GPUC_KERNEL(nn, "softmax", gpuc_with_axes("-DT={type}"));
    if (gpuc_kernel_attributes(softmax)->max_group_items < 64) GPUC_SKIP("needs groups of 64");
    GPUC_LAUNCH(softmax, gpuc_group(gpuc_1d(rows * 64), 64, 1, 1), x, y, columns, pitch);
    GPUC_EXPECT_EACH(y, i, softmax_of(in + i - i % columns, columns, i % columns),
                     type.size == 2 ? gpuc_ulp(1) : gpuc_close(3e-5, 1e-30));
}
