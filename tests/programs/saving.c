/* Saves a buffer to the path in SAVE_TO, and fails a comparison. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_SOURCE(add, "kernel void add(global int *v) { v[get_global_id(0)] += 1; }\n");

GPUC_TEST(saving, npy)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, i);
    GPUC_EXPECT_EACH(v, i, i);
    GPUC_SAVE_NPY(v, getenv("SAVE_TO"));
}

GPUC_TEST(saving, failure)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(add, "add"), gpuc_1d(4), v);
    GPUC_EXPECT_EACH(v, i, i);
}
