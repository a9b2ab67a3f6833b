#include "src/runner/worker_slot.h"
#include "src/base/timing.h"
#include "src/os/valgrind.h"
#include "src/report/formats.h"
#include "src/runner/conclude.h"
#include "src/runner/opening.h"

#include <stdlib.h>
#include <string.h>

/* After this many, a new worker checks the device before it gets a test. */
enum { GPUC_SUSPICIOUS_LOSSES = 3 };
/* Of one test, which may make another source in each attempt. */
enum { GPUC_MOST_LOST_DETOURS = 3 };
#define GPUC_LEAST_PROBING_LIMIT INT64_C(5000000000)

static const char *gpuc_seat_place(const gpuc_seat *seat)
{
    return seat->lane->device ? seat->lane->device->info.id : "host";
}

static void gpuc_seat_command(gpuc_seat *seat, gpuc_seat_state state, gpuc_command_kind kind,
                              const void *payload, size_t size, int64_t limit)
{
    const gpuc_run_device *device = seat->lane->device;
    gpuc_command command = {0, 0, 0, (uint32_t)kind, GPUC_NO_BACKEND, 0, 0};
    if (device && kind == GPUC_COMMAND_USE) {
        command.identity = gpuc_device_identity(&device->info);
        command.backend = (uint32_t)seat->run->drivers.items[device->driver].backend_index;
        command.device = device->index;
    }
    seat->state = state;
    gpuc_link_send(seat->link, command, payload, size, limit);
}

void gpuc_seat_open(gpuc_seat *seat, gpuc_link *link)
{
    const gpuc_run_device *device = seat->lane->device;
    const char *driver = device ? seat->run->drivers.items[device->driver].name : NULL;
    gpuc_text names = GPUC_ZEROED;
    gpuc_text_printf(&names, "%s%c%s", driver ? driver : "", '\0', gpuc_seat_place(seat));
    seat->link = link;
    seat->batch_size = 1;
    seat->had_rival = false;
    gpuc_seat_command(seat, GPUC_SEAT_STARTING, GPUC_COMMAND_USE, names.data, names.size,
                      gpuc_start_limit(seat->options));
    gpuc_text_free(&names);
}

static void gpuc_seat_send_jobs(gpuc_seat *seat, const gpuc_lane_job *jobs, size_t count)
{
    gpuc_job batch[GPUC_MOST_JOBS];
    for (size_t i = 0; i < count; i++) {
        const gpuc_test_result *result = &seat->run->results.items[jobs[i].job];
        const gpuc_job job = {result->seed, jobs[i].job, (uint32_t)result->test->case_index,
                              jobs[i].conditions};
        batch[i] = job;
    }
    seat->is_used = true;
    seat->batch_ended = 0;
    gpuc_seat_command(seat, GPUC_SEAT_RUNNING, GPUC_COMMAND_RUN, batch, count * sizeof *batch,
                      seat->options->timeout);
}

void gpuc_seat_run_claim(gpuc_seat *seat)
{
    seat->sent = GPUC_MIN(seat->batch_size, seat->claim.end - seat->claim.next);
    seat->lane->waiting -= seat->sent;
    gpuc_seat_send_jobs(seat, &seat->lane->jobs.items[seat->claim.next], seat->sent);
}

void gpuc_seat_run_extra(gpuc_seat *seat, gpuc_lane_job job)
{
    seat->extra = job;
    seat->has_extra = true;
    gpuc_seat_send_jobs(seat, &job, 1);
}

void gpuc_seat_dismiss(gpuc_seat *seat)
{
    gpuc_lane_release(seat->lane, &seat->claim);
    const int64_t limit = gpuc_start_limit(seat->options);
    gpuc_seat_command(seat, GPUC_SEAT_LEAVING, GPUC_COMMAND_QUIT, NULL, 0,
                      limit ? limit + GPUC_THREAD_NANOSECONDS : 0);
}

void gpuc_seat_evict(gpuc_seat *seat)
{
    gpuc_lane_release(seat->lane, &seat->claim);
    gpuc_link_kill(seat->link);
    seat->state = GPUC_SEAT_LEAVING;
}

static gpuc_lane_job gpuc_seat_job(const gpuc_seat *seat)
{
    return seat->has_extra ? seat->extra : seat->lane->jobs.items[seat->claim.next];
}

static void gpuc_seat_error(gpuc_seat *seat, const char *what)
{
    gpuc_text details = GPUC_ZEROED;
    gpuc_text_put(&details, gpuc_text_string(&seat->link->text));
    gpuc_link_put_output(seat->link, &details);
    /* Valgrind's exit code may be for an error that it described back then. */
    if (gpuc_os_valgrind_errors() >= 0 && seat->link->start_output.size)
        gpuc_text_printf(&details, "\nas it started, this was its %s", seat->link->start_output.data + 1);
    gpuc_run_error(seat->run, "a worker on %s %s\n%s", gpuc_seat_place(seat), what, details.data);
    gpuc_text_free(&details);
}

void gpuc_record_event(gpuc_test_result *result, gpuc_event event, const char *text, size_t size)
{
    if (event == GPUC_EVENT_TIMING && size > sizeof(gpuc_timing))
        *GPUC_PUSH(char *, result->timings) = gpuc_copy_bytes(text, size);
    if (event == GPUC_EVENT_BROKEN_SETUP) result->has_broken_setup = true;
    if (event == GPUC_EVENT_PICTURE) gpuc_result_add_picture(result, text);
    if (event == GPUC_EVENT_CAPTURE) {
        free(result->capture);
        result->capture = gpuc_copy_string(text);
    }
    if (event == GPUC_EVENT_TIME_LIMIT || event == GPUC_EVENT_TIMING || event == GPUC_EVENT_CAPTURE ||
        event == GPUC_EVENT_PICTURE || event == GPUC_EVENT_PROBING)
        return;
    gpuc_test_verdict verdict = GPUC_VERDICT_FAILED;
    if (event == GPUC_EVENT_SKIP) verdict = GPUC_VERDICT_SKIPPED;
    if (event == GPUC_EVENT_NOTE) verdict = GPUC_VERDICT_NOT_RUN;
    gpuc_result_add(result, verdict, text);
}

static void gpuc_seat_hear_event(gpuc_seat *seat, const gpuc_frame *frame)
{
    const char *text = seat->link->text.data;
    const bool is_against = frame->value == GPUC_EVENT_FAILURE || frame->value == GPUC_EVENT_BROKEN_SETUP ||
                            frame->value == GPUC_EVENT_STRAY;
    if (seat->state == GPUC_SEAT_RUNNING && frame->job == gpuc_seat_job(seat).job) {
        gpuc_record_event(&seat->run->results.items[frame->job], (gpuc_event)frame->value, text,
                          seat->link->text.size);
        if (frame->value == GPUC_EVENT_PROBING) {
            /* A kernel may never end on probes, and the last run has shown how long one should take. */
            const int64_t ample = 20 * (gpuc_link_clock() - seat->link->since) + GPUC_LEAST_PROBING_LIMIT;
            if (!seat->link->limit || ample < seat->link->limit) seat->link->limit = ample;
            seat->is_probing = true;
        } else if (frame->value == GPUC_EVENT_TIME_LIMIT && seat->link->text.size != sizeof(int64_t)) {
            seat->link->since = gpuc_link_clock();
        } else if (frame->value == GPUC_EVENT_TIME_LIMIT && seat->options->timeout) {
            int64_t milliseconds;
            memcpy(&milliseconds, text, sizeof milliseconds);
            seat->link->limit = GPUC_MAX(GPUC_MIN(milliseconds, 1000000000000), 1) * 1000000;
        }
    } else if (is_against && seat->state == GPUC_SEAT_CHECKING) {
        if (!seat->trouble.size) gpuc_text_printf(&seat->trouble, "the health check failed: %s", text);
    } else if (is_against) {
        const bool known = frame->job < seat->run->results.count;
        gpuc_run_error(seat->run, "on %s, %s%s\n%s", gpuc_seat_place(seat),
                       known ? "a check failed after the end of " : "something was done while no test ran",
                       known ? seat->run->results.items[frame->job].test->name : "", text);
    }
}

/* Sets a failed attempt aside, if it is to have another. */
static bool gpuc_seat_retries(const gpuc_seat *seat, gpuc_test_result *result)
{
    if (result->pending || result->attempts > seat->options->retries || gpuc_result_is_excused(result))
        return false;
    if (!result->first_failure) {
        gpuc_text report = GPUC_ZEROED;
        gpuc_put_findings(&report, result);
        gpuc_text_truncate(&report, report.size - 1);
        result->first_failure = result->verdict;
        result->first_report = report.data;
    }
    return true;
}

/* The running job is over. Returns whether it failed. */
static bool gpuc_seat_end_job(gpuc_seat *seat, int64_t nanoseconds, uint32_t unmet)
{
    gpuc_lane_job job = gpuc_seat_job(seat);
    gpuc_test_result *result = &seat->run->results.items[job.job];
    if (!seat->has_extra) {
        seat->claim.next++;
        seat->sent--;
    }
    seat->has_extra = seat->is_probing = false;
    seat->batch_ended++;
    seat->lane->ended++;
    seat->lane->busy += nanoseconds;
    result->nanoseconds = nanoseconds;
    if (result->verdict < GPUC_VERDICT_FAILED && gpuc_link_has_sanitizer_report(seat->link))
        gpuc_result_add(result, GPUC_VERDICT_FAILED, "a sanitizer reported a fault");
    result->output = gpuc_link_take_output(seat->link);
    if (unmet && !(unmet & ~job.conditions))
        gpuc_result_add(result, GPUC_VERDICT_FAILED,
                        "it stopped for want of conditions that it had been given");
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    result->attempts += failed || !unmet;
    if (failed ? gpuc_seat_retries(seat, result) : unmet) {
        gpuc_result_reset(result);
        job.conditions |= failed ? (uint32_t)GPUC_FRESH_PROCESS : unmet;
        gpuc_lane_defer(seat->lane, job);
    } else {
        gpuc_conclude(seat->run, result, &seat->outputs);
    }
    gpuc_drop_outputs(&seat->outputs);
    return failed;
}

static void gpuc_seat_end_batch(gpuc_seat *seat)
{
    /* Batches grow while they are quick enough to be finished. */
    seat->batch_size = GPUC_MIN(2 * seat->batch_ended, (size_t)GPUC_MOST_JOBS);
    seat->lane->waiting += seat->sent;
    seat->sent = 0;
    seat->link->limit = 0;
    seat->state = GPUC_SEAT_IDLE;
}

static void gpuc_seat_hear_end(gpuc_seat *seat, const gpuc_frame *frame)
{
    const bool was_fresh = gpuc_seat_job(seat).conditions & GPUC_FRESH_PROCESS;
    const bool was_probing = seat->is_probing;
    const bool failed = gpuc_seat_end_job(seat, frame->value, frame->flags & GPUC_END_UNMET);
    const bool spent = frame->flags & GPUC_END_SPENT;
    seat->link->since = gpuc_link_clock();
    seat->link->limit = seat->options->timeout;
    if (!failed) seat->lane->losses = 0;
    const bool goes_on = !(frame->flags & GPUC_END_LAST);
    if (goes_on && !seat->sent && seat->claim.next < seat->claim.end) {
        seat->lane->waiting--;
        seat->sent = 1;
    }
    if (goes_on && seat->sent) return;
    gpuc_seat_end_batch(seat);
    if (goes_on) {
        gpuc_seat_evict(seat); /* its next job has gone to another worker */
    } else if (spent && (failed || was_probing)) {
        seat->lane->losses++;
        gpuc_seat_evict(seat);
    } else if (spent || was_fresh) {
        gpuc_seat_dismiss(seat);
    }
}

/* A GPU in exclusive mode, or short of memory, has room for no further context. Not every driver says that
 * this is the cause, so any refusal beside a rival counts. Returns false if waiting cannot help. */
static bool gpuc_seat_gives_way(gpuc_seat *seat, gpuc_status status)
{
    const int64_t limit = gpuc_start_limit(seat->options);
    const bool awaits_other_program =
        status == GPUC_REJECTED && (!limit || gpuc_link_clock() - seat->alone_since < limit);
    if (!seat->is_helper && !seat->had_rival && !awaits_other_program) {
        if (status == GPUC_REJECTED) seat->lane->false_starts++; /* the next worker need not wait again */
        return false;
    }
    if (!seat->lane->is_full)
        gpuc_console_note("a worker on %s had to %s: %s", gpuc_seat_place(seat),
                          seat->is_helper ? "leave the tests to the others" : "wait its turn",
                          seat->link->text.data);
    seat->lane->is_full = true;
    seat->link->limit = 0;
    seat->state = GPUC_SEAT_QUEUED;
    if (seat->is_helper) gpuc_seat_evict(seat);
    return true;
}

static void gpuc_seat_hear_ready(gpuc_seat *seat, gpuc_status status)
{
    gpuc_lane *lane = seat->lane;
    const bool checked = seat->state == GPUC_SEAT_CHECKING;
    if ((status == GPUC_REJECTED || status == GPUC_ABSENT) && gpuc_seat_gives_way(seat, status)) return;
    if (status != GPUC_OK || seat->trouble.size) {
        if (!seat->trouble.size)
            gpuc_text_put(&seat->trouble,
                          checked ? "the health check lost the device" : seat->link->text.data);
        gpuc_link_put_output(seat->link, &seat->trouble);
        gpuc_seat_evict(seat);
    } else if (!checked && lane->device && lane->losses >= GPUC_SUSPICIOUS_LOSSES) {
        seat->is_used = true;
        gpuc_seat_command(seat, GPUC_SEAT_CHECKING, GPUC_COMMAND_CHECK, NULL, 0,
                          2 * gpuc_start_limit(seat->options));
    } else {
        if (gpuc_link_has_sanitizer_report(seat->link))
            gpuc_seat_error(seat, "had a sanitizer's report as it started");
        gpuc_link_put_output(seat->link, &seat->link->start_output);
        if (checked) lane->losses = 0;
        if (!checked) lane->start_cost = seat->head_start + gpuc_link_clock() - seat->link->since;
        lane->false_starts = 0;
        seat->link->limit = 0;
        seat->state = GPUC_SEAT_IDLE;
    }
}

/* The worker was lost in work for the cache, which the test's next attempt leaves out. */
static bool gpuc_seat_excuses_loss(gpuc_seat *seat)
{
    gpuc_lane_job job = gpuc_seat_job(seat);
    gpuc_test_result *result = &seat->run->results.items[job.job];
    if (!seat->is_on_detour || result->verdict >= GPUC_VERDICT_FAILED ||
        ++result->lost_detours > GPUC_MOST_LOST_DETOURS)
        return false;
    gpuc_text note = GPUC_ZEROED;
    gpuc_text_printf(&note, "it ran again: an earlier process %s as the driver made a binary for the cache",
                     seat->link->text.data);
    gpuc_result_reset(result);
    gpuc_result_add(result, GPUC_VERDICT_NOT_RUN, note.data);
    gpuc_text_free(&note);
    gpuc_drop_outputs(&seat->outputs);
    if (seat->has_extra) gpuc_lane_defer(seat->lane, job);
    gpuc_seat_end_batch(seat);
    return true;
}

static void gpuc_seat_hear_gone(gpuc_seat *seat, gpuc_departure departure)
{
    gpuc_link *link = seat->link;
    if (seat->state == GPUC_SEAT_RUNNING && gpuc_seat_excuses_loss(seat)) {
        /* Its job is waiting again. */
    } else if (seat->state == GPUC_SEAT_RUNNING) {
        const bool late = departure == GPUC_LEFT_TIMED_OUT;
        gpuc_text reason = GPUC_ZEROED;
        gpuc_test_verdict verdict = late ? GPUC_VERDICT_TIMED_OUT : GPUC_VERDICT_CRASHED;
        if (seat->is_probing) {
            verdict = GPUC_VERDICT_NOT_RUN;
            gpuc_text_printf(&reason, GPUC_UNSETTLED_REUSE "\n  with other values there, the test %s",
                             late ? "did not end" : "crashed");
        } else {
            gpuc_text_printf(&reason, late ? "%s" : "its process %s before the test's end", link->text.data);
        }
        gpuc_result_add(&seat->run->results.items[gpuc_seat_job(seat).job], verdict, reason.data);
        gpuc_text_free(&reason);
        gpuc_seat_end_job(seat, gpuc_link_clock() - link->since, 0);
        gpuc_seat_end_batch(seat);
        seat->lane->losses++;
    } else if (seat->is_helper && !link->child) {
        seat->lane->is_full = true; /* of processes or descriptors */
    } else if (seat->state <= GPUC_SEAT_CHECKING) {
        gpuc_text_printf(&seat->trouble, "%s%s %s", seat->trouble.size ? "\n" : "",
                         seat->state == GPUC_SEAT_CHECKING ? "the health check" : "a new worker",
                         link->text.data);
        gpuc_link_put_output(link, &seat->trouble);
    } else if (seat->state == GPUC_SEAT_IDLE) {
        gpuc_seat_error(seat, "ended between tests");
    } else if (departure != GPUC_LEFT_KILLED) {
        if (departure != GPUC_LEFT_WELL || !seat->said_goodbye || gpuc_link_has_sanitizer_report(link))
            gpuc_seat_error(seat, "failed while shutting down");
    }
    gpuc_lane_release(seat->lane, &seat->claim);
    gpuc_link_free(link);
    seat->link = NULL;
    seat->state = GPUC_SEAT_EMPTY;
}

/* A slow test ends its batch, so what follows it can be shared out now. If the worker was only starved of
 * processor time it will go on after all: gpuc_seat_hear_end copes with that. */
static void gpuc_seat_recall_batch(gpuc_seat *seat)
{
    if (seat->sent < 2 || gpuc_link_clock() - seat->link->since < 5 * GPUC_BATCH_NANOSECONDS) return;
    /* A worker that goes on is killed, and these tools would miss their check for leaks at its exit. */
    if (gpuc_os_has_sanitizer() || gpuc_os_valgrind_errors() >= 0) return;
    seat->lane->waiting += seat->sent - 1;
    seat->sent = 1;
}

void gpuc_seat_hear(gpuc_seat *seat)
{
    gpuc_frame frame;
    while (seat->link && gpuc_link_next(seat->link, &frame)) {
        const gpuc_seat_state state = seat->state;
        if (frame.kind == GPUC_FRAME_GONE) {
            gpuc_seat_hear_gone(seat, (gpuc_departure)frame.value);
        } else if (frame.kind == GPUC_FRAME_EVENT) {
            gpuc_seat_hear_event(seat, &frame);
        } else if (frame.kind == GPUC_FRAME_SHARE && state == GPUC_SEAT_RUNNING &&
                   frame.job == gpuc_seat_job(seat).job) {
            gpuc_keep_output(&seat->outputs, &seat->run->results.items[frame.job], (gpuc_event)frame.value,
                             seat->link->text.data, seat->link->text.size);
        } else if (frame.kind == GPUC_FRAME_DETOUR) {
            seat->is_on_detour = frame.value != 0;
        } else if (frame.kind == GPUC_FRAME_END && state == GPUC_SEAT_RUNNING &&
                   frame.job == gpuc_seat_job(seat).job) {
            gpuc_seat_hear_end(seat, &frame);
        } else if (frame.kind == GPUC_FRAME_DONE &&
                   (state == GPUC_SEAT_STARTING || state == GPUC_SEAT_CHECKING)) {
            gpuc_seat_hear_ready(seat, (gpuc_status)frame.value);
        } else if (frame.kind == GPUC_FRAME_DONE && state == GPUC_SEAT_LEAVING) {
            seat->said_goodbye = true;
            if (frame.value != GPUC_OK) gpuc_seat_error(seat, "failed while shutting down");
        } else {
            gpuc_link_abort(seat->link, "had its memory overwritten");
        }
    }
    if (seat->link) gpuc_seat_recall_batch(seat);
}
