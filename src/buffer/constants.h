/* A kernel that takes a buffer by a const pointer promises to leave it as it is. The host knows what a small
 * buffer held, and sees it again when it inspects the guards, so that costs no transfer. A large one is
 * copied on the device. A promise covers the launches until the next inspection, or until the elements may
 * change. */
#ifndef GPUC_BUFFER_CONSTANTS_H
#define GPUC_BUFFER_CONSTANTS_H

#include "src/buffer/call.h"

/* Comes before each launch, once its buffers are prepared. These return false if the device failed. */
GPUC_INTERNAL bool gpuc_watch_constants(gpuc_running *test, const gpuc_call *call,
                                        const gpuc_launch_record *launch);
/* With the queues idle, fails the test if the promise was broken, and ends it. `now` is NULL, or all the
 * elements. */
GPUC_INTERNAL bool gpuc_judge_promise(gpuc_running *test, gpuc_storage *storage, const char *now);
/* The same before the elements may change. It waits for the device, but only so often for one storage. */
GPUC_INTERNAL bool gpuc_settle_promise(gpuc_running *test, gpuc_storage *storage);

#endif
