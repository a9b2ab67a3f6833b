#include "src/verify/compare.h"
#include "src/os/bits.h"
#include "src/os/float_mode.h"
#include "src/verify/number.h"
#include "src/verify/tally.h"

#include <stdlib.h>
#include <string.h>

static void gpuc_side_start(gpuc_side *side, gpuc_element element, bool was_poisoned, bool flipped)
{
    side->element = element;
    side->searched =
        (was_poisoned || gpuc_type_is_real(element.type)) && element.type != GPUC_TYPE_LONG_DOUBLE;
    side->poison = gpuc_poison_of(element, flipped);
}

gpuc_comparison_desc gpuc_describe_comparison(gpuc_element got, gpuc_element want, gpuc_tolerance tolerance,
                                              int64_t count)
{
    gpuc_comparison_desc desc = GPUC_ZEROED;
    desc.got = got;
    desc.want = want;
    desc.tolerance = tolerance;
    desc.count = count;
    desc.got_name = desc.want_name = "";
    return desc;
}

gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    const gpuc_tolerance tolerance = desc->want_nothing ? gpuc_equal() : desc->tolerance;
    gpuc_rule rule;
    if (desc->count <= 0) {
        gpuc_text_put(why, "there are no elements to compare");
        return NULL;
    }
    if (tolerance.kind == GPUC_WITHIN_COMPLEX && (desc->count % 2 || !gpuc_type_is_real(desc->got.type))) {
        gpuc_text_put(why, "gpuc_complex needs an even number of reals");
        return NULL;
    }
    if (!gpuc_rule_make(&rule, desc->got, desc->want_nothing ? desc->got : desc->want, &tolerance, why))
        return NULL;
    gpuc_comparison *comparison = GPUC_NEW(gpuc_comparison, 1);
    comparison->desc = *desc;
    comparison->rule = rule;
    comparison->findings.first.index = comparison->findings.worst.index = comparison->worst_poisoned.index =
        -1;
    gpuc_prefilter_start(&comparison->prefilter, &comparison->rule, desc->count);
    gpuc_suspicion_start(&comparison->suspicion, desc);
    gpuc_side_start(&comparison->sides[0], rule.got, desc->got_was_poisoned, desc->flipped);
    gpuc_side_start(&comparison->sides[1], rule.want, desc->want_was_poisoned, desc->flipped);
    if (desc->want_nothing) comparison->sides[1].searched = false;
    return comparison;
}

static void gpuc_judge(gpuc_comparison *comparison, size_t i, bool open, unsigned poisoned)
{
    const gpuc_side *sides = comparison->sides;
    /* A float or a double does not equal its poison by chance. */
    bool passes = !((poisoned & 1) && sides[0].element.type >= GPUC_TYPE_FLOAT) &&
                  !((poisoned & 2) && sides[1].element.type >= GPUC_TYPE_FLOAT);
    if (passes && open)
        passes = gpuc_rule_accepts(&comparison->rule, GPUC_SIDE_AT(sides, i), GPUC_SIDE_AT(sides + 1, i)) ||
                 (comparison->rule.in_pairs &&
                  gpuc_rule_accepts_part(&comparison->rule, comparison->desc.all_got,
                                         comparison->desc.all_want, (size_t)comparison->findings.fed + i));
    if (passes && poisoned)
        passes = !gpuc_suspicion_add(&comparison->suspicion, comparison->findings.fed + (int64_t)i, poisoned);
    if (!passes) gpuc_note_mismatch(comparison, i, poisoned);
}

/* Returns how many elements hold poison, leaving out the few short integers that do so by chance. */
static size_t gpuc_find_poison(gpuc_comparison *comparison, gpuc_side *side)
{
    const gpuc_prefilter *prefilter = &comparison->prefilter;
    const bool real = side->element.type >= GPUC_TYPE_HALF;
    const bool may_have_nans = prefilter->identical || prefilter->open.count > prefilter->wrong.count ||
                               (prefilter->wrong.count && prefilter->filter.wrong_nans);
    side->poisoned.count = 0;
    if (!side->searched || (real && !may_have_nans)) return 0;
    gpuc_mark_matches(side->block, side->element.size, comparison->count, side->poison.mask,
                      side->poison.bits, &side->poisoned);
    const bool chance =
        gpuc_is_short_integer(side->element) && 16 * side->poisoned.count <= prefilter->wrong.count;
    return chance ? 0 : side->poisoned.count;
}

/* Whether a hole that is already known covers the whole block. */
static bool gpuc_hole_goes_on(const gpuc_comparison *comparison, int at)
{
    const gpuc_side *side = &comparison->sides[at];
    const gpuc_holes *holes = &comparison->findings.holes[at];
    return holes->end == comparison->findings.fed && comparison->count >= 64 && holes->count &&
           gpuc_load_bits(side->block, side->element.size) == side->poison.untouched &&
           memcmp(side->block, GPUC_SIDE_AT(side, 1), (comparison->count - 1) * side->element.size) == 0;
}

/* Random bytes equal poison often, so a block that is otherwise right gets a loop of its own. */
static void gpuc_suspect_poisoned(gpuc_comparison *comparison)
{
    const uint64_t *words = comparison->sides[0].poisoned.words, *word = words;
    for (size_t left = comparison->sides[0].poisoned.count; left; word++) {
        for (uint64_t bits = *word; bits; bits &= bits - 1, left--) {
            const int64_t i = (word - words) * 64 + gpuc_lowest_bit(bits);
            if (gpuc_suspicion_add(&comparison->suspicion, comparison->findings.fed + i, 1))
                gpuc_note_mismatch(comparison, (size_t)i, 1);
        }
    }
}

static void gpuc_compare_block(gpuc_comparison *comparison)
{
    static const gpuc_marks none = {0, {0}};
    gpuc_prefilter *prefilter = &comparison->prefilter;
    gpuc_side *sides = comparison->sides;
    const size_t count = comparison->count;
    const int64_t start = comparison->findings.fed;
    const int64_t mismatches = comparison->findings.result.mismatches;
    const int holes =
        mismatches ? gpuc_hole_goes_on(comparison, 0) + 2 * gpuc_hole_goes_on(comparison, 1) : 0;
    if (holes) {
        gpuc_note_unwritten(comparison, (unsigned)holes, start, start + (int64_t)count);
        return;
    }
    gpuc_prefilter_run(prefilter, sides[0].block, sides[1].block, count,
                       mismatches >= GPUC_MISMATCHES_STUDIED);
    size_t poisoned = gpuc_find_poison(comparison, sides);
    const bool twins =
        prefilter->identical && sides[0].searched && sides[0].element.type == sides[1].element.type;
    sides[1].poisoned.count = 0;
    if (!twins || sides[0].poisoned.count) poisoned += gpuc_find_poison(comparison, sides + 1);
    if (poisoned) prefilter->wrong.count = 0;
    if (prefilter->wrong.count) gpuc_note_wrong(comparison);
    if (prefilter->wrong.count == count) return;
    if (prefilter->open.count == prefilter->wrong.count && !sides[1].poisoned.count) {
        if (!sides[0].poisoned.count) return;
        if (!prefilter->open.count && sides[0].element.type < GPUC_TYPE_FLOAT) {
            gpuc_suspect_poisoned(comparison);
            return;
        }
    }

    const uint64_t *open = (prefilter->open.count ? &prefilter->open : &none)->words;
    const uint64_t *wrong = (prefilter->wrong.count ? &prefilter->wrong : &none)->words;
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
    if (count < 64 && 64 * size <= sizeof side->padded) {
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
        size_t part = GPUC_MIN(count - at, comparison->prefilter.block);
        if (until_cap > 0 && until_cap < (int64_t)part) part = (size_t)until_cap;
        comparison->count = part < 64 ? part : part / 64 * 64;
        gpuc_side_advance(comparison, &comparison->sides[0], got, at);
        gpuc_side_advance(comparison, &comparison->sides[1], comparison->desc.want_nothing ? got : want, at);
        gpuc_compare_block(comparison);
        comparison->findings.fed += (int64_t)comparison->count;
    }
    gpuc_os_restore_float_mode(mode);
}

void gpuc_comparison_skip(gpuc_comparison *comparison, int64_t count)
{
    comparison->findings.fed += count;
}

static void gpuc_show_picture(const gpuc_comparison *comparison, gpuc_text *report)
{
    const gpuc_comparison_desc *desc = &comparison->desc;
    const gpuc_comparison_result *result = &comparison->findings.result;
    if (!comparison->picture || comparison->findings.fed != desc->count) return;
    if (desc->columns > 1 && desc->columns < desc->count && result->mismatches > 1 &&
        result->mismatches < desc->count)
        gpuc_picture_draw(comparison->picture, result->unwritten > 0, report);
    if (desc->picture)
        gpuc_picture_pack(comparison->picture, result->unwritten > 0, desc, &comparison->rule, desc->picture);
}

gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    gpuc_findings *findings = &comparison->findings;
    gpuc_finish_tally(comparison);
    findings->unsure_past_cap = !gpuc_suspicion_finish(&comparison->suspicion);
    findings->result.unwritten += findings->unsure_past_cap;
    findings->result.mismatches += findings->unsure_past_cap + llabs(comparison->desc.count - findings->fed);
    if (findings->result.mismatches && report)
        gpuc_findings_report(findings, &comparison->desc, &comparison->rule, report);
    gpuc_show_picture(comparison, report);

    const gpuc_comparison_result result = findings->result;
    gpuc_prefilter_stop(&comparison->prefilter);
    free(comparison->sides[0].worst_block);
    free(comparison->sides[1].worst_block);
    free(comparison->picture);
    free(comparison);
    gpuc_os_restore_float_mode(mode);
    return result;
}
