/* CUDA's driver API and HIP share one implementation. What differs is in nvidia.c and amd.c. */
#ifndef GPUC_BACKENDS_CUDA_H
#define GPUC_BACKENDS_CUDA_H

#include "include/backend.h"
#include "src/base/compiler.h"

#ifndef GPUCHECK_NO_CUDA
GPUC_INTERNAL const gpuc_backend *gpuc_cuda_backend(void);
#endif
#ifndef GPUCHECK_NO_HIP
GPUC_INTERNAL const gpuc_backend *gpuc_hip_backend(void);
#endif

#endif
