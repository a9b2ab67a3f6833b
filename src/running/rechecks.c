#include "src/running/rechecks.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_gathers_rechecks(const gpuc_running *test)
{
    return !test->flipped && !test->rechecks->trial;
}

uint32_t gpuc_trial_of(const gpuc_running *test, gpuc_recheck_kind kind)
{
    return test->rechecks->kind == kind ? test->rechecks->trial : 0;
}

gpuc_recheck *gpuc_raise_recheck(gpuc_running *test, gpuc_recheck_kind kind, uint64_t key)
{
    gpuc_recheck *recheck = GPUC_PUSH(gpuc_recheck, test->rechecks->open[kind]);
    recheck->key = key;
    return recheck;
}

static int gpuc_order_rechecks(const void *a, const void *b)
{
    const uint64_t left = ((const gpuc_recheck *)a)->key, right = ((const gpuc_recheck *)b)->key;
    return (left > right) - (left < right);
}

gpuc_recheck *gpuc_find_recheck(const gpuc_running *test, gpuc_recheck_kind kind, uint64_t key)
{
    if (gpuc_gathers_rechecks(test) || test->rechecks->kind != kind) return NULL;
    const gpuc_recheck_list *open = &test->rechecks->open[kind];
    gpuc_recheck wanted = GPUC_ZEROED;
    wanted.key = key;
    return (gpuc_recheck *)bsearch(&wanted, open->items, open->count, sizeof wanted, gpuc_order_rechecks);
}

void gpuc_confirm_recheck(gpuc_running *test, const char *report)
{
    const bool muted = test->muted;
    test->muted = false;
    gpuc_fail(test, "%s", report);
    test->muted = muted;
}

/* An element that has matched five bytes of poison over its runs is unwritten: a coincidence is too unlikely.
 * A list that has passed its cap holds no places, so more runs could not narrow it down. */
bool gpuc_could_be_chance(const gpuc_recheck *recheck, size_t element_size)
{
    return (recheck->runs + 1) * element_size < 5 &&
           recheck->suspects.items[recheck->suspects.count - 1].count > 0;
}

void gpuc_drop_rechecks(gpuc_rechecks *rechecks)
{
    for (size_t kind = 0; kind < GPUC_RECHECK_KINDS; kind++) {
        for (size_t i = 0; i < rechecks->open[kind].count; i++)
            free(rechecks->open[kind].items[i].suspects.items);
        free(rechecks->open[kind].items);
    }
    memset(rechecks->open, 0, sizeof rechecks->open);
    rechecks->kind = GPUC_RECHECK_POISON;
    rechecks->runs = rechecks->trial = 0;
}

/* Keeps those of the current kind that have stood in each of its runs, and returns whether there are any.
 * After a failure only poison in a read matters, since an unwritten element may be the failure's cause. */
static bool gpuc_keep_open_rechecks(gpuc_rechecks *rechecks)
{
    gpuc_recheck_list *open = &rechecks->open[rechecks->kind];
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        const gpuc_recheck recheck = open->items[i];
        const bool stands = rechecks->kind == GPUC_RECHECK_POISON
                                ? recheck.suspects.count && recheck.runs == rechecks->runs
                                : recheck.runs == rechecks->trial;
        if (stands && (recheck.is_read || !rechecks->failed))
            open->items[kept++] = recheck;
        else
            free(recheck.suspects.items);
    }
    open->count = kept;
    if (kept) qsort(open->items, kept, sizeof(gpuc_recheck), gpuc_order_rechecks);
    return kept > 0;
}

bool gpuc_review_rechecks(gpuc_running *test)
{
    gpuc_rechecks *rechecks = test->rechecks;
    if (gpuc_gathers_rechecks(test)) rechecks->storages = test->storages.count;
    rechecks->runs += !rechecks->trial;
    rechecks->failed |= test->reported > 0;
    if (!rechecks->failed && (test->skipped || test->outcome.unmet)) return false;

    const gpuc_recheck_list *poisoned = &rechecks->open[GPUC_RECHECK_POISON];
    const gpuc_recheck *missed = NULL;
    for (size_t i = poisoned->count; test->flipped && i-- > 0;)
        if (poisoned->items[i].runs < rechecks->runs || test->outcome.spent_worker)
            missed = &poisoned->items[i];
    /* Doubts are known by their order, which shifts if the first run did work that is done only once. */
    if (!rechecks->failed && !test->muted && !rechecks->started_over &&
        (missed || rechecks->storages != test->storages.count)) {
        gpuc_drop_rechecks(rechecks);
        return rechecks->started_over = true;
    }
    if (missed && !rechecks->failed) {
        const gpuc_place own = test->place;
        test->place = missed->place;
        test->muted = false;
        gpuc_fail(test,
                  "an element equals its poison, so it may never have been written\n"
                  "the test ran again to find out, and %s",
                  test->outcome.spent_worker ? "damaged a guard or lost the device" : "did not look at it");
        test->place = own;
        return false;
    }
    while (!gpuc_keep_open_rechecks(rechecks)) {
        if (rechecks->kind == GPUC_RECHECK_REUSE) return false;
        rechecks->kind = (gpuc_recheck_kind)(rechecks->kind + 1);
        rechecks->runs = rechecks->trial = 0;
    }
    rechecks->trial += rechecks->kind != GPUC_RECHECK_POISON;
    return true;
}
