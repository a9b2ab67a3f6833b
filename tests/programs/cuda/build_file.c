/* Makes the kernel KERNEL_NAME from KERNEL_FILE, with KERNEL_OPTIONS. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_TEST(file, builds)
{
    const gpuc_source source = {"file", __FILE__, __LINE__, GPUC_CUDA_CPP, NULL, 0, getenv("KERNEL_FILE")};
    GPUC_EXPECT(gpuc_impl_kernel(GPUC_HERE, &source, getenv("KERNEL_NAME"), getenv("KERNEL_OPTIONS")) !=
                NULL);
}
