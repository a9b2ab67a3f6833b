#include "src/verify/tally.h"
#include "src/os/bits.h"
#include "src/verify/number.h"

#include <string.h>

static void gpuc_take_sample(const gpuc_comparison *comparison, gpuc_sample *sample, size_t i, double error)
{
    const gpuc_rule *rule = &comparison->rule;
    const unsigned char *got = GPUC_SIDE_AT(&comparison->sides[0], i),
                        *want = GPUC_SIDE_AT(&comparison->sides[1], i);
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
static double gpuc_weigh(const gpuc_comparison *comparison, size_t i, gpuc_sample *worst)
{
    const double error = gpuc_rule_error(&comparison->rule, GPUC_SIDE_AT(&comparison->sides[0], i),
                                         GPUC_SIDE_AT(&comparison->sides[1], i));
    if (worst->index < 0 || error > worst->error) gpuc_take_sample(comparison, worst, i, error);
    return error;
}

static gpuc_picture *gpuc_picture_of(gpuc_comparison *comparison)
{
    if (!comparison->picture) comparison->picture = gpuc_picture_new(&comparison->desc);
    return comparison->picture;
}

/* Adds the block's element at + n for each bit n that is set. */
static void gpuc_picture_wrong(gpuc_comparison *comparison, size_t at, uint64_t bits)
{
    gpuc_picture *picture = gpuc_picture_of(comparison);
    int64_t ordinal = picture->written;
    picture->written += gpuc_picture_mark_bits(picture, comparison->findings.fed + (int64_t)at, bits);
    for (; picture->weighed < picture->written; bits &= bits - 1) {
        if (ordinal++ < picture->weighed) continue;
        const size_t i = at + (size_t)gpuc_lowest_bit(bits);
        gpuc_picture_weigh(picture, gpuc_rule_error(&comparison->rule, GPUC_SIDE_AT(&comparison->sides[0], i),
                                                    GPUC_SIDE_AT(&comparison->sides[1], i)));
    }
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
    if (comparison->desc.flipped || !suspects || !suspects->count) return index;
    const gpuc_index_run *run = &suspects->items[suspects->count - 1];
    return run->first == holes->end && run->first + run->count == index ? run->first : index;
}

void gpuc_note_unwritten(gpuc_comparison *comparison, unsigned sides, int64_t first, int64_t end)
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
    gpuc_picture_mark(gpuc_picture_of(comparison), first, end);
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
            gpuc_rule_accepts(&comparison->rule, GPUC_SIDE_AT(&comparison->sides[0], i),
                              GPUC_SIDE_AT(&comparison->sides[1], neighbour));
    }
}

bool gpuc_is_short_integer(gpuc_element element)
{
    return element.type >= GPUC_TYPE_I8 && element.type <= GPUC_TYPE_U16;
}

static bool gpuc_is_zero(gpuc_element element, const void *value)
{
    return element.type != GPUC_TYPE_BYTES && !gpuc_exact_from(element.type, value).high;
}

void gpuc_note_mismatch(gpuc_comparison *comparison, size_t i, unsigned poisoned)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_element element = comparison->rule.got;
    const unsigned char *got = GPUC_SIDE_AT(&comparison->sides[0], i);
    const int64_t index = findings->fed + (int64_t)i;
    double error = -1;
    if (!poisoned || gpuc_is_short_integer(comparison->sides[poisoned == 2].element))
        error = gpuc_weigh(comparison, i, poisoned ? &comparison->worst_poisoned : &findings->worst);
    if (findings->first.index < 0) gpuc_take_sample(comparison, &findings->first, i, error);

    unsigned untouched = 0;
    for (unsigned at = 0; poisoned >> at; at++) {
        const gpuc_side *side = &comparison->sides[at];
        if (gpuc_load_bits(GPUC_SIDE_AT(side, i), side->element.size) == side->poison.untouched)
            untouched |= poisoned & 1U << at;
    }
    if (untouched) {
        gpuc_note_unwritten(comparison, untouched, index, index + 1);
        return;
    }
    findings->result.mismatches++;
    gpuc_picture_wrong(comparison, i, 1);
    findings->made_of_poison += poisoned != 0;
    findings->result.unexpected_nans +=
        element.type && gpuc_exact_from(element.type, got).kind == GPUC_EXACT_NAN;
    if (!findings->some_not_zero) findings->some_not_zero = !gpuc_is_zero(element, got);
    if (findings->result.mismatches <= GPUC_MISMATCHES_STUDIED) gpuc_note_neighbours(comparison, i);
    gpuc_note_place(findings, index);
}

static void gpuc_keep_worst_block(gpuc_comparison *comparison)
{
    const uint64_t rank = comparison->prefilter.filter.worst;
    if (comparison->worst_count && rank <= comparison->worst_rank) return;
    comparison->worst_rank = rank;
    comparison->worst_start = comparison->findings.fed;
    comparison->worst_count = comparison->count;
    memcpy(comparison->worst_marks.words, comparison->prefilter.wrong.words,
           (comparison->count + 63) / 64 * 8);
    for (gpuc_side *side = comparison->sides; side < comparison->sides + 2; side++) {
        if (!side->worst_block)
            side->worst_block = GPUC_NEW(unsigned char, comparison->prefilter.block * side->element.size);
        memcpy(side->worst_block, side->block, comparison->count * side->element.size);
    }
}

void gpuc_note_wrong(gpuc_comparison *comparison)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_prefilter *prefilter = &comparison->prefilter;
    const gpuc_element element = comparison->rule.got;
    const uint64_t *wrong = prefilter->wrong.words;
    size_t words = (comparison->count + 63) / 64;
    while (!wrong[words - 1])
        words--;
    findings->result.mismatches += (int64_t)prefilter->wrong.count;
    findings->result.unexpected_nans += (int64_t)prefilter->filter.wrong_nans;
    for (size_t word = 0; word < words && findings->stride != 1; word++)
        for (uint64_t left = wrong[word]; left; left &= left - 1)
            gpuc_note_place(findings, findings->fed + (int64_t)word * 64 + gpuc_lowest_bit(left));
    gpuc_note_place(findings, findings->fed + (int64_t)(words - 1) * 64 + gpuc_highest_bit(wrong[words - 1]));
    if (!findings->some_not_zero) {
        const uint64_t mask = UINT64_MAX >> (64 - 8 * element.size + gpuc_type_is_real(element.type));
        gpuc_marks zeros;
        gpuc_mark_matches(comparison->sides[0].block, element.size, comparison->count, mask, 0, &zeros);
        for (size_t word = 0; word < words; word++)
            if (wrong[word] & ~zeros.words[word]) findings->some_not_zero = true;
    }
    for (size_t word = 0; word < words; word++)
        if (wrong[word]) gpuc_picture_wrong(comparison, word * 64, wrong[word]);
    gpuc_keep_worst_block(comparison);
}

static void gpuc_weigh_worst_block(gpuc_comparison *comparison)
{
    const int64_t fed = comparison->findings.fed;
    comparison->findings.fed = comparison->worst_start;
    comparison->sides[0].block = comparison->sides[0].worst_block;
    comparison->sides[1].block = comparison->sides[1].worst_block;
    for (size_t i = 0; i < comparison->worst_count; i++)
        if (comparison->worst_marks.words[i / 64] >> i % 64 & 1)
            gpuc_weigh(comparison, i, &comparison->findings.worst);
    comparison->findings.fed = fed;
}

/* A few lone short integers that hold poison, among many mismatches, are taken as wrong like the rest. */
static void gpuc_dismiss_chance(gpuc_comparison *comparison)
{
    gpuc_findings *findings = &comparison->findings;
    if (!findings->result.unwritten || 16 * findings->result.unwritten > findings->result.mismatches) return;
    for (int side = 0; side < 2; side++) {
        const gpuc_holes *holes = &findings->holes[side];
        if (holes->count &&
            !(gpuc_is_short_integer(comparison->sides[side].element) && holes->count < 2 * holes->run_count))
            return;
    }
    findings->result.unwritten = findings->holes[0].count = findings->holes[1].count = 0;
    if (comparison->worst_poisoned.error > findings->worst.error)
        findings->worst = comparison->worst_poisoned;
    findings->some_not_zero = true;
}

void gpuc_finish_tally(gpuc_comparison *comparison)
{
    gpuc_weigh_worst_block(comparison);
    /* A hole may end in elements that passed by chance. */
    gpuc_note_unwritten(comparison, 1, comparison->findings.fed, comparison->findings.fed);
    gpuc_dismiss_chance(comparison);
}
