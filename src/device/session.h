/* One opened device, kept for all the tests of a worker. */
#ifndef GPUC_DEVICE_SESSION_H
#define GPUC_DEVICE_SESSION_H

#include "src/device/drivers.h"

typedef struct gpuc_session gpuc_session;

/* Whether gpucheck's own kernels compare and fill buffers. By default they do so for large ones on a GPU. */
typedef enum { GPUC_OFFLOAD_AUTO, GPUC_OFFLOAD_ALWAYS, GPUC_OFFLOAD_NEVER } gpuc_offload;

typedef struct {
    const gpuc_backend *backend;
    void *driver;    /* from backend->open */
    uint32_t device; /* within that driver */
    const char *id;  /* "opencl:2" */
    bool trace;      /* name each call into the backend on standard error */
    gpuc_offload offload;
    uint64_t most_inputs; /* of an accuracy check; 0 for no limit */
    gpuc_digest origin;   /* of the names that the driver was opened by */
    gpuc_status *refusal; /* gets the backend's status if the session cannot be opened */
} gpuc_session_desc;

/* Makes the primary context and its queue. NULL on failure, with the reason. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED gpuc_session *gpuc_session_open(const gpuc_session_desc *desc, gpuc_text *why);
/* Releases everything. False, with the reason, if the driver objects. */
GPUC_INTERNAL bool gpuc_session_close(gpuc_session *session, gpuc_text *why);

/* What the command line says about a session. */
typedef struct {
    bool trace; /* name each call into the backend on standard error */
    gpuc_offload offload;
    uint64_t most_inputs; /* of an accuracy check; 0 for no limit */
} gpuc_session_options;

/* Makes the device's primary context and its queue. `id` is as in "opencl:2". On failure, `*session` is NULL
 * and the reason is appended to `why`; GPUC_REJECTED means that the device has no room for a context now. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED gpuc_status gpuc_open_session(const gpuc_driver *driver, uint32_t device, const char *id,
                                            gpuc_session_options options, gpuc_session **session, gpuc_text *why);

#endif
