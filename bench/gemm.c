/* A test of a tiled 1024 x 1024 GEMM, with its reference on the device. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_CUDA(blas, "enum { N = 1024, TILE = 16 };\n"
                       "__global__ void tiled(const float *a, const float *b, float *c) {\n"
                       "    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];\n"
                       "    const int x = threadIdx.x, y = threadIdx.y;\n"
                       "    const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;\n"
                       "    float sum = 0;\n"
                       "    for (int first = 0; first < N; first += TILE) {\n"
                       "        a_tile[y][x] = a[row * N + first + x];\n"
                       "        b_tile[y][x] = b[(first + y) * N + column];\n"
                       "        __syncthreads();\n"
                       "        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];\n"
                       "        __syncthreads();\n"
                       "    }\n"
                       "    c[row * N + column] = sum;\n"
                       "}\n"
                       "__global__ void plain(const float *a, const float *b, float *c) {\n"
                       "    const int column = blockIdx.x * TILE + threadIdx.x;\n"
                       "    const int row = blockIdx.y * TILE + threadIdx.y;\n"
                       "    double sum = 0;\n"
                       "    for (int k = 0; k < N; k++) sum += (double)a[row * N + k] * b[k * N + column];\n"
                       "    c[row * N + column] = sum;\n"
                       "}\n");

GPUC_TEST(blas, gemm)
{
    enum { N = 1024 };
    gpuc_buffer *a = GPUC_BUFFER(float, N *N), *b = GPUC_BUFFER(float, N *N);
    gpuc_buffer *got = GPUC_BUFFER(float, N *N), *want = GPUC_BUFFER(float, N *N);
    const gpuc_range range = gpuc_group(gpuc_2d(N, N), 16, 16, 1);
    GPUC_FILL_RANDOM(a, -1, 1);
    GPUC_FILL_RANDOM(b, -1, 1);
    GPUC_LAUNCH(GPUC_KERNEL(blas, "tiled"), range, a, b, got);
    GPUC_LAUNCH(GPUC_KERNEL(blas, "plain"), range, a, b, want);
    GPUC_EXPECT_BUFFER(got, want, gpuc_close(1e-5, 1e-3));
}
