/* Opening a driver in this process: a worker, or an --in-process run. */
#ifndef GPUC_RUNNER_OPENING_H
#define GPUC_RUNNER_OPENING_H

#include "src/device/session.h"
#include "src/runner/options.h"

typedef struct {
    const gpuc_backend *backend;
    void *handle; /* from backend->open */
    uint32_t device_count;
    bool is_open, trace;
    gpuc_offload offload;
    uint64_t most_inputs;
    gpuc_digest origin;
} gpuc_open_driver;

GPUC_INTERNAL size_t gpuc_linked_backend_count(void);
/* Indexes go on from the linked backends to the plug-ins, which this loads. NULL on failure, with the reason.
 */
GPUC_INTERNAL const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why);
/* Does nothing if it is open already. `name` may be NULL. */
GPUC_INTERNAL gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                              gpuc_open_driver *driver, gpuc_text *why);
GPUC_INTERNAL bool gpuc_describe_device_at(const gpuc_open_driver *driver, uint32_t device,
                                           gpuc_device_info *info, gpuc_text *why);
/* NULL on failure, with the reason. `id` must outlive the session. */
GPUC_INTERNAL gpuc_session *gpuc_open_device_at(const gpuc_open_driver *driver, uint32_t device,
                                                const char *id, gpuc_text *why);

#endif
