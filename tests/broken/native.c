/* Launches that the test makes through the vendor's API, as a library under test would; and CUDA C++. */
#include "twins.h"

#include <string.h>

GPUC_SOURCE_CUDA(
    cuda,
    "#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)\n"
    "__global__ void count(int *out, int first, int step) { out[first + I * step] = first + I * step; }\n"
    "struct held { int *out; };\n"
    "__global__ void count_held(held in) { in.out[I] = I; }\n"
    "template <class T> __global__ void set(T *out, T value) { out[I] = value; }\n");

static void count_with_opencl(void *out, int32_t first, size_t items)
{
    typedef int (*set_call)(void *, unsigned, size_t, const void *);
    typedef int (*launch_call)(void *, void *, unsigned, const size_t *, const size_t *, const size_t *,
                               unsigned, void *, void *);
    const set_call set = (set_call)gpuc_symbol("clSetKernelArg");
    const launch_call launch = (launch_call)gpuc_symbol("clEnqueueNDRangeKernel");
    void *kernel = gpuc_native_kernel(GPUC_KERNEL(writes, "count"));
    const int32_t step = 1;
    GPUC_CALL(set(kernel, 0, sizeof out, &out));
    GPUC_CALL(set(kernel, 1, sizeof first, &first));
    GPUC_CALL(set(kernel, 2, sizeof step, &step));
    GPUC_CALL(launch(gpuc_native_queue(), kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static void count_with_cuda(void *out, int32_t first, unsigned items)
{
    typedef int (*launch_call)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                               void *, void **, void **);
    const launch_call launch = (launch_call)gpuc_symbol("cuLaunchKernel");
    void *kernel = gpuc_native_kernel(GPUC_KERNEL(cuda, "count"));
    int32_t step = 1;
    void *arguments[] = {&out, &first, &step};
    GPUC_CALL(launch(kernel, 1, 1, 1, items, 1, 1, 0, gpuc_native_queue(), arguments, NULL));
}

static void count_natively(gpuc_buffer *out, int32_t first, int items)
{
    GPUC_NEEDS_BACKEND("opencl,cuda");
    if (strcmp(gpuc_device()->backend, "opencl") == 0)
        count_with_opencl(gpuc_native_buffer(out), first, (size_t)items);
    else
        count_with_cuda(gpuc_native_buffer(out), first, (unsigned)items);
}

/* fails: written past its end, at element 12 of 12 ... through the native handle */
TWINS(native_launch_too_long)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    count_natively(out, 0, 12 + bug);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: element 11 was never written */
TWINS(native_launch_too_short)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    count_natively(out, 0, 12 - bug);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written before its start, at element -1 */
TWINS(native_launch_after_the_last_check)
{
    gpuc_buffer *out = counting(12);
    GPUC_EXPECT_EACH(out, i, i);
    count_natively(out, -bug, 12);
}

static int wait_for(void *handle)
{
    const bool opencl = strcmp(gpuc_device()->backend, "opencl") == 0;
    if (opencl) return ((int (*)(void *))gpuc_symbol("clFinish"))(handle);
    return ((int (*)(void *))gpuc_symbol("cuEventSynchronize"))(handle);
}

/* fails: returned ... _INVALID_ ... not success */
TWINS(native_call_that_fails)
{
    GPUC_NEEDS_BACKEND("opencl,cuda");
    if (bug) GPUC_CALL(wait_for(NULL));
    GPUC_EXPECT_NE(wait_for(NULL), 0);
}

/* fails: out: written past its end, at elements 50..63 ... launch 1, of count_held */
TWINS(cuda_cpp_past_a_pointer_in_a_struct)
{
    gpuc_kernel *kernel = GPUC_KERNEL(cuda, "count_held");
    gpuc_buffer *out = GPUC_BUFFER(int32_t, bug ? 50 : 64);
    gpuc_name_buffer(out, "out");
    const struct {
        void *out;
    } held = {gpuc_native_buffer(out)};
    GPUC_LAUNCH(kernel, gpuc_group(gpuc_1d(64), 32, 1, 1), held);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: out: written past its end, at elements 50..63 */
TWINS(cuda_cpp_with_no_bounds_check)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, bug ? 50 : 64);
    GPUC_LAUNCH(GPUC_KERNEL(cuda, "count"), gpuc_group(gpuc_1d(64), 32, 1, 1), out, 0, 1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: it points to real numbers of 4 bytes, and this is a buffer of double */
TWINS(cuda_cpp_template_of_another_type)
{
    gpuc_buffer *out = GPUC_BUFFER(double, 64);
    if (bug)
        GPUC_LAUNCH(GPUC_KERNEL(cuda, "set<float>"), gpuc_1d(64), out, 0.0F);
    else
        GPUC_LAUNCH(GPUC_KERNEL(cuda, "set<double>"), gpuc_1d(64), out, 0.0);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: parameter 1 ... of 4 bytes ... of 8 bytes */
TWINS(cuda_cpp_double_for_float)
{
    GPUC_LAUNCH(GPUC_KERNEL(cuda, "set<float>"), gpuc_1d(1), GPUC_BUFFER(float, 1),
                bug ? GPUC_ARG(3.0) : GPUC_ARG(3.0F));
}
