/* Finds the devices, with a worker for each driver. */
#ifndef GPUC_RUNNER_DISCOVERY_H
#define GPUC_RUNNER_DISCOVERY_H

#include "src/runner/link.h"

/* Fills the run's drivers and devices. A broken driver that --device may have meant is an error of the run.
 * False, with the reason, if the options ask for what is not there. */
GPUC_INTERNAL bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* The worker that found a driver's devices, which can stay to serve one. NULL once it is gone or taken. */
GPUC_INTERNAL gpuc_link *gpuc_take_discovery_worker(size_t driver);

#endif
