#include "src/device/session.h"
#include "src/compile/cache.h"
#include "src/device/block.h"
#include "src/device/program.h"

#include <stdlib.h>

static bool gpuc_create_queue(gpuc_context *context, gpuc_device_queue *queue)
{
    void *handle = NULL;
    queue->context = context;
    if (!gpuc_begin_call(context, "create queue") ||
        !GPUC_CALL_OR_FAIL(context, create_queue, context->handle, &handle))
        return false;
    queue->handle = handle;
    return true;
}

gpuc_device_queue *gpuc_add_queue(gpuc_context *context)
{
    gpuc_device_queue *queue = GPUC_NEW(gpuc_device_queue, 1);
    if (gpuc_create_queue(context, queue))
        return *GPUC_PUSH(gpuc_device_queue *, context->more_queues) = queue;
    free(queue);
    return NULL;
}

bool gpuc_open_bypass(gpuc_context *context)
{
    return gpuc_create_queue(context, &context->bypass);
}

bool gpuc_close_bypass(gpuc_context *context)
{
    const bool finished = gpuc_finish(&context->bypass);
    gpuc_release(context, GPUC_HANDLE_QUEUE, context->bypass.handle);
    context->bypass.handle = NULL;
    return finished;
}

gpuc_context *gpuc_add_context(gpuc_session *session)
{
    const bool primary = session->contexts.count == 0;
    gpuc_context *context = GPUC_NEW(gpuc_context, 1);
    context->session = session;
    if (!gpuc_begin_call(context, "create context") ||
        !GPUC_CALL_OR_SKIP(context, create_context, session->driver, session->device, primary,
                           &context->handle)) {
        free(context);
        return NULL;
    }
    session->active = NULL;
    *GPUC_PUSH(gpuc_context *, session->contexts) = context;
    if (gpuc_create_queue(context, &context->queue)) return context;
    gpuc_require_success(session, GPUC_BROKEN); /* a context with no queue cannot even be waited for */
    return NULL;
}

/* Releases what lasts for one test, and all programs and spare memory beyond the given amounts. */
static void gpuc_trim_context(gpuc_context *context, size_t programs, size_t device_bytes, size_t host_bytes)
{
    enum { GPUC_MOST_SPARE_BLOCKS = 128 };
    while (context->samplers.count)
        gpuc_release(context, GPUC_HANDLE_SAMPLER, context->samplers.items[--context->samplers.count]);
    while (context->more_queues.count) {
        gpuc_device_queue *queue = context->more_queues.items[--context->more_queues.count];
        gpuc_release(context, GPUC_HANDLE_QUEUE, queue->handle);
        free(queue);
    }
    gpuc_trim_programs(context, programs);
    gpuc_trim_blocks(&context->spare_blocks, GPUC_MOST_SPARE_BLOCKS, device_bytes);
    gpuc_trim_blocks(&context->spare_staging, SIZE_MAX, host_bytes);
}

static void gpuc_drop_last_context(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[--session->contexts.count];
    gpuc_trim_context(context, 0, 0, 0);
    gpuc_release(context, GPUC_HANDLE_QUEUE, context->queue.handle);
    gpuc_release(context, GPUC_HANDLE_CONTEXT, context->handle);
    session->active = NULL;
    free(context->more_queues.items);
    free(context->samplers.items);
    free(context->spare_blocks.items);
    free(context->spare_staging.items);
    free(context->pending_staging.items);
    free(context->programs.items);
    free(context);
}

void gpuc_session_end_test(gpuc_session *session)
{
    enum { GPUC_KEPT_PROGRAMS = 64, GPUC_KEPT_DEVICE_BYTES = 64 << 20, GPUC_KEPT_HOST_BYTES = 32 << 20 };
    session->test_number++;
    if (session->broken) return;
    while (session->contexts.count > 1)
        gpuc_drop_last_context(session);
    gpuc_context *context = session->contexts.items[0];
    context->delay.left = 0;
    gpuc_trim_context(context, GPUC_KEPT_PROGRAMS, GPUC_KEPT_DEVICE_BYTES, GPUC_KEPT_HOST_BYTES);
    if (GPUC_HAS_LATER_SLOT(session, end_test)) session->backend->end_test(context->handle);
}

gpuc_status gpuc_open_session(const gpuc_driver *driver, uint32_t device, const char *id,
                              gpuc_session_options options, gpuc_session **opened, gpuc_text *why)
{
    const gpuc_backend *backend = driver->backend;
    gpuc_session *session = GPUC_NEW(gpuc_session, 1);
    session->backend = backend;
    session->driver = driver->handle;
    session->device = device;
    session->id = gpuc_copy_string(id);
    session->trace = options.trace;
    session->quick = options.quick;
    session->verbatim = options.verbatim;
    session->offload = options.offload;
    session->most_inputs = options.most_inputs;
    session->features_known = !backend->describe_features;
    session->log = gpuc_new_text_log();
    session->info = gpuc_blank_device_info();
    *opened = NULL;
    if (!gpuc_require_success(session,
                              backend->describe(driver->handle, device, &session->info, &session->log.log)) ||
        !gpuc_add_context(session)) {
        const gpuc_status status = session->status;
        gpuc_session_close(session, why);
        return status;
    }
    session->info.id = session->id;
    session->info.backend = backend->name;
    const gpuc_cache_scope cache = gpuc_cache_scope_of(&session->info, driver->origin, options.trace);
    if (GPUC_HAS_LATER_SLOT(session, use_cache)) backend->use_cache(driver->handle, device, &cache);
    *opened = session;
    return GPUC_OK;
}

bool gpuc_session_close(gpuc_session *session, gpuc_text *why)
{
    /* A broken driver may still touch what it was given, so that is never freed. The list keeps it reachable,
     * for the sake of leak checkers. */
    static GPUC_LIST(gpuc_session *) abandoned;
    const bool was_broken = session->broken;
    session->active = NULL;
    while (session->contexts.count && !was_broken)
        gpuc_drop_last_context(session);
    const bool closed = session->status == GPUC_OK;
    if (!closed) gpuc_text_put(why, gpuc_text_string(&session->log.text));
    if (was_broken) {
        *GPUC_PUSH(gpuc_session *, abandoned) = session;
        return closed;
    }
    gpuc_text_free(&session->log.text);
    free(session->contexts.items);
    free(session->id);
    free(session);
    return closed;
}
