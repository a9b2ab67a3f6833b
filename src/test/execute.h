/* Runs one case in this process: its fixtures, body and clean-up, as often as its checks need. */
#ifndef GPUC_TEST_EXECUTE_H
#define GPUC_TEST_EXECUTE_H

#include "src/running/execution.h"

GPUC_INTERNAL gpuc_outcome gpuc_execute(const gpuc_execution *execution);

/* Runs a small kernel, or only a transfer if the device has no compiler, to tell a dying device from a bad
 * test. It reports through the listener, as a case does. */
GPUC_INTERNAL gpuc_outcome gpuc_execute_health_check(gpuc_session *session);
/* Lets gpuc_execute explain a fault that ends the process. Call it once, before any driver loads. */
GPUC_INTERNAL void gpuc_watch_for_faults(void);
/* Calls the code of a test, if it is not NULL. An exception fails the test, and makes this return false. */
GPUC_INTERNAL bool gpuc_run_step(void (*step)(void *), void *self);

#endif
