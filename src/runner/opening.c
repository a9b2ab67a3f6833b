#include "src/runner/opening.h"
#include "src/base/log.h"
#include "src/device/drivers.h"
#include "src/os/process.h"
#include "src/os/signals.h"
#include "src/os/system.h"
#include "src/os/threads.h"
#include "src/os/valgrind.h"
#include "src/parts/capture/capture.h"
#include "src/running/running.h"

#include <stdlib.h>

size_t gpuc_linked_backend_count(void)
{
    size_t count = 0;
    while (gpuc_linked_backend(count))
        count++;
    return count;
}

const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why)
{
    const size_t linked = gpuc_linked_backend_count();
    if (index < linked) return gpuc_linked_backend(index);
    if (index - linked < options->plugins.count)
        return gpuc_load_plugin(options->plugins.items[index - linked], why);
    gpuc_text_put(why, "the program has other backends when it is run again");
    return NULL;
}

static void gpuc_explain_status(gpuc_status status, gpuc_text_log *log, gpuc_text *why)
{
    if (status != GPUC_OK) gpuc_text_put(why, log->text.size ? log->text.data : "the backend gave no reason");
    gpuc_text_free(&log->text);
}

gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                gpuc_open_driver *driver, gpuc_text *why)
{
    if (driver->is_open) return GPUC_OK;
    driver->backend = gpuc_backend_at(options, backend, why);
    if (!driver->backend) return GPUC_BROKEN;
    const gpuc_driver_desc desc = {name, gpuc_library_for(options, driver->backend->name), options->validate};
    gpuc_text_log log = gpuc_new_text_log();
    const gpuc_status status = driver->backend->open(&desc, &driver->handle, &driver->device_count, &log.log);
    if (status == GPUC_OK && name && log.text.size) gpuc_text_put(&driver->left_out, log.text.data);
    gpuc_explain_status(status, &log, why);
    gpuc_digest_put(&driver->origin, name ? name : "");
    gpuc_digest_put(&driver->origin, desc.library ? desc.library : "");
    gpuc_digest_put(&driver->origin, desc.validate ? "validated" : "");
    driver->trace = options->trace;
    driver->offload = options->offload;
    driver->most_inputs = options->most_inputs;
    driver->is_open = status == GPUC_OK;
    return status;
}

bool gpuc_describe_device_at(const gpuc_open_driver *driver, uint32_t device, gpuc_device_info *info,
                             gpuc_text *why)
{
    *info = gpuc_blank_device_info();
    if (device >= driver->device_count) {
        gpuc_text_put(why, "the device is gone");
        return false;
    }
    gpuc_text_log log = gpuc_new_text_log();
    const gpuc_status status = driver->backend->describe(driver->handle, device, info, &log.log);
    gpuc_explain_status(status, &log, why);
    if (status != GPUC_OK) *info = gpuc_blank_device_info();
    return status == GPUC_OK;
}

/* A GPU's driver may start threads at any time, and they poll for ever. */
static bool gpuc_has_opened_gpu;

void gpuc_await_test_threads(void)
{
    gpuc_os_await_threads(GPUC_THREAD_NANOSECONDS, gpuc_has_opened_gpu);
}

gpuc_status gpuc_open_device_at(const gpuc_open_driver *driver, uint32_t device, const char *id,
                                gpuc_session **session, gpuc_text *why)
{
    const gpuc_driver opened = {
        driver->backend, driver->handle, driver->device_count, driver->origin, {NULL, 0, 0}};
    const gpuc_session_options options = {driver->trace, driver->offload, driver->most_inputs};
    const gpuc_status refusal = gpuc_open_session(&opened, device, id, options, session, why);
    if (*session && (*session)->info.kind == GPUC_DEVICE_GPU) gpuc_has_opened_gpu = true;
    gpuc_os_ignore_threads();
    return refusal;
}

static uint64_t gpuc_testing_process;

void gpuc_prepare_for_tests(void)
{
    gpuc_testing_process = gpuc_os_process_id();
    gpuc_os_note_host_code();
    gpuc_os_ignore_threads();
}

bool gpuc_is_forked_copy(void)
{
    return gpuc_os_process_id() != gpuc_testing_process;
}

gpuc_outcome gpuc_run_case(const gpuc_execution *execution, const gpuc_options *options, int64_t *nanoseconds)
{
    gpuc_os_expose_faults();
    const intptr_t errors = gpuc_os_valgrind_errors();
    const int64_t start = gpuc_os_nanoseconds();
    const gpuc_outcome outcome = gpuc_execute_or_record(execution, options->capture);
    *nanoseconds = gpuc_os_nanoseconds() - start;
    if (gpuc_is_forked_copy()) _Exit(EXIT_FAILURE);
    if (gpuc_os_valgrind_errors() > errors) {
        gpuc_os_lock();
        gpuc_emit(GPUC_EVENT_FAILURE, "Valgrind found an error; it describes each one only the first time");
        gpuc_os_unlock();
    }
    return outcome;
}
