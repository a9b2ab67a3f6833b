#include "src/buffer/call.h"

gpuc_span *gpuc_argument_span(const gpuc_running *test, const gpuc_arg *argument)
{
    return argument->kind == GPUC_ARG_BUFFER
               ? (gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, argument->pointer)
               : NULL;
}

bool gpuc_is_in_order(const gpuc_running *test)
{
    return !test->queue->context->more_queues.count || test->launches_waited_for == test->last_launch.number;
}

void gpuc_widen(gpuc_index_run *run, gpuc_index_run other)
{
    if (other.count <= 0) return;
    if (!run->count) *run = other;
    const int64_t end = GPUC_MAX(run->first + run->count, other.first + other.count);
    run->first = GPUC_MIN(run->first, other.first);
    run->count = end - run->first;
}
