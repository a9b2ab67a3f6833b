/* The jobs that wait for one device, or for the host. */
#ifndef GPUC_RUNNER_JOB_QUEUE_H
#define GPUC_RUNNER_JOB_QUEUE_H

#include "src/runner/protocol.h"

/* A stack: its last item runs first. */
typedef GPUC_LIST(gpuc_job) gpuc_jobs;

typedef struct {
    gpuc_run_device *device;  /* NULL for the host */
    gpuc_jobs ordinary;       /* these run first */
    gpuc_jobs fresh, alone;   /* these need a new process, or the device to themselves */
    size_t ended;             /* how many jobs have run */
    int64_t busy, start_cost; /* in nanoseconds: the time of those jobs, and of the last worker's start */
    uint32_t losses;          /* workers lost to tests since the device was last seen to work */
    uint32_t failed_starts;   /* workers in a row that never got as far as a test */
    bool is_full;             /* there was no room for a further worker */
} gpuc_job_queue;

/* Both add the job to the stack that its conditions call for: to run first, or to run last. */
GPUC_INTERNAL void gpuc_push_job(gpuc_job_queue *queue, gpuc_job job);
GPUC_INTERNAL void gpuc_defer_job(gpuc_job_queue *queue, gpuc_job job);
/* Moves `count` jobs, from index `first` on, to the top of another stack. */
GPUC_INTERNAL void gpuc_move_jobs(gpuc_jobs *from, size_t first, size_t count, gpuc_jobs *to);
/* Moves whole suites of ordinary jobs to `claim`: at least `wanted` jobs, or all that are left. */
GPUC_INTERNAL void gpuc_claim_suites(gpuc_job_queue *queue, const gpuc_run *run, size_t wanted,
                                     gpuc_jobs *claim);
/* Moves all the jobs of `claim` back to the front of the queue. */
GPUC_INTERNAL void gpuc_release_claim(gpuc_job_queue *queue, gpuc_jobs *claim);

#endif
