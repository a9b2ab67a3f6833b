/* OpenCL C on the backends that compile it themselves. No test here needs a kernel to run. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(plain, "kernel void k(global int *out) { *out = 1; }\n");

GPUC_TEST(any, plain_source)
{
    GPUC_EXPECT_BUILD(plain, "");
}

/* Later versions have generic pointers, and a type of this name. */
GPUC_SOURCE(old, "kernel void k(global int *out) { int x = 7, *r = &x; private int *s = r; *out = *s; }\n"
                 "typedef float atomic_int;\n");

GPUC_TEST(any, source_that_only_1_2_takes)
{
    GPUC_EXPECT_BUILD(old, "");
}

GPUC_TEST(any, a_named_version_is_the_only_one_tried)
{
    GPUC_EXPECT_BUILD(old, "-cl-std=CL1.2");
    GPUC_EXPECT_BUILD_ERROR(old, "-cl-std=CL2.0", "address space");
}

GPUC_TEST(any, errors_come_from_the_nearer_version)
{
    GPUC_SOURCE_PRINTF(wrong, GPUC_OPENCL_C,
                       "#if __OPENCL_C_VERSION__ == NEARER\n#error the only mistake\n"
                       "#else\n#error one\n#error two\n#endif\n");
    GPUC_EXPECT_BUILD_ERROR(wrong, "-DNEARER=120", "the only mistake");
    GPUC_EXPECT_BUILD_ERROR(wrong, "-DNEARER=__OPENCL_VERSION__", "the only mistake");
}

GPUC_TEST(any, macros)
{
    GPUC_SOURCE_PRINTF(asking, GPUC_OPENCL_C,
                       "#if __OPENCL_VERSION__ < 200 || defined(GONE)\n#error wrong macros\n#endif\n"
                       "kernel void k(void) {}\n");
    GPUC_EXPECT_BUILD(asking, "-DGONE -UGONE");
    GPUC_EXPECT_BUILD(asking, "-cl-std=CL1.2");
}

GPUC_TEST(any, refusals_have_a_log)
{
    GPUC_SOURCE_PRINTF(unlinked, GPUC_OPENCL_C,
                       "int absent(void); kernel void k(global int *x) { *x = absent(); }");
    GPUC_EXPECT_BUILD_ERROR(unlinked, "", "absent");
    GPUC_EXPECT_BUILD_ERROR(plain, "-cl-no-such-option", "no-such-option");
}

GPUC_TEST(hip, printf)
{
    GPUC_SOURCE_PRINTF(talking, GPUC_OPENCL_C, "kernel void k(global int *x) { printf(\"%%d\", *x); }");
    GPUC_EXPECT_BUILD(talking, "");
}

GPUC_TEST(hip, limits_are_the_kernels_own)
{
    GPUC_SOURCE_PRINTF(
        sized, GPUC_OPENCL_C,
        "kernel __attribute__((reqd_work_group_size(512, 1, 1))) void fixed(local int *x) {}\n"
        "kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void wide(local int *x) {}\n");
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(GPUC_KERNEL(plain, "k"))->max_group_items, 256);
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(GPUC_KERNEL(sized, "fixed"))->max_group_items, 512);
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(GPUC_KERNEL(sized, "wide"))->max_group_items, 1024);
}

GPUC_TEST(hip, too_large_a_group)
{
    GPUC_LAUNCH(GPUC_KERNEL(plain, "k"), gpuc_group(gpuc_1d(512), 512, 1, 1), GPUC_BUFFER(int, 1));
}

GPUC_TEST(hip, cuda_cpp)
{
    GPUC_SOURCE_PRINTF(cpp, GPUC_CUDA_CPP, "__global__ void k(int *out) { *out = 1; }");
    GPUC_EXPECT_BUILD(cpp, "");
}
