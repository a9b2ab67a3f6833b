/* Opens and closes a session, its contexts and their queues. One session serves all the tests of a worker. */
#ifndef GPUC_DEVICE_SESSION_H
#define GPUC_DEVICE_SESSION_H

#include "src/device/program.h"

/* What the command line says about a session. */
typedef struct {
    bool trace;    /* name each call into the backend on standard error */
    bool quick;    /* make no adverse runs */
    bool verbatim; /* nor any other rerun, and give the driver just what the test wrote */
    gpuc_offload offload;
    uint64_t most_inputs; /* of an accuracy check; 0 for no limit */
} gpuc_session_options;

/* Makes the device's primary context and its queue. `id` is as in "opencl:2". On failure, `*session` is NULL
 * and the reason is appended to `why`; GPUC_REJECTED means that the device has no room for a context now. */
GPUC_INTERNAL gpuc_status gpuc_open_session(const gpuc_driver *driver, uint32_t device, const char *id,
                                            gpuc_session_options options, gpuc_session **session,
                                            gpuc_text *why);
/* Releases everything. False, with the reason, if the driver objects. */
GPUC_INTERNAL bool gpuc_session_close(gpuc_session *session, gpuc_text *why);

GPUC_INTERNAL gpuc_context *gpuc_add_context(gpuc_session *session);
GPUC_INTERNAL gpuc_device_queue *gpuc_add_queue(gpuc_context *context);
/* Between these two, writes to the device go through a new queue, and wait for nothing that the first queue
 * holds. Nothing may be read meanwhile. The second waits for the writes. */
GPUC_INTERNAL bool gpuc_open_bypass(gpuc_context *context);
GPUC_INTERNAL bool gpuc_close_bypass(gpuc_context *context);
/* With the device idle: drops what a test added, and trims what is kept for later tests. */
GPUC_INTERNAL void gpuc_session_end_test(gpuc_session *session);

#endif
