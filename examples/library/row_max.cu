// A CUDA file as a library would hold it: standard headers, a template, and a launcher for the host.
#include <cuda_runtime.h>
#include <limits>
#include <stdint.h>
#include <type_traits>

template <class T> constexpr T lowest = std::numeric_limits<T>::lowest();

// Each block finds the largest element of one row.
template <class T, int Threads> static __global__ void row_max(const T *x, T *top, int32_t columns)
{
    static_assert(std::is_arithmetic<T>::value && (Threads & (Threads - 1)) == 0, "a number, and 2^n threads");
    __shared__ T best[Threads];
    const int32_t lane = threadIdx.x;
    best[lane] = lowest<T>;
    for (int32_t column = lane; column < columns; column += Threads)
        best[lane] = max(best[lane], x[int64_t{columns} * blockIdx.x + column]);
    for (int32_t half = Threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (lane < half) best[lane] = max(best[lane], best[lane + half]);
    }
    if (lane == 0) top[blockIdx.x] = best[0];
}

cudaError_t launch_row_max(const float *x, float *top, int rows, int columns, cudaStream_t stream)
{
    row_max<float, 64><<<rows, 64, 0, stream>>>(x, top, columns);
    return cudaGetLastError();
}
