/* The few words of OpenCL C that these kernels use, so that one text is CUDA C++ too. */
#define AS_CUDA
/* The usual __global__ holds the word `global`, which is about to mean nothing. */
#undef __global__
#define __global__ __attribute__((__global__))
#define kernel __global__
#define global
#define local __shared__

#define ALONG(axis, vector) ((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z)
#define get_local_id(axis) ALONG(axis, threadIdx)
#define get_local_size(axis) ALONG(axis, blockDim)
#define get_group_id(axis) ALONG(axis, blockIdx)
#define get_num_groups(axis) ALONG(axis, gridDim)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))

#define barrier(fence) __syncthreads()
#define mem_fence(fence) __threadfence()
#define atomic_add atomicAdd
#define atomic_cmpxchg atomicCAS
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define as_float __int_as_float
#define as_int __float_as_int
#define popcount __popc

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
