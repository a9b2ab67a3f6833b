/* CUDA C++ and binaries. Every test passes on CUDA. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_CUDA(
    tally, "#include <cuda_runtime.h>\n"
           "namespace book { __device__ int total = 5; }\n"
           "__device__ int *cursor = &book::total;\n"
           "namespace { __device__ int calls; __global__ void hidden(int *out) { *out = calls; } }\n"
           "template <class T> __device__ T unit = 1;\n"
           "extern \"C\" __global__ void add(int step) { static int n; *cursor += step + n++; calls++; }\n"
           "template <class T> __global__ void scale(T by) { *cursor *= by * unit<T>; }\n");

static const int steps[] = {1, 2};

GPUC_TEST_EACH(globals, are_shared_with_a_late_instance, int, steps)
{
    gpuc_buffer *total = GPUC_GLOBAL(tally, "book::total", int, 1), *calls = GPUC_BUFFER(int, 1);
    gpuc_kernel *add = GPUC_KERNEL(tally, "add"), *hidden = GPUC_KERNEL(tally, "hidden");
    GPUC_LAUNCH(add, gpuc_1d(1), *param);
    if (*param == 1)
        GPUC_LAUNCH(GPUC_KERNEL(tally, "scale<unsigned>"), gpuc_1d(1), 3U);
    else
        GPUC_LAUNCH(GPUC_KERNEL(tally, "scale<short>"), gpuc_1d(1), (int16_t)3);
    GPUC_LAUNCH(add, gpuc_1d(1), 100);
    GPUC_LAUNCH(hidden, gpuc_1d(1), calls);
    GPUC_EXPECT_EACH(total, i, (5 + *param) * 3 + 101);
    GPUC_EXPECT_EACH(calls, i, 2);
}

GPUC_TEST(globals, may_be_templates)
{
    GPUC_FILL(GPUC_GLOBAL(tally, "unit<long>", int64_t, 1), i, 7);
    GPUC_LAUNCH(GPUC_KERNEL(tally, "scale<long>"), gpuc_1d(1), (int64_t)2);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(tally, "book::total", int, 1), i, 70);
}

GPUC_SOURCE_CUDA(tiles,
                 "__global__ void reverse(int *out, int count) {\n"
                 "    extern __shared__ int tile[];\n"
                 "    for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = i;\n"
                 "    __syncthreads();\n"
                 "    for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = tile[count - 1 - i];\n"
                 "}\n");

GPUC_TEST(shared, all_that_the_device_has)
{
    gpuc_kernel *reverse = GPUC_KERNEL(tiles, "reverse");
    const size_t bytes = gpuc_device()->local_memory_bytes - gpuc_kernel_attributes(reverse)->local_bytes;
    const int count = (int)(bytes / sizeof(int));
    gpuc_buffer *out = GPUC_BUFFER(int, count);
    GPUC_LAUNCH(reverse, gpuc_group(gpuc_1d(256), 256, 1, 1), out, count, gpuc_local(bytes));
    GPUC_EXPECT_EACH(out, i, count - 1 - i);
}

GPUC_SOURCE_CUDA(
    halves,
    "#include <cuda_fp16.h>\n"
    "__global__ void twice(__half *v) { v[threadIdx.x] = __hadd(v[threadIdx.x], v[threadIdx.x]); }\n");

GPUC_TEST(headers, cuda_fp16)
{
    GPUC_NEEDS_BACKEND("cuda");
    gpuc_buffer *v = GPUC_BUFFER(gpuc_half, 32);
    GPUC_FILL(v, i, 0.25 * (double)i);
    GPUC_LAUNCH(GPUC_KERNEL(halves, "twice"), gpuc_group(gpuc_1d(32), 32, 1, 1), v);
    GPUC_EXPECT_EACH(v, i, 0.5 * (double)i);
}

GPUC_TEST(binaries, ptx)
{
    GPUC_NEEDS_BACKEND("cuda");
    static const char ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry _ZN4demo3putEPff(.param .u64 out, .param .f32 value) {\n"
                              "    .reg .b64 %a; .reg .f32 %v;\n"
                              "    ld.param.u64 %a, [out]; ld.param.f32 %v, [value]; st.f32 [%a], %v; ret;\n"
                              "}\n";
    GPUC_SOURCE_BYTES(put, GPUC_PTX, ptx, sizeof ptx - 1);
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(GPUC_KERNEL(put, "demo::put"), gpuc_1d(1), out, 1.5f);
    GPUC_EXPECT_EACH(out, i, 1.5);
}

#ifdef CUBIN
GPUC_SOURCE_FILE(cubin, CUBIN);

GPUC_TEST(binaries, cubin)
{
    gpuc_kernel *put = GPUC_KERNEL(cubin, "demo::put");
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_REQUIRE_EQ(gpuc_kernel_attributes(put)->parameter_count, 2);
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(put)->parameters[1].size, sizeof(float));
    GPUC_LAUNCH(put, gpuc_1d(1), out, 1.5f);
    GPUC_EXPECT_EACH(out, i, 1.5);
}
#endif
