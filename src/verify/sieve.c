#include "src/verify/sieve.h"
#include "src/base/memory.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

void gpuc_sieve_start(gpuc_sieve *sieve, const gpuc_rule *rule, int64_t count)
{
    sieve->rule = rule;
    sieve->block = GPUC_MOST_CONVERTED;
    gpuc_filter_make(&sieve->filter, rule);
    if (sieve->filter.lane_type == GPUC_TYPE_BYTES) return;
    if (rule->got.type == rule->want.type && rule->got.type == sieve->filter.lane_type)
        sieve->block = GPUC_FILTER_BYTES / rule->got.size;
    if (count < (int64_t)sieve->block) sieve->block = (size_t)(count + 63) / 64 * 64;
}

void gpuc_sieve_stop(gpuc_sieve *sieve)
{
    free(sieve->scratch);
}

/* One side as another type, in its part of the scratch space if need be. NULL if vectors cannot do that. */
static const void *gpuc_sieve_view(gpuc_sieve *sieve, size_t side, gpuc_type as, gpuc_type type,
                                   const void *elements, size_t count)
{
    const size_t size = gpuc_type_size(type);
    const gpuc_read_ahead ahead = {(uintptr_t)elements + count * size, 32 * size / gpuc_type_size(as)};
    sieve->filter.ahead[side] = ahead;
    if (as == type) return elements;
    const size_t bytes = gpuc_type_size(sieve->filter.lane_type) * sieve->block;
    if (!sieve->scratch) sieve->scratch = GPUC_NEW(unsigned char, 2 * bytes + 64);
    unsigned char *to = sieve->scratch + (0 - (uintptr_t)sieve->scratch) % 64;
    to += side * bytes;
    return gpuc_convert_in_vectors(as, to, type, elements, count) ? to : NULL;
}

static bool gpuc_sieve_identical(gpuc_sieve *sieve, const void *got, const void *want, size_t count)
{
    const gpuc_rule *rule = sieve->rule;
    const gpuc_type type = rule->got.type;
    if (type != rule->want.type) {
        if (!sieve->filter.lane_type || rule->kind > GPUC_WITHIN_BITS || !gpuc_type_is_real(type))
            return false;
        want = gpuc_sieve_view(sieve, 0, type, rule->want.type, want, (count + 63) / 64 * 64);
    }
    return want && (got == want || memcmp(got, want, count * rule->got.size) == 0);
}

/* The filter takes one zero for the other, which gpuc_bits does not. */
static void gpuc_sieve_open_zeros(gpuc_sieve *sieve, const void *got, size_t count)
{
    const gpuc_element element = sieve->rule->got;
    gpuc_marks zeros;
    gpuc_mark_matches(got, element.size, count, UINT64_MAX >> (65 - 8 * element.size), 0, &zeros);
    for (size_t word = 0; zeros.count && word * 64 < count; word++)
        sieve->open.words[word] |= zeros.words[word];
    sieve->open.count += zeros.count;
}

static void gpuc_sieve_filter(gpuc_sieve *sieve, const void *got, const void *want, size_t count,
                              bool find_wrong)
{
    const gpuc_rule *rule = sieve->rule;
    const size_t padded = (count + 63) / 64 * 64;
    const gpuc_type lane = sieve->filter.lane_type;
    const void *left = lane ? gpuc_sieve_view(sieve, 0, lane, rule->got.type, got, padded) : NULL;
    const void *right = left ? gpuc_sieve_view(sieve, 1, lane, rule->want.type, want, padded) : NULL;
    if (!right || !gpuc_filter_run(&sieve->filter, left, right, padded, &sieve->open,
                                   find_wrong ? &sieve->wrong : NULL)) {
        memset(sieve->open.words, 0xff, padded / 8);
        sieve->open.count = count;
    } else if (gpuc_type_is_real(rule->got.type) && rule->kind == GPUC_WITHIN_BITS) {
        gpuc_sieve_open_zeros(sieve, got, count);
    }
}

void gpuc_sieve_run(gpuc_sieve *sieve, const void *got, const void *want, size_t count, bool find_wrong)
{
    /* The filter passes no NaN, which spares a search for poison, and on wide types it keeps up with memory.
     */
    const gpuc_rule *rule = sieve->rule;
    const bool filter_first = rule->got.type >= GPUC_TYPE_HALF && rule->want.size > 2 && got != want;
    sieve->wrong.count = 0;
    sieve->identical = false;
    if (filter_first) {
        gpuc_sieve_filter(sieve, got, want, count, find_wrong);
        if (!sieve->open.count || sieve->wrong.count) return;
    }
    sieve->identical = gpuc_sieve_identical(sieve, got, want, count);
    if (sieve->identical)
        sieve->open.count = 0;
    else if (!filter_first)
        gpuc_sieve_filter(sieve, got, want, count, find_wrong);
}
