/* Contexts and queues, and the commands that are queued and waited for. */
#include "backends/opencl/context.h"

#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary GPUC_IMPL_MAYBE_UNUSED,
                                   void **context, gpuc_log *log)
{
    gpuc_cl_context made = GPUC_ZEROED;
    made.device = &((gpuc_cl_driver *)driver)->items[device];
    GPUC_CL_TRY(gpuc_cl_examine(made.device, log));
    GPUC_CL_TRY(made.device->runtime.quirks & GPUC_CL_SIMULATES
                    ? gpuc_cl_make_logged_context(&made, log)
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
    if (device->runtime.quirks & GPUC_CL_SIMULATES) gpuc_os_close_alias(&context->fault_log);
    gpuc_cl_release_fenced(context, NULL);
    free(context->fenced.items);
    free(context->adopted.items);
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
    const gpuc_cl_command command = {queue->event, call, NULL};
    queue->event = NULL;
    GPUC_CL_TRY(gpuc_cl_check_made(command.event, error, call, log));
    *GPUC_PUSH(gpuc_cl_command, queue->pending) = command;
    return GPUC_OK;
}

bool gpuc_cl_passes_address(const gpuc_cl_context *context, const gpuc_launch_argument *argument)
{
    const bool is_tests_own = argument->passing == GPUC_PASS_MEMORY && argument->size && argument->handle;
    return argument->passing == GPUC_PASS_SHARED ||
           (is_tests_own && gpuc_cl_is_address(context, argument->handle));
}

gpuc_status gpuc_cl_pass(const gpuc_cl_context *context, void *kernel, size_t first,
                         const gpuc_launch_argument *arguments, size_t count, gpuc_log *log)
{
    const gpuc_cl_api *api = &context->device->api;
    for (size_t i = 0; i < count; i++) {
        const gpuc_launch_argument *argument = &arguments[i];
        const uint32_t index = (uint32_t)(first + i);
        const bool is_address = gpuc_cl_passes_address(context, argument);
        const bool is_usm = is_address && gpuc_cl_is_usm(context, argument->handle);
        const char *call = is_usm       ? "clSetKernelArgMemPointerINTEL"
                           : is_address ? "clSetKernelArgSVMPointer"
                                        : "clSetKernelArg";
        int32_t error;
        gpuc_note_call(call);
        if (is_address)
            error = (is_usm ? api->SetKernelArgMemPointerINTEL
                            : api->SetKernelArgSVMPointer)(kernel, index, argument->handle);
        else if (argument->passing == GPUC_PASS_VALUE)
            error = api->SetKernelArg(kernel, index, argument->size, argument->value);
        else if (argument->passing == GPUC_PASS_LOCAL)
            error = api->SetKernelArg(kernel, index, argument->size, NULL);
        else
            error = api->SetKernelArg(kernel, index, sizeof argument->handle, &argument->handle);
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
    const bool has_offset = offset[0] || offset[1] || offset[2];
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, kernel, desc->dimensions,
                           has_offset ? offset : NULL, size, group[0] ? group : NULL);
}

/* Checks that a command has succeeded, and adds its time if the clock runs. */
static gpuc_status gpuc_cl_check_done(gpuc_cl_queue *queue, const gpuc_cl_command *command, gpuc_log *log)
{
    gpuc_cl_query query = {queue->device, GPUC_CL_OF_EVENT, command->event, 0, GPUC_OK, log};
    int32_t state = INT32_MAX;
    gpuc_cl_ask_into(&query, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, &state, sizeof state);
    if (query.status == GPUC_OK && state > 0 && queue->device->runtime.quirks & GPUC_CL_LATE_EVENTS &&
        gpuc_work_around("waited for a command that was not marked done when clFinish returned")) {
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
        /* A driver that has failed may still use it. */
        if (status == GPUC_OK) free(own->pending.items[i].host);
    }
    own->pending.count = 0;
    GPUC_CL_TRY(status);
    return own->device->runtime.quirks & GPUC_CL_SIMULATES ? gpuc_cl_check_fault_log(own->context, log)
                                                           : GPUC_OK;
}

/* A command's state, or an error, which counts as done: gpuc_cl_finish reports it. */
static int32_t gpuc_cl_state_of(const gpuc_cl_queue *queue, void *event)
{
    int32_t state = GPUC_CL_COMPLETE;
    queue->device->api.GetEventInfo(event, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                    NULL);
    return state;
}

/* gpucheck cannot see a test's own commands, but on a CPU it can see the processor time that they use. */
static bool gpuc_cl_is_busy(const gpuc_cl_queue *queue, clock_t since, int64_t nanoseconds)
{
    for (size_t i = 0; i < queue->pending.count; i++)
        if (gpuc_cl_state_of(queue, queue->pending.items[i].event) == GPUC_CL_RUNNING) return true;
    return queue->device->info.kind == GPUC_DEVICE_CPU &&
           (double)(clock() - since) / CLOCKS_PER_SEC * 1e9 > (double)nanoseconds / 20;
}

gpuc_status gpuc_cl_is_stalled(void *queue, int64_t nanoseconds, bool *stalled, gpuc_log *log)
{
    const gpuc_cl_queue *own = (const gpuc_cl_queue *)queue;
    void *marker = NULL;
    GPUC_CL_TRY(GPUC_CL_CALL(own->device, log, EnqueueMarker, own->native, &marker));
    const gpuc_status status = GPUC_CL_CALL(own->device, log, Flush, own->native);
    int64_t start = gpuc_os_nanoseconds();
    clock_t start_clock = clock();
    *stalled = false;
    while (status == GPUC_OK && !*stalled && gpuc_cl_state_of(own, marker) > GPUC_CL_COMPLETE) {
        const int64_t waited = gpuc_os_nanoseconds() - start;
        if (waited < 1000000)
            gpuc_os_yield();
        else
            gpuc_os_sleep(2);
        if (waited < nanoseconds) continue;
        *stalled = !gpuc_cl_is_busy(own, start_clock, nanoseconds);
        start = gpuc_os_nanoseconds();
        start_clock = clock();
    }
    return gpuc_cl_worse(status, GPUC_CL_CALL(own->device, log, ReleaseEvent, marker));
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
