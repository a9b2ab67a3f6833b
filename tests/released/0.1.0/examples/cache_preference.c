/* A kernel's attributes, and the split of on-chip memory between L1 cache and local memory. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(idle, "kernel void empty(void) {}\n");

GPUC_TEST(empty_kernel, has_attributes)
{
    const gpuc_kernel_info *attributes = gpuc_kernel_attributes(GPUC_KERNEL(idle, "empty"));
    GPUC_EXPECT_EQ(attributes->parameter_count, 0);
    GPUC_EXPECT_GE(attributes->max_group_items, 1);
}

/* CUDA, HIP and Level Zero have the call; OpenCL does not. */
GPUC_TEST(empty_kernel, can_prefer_l1)
{
    GPUC_NEEDS(GPUC_CACHE_PREFERENCE);
    gpuc_kernel *empty = GPUC_KERNEL(idle, "empty");
    GPUC_PREFER_CACHE(empty, GPUC_PREFER_L1);
    GPUC_LAUNCH(empty, gpuc_1d(1));
}
