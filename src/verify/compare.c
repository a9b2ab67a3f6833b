#include "src/verify/compare.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"
#include "src/verify/rule.h"

#include <stdlib.h>

struct gpuc_comparison {
    gpuc_comparison_desc desc;
    gpuc_rule rule;
    gpuc_comparison_result result;
    gpuc_text first;
    int64_t fed;
    size_t suspect;
};

gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    gpuc_rule rule;
    if (desc->count <= 0) {
        gpuc_text_put(why, "there are no elements to compare");
        return NULL;
    }
    if (!gpuc_rule_make(&rule, desc->got, desc->want_nothing ? desc->got : desc->want, &desc->tolerance, why))
        return NULL;
    gpuc_comparison *comparison = GPUC_NEW(gpuc_comparison, 1);
    comparison->desc = *desc;
    comparison->rule = rule;
    return comparison;
}

static bool gpuc_is_unwritten(gpuc_comparison *comparison, gpuc_element element, const void *value,
                              bool passes)
{
    const gpuc_poison poison = gpuc_poison_of(element, comparison->desc.flipped);
    gpuc_suspects *suspects = comparison->desc.suspects;
    if ((gpuc_load_bits(value, element.size) & poison.mask) != poison.bits) return false;
    if (!passes || element.type >= GPUC_TYPE_FLOAT) return true;
    if (!comparison->desc.flipped) {
        GPUC_PUSH(gpuc_index_run, *suspects)->first = comparison->fed;
        return false;
    }
    while (comparison->suspect < suspects->count &&
           suspects->items[comparison->suspect].first < comparison->fed)
        comparison->suspect++;
    return comparison->suspect < suspects->count &&
           suspects->items[comparison->suspect].first == comparison->fed;
}

void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want, size_t count)
{
    const gpuc_rule *rule = &comparison->rule;
    for (size_t i = 0; i < count; i++, comparison->fed++) {
        const char *is = (const char *)got + i * rule->got.size;
        const char *ought = want ? (const char *)want + i * rule->want.size : is;
        const bool passes = gpuc_rule_accepts(rule, is, ought);
        const bool unwritten =
            ((comparison->desc.got_was_poisoned || gpuc_type_is_real(rule->got.type)) &&
             gpuc_is_unwritten(comparison, rule->got, is, passes)) ||
            (comparison->desc.want_was_poisoned && gpuc_is_unwritten(comparison, rule->want, ought, passes));
        comparison->result.unwritten += unwritten;
        if ((passes && !unwritten) || comparison->result.mismatches++) continue;
        gpuc_text_printf(&comparison->first, "at %lld: got ", (long long)comparison->fed);
        if (rule->got.type == GPUC_TYPE_BYTES) continue;
        gpuc_number_spell(&comparison->first, rule->got.type, is);
        gpuc_text_put(&comparison->first, ", want ");
        gpuc_number_spell(&comparison->first, rule->want.type, ought);
        gpuc_text_put(&comparison->first, ", error ");
        gpuc_text_real(&comparison->first, (long double)gpuc_rule_error(rule, is, ought), 3);
    }
}

gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report)
{
    gpuc_comparison_result result = comparison->result;
    const gpuc_comparison_desc *desc = &comparison->desc;
    result.mismatches += llabs(desc->count - comparison->fed);
    if (result.mismatches) {
        gpuc_text_printf(report, "%s: %lld of %lld elements differ from %s\n", desc->got_name,
                         (long long)result.mismatches, (long long)desc->count,
                         desc->want_nothing ? "a result" : desc->want_name);
        if (result.unwritten)
            gpuc_text_printf(report, "%lld were never written\n", (long long)result.unwritten);
        gpuc_text_put(report, gpuc_text_string(&comparison->first));
    }
    gpuc_text_free(&comparison->first);
    free(comparison);
    return result;
}
