/* Flags and their variables. To add one, add a member here and a row to the table in options.c. */
#ifndef GPUC_RUNNER_OPTIONS_H
#define GPUC_RUNNER_OPTIONS_H

#include "src/compile/store.h"
#include "src/device/session.h"
#include "src/report/console.h"

#define GPUC_LABEL_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_.-"
/* A worker is told its driver's library in this variable. */
#define GPUC_LIBRARY_VARIABLE "GPUCHECK_WORKER_LIBRARY"

typedef GPUC_LIST(const char *) gpuc_option_values;

typedef struct {
    gpuc_option_values filters, devices;
    const char *filter, *device; /* those lists, joined; NULL for all */
    const char *save_failures, *capture;
    gpuc_shard shard;
    bool list, list_devices, help, version;
    uint32_t jobs;   /* 0: one for each processor or device */
    int64_t timeout; /* in nanoseconds; 0 for none */
    uint64_t seed;
    uint32_t repeat;
    uint32_t draws;
    const char *sizes; /* "m=3,n=17", or NULL */
    bool shuffle, isolate, in_process, validate, verbose, each_failure, sanitize;
    gpuc_cache_desc cache;
    gpuc_color_choice color;
    gpuc_session_options session;
    gpuc_option_values plugins, libraries, sets, operands;
    uint32_t retries;
    bool spread, fail_fast, allow_no_device, tap;
    const char *junit, *json, *html, *new_baseline;
    gpuc_option_values baselines, skips, flakes;
    bool gtest; /* a tool that drives GoogleTest programs, or Bazel, is running this one */
    bool gtest_brief, gtest_runs_disabled;
    const char *gtest_output, *gtest_flag_file, *bazel_junit;
    uint32_t gtest_shard_index, gtest_shard_count;
    gpuc_text variables;    /* the variables that took effect: quoted, each after a space */
    gpuc_text replay_flags; /* the flags that a replay must repeat, in the same form */
} gpuc_options;

/* Reads the flags, and the variables of flags that were not given. `own_flag` may be NULL: see
 * gpuc_main_hooks. Bad input puts its first reason in `why`; the good flags are read even then. */
GPUC_INTERNAL void gpuc_read_options(int argc, char **argv, int (*own_flag)(char *const *, int, gpuc_text *),
                                     gpuc_options *options, gpuc_text *why);
/* True under --fail-fast, once a test has failed. */
GPUC_INTERNAL bool gpuc_run_should_stop(const gpuc_options *options, const gpuc_run *run);
GPUC_INTERNAL void gpuc_put_flag_help(gpuc_text *to);
/* The file that this process is to load for the backend, or NULL. */
GPUC_INTERNAL const char *gpuc_library_for(const gpuc_options *options, const char *backend);

#endif
