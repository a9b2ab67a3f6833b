/* Waiting for the device, and inspecting the guards that a launch could have reached. */
#ifndef GPUC_BUFFER_INSPECT_H
#define GPUC_BUFFER_INSPECT_H

#include "src/buffer/storage.h"

/* Waits for the test's work, but not for the queue `except`, which keeps a later command in order anyway. */
GPUC_INTERNAL bool gpuc_wait_for_all(gpuc_running *test, const gpuc_device_queue *except);

/* Makes its guards due for inspection. */
GPUC_INTERNAL void gpuc_expose(gpuc_running *test, gpuc_storage *storage);
/* The same if it has been written, and none of its padding is then left for a later inspection. */
GPUC_INTERNAL void gpuc_expose_fully(gpuc_running *test, gpuc_storage *storage);
/* Waits for all work, and fails the test for each guard that is due and has changed. False if the device
 * failed. */
GPUC_INTERNAL bool gpuc_inspect(gpuc_running *test);
/* A fill writes the padding anew, which would hide a stray write there. */
GPUC_INTERNAL bool gpuc_inspect_before_fill(gpuc_running *test, const gpuc_span *span);
/* As a test ends, even one that stopped, inspects each guard that a launch has come after. */
GPUC_INTERNAL void gpuc_inspect_last(gpuc_running *test);

/* Moves the storage to a new block, as gpuc_place_storage chooses. False only if the device failed. */
GPUC_INTERNAL bool gpuc_move_storage(gpuc_running *test, gpuc_storage *storage, bool addressed);

#endif
