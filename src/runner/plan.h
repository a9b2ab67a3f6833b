/* Which tests run on which devices, and in what order. */
#ifndef GPUC_RUNNER_PLAN_H
#define GPUC_RUNNER_PLAN_H

#include "src/runner/options.h"

/* Fills the run's list of tests. False, with the reason, if two share a name or a pattern matches none. */
GPUC_INTERNAL bool gpuc_choose_tests(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* Whether the filter would have chosen a test that the program does not have. */
GPUC_INTERNAL bool gpuc_filter_would_take(const gpuc_options *options, const char *name);
/* Fills the run's list of results, none of them finished. False, with the reason, if there would be too many,
 * or if --sizes does not fit them. */
GPUC_INTERNAL bool gpuc_lay_out_results(const gpuc_options *options, gpuc_run *run, gpuc_text *why);

#endif
