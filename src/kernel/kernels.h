/* The kernels that a test holds. */
#ifndef GPUC_KERNEL_KERNELS_H
#define GPUC_KERNEL_KERNELS_H

#include "include/kernels.h"
#include "src/device/program.h"
#include "src/running/running.h"

/* NULL if `test` is. A handle that is not one of its kernels stops the test, and `text` names it. */
GPUC_INTERNAL gpuc_built_kernel *gpuc_find_kernel(gpuc_running *test, const gpuc_kernel *kernel,
                                                  const char *text);

#endif
