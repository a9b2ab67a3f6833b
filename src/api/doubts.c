#include "src/api/doubts.h"

#include <stdlib.h>
#include <string.h>

static int gpuc_order_doubts(const void *a, const void *b)
{
    const uint64_t left = ((const gpuc_doubt *)a)->look, right = ((const gpuc_doubt *)b)->look;
    return (left > right) - (left < right);
}

gpuc_doubt *gpuc_find_doubt(const gpuc_running *test, uint64_t look)
{
    gpuc_doubt key = GPUC_ZEROED;
    key.look = look;
    return test->flipped ? (gpuc_doubt *)bsearch(&key, test->doubts->looks.items, test->doubts->looks.count,
                                                 sizeof key, gpuc_order_doubts)
                         : NULL;
}

/* Five bytes of poison are not chance. A list past its cap has no places to narrow down. */
bool gpuc_could_be_chance(const gpuc_doubt *doubt, size_t element_size)
{
    return (doubt->runs + 1) * element_size < 5 && doubt->suspects.items[doubt->suspects.count - 1].count > 0;
}

void gpuc_drop_doubts(gpuc_doubts *doubts)
{
    for (size_t i = 0; i < doubts->looks.count; i++)
        free(doubts->looks.items[i].suspects.items);
    free(doubts->looks.items);
    memset(&doubts->looks, 0, sizeof doubts->looks);
    doubts->runs = 0;
}

/* After a failure only reads matter, since an unwritten element may be its cause. */
static void gpuc_keep_open_doubts(gpuc_doubts *doubts)
{
    size_t kept = 0;
    for (size_t i = 0; i < doubts->looks.count; i++) {
        const gpuc_doubt doubt = doubts->looks.items[i];
        if (doubt.suspects.count && doubt.runs == doubts->runs && (doubt.is_read || !doubts->failed))
            doubts->looks.items[kept++] = doubt;
        else
            free(doubt.suspects.items);
    }
    doubts->looks.count = kept;
    if (kept) qsort(doubts->looks.items, kept, sizeof(gpuc_doubt), gpuc_order_doubts);
    if (!kept) gpuc_drop_doubts(doubts);
}

bool gpuc_review_doubts(gpuc_running *test)
{
    gpuc_doubts *doubts = test->doubts;
    if (doubts->runs++ == 0) doubts->storages = test->storages.count;
    doubts->failed |= test->reported > 0;
    if (!doubts->failed && (test->skipped || test->outcome.unmet)) return false;

    const gpuc_doubt *missed = NULL;
    for (size_t i = doubts->looks.count; test->flipped && i-- > 0;)
        if (doubts->looks.items[i].runs < doubts->runs || test->outcome.spent_worker)
            missed = &doubts->looks.items[i];
    /* Looks are known by their order, which shifts if the first run did work that is done only once. */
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
    gpuc_keep_open_doubts(doubts);
    return doubts->looks.count > 0;
}
