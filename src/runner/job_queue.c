#include "src/runner/job_queue.h"
#include "src/runner/conclude.h"
#include "src/test/execute.h"

#include <stdlib.h>
#include <string.h>

/* Even a quick start has to compile its programs again. */
#define GPUC_LEAST_START_COST 100000000

static bool gpuc_same_suite(const gpuc_run *run, const gpuc_lane_job *a, const gpuc_lane_job *b)
{
    const gpuc_run_test *x = run->results.items[a->job].test, *y = run->results.items[b->job].test;
    return x->suite_length == y->suite_length && memcmp(x->name, y->name, x->suite_length) == 0;
}

size_t gpuc_lane_suite_end(const gpuc_lane *lane, const gpuc_run *run, size_t next, size_t limit)
{
    while (next < limit && gpuc_same_suite(run, &lane->jobs.items[next - 1], &lane->jobs.items[next]))
        next++;
    return next;
}

gpuc_stretch gpuc_lane_claim(gpuc_lane *lane, const gpuc_run *run, size_t wanted)
{
    gpuc_stretch claimed = {0, 0};
    if (!lane->unclaimed.count) return claimed;
    gpuc_stretch *front = &lane->unclaimed.items[lane->unclaimed.count - 1];
    claimed.next = front->next;
    claimed.end = gpuc_lane_suite_end(lane, run, GPUC_MIN(front->next + wanted, front->end), front->end);
    front->next = claimed.end;
    if (front->next == front->end) lane->unclaimed.count--;
    return claimed;
}

void gpuc_lane_release(gpuc_lane *lane, gpuc_stretch *stretch)
{
    if (stretch->next < stretch->end) *GPUC_PUSH(gpuc_stretch, lane->unclaimed) = *stretch;
    stretch->end = stretch->next;
}

void gpuc_lane_defer(gpuc_lane *lane, gpuc_lane_job job)
{
    if (job.conditions & GPUC_DEVICE_ALONE) {
        *GPUC_PUSH(gpuc_lane_job, lane->alone.jobs) = job;
    } else {
        *GPUC_PUSH(gpuc_lane_job, lane->fresh.jobs) = job;
        lane->waiting++;
    }
}

bool gpuc_lane_wants_help(const gpuc_lane *lane, size_t workers, int64_t running)
{
    if (lane->is_full || !lane->waiting) return false;
    if (lane->fresh.next < lane->fresh.jobs.count) return true; /* that one costs a start in any case */
    /* The first test's compile makes all look slow, so first let the work cost as much as a start would. */
    const double cost = (double)GPUC_MAX(lane->start_cost, GPUC_LEAST_START_COST);
    const double spent = (double)(lane->busy + running), each = spent / (double)(lane->ended + workers);
    return spent > cost * (double)workers && each * (double)lane->waiting > 2 * cost * (double)workers;
}

static void gpuc_fail_jobs(gpuc_run *run, const gpuc_lane_job *jobs, size_t next, size_t end,
                           const char *reason)
{
    for (; next < end; next++) {
        gpuc_result_add(&run->results.items[jobs[next].job], GPUC_VERDICT_FAILED, reason);
        gpuc_conclude(run, &run->results.items[jobs[next].job], NULL);
    }
}

void gpuc_lane_retire(gpuc_lane *lane, gpuc_run *run, const char *reason)
{
    while (lane->unclaimed.count) {
        const gpuc_stretch stretch = lane->unclaimed.items[--lane->unclaimed.count];
        gpuc_fail_jobs(run, lane->jobs.items, stretch.next, stretch.end, reason);
    }
    gpuc_fail_jobs(run, lane->fresh.jobs.items, lane->fresh.next, lane->fresh.jobs.count, reason);
    gpuc_fail_jobs(run, lane->alone.jobs.items, lane->alone.next, lane->alone.jobs.count, reason);
    lane->fresh.next = lane->fresh.jobs.count;
    lane->alone.next = lane->alone.jobs.count;
    lane->waiting = 0;
}

void gpuc_lane_free(gpuc_lane *lane)
{
    free(lane->jobs.items);
    free(lane->unclaimed.items);
    free(lane->fresh.jobs.items);
    free(lane->alone.jobs.items);
}
