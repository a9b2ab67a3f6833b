/* Twins of some of these tests for CUDA's driver API. They are built where its header is on the path. */
#include "suite.h"

#if __has_include(<cuda.h>)
#include <cuda.h>

#define CU(function) GPUC_NATIVE(cu##function)

enum { COUNT = 256 };

GPUC_SOURCE_CUDA(affine, "extern \"C\" __global__ void affine(int *values, int factor, int amount) {\n"
                         "    values[threadIdx.x] = values[threadIdx.x] * factor + amount;\n"
                         "}\n");

GPUC_FIXTURE(cuda)
{
    gpuc_buffer *values;
    CUdeviceptr address;
    CUfunction function;
    CUstream streams[2];
    CUevent event;
};

GPUC_SETUP(cuda)
{
    GPUC_NEEDS_BACKEND("cuda");
    self->values = GPUC_BUFFER(int, COUNT);
    GPUC_FILL(self->values, i, i);
    self->address = (CUdeviceptr)(uintptr_t)gpuc_native_buffer(self->values);
    self->function = gpuc_native_kernel(GPUC_KERNEL(affine, "affine"));
    for (int i = 0; i < 2; i++)
        GPUC_CALL(CU(StreamCreate)(&self->streams[i], CU_STREAM_NON_BLOCKING));
    GPUC_CALL(CU(EventCreate)(&self->event, CU_EVENT_DISABLE_TIMING));
}

GPUC_TEARDOWN(cuda)
{
    if (self->event) GPUC_CALL(CU(EventDestroy)(self->event));
    for (int i = 0; i < 2 && self->streams[i]; i++)
        GPUC_CALL(CU(StreamDestroy)(self->streams[i]));
}

static void launch(CUfunction function, CUstream stream, CUdeviceptr address, int factor, int amount)
{
    void *arguments[] = {&address, &factor, &amount};
    GPUC_CALL(CU(LaunchKernel)(function, 1, 1, 1, COUNT, 1, 1, 0, stream, arguments, NULL));
}

GPUC_TEST_F(cuda, stream_waits_for_an_event_of_another)
{
    launch(self->function, self->streams[0], self->address, 1, 5);
    GPUC_CALL(CU(EventRecord)(self->event, self->streams[0]));
    GPUC_CALL(CU(StreamWaitEvent)(self->streams[1], self->event, 0));
    launch(self->function, self->streams[1], self->address, 2, 0);
    GPUC_EXPECT_EACH(self->values, i, (i + 5) * 2);
}

GPUC_TEST_F(cuda, graph_runs_when_launched_and_not_when_captured)
{
    CUgraph graph = NULL;
    CUgraphExec runnable = NULL;
    GPUC_CALL(CU(StreamBeginCapture)(self->streams[0], CU_STREAM_CAPTURE_MODE_RELAXED));
    launch(self->function, self->streams[0], self->address, 1, 1);
    launch(self->function, self->streams[0], self->address, 2, 0);
    GPUC_CALL(CU(StreamEndCapture)(self->streams[0], &graph));
    GPUC_EXPECT_EACH(self->values, i, i);

    GPUC_CALL(CU(GraphInstantiateWithFlags)(&runnable, graph, 0));
    for (int i = 0; i < 2; i++)
        GPUC_CALL(CU(GraphLaunch)(runnable, self->streams[1]));
    GPUC_EXPECT_EACH(self->values, i, ((i + 1) * 2 + 1) * 2);
    GPUC_CALL(CU(GraphExecDestroy)(runnable));
    GPUC_CALL(CU(GraphDestroy)(graph));
}

static void CUDA_CB count_call(void *calls)
{
    ++*(int *)calls;
}

GPUC_TEST_F(cuda, host_function_fires_once)
{
    static int calls;
    calls = 0;
    launch(self->function, self->streams[0], self->address, 1, 5);
    GPUC_CALL(CU(LaunchHostFunc)(self->streams[0], count_call, &calls));
    GPUC_EXPECT_EACH(self->values, i, i + 5);
    GPUC_EXPECT_EQ(calls, 1);
}

GPUC_TEST_F(cuda, rectangle_is_copied_between_pitches)
{
    gpuc_buffer *padded = GPUC_MATRIX(int, 3, 5, 7);
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                .srcDevice = self->address,
                                .srcXInBytes = 2 * sizeof(int),
                                .srcY = 1,
                                .srcPitch = 16 * sizeof(int),
                                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                .dstDevice = (CUdeviceptr)(uintptr_t)gpuc_native_buffer(padded),
                                .dstPitch = 7 * sizeof(int),
                                .WidthInBytes = 5 * sizeof(int),
                                .Height = 3};
    GPUC_CALL(CU(Memcpy2DUnaligned)(&copy));
    GPUC_EXPECT_EACH(padded, i, 2 + i % 5 + 16 * (1 + i / 5));
}
#endif
