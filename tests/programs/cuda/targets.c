/* Architectures, and sizes that a kernel names, on a device that is sm_90. A suite's name is its verdict.
 * With DRY set nothing runs, and only the launches show. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPUC_SOURCE_CUDA(empty, "__global__ void k() {}\n");

typedef const char *text;

static const text own[] = {"-arch=sm_90", "-arch sm_90a", "--gpu-architecture=compute_80",
                           "-arch=compute_90a"};
static const text others[] = {"-arch=sm_100a", "-arch=compute_100", "--gpu-architecture sm_80",
                              "-arch=sm_120",  "-arch=sm_70",       "-arch compute_52",
                              "-arch=sm_200f"};

GPUC_TEST_EACH(passes, option, text, own)
{
    GPUC_EXPECT_BUILD(empty, *param);
}

GPUC_TEST_EACH(skips, option, text, others)
{
    GPUC_EXPECT_BUILD(empty, *param);
}

GPUC_TEST(fails, mistyped_architecture)
{
    GPUC_EXPECT_BUILD(empty, "-arch=sm90");
}

GPUC_TEST(fails, other_option)
{
    GPUC_EXPECT_BUILD(empty, "-arch=sm_90 --no-such-option");
}

GPUC_TEST(fails, link_time_optimisation)
{
    GPUC_EXPECT_BUILD(empty, "-dlto");
}

static void launch_ptx(const char *target, const char *directives)
{
    char ptx[200];
    snprintf(ptx, sizeof ptx,
             ".version 8.7\n.target %s\n.address_size 64\n.entry k(.param .u32 a) %s { ret; }\n", target,
             directives);
    GPUC_SOURCE_BYTES(source, GPUC_PTX, ptx, strlen(ptx));
    GPUC_LAUNCH(GPUC_KERNEL(source, "k"), gpuc_1d(12), 1U);
}

GPUC_TEST(skips, later_ptx)
{
    launch_ptx("sm_100", "");
}

GPUC_TEST(passes, ptx_with_a_pragma)
{
    launch_ptx("sm_90", ".pragma \"nounroll\"; .reqntid 3");
}

#define COUNTS "(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = gridDim.x * 1000 + blockDim.x; }\n"
GPUC_SOURCE_CUDA(sized, "__global__ void __block_size__((64, 1, 1)) block" COUNTS
                        "__global__ void __block_size__((64, 1, 1), (2, 1, 1)) both" COUNTS
                        "__global__ void __cluster_dims__(4, 1, 1) cluster" COUNTS
                        "template <int n> __global__ void __cluster_dims__(n, 1, 1) large" COUNTS
                        "__global__ void __cluster_dims__() unsized_clusters" COUNTS);

static void launch_sized(const char *name, const char *options, gpuc_range range, int groups, int group)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 512);
    GPUC_LAUNCH(GPUC_KERNEL(sized, name, options), range, out);
    if (!getenv("DRY")) GPUC_EXPECT_EACH(out, i, groups * 1000 + group);
}

static const text forms[] = {"-arch=sm_90", "-arch=compute_90"};

GPUC_TEST_EACH(passes, block_size, text, forms)
{
    launch_sized("block", *param, gpuc_1d(512), 8, 64);
}

GPUC_TEST_EACH(passes, block_size_with_clusters, text, forms)
{
    launch_sized("both", *param, gpuc_1d(512), 8, 64);
    launch_sized("both", *param, gpuc_group(gpuc_1d(512), 64, 1, 1), 8, 64);
}

GPUC_TEST_EACH(passes, cluster_dims, text, forms)
{
    launch_sized("cluster", *param, gpuc_1d(512), 4, 128);
}

GPUC_TEST(passes, large_clusters)
{
    launch_sized("large<16>", "", gpuc_1d(512), 16, 32);
}

GPUC_TEST(fails, other_group)
{
    launch_sized("block", "", gpuc_group(gpuc_1d(512), 32, 1, 1), 16, 32);
}

GPUC_TEST(fails, part_of_a_cluster)
{
    launch_sized("cluster", "", gpuc_group(gpuc_1d(512), 256, 1, 1), 2, 256);
}

GPUC_TEST(fails, unsized_clusters)
{
    launch_sized("unsized_clusters", "", gpuc_1d(512), 2, 256);
}

GPUC_SOURCE_CUDA(counter, "__device__ int count;\n"
                          "template <int n> __global__ void add() { count += n; }\n");

GPUC_TEST(fails, instance_after_a_native_kernel)
{
    GPUC_EXPECT(gpuc_native_kernel(GPUC_KERNEL(counter, "add<1>")) != NULL);
    GPUC_EXPECT(GPUC_KERNEL(counter, "add<2>") != NULL);
}

GPUC_TEST(passes, instances_before_a_native_kernel)
{
    gpuc_kernel *first = GPUC_KERNEL(counter, "add<3>"), *second = GPUC_KERNEL(counter, "add<4>");
    GPUC_EXPECT(gpuc_native_kernel(first) != gpuc_native_kernel(second));
}
