/* cuBLAS and CUB on gpucheck's buffers. Odd sizes leave a fenced buffer less aligned than cudaMalloc would.
 */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <algorithm>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <numeric>
#include <vector>

template <class T> static T *on_device(gpuc_buffer *buffer)
{
    return static_cast<T *>(gpuc_native_buffer(buffer));
}

static cudaStream_t stream()
{
    return static_cast<cudaStream_t>(gpuc_native_queue());
}

static gpuc_buffer *small_integers(gpuc_buffer *buffer)
{
    GPUC_FILL(buffer, i, i * i % 7 - 3);
    return buffer;
}

GPUC_FIXTURE(cublas)
{
    cublasHandle_t handle;
};

GPUC_SETUP(cublas)
{
    GPUC_CALL(cublasCreate(&self->handle));
    GPUC_CALL(cublasSetStream(self->handle, stream()));
}

GPUC_TEARDOWN(cublas)
{
    GPUC_CALL(cublasDestroy(self->handle));
}

/* cuBLAS counts by columns, so it gets the rows of C = A B as the columns of C' = B' A'. */
template <class T>
static void expect_gemm(cublasHandle_t handle, cudaDataType type, int m, int n, int k, int pad)
{
    gpuc_buffer *a = small_integers(GPUC_MATRIX(T, m, k, k + pad)),
                *b = small_integers(GPUC_MATRIX(T, k, n, n + pad));
    gpuc_buffer *c = GPUC_MATRIX(float, m, n, n + pad);
    const double *left = GPUC_READ_DOUBLES(a), *right = GPUC_READ_DOUBLES(b);
    const float one = 1, zero = 0;
    GPUC_CALL(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, gpuc_native_buffer(b), type,
                           n + pad, gpuc_native_buffer(a), type, k + pad, &zero, gpuc_native_buffer(c),
                           CUDA_R_32F, n + pad, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    std::vector<double> product(m * n);
    for (int i = 0; i < m * n; i++)
        for (int j = 0; j < k; j++)
            product[i] += left[i / n * k + j] * right[j * n + i % n];
    GPUC_EXPECT_EACH(c, i, product[i]);
}

template <class T> static void expect_gemms(cublasHandle_t handle, cudaDataType type)
{
    for (int pad : {0, 3, 8}) {
        expect_gemm<T>(handle, type, 7, 5, 9, pad);
        expect_gemm<T>(handle, type, 129, 65, 33, pad);
        expect_gemm<T>(handle, type, 128, 128, 64, pad);
    }
}

GPUC_TEST_F(cublas, gemm_of_floats)
{
    expect_gemms<float>(self->handle, CUDA_R_32F);
}

GPUC_TEST_F(cublas, gemm_of_halves)
{
    expect_gemms<gpuc_half>(self->handle, CUDA_R_16F);
}

/* cuBLAS refuses a workspace that does not start at a multiple of 256 bytes. */
GPUC_TEST_F(cublas, gemm_with_a_workspace_of_ours)
{
    const size_t bytes = 1000001;
    GPUC_CALL(cublasSetWorkspace(self->handle, gpuc_native_buffer(GPUC_BUFFER(uint8_t, bytes)), bytes));
    expect_gemm<float>(self->handle, CUDA_R_32F, 5, 7, 4099, 0);
}

/* fails: y: NaN in 1 of 1002 elements comes from a guard ... first at 1001 */
GPUC_TEST_F(cublas, copies_one_too_many)
{
    gpuc_buffer *x = small_integers(GPUC_BUFFER(float, 1001));
    gpuc_buffer *y = GPUC_BUFFER(float, 1002);
    GPUC_CALL(cublasScopy(self->handle, 1002, on_device<float>(x), 1, on_device<float>(y), 1));
    GPUC_EXPECT_EQ(GPUC_READ(float, y)[1000], -2.0f);
}

/* CUB's first call only says how much scratch memory the second needs. */
template <class Call> static void with_scratch(Call call)
{
    size_t bytes = 0;
    GPUC_CALL(call(nullptr, bytes));
    GPUC_CALL(call(gpuc_native_buffer(GPUC_BUFFER(uint8_t, bytes)), bytes));
}

GPUC_TEST_GRID(cub, sorts, "n = 1, 1001, 100003")
{
    const int n = gpuc_axis_int("n");
    gpuc_buffer *keys = GPUC_BUFFER(int, n), *sorted = GPUC_BUFFER(int, n);
    GPUC_FILL_RANDOM(keys, -1000000, 1000000);
    const int *values = GPUC_READ(int, keys);
    std::vector<int> want(values, values + n);
    std::sort(want.begin(), want.end());
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, on_device<int>(keys), on_device<int>(sorted), n,
                                              0, 32, stream());
    });
    GPUC_EXPECT_ARRAY(sorted, want.data(), want.size());
}

static void expect_offsets(int inputs, int outputs)
{
    gpuc_buffer *counts = GPUC_BUFFER(int, inputs);
    gpuc_buffer *offsets = GPUC_BUFFER(int, outputs);
    GPUC_FILL_RANDOM(counts, 0, 9);
    const int *values = GPUC_READ(int, counts);
    std::vector<int> want(inputs + 1);
    std::partial_sum(values, values + inputs, want.begin() + 1);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, on_device<int>(counts), on_device<int>(offsets),
                                             outputs, stream());
    });
    GPUC_EXPECT_EACH(offsets, i, want[i]);
}

GPUC_TEST_GRID(cub, scans, "n = 1, 1001, 100003")
{
    expect_offsets(gpuc_axis_int("n"), gpuc_axis_int("n"));
}

/* The sums are right, as an exclusive scan gives its last input no weight. */
/* fails: the buffer made at ... read or written past its end, through a native handle */
GPUC_TEST(cub, scans_one_too_many)
{
    expect_offsets(1001, 1002);
}
