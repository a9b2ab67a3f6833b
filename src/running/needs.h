/* What a test needs of its device and of the runner. */
#ifndef GPUC_RUNNING_NEEDS_H
#define GPUC_RUNNING_NEEDS_H

#include "src/running/running.h"

/* Skips the test if the device lacks one of them. Returns whether the test may go on. */
GPUC_INTERNAL bool gpuc_need(gpuc_running *test, uint32_t capabilities);

#endif
