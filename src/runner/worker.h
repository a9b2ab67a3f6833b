/* The process that loads a driver and runs tests. */
#ifndef GPUC_RUNNER_WORKER_H
#define GPUC_RUNNER_WORKER_H

#include "src/runner/options.h"

/* Serves the supervisor and then ends the process, so that the code after gpuc_main runs only once. */
GPUC_INTERNAL void gpuc_serve_as_worker(const gpuc_options *options);

#endif
