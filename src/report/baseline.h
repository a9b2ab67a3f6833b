/* deqp-runner's words for verdicts, and a run written as its baseline. */
#ifndef GPUC_REPORT_BASELINE_H
#define GPUC_REPORT_BASELINE_H

#include "src/report/results.h"

/* Whether two results' devices have one backend and name, and if asked one driver. NULL is the host. */
GPUC_INTERNAL bool gpuc_same_kind(const gpuc_run_device *a, const gpuc_run_device *b, bool by_driver);
/* Of a test's results on that kind of device, the worst that was observed. GPUC_VERDICT_NOT_RUN if none ran.
 */
GPUC_INTERNAL gpuc_test_verdict gpuc_worst_observed(const gpuc_run_test *test, const gpuc_run_device *kind);

#endif
