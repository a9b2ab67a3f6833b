/* CUDA's driver API and HIP: one implementation, with a table of names and numbers for each. */
#ifndef GPUC_BACKENDS_CUDA_H
#define GPUC_BACKENDS_CUDA_H

#include "include/backend.h"
#include "src/base/compiler.h"

GPUC_INTERNAL const gpuc_backend *gpuc_cuda_backend(void);
GPUC_INTERNAL const gpuc_backend *gpuc_hip_backend(void);

#endif
