#include "rms_norm.h"

/* A warp for each row. */
static __global__ void normalize(const float *x, float *y, int columns, int pitch)
{
    x += blockIdx.x * pitch;
    y += blockIdx.x * pitch;
    float sum = 0;
    for (int j = threadIdx.x; j < columns; j += 32)
        sum += x[j] * x[j];
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    const float scale = rsqrtf(sum / columns);
    for (int j = threadIdx.x; j < columns; j += 32)
        y[j] = x[j] * scale;
}

cudaError_t rms_norm(const float *x, float *y, int rows, int columns, int pitch)
{
    normalize<<<rows, 32>>>(x, y, columns, pitch);
    return cudaGetLastError();
}
