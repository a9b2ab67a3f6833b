/* The test that is running: its state, what it owns, and how operations report to it. */
#ifndef GPUC_RUNNING_RUNNING_H
#define GPUC_RUNNING_RUNNING_H

#include "src/device/device.h"
#include "src/running/execution.h"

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
    const gpuc_impl_fixture *fixture;
    void *self;
} gpuc_live_fixture;

/* Why a test is running. Its first run raises rechecks, and reruns settle them in this order. */
typedef enum {
    GPUC_RUN_AS_WRITTEN,
    GPUC_RUN_FOR_POISON,       /* elements passed while they equal their poison */
    GPUC_RUN_FOR_NANS,         /* see src/buffer/nans.h */
    GPUC_RUN_FOR_LASTING_NANS, /* the same, with larger numbers */
    GPUC_RUN_FOR_REUSE,        /* see src/buffer/reuse.h */
    GPUC_RUN_WITHOUT_POISON,   /* for a tool that looks for reads of unwritten memory */
    GPUC_RUN_ADVERSE           /* see src/test/adverse.h */
} gpuc_run_reason;

/* How one run of a test differs from the others. All zeros describe the first. */
typedef struct {
    gpuc_run_reason reason;
    uint32_t trial;      /* counts the reruns for that reason, from 1 */
    bool is_rerun;       /* notes, timings and agreed outputs have been sent already */
    bool flipped;        /* buffers get the other poison */
    uint8_t number_byte; /* if not 0, the guards and poison of reals repeat it, and are numbers, not NaNs */
} gpuc_run_desc;

typedef struct gpuc_reruns gpuc_reruns;
typedef struct gpuc_storage gpuc_storage;

typedef struct {
    const gpuc_execution *execution;
    gpuc_run_desc run;
    gpuc_reruns *reruns;
    gpuc_session *session; /* NULL in a host test */
    gpuc_device_queue *queue;
    uint64_t seed;
    uint64_t random_fills, agreements;

    gpuc_place place;        /* of the operation under way */
    gpuc_place last_place;   /* the last line of the test's own that is known */
    const char *last_native; /* the function that its last GPUC_NATIVE named, or NULL */
    const char *doing;       /* names that operation in a driver's failure: "the launch" */

    uint64_t failures, reported;
    bool muted;               /* failures are counted, but not reported unless they confirm a recheck */
    const char *cause;        /* in an adverse run, what is reported before the first failure */
    gpuc_text *first_failure; /* gets that failure instead, if the run is muted and it is empty */
    bool allows_races;
    bool mixes_types; /* its buffers fit any pointer, as piglit's files and captures need */
    bool checked;     /* the test has made a check or a launch */
    bool has_picture; /* only the first wrong buffer gets one */
    bool skipped, stopped;
    gpuc_outcome outcome;
    gpuc_text *refusal; /* inside GPUC_EXPECT_REFUSED, it gets the first failure in place of the report */

    GPUC_LIST(gpuc_owned) owned;
    GPUC_LIST(gpuc_deferred) deferred;
    GPUC_LIST(gpuc_live_fixture) fixtures;
    GPUC_LIST(gpuc_storage *) storages;
    GPUC_LIST(gpuc_storage *) exposed; /* those whose guards are due for inspection */

    bool has_globals;
    bool is_timing;   /* a run of GPUC_TIMED is on the clock */
    bool native;      /* the test has a vendor's handle, so it can queue work that gpucheck does not see */
    bool has_stalled; /* such work made no progress when it was last waited for */
    uint64_t early_handles; /* given out while gpucheck's own commands waited behind that work */
    gpuc_launch_record last_launch;
    uint64_t launches_waited_for;
    uint32_t early_inspections;
} gpuc_running;

/* Every public function runs between gpuc_enter and gpuc_leave, which hold the lock. A NULL file means the
 * test's own place. It returns NULL, and fails the whole run, if no test is running. */
GPUC_INTERNAL gpuc_running *gpuc_enter(const char *file, int line);
/* The same, for a function that leaves the device alone. It takes only the test's mutex, which an operation
 * gives up inside the driver. So it works in a driver's callback, and while another thread waits. */
GPUC_INTERNAL gpuc_running *gpuc_enter_host(const char *file, int line);
/* As gpuc_enter, but it also returns NULL if the test has stopped or has no device. */
GPUC_INTERNAL gpuc_running *gpuc_enter_device(const char *file, int line, const char *doing);
/* Turns a failure that the session has kept into the test's failure or skip. */
GPUC_INTERNAL void gpuc_leave(void);
/* Whether device operations may go on. Asking stops a host test. */
GPUC_INTERNAL bool gpuc_can_use_device(gpuc_running *test, const char *doing);
/* Whether the test's own work has stopped moving for this long, as behind a user event. */
GPUC_INTERNAL bool gpuc_has_stalled(gpuc_running *test, int64_t milliseconds);
/* The same with a short limit, to ask before a wait that is optional. */
GPUC_INTERNAL bool gpuc_seems_gated(gpuc_running *test);
/* Whether a test that has ended had a native handle, so that the driver may still call it back. */
GPUC_INTERNAL bool gpuc_callbacks_may_come(void);

GPUC_INTERNAL void gpuc_begin_running(gpuc_running *test);
/* Call it with the lock held. It drops all that the test owns, last first. */
GPUC_INTERNAL void gpuc_end_running(gpuc_running *test);

GPUC_INTERNAL void gpuc_emit_data(gpuc_event event, const void *bytes, size_t size);
GPUC_INTERNAL void gpuc_emit(gpuc_event event, const char *text);
/* Puts the place before the text, and indents its later lines. */
GPUC_INTERNAL void gpuc_emit_at(gpuc_event event, gpuc_place place, const char *text);

/* Reports at the place of the operation under way, and returns false. The macros below name its uses. */
GPUC_INTERNAL bool gpuc_tell(gpuc_running *test, gpuc_event event, const char *format, ...) GPUC_PRINTF(3, 4);
#define gpuc_note(test, ...) gpuc_tell(test, GPUC_EVENT_NOTE, __VA_ARGS__)
#define gpuc_fail(test, ...) gpuc_tell(test, GPUC_EVENT_FAILURE, __VA_ARGS__)
/* After these two, the test's operations do nothing. gpuc_stop fails it for a mistake in the test itself or
 * in its files, which no baseline excuses. */
#define gpuc_skip(test, ...) gpuc_tell(test, GPUC_EVENT_SKIP, __VA_ARGS__)
#define gpuc_stop(test, ...) gpuc_tell(test, GPUC_EVENT_BROKEN_SETUP, __VA_ARGS__)
/* gpuc_stop for a caller that has not entered. It takes a file and a line in place of the test. */
#define gpuc_stop_at(...) gpuc_impl_say(GPUC_IMPL_MISTAKE, __VA_ARGS__)
/* Returns the string itself; or "" for NULL, which stops the test. */
GPUC_INTERNAL const char *gpuc_given_string(gpuc_running *test, const char *string, const char *what);

/* Makes the object last until the test ends, and returns its handle. That is a number that no other test
 * gets, so a handle that was kept from an earlier test is refused. */
GPUC_INTERNAL void *gpuc_own(gpuc_running *test, gpuc_owned_kind kind, void *object, void (*drop)(void *));
/* NULL if the handle is not one of this test's. */
GPUC_INTERNAL void *gpuc_peek_owned(const gpuc_running *test, gpuc_owned_kind kind, const void *handle);
/* The same, but NULL also stops the test. */
GPUC_INTERNAL void *gpuc_find_owned(gpuc_running *test, gpuc_owned_kind kind, const void *handle,
                                    const char *text);
/* Drops the object before the test ends. */
GPUC_INTERNAL void gpuc_drop_owned(gpuc_running *test, const void *handle);
/* Zeroed memory that lasts until the test ends. */
GPUC_INTERNAL void *gpuc_own_memory(gpuc_running *test, size_t bytes);

/* Appends one of the arguments in a macro's text, counting from 0. */
GPUC_INTERNAL void gpuc_put_argument(gpuc_text *to, const char *arguments, size_t index);
/* Appends "launch 2, of scale at blas.c:15" */
GPUC_INTERNAL void gpuc_put_launch(gpuc_text *to, const gpuc_launch_record *launch);

#endif
