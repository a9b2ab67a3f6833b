/* Threads, callbacks and user events beside gpucheck's checks, on OpenCL. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#define GPUCHECK_MAIN
#include "gpucheck.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

GPUC_SOURCE(code, "kernel void count(global int *y) { y[get_global_id(0)] = get_global_id(0); }\n");

/* Nothing that is queued after this runs until the event is set. */
static cl_event close_gate(void)
{
    cl_event gate = GPUC_NATIVE(clCreateUserEvent)(gpuc_native_context(), NULL);
    GPUC_EXPECT_EQ(GPUC_NATIVE(clEnqueueBarrierWithWaitList)(gpuc_native_queue(), 1, &gate, NULL),
                   CL_SUCCESS);
    return gate;
}

static void open_gate(void *gate)
{
    GPUC_CALL(GPUC_NATIVE(clSetUserEventStatus)(gate, CL_COMPLETE));
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(gate));
}

static void *check_and_open_gate(void *gate)
{
    usleep(50000); /* the test is waiting by now */
    GPUC_EXPECT(!gpuc_stopped());
    GPUC_EXPECT(gpuc_native_queue() != NULL);
    open_gate(gate);
    return NULL;
}

static atomic_int callbacks;

static void CL_CALLBACK check_status(cl_event event, cl_int status, void *wanted)
{
    GPUC_EXPECT(event != NULL);
    GPUC_EXPECT_EQ(status, *(const cl_int *)wanted);
    callbacks++;
}

/* Waits in a check for a launch that a thread lets go, and that a callback follows. */
static void wait_beside_thread_and_callback(cl_int wanted)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 64);
    gpuc_kernel *kernel = GPUC_KERNEL(code, "count");
    cl_event marker;
    pthread_t thread;
    callbacks = 0;
    gpuc_native_buffer(y);
    cl_event gate = close_gate();
    GPUC_LAUNCH(kernel, gpuc_1d(64), y);
    GPUC_CALL(GPUC_NATIVE(clEnqueueMarkerWithWaitList)(gpuc_native_queue(), 0, NULL, &marker));
    GPUC_CALL(GPUC_NATIVE(clSetEventCallback)(marker, CL_COMPLETE, check_status, &wanted));
    GPUC_REQUIRE_EQ(pthread_create(&thread, NULL, check_and_open_gate, gate), 0);
    GPUC_EXPECT_EACH(y, i, i);
    pthread_join(thread, NULL);
    while (!callbacks)
        usleep(1000);
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(marker));
}

GPUC_TEST(callback, passes)
{
    wait_beside_thread_and_callback(CL_COMPLETE);
}

/* fails: expected status == */
GPUC_TEST(callback, fails)
{
    wait_beside_thread_and_callback(CL_RUNNING);
}

static void CL_CALLBACK check_on_release(cl_mem memory, void *unused)
{
    GPUC_EXPECT(memory != unused);
}

GPUC_TEST(callback, inside_a_call_of_gpuchecks)
{
    gpuc_buffer *y = GPUC_BUFFER_PLAIN(int, 64);
    GPUC_CALL(GPUC_NATIVE(clSetMemObjectDestructorCallback)(gpuc_native_buffer(y), check_on_release, NULL));
}

/* fails: timed out ... the test had reached ... @ ... last call into the driver was clFinish ... libpocl */
GPUC_TEST(gate, waited_for_by_mistake)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 64);
    GPUC_TIMEOUT(1);
    close_gate();
    GPUC_FILL(y, i, i); /* @ */
}

GPUC_TEST(gate, opened_by_a_deferred_call)
{
    GPUC_RUN_ONCE();
    gpuc_defer(open_gate, close_gate());
}

/* fails: @: expected 1 > 2 ... as behind a user event that was never set */
GPUC_TEST(gate, left_by_a_failure)
{
    close_gate();
    GPUC_REQUIRE_GT(1, 2); /* @ */
}

/* fails: as behind a user event that was never set */
GPUC_TEST(gate, left_by_a_pass)
{
    close_gate();
}

GPUC_TEST(gate, closed_before_a_handle_is_taken)
{
    const int seven = 7;
    GPUC_RUN_ONCE();
    gpuc_buffer *y = GPUC_BUFFER(int, 64);
    cl_event gate = close_gate();
    GPUC_CALL(GPUC_NATIVE(clEnqueueFillBuffer)(gpuc_native_queue(), gpuc_native_buffer(y), &seven,
                                               sizeof seven, 0, 32 * sizeof seven, 0, NULL, NULL));
    gpuc_kernel *kernel = GPUC_KERNEL(code, "count");
    GPUC_LAUNCH(kernel, gpuc_1d(1), GPUC_BUFFER(int, 1));
    GPUC_SET_ARGUMENTS(kernel, y);
    GPUC_EXPECT(gpuc_native_kernel(kernel) != NULL);
    open_gate(gate);
    GPUC_EXPECT_EACH(gpuc_slice(y, 0, 32), i, 7);
}

GPUC_TEST(gate, holds_back_no_poison)
{
    const int seven = 7;
    const size_t origin[3] = {0}, whole[3] = {8, 8, 1};
    const cl_int4 color = {{seven}};
    GPUC_RUN_ONCE();
    cl_command_queue other =
        GPUC_NATIVE(clCreateCommandQueue)(gpuc_native_context(), gpuc_native_device(), 0, NULL);
    cl_event gate = close_gate();
    gpuc_buffer *y = GPUC_BUFFER(int, 64), *image = GPUC_IMAGE(int, GPUC_CHANNELS_R, GPUC_SIGNED_INT32, 8, 8);
    /* Its rows have padding, so its poison is sent from the host, in several parts. */
    gpuc_buffer *large = GPUC_MATRIX(int, 5000, 1000, 1024);
    GPUC_CALL(GPUC_NATIVE(clEnqueueFillBuffer)(other, gpuc_native_buffer(y), &seven, sizeof seven, 0,
                                               64 * sizeof seven, 0, NULL, NULL));
    GPUC_CALL(GPUC_NATIVE(clEnqueueFillBuffer)(other, gpuc_native_buffer(large), &seven, sizeof seven, 0,
                                               1000 * sizeof seven, 0, NULL, NULL));
    GPUC_CALL(GPUC_NATIVE(clEnqueueFillImage)(other, gpuc_native_buffer(image), &color, origin, whole, 0,
                                              NULL, NULL));
    GPUC_CALL(GPUC_NATIVE(clFinish)(other));
    GPUC_CALL(GPUC_NATIVE(clReleaseCommandQueue)(other));
    open_gate(gate);
    GPUC_EXPECT_EACH(y, i, 7);
    GPUC_EXPECT_EACH(image, i, 7);
    GPUC_EXPECT_EACH(gpuc_slice(large, 0, 1000), i, 7);
}

/* fails: y ... never written */
GPUC_TEST(gate, takes_no_poison_away)
{
    gpuc_buffer *y = GPUC_BUFFER(float, 64);
    cl_event gate = close_gate();
    gpuc_native_buffer(y);
    open_gate(gate);
    GPUC_EXPECT_EACH(y, i, 0.0F);
}

/* Its trace is checked: a wait here would put the test's queues in order, and hide a race between them. */
GPUC_TEST(image, made_with_native_handles)
{
    GPUC_RUN_ONCE();
    GPUC_EXPECT(gpuc_native_queue() != NULL);
    GPUC_IMAGE(int, GPUC_CHANNELS_R, GPUC_SIGNED_INT32, 8, 8);
    gpuc_new_queue();
}

static void CL_CALLBACK check_late(cl_event event, cl_int status, void *unused)
{
    usleep(20000);
    GPUC_FAIL("too late for %p, %d and %p", (void *)event, status, unused);
}

/* skips: it is run alone */
GPUC_TEST(late, callback)
{
    cl_event marker;
    if (!getenv("LATE")) GPUC_SKIP("it is run alone");
    cl_event gate = close_gate();
    GPUC_CALL(GPUC_NATIVE(clEnqueueMarkerWithWaitList)(gpuc_native_queue(), 0, NULL, &marker));
    GPUC_CALL(GPUC_NATIVE(clSetEventCallback)(marker, CL_COMPLETE, check_late, NULL));
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(marker));
    open_gate(gate);
}
