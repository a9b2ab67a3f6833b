/* The work of one device, or of the host: who takes which tests, and when another worker would pay. */
#ifndef GPUC_RUNNER_JOB_QUEUE_H
#define GPUC_RUNNER_JOB_QUEUE_H

#include "src/base/hash.h"
#include "src/report/results.h"

/* Places in a lane's list of jobs. */
typedef struct {
    size_t next, end;
} gpuc_stretch;

typedef struct {
    uint32_t job; /* the result's place in the run */
    uint32_t conditions;
} gpuc_lane_job;

typedef struct {
    gpuc_run_device *device; /* NULL for the host */
    GPUC_LIST(gpuc_lane_job) jobs;
    GPUC_LIST(gpuc_stretch) unclaimed; /* the last is taken first */
    struct {
        GPUC_LIST(gpuc_lane_job) jobs;
        size_t next;
    } fresh, alone;           /* tests that asked for conditions wait here until the rest are done */
    size_t waiting;           /* jobs not yet sent to any worker, apart from those in `alone` */
    size_t ended;             /* tests that ran */
    int64_t busy, start_cost; /* in nanoseconds: of those tests, and of the last worker's start */
    uint32_t losses;          /* workers lost to tests since the device was last seen to work */
    uint32_t false_starts;    /* workers in a row that never got as far as a test */
    bool is_full;             /* there was no room for a further worker */
    gpuc_digest history;      /* the key of its remembered times */
    bool has_history;
} gpuc_lane;

/* Where the suite of the job before `next` ends, or `limit`. */
GPUC_INTERNAL size_t gpuc_lane_suite_end(const gpuc_lane *lane, const gpuc_run *run, size_t next,
                                         size_t limit);
/* Takes whole suites from the front, until it has `wanted` jobs or more. Empty if none is left. */
GPUC_INTERNAL gpuc_stretch gpuc_lane_claim(gpuc_lane *lane, const gpuc_run *run, size_t wanted);
/* Gives back jobs that were claimed and not sent. */
GPUC_INTERNAL void gpuc_lane_release(gpuc_lane *lane, gpuc_stretch *stretch);
/* Queues a job that must wait for its conditions. */
GPUC_INTERNAL void gpuc_lane_defer(gpuc_lane *lane, gpuc_lane_job job);
/* Whether `workers`, whose tests have now run for `running` nanoseconds in all, should get another. */
GPUC_INTERNAL bool gpuc_lane_wants_help(const gpuc_lane *lane, size_t workers, int64_t running);
/* Fails all that has not been claimed. */
GPUC_INTERNAL void gpuc_lane_retire(gpuc_lane *lane, gpuc_run *run, const char *reason);
GPUC_INTERNAL void gpuc_lane_free(gpuc_lane *lane);

#endif
