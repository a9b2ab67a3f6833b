/* The meaning of --device. */
#ifndef GPUC_RUNNER_DEVICE_CHOICE_H
#define GPUC_RUNNER_DEVICE_CHOICE_H

#include "src/os/file.h"
#include "src/report/results.h"

/* Returns whether the flag's value names a backend that was left out of this program, and if so says that. */
GPUC_INTERNAL bool gpuc_refuse_left_out(const char *flag, const char *value, gpuc_text *why);
/* Parses the list for the functions below. NULL means every device. Adds what is wrong to an empty `why`. */
GPUC_INTERNAL void gpuc_read_device_choice(const char *list, const gpuc_names *backends, gpuc_text *why);
/* Whether the list could mean a device of this driver that is numbered `first` or higher. */
GPUC_INTERNAL bool gpuc_choice_reaches(const gpuc_run_driver *driver, size_t first);
/* Selects among the run's devices; a tool's only by its label. False, with the reason, if some part of the
 * list matches none. */
GPUC_INTERNAL bool gpuc_choose_devices(gpuc_run *run, gpuc_text *why);

#endif
