#include "src/verify/prefilter.h"
#include "src/base/memory.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

void gpuc_prefilter_start(gpuc_prefilter *prefilter, const gpuc_rule *rule, int64_t count)
{
    prefilter->rule = rule;
    prefilter->block = GPUC_MOST_CONVERTED;
    gpuc_filter_make(&prefilter->filter, rule);
    if (prefilter->filter.lane_type == GPUC_TYPE_BYTES) return;
    if (rule->got.type == rule->want.type && rule->got.type == prefilter->filter.lane_type)
        prefilter->block = GPUC_FILTER_BYTES / rule->got.size;
    if (count < (int64_t)prefilter->block) prefilter->block = (size_t)(count + 63) / 64 * 64;
}

void gpuc_prefilter_stop(gpuc_prefilter *prefilter)
{
    free(prefilter->scratch);
}

/* One side as another type, in its part of the scratch space if need be. NULL if vectors cannot do that. */
static const void *gpuc_prefilter_view(gpuc_prefilter *prefilter, size_t side, gpuc_type as, gpuc_type type,
                                       const void *elements, size_t count)
{
    const size_t size = gpuc_type_size(type);
    const gpuc_read_ahead ahead = {(uintptr_t)elements + count * size, 32 * size / gpuc_type_size(as)};
    prefilter->filter.ahead[side] = ahead;
    if (as == type) return elements;
    const size_t bytes = gpuc_type_size(prefilter->filter.lane_type) * prefilter->block;
    if (!prefilter->scratch) prefilter->scratch = GPUC_NEW(unsigned char, 2 * bytes + 64);
    unsigned char *to = prefilter->scratch + (0 - (uintptr_t)prefilter->scratch) % 64;
    to += side * bytes;
    return gpuc_convert_in_vectors(as, to, type, elements, count) ? to : NULL;
}

static bool gpuc_prefilter_identical(gpuc_prefilter *prefilter, const void *got, const void *want,
                                     size_t count)
{
    const gpuc_rule *rule = prefilter->rule;
    const gpuc_type type = rule->got.type;
    if (type != rule->want.type) {
        if (!prefilter->filter.lane_type || rule->kind > GPUC_WITHIN_BITS || !gpuc_type_is_real(type))
            return false;
        want = gpuc_prefilter_view(prefilter, 0, type, rule->want.type, want, (count + 63) / 64 * 64);
    }
    return want && (got == want || memcmp(got, want, count * rule->got.size) == 0);
}

/* The filter takes one zero for the other, which gpuc_bits does not. */
static void gpuc_prefilter_open_zeros(gpuc_prefilter *prefilter, const void *got, size_t count)
{
    const gpuc_element element = prefilter->rule->got;
    gpuc_marks zeros;
    gpuc_mark_matches(got, element.size, count, UINT64_MAX >> (65 - 8 * element.size), 0, &zeros);
    for (size_t word = 0; zeros.count && word * 64 < count; word++)
        prefilter->open.words[word] |= zeros.words[word];
    prefilter->open.count += zeros.count;
}

static void gpuc_prefilter_filter(gpuc_prefilter *prefilter, const void *got, const void *want, size_t count,
                                  bool find_wrong)
{
    const gpuc_rule *rule = prefilter->rule;
    const size_t padded = (count + 63) / 64 * 64;
    const gpuc_type lane = prefilter->filter.lane_type;
    const void *left = lane ? gpuc_prefilter_view(prefilter, 0, lane, rule->got.type, got, padded) : NULL;
    const void *right = left ? gpuc_prefilter_view(prefilter, 1, lane, rule->want.type, want, padded) : NULL;
    if (!right || !gpuc_filter_run(&prefilter->filter, left, right, padded, &prefilter->open,
                                   find_wrong ? &prefilter->wrong : NULL)) {
        memset(prefilter->open.words, 0xff, padded / 8);
        prefilter->open.count = count;
    } else if (gpuc_type_is_real(rule->got.type) && rule->kind == GPUC_WITHIN_BITS) {
        gpuc_prefilter_open_zeros(prefilter, got, count);
    }
}

void gpuc_prefilter_run(gpuc_prefilter *prefilter, const void *got, const void *want, size_t count,
                        bool find_wrong)
{
    /* The filter passes no NaN, which spares a search for poison, and on wide types it keeps up with memory.
     */
    const gpuc_rule *rule = prefilter->rule;
    const bool filter_first = rule->got.type >= GPUC_TYPE_HALF && rule->want.size > 2 && got != want;
    prefilter->wrong.count = 0;
    prefilter->identical = false;
    if (filter_first) {
        gpuc_prefilter_filter(prefilter, got, want, count, find_wrong);
        if (!prefilter->open.count || prefilter->wrong.count) return;
    }
    prefilter->identical = gpuc_prefilter_identical(prefilter, got, want, count);
    if (prefilter->identical)
        prefilter->open.count = 0;
    else if (!filter_first)
        gpuc_prefilter_filter(prefilter, got, want, count, find_wrong);
}
