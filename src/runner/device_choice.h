/* The meaning of --device. A NULL choice is every device. */
#ifndef GPUC_RUNNER_DEVICE_CHOICE_H
#define GPUC_RUNNER_DEVICE_CHOICE_H

#include "src/os/file.h"
#include "src/report/results.h"

/* Whether it could mean a device of `backend` numbered `first` or higher. `backends` names them all. */
GPUC_INTERNAL bool gpuc_choice_reaches(const char *choice, const gpuc_names *backends, const char *backend,
                                       size_t first);
/* Marks the run's devices. False, with the reason, if some part of the choice matches none. */
GPUC_INTERNAL bool gpuc_choose_devices(const char *choice, const gpuc_names *backends, gpuc_run *run,
                                       gpuc_text *why);

#endif
