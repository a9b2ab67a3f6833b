#include "src/verify/compare.h"
#include "src/os/bits.h"
#include "src/os/float_mode.h"
#include "src/verify/findings.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"
#include "src/verify/sieve.h"
#include "src/verify/suspects.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The rule itself sees this many mismatches, so no verdict rests on the sieve calling something wrong. */
enum { GPUC_MISMATCHES_STUDIED = 64 };

/* The result, or the expected values. */
typedef struct {
    gpuc_element element;
    bool searched; /* for poison */
    gpuc_poison poison;
    const unsigned char *block;
    gpuc_marks poisoned;
    unsigned char padded[64 * 16]; /* a copy of a short block */
    unsigned char *worst_block;    /* a copy of the block in which the sieve found the largest error */
} gpuc_side;

struct gpuc_comparison {
    gpuc_comparison_desc desc;
    gpuc_rule rule;
    gpuc_sieve sieve;
    gpuc_suspicion suspicion;
    gpuc_findings findings; /* its `fed` is where the block starts */
    gpuc_side sides[2];
    size_t count; /* in the block */

    uint64_t worst_rank;
    int64_t worst_start;
    size_t worst_count;
    gpuc_marks worst_marks;
};

static void gpuc_side_start(gpuc_side *side, gpuc_element element, bool was_poisoned, bool flipped)
{
    side->element = element;
    side->searched =
        (was_poisoned || gpuc_type_is_real(element.type)) && element.type != GPUC_TYPE_LONG_DOUBLE;
    side->poison = gpuc_poison_of(element, flipped);
}

gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    const gpuc_tolerance tolerance = desc->want_nothing ? gpuc_equal() : desc->tolerance;
    gpuc_rule rule;
    if (desc->count <= 0) {
        gpuc_text_put(why, "there are no elements to compare");
        return NULL;
    }
    if (!gpuc_rule_make(&rule, desc->got, desc->want_nothing ? desc->got : desc->want, &tolerance, why))
        return NULL;
    gpuc_comparison *comparison = GPUC_NEW(gpuc_comparison, 1);
    comparison->desc = *desc;
    comparison->rule = rule;
    comparison->findings.first.index = comparison->findings.worst.index = -1;
    gpuc_sieve_start(&comparison->sieve, &comparison->rule, desc->count);
    gpuc_suspicion_start(&comparison->suspicion, desc->suspects, desc->flipped);
    gpuc_side_start(&comparison->sides[0], rule.got, desc->got_was_poisoned, desc->flipped);
    gpuc_side_start(&comparison->sides[1], rule.want, desc->want_was_poisoned, desc->flipped);
    if (desc->want_nothing) comparison->sides[1].searched = false;
    return comparison;
}

static const unsigned char *gpuc_side_at(const gpuc_side *side, size_t i)
{
    return side->block + i * side->element.size;
}

static void gpuc_take_sample(const gpuc_comparison *comparison, gpuc_sample *sample, size_t i, double error)
{
    const gpuc_rule *rule = &comparison->rule;
    const unsigned char *got = gpuc_side_at(&comparison->sides[0], i),
                        *want = gpuc_side_at(&comparison->sides[1], i);
    size_t offset = 0;
    if (rule->got.type == GPUC_TYPE_BYTES && memcmp(got, want, rule->got.size) != 0)
        while (got[offset] == want[offset])
            offset++;
    sample->index = comparison->findings.fed + (int64_t)i;
    sample->error = error;
    sample->offset = offset;
    memcpy(sample->got, got + offset, GPUC_MIN(rule->got.size - offset, sizeof sample->got));
    memcpy(sample->want, want + offset, GPUC_MIN(rule->want.size - offset, sizeof sample->want));
}

/* Returns the error, having kept the element if it is the worst so far. */
static double gpuc_weigh(gpuc_comparison *comparison, size_t i)
{
    gpuc_sample *worst = &comparison->findings.worst;
    const double error = gpuc_rule_error(&comparison->rule, gpuc_side_at(&comparison->sides[0], i),
                                         gpuc_side_at(&comparison->sides[1], i));
    if (worst->index < 0 || error > worst->error) gpuc_take_sample(comparison, worst, i, error);
    return error;
}

static void gpuc_note_place(gpuc_findings *findings, int64_t index)
{
    for (int64_t other = index - findings->first.index; other && findings->stride != 1;) {
        const int64_t rest = findings->stride % other;
        findings->stride = other;
        other = rest;
    }
    if (index > findings->last) findings->last = index;
}

/* In a first run, an element amid a hole may pass because poison is its expected value. Returns where the
 * hole that goes on at `index` really does. */
static int64_t gpuc_hole_start(const gpuc_comparison *comparison, const gpuc_holes *holes, int64_t index)
{
    const gpuc_suspects *suspects = comparison->desc.suspects;
    if (comparison->desc.flipped || !suspects->count) return index;
    const gpuc_index_run *run = &suspects->items[suspects->count - 1];
    return run->first == holes->end && run->first + run->count == index ? run->first : index;
}

/* Adds elements first .. end - 1, which hold poison on the `sides`. */
static void gpuc_note_unwritten(gpuc_comparison *comparison, unsigned sides, int64_t first, int64_t end)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_holes *leading = &findings->holes[sides == 2];
    if (leading->count) first = gpuc_hole_start(comparison, leading, first);
    if (first == end) return;
    for (unsigned side = 0; side < 2; side++) {
        gpuc_holes *holes = &findings->holes[side];
        if (!(sides >> side & 1)) continue;
        const bool joins = holes->count && holes->end == first;
        holes->run_count += !joins;
        if (holes->run_count <= (int64_t)GPUC_COUNT_OF(holes->runs)) {
            gpuc_index_run *run = &holes->runs[holes->run_count - 1];
            if (!joins) run->first = first;
            run->count += end - first;
        }
        holes->count += end - first;
        holes->end = end;
    }
    findings->result.mismatches += end - first;
    findings->result.unwritten += end - first;
    if (end - first > 1) findings->stride = 1;
    gpuc_note_place(findings, end - 1);
}

static void gpuc_note_neighbours(gpuc_comparison *comparison, size_t i)
{
    for (size_t after = 0; after < 2; after++) {
        const size_t neighbour = i + 2 * after - 1;
        if (neighbour >= comparison->count) continue;
        comparison->findings.neighbours[after]++;
        comparison->findings.shifted[after] +=
            gpuc_rule_accepts(&comparison->rule, gpuc_side_at(&comparison->sides[0], i),
                              gpuc_side_at(&comparison->sides[1], neighbour));
    }
}

static bool gpuc_is_zero(gpuc_element element, const void *value)
{
    return element.type != GPUC_TYPE_BYTES && !gpuc_exact_from(element.type, value).high;
}

/* `poisoned` has a bit for each side that holds poison, or a NaN made of it. */
static void gpuc_note_mismatch(gpuc_comparison *comparison, size_t i, unsigned poisoned)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_element element = comparison->rule.got;
    const unsigned char *got = gpuc_side_at(&comparison->sides[0], i);
    const int64_t index = findings->fed + (int64_t)i;
    const double error = poisoned ? -1 : gpuc_weigh(comparison, i);
    if (findings->first.index < 0) gpuc_take_sample(comparison, &findings->first, i, error);

    unsigned untouched = 0;
    for (unsigned at = 0; poisoned >> at; at++) {
        const gpuc_side *side = &comparison->sides[at];
        if (gpuc_load_bits(gpuc_side_at(side, i), side->element.size) == side->poison.untouched)
            untouched |= poisoned & 1U << at;
    }
    if (untouched) {
        gpuc_note_unwritten(comparison, untouched, index, index + 1);
        return;
    }
    findings->result.mismatches++;
    findings->made_of_poison += poisoned != 0;
    findings->result.unexpected_nans +=
        element.type && gpuc_exact_from(element.type, got).kind == GPUC_EXACT_NAN;
    if (!findings->some_not_zero) findings->some_not_zero = !gpuc_is_zero(element, got);
    if (findings->result.mismatches <= GPUC_MISMATCHES_STUDIED) gpuc_note_neighbours(comparison, i);
    gpuc_note_place(findings, index);
}

static void gpuc_judge(gpuc_comparison *comparison, size_t i, bool open, unsigned poisoned)
{
    const gpuc_side *sides = comparison->sides;
    /* A float or a double does not equal its poison by chance. */
    bool passes = !((poisoned & 1) && sides[0].element.type >= GPUC_TYPE_FLOAT) &&
                  !((poisoned & 2) && sides[1].element.type >= GPUC_TYPE_FLOAT);
    if (passes && open)
        passes = gpuc_rule_accepts(&comparison->rule, gpuc_side_at(sides, i), gpuc_side_at(sides + 1, i));
    if (passes && poisoned)
        passes = !gpuc_suspicion_add(&comparison->suspicion, comparison->findings.fed + (int64_t)i, poisoned);
    if (!passes) gpuc_note_mismatch(comparison, i, poisoned);
}

static void gpuc_keep_worst_block(gpuc_comparison *comparison)
{
    const uint64_t rank = gpuc_sieve_worst(&comparison->sieve);
    if (comparison->worst_count && rank <= comparison->worst_rank) return;
    comparison->worst_rank = rank;
    comparison->worst_start = comparison->findings.fed;
    comparison->worst_count = comparison->count;
    memcpy(comparison->worst_marks.words, comparison->sieve.wrong.words, (comparison->count + 63) / 64 * 8);
    for (gpuc_side *side = comparison->sides; side < comparison->sides + 2; side++) {
        if (!side->worst_block)
            side->worst_block = GPUC_NEW(unsigned char, comparison->sieve.block * side->element.size);
        memcpy(side->worst_block, side->block, comparison->count * side->element.size);
    }
}

/* Counts at once all that the sieve found wrong. */
static void gpuc_note_wrong(gpuc_comparison *comparison)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_sieve *sieve = &comparison->sieve;
    const gpuc_element element = comparison->rule.got;
    const uint64_t *wrong = sieve->wrong.words;
    size_t words = (comparison->count + 63) / 64;
    while (!wrong[words - 1])
        words--;
    findings->result.mismatches += (int64_t)sieve->wrong.count;
    findings->result.unexpected_nans += (int64_t)sieve->filter.wrong_nans;
    for (size_t word = 0; word < words && findings->stride != 1; word++)
        for (uint64_t left = wrong[word]; left; left &= left - 1)
            gpuc_note_place(findings, findings->fed + (int64_t)word * 64 + gpuc_lowest_bit(left));
    gpuc_note_place(findings, findings->fed + (int64_t)(words - 1) * 64 + gpuc_highest_bit(wrong[words - 1]));
    if (!findings->some_not_zero) {
        const uint64_t mask = UINT64_MAX >> (64 - 8 * element.size + gpuc_type_is_real(element.type));
        gpuc_marks zeros;
        gpuc_sieve_find(sieve, element, comparison->sides[0].block, comparison->count, mask, 0, &zeros);
        for (size_t word = 0; word < words; word++)
            if (wrong[word] & ~zeros.words[word]) findings->some_not_zero = true;
    }
    gpuc_keep_worst_block(comparison);
}

/* Returns how many elements hold poison, leaving out the few short integers that do so by chance. */
static size_t gpuc_find_poison(gpuc_comparison *comparison, gpuc_side *side)
{
    const gpuc_sieve *sieve = &comparison->sieve;
    const bool real = side->element.type >= GPUC_TYPE_HALF;
    const bool may_have_nans = sieve->hides_nans || sieve->open.count > sieve->wrong.count ||
                               (sieve->wrong.count && sieve->filter.wrong_nans);
    side->poisoned.count = 0;
    if (!side->searched || (real && !may_have_nans)) return 0;
    gpuc_sieve_find(sieve, side->element, side->block, comparison->count, side->poison.mask,
                    side->poison.bits, &side->poisoned);
    const bool chance = !real && side->element.size <= 2 && 16 * side->poisoned.count <= sieve->wrong.count;
    return chance ? 0 : side->poisoned.count;
}

/* Whether a hole that is already known covers the whole block. */
static bool gpuc_hole_goes_on(const gpuc_comparison *comparison)
{
    const gpuc_side *got = &comparison->sides[0];
    const gpuc_holes *holes = &comparison->findings.holes[0];
    return holes->count && holes->end == comparison->findings.fed && comparison->count >= 64 &&
           got->poisoned.count == comparison->count && !comparison->sides[1].poisoned.count &&
           gpuc_load_bits(got->block, got->element.size) == got->poison.untouched &&
           memcmp(got->block, gpuc_side_at(got, 1), (comparison->count - 1) * got->element.size) == 0;
}

static void gpuc_compare_block(gpuc_comparison *comparison)
{
    static const gpuc_marks none = {0, {0}};
    gpuc_sieve *sieve = &comparison->sieve;
    gpuc_side *sides = comparison->sides;
    const size_t count = comparison->count;
    const int64_t start = comparison->findings.fed;
    gpuc_sieve_run(sieve, sides[0].block, sides[1].block, count,
                   comparison->findings.result.mismatches >= GPUC_MISMATCHES_STUDIED);
    if (gpuc_find_poison(comparison, sides) + gpuc_find_poison(comparison, sides + 1)) sieve->wrong.count = 0;
    if (gpuc_hole_goes_on(comparison)) {
        gpuc_note_unwritten(comparison, 1, start, start + (int64_t)count);
        return;
    }
    if (sieve->wrong.count) gpuc_note_wrong(comparison);
    if (sieve->wrong.count == count) return;
    if (sieve->open.count == sieve->wrong.count && !sides[0].poisoned.count && !sides[1].poisoned.count)
        return;

    const uint64_t *open = (sieve->open.count ? &sieve->open : &none)->words;
    const uint64_t *wrong = (sieve->wrong.count ? &sieve->wrong : &none)->words;
    const uint64_t *in_got = (sides[0].poisoned.count ? &sides[0].poisoned : &none)->words;
    const uint64_t *in_want = (sides[1].poisoned.count ? &sides[1].poisoned : &none)->words;
    for (size_t word = 0; word * 64 < count; word++) {
        for (uint64_t left = (open[word] | in_got[word] | in_want[word]) & ~wrong[word]; left;
             left &= left - 1) {
            const int bit = gpuc_lowest_bit(left);
            const size_t i = word * 64 + (size_t)bit;
            if (i >= count) return;
            gpuc_judge(comparison, i, open[word] >> bit & 1,
                       (unsigned)((in_got[word] >> bit & 1) | (in_want[word] >> bit & 1) << 1));
        }
    }
}

/* Points a side at the next block. Lanes read whole groups of 64, so a shorter block is copied and padded. */
static void gpuc_side_advance(const gpuc_comparison *comparison, gpuc_side *side, const void *piece,
                              size_t at)
{
    const size_t size = side->element.size, count = comparison->count;
    side->block = (const unsigned char *)piece + at * size;
    if (count < 64 && side->element.type != GPUC_TYPE_BYTES) {
        memset(side->padded, 0, 64 * size);
        memcpy(side->padded, side->block, count * size);
        side->block = side->padded;
    }
    /* Past the cap on suspects, the second run looks for the first run's poison. */
    if (comparison->desc.flipped && comparison->findings.fed == comparison->suspicion.listed_below &&
        side->element.type < GPUC_TYPE_FLOAT)
        side->poison = gpuc_poison_of(side->element, false);
}

void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want, size_t count)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    for (size_t at = 0; at < count; at += comparison->count) {
        const int64_t until_cap = comparison->suspicion.listed_below - comparison->findings.fed;
        size_t part = GPUC_MIN(count - at, comparison->sieve.block);
        if (until_cap > 0 && until_cap < (int64_t)part) part = (size_t)until_cap;
        comparison->count = part < 64 ? part : part / 64 * 64;
        gpuc_side_advance(comparison, &comparison->sides[0], got, at);
        gpuc_side_advance(comparison, &comparison->sides[1], comparison->desc.want_nothing ? got : want, at);
        gpuc_compare_block(comparison);
        comparison->findings.fed += (int64_t)comparison->count;
    }
    gpuc_os_restore_float_mode(mode);
}

static void gpuc_weigh_worst_block(gpuc_comparison *comparison)
{
    const int64_t fed = comparison->findings.fed;
    comparison->findings.fed = comparison->worst_start;
    comparison->sides[0].block = comparison->sides[0].worst_block;
    comparison->sides[1].block = comparison->sides[1].worst_block;
    for (size_t i = 0; i < comparison->worst_count; i++)
        if (comparison->worst_marks.words[i / 64] >> i % 64 & 1) gpuc_weigh(comparison, i);
    comparison->findings.fed = fed;
}

gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    gpuc_findings *findings = &comparison->findings;
    gpuc_weigh_worst_block(comparison);
    gpuc_note_unwritten(comparison, 1, findings->fed, findings->fed);
    findings->unsure_past_cap = !gpuc_suspicion_finish(&comparison->suspicion);
    findings->result.unwritten += findings->unsure_past_cap;
    findings->result.mismatches += findings->unsure_past_cap + llabs(comparison->desc.count - findings->fed);
    if (findings->result.mismatches)
        gpuc_findings_report(findings, &comparison->desc, &comparison->rule, report);

    const gpuc_comparison_result result = findings->result;
    gpuc_sieve_stop(&comparison->sieve);
    free(comparison->sides[0].worst_block);
    free(comparison->sides[1].worst_block);
    free(comparison);
    gpuc_os_restore_float_mode(mode);
    return result;
}
