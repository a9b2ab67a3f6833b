/* Gives a span to a kernel, or its handle to the test. On OpenCL, a slice may start where no view can. */
#ifndef GPUC_KERNEL_SLICES_H
#define GPUC_KERNEL_SLICES_H

#include "src/buffer/call.h"

/* Says why no kernel in the current queue could take the span, or gives NULL. */
GPUC_INTERNAL const char *gpuc_why_unfit(const gpuc_running *test, const gpuc_span *span);
/* The vendor's handle, for the test; or NULL with the test stopped. gpuc_finish_for_handles comes next. */
GPUC_INTERNAL void *gpuc_give_out(gpuc_running *test, gpuc_span *span);

/* For a slice that starts where no view can: moves its storage into memory that kernels get by address, if
 * the device has any. False if the device failed, or if --verbatim forbids this. */
GPUC_INTERNAL bool gpuc_give_address(gpuc_running *test, const gpuc_span *span);
/* Otherwise the kernel gets an aligned copy of the slice and of what surrounds it. This gives the copy's
 * handle, or NULL with the test stopped. */
GPUC_INTERNAL void *gpuc_make_aligned_copy(gpuc_running *test, const gpuc_call *call, gpuc_span *span);
/* After the launch, puts each aligned copy back where it came from. */
GPUC_INTERNAL void gpuc_copy_back_slices(gpuc_running *test, const gpuc_call *call);

#endif
