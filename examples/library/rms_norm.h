/* A small CUDA library that knows nothing of gpucheck. */
#ifndef RMS_NORM_H
#define RMS_NORM_H

#include <cuda_runtime_api.h>

/* Divides each row by the root of its mean square, in the default stream. */
cudaError_t rms_norm(const float *x, float *y, int rows, int columns, int pitch);

#endif
