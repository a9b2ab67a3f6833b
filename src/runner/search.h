/* Runs a test at drawn sizes, one job for each, and shrinks a failure. All of that makes one result. */
#ifndef GPUC_RUNNER_SEARCH_H
#define GPUC_RUNNER_SEARCH_H

#include "src/runner/options.h"

/* Gives each result with drawn sizes its first shape. False, with the reason, if --sizes does not fit. */
GPUC_INTERNAL bool gpuc_begin_searches(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* Takes in what a job showed. If there is a further shape to try, it leaves the result blank, adds it to the
 * run's `redrawn` and returns true. `is_disputed` means that a vote which it took part in failed a device. */
GPUC_INTERNAL bool gpuc_search_on(gpuc_run *run, gpuc_test_result *result, bool is_disputed);
/* Ends a search early, if there is one. A failure that it has found stands. */
GPUC_INTERNAL void gpuc_abandon_search(const gpuc_run *run, gpuc_test_result *result);
GPUC_INTERNAL bool gpuc_is_shrinking(const gpuc_test_result *result);
/* How far its draws have got; 0 if it has none. */
GPUC_INTERNAL uint64_t gpuc_draws_made(const gpuc_test_result *result);

#endif
