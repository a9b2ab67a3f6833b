/* Gives a kernel a slice that starts where no view can, as on OpenCL. */
#ifndef GPUC_KERNEL_SLICES_H
#define GPUC_KERNEL_SLICES_H

#include "src/kernel/arguments.h"

/* Moves such a slice's storage into addressed memory, if it can. False if the device failed. */
GPUC_INTERNAL bool gpuc_give_address(gpuc_running *test, const gpuc_span *span);
/* Otherwise the kernel gets an aligned copy of the slice and its surroundings. This gives its handle, or NULL
 * with the test stopped. */
GPUC_INTERNAL void *gpuc_fill_stand_in(gpuc_running *test, const gpuc_call *call, gpuc_span *span);
/* After the launch. */
GPUC_INTERNAL void gpuc_copy_back(gpuc_running *test, const gpuc_call *call, const gpuc_span *span);

#endif
