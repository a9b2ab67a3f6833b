/* Mistakes in launches by <<<>>>. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#define SAME(name, number) static_assert(name == number);
GPUC_CU_RUNTIME_ERRORS(SAME)

static __global__ void number(int *to, long step)
{
    to[threadIdx.x * step] = threadIdx.x;
}

static int *on_device(gpuc_buffer *buffer)
{
    return static_cast<int *>(gpuc_native_buffer(buffer));
}

/* fails: elements 30..31 were never written */
GPUC_TEST(own, too_few)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 32);
    number<<<1, 30>>>(on_device(y), 1);
    GPUC_EXPECT_EACH(y, i, i);
}

/* fails: written past its end, at elements 30..31 ... through the native handle */
GPUC_TEST(own, too_many)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 30);
    number<<<1, 32>>>(on_device(y), 1);
    GPUC_EXPECT_EACH(y, i, i);
}

/* fails: cudaGetLastError() ... CUDA_ERROR_INVALID_VALUE */
GPUC_TEST(own, refused)
{
    number<<<1, 2048>>>(on_device(GPUC_BUFFER(int, 2048)), 1);
    GPUC_CALL(cudaGetLastError());
}

/* fails: cudaErrorInvalidMemcpyDirection */
GPUC_TEST(own, error_of_the_runtime_alone)
{
    int value = 0;
    GPUC_CALL(cudaMemcpy(on_device(GPUC_BUFFER(int, 1)), &value, sizeof value, static_cast<cudaMemcpyKind>(7)));
}

/* fails: CUDA_ERROR_ILLEGAL_ADDRESS */
GPUC_TEST(own, faults)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 2);
    number<<<1, 2>>>(on_device(y), 1L << 40);
    GPUC_EXPECT_EACH(y, i, i);
}

GPUC_TEST(own, in_a_stream_of_its_own)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 32);
    cudaStream_t stream;
    GPUC_CALL(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    number<<<1, 32, 0, stream>>>(on_device(y), 1);
    GPUC_EXPECT_EACH(y, i, i);
    GPUC_CALL(cudaStreamDestroy(stream));
}
