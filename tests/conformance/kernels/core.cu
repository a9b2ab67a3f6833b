/* CUDA C++ that hipRTC takes too. It has the kernels of core.cl and pointers.cl. */
#include "record.h"

__device__ unsigned item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ size_t place()
{
    const size_t y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    return (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + item();
}

__global__ void nothing() {}

__global__ void add(int *values, int amount) { values[item()] += amount; }

extern "C" __global__ void copy_bytes(unsigned char *to, const unsigned char *from) { to[item()] = from[item()]; }

__global__ void geometry(unsigned *out)
{
    const unsigned local[] = {threadIdx.x, threadIdx.y, threadIdx.z}, group[] = {blockIdx.x, blockIdx.y, blockIdx.z};
    const unsigned size[] = {blockDim.x, blockDim.y, blockDim.z}, groups[] = {gridDim.x, gridDim.y, gridDim.z};
    out += 18 * place();
    for (int d = 0; d < 3; d++) {
        out[d] = group[d] * size[d] + local[d];
        out[3 + d] = local[d];
        out[6 + d] = group[d];
        out[9 + d] = groups[d] * size[d];
        out[12 + d] = size[d];
        out[15 + d] = groups[d];
    }
}

__global__ void count_items(int *hits, int *total)
{
    atomicAdd(&hits[place()], 1);
    atomicAdd(total, 1);
}

__global__ void __launch_bounds__(32) bounded(int *out) { out[item()] = blockDim.x; }

__global__ void scalars(signed char a, int *out, unsigned char b, short c, float d, unsigned short e, int f,
                        signed char g, unsigned h)
{
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = (int)(4 * d);
    out[4] = e;
    out[5] = f;
    out[6] = g;
    out[7] = h >> 1;
}

__global__ void wide_scalars(signed char a, long long b, float c, double d, long long *whole, double *real)
{
    atomicAdd((unsigned long long *)whole, (unsigned long long)(a + b));
    *real = c + d;
}

__global__ void vectors(signed char a, float4 b, short2 c, int3 d, uchar4 e, int *out)
{
    out[0] = a;
    out[1] = (int)(b.x + 10 * b.y + 100 * b.z + 1000 * b.w);
    out[2] = c.x + 10 * c.y;
    out[3] = d.x + 10 * d.y + 100 * d.z;
    out[4] = e.x + 10 * e.y + 100 * e.z + 1000 * e.w;
}

__global__ void structs(signed char a, record b, const record *c, int *out)
{
    out[0] = a;
    out[1] = b.tag + b.count + (int)b.weights[2] + b.last;
    out[2] = c[1].tag + c[1].count + (int)c[1].weights[2] + c[1].last;
    out[3] = sizeof b;
}

__global__ void padded_struct(padded a, signed char b, int *out) { *out = a.first + a.last + b; }

__global__ void is_null(const int *maybe, int *out) { *out = maybe ? *maybe : -1; }

__constant__ int primes[4] = {2, 3, 5, 7};

__global__ void constants(const int *__restrict__ given, int *out) { out[item()] = given[item()] * primes[item() % 4]; }

extern __shared__ int room[];

__global__ void two_shared(int *out)
{
    __shared__ int fixed[8];
    const unsigned i = threadIdx.x;
    fixed[i] = item();
    room[i] = 1100 * i;
    __syncthreads();
    out[item()] = fixed[7 - i] + room[7 - i];
}

__global__ void sum_groups(const int *values, int *sums, int words)
{
    const unsigned i = threadIdx.x;
    int *last = room + words - blockDim.x;
    last[i] = values[item()];
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (i < step) last[i] += last[i + step];
    }
    if (i == 0) sums[blockIdx.x] = last[0];
}

__global__ void atomics(int *out)
{
    __shared__ int in_group;
    const int i = item();
    if (threadIdx.x == 0) in_group = 0;
    __syncthreads();
    atomicAdd(&in_group, 2);
    __syncthreads();
    atomicAdd(&out[0], i);
    atomicMax(&out[1], i);
    atomicOr(&out[2], 1 << i % 20);
    if (atomicCAS(&out[3], 0, 9) == 0) atomicAdd(&out[4], 1);
    if (threadIdx.x == 0) atomicAdd(&out[5], in_group);
}

namespace outer {
namespace inner {
__global__ void add(int *values, int amount) { values[item()] += 100 * amount; }
}

template <class Value, int Times> __global__ void scale(Value *values, Value by) { values[item()] *= Times * by; }
}
