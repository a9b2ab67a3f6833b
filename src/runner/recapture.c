#include "src/runner/recapture.h"
#include "src/os/system.h"
#include "src/runner/vote.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct gpuc_recapture {
    gpuc_test_result failure;
    gpuc_text majority_path; /* empty unless the device was outvoted */
};

static const char *gpuc_recapture_folder;
static GPUC_LIST(gpuc_job) gpuc_recapture_jobs;

void gpuc_enable_recapture(const char *folder, gpuc_text *why)
{
    gpuc_text probe = GPUC_ZEROED;
    gpuc_recapture_folder = folder;
    gpuc_put_capture_stem(&probe, folder, "gpucheck", "probe", (uint64_t)gpuc_os_nanoseconds());
    if (!gpuc_os_publish_file(probe.data, "", 0) || !gpuc_os_remove_file(probe.data))
        gpuc_text_printf(why, "--capture cannot write in %s: %s", folder, strerror(errno));
    gpuc_text_free(&probe);
}

/* Leaves the majority's output in a file, from which the worker takes the capture's expected values. */
static bool gpuc_write_majority(gpuc_test_result *result, gpuc_text *path)
{
    const gpuc_voter *voter = result->voter;
    gpuc_put_capture_stem(path, gpuc_recapture_folder, result->test->name, result->device->info.id,
                          result->seed);
    gpuc_text_put(path, GPUC_MAJORITY_ENDING);
    if (!gpuc_os_may_replace(path->data, NULL)) {
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "not captured: %s is in the way", path->data);
        return false;
    }
    char *piece = GPUC_NEW(char, GPUC_OUTPUT_WINDOW);
    bool written = gpuc_os_publish_file(path->data, &voter->outvoted_at, sizeof voter->outvoted_at);
    for (uint64_t at = 0; written && at < voter->majority->bytes; at += GPUC_OUTPUT_WINDOW) {
        const size_t size = (size_t)GPUC_MIN(voter->majority->bytes - at, GPUC_OUTPUT_WINDOW);
        written = gpuc_read_output(voter->majority, at, piece, size) &&
                  gpuc_os_append_file(path->data, piece, size);
    }
    if (!written) {
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "%s cannot be written: %s", path->data,
                        strerror(errno));
        gpuc_os_remove_file(path->data);
    }
    free(piece);
    return written;
}

bool gpuc_begin_recapture(const gpuc_run *run, gpuc_test_result *result)
{
    if (!gpuc_recapture_folder || result->verdict < GPUC_VERDICT_FAILED || !result->device ||
        result->device->variant.tool || !result->attempts || gpuc_result_is_excused(result))
        return false;
    const gpuc_voter *voter = result->voter;
    if (voter && voter->is_split && !voter->majority) {
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN,
                        "not captured: there is no majority to give expected values");
        return false;
    }
    gpuc_text path = GPUC_ZEROED;
    if (voter && voter->majority && !gpuc_write_majority(result, &path)) {
        gpuc_text_free(&path);
        return false;
    }
    const uint32_t ahead = result->verdict > GPUC_VERDICT_FAILED ? (uint32_t)GPUC_RECORDING_AHEAD : 0;
    *GPUC_PUSH(gpuc_job, gpuc_recapture_jobs) = gpuc_job_for(run, result, GPUC_RECORDING | ahead);
    gpuc_recapture *aside = GPUC_NEW(gpuc_recapture, 1);
    aside->majority_path = path;
    aside->failure = *result;
    aside->failure.voter = NULL;
    memset(result, 0, sizeof *result);
    result->test = aside->failure.test;
    result->device = aside->failure.device;
    result->next = aside->failure.next;
    result->repetition = aside->failure.repetition;
    result->recapture = aside;
    return true;
}

bool gpuc_next_recapture(gpuc_job *job)
{
    if (!gpuc_recapture_jobs.count) return false;
    *job = gpuc_recapture_jobs.items[--gpuc_recapture_jobs.count];
    return true;
}

static const char *gpuc_why_not_captured(gpuc_test_verdict again)
{
    if (again == GPUC_VERDICT_SKIPPED) return "it skipped when it was run again";
    if (again < GPUC_VERDICT_FAILED)
        return "it passed when it was run again, one launch at a time and with no adverse conditions";
    if (again == GPUC_VERDICT_FAILED)
        return "what failed is neither a GPUC_LAUNCH that ran nor a comparison of its output";
    return "when it was run again, it crashed or timed out outside any launch that was recorded";
}

void gpuc_end_recapture(gpuc_test_result *result, bool has_run)
{
    gpuc_test_result again = *result;
    gpuc_text *majority = &again.recapture->majority_path;
    *result = again.recapture->failure;
    if (again.capture && *again.capture)
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "%s", again.capture);
    else
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "not captured: %s",
                        has_run ? gpuc_why_not_captured(again.verdict) : "it could not be run again");
    if (majority->size) gpuc_os_remove_file(majority->data);
    gpuc_text_free(majority);
    gpuc_result_reset(&again);
    free(again.messages.items);
    free(again.capture);
    free(again.recapture);
}
