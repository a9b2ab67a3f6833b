/* The results of a run, which are all that the reports know of it. */
#ifndef GPUC_REPORT_RESULTS_H
#define GPUC_REPORT_RESULTS_H

#include "include/backend.h"
#include "src/base/memory.h"
#include "src/base/text.h"
#include "src/os/file.h"

/* Where a result has reasons for several of these, the later one is its verdict. */
typedef enum {
    GPUC_VERDICT_NOT_RUN, /* not yet, or the run was cut short */
    GPUC_VERDICT_PASSED,
    GPUC_VERDICT_FLAKY, /* it failed, and a retry did not */
    GPUC_VERDICT_KNOWN, /* it failed as a baseline or a flakes file allows */
    GPUC_VERDICT_SKIPPED,
    GPUC_VERDICT_FAILED,
    GPUC_VERDICT_CRASHED, /* or it ended its process */
    GPUC_VERDICT_TIMED_OUT,
    GPUC_VERDICT_COUNT
} gpuc_test_verdict;

typedef struct {
    size_t of[GPUC_VERDICT_COUNT];
} gpuc_verdict_counts;

enum { GPUC_EXIT_PASSED = 0, GPUC_EXIT_FAILED = 1, GPUC_EXIT_REFUSED = 2, GPUC_EXIT_NOTHING_RAN = 77 };

/* How the workers of a driver are started. All zeros mean in the usual way. */
typedef struct {
    const char *label;    /* tells its devices from the same ones started in another way; or NULL */
    const char *library;  /* in place of the vendor's; or NULL */
    const char *tool;     /* the label of the tool of --sanitize that they run under; or NULL */
    gpuc_names variables; /* "NAME=value" */
    gpuc_names wrapper;   /* the words of a command that runs each worker */
} gpuc_variant;

/* A driver that was tried. */
typedef struct {
    const char *backend;
    size_t backend_index;
    char *name;         /* from list_drivers, or NULL */
    gpuc_status status; /* GPUC_ABSENT if it has no device */
    gpuc_text log;      /* why it is absent or broken */
    gpuc_variant variant;
} gpuc_run_driver;

typedef struct gpuc_test_result gpuc_test_result;

/* One bit of `named_by` is shared by all the tools, so that one of them must pass some test. */
#define GPUC_NAMED_BY_SANITIZE (UINT32_C(1) << 31)

typedef struct {
    gpuc_device_info info; /* without what describe_features adds */
    size_t driver;         /* in the run's list */
    uint32_t index;        /* within that driver */
    bool selected;
    gpuc_verdict_counts counts;
    uint32_t named_by; /* a bit for each part of --device that chose it */
    gpuc_variant variant;
    void (*judge)(gpuc_test_result *result); /* may change a result before the baseline sees it; or NULL */
} gpuc_run_device;

typedef struct gpuc_voter gpuc_voter;
typedef struct gpuc_recapture gpuc_recapture;
typedef struct gpuc_size_search gpuc_size_search;

typedef struct {
    const char *name; /* "suite.name" */
    size_t suite_length;
    const char *file;
    int line;
    bool host_only;
    size_t case_index;
    const char *operand;     /* the end of its replay line, quoted and after a space; or NULL */
    gpuc_test_result *first; /* of its results */
} gpuc_run_test;

typedef struct {
    gpuc_test_verdict verdict; /* that it is a reason for; GPUC_VERDICT_NOT_RUN for a note */
    char *text;                /* any bytes; later lines may be indented; no last newline */
} gpuc_result_message;

/* One test on one device, once. */
struct gpuc_test_result {
    const gpuc_run_test *test;
    gpuc_run_device *device; /* NULL for a host test, and for a test skipped for want of any device */
    gpuc_test_result *next;  /* of the same test */
    gpuc_test_verdict verdict;
    gpuc_test_verdict observed;         /* how its last attempt ended, whatever was expected */
    gpuc_test_verdict expected;         /* by a baseline's row, if any; GPUC_VERDICT_KNOWN for any failure */
    gpuc_test_verdict first_failure;    /* of an attempt that was retried */
    const char *expected_by, *flaky_by; /* "file:line", or NULL */
    char *first_report;                 /* of that attempt */
    char *replay;                       /* its replay line, if it was read from JSON or has drawn sizes */
    char *replay_devices;               /* the --device of its replay line, if that needs more than its own */
    char *capture;                      /* what a run for --capture last said */
    gpuc_voter *voter;                  /* while it waits for a vote among devices */
    gpuc_recapture *recapture;          /* while it runs again for --capture */
    gpuc_size_search *search;           /* while its sizes are drawn or shrunk */
    uint64_t shape;                     /* its drawn sizes: see gpuc_drawn_axis */
    bool finished;
    bool has_broken_setup; /* the test or its files are at fault, which no baseline excuses */
    uint32_t attempts;
    uint32_t lost_detours; /* attempts that a crash in the cache's own work cut short; they do not count */
    uint32_t repetition;   /* from 0 */
    uint64_t seed;         /* the --seed that replays it */
    int64_t nanoseconds;
    GPUC_LIST(gpuc_result_message) messages;
    size_t messages_left_out;
    gpuc_names timings; /* last first; each item is a gpuc_timing, with its name right after it */
    /* Standard output and error, any bytes. A pass's is dropped once it has been reported. */
    gpuc_text output;
    /* Further members for its JSON object, each after a comma, with no bare '<'. A merge keeps them. */
    gpuc_text members;
};

typedef struct {
    uint32_t index, count; /* from 0; a count of 0 means no sharding */
} gpuc_shard;

typedef struct gpuc_run gpuc_run;
typedef struct gpuc_report_file gpuc_report_file;

/* The report on standard output. Each function adds to the console's text, which the run then prints. */
typedef struct {
    /* The devices are known, and the results are laid out. */
    void (*begin)(const gpuc_run *run);
    /* Each finished result, in the order of the run's list whatever the order of finishing. */
    void (*result)(const gpuc_run *run, const gpuc_test_result *result);
    /* The runner is about to wait. This one may be NULL. */
    void (*progress)(const gpuc_run *run);
    void (*end)(const gpuc_run *run);
} gpuc_reporter;

struct gpuc_run {
    const char *program;
    gpuc_text replay_flags; /* quoted, each after a space */
    gpuc_text variables;    /* the variables that set an option, in the same form */
    /* Appends, in that form, those that bear on this backend's drivers, or on any for NULL. May be NULL. */
    void (*put_settings)(gpuc_text *to, const char *backend);
    const char *filter; /* NULL for all */
    gpuc_shard shard;
    uint64_t selection; /* a hash of the filtered tests' names, in all shards */
    uint64_t build;     /* a hash of the program and its test files, or 0 */
    int64_t date;       /* of its start, in seconds since 1970 */
    uint64_t seed;
    uint32_t repetitions;
    GPUC_LIST(gpuc_run_driver) drivers;
    GPUC_LIST(gpuc_run_device) devices;
    GPUC_LIST(gpuc_run_test) tests;          /* the selected ones */
    GPUC_LIST(gpuc_test_result) results;     /* by repetition, then test, then device */
    GPUC_LIST(char *) errors;                /* what fails the run and belongs to no test */
    GPUC_LIST(gpuc_report_file) files;       /* the reports to write at the end */
    const gpuc_reporter *reporter;           /* NULL in a run that only lists its tests */
    gpuc_verdict_counts counts, host_counts; /* of finished results */
    GPUC_LIST(gpuc_test_result *) redrawn;   /* results that are to run again, at other sizes */
    size_t drawn_voters;                     /* results that may do so after a vote, for which they wait */
    size_t finished, reported;
    int64_t started, nanoseconds;
    bool empty_shard, lacks_device, refused, is_over;
    int interruption; /* its exit code, or 0 */
};

/* In lower case: "timed out". */
GPUC_INTERNAL const char *gpuc_verdict_word(gpuc_test_verdict verdict);
/* Its device's id, or "host", or "no device". */
GPUC_INTERNAL const char *gpuc_result_place(const gpuc_test_result *result);
/* "none" if it has none. */
GPUC_INTERNAL const char *gpuc_label_of(const gpuc_run_device *device);
/* Appends its library and its variables, with `before` in front of each. */
GPUC_INTERNAL void gpuc_put_variant(gpuc_text *to, const char *before, const gpuc_variant *variant);
/* Failed, crashed and timed out together. */
GPUC_INTERNAL size_t gpuc_count_failures(const gpuc_verdict_counts *counts);
/* Copies the text, and raises the result's verdict to `verdict`. */
GPUC_INTERNAL void gpuc_result_add(gpuc_test_result *result, gpuc_test_verdict verdict, const char *text);
/* The same, and the message is kept however many there are. */
GPUC_INTERNAL void gpuc_result_say(gpuc_test_result *result, gpuc_test_verdict verdict, const char *format,
                                   ...) GPUC_PRINTF(3, 4);
/* Forgets the verdict, messages and output of an attempt that does not count. */
GPUC_INTERNAL void gpuc_result_reset(gpuc_test_result *result);
/* Whether a baseline's row that expects the second verdict describes the first. */
GPUC_INTERNAL bool gpuc_verdict_meets(gpuc_test_verdict observed, gpuc_test_verdict expected);
/* Whether it failed in a way that a baseline or a flakes file allows. */
GPUC_INTERNAL bool gpuc_result_is_excused(const gpuc_test_result *result);
/* Appends the command that runs it again. */
GPUC_INTERNAL void gpuc_result_replay(const gpuc_run *run, const gpuc_test_result *result, gpuc_text *line);

GPUC_INTERNAL void gpuc_run_error(gpuc_run *run, const char *format, ...) GPUC_PRINTF(2, 3);
/* Chains each test's results, once they are all in the list. */
GPUC_INTERNAL void gpuc_run_link_results(gpuc_run *run);
GPUC_INTERNAL void gpuc_run_begin(gpuc_run *run);
/* Gives the result its final verdict, and counts it. With no failure or skip it is a pass; a failed earlier
 * attempt, a baseline or a flakes file may then change the verdict. */
GPUC_INTERNAL void gpuc_run_finish_result(gpuc_run *run, gpuc_test_result *result);
/* Counts a result whose verdict is final, and reports all the results that no longer wait for an earlier one.
 */
GPUC_INTERNAL void gpuc_run_count_result(gpuc_run *run, gpuc_test_result *result);
/* Prints what is waiting, with a progress line on a terminal. */
GPUC_INTERNAL void gpuc_run_progress(gpuc_run *run);
/* Reports what is left, and ends each report. Results that never finished fail the run. */
GPUC_INTERNAL void gpuc_run_end(gpuc_run *run);
/* Only ends each report. */
GPUC_INTERNAL void gpuc_run_end_reports(gpuc_run *run);
/* Whether a part of --device chose it, and no test passed on any device that this part chose. */
GPUC_INTERNAL bool gpuc_is_idle_device(const gpuc_run *run, const gpuc_run_device *device);
GPUC_INTERNAL int gpuc_run_exit_code(const gpuc_run *run);

#endif
