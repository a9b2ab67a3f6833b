#include "src/runner/opening.h"
#include "src/device/drivers.h"
#include "src/os/process.h"
#include "src/os/signals.h"
#include "src/os/system.h"
#include "src/os/threads.h"
#include "src/os/valgrind.h"
#include "src/runner/recapture.h"
#include "src/running/running.h"
#include "src/test/execute.h"

#include <stdlib.h>

const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why)
{
    size_t linked = 0;
    while (gpuc_linked_backend(linked))
        linked++;
    if (index < linked) return gpuc_linked_backend(index);
    if (index - linked < options->plugins.count)
        return gpuc_load_plugin(options->plugins.items[index - linked], why);
    gpuc_text_put(why, "the program has other backends when it is run again");
    return NULL;
}

static void gpuc_put_driver_name(void *to, const char *name)
{
    gpuc_text_printf((gpuc_text *)to, "%c%s", '\0', name ? name : "");
}

void gpuc_put_backend_names(gpuc_text *to, const gpuc_backend *backend)
{
    gpuc_text_put(to, backend->name);
    gpuc_list_drivers(backend, gpuc_put_driver_name, to);
}

gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                gpuc_driver *driver, gpuc_text *why)
{
    if (driver->backend) return GPUC_OK;
    const gpuc_backend *found = gpuc_backend_at(options, backend, why);
    if (!found) return GPUC_BROKEN;
    gpuc_driver_desc desc = GPUC_ZEROED;
    desc.driver = name;
    desc.library = gpuc_library_for(options, found->name);
    desc.validate = options->validate;
    return gpuc_driver_open(driver, found, &desc, why);
}

/* A GPU's driver may start threads at any time, and they poll for ever. */
static bool gpuc_has_opened_gpu;

void gpuc_await_test_threads(void)
{
    gpuc_os_await_threads(GPUC_THREAD_NANOSECONDS, gpuc_has_opened_gpu, false);
    /* A driver's own thread may be inside a callback. It may also poll for ever, so this wait is short. */
    if (gpuc_callbacks_may_come()) gpuc_os_await_threads(GPUC_THREAD_NANOSECONDS / 10, true, true);
}

gpuc_status gpuc_open_device_at(const gpuc_options *options, const gpuc_driver *driver, uint32_t device,
                                const char *id, gpuc_session **session, gpuc_text *why)
{
    const gpuc_status status = gpuc_open_session(driver, device, id, options->session, session, why);
    if (*session && (*session)->info.kind == GPUC_DEVICE_GPU) gpuc_has_opened_gpu = true;
    gpuc_os_ignore_threads();
    return status;
}

static uint64_t gpuc_testing_process;

void gpuc_prepare_for_tests(void)
{
    gpuc_testing_process = gpuc_os_process_id();
    gpuc_os_note_host_code();
    gpuc_watch_for_faults();
    gpuc_os_ignore_threads();
}

bool gpuc_is_forked_copy(void)
{
    return gpuc_os_process_id() != gpuc_testing_process;
}

gpuc_outcome gpuc_run_job(const gpuc_options *options, gpuc_job job, gpuc_session *session,
                          int64_t *nanoseconds)
{
    const gpuc_case *test_case = &gpuc_all_cases().items[job.case_index];
    const gpuc_execution execution = {
        test_case, session,  job.seed, (uint32_t)job.conditions, options->save_failures,
        NULL,      job.step, job.shape};
    gpuc_os_expose_faults();
    const intptr_t errors = gpuc_os_valgrind_errors();
    const int64_t start = gpuc_os_nanoseconds();
    const gpuc_outcome outcome = gpuc_execute_or_record(&execution, options->capture);
    *nanoseconds = gpuc_os_nanoseconds() - start;
    if (gpuc_is_forked_copy()) _Exit(EXIT_FAILURE);
    if (gpuc_os_valgrind_errors() > errors) {
        gpuc_os_lock();
        gpuc_emit(GPUC_EVENT_FAILURE, "Valgrind found an error; it describes each one only the first time");
        gpuc_os_unlock();
    }
    return outcome;
}
