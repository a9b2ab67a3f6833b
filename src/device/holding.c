#include "src/device/holding.h"
#include "src/device/helper_kernel.h"
#include "src/os/system.h"

#include <stdlib.h>

struct gpuc_held_launch {
    gpuc_held_launch *next;
    const gpuc_built_kernel *kernel;
    gpuc_launch_desc desc;
};

static gpuc_device_queue *gpuc_queue_in_turn(gpuc_context *context, size_t turn)
{
    const bool is_reversed = context->session->adversity.round == GPUC_ROUND_HIGH;
    return gpuc_queue_at(context, is_reversed ? context->more_queues.count - turn : turn);
}

static void gpuc_run_held_launches(gpuc_device_queue *queue)
{
    /* After this, no launch has to wait for a transfer, so no other thread can come between two. */
    gpuc_await_transfers(queue);
    for (gpuc_held_launch *held; (held = queue->first_held) != NULL; free(held)) {
        const gpuc_launch_argument *arguments = held->desc.arguments;
        bool reached_driver;
        queue->first_held = held->next;
        gpuc_queue_launch(queue, held->kernel, &held->desc, &reached_driver);
        for (size_t i = 0; i < held->desc.argument_count; i++)
            free((void *)(uintptr_t)arguments[i].value);
        free((void *)(uintptr_t)arguments);
    }
    gpuc_finish(queue);
}

static void gpuc_run_queues_in_turn(gpuc_context *context)
{
    for (size_t turn = 0; turn <= context->more_queues.count; turn++) {
        gpuc_device_queue *queue = gpuc_queue_in_turn(context, turn);
        if (queue->first_held) gpuc_run_held_launches(queue);
    }
}

void gpuc_hold_launch(gpuc_device_queue *queue, const gpuc_built_kernel *kernel, const gpuc_launch_desc *desc)
{
    gpuc_launch_argument *arguments = GPUC_NEW(gpuc_launch_argument, desc->argument_count);
    for (size_t i = 0; i < desc->argument_count; i++) {
        arguments[i] = desc->arguments[i];
        if (arguments[i].value) arguments[i].value = gpuc_copy_bytes(arguments[i].value, arguments[i].size);
    }
    gpuc_held_launch *held = GPUC_NEW(gpuc_held_launch, 1);
    held->kernel = kernel;
    held->desc = *desc;
    held->desc.arguments = arguments;
    *(queue->first_held ? &queue->last_held->next : &queue->first_held) = held;
    queue->last_held = held;
    queue->context->run_held = gpuc_run_queues_in_turn;
}

/* The queue is not marked as busy, or gpucheck's own waits would sit the delay out. */
static bool gpuc_queue_spin(gpuc_device_queue *queue, uint32_t steps)
{
    gpuc_context *context = queue->context;
    const gpuc_launch_argument argument = {GPUC_PASS_VALUE, NULL, &steps, sizeof steps};
    const gpuc_launch_desc desc = {1, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, &argument, 1, false, {0, 0, 0}};
    return gpuc_begin_call(context, "delay queue %p", queue->handle) &&
           gpuc_ignore_refusal(context->session, GPUC_CALL_OR_SKIP(context, launch, queue->handle,
                                                                   context->delay.kernel, &desc));
}

void gpuc_prepare_delays(gpuc_session *session)
{
    enum { GPUC_TRIAL_NANOSECONDS = 2000000, GPUC_MOST_DELAYS = 12, GPUC_MOST_DELAY_STEPS = 1 << 26 };
    static const char source[] =
        "kernel void gpuc_delay(uint steps) { for (volatile uint i = 0; i < steps; i++) {} }";
    gpuc_context *context = session->contexts.items[0];
    gpuc_helper_kernel helper;
    if (!gpuc_start_helper_kernel(&helper, context, "gpuc_delay", source, "")) return;
    context->delay.kernel = helper.kernel->handle;
    context->delay.steps = 1024;
    /* One slow run may be due to a compiler or a busy host. */
    for (int slow = 0; slow < 3 && context->delay.steps < GPUC_MOST_DELAY_STEPS;) {
        const int64_t began = gpuc_os_nanoseconds();
        context->queue.busy = true;
        if (!gpuc_queue_spin(&context->queue, context->delay.steps) || !gpuc_finish(&context->queue)) return;
        slow = gpuc_os_nanoseconds() - began > GPUC_TRIAL_NANOSECONDS ? slow + 1 : 0;
        if (!slow) context->delay.steps *= 2;
    }
    context->delay.steps *= 5; /* 10 to 20 ms */
    context->delay.left = GPUC_MOST_DELAYS;
}

/* One kernel for each queue that goes earlier, so that the order holds on a device with one thread too. */
void gpuc_delay_queue(gpuc_device_queue *queue)
{
    gpuc_context *context = queue->context;
    for (size_t turn = 0; context->delay.left && gpuc_queue_in_turn(context, turn) != queue; turn++) {
        context->delay.left--;
        gpuc_queue_spin(queue, context->delay.steps);
    }
}
