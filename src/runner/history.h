/* How long a lane's suites took in the last run of the same tests, so that the long ones can start first. */
#ifndef GPUC_RUNNER_HISTORY_H
#define GPUC_RUNNER_HISTORY_H

#include "src/runner/job_queue.h"

/* Before any job is claimed: moves those suites to the front, the longest first. The rest keep their order.
 */
GPUC_INTERNAL void gpuc_lane_recall(gpuc_lane *lane, const gpuc_run *run);
/* After all have run. A suite is long if it would keep the other workers waiting by starting last. */
GPUC_INTERNAL void gpuc_lane_remember(const gpuc_lane *lane, const gpuc_run *run, size_t workers);

#endif
