#include "src/runner/worker.h"
#include "src/compile/cache.h"
#include "src/compile/toolchain.h"
#include "src/compile/workarounds.h"
#include "src/os/process.h"
#include "src/os/system.h"
#include "src/runner/opening.h"
#include "src/test/execute.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LONGEST_EVENT = 1 << 18, GPUC_MOST_DEVICES = 4096 };

static struct {
    uint64_t marker;
    uint32_t job;
    gpuc_driver driver;
    gpuc_session *session;
} gpuc_this_worker;

static void gpuc_abandon_work(void)
{
    fputs("gpucheck: this worker's pipes to the supervisor were closed, by a test or a library\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void gpuc_send_frame(gpuc_frame frame, const char *text, size_t size)
{
    char message[GPUC_OS_WHOLE_MESSAGE];
    const uint8_t kind = frame.kind;
    frame.marker = gpuc_this_worker.marker;
    do {
        frame.size = (uint16_t)GPUC_MIN(size, sizeof message - sizeof frame);
        frame.kind = frame.size < size ? (uint8_t)GPUC_FRAME_PIECE : kind;
        memcpy(message, &frame, sizeof frame);
        memcpy(message + sizeof frame, text, frame.size);
        if (!gpuc_os_tell_parent(message, sizeof frame + frame.size)) gpuc_abandon_work();
        text += frame.size;
        size -= frame.size;
    } while (size);
}

static void gpuc_send_value(gpuc_frame_kind kind, int64_t value, uint32_t job, const char *text, size_t size)
{
    const gpuc_frame frame = {0, value, job, (uint8_t)kind, 0, 0};
    gpuc_send_frame(frame, text, size);
}

static void gpuc_send_event(gpuc_event event, const char *bytes, size_t size)
{
    /* A process that a test has forked may fail the test, but not skip it or change its time limit. */
    if ((event == GPUC_EVENT_SKIP || event == GPUC_EVENT_TIME_LIMIT) && gpuc_is_forked_copy()) return;
    if (event < GPUC_EVENT_OUTPUT_START) size = GPUC_MIN(size, (size_t)GPUC_LONGEST_EVENT);
    gpuc_send_value(GPUC_FRAME_EVENT, event, event == GPUC_EVENT_STRAY ? GPUC_NO_JOB : gpuc_this_worker.job,
                    bytes, size);
}

static void gpuc_send_compile(bool has_begun)
{
    if (!gpuc_is_forked_copy()) gpuc_send_value(GPUC_FRAME_COMPILE, has_begun, GPUC_NO_JOB, "", 0);
}

static void gpuc_send_detour(bool is_on_detour)
{
    if (!gpuc_is_forked_copy()) gpuc_send_value(GPUC_FRAME_DETOUR, is_on_detour, GPUC_NO_JOB, "", 0);
}

static void gpuc_send_workaround(const char *what)
{
    gpuc_send_value(GPUC_FRAME_WORKAROUND, 0, GPUC_NO_JOB, what, strlen(what));
}

static gpuc_status gpuc_name_plugin(const gpuc_options *options, const gpuc_command *command,
                                    gpuc_text *answer)
{
    const gpuc_backend *backend = gpuc_backend_at(options, command->backend, answer);
    if (backend) gpuc_put_backend_names(answer, backend);
    return backend ? GPUC_OK : GPUC_REJECTED;
}

/* A device that cannot be described keeps its place, so that the ids after it stay the same. */
static gpuc_status gpuc_send_devices(const gpuc_options *options, const gpuc_command *command,
                                     const char *name, gpuc_text *why)
{
    gpuc_driver *driver = &gpuc_this_worker.driver;
    gpuc_status status = gpuc_open_driver_at(options, command->backend, *name ? name : NULL, driver, why);
    if (status != GPUC_OK) return status;
    const uint32_t count = driver->device_count;
    if (count == 0 || count > GPUC_MOST_DEVICES) {
        gpuc_text_printf(why, "it has %u devices", (unsigned)count);
        return count ? GPUC_BROKEN : GPUC_ABSENT;
    }
    for (uint32_t device = 0; device < count; device++) {
        gpuc_device_info info;
        if (!gpuc_driver_describe(driver, device, &info, why)) {
            gpuc_text_printf(why, " (its device %u)\n", (unsigned)device);
            info.name = "not described";
            status = GPUC_BROKEN;
        }
        gpuc_text packed = gpuc_pack_device(&info);
        gpuc_send_value(GPUC_FRAME_DEVICE, 0, GPUC_NO_JOB, packed.data, packed.size);
        gpuc_text_free(&packed);
    }
    const gpuc_text *left_out = &driver->left_out;
    if (status == GPUC_OK && left_out->size)
        gpuc_text_append(why, left_out->data, left_out->size - gpuc_ends_with(left_out->data, "\n"));
    return status;
}

static gpuc_status gpuc_use_device(const gpuc_options *options, const gpuc_command *command,
                                   const char *names, gpuc_text *why)
{
    gpuc_driver *driver = &gpuc_this_worker.driver;
    gpuc_device_info info;
    if (command->cases != gpuc_hash_of_cases()) {
        gpuc_text_put(
            why, "the program has other tests when it is run again: it must add the same ones each time");
        return GPUC_BROKEN;
    }
    if (command->backend == GPUC_NO_BACKEND) return GPUC_OK;
    if (gpuc_open_driver_at(options, command->backend, *names ? names : NULL, driver, why) != GPUC_OK ||
        !gpuc_driver_describe(driver, command->device, &info, why))
        return GPUC_BROKEN;
    if (gpuc_device_identity(&info) != command->identity) {
        gpuc_text_printf(why, "another device or driver has taken its place: %s, driver %s", info.name,
                         info.driver_version);
        return GPUC_BROKEN;
    }
    const gpuc_status status = gpuc_open_device_at(options, driver, command->device,
                                                   names + strlen(names) + 1, &gpuc_this_worker.session, why);
    return status == GPUC_BROKEN ? GPUC_ABSENT : status;
}

static void gpuc_run_batch(const gpuc_options *options, const gpuc_job *jobs, size_t count)
{
    const int64_t start = gpuc_os_nanoseconds();
    for (size_t i = 0; i < count; i++) {
        gpuc_frame end = {0, 0, jobs[i].id, GPUC_FRAME_END, 0, 0};
        gpuc_this_worker.job = jobs[i].id;
        const gpuc_outcome outcome = gpuc_run_job(options, jobs[i], gpuc_this_worker.session, &end.value);
        gpuc_os_reclaim_output();
        const bool last =
            i + 1 == count || outcome.spent_worker || gpuc_os_nanoseconds() - start > GPUC_BATCH_NANOSECONDS;
        end.flags = (uint8_t)(outcome.unmet | (outcome.spent_worker ? GPUC_END_SPENT : 0) |
                              (last ? GPUC_END_LAST : 0));
        gpuc_send_frame(end, "", 0);
        if (last) return;
    }
}

static gpuc_status gpuc_answer_command(const gpuc_options *options, const gpuc_command *command,
                                       const char *payload, gpuc_text *answer)
{
    gpuc_session *session = gpuc_this_worker.session;
    switch (command->kind) {
    case GPUC_COMMAND_NAME: return gpuc_name_plugin(options, command, answer);
    case GPUC_COMMAND_DESCRIBE: return gpuc_send_devices(options, command, payload, answer);
    case GPUC_COMMAND_USE: return gpuc_use_device(options, command, payload, answer);
    case GPUC_COMMAND_CHECK: return gpuc_execute_health_check(session).spent_worker ? GPUC_BROKEN : GPUC_OK;
    default: return !session || gpuc_session_close(session, answer) ? GPUC_OK : GPUC_BROKEN;
    }
}

void gpuc_serve_as_worker(const gpuc_options *options)
{
    gpuc_command command;
    /* Output is not buffered, so that a crash loses none of it. */
    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0);
    gpuc_prepare_for_tests();
    do {
        if (!gpuc_os_hear_parent(&command, sizeof command)) gpuc_abandon_work();
        void *payload = gpuc_allocate((size_t)command.size + 2, 1);
        if (!gpuc_os_hear_parent(payload, command.size)) gpuc_abandon_work();
        if (!gpuc_this_worker.marker) {
            gpuc_this_worker.marker = command.marker;
            gpuc_this_worker.job = GPUC_NO_JOB;
            gpuc_set_listener(gpuc_send_event);
            gpuc_cache_watch_detours(gpuc_send_detour);
            gpuc_watch_slow_compiles(gpuc_send_compile);
            gpuc_watch_workarounds(options->session.verbatim, gpuc_send_workaround);
        }
        if (command.kind == GPUC_COMMAND_RUN) {
            gpuc_run_batch(options, (const gpuc_job *)payload, command.size / sizeof(gpuc_job));
        } else {
            gpuc_text answer = GPUC_ZEROED;
            const gpuc_status status = gpuc_answer_command(options, &command, (const char *)payload, &answer);
            gpuc_send_value(GPUC_FRAME_DONE, status, GPUC_NO_JOB, gpuc_text_string(&answer), answer.size);
            gpuc_text_free(&answer);
        }
        free(payload);
    } while (command.kind != GPUC_COMMAND_QUIT);
    gpuc_await_test_threads();
    /* It must be exit, not _Exit: drivers, sanitizers and coverage tools have work to do then. */
    exit(EXIT_SUCCESS);
}
