#include "src/verify/rule.h"
#include "src/base/memory.h"
#include "src/verify/number.h"

#include <float.h>
#include <string.h>

static gpuc_tolerance gpuc_tolerance_of(gpuc_tolerance_kind kind, double ulp, double rel, double abs)
{
    const gpuc_tolerance tolerance = {kind, false, ulp, rel, abs};
    return tolerance;
}

gpuc_tolerance gpuc_equal(void)
{
    return gpuc_tolerance_of(GPUC_WITHIN_EQUAL, 0, 0, 0);
}

gpuc_tolerance gpuc_bits(void)
{
    return gpuc_tolerance_of(GPUC_WITHIN_BITS, 0, 0, 0);
}

gpuc_tolerance gpuc_ulp(double ulp)
{
    return gpuc_tolerance_of(GPUC_WITHIN_ULP, ulp, 0, 0);
}

gpuc_tolerance gpuc_abs(double abs)
{
    return gpuc_tolerance_of(GPUC_WITHIN_ABS, 0, 0, abs);
}

gpuc_tolerance gpuc_rel(double rel)
{
    return gpuc_tolerance_of(GPUC_WITHIN_REL, 0, rel, 0);
}

gpuc_tolerance gpuc_close(double rel, double abs)
{
    return gpuc_tolerance_of(GPUC_WITHIN_CLOSE, 0, rel, abs);
}

static bool gpuc_take_margin(gpuc_exact *margin, const double *given, gpuc_text *why)
{
    *margin = gpuc_exact_from(GPUC_TYPE_DOUBLE, given);
    if (margin->kind != GPUC_EXACT_NAN && !(margin->negative && margin->high)) return true;
    gpuc_text_put(why, "a tolerance cannot be negative or NaN, and this one is ");
    gpuc_number_spell(why, GPUC_TYPE_DOUBLE, given);
    return false;
}

bool gpuc_rule_make(gpuc_rule *rule, gpuc_element got, gpuc_element want, const gpuc_tolerance *tolerance,
                    gpuc_text *why)
{
    const gpuc_tolerance_kind kind = tolerance->kind;
    const bool close = kind == GPUC_WITHIN_CLOSE;
    memset(rule, 0, sizeof *rule);
    rule->got = got;
    rule->want = want;
    rule->kind = kind;
    rule->ulp_away_from_zero = tolerance->ulp_away_from_zero;
    if (got.type == GPUC_TYPE_LONG_DOUBLE) {
        gpuc_text_put(why, "long double is for expected values only: no device has it");
        return false;
    }
    if (got.type == GPUC_TYPE_BYTES || want.type == GPUC_TYPE_BYTES) {
        if (got.type != want.type || got.size != want.size || !got.size) {
            gpuc_text_printf(why, "cannot compare elements of %s (size %zu) with %s (size %zu)",
                             gpuc_type_name(got.type), got.size, gpuc_type_name(want.type), want.size);
            return false;
        }
        if (kind <= GPUC_WITHIN_BITS) return true;
        gpuc_text_put(why, "structs are compared as bytes, so they take no tolerance");
        return false;
    }
    return (kind != GPUC_WITHIN_ULP || gpuc_take_margin(&rule->ulp, &tolerance->ulp, why)) &&
           ((kind != GPUC_WITHIN_REL && !close) || gpuc_take_margin(&rule->rel, &tolerance->rel, why)) &&
           ((kind != GPUC_WITHIN_ABS && !close) || gpuc_take_margin(&rule->abs, &tolerance->abs, why));
}

/* An ulp is 2 to this power. As OpenCL defines it, it is the gap between the two finite values of the type
 * that are nearest the expected one: at a power of two, the smaller gap. */
static int gpuc_ulp_scale(const gpuc_rule *rule, const gpuc_exact *want)
{
    const gpuc_format *format = gpuc_format_of(rule->got.type);
    if (!format->fraction_bits) return 0;
    const int least = 1 - format->max_exponent;
    const bool smaller_gap = !(want->high << 1 | want->low) && !rule->ulp_away_from_zero;
    const int exponent = want->high ? want->exponent - smaller_gap : least;
    return GPUC_MIN(GPUC_MAX(exponent, least), format->max_exponent) - format->fraction_bits;
}

/* Whether the two have a distance that a tolerance can cover. */
static bool gpuc_rule_can_measure(const gpuc_rule *rule, const gpuc_exact *got, const gpuc_exact *want)
{
    uint64_t unused;
    if (got->kind != GPUC_EXACT_FINITE || want->kind != GPUC_EXACT_FINITE) return false;
    return gpuc_type_is_real(rule->got.type) ||
           gpuc_exact_to_integer(want, rule->got.type, GPUC_ROUND_TO_ZERO, &unused);
}

static void gpuc_add_allowance(const gpuc_rule *rule, const gpuc_exact *want, gpuc_exact_sum *sum)
{
    if (rule->ulp.high) {
        gpuc_exact ulps = rule->ulp;
        ulps.exponent += gpuc_ulp_scale(rule, want);
        gpuc_exact_add(sum, &ulps, false);
    }
    if (rule->abs.high) gpuc_exact_add(sum, &rule->abs, false);
    if (rule->rel.high) gpuc_exact_add_product(sum, &rule->rel, want);
}

bool gpuc_rule_accepts(const gpuc_rule *rule, const void *got, const void *want)
{
    const gpuc_type type = rule->got.type;
    if (type == rule->want.type) {
        if (memcmp(got, want, rule->got.size) == 0) return true;
        if (type == GPUC_TYPE_BYTES || rule->kind == GPUC_WITHIN_BITS) return false;
    }
    const gpuc_exact is = gpuc_exact_from(type, got), ought = gpuc_exact_from(rule->want.type, want);
    if (gpuc_type_is_real(type) && (rule->kind <= GPUC_WITHIN_BITS || is.kind != GPUC_EXACT_FINITE)) {
        const uint64_t bits = gpuc_load_bits(got, rule->got.size);
        const uint64_t rounded = gpuc_exact_to_real(&ought, type, GPUC_ROUND_NEAREST);
        if (bits == rounded || rule->kind == GPUC_WITHIN_BITS) return bits == rounded;
        if (is.kind == GPUC_EXACT_NAN) return ought.kind == GPUC_EXACT_NAN;
        return !is.high && !gpuc_exact_from(type, &rounded).high;
    }
    if (!gpuc_rule_can_measure(rule, &is, &ought)) return false;

    gpuc_exact_sum room;
    const bool below = gpuc_exact_difference(&is, &ought).negative;
    room.count = 0;
    gpuc_exact_add(&room, &is, !below);
    gpuc_exact_add(&room, &ought, below);
    gpuc_add_allowance(rule, &ought, &room);
    return !gpuc_exact_total(&room).negative;
}

double gpuc_rule_error(const gpuc_rule *rule, const void *got, const void *want)
{
    if (rule->got.type == GPUC_TYPE_BYTES) return DBL_MAX;
    const gpuc_exact is = gpuc_exact_from(rule->got.type, got),
                     ought = gpuc_exact_from(rule->want.type, want);
    if (!gpuc_rule_can_measure(rule, &is, &ought)) return DBL_MAX;
    const gpuc_exact distance = gpuc_exact_difference(&is, &ought);
    if (!distance.high) return 0;

    gpuc_exact unit = ought;
    if (rule->kind == GPUC_WITHIN_CLOSE) {
        gpuc_exact_sum allowance;
        allowance.count = 0;
        gpuc_add_allowance(rule, &ought, &allowance);
        unit = gpuc_exact_total(&allowance);
    } else if (rule->kind != GPUC_WITHIN_REL) {
        unit = gpuc_exact_scaled(false, 1, rule->kind == GPUC_WITHIN_ABS ? 0 : gpuc_ulp_scale(rule, &ought));
    }
    if (!unit.high) return DBL_MAX;
    const gpuc_exact error =
        gpuc_exact_scaled(false, distance.high / (unit.high >> 32), distance.exponent - unit.exponent - 32);
    return gpuc_exact_to_double(&error, GPUC_ROUND_TO_ZERO);
}
