/* From a range, as a test gives it, to one that a backend can launch. */
#ifndef GPUC_API_RANGE_H
#define GPUC_API_RANGE_H

#include "src/api/public/launch.h"
#include "src/api/running.h"
#include "src/device/program.h"

/* Sets the dimensions, size, group and offset. False, with the test stopped, if the kernel cannot run so. */
GPUC_INTERNAL bool gpuc_resolve_range(gpuc_running *test, const gpuc_built_kernel *kernel,
                                      const gpuc_range *range, gpuc_launch_desc *desc);

#endif
