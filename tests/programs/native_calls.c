/* Native calls mixed with gpucheck's checks, in a program that links to no OpenCL library. */
#define GPUCHECK_MAIN
#define CL_TARGET_OPENCL_VERSION 300
#include "launches/launches.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

GPUC_SOURCE(nonsense, "kernel void k() { no such thing }\n");

static cl_command_queue queue(void)
{
    return (cl_command_queue)gpuc_native_queue();
}

static void enqueue(gpuc_kernel *kernel, size_t items)
{
    cl_kernel native = (cl_kernel)gpuc_native_kernel(kernel);
    GPUC_CALL(GPUC_NATIVE(clEnqueueNDRangeKernel)(queue(), native, 1, NULL, &items, NULL, 0, NULL, NULL));
}

GPUC_TEST(native, a_kernel_is_adopted_from_its_program)
{
    cl_program program = (cl_program)gpuc_native_program(GPUC_KERNEL(steps, "add"));
    cl_kernel own = GPUC_NATIVE(clCreateKernel)(program, "add", NULL);
    gpuc_buffer *y = GPUC_BUFFER(int, N);
    GPUC_LAUNCH(gpuc_adopt_kernel(own), gpuc_1d(N), counting(), y, 5);
    GPUC_EXPECT_EACH(y, i, i + 5);
    GPUC_CALL(GPUC_NATIVE(clReleaseKernel)(own));
}

/* fails: add takes 3 arguments, not 1 */
GPUC_TEST(native, an_adopted_kernel_has_its_arguments_checked)
{
    GPUC_LAUNCH(gpuc_adopt_kernel(gpuc_native_kernel(GPUC_KERNEL(steps, "add"))), gpuc_1d(N), counting());
}

/* fails: gpuc_adopt_kernel needs a kernel, not NULL */
GPUC_TEST(native, null_is_not_adopted)
{
    gpuc_adopt_kernel(NULL);
}

GPUC_TEST(native, the_platform_is_the_devices)
{
    cl_platform_id platform = NULL;
    GPUC_CALL(GPUC_NATIVE(clGetDeviceInfo)((cl_device_id)gpuc_native_device(), CL_DEVICE_PLATFORM,
                                           sizeof(void *), &platform, NULL));
    GPUC_EXPECT_EQ(gpuc_native_platform(), (void *)platform);
}

GPUC_TEST(native, arguments_are_set_for_an_own_launch)
{
    gpuc_kernel *add = GPUC_KERNEL(steps, "add");
    gpuc_buffer *y = GPUC_BUFFER(int, N);
    void **values = GPUC_SET_ARGUMENTS(add, counting(), y, INT64_C(9));
    enqueue(add, N);
    GPUC_EXPECT_EACH(y, i, i + 9);
    GPUC_EXPECT_EQ(*(void **)values[1], gpuc_native_buffer(y));
    GPUC_EXPECT_EQ(*(int *)values[2], 9);
}

/* fails: written past its end, at element 63 of 63 */
GPUC_TEST(native, set_arguments_keep_their_guards)
{
    gpuc_kernel *add = GPUC_KERNEL(steps, "add");
    GPUC_SET_ARGUMENTS(add, counting(), GPUC_BUFFER(int, N - 1), 9);
    enqueue(add, N);
}

/* fails: @: add: parameter 2 (int n) cannot take 9.0 */
GPUC_TEST(native, set_arguments_are_checked)
{
    GPUC_SET_ARGUMENTS(GPUC_KERNEL(steps, "add"), counting(), counting(), 9.0); /* @ */
}

GPUC_TEST(native, an_svm_pointer_is_an_argument)
{
    cl_context context = (cl_context)gpuc_native_context();
    int *between = (int *)GPUC_NATIVE(clSVMAlloc)(context, CL_MEM_READ_WRITE, (N + 1) * sizeof(int), 0);
    gpuc_buffer *y = GPUC_BUFFER(int, N);
    GPUC_LAUNCH(GPUC_KERNEL(steps, "add"), gpuc_1d(N), counting(), gpuc_native_arg(between + 1), 1);
    GPUC_LAUNCH(GPUC_KERNEL(steps, "add"), gpuc_1d(N), gpuc_native_arg(between + 1), y, 2);
    GPUC_EXPECT_EACH(y, i, i + 3);
    GPUC_NATIVE(clSVMFree)(context, between);
}

/* The second queue also waits behind a gate that opens only after both launches have been made. */
GPUC_TEST(native, events_order_queues)
{
    gpuc_buffer *x = counting(), *between = counting(), *y = counting();
    gpuc_kernel *add = GPUC_KERNEL(steps, "add");
    gpuc_queue *second = gpuc_new_queue();
    gpuc_use_queue(gpuc_new_queue());
    cl_event first_done;
    cl_event gate = GPUC_NATIVE(clCreateUserEvent)((cl_context)gpuc_native_context(), NULL);
    GPUC_LAUNCH(add, gpuc_1d(N), x, between, 1);
    GPUC_CALL(GPUC_NATIVE(clEnqueueMarkerWithWaitList)(queue(), 0, NULL, &first_done));
    GPUC_CALL(GPUC_NATIVE(clFlush)(queue()));
    gpuc_use_queue(second);
    const cl_event both[] = {first_done, gate};
    GPUC_CALL(GPUC_NATIVE(clEnqueueBarrierWithWaitList)(queue(), 2, both, NULL));
    GPUC_LAUNCH(add, gpuc_1d(N), between, y, 2);
    GPUC_CALL(GPUC_NATIVE(clSetUserEventStatus)(gate, CL_COMPLETE));
    GPUC_EXPECT_EACH(y, i, i + 3);
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(first_done));
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(gate));
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    GPUC_EXPECT(event && status == CL_COMPLETE && gpuc_native_context() && queue());
    GPUC_CALL(GPUC_NATIVE(clSetUserEventStatus)((cl_event)gate, CL_COMPLETE));
}

static int complete_when_awaited(void *event)
{
    const struct timespec pause = {0, 20000000};
    thrd_sleep(&pause, NULL);
    return GPUC_NATIVE(clSetUserEventStatus)((cl_event)event, CL_COMPLETE);
}

GPUC_TEST(native, a_callback_makes_calls_while_the_test_waits)
{
    cl_event first = GPUC_NATIVE(clCreateUserEvent)((cl_context)gpuc_native_context(), NULL);
    cl_event gate = GPUC_NATIVE(clCreateUserEvent)((cl_context)gpuc_native_context(), NULL);
    GPUC_CALL(GPUC_NATIVE(clSetEventCallback)(first, CL_COMPLETE, open_gate, gate));
    GPUC_CALL(GPUC_NATIVE(clEnqueueBarrierWithWaitList)(queue(), 1, &gate, NULL));
    thrd_t thread;
    GPUC_REQUIRE_EQ(thrd_create(&thread, complete_when_awaited, first), thrd_success);
    gpuc_sync();
    thrd_join(thread, NULL);
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(first));
    GPUC_CALL(GPUC_NATIVE(clReleaseEvent)(gate));
}

GPUC_TEST(native, an_own_launch_prints)
{
    gpuc_kernel *say = GPUC_KERNEL(talk, "say");
    GPUC_SET_ARGUMENTS(say, 43);
    enqueue(say, 1);
    GPUC_EXPECT_PRINTED("43");
}

static void CL_CALLBACK crash(cl_mem memory, void *text)
{
    printf("%p: %s\n", (void *)memory, (const char *)text);
    fflush(stdout);
    abort();
}

/* fails: SIGABRT ... last words ... had reached ... @ ... last GPUC_NATIVE was clReleaseMemObject ... libpocl
 */
GPUC_TEST(native, a_crash_names_the_call_and_keeps_the_output)
{
    static char words[] = "last words";
    cl_mem memory = GPUC_NATIVE(clCreateBuffer)((cl_context)gpuc_native_context(), 0, 4, NULL, NULL);
    GPUC_CALL(GPUC_NATIVE(clSetMemObjectDestructorCallback)(memory, crash, words));
    GPUC_CALL(GPUC_NATIVE(clReleaseMemObject)(memory)); /* @ */
}

GPUC_TEST(refused, and_the_test_goes_on)
{
    gpuc_kernel *add = GPUC_KERNEL(steps, "add");
    gpuc_buffer *x = counting(), *y = GPUC_BUFFER(int, N);
    GPUC_EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, GPUC_BUFFER(char, gpuc_device()->max_buffer_bytes + 1));
    GPUC_EXPECT_REFUSED(CL_BUILD_PROGRAM_FAILURE, GPUC_KERNEL(nonsense, "k"));
    GPUC_EXPECT_REFUSED(CL_INVALID_KERNEL_NAME, GPUC_KERNEL(steps, "absent"));
    GPUC_EXPECT_REFUSED(CL_INVALID_WORK_GROUP_SIZE,
                        GPUC_LAUNCH(add, gpuc_group(gpuc_1d(N), 7, 1, 1), x, y, 1));
    GPUC_EXPECT_REFUSED(CL_INVALID_ARG_SIZE, GPUC_LAUNCH(add, gpuc_1d(N), x, y, (char)1));
    cl_kernel unset = GPUC_NATIVE(clCreateKernel)((cl_program)gpuc_native_program(add), "add", NULL);
    GPUC_EXPECT_REFUSED(CL_INVALID_KERNEL_ARGS, GPUC_LAUNCH(gpuc_adopt_kernel(unset), gpuc_1d(N), x));
    GPUC_CALL(GPUC_NATIVE(clReleaseKernel)(unset));
    GPUC_LAUNCH(add, gpuc_1d(N), x, y, 1);
    GPUC_EXPECT_EACH(y, i, i + 1);
}

/* fails: after the refusal */
GPUC_TEST(refused, and_later_checks_count)
{
    GPUC_EXPECT_REFUSED(CL_BUILD_PROGRAM_FAILURE, GPUC_KERNEL(nonsense, "k"));
    GPUC_FAIL("after the refusal");
}

/* fails: @: counting() was expected to be refused with CL_INVALID_VALUE, and succeeded */
GPUC_TEST(refused, is_not_success)
{
    GPUC_EXPECT_REFUSED(CL_INVALID_VALUE, counting()); /* @ */
}

/* fails: with CL_INVALID_PROGRAM, and failed in another way ... CL_BUILD_PROGRAM_FAILURE */
GPUC_TEST(refused, is_not_another_code)
{
    GPUC_EXPECT_REFUSED(CL_INVALID_PROGRAM, GPUC_KERNEL(nonsense, "k"));
}

/* fails: GPUC_EXPECT_REFUSED was left before its end */
GPUC_TEST(refused, cannot_be_left)
{
    GPUC_EXPECT(queue() != NULL);
    GPUC_EXPECT_REFUSED(CL_INVALID_VALUE, return );
}

/* fails: returned success ... and succeeded */
GPUC_TEST(refused, is_not_a_failed_check_that_names_the_code)
{
    GPUC_EXPECT_REFUSED(CL_INVALID_VALUE, GPUC_EXPECT_ERROR(GPUC_NATIVE(clFlush)(queue()), CL_INVALID_VALUE));
}

/* fails: is not a buffer of this test */
GPUC_TEST(refused, leaves_no_buffer)
{
    gpuc_buffer *huge = NULL;
    GPUC_EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE,
                        huge = GPUC_BUFFER(char, gpuc_device()->max_buffer_bytes + 1));
    GPUC_FILL(huge, i, 0);
}
