/* The OpenCL backend, for every platform from 1.1 on. */
#ifndef GPUC_OPENCL_H
#define GPUC_OPENCL_H

#include "include/backend.h"
#include "src/base/compiler.h"

GPUC_INTERNAL const gpuc_backend *gpuc_opencl_backend(void);

#endif
