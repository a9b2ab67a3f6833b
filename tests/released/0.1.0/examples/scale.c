#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(blas, "kernel void scale(float a, global const float *x, global float *y) {\n"
                  "    y[get_global_id(0)] = a * x[get_global_id(0)];\n"
                  "}\n");

GPUC_TEST(blas, scale)
{
    enum { N = 1000 };
    gpuc_buffer *x = GPUC_BUFFER(float, N);
    gpuc_buffer *y = GPUC_BUFFER(float, N);
    GPUC_FILL(x, i, 0.5 * i);
    GPUC_LAUNCH(GPUC_KERNEL(blas, "scale"), gpuc_1d(N), 3.0f, x, y);
    GPUC_EXPECT_EACH(y, i, 1.5 * i, gpuc_ulp(1));
}
