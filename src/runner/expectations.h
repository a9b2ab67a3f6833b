/* Baselines, skips and flakes files: deqp-runner's, with sections that name devices. */
#ifndef GPUC_RUNNER_EXPECTATIONS_H
#define GPUC_RUNNER_EXPECTATIONS_H

#include "src/runner/options.h"

/* Reads the files, and tells each result what is expected of it. One that is not to run gets its skip, and a
 * test that went missing is an error of the run. False, with the reason, on a bad file. */
GPUC_INTERNAL bool gpuc_apply_expectations(const gpuc_options *options, gpuc_run *run, gpuc_text *why);

#endif
