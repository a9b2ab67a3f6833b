#include "src/verify/extremes.h"
#include "src/verify/number.h"
#include "src/verify/whole.h"

#include <string.h>

/* Whether a result that holds one value throughout would pass: `zero`, or else the value midway between the
 * least that the greatest expected value allows and the greatest that the least allows. */
static bool gpuc_constant_passes(const gpuc_extremes *extremes, const gpuc_comparison_desc *desc, bool zero)
{
    const gpuc_element want = {GPUC_TYPE_DOUBLE, sizeof(double)};
    gpuc_rule rule;
    uint64_t constant = 0;
    gpuc_rule_make(&rule, desc->got, want, &desc->tolerance, NULL);
    if (!zero) {
        double middle = (extremes->most - gpuc_rule_allowance(&rule, extremes->most)) / 2 +
                        (extremes->least + gpuc_rule_allowance(&rule, extremes->least)) / 2;
        if (!gpuc_type_is_real(desc->got.type)) middle += middle < 0 ? -0.5 : 0.5;
        gpuc_convert(desc->got.type, &constant, GPUC_TYPE_DOUBLE, &middle, 1);
    }
    return gpuc_rule_accepts(&rule, &constant, &extremes->least) &&
           gpuc_rule_accepts(&rule, &constant, &extremes->most);
}

/* Under gpuc_nmse the best constant is the mean, whose squared error is the variance. */
static bool gpuc_mean_passes(const gpuc_extremes *extremes, const gpuc_comparison_desc *desc)
{
    const double offset = extremes->sum / (double)desc->count, mean = extremes->first + offset;
    const double variance = extremes->squares / (double)desc->count - offset * offset;
    const double allowed = desc->tolerance.rel * (variance + mean * mean);
    const double worst = GPUC_MAX(extremes->most - mean, mean - extremes->least) / (double)GPUC_NMSE_CAP;
    return allowed < 1e300 && variance < allowed && worst * worst < allowed;
}

void gpuc_extremes_add(gpuc_extremes *extremes, const gpuc_comparison_desc *desc, const void *want,
                       size_t count)
{
    const size_t size = desc->want.size;
    const bool by_the_mean = desc->tolerance.kind == GPUC_WITHIN_NMSE;
    if (desc->tolerance.kind <= GPUC_WITHIN_BITS) return;
    /* The first part is small, since the first few values usually rule out every constant. */
    for (size_t at = 0, part = 0; at < count && !extremes->ruled_out; at += part) {
        double values[GPUC_MOST_CONVERTED];
        const char *from = (const char *)want + at * size;
        part = GPUC_MIN(count - at, at ? (size_t)GPUC_MOST_CONVERTED : 64);
        const size_t needed = !by_the_mean && memcmp(from, from + size, (part - 1) * size) == 0 ? 1 : part;
        const gpuc_extremes before = *extremes;
        gpuc_convert(GPUC_TYPE_DOUBLE, values, desc->want.type, from, needed);
        if (!extremes->any) extremes->first = extremes->least = extremes->most = values[0];
        extremes->any = true;
        for (size_t i = 0; i < needed; i++) {
            uint64_t bits;
            memcpy(&bits, &values[i], sizeof bits);
            if (bits << 1 >> 53 == 0x7ff) extremes->ruled_out = true;
            if (values[i] < extremes->least) extremes->least = values[i];
            if (values[i] > extremes->most) extremes->most = values[i];
            const double distance = values[i] - extremes->first;
            extremes->sum += distance;
            extremes->squares += distance * distance;
        }
        if (!by_the_mean && (extremes->least < before.least || extremes->most > before.most))
            extremes->ruled_out |=
                !gpuc_constant_passes(extremes, desc, false) && !gpuc_constant_passes(extremes, desc, true);
    }
}

const char *gpuc_extremes_note(const gpuc_extremes *extremes, const gpuc_comparison_desc *desc)
{
    const bool by_the_mean = desc->tolerance.kind == GPUC_WITHIN_NMSE;
    if (!extremes->any || extremes->ruled_out) return NULL;
    if (!by_the_mean && (extremes->least < 0 || extremes->most > 0) &&
        gpuc_constant_passes(extremes, desc, true))
        return "this tolerance is so wide that a result of all zeros would pass too";
    if (extremes->least < extremes->most && (!by_the_mean || gpuc_mean_passes(extremes, desc)))
        return "this tolerance is so wide that a constant would pass too, though the expected values vary";
    return NULL;
}
