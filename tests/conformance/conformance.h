/* What the files of the backend conformance suite share. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include "gpucheck.h"

GPUC_SOURCE_FILE(core_cl, "kernels/core.cl");
GPUC_SOURCE_FILE(core_cu, "kernels/core.cu");
GPUC_SOURCE_FILE(pointers_cl, "kernels/pointers.cl");
GPUC_SOURCE_FILE(globals_cl, "kernels/globals.cl");
GPUC_SOURCE_FILE(globals_cu, "kernels/globals.cu");
GPUC_SOURCE_FILE(options_cl, "kernels/options.cl");
GPUC_SOURCE_FILE(options_cu, "kernels/options.cu");

/* The kernels of one language. Those with the same name do the same job in both. */
typedef struct {
    gpuc_language language;
    const gpuc_source *core, *pointers, *globals, *options;
} dialect;

extern const dialect opencl_c, cuda_cpp;

#define KERNEL_IN(source, name) gpuc_impl_kernel(GPUC_HERE, source, name, "")
#define CORE(name) KERNEL_IN(in->core, name)

/* Defines opencl_c.NAME and cuda_cpp.NAME with one body, which sees its dialect as `in`. */
#define TEST_IN_BOTH(name)               \
    static void name(const dialect *in); \
    GPUC_TEST(opencl_c, name)            \
    {                                    \
        name(&opencl_c);                 \
    }                                    \
    GPUC_TEST(cuda_cpp, name)            \
    {                                    \
        name(&cuda_cpp);                 \
    }                                    \
    static void name(const dialect *in)

/* A buffer of ints that holds 0, 1, 2 and so on. */
gpuc_buffer *counting(int64_t count);
gpuc_buffer *zeros(int64_t count);

#endif
