__device__ int counter = 5;
__device__ float weights[3] = {0.5f, 1.5f, 2.5f};
__device__ int cells[1000];

__global__ void bump(int by) { counter += by; }

__global__ void report(int *out) { *out = counter + (int)(2 * weights[2]); }

__global__ void double_cells() { cells[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

namespace tuning {
__constant__ int factor = 3;
}

__global__ void report_factor(int *out) { *out = tuning::factor; }
