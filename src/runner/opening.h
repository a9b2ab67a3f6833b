/* Opening a driver and running a test in this process: a worker, or an --in-process run. */
#ifndef GPUC_RUNNER_OPENING_H
#define GPUC_RUNNER_OPENING_H

#include "src/runner/options.h"
#include "src/test/execute.h"

typedef struct {
    const gpuc_backend *backend;
    void *handle; /* from backend->open */
    uint32_t device_count;
    bool is_open, trace;
    gpuc_offload offload;
    uint64_t most_inputs;
    gpuc_digest origin;
    gpuc_text left_out; /* the log of an opening that succeeded */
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
/* GPUC_REJECTED if the device has no room for a context just now. */
GPUC_INTERNAL gpuc_status gpuc_open_device_at(const gpuc_open_driver *driver, uint32_t device, const char *id,
                                              gpuc_session **session, gpuc_text *why);

/* Call it once on the tests' thread, before any driver loads. */
GPUC_INTERNAL void gpuc_prepare_for_tests(void);
/* Executes the case, and fails it for what Valgrind found meanwhile. A forked copy of the process ends here.
 */
GPUC_INTERNAL gpuc_outcome gpuc_run_case(const gpuc_execution *execution, const gpuc_options *options,
                                         int64_t *nanoseconds);
GPUC_INTERNAL bool gpuc_is_forked_copy(void);
/* A thread that a test left running may still make a check, so a process gives it this long before it ends.
 */
#define GPUC_THREAD_NANOSECONDS INT64_C(3000000000)
GPUC_INTERNAL void gpuc_await_test_threads(void);

#endif
