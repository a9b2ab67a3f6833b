/* Writes the OpenCL driver's own binary of a kernel to k.bin. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

#define CL(name) ((__typeof__(&name))gpuc_symbol(#name))

GPUC_SOURCE(source, "kernel void k(global int *out, volatile local int *kept, int value)\n"
                    "{ kept[3] = value; *out = kept[3]; }\n");

GPUC_TEST(binary, save)
{
    static unsigned char binary[1 << 22];
    unsigned char *place = binary;
    void *program = NULL;
    size_t size = 0;
    cl_kernel kernel = gpuc_native_kernel(GPUC_KERNEL(source, "k"));
    GPUC_CALL(CL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    GPUC_CALL(CL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    GPUC_REQUIRE_LE(size, sizeof binary);
    GPUC_CALL(CL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof place, &place, NULL));
    FILE *file = fopen("k.bin", "wb");
    if (!file) {
        GPUC_FAIL("cannot write k.bin");
        return;
    }
    GPUC_EXPECT_EQ(fwrite(binary, 1, size, file), size);
    GPUC_EXPECT_EQ(fclose(file), 0);
}
