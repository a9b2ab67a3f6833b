#include "backends/opencl/context.h"
#include "src/os/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_FAULT_BYTES_SHOWN = 1200 };

static gpuc_status gpuc_cl_make_context(gpuc_cl_context *context, gpuc_log *log)
{
    /* The device implies its platform, which the loader does not know if it was started with other drivers.
     */
    int32_t error = GPUC_CL_SUCCESS;
    context->native = context->api->CreateContext(NULL, 1, &context->device->id, NULL, NULL, &error);
    if (gpuc_cl_check_made(context->native, error, "clCreateContext", log) == GPUC_OK) return GPUC_OK;
    if (error != GPUC_CL_DEVICE_NOT_AVAILABLE) return GPUC_BROKEN;
    log->print(log, "another process may hold the device in exclusive mode\n");
    return GPUC_REJECTED;
}

/* Oclgrind reports a kernel's faults only in a log, which each context opens for itself. */
static gpuc_status gpuc_cl_make_logged_context(gpuc_cl_context *context, gpuc_log *log)
{
    if (!gpuc_os_alias_new_file(&context->fault_log)) {
        log->print(log, "cannot make a file for Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    char *saved = gpuc_cl_swap_variable("OCLGRIND_LOG", context->fault_log.path);
    const gpuc_status status = gpuc_cl_make_context(context, log);
    gpuc_cl_restore_variable("OCLGRIND_LOG", saved);
    if (status != GPUC_OK) gpuc_os_close_alias(&context->fault_log);
    return status;
}

static gpuc_status gpuc_cl_check_fault_log(const gpuc_cl_context *context, gpuc_log *log)
{
    FILE *file = gpuc_os_open_file(context->fault_log.path, "rb");
    if (!file) {
        log->print(log, "cannot read Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    char entries[GPUC_CL_FAULT_BYTES_SHOWN];
    const size_t size = gpuc_os_read_bytes(file, entries, sizeof entries);
    fclose(file);
    if (size == 0) return GPUC_OK;
    gpuc_cl_put_faults(entries, size, log);
    log->print(log, "%s\n", size == sizeof entries ? "..." : "");
    /* It falls silent after a number of entries, so the next test needs a new process. */
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log)
{
    (void)primary;
    gpuc_cl_device *chosen = &((gpuc_cl_driver *)driver)->devices.items[device];
    GPUC_CL_TRY(gpuc_cl_examine(chosen, log));
    gpuc_cl_context *made = GPUC_NEW(gpuc_cl_context, 1);
    made->api = chosen->api;
    made->device = chosen;
    const gpuc_status status = chosen->quirks & GPUC_CL_LOGS_FAULTS ? gpuc_cl_make_logged_context(made, log)
                                                                    : gpuc_cl_make_context(made, log);
    if (status == GPUC_OK)
        *context = made;
    else
        free(made);
    return status;
}

gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log)
{
    gpuc_status status = context->own_queue ? gpuc_cl_release_queue(context->own_queue, log) : GPUC_OK;
    if (context->shared.count) context->api->SVMFree(context->native, context->shared.items[0]);
    status = gpuc_cl_worse(
        status, gpuc_cl_check(context->api->ReleaseContext(context->native), "clReleaseContext", log));
    if (context->fault_log.path[0]) gpuc_os_close_alias(&context->fault_log);
    free(context->staging.items);
    free(context->addressed.items);
    free(context->shared.items);
    free(context);
    return status;
}

gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    int32_t error = GPUC_CL_SUCCESS;
    void *native = owner->api->CreateCommandQueue(owner->native, owner->device->id, 0, &error);
    GPUC_CL_TRY(gpuc_cl_check_made(native, error, "clCreateCommandQueue", log));
    gpuc_cl_queue *made = GPUC_NEW(gpuc_cl_queue, 1);
    made->api = owner->api;
    made->context = owner;
    made->native = native;
    *queue = made;
    return GPUC_OK;
}

gpuc_status gpuc_cl_need_own_queue(gpuc_cl_context *context, gpuc_log *log)
{
    void *queue = context->own_queue;
    if (!queue) GPUC_CL_TRY(gpuc_cl_create_queue(context, &queue, log));
    context->own_queue = (gpuc_cl_queue *)queue;
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_queue(gpuc_cl_queue *queue, gpuc_log *log)
{
    gpuc_status status = queue->pending.count > 0 ? gpuc_cl_finish(queue, log) : GPUC_OK;
    status = gpuc_cl_worse(
        status, gpuc_cl_check(queue->api->ReleaseCommandQueue(queue->native), "clReleaseCommandQueue", log));
    free(queue->pending.items);
    free(queue);
    return status;
}

gpuc_status gpuc_cl_queued(gpuc_cl_queue *queue, int32_t error, const char *call, gpuc_log *log)
{
    const gpuc_cl_command command = {queue->event, call};
    queue->event = NULL;
    GPUC_CL_TRY(gpuc_cl_check_made(command.event, error, call, log));
    *GPUC_PUSH(gpuc_cl_command, queue->pending) = command;
    return GPUC_OK;
}

static gpuc_status gpuc_cl_ask_state(const gpuc_cl_api *api, void *event, int32_t *state, gpuc_log *log)
{
    const int32_t error =
        api->GetEventInfo(event, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
    return gpuc_cl_check(error, "clGetEventInfo", log);
}

static gpuc_status gpuc_cl_check_done(const gpuc_cl_device *device, const gpuc_cl_command *command,
                                      gpuc_log *log)
{
    const gpuc_cl_api *api = device->api;
    int32_t state = INT32_MAX;
    GPUC_CL_TRY(gpuc_cl_ask_state(api, command->event, &state, log));
    if (state > 0 && device->quirks & GPUC_CL_LATE_EVENTS) {
        GPUC_CL_TRY(gpuc_cl_check(api->WaitForEvents(1, &command->event), "clWaitForEvents", log));
        GPUC_CL_TRY(gpuc_cl_ask_state(api, command->event, &state, log));
    }
    if (state == GPUC_CL_COMPLETE) return GPUC_OK;
    if (state > 0) {
        log->print(log, "clFinish returned, yet the command of %s is not reported done\n", command->call);
        return GPUC_BROKEN;
    }
    log->print(log, "a command failed after it was queued by ");
    return gpuc_cl_check(state, command->call, log);
}

static gpuc_status gpuc_cl_add_time(gpuc_cl_queue *queue, void *event, gpuc_log *log)
{
    uint64_t times[2] = {0, 0};
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t name = i ? GPUC_CL_PROFILING_COMMAND_END : GPUC_CL_PROFILING_COMMAND_START;
        const int32_t error =
            queue->api->GetEventProfilingInfo(event, name, sizeof times[i], &times[i], NULL);
        GPUC_CL_TRY(gpuc_cl_check(error, "clGetEventProfilingInfo", log));
    }
    queue->nanoseconds += (int64_t)(times[1] - times[0]);
    return GPUC_OK;
}

gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const gpuc_cl_api *api = own->api;
    gpuc_status status = gpuc_cl_check(api->Finish(own->native), "clFinish", log);
    for (size_t i = 0; i < own->pending.count; i++) {
        if (status == GPUC_OK) status = gpuc_cl_check_done(own->context->device, &own->pending.items[i], log);
        if (status == GPUC_OK && own->untimed)
            status = gpuc_cl_add_time(own, own->pending.items[i].event, log);
        const int32_t error = api->ReleaseEvent(own->pending.items[i].event);
        if (status == GPUC_OK) status = gpuc_cl_check(error, "clReleaseEvent", log);
    }
    own->pending.count = 0;
    if (status == GPUC_OK && own->context->fault_log.path[0])
        return gpuc_cl_check_fault_log(own->context, log);
    return status;
}

/* Profiling slows every command, so another queue stands in only while the clock runs. A test that holds the
 * usual one would go around it. */
gpuc_status gpuc_cl_start_clock(void *queue, bool native, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    if (native) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_finish(own, log));
    int32_t error = GPUC_CL_SUCCESS;
    void *timed = own->api->CreateCommandQueue(own->context->native, own->context->device->id,
                                               GPUC_CL_QUEUE_PROFILING_ENABLE, &error);
    GPUC_CL_TRY(gpuc_cl_check_made(timed, error, "clCreateCommandQueue", log));
    own->untimed = own->native;
    own->native = timed;
    own->nanoseconds = 0;
    return GPUC_OK;
}

gpuc_status gpuc_cl_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const gpuc_status status = gpuc_cl_finish(own, log);
    const int32_t error = own->api->ReleaseCommandQueue(own->native);
    own->native = own->untimed;
    own->untimed = NULL;
    *nanoseconds = own->nanoseconds;
    return gpuc_cl_worse(status, gpuc_cl_check(error, "clReleaseCommandQueue", log));
}
