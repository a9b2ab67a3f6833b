#include "src/runner/conclude.h"
#include "src/os/file.h"
#include "src/os/system.h"
#include "src/parts/capture/capture.h"
#include "src/runner/vote.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct gpuc_pending {
    gpuc_kept_outputs outputs; /* while it waits for the other devices */
    bool is_recording;
    gpuc_test_result failure; /* put aside for that */
    gpuc_text majority;       /* the path of that file, if there is one */
};

static struct {
    const char *folder;
    size_t waiting;
    GPUC_LIST(gpuc_test_result *) to_record;
} gpuc_conclusions;

bool gpuc_begin_conclusions(const gpuc_options *options, gpuc_text *why)
{
    gpuc_conclusions.folder = options->capture;
    if (!options->capture) return true;
    gpuc_text probe = GPUC_ZEROED;
    gpuc_put_capture_stem(&probe, options->capture, "gpucheck", "probe", (uint64_t)gpuc_os_nanoseconds());
    if (!gpuc_os_publish_file(probe.data, "", 0) || !gpuc_os_remove_file(probe.data))
        gpuc_text_printf(why, "--capture cannot write in %s: %s", options->capture, strerror(errno));
    gpuc_text_free(&probe);
    return !why->size;
}

static void gpuc_drop_pending(gpuc_test_result *result)
{
    gpuc_pending *pending = result->pending;
    if (!pending) return;
    if (pending->majority.size) gpuc_os_remove_file(pending->majority.data);
    gpuc_text_free(&pending->majority);
    gpuc_drop_outputs(&pending->outputs);
    free(pending);
    result->pending = NULL;
}

/* Brings the failure back, with a note on how the recording went. */
static void gpuc_end_recording(gpuc_test_result *result, bool ended)
{
    gpuc_test_result again = *result;
    *result = again.pending->failure;
    const char *reason =
        !ended                                  ? "it could not be run again"
        : again.verdict == GPUC_VERDICT_SKIPPED ? "it skipped when it was run again"
        : again.verdict < GPUC_VERDICT_FAILED   ? "it passed when it was run again, one launch at a time"
        : again.verdict > GPUC_VERDICT_FAILED
            ? "when it was run again, it crashed or timed out outside any launch that was recorded"
            : "what failed is neither a GPUC_LAUNCH that ran nor a comparison of its output";
    if (again.capture && *again.capture)
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "%s", again.capture);
    else
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "not captured: %s", reason);
    gpuc_result_reset(&again);
    free(again.messages.items);
    free(again.capture);
}

/* Returns whether the test can be recorded. */
static bool gpuc_leave_majority(const gpuc_voter *voter)
{
    const gpuc_test_result *result = voter->result;
    gpuc_text *path = &result->pending->majority;
    gpuc_put_capture_stem(path, gpuc_conclusions.folder, result->test->name, result->device->info.id,
                          result->seed);
    gpuc_text_put(path, GPUC_MAJORITY_ENDING);
    if (!gpuc_os_may_replace(path->data, NULL)) {
        gpuc_result_say(voter->result, GPUC_VERDICT_NOT_RUN, "not captured: %s is in the way", path->data);
        gpuc_text_free(path);
        return false;
    }
    char *piece = GPUC_NEW(char, GPUC_OUTPUT_WINDOW);
    bool written = gpuc_os_publish_file(path->data, &voter->outvoted_at, sizeof voter->outvoted_at);
    for (uint64_t at = 0; written && at < voter->majority->bytes; at += GPUC_OUTPUT_WINDOW) {
        const size_t size = (size_t)GPUC_MIN(voter->majority->bytes - at, GPUC_OUTPUT_WINDOW);
        written = gpuc_read_output(voter->majority, at, piece, size) &&
                  gpuc_os_append_file(path->data, piece, size);
    }
    if (!written)
        gpuc_result_say(voter->result, GPUC_VERDICT_NOT_RUN, "%s cannot be written: %s", path->data,
                        strerror(errno));
    free(piece);
    return written;
}

static bool gpuc_wants_capture(const gpuc_test_result *result)
{
    return gpuc_conclusions.folder && result->verdict >= GPUC_VERDICT_FAILED && result->device &&
           result->attempts && !gpuc_result_is_excused(result);
}

static void gpuc_settle(gpuc_run *run, gpuc_test_result *result, bool may_record)
{
    if (!may_record || !gpuc_wants_capture(result)) {
        gpuc_drop_pending(result);
        gpuc_run_finish_result(run, result);
        return;
    }
    if (!result->pending) result->pending = GPUC_NEW(gpuc_pending, 1);
    gpuc_pending *pending = result->pending;
    gpuc_drop_outputs(&pending->outputs);
    pending->is_recording = true;
    pending->failure = *result;
    memset(result, 0, sizeof *result);
    result->test = pending->failure.test;
    result->device = pending->failure.device;
    result->next = pending->failure.next;
    result->repetition = pending->failure.repetition;
    result->seed = pending->failure.seed;
    result->pending = pending;
    *GPUC_PUSH(gpuc_test_result *, gpuc_conclusions.to_record) = result;
}

static void gpuc_vote_among(gpuc_run *run, gpuc_test_result *first, const gpuc_test_result *end)
{
    gpuc_voter *voters = GPUC_NEW(gpuc_voter, (size_t)(end - first));
    size_t count = 0;
    for (gpuc_test_result *result = first; result < end; result++) {
        if (!result->pending || result->pending->is_recording) continue;
        voters[count].result = result;
        voters[count++].outputs = &result->pending->outputs;
    }
    gpuc_conclusions.waiting -= count;
    gpuc_hold_vote(voters, count);
    /* Settling a result drops its outputs, so every majority is written first. */
    bool *may_record = GPUC_NEW(bool, count);
    for (size_t i = 0; i < count; i++) {
        if (!gpuc_wants_capture(voters[i].result)) continue;
        may_record[i] = voters[i].majority ? gpuc_leave_majority(&voters[i]) : !voters[i].is_split;
        if (!voters[i].majority && voters[i].is_split)
            gpuc_result_say(voters[i].result, GPUC_VERDICT_NOT_RUN,
                            "not captured: there is no majority to give expected values");
    }
    for (size_t i = 0; i < count; i++)
        gpuc_settle(run, voters[i].result, may_record[i]);
    free(may_record);
    free(voters);
}

/* The devices' results for one test and seed lie side by side. */
static void gpuc_vote_if_ready(gpuc_run *run, gpuc_test_result *result)
{
    gpuc_test_result *first = result, *end = result;
    while (first > run->results.items && first[-1].test == result->test &&
           first[-1].repetition == result->repetition)
        first--;
    for (end = first; end < run->results.items + run->results.count && end->test == result->test &&
                      end->repetition == result->repetition;
         end++)
        if (!end->finished && !end->pending) return;
    gpuc_vote_among(run, first, end);
}

void gpuc_conclude(gpuc_run *run, gpuc_test_result *result, gpuc_kept_outputs *outputs)
{
    const bool recorded = result->pending != NULL;
    /* A process that died may have shared anything. */
    if (outputs && outputs->count && !recorded && result->verdict <= GPUC_VERDICT_FAILED) {
        result->pending = GPUC_NEW(gpuc_pending, 1);
        result->pending->outputs = *outputs;
        memset(outputs, 0, sizeof *outputs);
        gpuc_conclusions.waiting++;
    } else {
        if (recorded) gpuc_end_recording(result, outputs != NULL);
        gpuc_settle(run, result, !recorded && outputs);
    }
    if (gpuc_conclusions.waiting) gpuc_vote_if_ready(run, result);
}

gpuc_test_result *gpuc_next_to_record(uint32_t *conditions)
{
    if (!gpuc_conclusions.to_record.count) return NULL;
    gpuc_test_result *result = gpuc_conclusions.to_record.items[--gpuc_conclusions.to_record.count];
    *conditions = GPUC_RECORDING;
    if (result->pending->failure.verdict > GPUC_VERDICT_FAILED) *conditions |= GPUC_RECORDING_AHEAD;
    return result;
}

void gpuc_end_conclusions(gpuc_run *run)
{
    for (size_t i = 0; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        if (result->pending && result->pending->is_recording) gpuc_end_recording(result, false);
        gpuc_drop_pending(result);
    }
}
