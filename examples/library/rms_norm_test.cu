/* A library's own launches, on gpucheck's buffers: nvcc -std=c++17 -arch=native -I../.. rms_norm*.cu */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "rms_norm.h"

#include <cmath>
#include <vector>

static float *on_device(gpuc_buffer *buffer)
{
    return static_cast<float *>(gpuc_native_buffer(buffer));
}

GPUC_TEST_GRID(rms_norm, matches, "rows columns = 1 1, 7 33, 2048 1000", "pad = 0, 3")
{
    GPUC_NEEDS_BACKEND("cuda");
    const int rows = gpuc_axis_int("rows"), columns = gpuc_axis_int("columns");
    const int pitch = columns + gpuc_axis_int("pad");
    gpuc_buffer *x = GPUC_MATRIX(float, rows, columns, pitch), *y = GPUC_MATRIX(float, rows, columns, pitch);
    GPUC_FILL_NORMAL(x, 0, 1);
    const double *in = GPUC_READ_DOUBLES(x); /* before the launch, which could change it */
    float *from = on_device(x), *to = on_device(y);
    GPUC_TIMED("rms_norm", 8.0 * rows * columns, 0) GPUC_CALL(rms_norm(from, to, rows, columns, pitch));

    std::vector<double> squares(rows);
    for (int i = 0; i < rows * columns; i++)
        squares[i / columns] += in[i] * in[i];
    GPUC_EXPECT_EACH(y, i, in[i] / std::sqrt(squares[i / columns] / columns), gpuc_rel(2e-6));
}
