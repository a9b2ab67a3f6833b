/* Hands the run's tests out to workers. */
#ifndef GPUC_RUNNER_SUPERVISOR_H
#define GPUC_RUNNER_SUPERVISOR_H

#include "src/runner/discovery.h"

/* Returns when every result is finished and every worker has shut down, or when the run is cut short. */
GPUC_INTERNAL void gpuc_supervise(const gpuc_options *options, gpuc_run *run);

#endif
