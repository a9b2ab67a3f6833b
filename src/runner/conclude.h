/* Between a test's last attempt and its finished result: the vote among devices, and the run for --capture.
 */
#ifndef GPUC_RUNNER_CONCLUDE_H
#define GPUC_RUNNER_CONCLUDE_H

#include "src/runner/options.h"
#include "src/runner/outputs.h"

/* False, with the reason, if the folder for captures cannot be made. */
GPUC_INTERNAL bool gpuc_begin_conclusions(const gpuc_options *options, gpuc_text *why);
/* Finishes the result, now or later. It takes over the outputs, which may be NULL. */
GPUC_INTERNAL void gpuc_conclude(gpuc_run *run, gpuc_test_result *result, gpuc_kept_outputs *outputs);
/* A result to run again under these conditions, as if for the first time, and to conclude again; or NULL. Its
 * own verdict is put aside meanwhile. */
GPUC_INTERNAL gpuc_test_result *gpuc_next_to_record(uint32_t *conditions);
/* For a run that was cut short: failures come back, and nothing is left on disk. */
GPUC_INTERNAL void gpuc_end_conclusions(gpuc_run *run);

#endif
