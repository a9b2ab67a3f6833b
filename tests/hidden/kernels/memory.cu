#include "as_cuda.h"
#include "memory.cl"

/* A warp of which only some lanes exist counts its odd values. */
__global__ void count_odd(const int *x, int *counts, int bug)
{
    const unsigned present = (1u << blockDim.x) - 1;
    int count = x[get_global_id(0)] & 1;
    for (unsigned step = 1; step < 32; step *= 2) {
        const bool exists = threadIdx.x + step < blockDim.x;
        const int above = __shfl_sync(present, count, bug || exists ? threadIdx.x + step : 0);
        if (bug || exists) count += above;
    }
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
}
