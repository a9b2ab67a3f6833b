/* The supervisor's part in --capture: it sets a failure aside while the test runs again to be recorded. */
#ifndef GPUC_RUNNER_RECAPTURE_H
#define GPUC_RUNNER_RECAPTURE_H

#include "src/parts/capture/capture.h"
#include "src/runner/protocol.h"

#ifndef GPUCHECK_NO_CAPTURE
/* Turns capture on. Gives a reason if the folder cannot be written. */
GPUC_INTERNAL void gpuc_enable_recapture(const char *folder, gpuc_text *why);
/* Returns whether the result is to be captured. If so it is blank, until its new job has been concluded. */
GPUC_INTERNAL bool gpuc_begin_recapture(const gpuc_run *run, gpuc_test_result *result);
/* Takes one of those jobs, if any is left. */
GPUC_INTERNAL bool gpuc_next_recapture(gpuc_job *job);
/* Brings the failure back, with a note on how the capture went. */
GPUC_INTERNAL void gpuc_end_recapture(gpuc_test_result *result, bool has_run);
#else
#define gpuc_enable_recapture(folder, why) \
    gpuc_text_put(why, "--capture: this program was built with GPUCHECK_NO_CAPTURE")
#define gpuc_begin_recapture(run, result) false
#define gpuc_next_recapture(job) false
#define gpuc_end_recapture(result, has_run) ((void)0)
#define gpuc_execute_or_record(execution, folder) gpuc_execute(execution)
#endif

#endif
