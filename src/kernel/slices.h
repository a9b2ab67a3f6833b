/* Gives a kernel a slice that starts where no view can, as happens on OpenCL. */
#ifndef GPUC_KERNEL_SLICES_H
#define GPUC_KERNEL_SLICES_H

#include "src/buffer/call.h"

/* The best way: moves such a slice's storage into memory that kernels get by address, if the device has any.
 * False only if the device failed. */
GPUC_INTERNAL bool gpuc_give_address(gpuc_running *test, const gpuc_span *span);
/* Otherwise the kernel gets an aligned copy of the slice and of what surrounds it. This gives the copy's
 * handle, or NULL with the test stopped. */
GPUC_INTERNAL void *gpuc_make_aligned_copy(gpuc_running *test, const gpuc_call *call, gpuc_span *span);
/* After the launch, puts each aligned copy back where it came from. */
GPUC_INTERNAL void gpuc_copy_back_slices(gpuc_running *test, const gpuc_call *call);

#endif
