/* Launches a kernel: turns the test's arguments into the backend's, and marks buffers for inspection. */
#include "src/buffer/constants.h"
#include "src/buffer/inspect.h"
#include "src/buffer/recorder.h"
#include "src/buffer/reuse.h"
#include "src/buffer/transfer.h"
#include "src/device/holding.h"
#include "src/kernel/arguments.h"
#include "src/kernel/kernels.h"
#include "src/kernel/native.h"
#include "src/kernel/printed.h"
#include "src/kernel/range.h"
#include "src/kernel/slices.h"
#include "src/running/needs.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_EARLY_INSPECTIONS = 16 };

/* Inspecting the guards after every launch would cost a wait each time. To trace a stray write to its line,
 * it is enough to inspect them when a buffer goes on to a launch from another line. A test gets only a few
 * such inspections. */
static bool gpuc_inspect_earlier_launches(gpuc_running *test, const gpuc_call *call)
{
    if (test->early_inspections == GPUC_MOST_EARLY_INSPECTIONS || test->is_timing ||
        test->queue->context->more_queues.count || test->native)
        return true;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        const gpuc_launch_record *last = span ? &span->storage->last_use.launch : NULL;
        if (!last || last->number <= span->storage->sound_after) continue;
        if (last->kernel == call->kernel->name && last->place.line == test->place.line) continue;
        test->early_inspections++;
        return gpuc_inspect(test);
    }
    return true;
}

/* Each build of a source has variables of its own. So when another build is launched, the value of each
 * GPUC_GLOBAL of that source is copied to it. */
static bool gpuc_move_globals(gpuc_running *test, gpuc_program *program)
{
    for (size_t i = 0; test->has_globals && i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        if (!storage->global || storage->program == program ||
            storage->program->context != program->context ||
            !gpuc_same_code(&storage->program->code, &program->code))
            continue;
        if (!gpuc_wait_for_all(test, &program->context->queue) || !gpuc_mirror(storage, GPUC_TO_REGION))
            return false;
        storage->program = program;
        if (!gpuc_mirror(storage, GPUC_FROM_REGION)) return false;
    }
    return true;
}

static bool gpuc_prepare_buffers(gpuc_running *test, const gpuc_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (span && !(gpuc_prepare(test, span->storage) && gpuc_give_address(test, span))) return false;
    }
    return true;
}

static gpuc_passing gpuc_passing_of(const gpuc_storage *storage)
{
    return storage->image ? GPUC_PASS_IMAGE : storage->block->address ? GPUC_PASS_SHARED : GPUC_PASS_MEMORY;
}

static bool gpuc_pass_buffer(gpuc_running *test, const gpuc_call *call, const gpuc_use *use,
                             gpuc_launch_argument *passed)
{
    gpuc_span *span = gpuc_argument_span(test, &call->arguments[use->index]);
    gpuc_storage *storage = span->storage;
    const size_t offset = gpuc_span_region(span).offset;
    if (storage->first_use.launch.number <= storage->sound_after) storage->first_use = *use;
    storage->last_use = *use;
    storage->timing_checked = NULL;
    gpuc_expose(test, storage);
    passed->passing = gpuc_passing_of(storage);
    if (storage->image)
        passed->handle = storage->image;
    else if (storage->block->address)
        passed->handle = (char *)storage->block->address + offset;
    else if (gpuc_can_view(storage->block, offset))
        passed->handle = gpuc_span_view(span);
    else
        passed->handle = gpuc_make_aligned_copy(test, call, span);
    return passed->handle != NULL;
}

static bool gpuc_is_in_shared_buffer(const gpuc_running *test, const void *address)
{
    for (size_t i = 0; i < test->storages.count; i++) {
        const gpuc_block *block = test->storages.items[i]->block;
        if (block->kind == GPUC_BLOCK_SHARED &&
            (uintptr_t)address - (uintptr_t)block->address < block->capacity)
            return true;
    }
    return false;
}

static bool gpuc_pass(gpuc_running *test, const gpuc_call *call, const gpuc_use *use,
                      gpuc_launch_argument *passed)
{
    const gpuc_arg *argument = &call->arguments[use->index];
    const gpuc_parameter_kind kind = gpuc_parameter_at(call, use->index)->kind;
    switch (argument->kind) {
    case GPUC_ARG_BUFFER: return gpuc_pass_buffer(test, call, use, passed);
    case GPUC_ARG_SAMPLER:
        passed->passing = GPUC_PASS_SAMPLER;
        if (gpuc_need(test, GPUC_IMAGES))
            passed->handle = gpuc_create_sampler(test->queue->context, &argument->sampler);
        return passed->handle != NULL;
    case GPUC_ARG_NATIVE:
        passed->passing = kind == GPUC_PARAMETER_IMAGE                        ? GPUC_PASS_IMAGE
                          : kind == GPUC_PARAMETER_SAMPLER                    ? GPUC_PASS_SAMPLER
                          : gpuc_is_in_shared_buffer(test, argument->pointer) ? GPUC_PASS_SHARED
                                                                              : GPUC_PASS_MEMORY;
        passed->handle = (void *)(uintptr_t)argument->pointer;
        passed->size = sizeof passed->handle; /* which tells the backend that it may be an address */
        return true;
    default:
        passed->passing = argument->kind == GPUC_ARG_LOCAL ? GPUC_PASS_LOCAL : GPUC_PASS_VALUE;
        passed->value = argument->pointer;
        passed->size = argument->element.size;
        return true;
    }
}

/* Whether the launch can be held on the host: only gpucheck orders the queues, and no slice has to be copied
 * back after it. */
static bool gpuc_can_hold(const gpuc_running *test, const gpuc_call *call)
{
    bool can = test->session->adversity.conditions & GPUC_ADVERSE_QUEUES && !test->native && !test->is_timing;
    for (size_t i = 0; can && i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        can = !span || !span->aligned_copy;
    }
    return can;
}

static void gpuc_send_launch(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *record,
                             const gpuc_launch_desc *desc)
{
    /* With fences as the only condition, a fault is being traced to its launch. A test with native handles
     * may have gated the queue, and cannot be waited for. */
    const bool is_traced = test->session->adversity.conditions == GPUC_ADVERSE_FENCES;
    const bool holds = gpuc_can_hold(test, call);
    bool reached_driver = holds, queued = holds;
    if (!holds && gpuc_await_transfers(test->queue)) gpuc_delay_queue(test->queue);
    const gpuc_launch_record earlier = test->last_launch;
    test->last_launch = *record; /* a fault or a crash may come before the call returns */
    if (holds)
        gpuc_hold_launch(test->queue, call->kernel, desc);
    else
        queued = gpuc_queue_launch(test->queue, call->kernel, desc, &reached_driver);
    if (!reached_driver) test->last_launch = earlier;
    if (!queued) return;
    test->checked = true;
    if (is_traced && !test->native && gpuc_finish(test->queue)) test->launches_waited_for = record->number;
    gpuc_copy_back_slices(test, call);
}

static bool gpuc_shares_local_memory(const gpuc_call *call, const gpuc_launch_desc *desc)
{
    bool uses = call->kernel->info.local_bytes >= 16; /* the figure may include a few bytes for the driver */
    for (size_t i = 0; i < call->count; i++)
        uses |= call->arguments[i].kind == GPUC_ARG_LOCAL;
    return uses && desc->group[0] * desc->group[1] * desc->group[2] != 1;
}

static void gpuc_launch_call(gpuc_running *test, const gpuc_call *call, const gpuc_range *range)
{
    gpuc_launch_desc desc = GPUC_ZEROED;
    if (!gpuc_resolve_range(test, call->kernel, range, &desc) || !gpuc_check_arguments(test, call)) return;
    if (!gpuc_inspect_earlier_launches(test, call) || !gpuc_move_globals(test, call->kernel->program)) return;

    gpuc_watch_output(test, call->kernel->program);
    gpuc_use use = {{test->last_launch.number + 1, call->kernel->name, test->place,
                     gpuc_shares_local_memory(call, &desc)},
                    call->text,
                    0};
    if (!gpuc_prepare_buffers(test, call)) return;
    /* The check for reuse copies buffers around a launch, and would be early if the launch were held. */
    const bool is_watched =
        !(test->session->adversity.conditions & GPUC_ADVERSE_QUEUES) && !test->session->expects_refusal;
    if (is_watched && !gpuc_watch_reuse(test, call, &use.launch)) return;
    if (!gpuc_watch_constants(test, call, &use.launch)) return;
    gpuc_launch_argument *passed = GPUC_NEW(gpuc_launch_argument, call->count);
    while (use.index < call->count && gpuc_pass(test, call, &use, &passed[use.index]))
        use.index++;
    desc.arguments = passed;
    desc.argument_count = call->count;
    const gpuc_recorder *recorder = use.index == call->count ? test->execution->recorder : NULL;
    if (recorder) recorder->launching(test, call, &use.launch, &desc);
    if (use.index == call->count) gpuc_send_launch(test, call, &use.launch, &desc);
    if (recorder) recorder->launched(test);
    free(passed);
}

/* Completes the call with its kernel. Gives its arguments, to be freed; or NULL, with the test stopped. */
static gpuc_arg *gpuc_begin_kernel_call(gpuc_running *test, const gpuc_kernel *kernel, gpuc_call *call)
{
    call->kernel = gpuc_find_kernel(test, kernel, "the kernel");
    if (!call->kernel) return NULL;
    if (call->count && !call->arguments)
        gpuc_stop(test, "a launch's arguments cannot be NULL");
    else if (call->kernel->program->context != test->queue->context)
        gpuc_stop(test, "%s was made in another context than the current queue's", call->kernel->name);
    gpuc_arg *arguments = test->stopped ? NULL : gpuc_resize_integers(test, call);
    call->arguments = arguments;
    return arguments;
}

void gpuc_launch_at(const char *file, int line, gpuc_kernel *kernel, const char *text, gpuc_range range,
                    const gpuc_arg *arguments, size_t count)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the launch");
    gpuc_call call = {NULL, text, arguments, count};
    gpuc_arg *resized = gpuc_begin_kernel_call(test, kernel, &call);
    if (resized) gpuc_launch_call(test, &call, &range);
    free(resized);
    gpuc_leave();
}

/* Gives a pointer to each argument's value, as CUDA's launch takes them. */
static void **gpuc_bind_call(gpuc_running *test, const gpuc_call *call)
{
    gpuc_launch_argument *passed =
        (gpuc_launch_argument *)gpuc_own_memory(test, call->count * sizeof *passed);
    void **pointers = (void **)gpuc_own_memory(test, call->count * sizeof *pointers);
    gpuc_go_native(test);
    for (gpuc_use use = GPUC_ZEROED; use.index < call->count; use.index++) {
        gpuc_launch_argument *argument = &passed[use.index];
        gpuc_span *span = gpuc_argument_span(test, &call->arguments[use.index]);
        if (span) {
            argument->passing = gpuc_passing_of(span->storage);
            argument->handle = gpuc_give_out(test, span);
        } else {
            gpuc_pass(test, call, &use, argument);
        }
        pointers[use.index] =
            argument->value ? memcpy(gpuc_own_memory(test, argument->size), argument->value, argument->size)
                            : (void *)&argument->handle;
    }
    gpuc_finish_for_handles(test);
    call->kernel->program->given_out = true;
    if (!test->stopped) gpuc_set_arguments(test->queue->context, call->kernel->handle, passed, call->count);
    return pointers;
}

void **gpuc_impl_set_arguments(const char *file, int line, gpuc_kernel *kernel, const char *text,
                               const gpuc_arg *arguments, size_t count)
{
    gpuc_running *test = gpuc_enter_device(file, line, "setting the arguments");
    gpuc_call call = {NULL, text, arguments, count};
    gpuc_arg *resized = gpuc_begin_kernel_call(test, kernel, &call);
    void **pointers = resized && gpuc_check_arguments(test, &call) ? gpuc_bind_call(test, &call) : NULL;
    free(resized);
    gpuc_leave();
    return pointers;
}
