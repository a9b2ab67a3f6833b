/* The same block in CUDA C++. A last argument of local memory sizes `extern __shared__`. */
/*!
[config]
kernel_name: reverse<float>
global_size: 4 0 0
local_size: 4 0 0

[test]
name: scaled
arg_in: 0 buffer float[4] 1 2 3 4
arg_in: 1 float 0.5
arg_in: 2 float4 NULL
arg_out: 0 buffer float[4] 2 1.5 1 0.5

[test]
name: not reversed # fails: @ ... 4 of 4
arg_in: 0 buffer float[4] 1 2 3 4
arg_in: 1 float 1
arg_in: 2 float4 NULL
arg_out: 0 buffer float[4] 1 2 3 4
!*/

template <class Real> __global__ void reverse(Real *values, Real scale)
{
    extern __shared__ float kept[];
    kept[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = scale * kept[blockDim.x - 1 - threadIdx.x];
}
