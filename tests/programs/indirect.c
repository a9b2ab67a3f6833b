/* Pointers to shared memory that a kernel finds in a buffer. CPU runtimes follow them whether or not they
 * were declared, so this puts a spy in the driver's table of functions. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <sys/mman.h>
#include <unistd.h>

GPUC_SOURCE(kernels,
            "kernel void follow(global const ulong *addresses) { *(global int *)addresses[0] = 7; }\n"
            "kernel void put(global int *v) { *v += 1; }\n");

static cl_api_clSetKernelExecInfo real_call;
static bool all_usm;
static uintptr_t listed[8];
static size_t listed_count;

static cl_int spy(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    if (name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL) all_usm = *(const cl_bool *)value;
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && size <= sizeof listed) {
        memcpy(listed, value, size);
        listed_count = size / sizeof *listed;
    }
    return real_call(kernel, name, size, value);
}

static void plant_spy(void)
{
    if (real_call) return;
    cl_icd_dispatch *table = *(cl_icd_dispatch **)gpuc_native_context();
    char *slot = (char *)&table->clSetKernelExecInfo;
    GPUC_REQUIRE_EQ(
        mprotect(slot - (uintptr_t)slot % (uintptr_t)sysconf(_SC_PAGESIZE), 1, PROT_READ | PROT_WRITE), 0);
    real_call = table->clSetKernelExecInfo;
    table->clSetKernelExecInfo = spy;
}

/* A buffer's elements start after a guard of 4 KiB. */
static bool is_listed(uint64_t address)
{
    for (size_t i = 0; i < listed_count; i++)
        if (address - listed[i] <= 4096) return true;
    return false;
}

GPUC_TEST(indirect, access_is_declared)
{
    plant_spy();
    gpuc_buffer *target = GPUC_BUFFER_SHARED(int, 1);
    const uint64_t address = (uintptr_t)gpuc_native_buffer(target);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "follow"), gpuc_1d(1), GPUC_BUFFER_FROM(uint64_t, &address, 1));
    GPUC_EXPECT(all_usm || is_listed(address));
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(1), gpuc_native_arg(gpuc_native_buffer(target)));
    GPUC_EXPECT_EACH(target, i, 8);

    gpuc_free(target);
    const int zero = 0;
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(1), GPUC_BUFFER_FROM(int, &zero, 1));
    GPUC_EXPECT(!is_listed(address));
}

GPUC_TEST(shared, memory_can_be_timed)
{
    gpuc_buffer *v = GPUC_BUFFER_SHARED(int, 1);
    GPUC_FILL(v, i, 1);
    GPUC_TIMED("put", 0, 0) GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(1), v);
    GPUC_EXPECT_EACH(v, i, 2);
}
