/* From a test's events to its finished result, by way of the vote among devices and the run for --capture. */
#ifndef GPUC_RUNNER_CONCLUDE_H
#define GPUC_RUNNER_CONCLUDE_H

#include "src/runner/outputs.h"

/* Adds an event to the result, or to the outputs, of the test that caused it. */
GPUC_INTERNAL void gpuc_record_event(gpuc_test_result *result, gpuc_kept_outputs *outputs, gpuc_event event,
                                     const char *bytes, size_t size);
/* Finishes a result after its last attempt, now or later. It empties `outputs`. If the test never ran,
 * `outputs` is NULL. */
GPUC_INTERNAL void gpuc_conclude(gpuc_run *run, gpuc_test_result *result, gpuc_kept_outputs *outputs);
/* For a run that was cut short: drops the votes and captures that are still to come. */
GPUC_INTERNAL void gpuc_abandon_conclusions(gpuc_run *run);

#endif
