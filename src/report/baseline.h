/* Brings a baseline up to date with a run. */
#ifndef GPUC_REPORT_BASELINE_H
#define GPUC_REPORT_BASELINE_H

#include "src/report/results.h"

/* Whether two devices have the same backend and name, and if asked the same driver. NULL is the host. */
GPUC_INTERNAL bool gpuc_same_kind(const gpuc_run_device *a, const gpuc_run_device *b, bool by_driver);
/* Appends the baseline at `path`, which may be NULL, with the statuses that the run changes and the rows that
 * it lacks. All else stays as it is. False, with the reason, if the file is no baseline. */
GPUC_INTERNAL bool gpuc_update_baseline(gpuc_text *to, const gpuc_run *run, const char *path, gpuc_text *why);

#endif
