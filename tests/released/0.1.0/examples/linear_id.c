/* A test of one built-in function. It skips, and says why, on a device that lacks it. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(ids, "kernel void linear_id(global uint *out) {\n"
                 "    size_t x = get_global_id(0) - get_global_offset(0);\n"
                 "    size_t y = get_global_id(1) - get_global_offset(1);\n"
                 "    out[y * get_global_size(0) + x] = get_global_linear_id();\n"
                 "}\n");

GPUC_TEST(linear_id, in_one_dimension)
{
    GPUC_NEEDS(GPUC_LINEAR_IDS);
    gpuc_buffer *out = GPUC_BUFFER(uint32_t, 1000);
    GPUC_LAUNCH(GPUC_KERNEL(ids, "linear_id"), gpuc_1d(1000), out);
    GPUC_EXPECT_EACH(out, i, i);
}

/* The offset must not count. */
GPUC_TEST(linear_id, in_two_dimensions)
{
    GPUC_NEEDS(GPUC_LINEAR_IDS);
    gpuc_buffer *out = GPUC_BUFFER(uint32_t, 40 * 25);
    GPUC_LAUNCH(GPUC_KERNEL(ids, "linear_id"), gpuc_offset(gpuc_2d(40, 25), 3, 7, 0), out);
    GPUC_EXPECT_EACH(out, i, i);
}
