#include "src/runner/in_process.h"
#include "src/os/process.h"
#include "src/runner/conclude.h"
#include "src/runner/opening.h"
#include "src/runner/recapture.h"
#include "src/runner/search.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gpuc_session *session;
    gpuc_text trouble; /* why there is no session; empty until the first attempt to open one */
} gpuc_local_device;

static struct {
    gpuc_run *run; /* NULL once it is over */
    gpuc_test_result *result;
    gpuc_kept_outputs outputs; /* of that result */
    gpuc_driver *drivers;      /* by backend */
    gpuc_local_device *devices;
} gpuc_here;

void gpuc_report_stray(gpuc_run *run, const char *text)
{
    if (run) {
        gpuc_run_error(run, "something was done while no test ran\n%s", text);
    } else {
        fprintf(stderr, "gpucheck: something was done after the last test\n  %s\n", text);
        _Exit(GPUC_EXIT_FAILED);
    }
}

static void gpuc_hear_event_here(gpuc_event event, const char *text, size_t size)
{
    if (event == GPUC_EVENT_STRAY)
        gpuc_report_stray(gpuc_here.run, text);
    else
        gpuc_record_event(gpuc_here.result, &gpuc_here.outputs, event, text, size);
}

static void gpuc_catch_exit(void)
{
    if (!gpuc_here.run || gpuc_is_forked_copy()) return;
    if (gpuc_here.result)
        gpuc_result_add(gpuc_here.result, GPUC_VERDICT_CRASHED, "its process exited before the test's end");
    gpuc_abandon_conclusions(gpuc_here.run);
    gpuc_run_end(gpuc_here.run);
    _Exit(GPUC_EXIT_FAILED);
}

/* A process can open one named driver of a backend, or all of them. */
static bool gpuc_needs_all_drivers(const gpuc_run *run, const gpuc_run_device *device)
{
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_run_device *other = &run->devices.items[i];
        if (other->selected && other->info.backend == device->info.backend && other->driver != device->driver)
            return true;
    }
    return false;
}

/* With all drivers open, a device has a new index. Its names find it; identical devices keep their order. */
static uint32_t gpuc_find_device_again(const gpuc_run *run, const gpuc_run_device *device,
                                       const gpuc_driver *driver)
{
    const uint64_t identity = gpuc_device_identity(&device->info);
    size_t twins = 0;
    for (const gpuc_run_device *other = run->devices.items; other < device; other++)
        twins +=
            other->info.backend == device->info.backend && gpuc_device_identity(&other->info) == identity;
    uint32_t index = 0;
    for (gpuc_device_info info; index < driver->device_count; index++)
        if (gpuc_driver_describe(driver, index, &info, NULL) && gpuc_device_identity(&info) == identity &&
            twins-- == 0)
            break;
    return index;
}

static gpuc_session *gpuc_open_here(const gpuc_options *options, const gpuc_run *run,
                                    const gpuc_run_device *device, gpuc_text *why)
{
    const gpuc_run_driver *found = &run->drivers.items[device->driver];
    gpuc_driver *driver = &gpuc_here.drivers[found->backend_index];
    const bool all = gpuc_needs_all_drivers(run, device);
    gpuc_await_test_threads(); /* later, they would be taken for the driver's */
    gpuc_text_put(why, "not run: the device could not be opened: ");
    if (gpuc_open_driver_at(options, found->backend_index, all ? NULL : found->name, driver, why) != GPUC_OK)
        return NULL;
    const uint32_t index = all ? gpuc_find_device_again(run, device, driver) : device->index;
    gpuc_session *session = NULL;
    if (index < driver->device_count)
        gpuc_open_device_at(options, driver, index, device->info.id, &session, why);
    else
        gpuc_text_put(why, "it is not there beside the other drivers; choose it alone with --device");
    return session;
}

static void gpuc_run_one_here(const gpuc_options *options, gpuc_run *run, gpuc_job job)
{
    gpuc_test_result *result = gpuc_here.result = &run->results.items[job.id];
    gpuc_local_device *local =
        result->device ? &gpuc_here.devices[result->device - run->devices.items] : NULL;
    if (local && !local->trouble.size)
        local->session = gpuc_open_here(options, run, result->device, &local->trouble);
    if (local && !local->session) {
        gpuc_result_add(result, GPUC_VERDICT_FAILED, local->trouble.data);
        return;
    }
    const bool is_fresh = run->results.count == 1 && gpuc_draws_made(result) <= 1;
    job.conditions |= GPUC_DEVICE_ALONE | GPUC_UNSUPERVISED | (is_fresh ? GPUC_FRESH_PROCESS : 0);
    result->attempts++;
    if (gpuc_run_job(options, job, local ? local->session : NULL, &result->nanoseconds).unmet)
        gpuc_result_add(result, GPUC_VERDICT_SKIPPED,
                        "it needs a fresh process: with --in-process, run it alone");
}

static bool gpuc_next_job_here(gpuc_run *run, gpuc_job *job)
{
    if (!run->redrawn.count) return gpuc_next_recapture(job);
    *job = gpuc_job_for(run, run->redrawn.items[--run->redrawn.count], 0);
    return true;
}

void gpuc_run_in_process(const gpuc_options *options, gpuc_run *run)
{
    gpuc_here.run = run;
    if (run->drivers.count)
        gpuc_here.drivers =
            GPUC_NEW(gpuc_driver, run->drivers.items[run->drivers.count - 1].backend_index + 1);
    gpuc_here.devices = GPUC_NEW(gpuc_local_device, run->devices.count);
    gpuc_prepare_for_tests();
    gpuc_set_listener(gpuc_hear_event_here);
    if (!gpuc_os_at_any_exit(gpuc_catch_exit)) gpuc_run_error(run, "cannot watch for a test that exits");
    for (size_t i = 0; i < run->results.count && !gpuc_run_should_stop(options, run); i++) {
        if (run->results.items[i].finished) continue;
        gpuc_job job = gpuc_job_for(run, &run->results.items[i], 0);
        do {
            gpuc_run_one_here(options, run, job);
            gpuc_conclude(run, gpuc_here.result, &gpuc_here.outputs);
        } while (gpuc_next_job_here(run, &job));
        gpuc_here.result = NULL;
        gpuc_run_progress(run);
    }
    for (size_t i = 0; i < run->devices.count; i++) {
        gpuc_local_device *local = &gpuc_here.devices[i];
        gpuc_text_truncate(&local->trouble, 0);
        if (local->session && !gpuc_session_close(local->session, &local->trouble))
            gpuc_run_error(run, "%s failed while shutting down\n%s", run->devices.items[i].info.id,
                           gpuc_text_string(&local->trouble));
    }
    gpuc_await_test_threads();
    gpuc_os_lock();
    gpuc_here.run = NULL;
    gpuc_os_unlock();
}
