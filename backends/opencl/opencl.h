/* The OpenCL backend, for every platform from 1.1 on. */
#ifndef GPUC_OPENCL_H
#define GPUC_OPENCL_H

#include "include/backend.h"
#include "src/base/compiler.h"

/* Its `native` also gives the cl_program of a GPUC_HANDLE_PROGRAM, and `open` may be called again. */
GPUC_INTERNAL const gpuc_backend *gpuc_opencl_backend(void);

#endif
