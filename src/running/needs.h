/* Skipping for want of a capability, which some operations do by themselves. */
#ifndef GPUC_RUNNING_NEEDS_H
#define GPUC_RUNNING_NEEDS_H

#include "src/running/running.h"

/* Returns whether the test may go on. */
GPUC_INTERNAL bool gpuc_need(gpuc_running *test, uint32_t capabilities);

#endif
