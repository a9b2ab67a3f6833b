#include "src/running/rechecks.h"

#include <stdlib.h>
#include <string.h>

gpuc_recheck *gpuc_raise_recheck(gpuc_running *test, gpuc_run_reason reason, uint64_t key)
{
    gpuc_recheck *recheck = GPUC_PUSH(gpuc_recheck, test->reruns->open);
    recheck->reason = reason;
    recheck->key = key;
    recheck->place = test->place;
    return recheck;
}

static int gpuc_order_rechecks(const void *left, const void *right)
{
    const gpuc_recheck *a = (const gpuc_recheck *)left, *b = (const gpuc_recheck *)right;
    return a->reason != b->reason ? (int)a->reason - (int)b->reason : (a->key > b->key) - (a->key < b->key);
}

gpuc_recheck *gpuc_find_recheck(const gpuc_running *test, gpuc_run_reason reason, uint64_t key)
{
    if (test->run.reason != reason) return NULL;
    gpuc_recheck wanted = GPUC_ZEROED;
    wanted.reason = reason;
    wanted.key = key;
    return (gpuc_recheck *)bsearch(&wanted, test->reruns->open.items, test->reruns->open.count, sizeof wanted,
                                   gpuc_order_rechecks);
}

void gpuc_confirm_recheck(gpuc_running *test, gpuc_text *report)
{
    const bool muted = test->muted;
    test->muted = false;
    gpuc_fail(test, "%s", report->data);
    test->muted = muted;
    gpuc_text_free(report);
}

void gpuc_drop_rechecks(gpuc_reruns *reruns)
{
    for (size_t i = 0; i < reruns->open.count; i++)
        free(reruns->open.items[i].suspects.items);
    free(reruns->open.items);
    memset(&reruns->open, 0, sizeof reruns->open);
}

/* Finds a recheck that a run for poison did not come to, or whose answer cannot be trusted. */
static const gpuc_recheck *gpuc_find_missed_poison(const gpuc_running *test)
{
    for (size_t i = 0; test->run.reason == GPUC_RUN_FOR_POISON && i < test->reruns->open.count; i++) {
        const gpuc_recheck *recheck = &test->reruns->open.items[i];
        if (recheck->reason == GPUC_RUN_FOR_POISON &&
            (recheck->trials < test->run.trial || test->outcome.spent_worker))
            return recheck;
    }
    return NULL;
}

/* Drops the rechecks that this run has cleared, and sorts the rest. Once the test has failed, only poison in
 * a read still matters, since an unwritten element may be the failure's cause. */
static void gpuc_prune_rechecks(gpuc_reruns *reruns, gpuc_run_desc run)
{
    size_t kept = 0;
    for (size_t i = 0; i < reruns->open.count; i++) {
        const gpuc_recheck recheck = reruns->open.items[i];
        const bool stands = recheck.trials == (recheck.reason == run.reason ? run.trial : 0) &&
                            (recheck.reason != GPUC_RUN_FOR_POISON || recheck.suspects.count);
        if (stands && (recheck.is_read || !reruns->failed))
            reruns->open.items[kept++] = recheck;
        else
            free(recheck.suspects.items);
    }
    reruns->open.count = kept;
    if (kept) qsort(reruns->open.items, kept, sizeof(gpuc_recheck), gpuc_order_rechecks);
}

static bool gpuc_note_forbidden_rerun(gpuc_running *test)
{
    gpuc_note(test, "this may have passed through poison, a guard or an earlier result, "
                    "and GPUC_RUN_ONCE forbids the run that would tell");
    return false;
}

static gpuc_run_desc gpuc_describe_rerun(gpuc_run_reason reason, uint32_t trial)
{
    gpuc_run_desc run = {reason, trial, true, reason == GPUC_RUN_FOR_POISON, 0};
    /* Repeated, these bytes give a small and a larger positive number in every real type, and most functions
     * accept one of them. Runs with NaNs come between, to rule out data that changes from run to run. */
    if (reason == GPUC_RUN_FOR_NANS && trial % 2) run.number_byte = 0x3b;
    if (reason == GPUC_RUN_FOR_LASTING_NANS && trial % 2) run.number_byte = 0x4b;
    return run;
}

bool gpuc_choose_rerun(gpuc_running *test, gpuc_run_desc *next)
{
    gpuc_reruns *reruns = test->reruns;
    if (test->run.reason == GPUC_RUN_AS_WRITTEN) reruns->storages = test->storages.count;
    reruns->failed |= test->reported > 0;
    if (!reruns->failed) {
        if (test->skipped || test->outcome.unmet) return false;
        /* Keys count buffers and checks, so they shift if the first run did work that is done only once. */
        const gpuc_recheck *missed = gpuc_find_missed_poison(test);
        reruns->must_start_over |= missed || reruns->storages != test->storages.count;
        if (reruns->must_start_over && !test->muted && !reruns->started_over) {
            if (reruns->runs_once) return gpuc_note_forbidden_rerun(test);
            gpuc_drop_rechecks(reruns);
            reruns->started_over = true;
            *next = gpuc_describe_rerun(GPUC_RUN_AS_WRITTEN, 0);
            return true;
        }
        if (missed) {
            test->place = missed->place;
            test->muted = false;
            return gpuc_fail(test,
                             "an element equals its poison, so it may never have been written\n"
                             "the test ran again to find out, and %s",
                             test->outcome.spent_worker ? "damaged a guard or lost the device"
                                                        : "did not look at it");
        }
    }
    gpuc_prune_rechecks(reruns, test->run);
    if (reruns->open.count == 0) return false;
    if (reruns->runs_once) {
        test->place = reruns->open.items[0].place;
        return !reruns->failed && gpuc_note_forbidden_rerun(test);
    }
    *next = gpuc_describe_rerun(reruns->open.items[0].reason, reruns->open.items[0].trials + 1);
    return true;
}
