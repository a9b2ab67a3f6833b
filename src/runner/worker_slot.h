/* One worker that serves a job queue: what it was asked, and what its answers mean for the results. */
#ifndef GPUC_RUNNER_WORKER_SLOT_H
#define GPUC_RUNNER_WORKER_SLOT_H

#include "src/runner/job_queue.h"
#include "src/runner/link.h"
#include "src/runner/outputs.h"

typedef enum {
    GPUC_WORKER_STARTING,
    GPUC_WORKER_BLOCKED, /* it got no context, and waits for its turn on the device */
    GPUC_WORKER_CHECKING,
    GPUC_WORKER_IDLE,
    GPUC_WORKER_RUNNING,
    GPUC_WORKER_STOPPING,
    GPUC_WORKER_GONE
} gpuc_worker_state;

/* What is known of the running job's adverse runs. */
typedef struct {
    bool has_begun;
    bool had_failed;            /* when output was last taken */
    gpuc_adverse_notice notice; /* the last one */
    gpuc_text cause;
    int64_t usual_limit, ample_time; /* the test's time limit; and far more than it took as written */
} gpuc_adverse_watch;

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_job_queue *queue;
    gpuc_link *link;
    gpuc_worker_state state;
    gpuc_jobs claim; /* the jobs that it has taken from the queue; the top one is running */
    size_t sent;     /* how many of those, from the top, the worker has been sent */
    size_t batch_size, batch_ended;
    bool is_further;     /* the queue had a worker already */
    bool had_rival;      /* another worker may have held its GPU as it asked for a context */
    int64_t alone_since; /* the last time that it had a rival */
    int64_t compile_began, limit_before_compile;
    bool is_used, is_on_detour, is_probing, confirmed_quit;
    gpuc_kept_outputs outputs; /* of the running job */
    gpuc_adverse_watch adverse;
    gpuc_text start_output; /* what it printed before its first test */
    gpuc_text trouble;      /* why its start or its health check failed */
} gpuc_worker_slot;

/* Asks the worker to open the queue's device. It may have the driver open already. */
GPUC_INTERNAL void gpuc_slot_start(gpuc_worker_slot *slot);
/* Sends an idle worker a batch from the top of its claim. */
GPUC_INTERNAL void gpuc_slot_run_batch(gpuc_worker_slot *slot);
/* Asks an idle worker to shut down. */
GPUC_INTERNAL void gpuc_slot_quit(gpuc_worker_slot *slot);
/* Kills a worker that has no job, when a proper shutdown would show nothing new. */
GPUC_INTERNAL void gpuc_slot_kill(gpuc_worker_slot *slot);
/* Acts on all that the worker has sent. One that is gone has given its claim back, and its link is freed. */
GPUC_INTERNAL void gpuc_slot_read(gpuc_worker_slot *slot);

#endif
