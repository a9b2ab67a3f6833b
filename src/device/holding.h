/* GPUC_ADVERSE_QUEUES: holds one queue's work back behind another's. */
#ifndef GPUC_DEVICE_HOLDING_H
#define GPUC_DEVICE_HOLDING_H

#include "src/device/program.h"

/* Keeps a copy of the launch on the host. When gpucheck next waits for the queues, it runs them one at a
 * time, in the round's order. Only for a test that has no other means to order them. */
GPUC_INTERNAL void gpuc_hold_launch(gpuc_device_queue *queue, const gpuc_built_kernel *kernel,
                                    const gpuc_launch_desc *desc);

/* A test with native handles may order its queues by events that gpucheck cannot see, so they can only be
 * delayed, by a kernel that spins. This builds and times that kernel, while the device is still idle. */
GPUC_INTERNAL void gpuc_prepare_delays(gpuc_session *session);
/* Delays the queue by its place in the round's order, a limited number of times. It never waits. */
GPUC_INTERNAL void gpuc_delay_queue(gpuc_device_queue *queue);

#endif
