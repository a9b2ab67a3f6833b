/* Opens drivers and runs tests in this process, for a worker or an --in-process run. */
#ifndef GPUC_RUNNER_OPENING_H
#define GPUC_RUNNER_OPENING_H

#include "src/runner/options.h"
#include "src/runner/protocol.h"

/* Plug-ins are numbered after the linked backends, and this loads them. NULL on failure, with the reason. */
GPUC_INTERNAL const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why);
/* Appends the backend's name, and then the name of each of its drivers after a NUL. */
GPUC_INTERNAL void gpuc_put_backend_names(gpuc_text *to, const gpuc_backend *backend);
/* Does nothing if the driver is open already. A NULL `name` means all the backend's drivers. */
GPUC_INTERNAL gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                              gpuc_driver *driver, gpuc_text *why);
/* As gpuc_open_session. The threads that exist afterwards count as the driver's. */
GPUC_INTERNAL gpuc_status gpuc_open_device_at(const gpuc_options *options, const gpuc_driver *driver,
                                              uint32_t device, const char *id, gpuc_session **session,
                                              gpuc_text *why);

/* Call it once on the tests' thread, before any driver loads. */
GPUC_INTERNAL void gpuc_prepare_for_tests(void);
/* Runs a job, and fails it for what Valgrind found meanwhile. A forked copy of the process ends here. */
GPUC_INTERNAL gpuc_outcome gpuc_run_job(const gpuc_options *options, gpuc_job job, gpuc_session *session,
                                        int64_t *nanoseconds);
GPUC_INTERNAL bool gpuc_is_forked_copy(void);
/* A thread that a test left running may still make a check, so a process waits this long for it at most. */
#define GPUC_THREAD_NANOSECONDS INT64_C(3000000000)
GPUC_INTERNAL void gpuc_await_test_threads(void);

#endif
