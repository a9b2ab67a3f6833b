/* CUDA's own calls beside gpucheck's checks, and its own manners of launch. It links to no CUDA library. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <cuda.h>

GPUC_SOURCE_CUDA(steps, "extern \"C\" __global__ void set(int *out, int n) { out[threadIdx.x] = n; }\n"
                        "__global__ void say(long long n) { printf(\"n is %lld\\n\", n); }\n"
                        "__global__ void measure_cluster(unsigned *out) {\n"
                        "    asm(\"mov.u32 %0, %%cluster_nctarank;\" : \"=r\"(out[blockIdx.x]));\n"
                        "}\n");

GPUC_TEST(native, arguments_are_set_for_an_own_launch)
{
    gpuc_kernel *set = GPUC_KERNEL(steps, "set");
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    void **arguments = GPUC_SET_ARGUMENTS(set, out, 5);
    GPUC_CALL(GPUC_NATIVE(cuLaunchKernel)(gpuc_native_kernel(set), 1, 1, 1, 8, 1, 1, 0, gpuc_native_queue(),
                                          arguments, NULL));
    GPUC_EXPECT_EACH(out, i, 5);
}

GPUC_TEST(native, a_kernel_is_adopted_from_its_module)
{
    CUfunction own = NULL;
    GPUC_CALL(GPUC_NATIVE(cuModuleGetFunction)(&own, gpuc_native_program(GPUC_KERNEL(steps, "set")), "set"));
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(gpuc_adopt_kernel(own), gpuc_group(gpuc_1d(8), 8, 1, 1), out, 6);
    GPUC_EXPECT_EACH(out, i, 6);
}

/* The header turns this name into cuMemGetInfo_v2. The first version takes two unsigned ints. */
GPUC_TEST(native, a_renamed_function_is_found)
{
    GPUC_NEEDS_VERSION(11, 0);
    size_t spare = SIZE_MAX, all = SIZE_MAX;
    GPUC_CALL(GPUC_NATIVE(cuMemGetInfo)(&spare, &all));
    GPUC_EXPECT_LE(all, gpuc_device()->memory_bytes);
}

GPUC_TEST(native, a_group_is_refused)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 2048);
    GPUC_EXPECT_REFUSED(
        CUDA_ERROR_INVALID_VALUE,
        GPUC_LAUNCH(GPUC_KERNEL(steps, "set"), gpuc_group(gpuc_2d(1024, 2), 1024, 2, 1), out, 1));
}

GPUC_TEST(launch, prints_a_widened_integer)
{
    GPUC_LAUNCH(GPUC_KERNEL(steps, "say"), gpuc_1d(1), -42);
    GPUC_EXPECT_PRINTED("n is -42\n");
    GPUC_EXPECT_PRINTED("");
}

GPUC_TEST(launch, rounds_up_to_whole_clusters)
{
    gpuc_buffer *out = GPUC_BUFFER(uint32_t, 8);
    GPUC_LAUNCH(GPUC_KERNEL(steps, "measure_cluster"),
                gpuc_round_up(gpuc_cluster(gpuc_group(gpuc_1d(150), 32, 1, 1), 4, 1, 1)), out);
    GPUC_EXPECT_EACH(out, i, 4);
}
