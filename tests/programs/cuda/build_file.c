/* Builds the file that KERNEL_FILE names, with KERNEL_OPTIONS. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_TEST(file, builds)
{
    const gpuc_source source = {"file", __FILE__, __LINE__, GPUC_CUDA_CPP, NULL, 0, getenv("KERNEL_FILE")};
    GPUC_EXPECT(gpuc_kernel_attributes(gpuc_kernel_at(GPUC_HERE, &source, "k", getenv("KERNEL_OPTIONS"))));
}
