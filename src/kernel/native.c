#include "src/kernel/native.h"
#include "include/device.h"
#include "src/buffer/inspect.h"
#include "src/device/holding.h"
#include "src/device/session.h"
#include "src/kernel/kernels.h"
#include "src/kernel/printed.h"
#include "src/kernel/slices.h"

void gpuc_sync(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "waiting for the device");
    /* Inspection waits for the whole device by itself once the test has a native handle. */
    if (test && (test->native || gpuc_finish_device(test->session))) gpuc_inspect(test);
    gpuc_leave();
}

/* Leaves, and gives the test's handle for the queue, which is the same each time. */
static gpuc_queue *gpuc_leave_with_queue(gpuc_running *test, gpuc_device_queue *queue)
{
    if (queue && gpuc_peek_owned(test, GPUC_OWNED_QUEUE, queue->test_handle) != queue)
        queue->test_handle = gpuc_own(test, GPUC_OWNED_QUEUE, queue, NULL);
    gpuc_queue *handle = queue ? (gpuc_queue *)queue->test_handle : NULL;
    gpuc_leave();
    return handle;
}

gpuc_queue *gpuc_current_queue(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test) gpuc_can_use_device(test, "a queue");
    return gpuc_leave_with_queue(test, test ? test->queue : NULL);
}

gpuc_queue *gpuc_new_queue(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "making a queue");
    for (size_t round = 0; test && round < GPUC_ROUND_COUNT; round++)
        test->session->found.useful[round] |= GPUC_ADVERSE_QUEUES;
    return gpuc_leave_with_queue(test, test ? gpuc_add_queue(test->queue->context) : NULL);
}

gpuc_queue *gpuc_new_context(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "making a context");
    gpuc_context *context = test ? gpuc_add_context(test->session) : NULL;
    return gpuc_leave_with_queue(test, context ? &context->queue : NULL);
}

/* Works in a stopped test too, so that a teardown finds its own context. */
void gpuc_use_queue(gpuc_queue *queue)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_device_queue *found = test ? (gpuc_device_queue *)gpuc_find_owned(test, GPUC_OWNED_QUEUE, queue,
                                                                           "what gpuc_use_queue was given")
                                    : NULL;
    if (found) {
        test->queue = found;
        test->doing = "making the context current";
        gpuc_activate(found->context);
    }
    gpuc_leave();
}

void gpuc_go_native(gpuc_running *test)
{
    /* Only where gpucheck waits anyway: the test may have gated an idle queue, or be recording a graph. */
    if (!test->native || test->queue->busy) gpuc_fill_local_memory(test->queue);
    if (!test->native && gpuc_finish_others(test->session, NULL) &&
        test->session->adversity.conditions & GPUC_ADVERSE_QUEUES)
        gpuc_prepare_delays(test->session);
    test->native = true;
    gpuc_watch_output(test, NULL);
    gpuc_activate(test->queue->context);
}

void gpuc_finish_for_handles(gpuc_running *test)
{
    if (!(test->queue->busy || test->queue->context->queue.busy) || !gpuc_seems_gated(test))
        gpuc_finish_others(test->session, NULL);
    else if (!test->early_handles++)
        gpuc_note(test, "a queue seems to wait for a user event, so a handle is given before gpucheck's own "
                        "commands have run\nuse it only in that queue, or take it before the queue is gated");
}

/* A stopped test gets real handles too, since the vendor calls that follow in its body still run. */
static gpuc_running *gpuc_enter_native(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (!test || (!gpuc_can_use_device(test, "giving a native handle") && !test->session)) return NULL;
    gpuc_go_native(test);
    return test;
}

/* For a look-up, which a driver's callback may need while another thread waits for the device. */
static gpuc_running *gpuc_enter_look_up(const char *file, int line)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    if (test && !test->native) {
        gpuc_leave();
        return gpuc_enter_native();
    }
    if (test && !test->session->is_in_call) {
        test->session->active = NULL;
        gpuc_activate(test->queue->context);
    }
    return test;
}

static void *gpuc_native_handle(gpuc_handle_kind kind)
{
    const gpuc_running *test = gpuc_enter_look_up(NULL, 0);
    void *handle = NULL;
    if (test) {
        void *own = kind == GPUC_HANDLE_QUEUE ? test->queue->handle : test->queue->context->handle;
        handle = gpuc_vendor_handle(test->session, kind, own);
        if (kind == GPUC_HANDLE_QUEUE && !test->session->is_in_call) gpuc_delay_queue(test->queue);
    }
    gpuc_leave();
    return handle;
}

void *gpuc_native_platform(void)
{
    return gpuc_native_handle(GPUC_HANDLE_PLATFORM);
}

void *gpuc_native_device(void)
{
    return gpuc_native_handle(GPUC_HANDLE_DEVICE);
}

void *gpuc_native_context(void)
{
    return gpuc_native_handle(GPUC_HANDLE_CONTEXT);
}

void *gpuc_native_queue(void)
{
    return gpuc_native_handle(GPUC_HANDLE_QUEUE);
}

void *gpuc_native_buffer(gpuc_buffer *buffer)
{
    gpuc_running *test = gpuc_enter_native();
    gpuc_span *span = gpuc_find_any_span(test, buffer, "what gpuc_native_buffer was given");
    void *handle = span && span->storage && !span->storage->freed ? gpuc_give_out(test, span) : NULL;
    if (handle && !GPUC_IS_ON_HOST(span->storage)) gpuc_finish_for_handles(test);
    if (handle) gpuc_delay_queue(test->queue);
    gpuc_leave();
    return handle;
}

static void *gpuc_native_code(gpuc_kernel *kernel, gpuc_handle_kind kind, const char *text)
{
    gpuc_running *test = gpuc_enter_native();
    const gpuc_built_kernel *built = gpuc_find_kernel(test, kernel, text);
    void *handle = NULL;
    if (built) {
        gpuc_finish_for_handles(test);
        built->program->given_out = true;
        handle = gpuc_vendor_handle(test->session, kind,
                                    kind == GPUC_HANDLE_KERNEL ? built->handle : built->program->handle);
    }
    gpuc_leave();
    return handle;
}

void *gpuc_native_kernel(gpuc_kernel *kernel)
{
    return gpuc_native_code(kernel, GPUC_HANDLE_KERNEL, "what gpuc_native_kernel was given");
}

void *gpuc_native_program(gpuc_kernel *kernel)
{
    return gpuc_native_code(kernel, GPUC_HANDLE_PROGRAM, "what gpuc_native_program was given");
}

gpuc_kernel *gpuc_adopt_kernel(void *handle)
{
    gpuc_running *test = gpuc_enter_native();
    if (test && !handle) gpuc_stop(test, "gpuc_adopt_kernel needs a kernel, not NULL");
    gpuc_built_kernel *kernel = test && gpuc_can_use_device(test, "adopting a kernel")
                                    ? gpuc_add_native_kernel(test->queue->context, handle)
                                    : NULL;
    gpuc_kernel *adopted = kernel ? (gpuc_kernel *)gpuc_own(test, GPUC_OWNED_KERNEL, kernel, NULL) : NULL;
    gpuc_leave();
    return adopted;
}

/* The test's body goes on after a failure, and may call what gpuc_symbol gave it. */
static int gpuc_missing_function(void)
{
    return -1;
}

gpuc_function gpuc_impl_symbol(const char *file, int line, const char *name)
{
    gpuc_running *test = gpuc_enter_look_up(file, line);
    if (test && file) test->last_native = name;
    const gpuc_function function = test && name ? gpuc_vendor_function(test->queue->context, name) : NULL;
    if (test && !name) gpuc_stop(test, "gpuc_symbol needs a name, not NULL");
    if (test && !function && !test->stopped) {
        gpuc_fail(test, "the %s driver has no function %s", test->session->info.backend, name);
        test->stopped = true;
    }
    gpuc_leave();
    return function ? function : (gpuc_function)gpuc_missing_function;
}

gpuc_function gpuc_symbol(const char *name)
{
    return gpuc_impl_symbol(NULL, 0, name);
}
