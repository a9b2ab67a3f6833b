/* What the runner asks for when it runs a test, and what it hears back. */
#ifndef GPUC_RUNNING_EXECUTION_H
#define GPUC_RUNNING_EXECUTION_H

#include "include/checks.h"
#include "src/device/session.h"
#include "src/running/registry.h"

typedef enum {
    /* A failure reads "scale.c:16: y: ...", then lines of detail indented by two, with no last newline. */
    GPUC_EVENT_FAILURE = GPUC_IMPL_FAILURE,
    GPUC_EVENT_BROKEN_SETUP = GPUC_IMPL_MISTAKE, /* a failure for which the test or its files are at fault */
    GPUC_EVENT_SKIP = GPUC_IMPL_SKIP,            /* the reason. A failure, earlier or later, outranks it */
    GPUC_EVENT_NOTE = GPUC_IMPL_NOTE,
    /* Of the first wrong buffer, in the terms of docs/reports.md: lines for buffer, unit and cells, then one
     * of numbers: count, columns, width, cell_rows, cell_columns, sampled, unmeasured, and the histogram. */
    GPUC_EVENT_PICTURE,
    GPUC_EVENT_TIME_LIMIT, /* an int64_t: the test's own, in milliseconds; or no bytes as a rerun starts */
    GPUC_EVENT_TIMING,     /* as a test ends: a gpuc_timing, then its name with a NUL */
    GPUC_EVENT_CAPTURE,    /* a note that takes the place of the last one of its kind */
    GPUC_EVENT_PROBING,    /* the test has passed and now runs on probes, so a crash or hang is excused */
    GPUC_EVENT_ADVERSE,    /* a gpuc_adverse_notice, then its cause if decisive, or else any failure so far */
    GPUC_EVENT_STRAY,      /* a check or operation made while no test ran: it fails the run */
    /* GPUC_EXPECT_AGREE sends a buffer to the runner in these. */
    GPUC_EVENT_OUTPUT_START,  /* a gpuc_output, then "file:line: " and the buffer's name, each with a NUL */
    GPUC_EVENT_OUTPUT_VALUES, /* its next elements: about GPUC_OUTPUT_WINDOW bytes */
    GPUC_EVENT_OUTPUT_VOID    /* a uint64_t: the number of an output that holds poison, and does not count */
} gpuc_event;

/* The listener hears each event at once, one call at a time, on the thread that caused it. A NUL follows the
 * bytes of a text. */
GPUC_INTERNAL void gpuc_set_listener(void (*listener)(gpuc_event event, const char *bytes, size_t size));

typedef enum {
    GPUC_FRESH_PROCESS = 1 << 0,   /* no test has run in this process, and none will after it */
    GPUC_DEVICE_ALONE = 1 << 1,    /* no other test runs on this device meanwhile */
    GPUC_RECORDING = 1 << 2,       /* the test has failed, and runs again for --capture */
    GPUC_RECORDING_AHEAD = 1 << 3, /* it crashed or hung, so each launch is captured before it is made */
    GPUC_UNSUPERVISED = 1 << 4     /* a crash would end the whole run */
} gpuc_condition;

#define GPUC_UNSETTLED_REUSE                                                                                \
    "a launch left a checked buffer as it was, and gpucheck could not tell whether it wrote there; unless " \
    "the kernel works in place, call gpuc_poison before that launch"

#define GPUC_OUTPUT_WINDOW ((size_t)1 << 20)

typedef struct {
    gpuc_element element;
    gpuc_tolerance tolerance;
    int64_t count, columns;
    uint64_t number; /* from 0 within the test */
} gpuc_output;

typedef enum {
    GPUC_RUN_PASSED, /* or it has not ended yet */
    GPUC_RUN_FAILED,
    GPUC_RUN_CRASHED,
    GPUC_RUN_TIMED_OUT,
    GPUC_RUN_MISALIGNED, /* as the device says */
    GPUC_RUN_TOUCHED_FENCE
} gpuc_run_ending;

/* How far a test's adverse runs have come: see src/test/adverse.h. It starts as zeros. */
typedef struct {
    uint8_t round, stage, buffer;
    uint8_t ending;    /* a gpuc_run_ending */
    uint8_t alignment; /* a gpuc_fenced_alignment */
    uint8_t has_touched_fence, keeps_group_order;
} gpuc_adverse_step;

/* Sent as an adverse run starts, and again with its ending if that costs the worker. */
typedef struct {
    gpuc_adverse_step step;
    bool is_decisive; /* a crash or a time-out fails the test; otherwise a new worker goes on from the step */
    bool may_hang;    /* a sound kernel may never end in this run, so it gets little time */
} gpuc_adverse_notice;

typedef struct gpuc_recorder gpuc_recorder;

typedef struct {
    const gpuc_case *test_case;
    gpuc_session *session; /* NULL for a host test */
    uint64_t seed;
    uint32_t conditions;           /* the gpuc_condition bits that hold */
    const char *save_folder;       /* for buffers that fail, or NULL */
    const gpuc_recorder *recorder; /* or NULL */
    gpuc_adverse_step step;        /* at which the last worker was lost */
    uint64_t shape;                /* see gpuc_drawn_axis */
} gpuc_execution;

/* The verdict is in the events: with no failure, no skip and nothing unmet, the case passed. */
typedef struct {
    uint32_t unmet;    /* it stopped for want of these conditions: run it again with them, unless it failed */
    bool spent_worker; /* the process or the device can no longer be trusted, or the test had it fresh */
} gpuc_outcome;

#endif
