#include "src/verify/pairing.h"
#include "src/base/hash.h"
#include "src/os/vectors.h"
#include "src/verify/number.h"
#include "src/verify/rule.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key;
    size_t index;
} gpuc_ranked;

/* Keys are in the order of their numbers, with NaNs last. Structs and NaNs are sorted by a hash. */
static uint64_t gpuc_sort_key(gpuc_element element, const char *value)
{
    const uint64_t top = GPUC_TOP_BIT(sizeof top), infinity = UINT64_C(0x7ff) << 52;
    uint64_t bits = 0;
    if (element.type == GPUC_TYPE_BYTES) {
        gpuc_digest digest = GPUC_ZEROED;
        gpuc_digest_add(&digest, value, element.size);
        return digest.low;
    }
    if (!gpuc_type_is_real(element.type))
        return gpuc_load_bits(value, element.size) ^
               (gpuc_format_of(element.type)->is_signed ? GPUC_TOP_BIT(element.size) : 0);
    gpuc_convert(GPUC_TYPE_DOUBLE, &bits, element.type, value, 1);
    if ((bits & ~top) > infinity) return top | infinity | gpuc_mix(gpuc_load_bits(value, element.size)) | 1;
    return bits & top ? ~bits : bits | top;
}

/* Sorts by each byte in which the keys differ, lowest first, from one array to the other. Ties keep their
 * order. */
GPUC_BEGIN_OPTIMISED
static void gpuc_sort_ranked(gpuc_ranked *ranked, gpuc_ranked *spare, size_t count)
{
    gpuc_ranked *from = ranked, *to = spare;
    for (int shift = 0; shift < 64; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].key >> shift & 255) + 1]++;
        if (starts[(from->key >> shift & 255) + 1] == count) continue;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i].key >> shift & 255]++] = from[i];
        to = from;
        from = from == ranked ? spare : ranked;
    }
    if (from == spare) memcpy(ranked, spare, count * sizeof *ranked);
}
GPUC_END_OPTIMISED

static gpuc_ranked *gpuc_rank(gpuc_element element, const char *values, size_t count, gpuc_ranked *spare)
{
    gpuc_ranked *ranked = spare ? (gpuc_ranked *)calloc(count, sizeof *ranked) : NULL;
    for (size_t i = 0; ranked && i < count; i++) {
        ranked[i].key = gpuc_sort_key(element, values + i * element.size);
        ranked[i].index = i;
    }
    if (ranked) gpuc_sort_ranked(ranked, spare, count);
    return ranked;
}

/* The two sides may differ in type, and only then are their keys not comparable. */
static bool gpuc_sorts_first(const gpuc_rule *rule, const char *got, const char *want)
{
    if (rule->got.type == rule->want.type)
        return gpuc_sort_key(rule->got, got) < gpuc_sort_key(rule->want, want);
    const gpuc_element real = {GPUC_TYPE_DOUBLE, sizeof(double)};
    char sides[2][sizeof(double)];
    gpuc_convert(real.type, sides[0], rule->got.type, got, 1);
    gpuc_convert(real.type, sides[1], rule->want.type, want, 1);
    return gpuc_sort_key(real, sides[0]) < gpuc_sort_key(real, sides[1]);
}

/* Walks both sides upward, and sets aside the lesser of two values that do not match, so that one wrong value
 * is one mismatch. */
static void gpuc_pair_ranked(const gpuc_comparison_desc *desc, const char *got, gpuc_ranked *ours,
                             const char *want, gpuc_ranked *theirs, char *paired)
{
    const size_t count = (size_t)desc->count, size = desc->want.size;
    size_t our_next = 0, their_next = 0, ours_left = 0, theirs_left = 0;
    gpuc_rule rule;
    gpuc_rule_make(&rule, desc->got, desc->want, &desc->tolerance, NULL);
    while (our_next < count && their_next < count) {
        const char *result = got + ours[our_next].index * desc->got.size,
                   *expected = want + theirs[their_next].index * size;
        if (gpuc_rule_accepts(&rule, result, expected)) {
            memcpy(paired + ours[our_next++].index * size, expected, size);
            their_next++;
        } else if (gpuc_sorts_first(&rule, result, expected)) {
            ours[ours_left++] = ours[our_next++];
        } else {
            theirs[theirs_left++] = theirs[their_next++];
        }
    }
    while (our_next < count)
        ours[ours_left++] = ours[our_next++];
    while (their_next < count)
        theirs[theirs_left++] = theirs[their_next++];
    for (size_t i = 0; i < ours_left; i++)
        memcpy(paired + ours[i].index * size, want + theirs[i].index * size, size);
}

void *gpuc_pair_up(const gpuc_comparison_desc *desc, const char *got, const char *want)
{
    const size_t count = (size_t)desc->count, size = desc->want.size;
    gpuc_ranked *spare = (gpuc_ranked *)calloc(count, sizeof *spare);
    gpuc_ranked *ours = gpuc_rank(desc->got, got, count, spare),
                *theirs = gpuc_rank(desc->want, want, count, spare);
    free(spare);
    char *paired = ours && theirs ? (char *)calloc(count, size) : NULL;
    /* Equal ranks mostly pass, which the filter sees quickly, and under gpuc_nmse they give the least error.
     */
    for (size_t i = 0; paired && i < count; i++)
        memcpy(paired + ours[i].index * size, want + theirs[i].index * size, size);
    const gpuc_comparison_desc plain =
        gpuc_describe_comparison(desc->got, desc->want, desc->tolerance, desc->count);
    if (paired && desc->tolerance.kind != GPUC_WITHIN_NMSE && !gpuc_surely_passes(&plain, got, paired, count))
        gpuc_pair_ranked(desc, got, ours, want, theirs, paired);
    free(ours);
    free(theirs);
    return paired;
}
