#include "src/runner/worker.h"
#include "src/compile/cache.h"
#include "src/os/process.h"
#include "src/os/system.h"
#include "src/runner/opening.h"
#include "src/runner/plan.h"
#include "src/runner/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LONGEST_EVENT = 1 << 18, GPUC_MOST_DEVICES = 4096 };

static struct {
    uint64_t mark;
    uint32_t job;
    gpuc_open_driver driver;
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
    frame.mark = gpuc_this_worker.mark;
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

static void gpuc_send_answer(gpuc_frame_kind kind, int64_t value, const char *text, size_t size)
{
    const gpuc_frame frame = {0, value, GPUC_NO_JOB, (uint8_t)kind, 0, 0};
    gpuc_send_frame(frame, text, size);
}

static void gpuc_send_event(gpuc_event event, const char *text, size_t size)
{
    /* A test's child may fail it, and that is all. */
    if ((event == GPUC_EVENT_SKIP || event == GPUC_EVENT_TIME_LIMIT) && gpuc_is_forked_copy()) return;
    const bool is_output = event >= GPUC_EVENT_OUTPUT_START;
    const gpuc_frame frame = {0,
                              event,
                              event == GPUC_EVENT_STRAY ? GPUC_NO_JOB : gpuc_this_worker.job,
                              is_output ? GPUC_FRAME_SHARE : GPUC_FRAME_EVENT,
                              0,
                              0};
    gpuc_send_frame(frame, text, is_output ? size : GPUC_MIN(size, (size_t)GPUC_LONGEST_EVENT));
}

static void gpuc_send_detour(bool is_on_detour)
{
    if (!gpuc_is_forked_copy()) gpuc_send_answer(GPUC_FRAME_DETOUR, is_on_detour, "", 0);
}

static void gpuc_send_driver_name(void *listener, const char *driver)
{
    (void)listener;
    gpuc_send_answer(GPUC_FRAME_DRIVER, 0, driver, strlen(driver));
}

static gpuc_status gpuc_name_plugin(const gpuc_options *options, const gpuc_command *command,
                                    gpuc_text *answer)
{
    const gpuc_backend *backend = gpuc_backend_at(options, command->backend, answer);
    if (!backend) return GPUC_REJECTED;
    if (backend->list_drivers) backend->list_drivers(gpuc_send_driver_name, NULL);
    gpuc_text_put(answer, backend->name);
    return GPUC_OK;
}

/* A device that cannot be described keeps its place, so that the ids after it stay the same. */
static gpuc_status gpuc_send_devices(gpuc_text *why)
{
    const uint32_t count = gpuc_this_worker.driver.device_count;
    if (count == 0 || count > GPUC_MOST_DEVICES) {
        gpuc_text_printf(why, "it has %u devices", (unsigned)count);
        return count ? GPUC_BROKEN : GPUC_ABSENT;
    }
    gpuc_status status = GPUC_OK;
    for (uint32_t device = 0; device < count; device++) {
        gpuc_device_info info;
        gpuc_text packed = GPUC_ZEROED;
        if (!gpuc_describe_device_at(&gpuc_this_worker.driver, device, &info, why)) {
            gpuc_text_printf(why, " (its device %u)\n", (unsigned)device);
            info.name = "not described";
            status = GPUC_BROKEN;
        }
        gpuc_pack_device(&info, &packed);
        gpuc_send_answer(GPUC_FRAME_DEVICE, 0, packed.data, packed.size);
        gpuc_text_free(&packed);
    }
    const gpuc_text *left_out = &gpuc_this_worker.driver.left_out;
    if (status == GPUC_OK && left_out->size)
        gpuc_text_append(why, left_out->data, left_out->size - gpuc_ends_with(left_out->data, "\n"));
    return status;
}

static gpuc_status gpuc_use_device(const gpuc_command *command, const char *id, gpuc_text *why)
{
    gpuc_device_info info;
    if (!gpuc_describe_device_at(&gpuc_this_worker.driver, command->device, &info, why)) return GPUC_BROKEN;
    if (gpuc_device_identity(&info) != command->identity) {
        gpuc_text_printf(why, "another device or driver has taken its place: %s, driver %s", info.name,
                         info.driver_version);
        return GPUC_BROKEN;
    }
    const gpuc_status status =
        gpuc_open_device_at(&gpuc_this_worker.driver, command->device, id, &gpuc_this_worker.session, why);
    return status == GPUC_BROKEN ? GPUC_ABSENT : status;
}

static gpuc_status gpuc_prepare_worker(const gpuc_options *options, const gpuc_command *command,
                                       const char *payload, gpuc_text *why)
{
    if (command->kind == GPUC_COMMAND_USE && command->cases != gpuc_hash_of_cases()) {
        gpuc_text_put(
            why, "the program has other tests when it is run again: it must add the same ones each time");
        return GPUC_BROKEN;
    }
    if (command->backend == GPUC_NO_BACKEND) return GPUC_OK;
    const gpuc_status status = gpuc_open_driver_at(options, command->backend, *payload ? payload : NULL,
                                                   &gpuc_this_worker.driver, why);
    if (command->kind == GPUC_COMMAND_DESCRIBE) return status == GPUC_OK ? gpuc_send_devices(why) : status;
    return status == GPUC_OK ? gpuc_use_device(command, payload + strlen(payload) + 1, why) : GPUC_BROKEN;
}

static void gpuc_run_batch(const gpuc_job *jobs, size_t count, const gpuc_options *options)
{
    const gpuc_cases cases = gpuc_all_cases();
    const int64_t batch_start = gpuc_os_nanoseconds();
    for (size_t i = 0; i < count; i++) {
        const gpuc_execution execution = {
            &cases.items[jobs[i].case_index], gpuc_this_worker.session, jobs[i].seed,
            (uint32_t)jobs[i].conditions,     options->save_failures,   NULL};
        gpuc_this_worker.job = jobs[i].job;
        int64_t nanoseconds;
        const gpuc_outcome outcome = gpuc_run_case(&execution, options, &nanoseconds);
        gpuc_os_reclaim_output();
        const bool last = i + 1 == count || outcome.spent_worker ||
                          gpuc_os_nanoseconds() - batch_start > GPUC_BATCH_NANOSECONDS;
        const uint32_t flags =
            outcome.unmet | (outcome.spent_worker ? GPUC_END_SPENT : 0) | (last ? GPUC_END_LAST : 0);
        const gpuc_frame frame = {0, nanoseconds, jobs[i].job, GPUC_FRAME_END, (uint8_t)flags, 0};
        gpuc_send_frame(frame, "", 0);
        if (last) return;
    }
}

static gpuc_status gpuc_obey(const gpuc_options *options, const gpuc_command *command, const char *payload,
                             gpuc_text *answer)
{
    gpuc_session *session = gpuc_this_worker.session;
    switch (command->kind) {
    case GPUC_COMMAND_NAME: return gpuc_name_plugin(options, command, answer);
    case GPUC_COMMAND_CHECK: return gpuc_execute_health_check(session).spent_worker ? GPUC_BROKEN : GPUC_OK;
    case GPUC_COMMAND_QUIT: return !session || gpuc_session_close(session, answer) ? GPUC_OK : GPUC_BROKEN;
    default: return gpuc_prepare_worker(options, command, payload, answer);
    }
}

void gpuc_serve_as_worker(const gpuc_options *options)
{
    gpuc_command command;
    /* What a test printed must be out before it crashes. */
    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0);
    gpuc_prepare_for_tests();
    do {
        if (!gpuc_os_hear_parent(&command, sizeof command)) gpuc_abandon_work();
        void *payload = gpuc_allocate((size_t)command.size + 2, 1);
        if (!gpuc_os_hear_parent(payload, command.size)) gpuc_abandon_work();
        if (!gpuc_this_worker.mark) {
            gpuc_this_worker.mark = command.mark;
            gpuc_this_worker.job = GPUC_NO_JOB;
            gpuc_set_listener(gpuc_send_event);
            gpuc_cache_watch_detours(gpuc_send_detour);
        }
        if (command.kind == GPUC_COMMAND_RUN) {
            gpuc_run_batch((const gpuc_job *)payload, command.size / sizeof(gpuc_job), options);
        } else {
            gpuc_text answer = GPUC_ZEROED;
            const gpuc_status status = gpuc_obey(options, &command, (const char *)payload, &answer);
            gpuc_send_answer(GPUC_FRAME_DONE, status, gpuc_text_string(&answer), answer.size);
            gpuc_text_free(&answer);
        }
        free(payload);
    } while (command.kind != GPUC_COMMAND_QUIT);
    gpuc_await_test_threads();
    /* Not _Exit: drivers, sanitizers and coverage tools have work to do at exit. */
    exit(EXIT_SUCCESS);
}
