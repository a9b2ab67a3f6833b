/* The lives of a session, its contexts and their queues. */
#include "src/device/block.h"
#include "src/device/program.h"
#include "src/device/staging.h"

#include <stdlib.h>

const gpuc_device_info *gpuc_device_features(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[0];
    if (!session->features_known && gpuc_about_to(context, "describe features"))
        session->features_known = gpuc_must(
            session, session->backend->describe_features(context->handle, &session->info, &session->log.log));
    return &session->info;
}

static bool gpuc_start_queue(gpuc_context *context, gpuc_device_queue *queue)
{
    gpuc_session *session = context->session;
    void *handle = NULL;
    queue->context = context;
    if (!gpuc_about_to(context, "create queue") ||
        !gpuc_must(session, session->backend->create_queue(context->handle, &handle, &session->log.log)))
        return false;
    queue->handle = handle;
    return true;
}

gpuc_device_queue *gpuc_add_queue(gpuc_context *context)
{
    gpuc_device_queue started = GPUC_ZEROED;
    if (!gpuc_start_queue(context, &started)) return NULL;
    gpuc_device_queue *queue = GPUC_NEW(gpuc_device_queue, 1);
    *queue = started;
    *GPUC_PUSH(gpuc_device_queue *, context->more_queues) = queue;
    return queue;
}

gpuc_context *gpuc_add_context(gpuc_session *session)
{
    const bool primary = session->contexts.count == 0;
    gpuc_context *context = GPUC_NEW(gpuc_context, 1);
    context->session = session;
    if (!gpuc_about_to(context, "create context") ||
        !gpuc_may(session, session->backend->create_context(session->driver, session->device, primary,
                                                            &context->handle, &session->log.log))) {
        free(context);
        return NULL;
    }
    session->active = NULL;
    *GPUC_PUSH(gpuc_context *, session->contexts) = context;
    if (gpuc_start_queue(context, &context->queue)) return context;
    gpuc_must(session, GPUC_BROKEN); /* a context with no queue cannot even be waited for */
    return NULL;
}

static void gpuc_drop_more_queues(gpuc_context *context)
{
    while (context->more_queues.count) {
        gpuc_device_queue *queue = context->more_queues.items[--context->more_queues.count];
        gpuc_release(context, GPUC_HANDLE_QUEUE, queue->handle);
        free(queue);
    }
}

static void gpuc_drop_last_context(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[--session->contexts.count];
    gpuc_trim_programs(context, 0);
    gpuc_trim_blocks(context, 0);
    gpuc_trim_staging(context, 0);
    gpuc_drop_more_queues(context);
    gpuc_release(context, GPUC_HANDLE_QUEUE, context->queue.handle);
    gpuc_release(context, GPUC_HANDLE_CONTEXT, context->handle);
    session->active = NULL;
    free(context->more_queues.items);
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
    gpuc_drop_more_queues(context);
    gpuc_trim_programs(context, GPUC_KEPT_PROGRAMS);
    gpuc_trim_blocks(context, GPUC_KEPT_DEVICE_BYTES);
    gpuc_trim_staging(context, GPUC_KEPT_HOST_BYTES);
    if (GPUC_LATER_SLOT(session, end_test)) session->backend->end_test(context->handle);
}

gpuc_session *gpuc_session_open(const gpuc_session_desc *desc, gpuc_text *why)
{
    gpuc_session *session = GPUC_NEW(gpuc_session, 1);
    session->backend = desc->backend;
    session->driver = desc->driver;
    session->device = desc->device;
    session->id = gpuc_copy_string(desc->id);
    session->trace = desc->trace;
    session->offload = desc->offload;
    session->most_inputs = desc->most_inputs;
    session->features_known = !desc->backend->describe_features;
    session->log = gpuc_new_text_log();
    session->info = gpuc_blank_device_info();
    if (gpuc_must(session,
                  desc->backend->describe(desc->driver, desc->device, &session->info, &session->log.log)) &&
        gpuc_add_context(session)) {
        session->info.id = session->id;
        session->info.backend = desc->backend->name;
        session->cache = gpuc_cache_scope_of(&session->info, desc->origin, desc->trace);
        if (GPUC_LATER_SLOT(session, use_cache))
            session->backend->use_cache(desc->driver, desc->device, &session->cache);
        return session;
    }
    *desc->refusal = session->status;
    gpuc_session_close(session, why);
    return NULL;
}

bool gpuc_session_close(gpuc_session *session, gpuc_text *why)
{
    /* A broken driver may still touch what it was given, so that stays allocated, and known to leak checkers.
     */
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

gpuc_status gpuc_open_session(const gpuc_driver *driver, uint32_t device, const char *id,
                              gpuc_session_options options, gpuc_session **session, gpuc_text *why)
{
    gpuc_status refusal = GPUC_OK;
    const gpuc_session_desc desc = {driver->backend, driver->handle, device, id, options.trace,
        options.offload, options.most_inputs, driver->origin, &refusal};
    *session = gpuc_session_open(&desc, why);
    return refusal;
}
