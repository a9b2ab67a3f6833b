#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int total = 5, *cursor = &total;
__constant__ int step;
template <int N> __global__ void add()
{
    atomicAdd(cursor, step * N);
}

// Its products and sums may be fused, also across the barrier.
__global__ void mix(const float *x, float *y)
{
    __shared__ float tile[256];
    const float a = x[threadIdx.x], product = a * x[threadIdx.x + 1];
    tile[threadIdx.x] = a * a + 1;
    __syncthreads();
    y[threadIdx.x] = product + tile[255 - threadIdx.x];
}

// It needs nearly all the registers that 1,024 threads may have.
__global__ void __launch_bounds__(1024) crowded(const int *x, int *y)
{
    int kept[56], sum = 0;
#pragma unroll
    for (int i = 0; i < 56; i++)
        kept[i] = ((const volatile int *)x)[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 56; i++)
        sum = sum * 3 ^ kept[i];
    y[threadIdx.x] = sum;
}

__global__ void many_barriers(int *y, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += __syncthreads_or(threadIdx.x == 0);
    y[blockIdx.x] = sum;
}

// Each group waits for the one before it.
__global__ void chain(volatile int *y)
{
    if (threadIdx.x) return;
    for (int tries = 0; blockIdx.x && !y[blockIdx.x - 1] && tries < 10000000; tries++) {}
    y[blockIdx.x] = blockIdx.x ? y[blockIdx.x - 1] + 1 : 1;
}

__global__ void whole_grid(int *x, int *y)
{
    const cg::grid_group grid = cg::this_grid();
    x[grid.thread_rank()] = grid.thread_rank();
    grid.sync();
    y[grid.thread_rank()] = x[grid.size() - 1 - grid.thread_rank()];
}

__global__ void shared_grid(int *y)
{
    __shared__ volatile int one;
    one = 1;
    cg::this_grid().sync();
    y[cg::this_grid().thread_rank()] += one;
}

template <bool Syncs> __global__ void neighbours(int *y)
{
    __shared__ int own[64];
    const cg::cluster_group cluster = cg::this_cluster();
    cluster.sync();
    own[threadIdx.x] = blockIdx.x;
    if (Syncs) cluster.sync();
    y[blockIdx.x * 64 + threadIdx.x] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[63 - threadIdx.x];
    cluster.sync();
}

__global__ void zero()
{
    extern __shared__ volatile int words[];
    for (int i = threadIdx.x; i < 8192; i += blockDim.x)
        words[i] = 0;
}

__global__ void any_negative(int *y)
{
    extern __shared__ volatile int words[];
    y[blockIdx.x] = 0;
    for (int i = 0; i < 64; i++)
        y[blockIdx.x] |= words[i] < 0;
}

// The last tile's readers race with the store that reuses it.
__global__ void late_reuse(int *y, int tiles)
{
    __shared__ volatile int tile[128];
    int sum = 0;
    for (int t = 0; t < tiles; t++) {
        __syncthreads();
        tile[threadIdx.x] = 1;
        __syncthreads();
        sum += tile[threadIdx.x ^ 64];
    }
    tile[threadIdx.x] = y[blockIdx.x * 128 + threadIdx.x];
    y[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void mark(int *y, int place)
{
    __shared__ volatile int marks[100];
    marks[place] = 1;
    *y = marks[place];
}
