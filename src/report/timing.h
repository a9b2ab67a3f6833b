/* What GPUC_TIMED measured. */
#ifndef GPUC_REPORT_TIMING_H
#define GPUC_REPORT_TIMING_H

#include "src/report/results.h"

/* A result's `timings` are the bytes of its events, last first. This makes notes and JSON of them if the
 * result is a pass, and frees them. */
GPUC_INTERNAL void gpuc_settle_timings(gpuc_test_result *result);

#endif
