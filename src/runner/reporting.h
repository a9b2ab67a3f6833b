/* Which reports a run gives, and the files by which GoogleTest's tools and Bazel watch it. */
#ifndef GPUC_RUNNER_REPORTING_H
#define GPUC_RUNNER_REPORTING_H

#include "src/runner/options.h"

/* Adds the reporters for --junit, --json, --html and --write-baseline, and clears old reports away. It spares
 * the files that the run reads. Adds what is wrong to an empty `why`. */
GPUC_INTERNAL void gpuc_open_named_reports(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* The same, and the files of GoogleTest's tools and Bazel. */
GPUC_INTERNAL void gpuc_open_report_files(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* Sets `build` for a shard that writes JSON, so that merge can refuse a shard from another build. */
GPUC_INTERNAL void gpuc_identify_build(const gpuc_options *options, gpuc_run *run);
/* The reporter for standard output. */
GPUC_INTERNAL gpuc_reporter *gpuc_usual_reporter(const gpuc_options *options);
/* Tells Bazel that the program came to a proper end. */
GPUC_INTERNAL void gpuc_close_report_files(void);

#endif
