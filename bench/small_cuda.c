/* The floor on CUDA: one context, one build, the same two buffers, pinned host memory, and no safety. */
#include "small.h"

#include <cuda.h>
#include <nvrtc.h>

static CUfunction build(void)
{
    static char ptx[1 << 16];
    nvrtcProgram program = NULL;
    CUmodule module = NULL;
    CUfunction function = NULL;
    nvrtcCreateProgram(&program,
                       "extern \"C\" __global__ void scale(float a, const float *x, float *y) {\n"
                       "    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                       "    y[i] = a * x[i];\n"
                       "}\n",
                       "scale.cu", 0, NULL, NULL);
    nvrtcCompileProgram(program, 0, NULL);
    nvrtcGetPTX(program, ptx);
    cuModuleLoadData(&module, ptx);
    cuModuleGetFunction(&function, module, "scale");
    return function;
}

int main(void)
{
    const size_t bytes = SMALL_COUNT * sizeof(float);
    CUcontext context = NULL;
    CUdeviceptr x = 0, y = 0;
    void *host = NULL;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    CUfunction scale = build();
    cuMemAlloc(&x, bytes);
    cuMemAlloc(&y, bytes);
    if (cuMemAllocHost(&host, bytes) != CUDA_SUCCESS) return 1;
    for (int round = small_rounds(); round > 0; round--) {
        float a = 3;
        void *arguments[] = {&a, &x, &y};
        small_fill(host);
        cuMemcpyHtoDAsync(x, host, bytes, NULL);
        cuLaunchKernel(scale, SMALL_COUNT / 250, 1, 1, 250, 1, 1, 0, NULL, arguments, NULL);
        cuMemcpyDtoHAsync(host, y, bytes, NULL);
        cuStreamSynchronize(NULL);
        if (small_mismatches(host)) return 1;
    }
    return 0;
}
