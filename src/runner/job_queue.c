#include "src/runner/job_queue.h"

#include <string.h>

static gpuc_jobs *gpuc_stack_for(gpuc_job_queue *queue, gpuc_job job)
{
    if (job.conditions & GPUC_DEVICE_ALONE) return &queue->alone;
    return job.conditions & GPUC_FRESH_PROCESS ? &queue->fresh : &queue->ordinary;
}

void gpuc_push_job(gpuc_job_queue *queue, gpuc_job job)
{
    gpuc_jobs *stack = gpuc_stack_for(queue, job);
    *GPUC_PUSH(gpuc_job, *stack) = job;
}

void gpuc_defer_job(gpuc_job_queue *queue, gpuc_job job)
{
    gpuc_jobs *stack = gpuc_stack_for(queue, job);
    *GPUC_PUSH(gpuc_job, *stack) = job;
    memmove(stack->items + 1, stack->items, (stack->count - 1) * sizeof job);
    stack->items[0] = job;
}

void gpuc_move_jobs(gpuc_jobs *from, size_t first, size_t count, gpuc_jobs *to)
{
    for (size_t i = 0; i < count; i++)
        *GPUC_PUSH(gpuc_job, *to) = from->items[first + i];
    if (count) GPUC_REMOVE(gpuc_job, *from, first, count);
}

static bool gpuc_same_suite(const gpuc_run *run, gpuc_job a, gpuc_job b)
{
    const gpuc_run_test *x = run->results.items[a.id].test, *y = run->results.items[b.id].test;
    return x->suite_length == y->suite_length && memcmp(x->name, y->name, x->suite_length) == 0;
}

void gpuc_claim_suites(gpuc_job_queue *queue, const gpuc_run *run, size_t wanted, gpuc_jobs *claim)
{
    gpuc_jobs *jobs = &queue->ordinary;
    size_t first = jobs->count - GPUC_MIN(wanted, jobs->count);
    while (first > 0 && gpuc_same_suite(run, jobs->items[first - 1], jobs->items[first]))
        first--;
    gpuc_move_jobs(jobs, first, jobs->count - first, claim);
}

void gpuc_release_claim(gpuc_job_queue *queue, gpuc_jobs *claim)
{
    for (size_t i = 0; i < claim->count; i++)
        gpuc_push_job(queue, claim->items[i]);
    claim->count = 0;
}
