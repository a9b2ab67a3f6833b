#include "src/verify/rule.h"
#include "src/base/memory.h"
#include "src/verify/number.h"

#include <float.h>
#include <string.h>

static gpuc_tolerance gpuc_tolerance_of(gpuc_tolerance_kind kind, double ulp, double rel, double abs)
{
    const gpuc_tolerance tolerance = {kind, false, false, ulp, rel, abs, 0};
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

gpuc_tolerance gpuc_nmse(double mean)
{
    return gpuc_tolerance_of(GPUC_WITHIN_NMSE, 0, mean, 0);
}

/* The other kinds are left alone, since they mean the same for the parts as for the pairs. */
gpuc_tolerance gpuc_complex(gpuc_tolerance tolerance)
{
    if (tolerance.kind >= GPUC_WITHIN_ULP && tolerance.kind <= GPUC_WITHIN_CLOSE)
        tolerance.kind = GPUC_WITHIN_COMPLEX;
    return tolerance;
}

gpuc_tolerance gpuc_any_order(gpuc_tolerance tolerance)
{
    tolerance.any_order = 1;
    return tolerance;
}

const char *gpuc_tolerance_flaw(const gpuc_tolerance *tolerance)
{
    if (tolerance->kind < GPUC_WITHIN_REL || !(tolerance->rel >= 1)) return NULL;
    return "a relative tolerance of 1 or more checks nothing: is its exponent missing a minus sign?";
}

static bool gpuc_take_margin(gpuc_exact *margin, const double *given, gpuc_text *why)
{
    *margin = gpuc_exact_from(GPUC_TYPE_DOUBLE, given);
    if (margin->kind != GPUC_EXACT_NAN && !(margin->negative && margin->high)) return true;
    gpuc_text_put(why, "a tolerance cannot be negative or NaN, and this one is ");
    gpuc_number_spell(why, GPUC_TYPE_DOUBLE, given);
    return false;
}

static void gpuc_scale_margins(gpuc_rule *rule, int scale)
{
    rule->ulp.exponent += scale;
    rule->rel.exponent += scale;
    rule->abs.exponent += scale;
}

bool gpuc_rule_make(gpuc_rule *rule, gpuc_element got, gpuc_element want, const gpuc_tolerance *tolerance,
                    gpuc_text *why)
{
    gpuc_tolerance_kind kind = tolerance->kind;
    if (kind > GPUC_WITHIN_CLOSE)
        kind = gpuc_load_bits(&tolerance->ulp, 8) ? GPUC_WITHIN_ULP : GPUC_WITHIN_CLOSE;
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
    const bool made =
        (kind != GPUC_WITHIN_ULP || gpuc_take_margin(&rule->ulp, &tolerance->ulp, why)) &&
        ((kind != GPUC_WITHIN_REL && !close) || gpuc_take_margin(&rule->rel, &tolerance->rel, why)) &&
        ((kind != GPUC_WITHIN_ABS && !close) || gpuc_take_margin(&rule->abs, &tolerance->abs, why));
    rule->in_pairs = tolerance->kind == GPUC_WITHIN_COMPLEX;
    gpuc_scale_margins(rule, -rule->in_pairs);
    return made;
}

int gpuc_ulp_scale(const gpuc_rule *rule, const gpuc_exact *want)
{
    const gpuc_format *format = gpuc_format_of(rule->got.type);
    if (!format->fraction_bits) return 0;
    const int least = 1 - format->max_exponent;
    const bool smaller_gap = !(want->high << 1 | want->low) && !rule->ulp_away_from_zero;
    const int exponent = want->high ? want->exponent - smaller_gap : least;
    const int most = format->max_exponent + GPUC_LACKS_INFINITY(format);
    return GPUC_MIN(GPUC_MAX(exponent, least), most) - format->fraction_bits;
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

static gpuc_exact gpuc_allowance_for(const gpuc_rule *rule, const gpuc_exact *want)
{
    gpuc_exact_sum sum;
    sum.count = 0;
    gpuc_add_allowance(rule, want, &sum);
    return gpuc_exact_total(&sum);
}

double gpuc_rule_allowance(const gpuc_rule *rule, double want)
{
    const gpuc_exact ought = gpuc_exact_from(GPUC_TYPE_DOUBLE, &want),
                     allowance = gpuc_allowance_for(rule, &ought);
    return gpuc_exact_to_double(&allowance, GPUC_ROUND_TO_ZERO);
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
        const gpuc_exact nearest = gpuc_exact_from(type, &rounded);
        return is.kind == GPUC_EXACT_NAN ? nearest.kind == GPUC_EXACT_NAN : !is.high && !nearest.high;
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

static gpuc_exact gpuc_modulus(const gpuc_exact parts[2])
{
    gpuc_exact_sum sum;
    sum.count = 0;
    gpuc_exact_add_product(&sum, &parts[0], &parts[0]);
    gpuc_exact_add_product(&sum, &parts[1], &parts[1]);
    const gpuc_exact square = gpuc_exact_total(&sum);
    return gpuc_exact_root(&square);
}

bool gpuc_rule_accepts_part(const gpuc_rule *rule, const void *all_got, const void *all_want, size_t index)
{
    const char *got = (const char *)all_got, *want = (const char *)all_want;
    gpuc_rule full = *rule;
    gpuc_scale_margins(&full, 1);
    gpuc_exact ought[2], off[2];
    for (size_t part = 0, at = index / 2 * 2; part < 2; part++, at++) {
        const gpuc_exact is = gpuc_exact_from(rule->got.type, got + at * rule->got.size);
        ought[part] = gpuc_exact_from(rule->want.type, want + at * rule->want.size);
        if (!gpuc_rule_can_measure(rule, &is, &ought[part]))
            return gpuc_rule_accepts(&full, got + index * rule->got.size, want + index * rule->want.size);
        off[part] = gpuc_exact_difference(&is, &ought[part]);
    }
    const gpuc_exact size = gpuc_modulus(ought), distance = gpuc_modulus(off);
    gpuc_exact_sum room;
    room.count = 0;
    gpuc_exact_add(&room, &distance, true);
    gpuc_add_allowance(&full, &size, &room);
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
        unit = gpuc_allowance_for(rule, &ought);
    } else if (rule->kind != GPUC_WITHIN_REL) {
        unit = gpuc_exact_scaled(false, 1, rule->kind == GPUC_WITHIN_ABS ? 0 : gpuc_ulp_scale(rule, &ought));
    }
    if (!unit.high) return DBL_MAX;
    const gpuc_exact error =
        gpuc_exact_scaled(false, distance.high / (unit.high >> 32), distance.exponent - unit.exponent - 32);
    return gpuc_exact_to_double(&error, GPUC_ROUND_TO_ZERO);
}
