/* One test for each part that can be left out. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

static double twice(double x)
{
    return 2 * x;
}

GPUC_TEST(accuracy, doubles)
{
    gpuc_accuracy doubling = GPUC_ACCURACY(float, "x + x", twice, gpuc_ulp(0));
    doubling.low = 1;
    doubling.high = 2;
    doubling.inputs = 1000;
    GPUC_EXPECT_ACCURATE(doubling);
}

GPUC_TEST_FILES(files, "../../examples/global_offsets.cl");

GPUC_SOURCE(put, "kernel void put(global int *v) { *v = 1; }");

GPUC_TEST(wrong, on_purpose)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(put, "put"), gpuc_1d(1), v);
    GPUC_EXPECT_EACH(v, i, 2);
}
