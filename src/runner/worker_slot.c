#include "src/runner/worker_slot.h"
#include "src/os/valgrind.h"
#include "src/report/escape.h"
#include "src/runner/conclude.h"
#include "src/runner/opening.h"
#include "src/runner/search.h"

#include <string.h>

/* After this many workers are lost in a row, a new one checks the device before it gets a test. */
enum { GPUC_SUSPICIOUS_LOSSES = 3 };
/* A test runs again if the driver dies in work for the cache. It may build a new source each time, so these
 * attempts need a limit. */
enum { GPUC_MOST_LOST_DETOURS = 3 };
#define GPUC_LEAST_AMPLE_TIME INT64_C(5000000000)

static const char *gpuc_slot_place(const gpuc_worker_slot *slot)
{
    return slot->queue->device ? slot->queue->device->info.id : "host";
}

static void gpuc_slot_send(gpuc_worker_slot *slot, gpuc_worker_state state, gpuc_command_kind kind,
                           const void *payload, size_t size, int64_t limit)
{
    const gpuc_run_device *device = slot->queue->device;
    gpuc_command command = {(uint32_t)kind, GPUC_NO_BACKEND, 0, 0, 0, 0, 0};
    if (device && kind == GPUC_COMMAND_USE) {
        command.backend = (uint32_t)slot->run->drivers.items[device->driver].backend_index;
        command.device = device->index;
        command.identity = gpuc_device_identity(&device->info);
    }
    slot->state = state;
    gpuc_link_send(slot->link, command, payload, size, limit);
}

void gpuc_slot_start(gpuc_worker_slot *slot)
{
    const gpuc_run_device *device = slot->queue->device;
    const char *driver = device ? slot->run->drivers.items[device->driver].name : NULL;
    gpuc_text names = gpuc_new_text("%s%c%s", driver ? driver : "", '\0', gpuc_slot_place(slot));
    slot->batch_size = 1;
    slot->had_rival = false;
    gpuc_slot_send(slot, GPUC_WORKER_STARTING, GPUC_COMMAND_USE, names.data, names.size,
                   gpuc_start_limit(slot->options));
    gpuc_text_free(&names);
}

void gpuc_slot_run_batch(gpuc_worker_slot *slot)
{
    gpuc_job batch[GPUC_MOST_JOBS];
    slot->sent = GPUC_MIN(slot->batch_size, slot->claim.count);
    for (size_t i = 0; i < slot->sent; i++)
        batch[i] = slot->claim.items[slot->claim.count - 1 - i];
    slot->is_used = true;
    slot->batch_ended = 0;
    gpuc_slot_send(slot, GPUC_WORKER_RUNNING, GPUC_COMMAND_RUN, batch, slot->sent * sizeof *batch,
                   slot->options->timeout);
}

void gpuc_slot_quit(gpuc_worker_slot *slot)
{
    const int64_t limit = gpuc_start_limit(slot->options);
    gpuc_release_claim(slot->queue, &slot->claim);
    gpuc_slot_send(slot, GPUC_WORKER_STOPPING, GPUC_COMMAND_QUIT, NULL, 0,
                   limit ? limit + GPUC_THREAD_NANOSECONDS : 0);
}

void gpuc_slot_kill(gpuc_worker_slot *slot)
{
    gpuc_release_claim(slot->queue, &slot->claim);
    gpuc_link_kill(slot->link, GPUC_ENDED_BY_KILL, "");
    slot->state = GPUC_WORKER_STOPPING;
}

static gpuc_job gpuc_running_job(const gpuc_worker_slot *slot)
{
    return slot->claim.items[slot->claim.count - 1];
}

static void gpuc_slot_error(gpuc_worker_slot *slot, const char *what)
{
    gpuc_text details = gpuc_new_text("%s", gpuc_text_string(&slot->link->text));
    gpuc_link_put_output(slot->link, &details);
    /* Valgrind's exit code may be for an error that it described as the worker started. */
    if (gpuc_os_valgrind_errors() >= 0 && slot->start_output.size)
        gpuc_text_printf(&details, "\nas it started, this was its %s", slot->start_output.data + 1);
    gpuc_run_error(slot->run, "a worker on %s %s\n%s", gpuc_slot_place(slot), what, details.data);
    gpuc_text_free(&details);
}

/* Far longer than a run should take, going by the one that has just ended. */
static int64_t gpuc_ample_time(const gpuc_link *link)
{
    return 20 * (gpuc_link_clock() - link->since) + GPUC_LEAST_AMPLE_TIME;
}

/* Takes the worker's output since the last call, and fails the test for a sanitizer's report in it. */
static gpuc_text gpuc_take_job_output(gpuc_worker_slot *slot, gpuc_test_result *result)
{
    if (result->verdict < GPUC_VERDICT_FAILED && gpuc_link_has_sanitizer_report(slot->link))
        gpuc_result_add(result, GPUC_VERDICT_FAILED, "a sanitizer reported a fault");
    return gpuc_link_take_output(slot->link);
}

/* A test's output is shown once: that of the run as written, or of the adverse run that failed. A touch
 * of a fence needs none, and some drivers print that they have crashed. */
static void gpuc_keep_job_output(gpuc_worker_slot *slot, gpuc_test_result *result)
{
    gpuc_text printed = gpuc_take_job_output(slot, result);
    const bool has_failed = result->verdict >= GPUC_VERDICT_FAILED;
    if (!slot->adverse.has_begun || (has_failed && !slot->adverse.had_failed &&
                                     slot->adverse.notice.step.ending != GPUC_RUN_TOUCHED_FENCE)) {
        gpuc_text_free(&result->output);
        result->output = printed;
    } else {
        gpuc_text_free(&printed);
    }
    slot->adverse.had_failed = has_failed;
}

static void gpuc_on_adverse_notice(gpuc_worker_slot *slot, gpuc_test_result *result)
{
    gpuc_link *link = slot->link;
    gpuc_adverse_watch *adverse = &slot->adverse;
    memcpy(&adverse->notice, link->text.data, sizeof adverse->notice);
    gpuc_keep_job_output(slot, result);
    if (!adverse->has_begun) {
        adverse->usual_limit = slot->is_probing ? slot->options->timeout : link->limit;
        adverse->ample_time = gpuc_ample_time(link);
    }
    adverse->has_begun = true;
    slot->is_probing = false;
    gpuc_text_free(&adverse->cause);
    gpuc_put_printable(&adverse->cause, link->text.data + sizeof adverse->notice,
                       link->text.size - sizeof adverse->notice, "  ");
    /* Waits make a kernel slower, and that must not time out a test that ended in time as written. */
    link->limit = adverse->notice.may_hang ? adverse->ample_time
                  : adverse->usual_limit   ? GPUC_MAX(adverse->usual_limit, adverse->ample_time)
                                           : 0;
    link->since = gpuc_link_clock();
}

static void gpuc_on_job_event(gpuc_worker_slot *slot, const gpuc_frame *frame)
{
    gpuc_link *link = slot->link;
    int64_t milliseconds;
    gpuc_record_event(&slot->run->results.items[frame->job], &slot->outputs, (gpuc_event)frame->value,
                      link->text.data, link->text.size);
    if (frame->value == GPUC_EVENT_ADVERSE && link->text.size >= sizeof(gpuc_adverse_notice)) {
        gpuc_on_adverse_notice(slot, &slot->run->results.items[frame->job]);
    } else if (frame->value == GPUC_EVENT_PROBING) {
        /* A kernel may never end on probes, and the last run has shown how long one should take. */
        const int64_t ample = gpuc_ample_time(link);
        if (!link->limit || ample < link->limit) link->limit = ample;
        slot->is_probing = true;
    } else if (frame->value == GPUC_EVENT_TIME_LIMIT && link->text.size != sizeof milliseconds) {
        link->since = gpuc_link_clock();
    } else if (frame->value == GPUC_EVENT_TIME_LIMIT && slot->options->timeout && !slot->adverse.has_begun) {
        memcpy(&milliseconds, link->text.data, sizeof milliseconds);
        link->limit = GPUC_MAX(GPUC_MIN(milliseconds, 1000000000000), 1) * 1000000;
    }
}

/* An offline compiler's time does not count against the test, but has a limit of its own. */
static void gpuc_on_compile(gpuc_worker_slot *slot, bool has_begun)
{
    gpuc_link *link = slot->link;
    if (has_begun) {
        slot->compile_began = gpuc_link_clock();
        slot->limit_before_compile = link->limit;
        if (link->limit) link->limit += INT64_C(600000000000);
    } else {
        link->since += gpuc_link_clock() - slot->compile_began;
        link->limit = slot->limit_before_compile;
    }
}

/* Of the events that belong to no running job, only failures count. */
static void gpuc_on_other_event(gpuc_worker_slot *slot, const gpuc_frame *frame)
{
    if (frame->value != GPUC_EVENT_FAILURE && frame->value != GPUC_EVENT_BROKEN_SETUP &&
        frame->value != GPUC_EVENT_STRAY)
        return;
    const char *text = slot->link->text.data;
    const bool known = frame->job < slot->run->results.count;
    if (slot->state != GPUC_WORKER_CHECKING)
        gpuc_run_error(slot->run, "on %s, %s%s\n%s", gpuc_slot_place(slot),
                       known ? "a check failed after the end of " : "something was done while no test ran",
                       known ? slot->run->results.items[frame->job].test->name : "", text);
    else if (!slot->trouble.size)
        gpuc_text_printf(&slot->trouble, "the health check failed: %s", text);
}

/* Returns whether a failed test gets another attempt, and if so keeps the report of its first. */
static bool gpuc_prepare_retry(const gpuc_options *options, gpuc_test_result *result)
{
    if (result->recapture || gpuc_is_shrinking(result) || result->attempts > options->retries ||
        gpuc_result_is_excused(result))
        return false;
    if (result->first_failure) return true;
    gpuc_text report = GPUC_ZEROED;
    gpuc_put_findings(&report, result);
    gpuc_text_truncate(&report, report.size - 1);
    result->first_failure = result->verdict;
    result->first_report = report.data;
    return true;
}

/* Notes that an adverse run cost the worker, since the failure may never come again. If it does, the note is
 * cleared along with that worker, or the failure has a report of its own. */
static void gpuc_recall_lost_run(gpuc_test_result *result, const gpuc_adverse_watch *adverse)
{
    const gpuc_adverse_step step = adverse->notice.step;
    const bool is_expected = step.ending == GPUC_RUN_TOUCHED_FENCE || step.ending == GPUC_RUN_MISALIGNED ||
                             (step.ending == GPUC_RUN_TIMED_OUT && adverse->notice.may_hang);
    if (step.stage == 0 && step.ending != GPUC_RUN_PASSED && !is_expected)
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "at first, under adverse conditions: %s",
                        gpuc_text_string(&adverse->cause));
}

/* Concludes the running job, or queues it to run again. Returns whether it failed. */
static bool gpuc_end_job(gpuc_worker_slot *slot, int64_t nanoseconds, uint32_t unmet)
{
    gpuc_job job = slot->claim.items[--slot->claim.count];
    gpuc_test_result *result = &slot->run->results.items[job.id];
    slot->sent--;
    slot->is_probing = false;
    slot->batch_ended++;
    slot->queue->ended++;
    slot->queue->busy += nanoseconds;
    result->nanoseconds = nanoseconds;
    gpuc_keep_job_output(slot, result);
    gpuc_adverse_watch adverse = slot->adverse;
    const gpuc_adverse_step step = adverse.notice.step, start = GPUC_ZEROED;
    memset(&slot->adverse, 0, sizeof slot->adverse);
    if (unmet && !(unmet & ~(uint32_t)job.conditions))
        gpuc_result_add(result, GPUC_VERDICT_FAILED,
                        "it stopped for want of conditions that it had been given");
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    const bool is_unfinished = unmet || step.ending != GPUC_RUN_PASSED;
    result->attempts += failed || !is_unfinished;
    if (failed ? gpuc_prepare_retry(slot->options, result) : is_unfinished) {
        gpuc_result_reset(result);
        if (!failed) gpuc_recall_lost_run(result, &adverse);
        gpuc_drop_outputs(&slot->outputs);
        job.conditions |= (uint8_t)(failed ? (uint32_t)GPUC_FRESH_PROCESS : unmet);
        if (failed || !unmet) job.step = failed ? start : step;
        gpuc_defer_job(slot->queue, job);
    } else {
        gpuc_conclude(slot->run, result, &slot->outputs);
    }
    gpuc_text_free(&adverse.cause);
    return failed;
}

static void gpuc_on_end(gpuc_worker_slot *slot, const gpuc_frame *frame)
{
    const bool was_fresh = gpuc_running_job(slot).conditions & GPUC_FRESH_PROCESS,
               was_at_risk = slot->is_probing || slot->adverse.notice.step.ending != GPUC_RUN_PASSED;
    const bool is_spent = frame->flags & GPUC_END_SPENT, goes_on = !(frame->flags & GPUC_END_LAST);
    const bool failed = gpuc_end_job(slot, frame->value, frame->flags & GPUC_END_UNMET);
    if (!failed) slot->queue->losses = 0;
    slot->link->since = gpuc_link_clock();
    if (goes_on && slot->claim.count) {
        slot->sent = GPUC_MAX(slot->sent, 1); /* see gpuc_recall_batch */
        slot->link->limit = slot->options->timeout;
        return;
    }
    /* Batches grow while they are quick enough to be finished. */
    slot->batch_size = GPUC_MIN(2 * slot->batch_ended, (size_t)GPUC_MOST_JOBS);
    slot->sent = 0;
    slot->link->limit = 0;
    slot->state = GPUC_WORKER_IDLE;
    if (goes_on) {
        gpuc_slot_kill(slot); /* its next job has gone to another worker */
    } else if (is_spent && (failed || was_at_risk)) {
        slot->queue->losses++;
        gpuc_slot_kill(slot);
    } else if (is_spent || was_fresh) {
        gpuc_slot_quit(slot);
    }
}

/* A GPU in exclusive mode, or short of memory, has room for no further context. Not every driver says that
 * this is the cause, so any refusal beside a rival counts. Returns false if waiting cannot help. */
static bool gpuc_yield_device(gpuc_worker_slot *slot, gpuc_status status)
{
    const int64_t limit = gpuc_start_limit(slot->options);
    const bool awaits_other_program =
        status == GPUC_REJECTED && (!limit || gpuc_link_clock() - slot->alone_since < limit);
    if (!slot->is_further && !slot->had_rival && !awaits_other_program) {
        if (status == GPUC_REJECTED) slot->queue->failed_starts++; /* the next worker need not wait again */
        return false;
    }
    if (!slot->queue->is_full)
        gpuc_console_note("a worker on %s had to %s: %s", gpuc_slot_place(slot),
                          slot->is_further ? "leave the tests to the others" : "wait its turn",
                          slot->link->text.data);
    slot->queue->is_full = true;
    slot->state = GPUC_WORKER_BLOCKED;
    if (slot->is_further) gpuc_slot_kill(slot);
    return true;
}

/* The worker has opened its device, or has checked its health. */
static void gpuc_on_ready(gpuc_worker_slot *slot, gpuc_status status)
{
    gpuc_job_queue *queue = slot->queue;
    gpuc_link *link = slot->link;
    const bool checked = slot->state == GPUC_WORKER_CHECKING;
    link->limit = 0;
    if ((status == GPUC_REJECTED || status == GPUC_ABSENT) && gpuc_yield_device(slot, status)) return;
    if (status != GPUC_OK || slot->trouble.size) {
        if (!slot->trouble.size)
            gpuc_text_put(&slot->trouble, checked ? "the health check lost the device" : link->text.data);
        gpuc_link_put_output(link, &slot->trouble);
        gpuc_slot_kill(slot);
    } else if (!checked && queue->device && queue->losses >= GPUC_SUSPICIOUS_LOSSES) {
        slot->is_used = true;
        gpuc_slot_send(slot, GPUC_WORKER_CHECKING, GPUC_COMMAND_CHECK, NULL, 0,
                       2 * gpuc_start_limit(slot->options));
    } else {
        if (gpuc_link_has_sanitizer_report(link))
            gpuc_slot_error(slot, "had a sanitizer's report as it started");
        gpuc_link_put_output(link, &slot->start_output);
        if (checked) queue->losses = 0;
        if (!checked) queue->start_cost = link->discovery_time + gpuc_link_clock() - link->since;
        queue->failed_starts = 0;
        slot->state = GPUC_WORKER_IDLE;
    }
}

static void gpuc_on_death_in_job(gpuc_worker_slot *slot, bool timed_out)
{
    gpuc_test_result *result = &slot->run->results.items[gpuc_running_job(slot).id];
    const char *how = slot->link->text.data;
    if (slot->is_on_detour && result->verdict < GPUC_VERDICT_FAILED &&
        ++result->lost_detours <= GPUC_MOST_LOST_DETOURS) {
        gpuc_note_workaround(
            slot->link->place,
            "ran a test again, since the driver crashed or hung as it made a binary for the cache");
        /* Work for the cache is to blame. The job stays in the claim, and runs again without that work. */
        gpuc_result_reset(result);
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN,
                        "it ran again: an earlier process %s as the driver made a binary for the cache", how);
        return;
    }
    gpuc_adverse_notice *notice = &slot->adverse.notice;
    if (slot->adverse.has_begun && notice->step.ending == GPUC_RUN_PASSED)
        notice->step.ending = timed_out ? GPUC_RUN_TIMED_OUT : GPUC_RUN_CRASHED;
    const bool is_explained = notice->step.ending == GPUC_RUN_TOUCHED_FENCE;
    if (notice->is_decisive && result->verdict < GPUC_VERDICT_FAILED)
        gpuc_result_add(result, GPUC_VERDICT_FAILED, slot->adverse.cause.data);
    if (is_explained || (slot->adverse.has_begun && !notice->is_decisive)) {
        /* A new worker goes on from that step, unless the test has failed. */
        gpuc_text_truncate(&slot->adverse.cause, 0);
        gpuc_text_printf(&slot->adverse.cause, "%s%s", timed_out ? "" : "its process ", how);
    } else if (slot->is_probing) {
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN,
                        GPUC_UNSETTLED_REUSE "\n  with other values there, the test %s",
                        timed_out ? "did not end" : "crashed");
    } else if (timed_out) {
        gpuc_result_say(result, GPUC_VERDICT_TIMED_OUT, "%s", how);
    } else {
        gpuc_result_say(result, GPUC_VERDICT_CRASHED, "its process %s before the test's end", how);
    }
    gpuc_end_job(slot, gpuc_link_clock() - slot->link->since, 0);
    slot->queue->losses++;
}

static void gpuc_on_gone(gpuc_worker_slot *slot, gpuc_ending ending)
{
    gpuc_link *link = slot->link;
    if (slot->state == GPUC_WORKER_RUNNING) {
        gpuc_on_death_in_job(slot, ending == GPUC_ENDED_BY_TIMEOUT);
    } else if (slot->is_further && !link->child) {
        slot->queue->is_full = true; /* the system is out of processes or descriptors */
    } else if (slot->state <= GPUC_WORKER_CHECKING) {
        gpuc_text_printf(&slot->trouble, "%s%s %s", slot->trouble.size ? "\n" : "",
                         slot->state == GPUC_WORKER_CHECKING ? "the health check" : "a new worker",
                         link->text.data);
        gpuc_link_put_output(link, &slot->trouble);
    } else if (slot->state == GPUC_WORKER_IDLE) {
        gpuc_slot_error(slot, "ended between tests");
    } else if (ending != GPUC_ENDED_BY_KILL &&
               (ending != GPUC_ENDED_WELL || !slot->confirmed_quit || gpuc_link_has_sanitizer_report(link))) {
        gpuc_slot_error(slot, "failed while shutting down");
    }
    gpuc_release_claim(slot->queue, &slot->claim);
    gpuc_link_free(link);
    slot->link = NULL;
    slot->sent = 0;
    slot->state = GPUC_WORKER_GONE;
}

/* A slow test ends its batch, so the jobs after it can be shared out now. A worker that was only starved of
 * processor time goes on after all: gpuc_on_end lets it, unless another worker has taken its next job. */
static void gpuc_recall_batch(gpuc_worker_slot *slot)
{
    if (slot->sent < 2 || gpuc_link_clock() - slot->link->since < 5 * GPUC_BATCH_NANOSECONDS) return;
    /* In that last case it is killed, and these tools would miss their check for leaks at its exit. */
    if (!gpuc_os_has_sanitizer() && gpuc_os_valgrind_errors() < 0) slot->sent = 1;
}

void gpuc_slot_read(gpuc_worker_slot *slot)
{
    gpuc_frame frame;
    while (slot->link && gpuc_link_next(slot->link, &frame)) {
        const gpuc_worker_state state = slot->state;
        const bool is_of_job = state == GPUC_WORKER_RUNNING && frame.job == gpuc_running_job(slot).id;
        if (frame.kind == GPUC_FRAME_GONE) {
            gpuc_on_gone(slot, (gpuc_ending)frame.value);
        } else if (frame.kind == GPUC_FRAME_EVENT && is_of_job) {
            gpuc_on_job_event(slot, &frame);
        } else if (frame.kind == GPUC_FRAME_EVENT && frame.value < GPUC_EVENT_OUTPUT_START) {
            gpuc_on_other_event(slot, &frame);
        } else if (frame.kind == GPUC_FRAME_COMPILE) {
            gpuc_on_compile(slot, frame.value != 0);
        } else if (frame.kind == GPUC_FRAME_DETOUR) {
            slot->is_on_detour = frame.value != 0;
        } else if (frame.kind == GPUC_FRAME_END && is_of_job) {
            gpuc_on_end(slot, &frame);
        } else if (frame.kind == GPUC_FRAME_DONE &&
                   (state == GPUC_WORKER_STARTING || state == GPUC_WORKER_CHECKING)) {
            gpuc_on_ready(slot, (gpuc_status)frame.value);
        } else if (frame.kind == GPUC_FRAME_DONE && state == GPUC_WORKER_STOPPING) {
            slot->confirmed_quit = true;
            if (frame.value != GPUC_OK) gpuc_slot_error(slot, "failed while shutting down");
        } else {
            gpuc_link_kill(slot->link, GPUC_ENDED_BADLY, "had its memory overwritten");
        }
    }
    if (slot->link) gpuc_recall_batch(slot);
}
