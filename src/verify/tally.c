#include "src/verify/tally.h"
#include "src/os/bits.h"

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
static double gpuc_measure_error(const gpuc_comparison *comparison, size_t i, gpuc_sample *worst)
{
    const double error = gpuc_rule_error(&comparison->rule, GPUC_PAIR_AT(comparison, i));
    if (worst->index < 0 || error > worst->error) gpuc_take_sample(comparison, worst, i, error);
    return error;
}

static gpuc_picture *gpuc_picture_of(gpuc_comparison *comparison)
{
    if (!comparison->picture) comparison->picture = gpuc_picture_new(&comparison->desc);
    return comparison->picture;
}

/* Draws the block's element at + n for each bit n that is set, and measures the errors that are due. */
static void gpuc_picture_wrong(gpuc_comparison *comparison, size_t at, uint64_t bits)
{
    gpuc_picture *picture = gpuc_picture_of(comparison);
    int64_t ordinal = picture->written;
    picture->written += gpuc_picture_mark_bits(picture, comparison->findings.fed + (int64_t)at, bits);
    for (; picture->counted < picture->written; bits &= bits - 1) {
        if (ordinal++ < picture->counted) continue;
        const size_t i = at + (size_t)gpuc_lowest_bit(bits);
        gpuc_picture_count_error(picture, gpuc_rule_error(&comparison->rule, GPUC_PAIR_AT(comparison, i)));
    }
}

/* The same for the whole block. */
static void gpuc_picture_block(gpuc_comparison *comparison)
{
    gpuc_picture *picture = gpuc_picture_of(comparison);
    const int64_t first = comparison->findings.fed, before = picture->written;
    gpuc_picture_mark(picture, first, first + (int64_t)comparison->count, false);
    for (picture->written += (int64_t)comparison->count; picture->counted < picture->written;) {
        const size_t i = (size_t)(picture->counted - before);
        gpuc_picture_count_error(picture, gpuc_rule_error(&comparison->rule, GPUC_PAIR_AT(comparison, i)));
    }
}

/* Keeps the last mismatch, and the greatest common divisor of the distances from the first. */
static void gpuc_note_place(gpuc_findings *findings, int64_t index)
{
    for (int64_t other = index - findings->first.index; other && findings->stride != 1;) {
        const int64_t rest = findings->stride % other;
        findings->stride = other;
        other = rest;
    }
    if (index > findings->last) findings->last = index;
}

/* In a first run, an unwritten element passes as a suspect if poison happens to be its expected value. If
 * only suspects lie between the last hole and `index`, this returns the first of them, to join the holes. */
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
    const gpuc_holes *leading = &findings->holes[sides == GPUC_IN_WANT];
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
    gpuc_picture_mark(gpuc_picture_of(comparison), first, end, true);
    if (end - first > 1) findings->stride = 1;
    gpuc_note_place(findings, end - 1);
}

/* Looks for a result that is shifted by one. */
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

void gpuc_note_mismatch(gpuc_comparison *comparison, size_t i, unsigned poisoned)
{
    gpuc_findings *findings = &comparison->findings;
    const gpuc_element element = comparison->rule.got;
    const int64_t index = findings->fed + (int64_t)i;
    double error = -1;
    if (!poisoned || GPUC_IS_SHORT_INTEGER(comparison->sides[poisoned == GPUC_IN_WANT].element.type))
        error = gpuc_measure_error(comparison, i, poisoned ? &comparison->worst_poisoned : &findings->worst);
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
    if (element.type != GPUC_TYPE_BYTES) {
        const gpuc_exact value = gpuc_exact_from(element.type, GPUC_SIDE_AT(comparison->sides, i));
        findings->result.unexpected_nans |= value.kind == GPUC_EXACT_NAN;
        findings->some_not_zero |= value.high != 0;
    }
    if (findings->result.mismatches <= GPUC_MISMATCHES_STUDIED) gpuc_note_neighbours(comparison, i);
    gpuc_note_place(findings, index);
}

void gpuc_note_wrong(gpuc_comparison *comparison)
{
    gpuc_findings *findings = &comparison->findings;
    gpuc_prefilter *prefilter = &comparison->prefilter;
    const gpuc_element element = comparison->rule.got;
    const uint64_t *wrong = prefilter->wrong.words;
    size_t words = (comparison->count + 63) / 64;
    while (!wrong[words - 1])
        words--;
    findings->result.mismatches += (int64_t)prefilter->wrong.count;
    findings->result.unexpected_nans |= prefilter->has_wrong_nan;
    for (size_t word = 0; word < words && findings->stride != 1; word++)
        for (uint64_t left = wrong[word]; left; left &= left - 1)
            gpuc_note_place(findings, findings->fed + (int64_t)word * 64 + gpuc_lowest_bit(left));
    gpuc_note_place(findings, findings->fed + (int64_t)(words - 1) * 64 + gpuc_highest_bit(wrong[words - 1]));
    if (!findings->some_not_zero) {
        const uint64_t mask = GPUC_LOW_BYTES(element.size) >> gpuc_type_is_real(element.type);
        gpuc_marks zeros;
        gpuc_mark_matches(comparison->sides[0].block, element.size, comparison->count, mask, 0, &zeros);
        for (size_t word = 0; word < words; word++)
            if (wrong[word] & ~zeros.words[word]) findings->some_not_zero = true;
    }
    const bool is_all_wrong = prefilter->wrong.count == comparison->count;
    if (is_all_wrong) gpuc_picture_block(comparison);
    for (size_t word = 0; word < words && !is_all_wrong; word++)
        if (wrong[word]) gpuc_picture_wrong(comparison, word * 64, wrong[word]);
    if (prefilter->worst <= prefilter->record) return;
    prefilter->record = prefilter->worst;
    gpuc_measure_error(comparison, prefilter->worst_at, &findings->worst);
}

/* Among many mismatches, a few lone short integers that equal their poison are wrong, not unwritten. */
static void gpuc_dismiss_chance(gpuc_comparison *comparison)
{
    gpuc_findings *findings = &comparison->findings;
    if (!findings->result.unwritten || 16 * findings->result.unwritten > findings->result.mismatches) return;
    for (int side = 0; side < 2; side++) {
        const gpuc_holes *holes = &findings->holes[side];
        if (holes->count && !(GPUC_IS_SHORT_INTEGER(comparison->sides[side].element.type) &&
                              holes->count < 2 * holes->run_count))
            return;
    }
    findings->result.unwritten = findings->holes[0].count = findings->holes[1].count = 0;
    if (comparison->worst_poisoned.error > findings->worst.error)
        findings->worst = comparison->worst_poisoned;
    findings->some_not_zero = true;
}

void gpuc_finish_tally(gpuc_comparison *comparison)
{
    /* A hole may end in elements that passed by chance. */
    gpuc_note_unwritten(comparison, GPUC_IN_GOT, comparison->findings.fed, comparison->findings.fed);
    gpuc_dismiss_chance(comparison);
}
