/* Finding the devices, with a worker for each driver. */
#ifndef GPUC_RUNNER_DISCOVERY_H
#define GPUC_RUNNER_DISCOVERY_H

#include "src/runner/link.h"

/* The worker that found a driver's devices, which can stay to serve one of them. */
typedef struct {
    gpuc_link *link; /* NULL once it is gone or taken */
    int64_t cost;    /* how long it took, in nanoseconds */
    bool answered;
    GPUC_LIST(gpuc_device_info) devices;
} gpuc_scout;

typedef GPUC_LIST(gpuc_scout) gpuc_scouts;

/* Fills the run's drivers and devices, and adds a scout for each driver. A broken driver that may have been
 * chosen is an error of the run. False, with the reason, if the options ask for what is not there. */
GPUC_INTERNAL bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts,
                                 gpuc_text *why);

#endif
