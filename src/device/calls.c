#include "src/device/device.h"
#include "src/os/system.h"

#include <stdio.h>

bool gpuc_record_status(gpuc_session *session, gpuc_status status)
{
    if (status == GPUC_OK) {
        gpuc_text_truncate(&session->log.text, 0);
        return true;
    }
    session->status = status == GPUC_ABSENT || status == GPUC_REJECTED ? status : GPUC_BROKEN;
    session->broken |= session->status == GPUC_BROKEN;
    if (session->trace) fprintf(stderr, "%s:   %s\n", session->id, gpuc_text_string(&session->log.text));
    return false;
}

bool gpuc_require_success(gpuc_session *session, gpuc_status status)
{
    return gpuc_record_status(session, status == GPUC_ABSENT ? GPUC_BROKEN : status);
}

bool gpuc_require_slot(gpuc_session *session, bool is_filled, const char *what)
{
    if (is_filled) return true;
    gpuc_text_printf(&session->log.text, "the %s backend cannot %s", session->info.backend, what);
    return gpuc_record_status(session, GPUC_ABSENT);
}

void gpuc_clear_status(gpuc_session *session)
{
    session->status = GPUC_OK;
    gpuc_text_truncate(&session->log.text, 0);
}

bool gpuc_ignore_refusal(gpuc_session *session, bool done)
{
    if (!done && !session->broken) gpuc_clear_status(session);
    return done;
}

static bool gpuc_is_working(const gpuc_session *session)
{
    return !session->broken && session->status == GPUC_OK;
}

bool gpuc_activate(gpuc_context *context)
{
    gpuc_session *session = context->session;
    if (!gpuc_is_working(session)) return false;
    if (session->active == context || !context->handle || !session->backend->activate) return true;
    session->active = context;
    return GPUC_CALL_OR_FAIL(context, activate, context->handle);
}

bool gpuc_begin_call(gpuc_context *context, const char *format, ...)
{
    if (!gpuc_activate(context)) return false;
    if (!context->session->trace) return true;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", context->session->id);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return true;
}

/* The driver may call the test back on any thread, and may wait for that callback, which may make checks. */
void gpuc_enter_backend(gpuc_session *session, const char *slot)
{
    gpuc_note_call(slot);
    session->is_in_call = session->is_locked;
    if (session->is_in_call) gpuc_os_release(GPUC_TEST_MUTEX);
}

gpuc_status gpuc_leave_backend(gpuc_session *session, gpuc_status status)
{
    if (session->is_in_call) gpuc_os_acquire(GPUC_TEST_MUTEX);
    session->is_in_call = false;
    /* Some codes would otherwise mean that the driver has failed. */
    if (status == GPUC_BROKEN && session->expects_refusal &&
        gpuc_mentions(gpuc_text_string(&session->log.text),
                      gpuc_error_name(session->contexts.items[0], session->refusal_code)))
        return GPUC_REJECTED;
    return status;
}

void gpuc_release(gpuc_context *context, gpuc_handle_kind kind, void *handle)
{
    static const char *const kinds[] = {"device",        "context",        "queue", "memory",
                                        "shared memory", "staging memory", "view",  "image",
                                        "sampler",       "program",        "kernel"};
    if (handle && gpuc_begin_call(context, "release %s %p", kinds[kind], handle) &&
        GPUC_CALL_SLOT(context, release, context->handle, kind, handle) != GPUC_OK)
        gpuc_require_success(context->session, GPUC_BROKEN);
}

const gpuc_device_info *gpuc_device_features(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[0];
    if (!session->features_known && gpuc_begin_call(context, "describe features"))
        session->features_known =
            GPUC_CALL_OR_FAIL(context, describe_features, context->handle, &session->info);
    return &session->info;
}

bool gpuc_chooses_groups(const gpuc_session *session)
{
    return session->backend->chooses_groups;
}

void *gpuc_transfer_queue(gpuc_context *context)
{
    gpuc_device_queue *queue = context->bypass.handle ? &context->bypass : &context->queue;
    queue->busy = queue->transferring = true;
    return queue->handle;
}

gpuc_device_queue *gpuc_queue_at(gpuc_context *context, size_t index)
{
    return index ? context->more_queues.items[index - 1] : &context->queue;
}

bool gpuc_finish(gpuc_device_queue *queue)
{
    gpuc_context *context = queue->context;
    if (!queue->busy) return gpuc_is_working(context->session);
    if (!gpuc_begin_call(context, "finish queue %p", queue->handle)) return false;
    /* Whatever status the backend gives it, a wait that failed leaves commands in an unknown state. */
    if (GPUC_CALL_SLOT(context, finish, queue->handle) != GPUC_OK)
        return gpuc_require_success(context->session, GPUC_BROKEN);
    queue->busy = queue->transferring = false;
    if (queue != &context->queue) return true;
    gpuc_blocks *pending = &context->pending_staging;
    while (pending->count)
        *GPUC_PUSH(gpuc_block *, context->spare_staging) = pending->items[--pending->count];
    context->pending_bytes = 0;
    return true;
}

bool gpuc_await_transfers(gpuc_device_queue *queue)
{
    gpuc_device_queue *transfers = &queue->context->queue;
    return queue == transfers || !transfers->transferring || gpuc_finish(transfers);
}

static bool gpuc_finish_queues(gpuc_context *context, const gpuc_device_queue *except, bool even_if_idle)
{
    if (context->run_held) context->run_held(context);
    for (size_t i = 0; i <= context->more_queues.count; i++) {
        gpuc_device_queue *queue = gpuc_queue_at(context, i);
        queue->busy |= even_if_idle;
        if (queue != except && !gpuc_finish(queue)) return false;
    }
    return true;
}

bool gpuc_finish_others(gpuc_session *session, const gpuc_device_queue *except)
{
    for (size_t i = 0; i < session->contexts.count; i++)
        if (!gpuc_finish_queues(session->contexts.items[i], except, false)) return false;
    return gpuc_is_working(session);
}

bool gpuc_can_finish_contexts(const gpuc_session *session)
{
    return session->backend->finish_context != NULL;
}

bool gpuc_finish_device(gpuc_session *session)
{
    const bool by_context = gpuc_can_finish_contexts(session);
    for (size_t i = 0; i < session->contexts.count; i++) {
        gpuc_context *context = session->contexts.items[i];
        if (!gpuc_finish_queues(context, NULL, !by_context)) return false;
        if (!by_context) continue;
        if (!gpuc_begin_call(context, "finish context %p", context->handle)) return false;
        if (GPUC_CALL_SLOT(context, finish_context, context->handle) != GPUC_OK)
            return gpuc_require_success(session, GPUC_BROKEN);
    }
    return true;
}

bool gpuc_is_stalled(gpuc_session *session, int64_t nanoseconds)
{
    bool stalled = false;
    for (size_t i = 0; GPUC_HAS_LATER_SLOT(session, is_stalled) && i < session->contexts.count; i++) {
        gpuc_context *context = session->contexts.items[i];
        for (size_t j = 0; !stalled && j <= context->more_queues.count; j++) {
            void *queue = gpuc_queue_at(context, j)->handle;
            if (!gpuc_begin_call(context, "watch queue %p", queue) ||
                !GPUC_CALL_OR_FAIL(context, is_stalled, queue, nanoseconds, &stalled))
                return false;
        }
    }
    return stalled;
}

gpuc_fault_kind gpuc_device_fault(const gpuc_session *session)
{
    return session->broken && GPUC_HAS_LATER_SLOT(session, fault_kind)
               ? session->backend->fault_kind(session->contexts.items[0]->handle)
               : GPUC_FAULT_UNKNOWN;
}

void gpuc_excuse_races(gpuc_session *session)
{
    for (size_t i = 0; GPUC_HAS_LATER_SLOT(session, allow_races) && i < session->contexts.count; i++)
        session->backend->allow_races(session->contexts.items[i]->handle);
}

bool gpuc_start_device_clock(gpuc_device_queue *queue, bool native)
{
    gpuc_context *context = queue->context;
    if (!context->session->backend->start_clock || !gpuc_begin_call(context, "start the clock")) return false;
    const gpuc_status status = GPUC_CALL_SLOT(context, start_clock, queue->handle, native);
    return status != GPUC_ABSENT && gpuc_require_success(context->session, status);
}

bool gpuc_stop_device_clock(gpuc_device_queue *queue, int64_t *nanoseconds)
{
    return gpuc_begin_call(queue->context, "stop the clock") &&
           GPUC_CALL_OR_FAIL(queue->context, stop_clock, queue->handle, nanoseconds);
}

void *gpuc_create_sampler(gpuc_context *context, const gpuc_sampler_desc *desc)
{
    void *sampler = NULL;
    if (!gpuc_begin_call(context, "create sampler") ||
        !GPUC_CALL_OR_SKIP(context, create_sampler, context->handle, desc, &sampler))
        return NULL;
    return *GPUC_PUSH(void *, context->samplers) = sampler;
}

void *gpuc_create_image(gpuc_context *context, const gpuc_image_desc *desc)
{
    void *image = NULL;
    const bool has_shape = context->session->backend->version >= 2 || desc->shape == GPUC_SHAPE_2D;
    if (!gpuc_begin_call(context, "create an image of %zu x %zu", desc->width, desc->height) ||
        !gpuc_require_slot(context->session, has_shape, "make images of this shape"))
        return NULL;
    return GPUC_CALL_OR_SKIP(context, create_image, context->handle, desc, &image) ? image : NULL;
}

bool gpuc_copy_image(gpuc_context *context, void *image, const gpuc_image_desc *desc,
                     gpuc_direction direction, gpuc_region region)
{
    return gpuc_begin_call(context, "copy %s an image", direction == GPUC_TO_REGION ? "from" : "to") &&
           GPUC_CALL_OR_SKIP(context, copy_image, gpuc_transfer_queue(context), image, desc, direction,
                             region);
}

bool gpuc_kernels_keep_arguments(const gpuc_session *session)
{
    return GPUC_HAS_LATER_SLOT(session, set_arguments);
}

bool gpuc_set_arguments(gpuc_context *context, void *kernel, const gpuc_launch_argument *arguments,
                        size_t count)
{
    gpuc_session *session = context->session;
    return gpuc_begin_call(context, "set the arguments of kernel %p", kernel) &&
           gpuc_require_slot(session, session->backend->version >= 2, "set a kernel's arguments") &&
           (!gpuc_kernels_keep_arguments(session) ||
            GPUC_CALL_OR_SKIP(context, set_arguments, kernel, arguments, count));
}

void *gpuc_vendor_handle(const gpuc_session *session, gpuc_handle_kind kind, void *handle)
{
    if (session->backend->version < 2 && (kind == GPUC_HANDLE_PROGRAM || kind == GPUC_HANDLE_PLATFORM))
        return NULL;
    return session->backend->native(kind, handle);
}

gpuc_function gpuc_vendor_function(const gpuc_context *context, const char *name)
{
    return context->session->backend->symbol(context->handle, name);
}

const char *gpuc_error_name(const gpuc_context *context, int64_t code)
{
    return context->session->backend->error_name(context->handle, code);
}
