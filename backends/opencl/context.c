/* Contexts and queues, and the commands that are queued and waited for. */
#include "backends/opencl/context.h"

#include <stdlib.h>
#include <string.h>

gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary GPUC_IMPL_MAYBE_UNUSED,
                                   void **context, gpuc_log *log)
{
    gpuc_cl_context made = GPUC_ZEROED;
    made.device = &((gpuc_cl_driver *)driver)->items[device];
    GPUC_CL_TRY(gpuc_cl_examine(made.device, log));
    GPUC_CL_TRY(made.device->runtime.is_simulator ? gpuc_cl_make_logged_context(&made, log)
                                                    : gpuc_cl_make_context(made.device, &made.native, log));
    *context = memcpy(GPUC_NEW(gpuc_cl_context, 1), &made, sizeof made);
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log)
{
    const gpuc_cl_device *device = context->device;
    gpuc_status status = context->own_queue ? gpuc_cl_release_queue(context->own_queue, log) : GPUC_OK;
    if (context->shared.count) device->api.SVMFree(context->native, context->shared.items[0]);
    if (GPUC_CL_CALL(device, log, ReleaseContext, context->native)) status = GPUC_BROKEN;
    if (device->runtime.is_simulator) gpuc_os_close_alias(&context->fault_log);
    gpuc_cl_release_fenced(context, NULL);
    free(context->fenced.items);
    free(context->staging.items);
    free(context->addressed.items);
    free(context->shared.items);
    free(context);
    return status;
}

gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_cl_queue made = GPUC_ZEROED;
    made.context = (gpuc_cl_context *)context;
    made.device = made.context->device;
    GPUC_CL_TRY(GPUC_CL_CREATE(made.device, log, made.native, CreateCommandQueue, made.context->native,
                               made.device->id, 0));
    *queue = memcpy(GPUC_NEW(gpuc_cl_queue, 1), &made, sizeof made);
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
    if (GPUC_CL_CALL(queue->device, log, ReleaseCommandQueue, queue->native)) status = GPUC_BROKEN;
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

static bool gpuc_cl_is_addressed(const gpuc_cl_context *context, const void *address)
{
    for (size_t i = 0; i < context->addressed.count; i++)
        if ((uintptr_t)address - (uintptr_t)context->addressed.items[i].host <
            context->addressed.items[i].bytes)
            return true;
    return false;
}

gpuc_status gpuc_cl_pass(const gpuc_cl_context *context, void *kernel, size_t first,
                         const gpuc_launch_argument *arguments, size_t count, gpuc_log *log)
{
    const gpuc_cl_api *api = &context->device->api;
    for (size_t i = 0; i < count; i++) {
        const gpuc_launch_argument *argument = &arguments[i];
        const uint32_t index = (uint32_t)(first + i);
        const char *call = "clSetKernelArg";
        int32_t error;
        if (argument->passing == GPUC_PASS_VALUE) {
            error = api->SetKernelArg(kernel, index, argument->size, argument->value);
        } else if (argument->passing == GPUC_PASS_LOCAL) {
            error = api->SetKernelArg(kernel, index, argument->size, NULL);
        } else if (argument->passing != GPUC_PASS_SHARED) {
            error = api->SetKernelArg(kernel, index, sizeof argument->handle, &argument->handle);
        } else if (context->device->has_usm && !gpuc_cl_is_addressed(context, argument->handle)) {
            call = "clSetKernelArgMemPointerINTEL";
            error = api->SetKernelArgMemPointerINTEL(kernel, index, argument->handle);
        } else {
            call = "clSetKernelArgSVMPointer";
            error = api->SetKernelArgSVMPointer(kernel, index, argument->handle);
        }
        if (error != GPUC_CL_SUCCESS) log->print(log, "argument %zu: ", first + i + 1);
        GPUC_CL_TRY(gpuc_cl_check_request(error, call, log));
    }
    return GPUC_OK;
}

gpuc_status gpuc_cl_run(gpuc_cl_queue *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    size_t offset[3], size[3], group[3];
    for (size_t i = 0; i < 3; i++) {
        offset[i] = (size_t)desc->offset[i];
        size[i] = (size_t)desc->size[i];
        group[i] = (size_t)desc->group[i];
    }
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, kernel, desc->dimensions, offset, size,
                           group[0] ? group : NULL);
}

/* Checks that a command has succeeded, and adds its time if the clock runs. */
static gpuc_status gpuc_cl_check_done(gpuc_cl_queue *queue, const gpuc_cl_command *command, gpuc_log *log)
{
    gpuc_cl_query query = {queue->device, GPUC_CL_OF_EVENT, command->event, 0, GPUC_OK, log};
    int32_t state = INT32_MAX;
    gpuc_cl_ask_into(&query, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, &state, sizeof state);
    if (query.status == GPUC_OK && state > 0 && queue->device->runtime.quirks & GPUC_CL_LATE_EVENTS) {
        query.status = GPUC_CL_CALL(queue->device, log, WaitForEvents, 1, &command->event);
        gpuc_cl_ask_into(&query, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, &state, sizeof state);
    }
    GPUC_CL_TRY(query.status);
    if (state > 0) {
        log->print(log, "clFinish returned, yet the command of %s is not reported done\n", command->call);
        return GPUC_BROKEN;
    }
    if (state != GPUC_CL_COMPLETE) {
        log->print(log, "a command failed after it was queued by ");
        return gpuc_cl_check(state, command->call, log);
    }
    if (!queue->untimed) return GPUC_OK;
    query.subject = GPUC_CL_OF_PROFILE;
    const uint64_t start = gpuc_cl_ask_ulong(&query, GPUC_CL_PROFILING_COMMAND_START);
    queue->nanoseconds += (int64_t)(gpuc_cl_ask_ulong(&query, GPUC_CL_PROFILING_COMMAND_END) - start);
    return query.status;
}

gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    gpuc_status status = GPUC_CL_CALL(own->device, log, Finish, own->native);
    for (size_t i = 0; i < own->pending.count; i++) {
        if (status == GPUC_OK) status = gpuc_cl_check_done(own, &own->pending.items[i], log);
        const int32_t error = own->device->api.ReleaseEvent(own->pending.items[i].event);
        if (status == GPUC_OK) status = gpuc_cl_check(error, "clReleaseEvent", log);
    }
    own->pending.count = 0;
    GPUC_CL_TRY(status);
    return own->device->runtime.is_simulator ? gpuc_cl_check_fault_log(own->context, log) : GPUC_OK;
}

/* Profiling slows every command, so a profiling queue replaces the usual one only while the clock runs. A
 * test that holds the usual one's handle would bypass it, and is timed by the host's clock. */
gpuc_status gpuc_cl_start_clock(void *queue, bool native, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    void *timed = NULL;
    if (native) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_finish(own, log));
    GPUC_CL_TRY(GPUC_CL_CREATE(own->device, log, timed, CreateCommandQueue, own->context->native,
                               own->device->id, GPUC_CL_QUEUE_PROFILING_ENABLE));
    own->untimed = own->native;
    own->native = timed;
    own->nanoseconds = 0;
    return GPUC_OK;
}

gpuc_status gpuc_cl_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    gpuc_status status = gpuc_cl_finish(own, log);
    if (GPUC_CL_CALL(own->device, log, ReleaseCommandQueue, own->native)) status = GPUC_BROKEN;
    own->native = own->untimed;
    own->untimed = NULL;
    *nanoseconds = own->nanoseconds;
    return status;
}
