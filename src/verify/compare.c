#include "src/verify/compare.h"
#include "src/base/hash.h"
#include "src/os/bits.h"
#include "src/os/float_mode.h"
#include "src/os/vectors.h"
#include "src/verify/tally.h"

#include <stdlib.h>
#include <string.h>

/* The list's capacity doubles to just over this, which is 32 MiB. */
enum { GPUC_MOST_SUSPECT_RUNS = (1 << 21) - 8 };

static void gpuc_side_start(const gpuc_comparison *comparison, gpuc_side *side, gpuc_element element,
                            bool was_poisoned)
{
    side->element = element;
    side->searched =
        (was_poisoned || gpuc_type_is_real(element.type)) && element.type != GPUC_TYPE_LONG_DOUBLE;
    const bool seeks_first_poison = comparison->goes_by_checksum && element.type < GPUC_TYPE_FLOAT;
    side->poison = gpuc_poison_of(element, comparison->desc.flipped && !seeks_first_poison);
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

static bool gpuc_make_rule_for(gpuc_rule *rule, const gpuc_comparison_desc *desc, gpuc_text *why)
{
    const gpuc_tolerance tolerance = desc->want_nothing ? gpuc_equal() : desc->tolerance;
    if (desc->count <= 0)
        gpuc_text_put(why, "there are no elements to compare");
    else if (tolerance.kind == GPUC_WITHIN_COMPLEX && (desc->count % 2 || !gpuc_type_is_real(desc->got.type)))
        gpuc_text_put(why, "gpuc_complex needs an even number of reals");
    else if (tolerance.kind == GPUC_WITHIN_COMPLEX && tolerance.any_order)
        gpuc_text_put(why,
                      "gpuc_any_order cannot take gpuc_complex: complex numbers have no order to sort by");
    else
        return gpuc_rule_make(rule, desc->got, desc->want_nothing ? desc->got : desc->want, &tolerance, why);
    return false;
}

bool gpuc_can_compare(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    gpuc_rule rule;
    return gpuc_make_rule_for(&rule, desc, why);
}

gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    gpuc_rule rule;
    if (!gpuc_make_rule_for(&rule, desc, why)) return NULL;
    gpuc_comparison *comparison = GPUC_NEW(gpuc_comparison, 1);
    comparison->desc = *desc;
    comparison->rule = rule;
    comparison->findings.first.index = comparison->findings.worst.index = -1;
    comparison->worst_poisoned.index = -1;
    comparison->goes_by_checksum =
        desc->flipped && desc->suspects && desc->suspects->count == GPUC_MOST_SUSPECT_RUNS;
    gpuc_prefilter_start(&comparison->prefilter, &comparison->rule, desc->count);
    gpuc_side_start(comparison, &comparison->sides[0], rule.got, desc->got_was_poisoned);
    gpuc_side_start(comparison, &comparison->sides[1], rule.want, desc->want_was_poisoned);
    if (desc->want_nothing) comparison->sides[1].searched = false;
    return comparison;
}

/* One random byte in 256 equals its poison, so these functions run often even when all is well. */
GPUC_BEGIN_OPTIMISED
/* False if the list is full. */
static bool gpuc_list_suspect(gpuc_suspects *list, int64_t index)
{
    const gpuc_index_run run = {index, 1};
    gpuc_index_run *last = list->count ? &list->items[list->count - 1] : NULL;
    if (last && last->first + last->count == index)
        last->count++;
    else if (last && list->count < GPUC_MIN(list->capacity, (size_t)GPUC_MOST_SUSPECT_RUNS))
        list->items[list->count++] = run; /* saves a call of code that is not optimised */
    else if (list->count < GPUC_MOST_SUSPECT_RUNS)
        *GPUC_PUSH(gpuc_index_run, *list) = run;
    return list->count < GPUC_MOST_SUSPECT_RUNS;
}

/* Takes, in ascending order, each element that passes while it holds poison on the `sides`. Returns false if
 * that shows that it was never written. */
static bool gpuc_accept_suspect(gpuc_comparison *comparison, int64_t index, unsigned sides)
{
    const gpuc_comparison_desc *desc = &comparison->desc;
    gpuc_suspects *list = desc->suspects;
    if (!list) return true;
    uint64_t hash = (uint64_t)index << 2 | sides;
    GPUC_STIR(hash);
    comparison->checksum += hash;
    if (!desc->flipped) {
        gpuc_list_suspect(list, index);
        list->checksum = comparison->checksum;
    }
    if (!desc->flipped || comparison->goes_by_checksum) return true;
    for (; comparison->next_suspect < list->count; comparison->next_suspect++) {
        const gpuc_index_run *run = &list->items[comparison->next_suspect];
        if (index < run->first) break;
        if (index < run->first + run->count)
            return desc->still_suspect && gpuc_list_suspect(desc->still_suspect, index);
    }
    return true;
}

static void gpuc_judge_element(gpuc_comparison *comparison, size_t i, bool uncleared, unsigned poisoned)
{
    const gpuc_side *sides = comparison->sides;
    const int64_t index = comparison->findings.fed + (int64_t)i;
    /* A float or a double does not equal its poison by chance. */
    bool passes = !((poisoned & GPUC_IN_GOT) && sides[0].element.type >= GPUC_TYPE_FLOAT) &&
                  !((poisoned & GPUC_IN_WANT) && sides[1].element.type >= GPUC_TYPE_FLOAT);
    if (passes && uncleared)
        passes =
            gpuc_rule_accepts(&comparison->rule, GPUC_PAIR_AT(comparison, i)) ||
            (comparison->rule.in_pairs && gpuc_rule_accepts_part(&comparison->rule, comparison->desc.all_got,
                                                                 comparison->desc.all_want, (size_t)index));
    if (passes && poisoned) passes = gpuc_accept_suspect(comparison, index, poisoned);
    if (!passes) gpuc_note_mismatch(comparison, i, poisoned);
}

/* Judges each element that is uncleared or holds poison, except those that were counted as surely wrong. */
static void gpuc_judge_marked(gpuc_comparison *comparison)
{
    for (size_t word = 0; word * 64 < comparison->count; word++) {
        const uint64_t uncleared = GPUC_MARKS_WORD(&comparison->prefilter.uncleared, word),
                       wrong = GPUC_MARKS_WORD(&comparison->prefilter.wrong, word),
                       in_got = GPUC_MARKS_WORD(&comparison->sides[0].poisoned, word),
                       in_want = GPUC_MARKS_WORD(&comparison->sides[1].poisoned, word);
        for (uint64_t left = (uncleared | in_got | in_want) & ~wrong; left; left &= left - 1) {
            const int bit = gpuc_lowest_bit(left);
            const size_t i = word * 64 + (size_t)bit;
            if (i >= comparison->count) return;
            gpuc_judge_element(
                comparison, i, uncleared >> bit & 1,
                (unsigned)((in_got >> bit & 1) * GPUC_IN_GOT | (in_want >> bit & 1) * GPUC_IN_WANT));
        }
    }
}
GPUC_END_OPTIMISED

/* Marks the elements that hold poison, and returns whether there are any. A few short integers among many
 * wrong ones do not count, since that is chance. */
static bool gpuc_find_poison(gpuc_comparison *comparison, gpuc_side *side)
{
    const gpuc_prefilter *prefilter = &comparison->prefilter;
    const bool may_have_nans = prefilter->identical || prefilter->uncleared.count > prefilter->wrong.count ||
                               (prefilter->wrong.count && prefilter->has_wrong_nan);
    if (!side->searched || (gpuc_type_is_real(side->element.type) && !may_have_nans)) return false;
    gpuc_mark_matches(side->block, side->element.size, comparison->count, side->poison.mask,
                      side->poison.bits, &side->poisoned);
    return side->poisoned.count >
           (GPUC_IS_SHORT_INTEGER(side->element.type) ? prefilter->wrong.count / 16 : 0);
}

/* Whether the whole block is poison, and continues a hole that ended the last block. */
static bool gpuc_hole_goes_on(const gpuc_comparison *comparison, int at)
{
    const gpuc_side *side = &comparison->sides[at];
    const gpuc_holes *holes = &comparison->findings.holes[at];
    return holes->count && holes->end == comparison->findings.fed && comparison->count >= 64 &&
           gpuc_load_bits(side->block, side->element.size) == side->poison.untouched &&
           memcmp(side->block, GPUC_SIDE_AT(side, 1), (comparison->count - 1) * side->element.size) == 0;
}

static void gpuc_compare_block(gpuc_comparison *comparison)
{
    gpuc_prefilter *prefilter = &comparison->prefilter;
    gpuc_side *got = &comparison->sides[0], *want = &comparison->sides[1];
    const int64_t start = comparison->findings.fed;
    const int holes =
        gpuc_hole_goes_on(comparison, 0) * GPUC_IN_GOT | gpuc_hole_goes_on(comparison, 1) * GPUC_IN_WANT;
    if (holes) {
        gpuc_note_unwritten(comparison, (unsigned)holes, start, start + (int64_t)comparison->count);
        return;
    }
    prefilter->seeks_wrong = comparison->findings.result.mismatches >= GPUC_MISMATCHES_STUDIED;
    gpuc_prefilter_run(prefilter, got->block, want->block, comparison->count);

    got->poisoned.count = want->poisoned.count = 0;
    bool has_poison = gpuc_find_poison(comparison, got);
    const bool same_search = prefilter->identical && got->searched && got->element.type == want->element.type;
    if (!same_search || got->poisoned.count) has_poison |= gpuc_find_poison(comparison, want);
    /* Unwritten elements are reported apart, so a block that has some cannot be counted in bulk. */
    if (has_poison) prefilter->wrong.count = 0;
    if (prefilter->wrong.count) gpuc_note_wrong(comparison);
    if (prefilter->uncleared.count > prefilter->wrong.count || got->poisoned.count || want->poisoned.count)
        gpuc_judge_marked(comparison);
}

/* Points a side at the next block. The prefilter reads whole groups of 64, so a shorter block is padded. */
static void gpuc_side_advance(gpuc_side *side, const void *piece, size_t at, size_t count)
{
    const size_t size = side->element.size;
    side->block = (const unsigned char *)piece + at * size;
    if (count >= 64 || side->element.type == GPUC_TYPE_BYTES) return;
    memset(side->padded, 0, 64 * size);
    memcpy(side->padded, side->block, count * size);
    side->block = side->padded;
}

void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want, size_t count)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    if (comparison->desc.want_nothing) want = got;
    for (size_t at = 0; at < count; at += comparison->count) {
        const size_t part = GPUC_MIN(count - at, comparison->prefilter.block);
        comparison->count = part < 64 ? part : part / 64 * 64;
        gpuc_side_advance(&comparison->sides[0], got, at, comparison->count);
        gpuc_side_advance(&comparison->sides[1], want, at, comparison->count);
        gpuc_compare_block(comparison);
        comparison->findings.fed += (int64_t)comparison->count;
    }
    gpuc_os_restore_float_mode(mode);
}

void gpuc_comparison_skip(gpuc_comparison *comparison, int64_t count)
{
    comparison->findings.fed += count;
}

gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    const gpuc_comparison_desc *desc = &comparison->desc;
    gpuc_findings *findings = &comparison->findings;
    gpuc_finish_tally(comparison);
    findings->suspects_changed =
        comparison->goes_by_checksum && comparison->checksum != desc->suspects->checksum;
    findings->result.unwritten += findings->suspects_changed;
    findings->result.mismatches += findings->suspects_changed + llabs(desc->count - findings->fed);
    if (report && findings->result.mismatches)
        gpuc_findings_report(findings, desc, &comparison->rule, report);
    if (report && comparison->picture && findings->fed == desc->count)
        gpuc_picture_show(comparison->picture, desc, &comparison->rule, &findings->result, report);

    const gpuc_comparison_result result = findings->result;
    free(comparison->prefilter.scratch);
    free(comparison->picture);
    free(comparison);
    gpuc_os_restore_float_mode(mode);
    return result;
}

bool gpuc_surely_passes(const gpuc_comparison_desc *desc, const void *got, const void *want, size_t count)
{
    gpuc_suspects suspects = GPUC_ZEROED;
    gpuc_comparison_desc own = *desc;
    own.count = (int64_t)count;
    own.suspects = &suspects;
    gpuc_comparison *comparison = gpuc_comparison_begin(&own, NULL);
    if (!comparison) return false;
    gpuc_comparison_feed(comparison, got, want, count);
    const bool passes = !gpuc_comparison_end(comparison, NULL).mismatches && !suspects.count;
    free(suspects.items);
    return passes;
}
