#include "src/verify/suspects.h"
#include "src/base/hash.h"

/* Just under a size to which a list grows: 32 MiB. */
enum { GPUC_MOST_SUSPECT_RUNS = (1 << 21) - 8 };

void gpuc_suspicion_start(gpuc_suspicion *suspicion, const gpuc_comparison_desc *desc)
{
    gpuc_suspects *list = desc->suspects;
    const bool capped = desc->flipped && list->count && list->items[list->count - 1].count < 0;
    const gpuc_suspicion fresh = {
        list, desc->still_suspect, desc->flipped, 0, capped ? list->items[list->count - 1].first : INT64_MAX,
        0};
    *suspicion = fresh;
}

static void gpuc_list_suspect(gpuc_suspects *list, int64_t index)
{
    gpuc_index_run *run = list->count ? &list->items[list->count - 1] : NULL;
    if (!run || run->first + run->count != index) {
        run = run && list->count < list->capacity ? &list->items[list->count++]
                                                  : GPUC_PUSH(gpuc_index_run, *list);
        run->first = index;
        run->count = 0;
    }
    run->count++;
}

bool gpuc_suspicion_add(gpuc_suspicion *suspicion, int64_t index, unsigned sides)
{
    gpuc_suspects *list = suspicion->list;
    if (!list) return false;
    if (index < suspicion->listed_below && suspicion->flipped) {
        for (; suspicion->next < list->count; suspicion->next++) {
            const gpuc_index_run *run = &list->items[suspicion->next];
            if (index < run->first) break;
            if (index >= run->first + run->count) continue;
            if (suspicion->still_suspect) gpuc_list_suspect(suspicion->still_suspect, index);
            return !suspicion->still_suspect;
        }
        return false;
    }
    if (index < suspicion->listed_below) {
        gpuc_list_suspect(list, index);
        if (list->count <= GPUC_MOST_SUSPECT_RUNS) return false;
        suspicion->listed_below = index;
    }
    suspicion->fingerprint += gpuc_mix((uint64_t)index << 2 | sides);
    return false;
}

bool gpuc_suspicion_finish(gpuc_suspicion *suspicion)
{
    if (suspicion->listed_below == INT64_MAX) return true;
    int64_t *kept = &suspicion->list->items[suspicion->list->count - 1].count;
    const int64_t fingerprint = -1 - (int64_t)(suspicion->fingerprint >> 2);
    if (!suspicion->flipped) *kept = fingerprint;
    return *kept == fingerprint;
}
