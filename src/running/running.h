/* The test that is running: its state, what it owns, and how operations report to it. */
#ifndef GPUC_RUNNING_RUNNING_H
#define GPUC_RUNNING_RUNNING_H

#include "src/device/device.h"
#include "src/running/execution.h"
#include "src/verify/compare.h"

typedef struct {
    const char *file;
    int line;
} gpuc_place;

typedef struct {
    uint64_t number; /* from 1 within the test; 0 for none */
    const char *kernel;
    gpuc_place place;
    bool shares_local_memory;
} gpuc_launch_record;

typedef enum {
    GPUC_OWNED_BUFFER,
    GPUC_OWNED_KERNEL,
    GPUC_OWNED_QUEUE,
    GPUC_OWNED_STREAM,
    GPUC_OWNED_TIMER,
    GPUC_OWNED_OTHER
} gpuc_owned_kind;

typedef struct {
    gpuc_owned_kind kind;
    void *object;
    void (*drop)(void *object); /* or NULL */
} gpuc_owned;

typedef struct {
    void (*function)(void *);
    void *pointer;
} gpuc_deferred;

typedef struct {
    const gpuc_fixture *fixture;
    void *self;
} gpuc_live_fixture;

typedef struct gpuc_rechecks gpuc_rechecks;
typedef struct gpuc_storage gpuc_storage;

typedef struct {
    const gpuc_execution *execution;
    gpuc_session *session; /* NULL in a host test */
    gpuc_device_queue *queue;
    uint64_t seed;
    uint64_t random_fills, agreements;

    gpuc_place place;  /* of the operation under way */
    const char *doing; /* "the launch", for a driver's failure in it */

    uint64_t failures, reported; /* a muted failure is not reported */
    bool checked;
    bool skipped;
    bool stopped;
    bool used_fresh_process;
    gpuc_outcome outcome;

    bool is_rerun;    /* see doubts.h */
    bool flipped;     /* it has the other poison */
    bool has_picture; /* only the first wrong buffer gets one */
    bool muted; /* it only looks for unwritten elements: an earlier run failed, or had the process fresh */
    gpuc_rechecks *rechecks;

    GPUC_LIST(gpuc_owned) owned;
    GPUC_LIST(gpuc_deferred) deferred;
    GPUC_LIST(gpuc_live_fixture) fixtures;
    GPUC_LIST(gpuc_storage *) storages;
    GPUC_LIST(gpuc_storage *) exposed; /* those whose guards are due for inspection */

    bool has_globals;
    bool is_timing; /* a run of GPUC_TIMED is on the clock */
    bool native;    /* the test can reach the device behind our back */
    gpuc_launch_record last_launch;
    uint64_t launches_waited_for;
    uint32_t early_inspections;
} gpuc_running;

/* Every public function runs between one of these and gpuc_leave, which hold the lock. A NULL file means the
 * test's own place. NULL if no test is running, which fails the run. */
GPUC_INTERNAL gpuc_running *gpuc_enter(const char *file, int line);
/* Also NULL if the test has stopped, or has no device. */
GPUC_INTERNAL gpuc_running *gpuc_enter_device(const char *file, int line, const char *doing);
/* Turns a failure that the session has kept into the test's failure or skip. */
GPUC_INTERNAL void gpuc_leave(void);

GPUC_INTERNAL void gpuc_begin_running(gpuc_running *test);
/* With the lock held. Drops all that the test owns, last first. */
GPUC_INTERNAL void gpuc_end_running(gpuc_running *test);

/* Whether device operations may go on. In a host test it is a failure to ask. */
GPUC_INTERNAL bool gpuc_can_use_device(gpuc_running *test, const char *doing);

GPUC_INTERNAL void gpuc_emit_data(gpuc_event event, const void *bytes, size_t size);
GPUC_INTERNAL void gpuc_emit(gpuc_event event, const char *text);
/* Puts the operation's place before the text, and indents its later lines. */
GPUC_INTERNAL void gpuc_emit_at(gpuc_event event, gpuc_place place, const char *text);
/* A rerun does not repeat the note. */
GPUC_INTERNAL void gpuc_note(const gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL void gpuc_fail(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);
/* Fails for a mistake in the test or its files, which no baseline excuses. Later operations do nothing.
 * Returns false. */
GPUC_INTERNAL bool gpuc_stop(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);
/* The same for a caller that has not entered. */
GPUC_INTERNAL void gpuc_stop_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
/* The string itself; or "" for NULL, which stops the test. */
GPUC_INTERNAL const char *gpuc_given_string(gpuc_running *test, const char *string, const char *what);
/* Returns false. */
GPUC_INTERNAL bool gpuc_skip(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);

/* A handle is a number that no other test gets, so one kept from an earlier test is noticed, not followed. */
GPUC_INTERNAL void *gpuc_own(gpuc_running *test, gpuc_owned_kind kind, void *object, void (*drop)(void *));
/* NULL if the handle is not one of this test's. */
GPUC_INTERNAL void *gpuc_peek_owned(const gpuc_running *test, gpuc_owned_kind kind, const void *handle);
/* The same, but NULL also stops the test. */
GPUC_INTERNAL void *gpuc_find_owned(gpuc_running *test, gpuc_owned_kind kind, const void *handle,
                                    const char *text);
GPUC_INTERNAL void gpuc_drop_owned(gpuc_running *test, const void *handle);
/* Zeroed memory that lasts until the test ends. */
GPUC_INTERNAL void *gpuc_own_memory(gpuc_running *test, size_t bytes);

/* Appends one of the arguments in a macro's text, counting from 0. */
GPUC_INTERNAL void gpuc_put_argument(gpuc_text *to, const char *arguments, size_t index);
/* "launch 2, of scale at blas.c:15" */
GPUC_INTERNAL void gpuc_put_launch(gpuc_text *to, const gpuc_launch_record *launch);

#endif
