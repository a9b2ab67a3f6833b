/* One worker in the service of a lane: what it was asked, and what its answers mean for the results. */
#ifndef GPUC_RUNNER_WORKER_SLOT_H
#define GPUC_RUNNER_WORKER_SLOT_H

#include "src/runner/job_queue.h"
#include "src/runner/link.h"
#include "src/runner/outputs.h"

typedef enum {
    GPUC_SEAT_STARTING,
    GPUC_SEAT_QUEUED, /* it got no context, and waits for its turn on the device */
    GPUC_SEAT_CHECKING,
    GPUC_SEAT_IDLE,
    GPUC_SEAT_RUNNING,
    GPUC_SEAT_LEAVING,
    GPUC_SEAT_EMPTY
} gpuc_seat_state;

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_lane *lane;
    gpuc_link *link;
    gpuc_seat_state state;
    gpuc_stretch claim;  /* its `next` is the running job */
    size_t sent;         /* of the claim's first jobs, how many the worker has */
    gpuc_lane_job extra; /* a deferred job, which runs outside any claim */
    bool has_extra;
    size_t batch_size, batch_ended;
    int64_t head_start;  /* what its start cost before it came to this seat */
    bool is_helper;      /* the lane had a worker already */
    bool had_rival;      /* another worker may have held its GPU as it asked for a context */
    int64_t alone_since; /* the last time that it had one */
    bool is_used, is_on_detour, is_probing, said_goodbye;
    gpuc_kept_outputs outputs; /* of the running job */
    gpuc_text trouble;         /* why its start or its health check failed */
} gpuc_seat;

/* Takes over the link, whose worker may have the driver open already. */
GPUC_INTERNAL void gpuc_seat_open(gpuc_seat *seat, gpuc_link *link);
/* These three need an idle seat. This one sends the first jobs of its claim. */
GPUC_INTERNAL void gpuc_seat_run_claim(gpuc_seat *seat);
GPUC_INTERNAL void gpuc_seat_run_extra(gpuc_seat *seat, gpuc_lane_job job);
GPUC_INTERNAL void gpuc_seat_dismiss(gpuc_seat *seat);
/* Kills a worker that has no job, where its way of ending would say nothing new. */
GPUC_INTERNAL void gpuc_seat_evict(gpuc_seat *seat);
/* Acts on all that the worker has said. An empty seat has given back its work and freed its link; its
 * `trouble` is the owner's to free. */
GPUC_INTERNAL void gpuc_seat_hear(gpuc_seat *seat);

/* What an event means for the result of the test that caused it. */
GPUC_INTERNAL void gpuc_record_event(gpuc_test_result *result, gpuc_event event, const char *text,
                                     size_t size);

#endif
