/* The supervisor's end of a worker: its frames, its output and its time limit. */
#ifndef GPUC_RUNNER_LINK_H
#define GPUC_RUNNER_LINK_H

#include "src/os/process.h"
#include "src/runner/options.h"
#include "src/runner/protocol.h"

typedef enum { GPUC_LEFT_WELL, GPUC_LEFT_BADLY, GPUC_LEFT_TIMED_OUT, GPUC_LEFT_KILLED } gpuc_departure;

typedef struct {
    int64_t since, limit;   /* by gpuc_link_clock; its owner sets them. A limit of 0 is none */
    gpuc_text text;         /* of the last frame */
    gpuc_text start_output; /* its owner's record of what came before the first test */

    gpuc_child *child; /* NULL if it could not be started */
    uint64_t mark;
    gpuc_text heard, output, ending;
    size_t parsed;
    uint64_t dropped;
    int64_t killed_at;
    bool text_is_whole, killed, ended, said_so, dropped_report;
    gpuc_departure departure;
} gpuc_link;

/* Never NULL: a worker that cannot be started is gone at once. */
GPUC_INTERNAL gpuc_link *gpuc_link_start(void);
/* Starts the time limit anew. `command` needs no mark, hash or size. */
GPUC_INTERNAL void gpuc_link_send(gpuc_link *link, gpuc_command command, const void *payload, size_t size,
                                  int64_t limit);
/* Waits a short while for news from any worker. */
GPUC_INTERNAL void gpuc_links_wait(void);
/* The next frame, if one has come. GPUC_FRAME_GONE is the last: free the link then. */
GPUC_INTERNAL bool gpuc_link_next(gpuc_link *link, gpuc_frame *frame);
/* Moves out what it printed before the last frame: the start and the end, if there was a flood. */
GPUC_INTERNAL gpuc_text gpuc_link_take_output(gpuc_link *link);
/* Appends that output, indented under a heading, if there is any. */
GPUC_INTERNAL void gpuc_link_put_output(gpuc_link *link, gpuc_text *to);
/* Whether that output holds a report. UBSan and TSan carry on after one, and the others can be told to. */
GPUC_INTERNAL bool gpuc_link_has_sanitizer_report(const gpuc_link *link);
/* No frame but GPUC_FRAME_GONE follows. */
GPUC_INTERNAL void gpuc_link_kill(gpuc_link *link);
/* The same, but it counts as a bad end, told by `how`. */
GPUC_INTERNAL void gpuc_link_abort(gpuc_link *link, const char *how);
GPUC_INTERNAL void gpuc_link_free(gpuc_link *link);
/* Kills, waits for and frees all that are left. */
GPUC_INTERNAL void gpuc_links_close(void);

/* In nanoseconds. It stands still while the supervisor is stopped or stuck in a write, when workers are too.
 */
GPUC_INTERNAL int64_t gpuc_link_clock(void);
/* For a worker's start and end, which a short --timeout was not meant for. */
GPUC_INTERNAL int64_t gpuc_start_limit(const gpuc_options *options);

#endif
