/* Further queues and contexts, and the vendor's own handles. */
#ifndef GPUC_KERNEL_NATIVE_H
#define GPUC_KERNEL_NATIVE_H

#include "src/running/running.h"

/* From here on the test can use the device without gpucheck's knowledge. */
GPUC_INTERNAL void gpuc_go_native(gpuc_running *test);
/* Waits for what gpucheck has queued, such as poison, since the test may use a handle in any queue. */
GPUC_INTERNAL void gpuc_finish_for_handles(gpuc_running *test);

#endif
