#include "src/verify/filter.h"
#include "src/base/memory.h"

/* In steps from one real to the next: room for the three roundings in the test. */
#define GPUC_PASS_MARGIN 4

static void gpuc_make_integer_terms(gpuc_filter *filter, const gpuc_rule *rule)
{
    const gpuc_format *got = gpuc_format_of(rule->got.type), *want = gpuc_format_of(rule->want.type);
    gpuc_filter_terms *terms = &filter->terms;
    terms->bias = gpuc_format_of(filter->lane_type)->is_signed ? terms->sign : 0;
    /* A value is in range if it is at most `highest` above `lowest`. A span of over half the lane occurs only
     * when every expected value is in range. */
    terms->lowest = got->is_signed && want->is_signed ? ~GPUC_LARGEST_INTEGER(got) : 0;
    terms->highest = GPUC_MIN(GPUC_LARGEST_INTEGER(got), GPUC_LARGEST_INTEGER(want)) - terms->lowest;
    terms->keep = terms->highest < terms->sign ? terms->sign : 0;
    filter->can_find_wrong = gpuc_exact_to_integer(rule->ulp.high ? &rule->ulp : &rule->abs, GPUC_TYPE_U64,
                                                   GPUC_ROUND_TO_ZERO, &terms->reach) &&
                             terms->reach < terms->sign;
    if (!filter->can_find_wrong) terms->reach = terms->sign - 1;
}

/* The bits of value * 2^scale in a lane, rounded toward zero. Infinity becomes the largest finite value. */
static uint64_t gpuc_lane_real(const gpuc_filter *filter, gpuc_exact value, int scale)
{
    value.kind = GPUC_EXACT_FINITE;
    value.exponent += scale;
    return gpuc_exact_to_real(&value, filter->lane_type, GPUC_ROUND_TO_ZERO);
}

/* An ulp is a fixed share of the power of two below the expected value, down to the least normal number. */
static void gpuc_make_ulp_terms(gpuc_filter *filter, const gpuc_rule *rule)
{
    const gpuc_format *got = gpuc_format_of(rule->got.type);
    const gpuc_exact one = gpuc_exact_scaled(false, 1, 0);
    gpuc_filter_terms *terms = &filter->terms;
    /* With no tolerance, a result that is under half an ulp from the expected value is its rounded value. */
    const bool has_tolerance = rule->kind == GPUC_WITHIN_ULP;
    const gpuc_exact ulps = has_tolerance ? rule->ulp : gpuc_exact_scaled(false, 1, -1);
    /* A factor just under 1 moves a power of two into the range below it, where the gap is smaller. */
    terms->shrink -= !(has_tolerance && rule->ulp_away_from_zero);
    terms->keep = terms->infinity;
    terms->slope = gpuc_lane_real(filter, ulps, -got->fraction_bits);
    terms->floor = gpuc_lane_real(filter, one, 1 - got->max_exponent);
    terms->reach = gpuc_lane_real(filter, ulps, 1 - got->max_exponent - got->fraction_bits);

    /* For a small whole number of ulp, neither the allowance nor a distance near it is rounded, so a result
     * just at the bound can pass. Near zero, though, the distance from a finer type may be rounded. */
    const bool is_whole =
        ulps.exponent >= 0 && ulps.exponent < got->fraction_bits - 1 && !(ulps.high << (ulps.exponent + 1));
    if (is_whole) terms->margin = 0;
    if (terms->reach && !(is_whole && rule->got.type == rule->want.type)) terms->reach--;
}

static void gpuc_make_real_terms(gpuc_filter *filter, const gpuc_rule *rule)
{
    const gpuc_format *got = gpuc_format_of(rule->got.type), *lane = gpuc_format_of(filter->lane_type);
    const uint64_t one = gpuc_lane_real(filter, gpuc_exact_scaled(false, 1, 0), 0);
    const uint64_t largest = got->fraction_bits ? gpuc_infinity_bits(got) - 1 : GPUC_LARGEST_INTEGER(got);
    const bool in_ulp = got->fraction_bits && rule->kind <= GPUC_WITHIN_ULP;
    gpuc_filter_terms *terms = &filter->terms;
    terms->infinity = gpuc_infinity_bits(lane);
    /* Here `highest` bounds the size, and `lowest` is the sign bit if the result cannot be negative. */
    terms->highest = gpuc_lane_real(filter, gpuc_exact_from(rule->got.type, &largest), 0);
    terms->lowest = got->is_signed ? 0 : terms->sign;
    terms->margin = GPUC_PASS_MARGIN;
    terms->shrink = one;
    if (in_ulp) {
        gpuc_make_ulp_terms(filter, rule);
    } else {
        terms->keep = ~terms->sign;
        terms->slope = gpuc_lane_real(filter, rule->rel, 0);
        terms->offset = gpuc_lane_real(filter, rule->ulp.high ? rule->ulp : rule->abs, 0);
    }
    /* A slope outside the lane's normal range is too imprecise to fail anything by. */
    const bool has_slope = rule->rel.high || (in_ulp && (rule->ulp.high || rule->kind != GPUC_WITHIN_ULP));
    const bool slope_fits = terms->slope >> lane->fraction_bits && terms->slope < terms->infinity - 1;
    filter->can_find_wrong = (!has_slope || slope_fits) && !rule->in_pairs;

    const bool close = rule->kind == GPUC_WITHIN_CLOSE, absolute = !in_ulp && rule->kind <= GPUC_WITHIN_ABS;
    terms->error_slope = close ? terms->slope : absolute ? 0 : one;
    terms->error_offset = close ? terms->offset : absolute ? one : 0;
}

static gpuc_type gpuc_lane_type(const gpuc_rule *rule)
{
    const gpuc_type got = rule->got.type, want = rule->want.type, last = GPUC_MAX(got, want);
    if (got == GPUC_TYPE_BYTES || want == GPUC_TYPE_LONG_DOUBLE) return GPUC_TYPE_BYTES;
    if (!gpuc_type_is_real(last) && rule->kind <= GPUC_WITHIN_ABS) {
        if (got == want || got == GPUC_TYPE_U64) return got;
        return last <= GPUC_TYPE_I32 ? GPUC_TYPE_I32 : GPUC_TYPE_I64;
    }
    return gpuc_type_is_real(GPUC_MIN(got, want)) && last <= GPUC_TYPE_FLOAT ? GPUC_TYPE_FLOAT
                                                                             : GPUC_TYPE_DOUBLE;
}

gpuc_filter gpuc_make_filter(const gpuc_rule *rule)
{
    gpuc_filter filter = GPUC_ZEROED;
    filter.lane_type = gpuc_lane_type(rule);
    if (filter.lane_type == GPUC_TYPE_BYTES) return filter;
    filter.terms.sign = GPUC_TOP_BIT(gpuc_type_size(filter.lane_type));
    if (gpuc_type_is_real(filter.lane_type))
        gpuc_make_real_terms(&filter, rule);
    else
        gpuc_make_integer_terms(&filter, rule);
    return filter;
}
