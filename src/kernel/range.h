/* Turns a range, as a test gives it, into one that a backend can launch. */
#ifndef GPUC_KERNEL_RANGE_H
#define GPUC_KERNEL_RANGE_H

#include "include/launch.h"
#include "src/device/program.h"
#include "src/running/running.h"

/* Sets all but the arguments. False, with the test stopped, if the kernel cannot run so. */
GPUC_INTERNAL bool gpuc_resolve_range(gpuc_running *test, const gpuc_built_kernel *kernel,
                                      const gpuc_range *range, gpuc_launch_desc *desc);

#endif
