#include "src/api/doubts.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_gathers_doubts(const gpuc_running *test)
{
    return !test->flipped && !test->doubts->trial;
}

uint32_t gpuc_trial_of(const gpuc_running *test, gpuc_doubt_kind kind)
{
    return test->doubts->kind == kind ? test->doubts->trial : 0;
}

gpuc_doubt *gpuc_raise_doubt(gpuc_running *test, gpuc_doubt_kind kind, uint64_t key)
{
    gpuc_doubt *doubt = GPUC_PUSH(gpuc_doubt, test->doubts->open[kind]);
    doubt->key = key;
    return doubt;
}

static int gpuc_order_doubts(const void *a, const void *b)
{
    const uint64_t left = ((const gpuc_doubt *)a)->key, right = ((const gpuc_doubt *)b)->key;
    return (left > right) - (left < right);
}

gpuc_doubt *gpuc_find_doubt(const gpuc_running *test, gpuc_doubt_kind kind, uint64_t key)
{
    if (gpuc_gathers_doubts(test) || test->doubts->kind != kind) return NULL;
    const gpuc_doubt_list *open = &test->doubts->open[kind];
    gpuc_doubt wanted = GPUC_ZEROED;
    wanted.key = key;
    return (gpuc_doubt *)bsearch(&wanted, open->items, open->count, sizeof wanted, gpuc_order_doubts);
}

void gpuc_confirm_doubt(gpuc_running *test, const char *report)
{
    const bool muted = test->muted;
    test->muted = false;
    gpuc_fail(test, "%s", report);
    test->muted = muted;
}

/* An element that has matched five bytes of poison over its runs is unwritten: a coincidence is too unlikely.
 * A list that has passed its cap holds no places, so more runs could not narrow it down. */
bool gpuc_could_be_chance(const gpuc_doubt *doubt, size_t element_size)
{
    return (doubt->runs + 1) * element_size < 5 && doubt->suspects.items[doubt->suspects.count - 1].count > 0;
}

void gpuc_drop_doubts(gpuc_doubts *doubts)
{
    for (size_t kind = 0; kind < GPUC_DOUBT_KINDS; kind++) {
        for (size_t i = 0; i < doubts->open[kind].count; i++)
            free(doubts->open[kind].items[i].suspects.items);
        free(doubts->open[kind].items);
    }
    memset(doubts->open, 0, sizeof doubts->open);
    doubts->kind = GPUC_DOUBT_POISON;
    doubts->runs = doubts->trial = 0;
}

/* Keeps those of the current kind that have stood in each of its runs, and returns whether there are any.
 * After a failure only poison in a read matters, since an unwritten element may be the failure's cause. */
static bool gpuc_keep_open_doubts(gpuc_doubts *doubts)
{
    gpuc_doubt_list *open = &doubts->open[doubts->kind];
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        const gpuc_doubt doubt = open->items[i];
        const bool stands = doubts->kind == GPUC_DOUBT_POISON
                                ? doubt.suspects.count && doubt.runs == doubts->runs
                                : doubt.runs == doubts->trial;
        if (stands && (doubt.is_read || !doubts->failed))
            open->items[kept++] = doubt;
        else
            free(doubt.suspects.items);
    }
    open->count = kept;
    if (kept) qsort(open->items, kept, sizeof(gpuc_doubt), gpuc_order_doubts);
    return kept > 0;
}

bool gpuc_review_doubts(gpuc_running *test)
{
    gpuc_doubts *doubts = test->doubts;
    if (gpuc_gathers_doubts(test)) doubts->storages = test->storages.count;
    doubts->runs += !doubts->trial;
    doubts->failed |= test->reported > 0;
    if (!doubts->failed && (test->skipped || test->outcome.unmet)) return false;

    const gpuc_doubt_list *poisoned = &doubts->open[GPUC_DOUBT_POISON];
    const gpuc_doubt *missed = NULL;
    for (size_t i = poisoned->count; test->flipped && i-- > 0;)
        if (poisoned->items[i].runs < doubts->runs || test->outcome.spent_worker)
            missed = &poisoned->items[i];
    /* Doubts are known by their order, which shifts if the first run did work that is done only once. */
    if (!doubts->failed && !test->muted && !doubts->started_over &&
        (missed || doubts->storages != test->storages.count)) {
        gpuc_drop_doubts(doubts);
        return doubts->started_over = true;
    }
    if (missed && !doubts->failed) {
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
    while (!gpuc_keep_open_doubts(doubts)) {
        if (doubts->kind == GPUC_DOUBT_REUSE) return false;
        doubts->kind = (gpuc_doubt_kind)(doubts->kind + 1);
        doubts->runs = doubts->trial = 0;
    }
    doubts->trial += doubts->kind != GPUC_DOUBT_POISON;
    return true;
}
