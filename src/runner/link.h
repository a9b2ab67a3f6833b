/* The supervisor's end of a worker: its frames, its output and its time limit. */
#ifndef GPUC_RUNNER_LINK_H
#define GPUC_RUNNER_LINK_H

#include "src/os/process.h"
#include "src/runner/options.h"
#include "src/runner/protocol.h"

typedef enum { GPUC_ENDED_BADLY, GPUC_ENDED_WELL, GPUC_ENDED_BY_TIMEOUT, GPUC_ENDED_BY_KILL } gpuc_ending;

typedef struct {
    int64_t since, limit;   /* by gpuc_link_clock; the owner may change them. A limit of 0 is none */
    int64_t heard_at;       /* when the worker last wrote something */
    int64_t discovery_time; /* how long it took to list its driver's devices, if it was asked to */
    gpuc_text text;         /* of the last frame */
    gpuc_child *child;      /* NULL if it could not be started */
    const char *place;      /* the id of the device that it serves, or NULL */

    uint64_t marker;
    gpuc_text stream; /* frames and output, of which the first `parsed` bytes are dealt with */
    size_t parsed;
    gpuc_text output;
    uint64_t dropped;          /* bytes cut from the middle of the output */
    gpuc_text dropped_finding; /* a wrapper's, which may have been among them */
    gpuc_ending ending;
    gpuc_text how_it_ended;
    int64_t killed_at;
    bool text_is_whole, killed, ended, reported_gone, dropped_sanitizer_report;
    bool is_wrapped;
} gpuc_link;

/* Starts a worker; `variant` may be NULL. Never NULL: one that cannot be started is gone at once. */
GPUC_INTERNAL gpuc_link *gpuc_link_start(const gpuc_variant *variant);
/* Sends a command and restarts the time limit. `command` needs no size, hash of cases or marker. */
GPUC_INTERNAL void gpuc_link_send(gpuc_link *link, gpuc_command command, const void *payload, size_t size,
                                  int64_t limit);
/* Waits a short while for any worker to write or end, and reads from them all. */
GPUC_INTERNAL void gpuc_links_wait(void);
/* The next frame, if one has come. GPUC_FRAME_GONE is the last: free the link then. */
GPUC_INTERNAL bool gpuc_link_next(gpuc_link *link, gpuc_frame *frame);
/* Takes what the worker printed before the last frame. Of a flood, only the start and the end are kept. */
GPUC_INTERNAL gpuc_text gpuc_link_take_output(gpuc_link *link);
/* Takes that output and appends it, indented under a heading, if there is any. */
GPUC_INTERNAL void gpuc_link_put_output(gpuc_link *link, gpuc_text *to);
/* Whether that output holds a report. UBSan and TSan carry on after one, and the others can be told to. */
GPUC_INTERNAL bool gpuc_link_has_sanitizer_report(const gpuc_link *link);
/* No frame but GPUC_FRAME_GONE follows. It has this ending, and `how` for its text. */
GPUC_INTERNAL void gpuc_link_kill(gpuc_link *link, gpuc_ending ending, const char *how);
GPUC_INTERNAL void gpuc_link_free(gpuc_link *link);
/* Kills, waits for and frees all the workers that are left. */
GPUC_INTERNAL void gpuc_links_close(void);

/* In nanoseconds. It stands still while the supervisor is stopped or stuck in a write, as workers do. */
GPUC_INTERNAL int64_t gpuc_link_clock(void);
/* The time limit for a worker's start and end, which a short --timeout was not meant for. */
GPUC_INTERNAL int64_t gpuc_start_limit(const gpuc_options *options);

#endif
