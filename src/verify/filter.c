#include "src/verify/filter.h"
#include "src/base/memory.h"
#include "src/os/vectors.h"
#include "src/verify/number.h"

#include <string.h>

/* In steps from one real to the next. A pass leaves room for three roundings, and a sure failure also for the
 * rounding of the tolerance itself. */
#define GPUC_PASS_MARGIN 4
#define GPUC_WRONG_MARGIN 16

static uint64_t gpuc_largest_integer(const gpuc_format *format)
{
    return UINT64_MAX >> (64 - 8 * format->size + format->is_signed);
}

static void gpuc_make_integer_terms(gpuc_filter *filter, const gpuc_rule *rule)
{
    const gpuc_format *got = gpuc_format_of(rule->got.type), *want = gpuc_format_of(rule->want.type);
    gpuc_filter_terms *terms = &filter->terms;
    /* The bias puts signed values in unsigned order. */
    terms->bias = gpuc_format_of(filter->lane_type)->is_signed ? terms->sign : 0;
    /* The expected value must be one that the result can hold: at most `highest` above `lowest`. Where that
     * is over half of a lane's range, all of them are. */
    terms->lowest = got->is_signed && want->is_signed ? ~gpuc_largest_integer(got) : 0;
    terms->highest = GPUC_MIN(gpuc_largest_integer(got), gpuc_largest_integer(want)) - terms->lowest;
    terms->keep = terms->highest < terms->sign ? terms->sign : 0;
    /* The reach is the greatest distance that passes. */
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
    /* With no tolerance, what is under half an ulp from the expected value is its rounded value. */
    const bool has_tolerance = rule->kind == GPUC_WITHIN_ULP;
    const gpuc_exact ulps = has_tolerance ? rule->ulp : gpuc_exact_scaled(false, 1, -1);
    /* A power of two shrinks into the range below it, which has the smaller gap. */
    terms->shrink -= !(has_tolerance && rule->ulp_away_from_zero);
    terms->keep = terms->infinity;
    terms->slope = gpuc_lane_real(filter, ulps, -got->fraction_bits);
    terms->floor = gpuc_lane_real(filter, one, 1 - got->max_exponent);
    terms->reach = gpuc_lane_real(filter, ulps, 1 - got->max_exponent - got->fraction_bits);

    /* Nothing is rounded in a few whole ulps between near neighbours, so results that are just at the bound
     * pass here. The exception is an expected value far finer than the result's denormals. */
    const bool is_whole =
        ulps.exponent >= 0 && ulps.exponent < got->fraction_bits - 1 && !(ulps.high << (ulps.exponent + 1));
    if (is_whole) terms->margin = 0;
    if (terms->reach && !(is_whole && rule->got.type == rule->want.type)) terms->reach--;
}

/* The allowance is slope * magnitude + offset, where the magnitude comes from the expected value. A distance
 * passes if it is `margin` below the allowance, or within `reach`. */
static void gpuc_make_real_terms(gpuc_filter *filter, const gpuc_rule *rule)
{
    const gpuc_format *got = gpuc_format_of(rule->got.type), *lane = gpuc_format_of(filter->lane_type);
    const uint64_t one = gpuc_lane_real(filter, gpuc_exact_scaled(false, 1, 0), 0);
    const uint64_t largest = got->fraction_bits ? gpuc_infinity_bits(got) - 1 : gpuc_largest_integer(got);
    const bool in_ulp = got->fraction_bits && rule->kind <= GPUC_WITHIN_ULP;
    gpuc_filter_terms *terms = &filter->terms;
    terms->infinity = gpuc_infinity_bits(lane);
    /* The expected value must be one that the result can hold: not too large, and not of a forbidden sign. */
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
    /* A slope beyond a lane's normal numbers has lost more than the margin covers. */
    const bool has_slope = rule->rel.high || (in_ulp && (rule->ulp.high || rule->kind != GPUC_WITHIN_ULP));
    const bool slope_fits = terms->slope >> lane->fraction_bits && terms->slope < terms->infinity - 1;
    filter->can_find_wrong = (!has_slope || slope_fits) && !rule->in_pairs;

    /* An error is distance / (error_slope * magnitude + error_offset), with the magnitude at least `floor`.
     */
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

void gpuc_filter_make(gpuc_filter *filter, const gpuc_rule *rule)
{
    memset(filter, 0, sizeof *filter);
    filter->lane_type = gpuc_lane_type(rule);
    if (filter->lane_type == GPUC_TYPE_BYTES) return;
    const size_t size = gpuc_type_size(filter->lane_type);
    filter->terms.sign = UINT64_C(1) << (8 * size - 1);
    if (gpuc_type_is_real(filter->lane_type))
        gpuc_make_real_terms(filter, rule);
    else
        gpuc_make_integer_terms(filter, rule);

    uint64_t words[sizeof filter->terms / 8];
    memcpy(words, &filter->terms, sizeof words);
    for (size_t i = 0; i < GPUC_COUNT_OF(words); i++)
        words[i] = gpuc_repeat(words[i], size);
    memcpy(&filter->terms, words, sizeof words);
}

#ifdef GPUC_HAS_VECTORS
GPUC_BEGIN_OPTIMISED
/* These follow a test, and give the truths `open`, `wrong` and `is_nan`, and the `error`. */
#define GPUC_SORT_INTEGERS(bits, top_bit) \
    const bits open = apart | outside, wrong = apart & ~outside, is_nan = {0}, error = distance

#define GPUC_SORT_REALS(bits, reals, top_bit)                                                    \
    const bits unlike = got ^ want, is_nan = (bits)t.infinity - (got & ~(bits)t.sign);           \
    /* An infinity has no distance from itself, and yet matches. */                              \
    const bits open = (apart | outside) & (unlike | (0 - unlike) | is_nan);                      \
    const bits wrong = (allowance + GPUC_WRONG_MARGIN - distance) &                              \
                       ((bits)t.reach + GPUC_WRONG_MARGIN - distance) & ~outside;                \
    const bits unit = GPUC_CHOOSE(magnitude - (bits)t.floor, top_bit, (bits)t.floor, magnitude); \
    const bits ratio =                                                                           \
        (bits)((reals)distance / ((reals)unit * (reals)t.error_slope + (reals)t.error_offset)) & \
        ~(bits)t.sign;                                                                           \
    const bits error = GPUC_CHOOSE((bits)t.infinity - ratio, top_bit, (bits)t.infinity, ratio)

/* A pass of the filter over two arrays. */
typedef struct {
    gpuc_filter *filter;
    const gpuc_u64x4 *got, *want;
    size_t vectors;
    bool expects_a_pass;
    gpuc_u64x4 *verdicts; /* out: a lane's top bit says that it is open, and its lowest that it is wrong */
} gpuc_filter_pass;

/* Defines the filter for one size of lane. Most blocks pass whole, so a short loop first tries for that. It
 * returns whether it wrote verdicts. */
#define GPUC_DEFINE_FILTER(name, bits, top_bit, test, sort)                                  \
    GPUC_VECTOR_LOOP bool name(const gpuc_filter_pass *pass, const gpuc_spread_terms *terms) \
    {                                                                                        \
        const gpuc_spread_terms t = *terms;                                                  \
        const bits *gots = (const bits *)pass->got, *wants = (const bits *)pass->want;       \
        const size_t vectors = pass->vectors;                                                \
        gpuc_read_ahead ahead[2] = {pass->filter->ahead[0], pass->filter->ahead[1]};         \
        bits doubts = {0}, worst = {0};                                                      \
        gpuc_u64x4 nans = {0};                                                               \
        for (size_t i = 0; pass->expects_a_pass && i < vectors; i++) {                       \
            const bits got = gots[i], want = wants[i];                                       \
            test;                                                                            \
            __builtin_prefetch((const void *)(ahead[0].address += ahead[0].step), 0, 2);     \
            __builtin_prefetch((const void *)(ahead[1].address += ahead[1].step), 0, 2);     \
            doubts |= apart | outside;                                                       \
        }                                                                                    \
        const gpuc_u64x4 any = (gpuc_u64x4)doubts & t.sign;                                  \
        if (pass->expects_a_pass && !GPUC_ANY_LANE(any)) return false;                       \
        for (size_t i = 0; i < vectors; i++) {                                               \
            const bits got = gots[i], want = wants[i];                                       \
            test;                                                                            \
            sort;                                                                            \
            pass->verdicts[i] = (gpuc_u64x4)((open & (bits)t.sign) | wrong >> (top_bit));    \
            worst = GPUC_CHOOSE(GPUC_IS_BELOW(worst, error) & wrong, top_bit, error, worst); \
            nans += (gpuc_u64x4)((wrong & is_nan) >> (top_bit));                             \
        }                                                                                    \
        for (size_t lane = 0; lane < sizeof worst / sizeof worst[0]; lane++) {               \
            pass->filter->worst = GPUC_MAX(pass->filter->worst, worst[lane]);                \
            pass->filter->wrong_nans += ((bits)nans)[lane];                                  \
        }                                                                                    \
        return true;                                                                         \
    }
#define GPUC_DEFINE_INTEGER_FILTER(name, bits, top_bit)                        \
    GPUC_DEFINE_FILTER(name, bits, top_bit, GPUC_TEST_INTEGERS(bits, top_bit), \
                       GPUC_SORT_INTEGERS(bits, top_bit))
#define GPUC_DEFINE_REAL_FILTER(name, bits, reals, top_bit)                         \
    GPUC_DEFINE_FILTER(name, bits, top_bit, GPUC_TEST_REALS(bits, (reals), (bits)), \
                       GPUC_SORT_REALS(bits, reals, top_bit))

typedef struct {
    gpuc_u64x4 GPUC_FILTER_TERMS;
} gpuc_spread_terms;

GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_8_bits, gpuc_u8x32, 7)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_16_bits, gpuc_u16x16, 15)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_32_bits, gpuc_u32x8, 31)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_64_bits, gpuc_u64x4, 63)
GPUC_DEFINE_REAL_FILTER(gpuc_filter_floats, gpuc_u32x8, gpuc_f32x8, 31)
GPUC_DEFINE_REAL_FILTER(gpuc_filter_doubles, gpuc_u64x4, gpuc_f64x4, 63)

GPUC_VECTOR_LOOP bool gpuc_filter_loop(const gpuc_filter_pass *pass)
{
    const gpuc_u64x4 zero = {0};
    uint64_t words[sizeof(gpuc_filter_terms) / 8];
    gpuc_spread_terms terms;
    memcpy(words, &pass->filter->terms, sizeof words);
    for (size_t i = 0; i < GPUC_COUNT_OF(words); i++)
        ((gpuc_u64x4 *)&terms)[i] = zero + words[i];
    switch (pass->filter->lane_type) {
    case GPUC_TYPE_I8:
    case GPUC_TYPE_U8: return gpuc_filter_8_bits(pass, &terms);
    case GPUC_TYPE_I16:
    case GPUC_TYPE_U16: return gpuc_filter_16_bits(pass, &terms);
    case GPUC_TYPE_I32:
    case GPUC_TYPE_U32: return gpuc_filter_32_bits(pass, &terms);
    case GPUC_TYPE_FLOAT: return gpuc_filter_floats(pass, &terms);
    case GPUC_TYPE_DOUBLE: return gpuc_filter_doubles(pass, &terms);
    default: return gpuc_filter_64_bits(pass, &terms);
    }
}

GPUC_DISPATCH(gpuc_filter_in_vectors, gpuc_filter_loop, gpuc_filter_pass)
GPUC_END_OPTIMISED

bool gpuc_filter_run(gpuc_filter *filter, const void *got, const void *want, size_t count, gpuc_marks *open,
                     gpuc_marks *wrong)
{
    const size_t size = gpuc_type_size(filter->lane_type);
    const uint64_t top = UINT64_C(1) << (8 * size - 1);
    gpuc_u64x4 verdicts[GPUC_FILTER_BYTES / sizeof(gpuc_u64x4)];
    const gpuc_filter_pass pass = {
        filter,  (const gpuc_u64x4 *)got, (const gpuc_u64x4 *)want, count * size / sizeof(gpuc_u64x4), !wrong,
        verdicts};
    filter->worst = filter->wrong_nans = open->count = 0;
    if (wrong) wrong->count = 0;
    if (!gpuc_filter_in_vectors(&pass)) return true;
    if (wrong && filter->can_find_wrong) gpuc_mark_matches(verdicts, size, count, 1, 1, wrong);
    if (wrong && wrong->count == count) {
        memset(open->words, 0xff, count / 8);
        open->count = count;
    } else {
        gpuc_mark_matches(verdicts, size, count, top, top, open);
    }
    return true;
}
#else
bool gpuc_filter_run(gpuc_filter *filter, const void *got, const void *want, size_t count, gpuc_marks *open,
                     gpuc_marks *wrong)
{
    (void)filter, (void)got, (void)want, (void)count, (void)open, (void)wrong;
    return false;
}
#endif
