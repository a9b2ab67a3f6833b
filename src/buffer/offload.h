/* Large comparisons and random fills, on the device. */
#ifndef GPUC_BUFFER_OFFLOAD_H
#define GPUC_BUFFER_OFFLOAD_H

#include "src/buffer/readback.h"
#include "src/verify/random.h"

typedef GPUC_LIST(gpuc_index_run) gpuc_index_runs;

/* Returns the stretches that the host must judge, in ascending order; free their list. They are all of the
 * span, unless the device has proved that it cleared the rest. The queues must be idle. */
GPUC_INTERNAL gpuc_index_runs gpuc_screen_on_device(gpuc_running *test, gpuc_readback *readback);

/* Fills the span at random. False if the host must do it. */
GPUC_INTERNAL bool gpuc_draw_on_device(gpuc_running *test, const gpuc_span *span,
                                       const gpuc_uniform *uniform);

#endif
