/* The reports that take the console's place, for a tool that reads standard output. Set up the console
 * first. */
#ifndef GPUC_REPORT_STREAMS_H
#define GPUC_REPORT_STREAMS_H

#include "src/report/results.h"

GPUC_INTERNAL gpuc_reporter *gpuc_tap_reporter(void);
/* A brief one leaves out the tests that pass. */
GPUC_INTERNAL gpuc_reporter *gpuc_gtest_reporter(bool brief);
GPUC_INTERNAL void gpuc_put_gtest_listing(gpuc_text *to, const gpuc_run *run);

#endif
