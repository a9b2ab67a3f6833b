/* Which reports a run gives, and the files by which GoogleTest's tools and Bazel watch it. */
#ifndef GPUC_RUNNER_REPORTING_H
#define GPUC_RUNNER_REPORTING_H

#include "src/report/formats.h"
#include "src/runner/options.h"

/* As gpuc_add_report_file, but it spares the files that the run reads. A baseline may replace itself. */
GPUC_INTERNAL void gpuc_open_report_file(const gpuc_options *options, gpuc_run *run, const char *path,
                                         gpuc_report_format *format, gpuc_text *why);
/* Adds the reporters that write files, and clears old reports away. Adds what is wrong to an empty `why`. */
GPUC_INTERNAL void gpuc_open_report_files(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* The reporter for standard output. */
GPUC_INTERNAL gpuc_reporter *gpuc_usual_reporter(const gpuc_options *options);
/* Tells Bazel that the program came to a proper end. */
GPUC_INTERNAL void gpuc_close_report_files(void);

#endif
