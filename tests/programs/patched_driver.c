/* Tests that change the OpenCL driver's table of functions, to spy on it or to make it idle. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

GPUC_SOURCE(kernels,
            "kernel void follow(global const ulong *addresses) { *(global int *)addresses[0] = 7; }\n"
            "kernel void put(global int *v) { *v += 1; }\n");

static cl_int (*real_call)(cl_kernel, cl_kernel_exec_info, size_t, const void *);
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

static cl_icd_dispatch *writable_table(void)
{
    cl_icd_dispatch *table = *(cl_icd_dispatch **)gpuc_native_context();
    const uintptr_t into_page = (uintptr_t)table % (uintptr_t)sysconf(_SC_PAGESIZE);
    GPUC_EXPECT_EQ(mprotect((char *)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE), 0);
    return table;
}

/* A buffer's elements start after a guard of 4 KiB. */
static bool is_listed(uint64_t address)
{
    for (size_t i = 0; i < listed_count; i++)
        if (address - listed[i] <= 4096) return true;
    return false;
}

/* CPU runtimes follow a pointer whether or not it was declared, so only a spy can tell. */
GPUC_TEST(shared, indirect_access_is_declared)
{
    cl_icd_dispatch *table = writable_table();
    if (!real_call) real_call = table->clSetKernelExecInfo;
    table->clSetKernelExecInfo = spy;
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

static cl_int write_nothing(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *host, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    (void)buffer, (void)blocks, (void)offset, (void)size, (void)host;
    return (*(cl_icd_dispatch **)queue)->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

GPUC_TEST(idle, driver)
{
    writable_table()->clEnqueueWriteBuffer = write_nothing;
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_FILL(v, i, 1);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "put"), gpuc_1d(1), v);
    GPUC_EXPECT_EACH(v, i, 2);
}
