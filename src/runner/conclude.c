#include "src/runner/conclude.h"
#include "src/base/timing.h"
#include "src/report/formats.h"
#include "src/runner/recapture.h"
#include "src/runner/search.h"
#include "src/runner/vote.h"

#include <stdlib.h>
#include <string.h>

/* How many results wait for a vote. */
static size_t gpuc_waiting_voters;

void gpuc_record_event(gpuc_test_result *result, gpuc_kept_outputs *outputs, gpuc_event event,
                       const char *bytes, size_t size)
{
    result->has_broken_setup |= event == GPUC_EVENT_BROKEN_SETUP;
    switch (event) {
    case GPUC_EVENT_TIME_LIMIT:
    case GPUC_EVENT_ADVERSE:
    case GPUC_EVENT_PROBING: break;
    case GPUC_EVENT_SKIP: gpuc_result_add(result, GPUC_VERDICT_SKIPPED, bytes); break;
    case GPUC_EVENT_NOTE: gpuc_result_add(result, GPUC_VERDICT_NOT_RUN, bytes); break;
    case GPUC_EVENT_PICTURE: gpuc_result_add_picture(result, bytes); break;
    case GPUC_EVENT_TIMING:
        if (size > sizeof(gpuc_timing)) *GPUC_PUSH(char *, result->timings) = gpuc_copy_bytes(bytes, size);
        break;
    case GPUC_EVENT_CAPTURE:
        free(result->capture);
        result->capture = gpuc_copy_string(bytes);
        break;
    case GPUC_EVENT_OUTPUT_START:
    case GPUC_EVENT_OUTPUT_VALUES:
    case GPUC_EVENT_OUTPUT_VOID: gpuc_keep_output(outputs, result, event, bytes, size); break;
    default: gpuc_result_add(result, GPUC_VERDICT_FAILED, bytes);
    }
}

static void gpuc_free_voter(gpuc_voter *voter)
{
    voter->result->voter = NULL;
    gpuc_drop_outputs(&voter->outputs);
    free(voter);
}

static bool gpuc_same_test_run(const gpuc_test_result *a, const gpuc_test_result *b)
{
    return a->test == b->test && a->repetition == b->repetition;
}

static void gpuc_settle_result(gpuc_run *run, gpuc_test_result *result, bool is_disputed)
{
    if (!gpuc_search_on(run, result, is_disputed) && !gpuc_begin_recapture(run, result))
        gpuc_run_finish_result(run, result);
}

/* Holds a vote, and returns true, once every device has run the test. Their results lie side by side. A
 * device may be ahead in its draws, so only those vote that have the shape of the one furthest behind. */
static bool gpuc_vote_if_ready(gpuc_run *run, gpuc_test_result *result)
{
    gpuc_test_result *first = result, *end, *hindmost = NULL;
    while (first > run->results.items && gpuc_same_test_run(first - 1, result))
        first--;
    for (end = first; end < run->results.items + run->results.count && gpuc_same_test_run(end, result);
         end++) {
        if (!end->finished && !end->voter && !end->recapture) return false;
        if (end->voter && (!hindmost || gpuc_draws_made(end) < gpuc_draws_made(hindmost))) hindmost = end;
    }
    if (!hindmost) return false;
    GPUC_LIST(gpuc_voter *) voters = GPUC_ZEROED;
    for (; first < end; first++)
        if (first->voter && first->shape == hindmost->shape) *GPUC_PUSH(gpuc_voter *, voters) = first->voter;
    gpuc_waiting_voters -= voters.count;
    if (hindmost->search) run->drawn_voters -= voters.count;
    gpuc_hold_vote(voters.items, voters.count);
    bool is_disputed = false;
    for (size_t i = 0; i < voters.count; i++)
        is_disputed |= voters.items[i]->disagreements > 0;
    for (size_t i = 0; i < voters.count; i++)
        gpuc_settle_result(run, voters.items[i]->result, is_disputed);
    /* The voters go last, since a capture takes its expected values from another voter's outputs. */
    for (size_t i = 0; i < voters.count; i++)
        gpuc_free_voter(voters.items[i]);
    free(voters.items);
    return true;
}

void gpuc_conclude(gpuc_run *run, gpuc_test_result *result, gpuc_kept_outputs *outputs)
{
    if (result->recapture) {
        gpuc_end_recapture(result, outputs != NULL);
        gpuc_run_finish_result(run, result);
    } else if (outputs && outputs->count && result->verdict <= GPUC_VERDICT_FAILED) {
        /* A process that died gets no vote, since it may have sent anything. */
        result->voter = GPUC_NEW(gpuc_voter, 1);
        result->voter->result = result;
        result->voter->outputs = *outputs;
        memset(outputs, 0, sizeof *outputs);
        gpuc_waiting_voters++;
        run->drawn_voters += result->search != NULL;
    } else if (outputs) {
        gpuc_settle_result(run, result, false);
    } else {
        gpuc_abandon_search(run, result);
        gpuc_run_finish_result(run, result);
    }
    if (outputs) gpuc_drop_outputs(outputs);
    while (gpuc_waiting_voters && gpuc_vote_if_ready(run, result)) {
    }
}

void gpuc_abandon_conclusions(gpuc_run *run)
{
    for (size_t i = 0; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        if (result->recapture) gpuc_end_recapture(result, false);
        if (result->voter) gpuc_free_voter(result->voter);
        gpuc_abandon_search(run, result);
    }
}
