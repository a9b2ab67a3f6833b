/* Tests that make some of their own calls, to OpenCL or to CUDA. */
#include "hidden.h"

#include <string.h>

typedef int set_argument(void *, unsigned, size_t, const void *);
typedef int enqueue_kernel(void *, void *, unsigned, const size_t *, const size_t *, const size_t *, unsigned,
                           void *const *, void **);
typedef int enqueue_wait(void *, unsigned, void *const *, void **);
typedef int on_handle(void *);
typedef int launch_kernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          void *, void **, void **);
typedef int create_event(void **, unsigned);
typedef int record_event(void *, void *);
typedef int wait_for_event(void *, void *, unsigned);

enum { GROUP = 50, COUNT = 4 * GROUP };

static bool on_cuda(void)
{
    return strcmp(gpuc_device()->backend, "cuda") == 0;
}

static void copy_natively(void *queue, gpuc_buffer *from, gpuc_buffer *to)
{
    void *kernel = gpuc_native_kernel(memory_kernel("copy_floats"));
    void *x = gpuc_native_buffer(from), *y = gpuc_native_buffer(to), *arguments[] = {&x, &y};
    const size_t items = COUNT, group = GROUP;
    if (gpuc_stopped()) return;
    if (on_cuda()) {
        GPUC_CALL(((launch_kernel *)gpuc_symbol("cuLaunchKernel"))(kernel, COUNT / GROUP, 1, 1, GROUP, 1, 1,
                                                                   0, queue, arguments, NULL));
        return;
    }
    for (unsigned index = 0; index < 2; index++)
        GPUC_CALL(((set_argument *)gpuc_symbol("clSetKernelArg"))(kernel, index, sizeof x, arguments[index]));
    GPUC_CALL(((enqueue_kernel *)gpuc_symbol("clEnqueueNDRangeKernel"))(queue, kernel, 1, NULL, &items,
                                                                        &group, 0, NULL, NULL));
}

/* The broken twin's input is one element short, and it does not check the last of its output. */
TWINS(own_launch_reads_after_end)
{
    GPUC_NEEDS_BACKEND(in_cuda_cpp() ? "cuda" : "opencl");
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT - bug), *y = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(x, i, i);
    copy_natively(gpuc_native_queue(), x, y);
    GPUC_EXPECT_EACH(gpuc_slice(y, 0, COUNT - bug), i, i);
}

TWINS_IN(own_launch_on_default_stream, "in = cuda_cpp")
{
    GPUC_NEEDS_BACKEND("cuda");
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *staged = GPUC_BUFFER(float, COUNT);
    gpuc_buffer *y = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(x, i, i);
    copy_natively(gpuc_native_queue(), x, staged);
    copy_natively(bug ? NULL : gpuc_native_queue(), staged, y);
    GPUC_EXPECT_EACH(y, i, i);
}

static void order_queues(void *first, void *second)
{
    void *event = NULL;
    if (on_cuda()) {
        GPUC_CALL(((create_event *)gpuc_symbol("cuEventCreate"))(&event, 0));
        GPUC_CALL(((record_event *)gpuc_symbol("cuEventRecord"))(event, first));
        GPUC_CALL(((wait_for_event *)gpuc_symbol("cuStreamWaitEvent"))(second, event, 0));
    } else {
        GPUC_CALL(((enqueue_wait *)gpuc_symbol("clEnqueueMarkerWithWaitList"))(first, 0, NULL, &event));
        GPUC_CALL(((on_handle *)gpuc_symbol("clFlush"))(first));
        GPUC_CALL(((enqueue_wait *)gpuc_symbol("clEnqueueBarrierWithWaitList"))(second, 1, &event, NULL));
    }
    GPUC_CALL(((on_handle *)gpuc_symbol(on_cuda() ? "cuEventDestroy_v2" : "clReleaseEvent"))(event));
}

GPUC_TEST_GRID(sound, queues_ordered_by_event, LANGUAGES)
{
    GPUC_NEEDS_BACKEND("opencl,cuda");
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *staged = GPUC_BUFFER(float, COUNT);
    gpuc_buffer *y = GPUC_BUFFER(float, COUNT);
    gpuc_kernel *copy = memory_kernel("copy_floats");
    gpuc_queue *other = gpuc_new_queue();
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(copy, in_groups(COUNT, GROUP), x, staged);
    void *first = gpuc_native_queue();
    gpuc_use_queue(other);
    if (!gpuc_stopped()) order_queues(first, gpuc_native_queue());
    GPUC_LAUNCH(copy, in_groups(COUNT, GROUP), staged, y);
    GPUC_EXPECT_EACH(y, i, i);
}
