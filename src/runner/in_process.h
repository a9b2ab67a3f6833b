/* --in-process: runs the tests in the first process, to which a debugger is attached. */
#ifndef GPUC_RUNNER_IN_PROCESS_H
#define GPUC_RUNNER_IN_PROCESS_H

#include "src/runner/options.h"

/* Both arguments must live as long as the process. */
GPUC_INTERNAL void gpuc_run_in_process(const gpuc_options *options, gpuc_run *run);
/* Fails the run for a check that this process made outside any test. NULL means that the run is over, and
 * then the process ends with code 1. */
GPUC_INTERNAL void gpuc_report_stray(gpuc_run *run, const char *text);

#endif
