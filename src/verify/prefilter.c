#include "src/verify/prefilter.h"
#include "src/base/memory.h"
#include "src/os/bits.h"
#include "src/os/vectors.h"
#include "src/verify/convert.h"

#include <string.h>

/* The most that one side of a block takes in the lane type. */
enum { GPUC_FILTER_BYTES = GPUC_MOST_MARKS };

void gpuc_prefilter_start(gpuc_prefilter *prefilter, const gpuc_rule *rule, int64_t count)
{
    const gpuc_element narrow = {GPUC_TYPE_DOUBLE, sizeof(double)};
    prefilter->rule = *rule;
    prefilter->narrows = rule->want.type == GPUC_TYPE_LONG_DOUBLE && !rule->ulp_away_from_zero;
    if (prefilter->narrows) prefilter->rule.want = narrow;
    prefilter->filter = gpuc_make_filter(&prefilter->rule);
    const gpuc_type lane = prefilter->filter.lane_type;
    const bool converts = !lane || rule->got.type != lane || rule->want.type != lane;
    prefilter->block = converts ? (size_t)GPUC_MOST_CONVERTED : GPUC_FILTER_BYTES / rule->got.size;
    if (count < (int64_t)prefilter->block) prefilter->block = (size_t)(count + 63) / 64 * 64;
}

/* Gives one side as the type `as`, converted in scratch memory if need be. NULL if vectors cannot do that. */
static const void *gpuc_side_as(gpuc_prefilter *prefilter, size_t side, gpuc_type as, const void *elements,
                                size_t count)
{
    const gpuc_type type = side ? prefilter->rule.want.type : prefilter->rule.got.type;
    if (as == type) return elements;
    const size_t bytes = gpuc_type_size(prefilter->filter.lane_type) * prefilter->block;
    if (!prefilter->scratch) prefilter->scratch = GPUC_NEW(unsigned char, 2 * bytes + 64);
    unsigned char *to = prefilter->scratch + (0 - (uintptr_t)prefilter->scratch) % 64 + side * bytes;
    return gpuc_convert_in_vectors(as, to, type, elements, count) ? to : NULL;
}

#ifdef GPUC_HAS_VECTORS
GPUC_BEGIN_OPTIMISED
/* In steps from one real to the next: room for the roundings of the test and of the tolerance itself. */
#define GPUC_WRONG_MARGIN 16

/* These follow the filter's test. They give the conditions `uncleared` and `wrong`, and the `error`. */
#define GPUC_CLASSIFY_INTEGERS(bits) \
    const bits uncleared = apart | outside, wrong = apart & ~outside, error = distance

/* The test cannot pass an infinity, so equal bits pass unless they are a NaN. An error is at most infinity,
 * and a NaN's is one step more. */
#define GPUC_CLASSIFY_REALS(bits, reals, top_bit)                                                   \
    const bits unlike = got ^ want, is_nan = (bits)t.infinity - (got & ~(bits)t.sign);              \
    const bits uncleared = (apart | outside) & (unlike | (0 - unlike) | is_nan);                    \
    const bits wrong =                                                                              \
        (room + GPUC_WRONG_MARGIN) & ((bits)t.reach + GPUC_WRONG_MARGIN - distance) & ~outside;     \
    const bits floored = GPUC_CHOOSE(magnitude - (bits)t.floor, top_bit, (bits)t.floor, magnitude); \
    const reals unit = (reals)floored * (reals)t.error_slope + (reals)t.error_offset;               \
    const bits ratio = (bits)((reals)distance / unit) & ~(bits)t.sign;                              \
    const bits error =                                                                              \
        GPUC_CHOOSE((bits)t.infinity - ratio, top_bit, (bits)t.infinity, ratio) + (is_nan >> (top_bit))

typedef struct {
    gpuc_prefilter *prefilter;
    const void *got, *want; /* in the lane type, unless they are still bf16 */
    bool are_bf16;
    size_t vectors;
    uintptr_t next[2], step[2]; /* each side's next block, and how much of it to prefetch with each vector */
    gpuc_u64x4 *verdicts;       /* out: a lane's top bit means uncleared, and its lowest bit wrong */
    gpuc_u64x4 *errors;         /* out: 0 unless it is wrong */
} gpuc_filter_job;

typedef struct {
    gpuc_u64x4_aligned GPUC_FILTER_TERMS;
} gpuc_vector_terms;

#define GPUC_PREFETCH_NEXT(job)                                           \
    __builtin_prefetch((const void *)(job.next[0] += job.step[0]), 0, 2); \
    __builtin_prefetch((const void *)(job.next[1] += job.step[1]), 0, 2)

/* Defines the loops for one kind of lane. Most blocks pass whole, so a short loop tries that first. The
 * function returns true if it did, and otherwise writes the verdicts. Its variables are aligned because
 * Clang keeps them all in memory at -O0. */
#define GPUC_DEFINE_FILTER(name, vector, top_bit, test, classify)                                            \
    GPUC_VECTOR_LOOP bool name(gpuc_filter_job job, const gpuc_vector_terms *terms)                          \
    {                                                                                                        \
        typedef vector##_aligned bits;                                                                       \
        const gpuc_vector_terms t = *terms;                                                                  \
        bits may_fail = {0}, worst = {0};                                                                    \
        if (!job.prefilter->seeks_wrong) {                                                                   \
            for (size_t i = 0; i < job.vectors; i++) {                                                       \
                const bits got = ((const vector *)job.got)[i], want = ((const vector *)job.want)[i];         \
                GPUC_PREFETCH_NEXT(job);                                                                     \
                test;                                                                                        \
                may_fail |= apart | outside;                                                                 \
            }                                                                                                \
            if (!GPUC_ANY_LANE((gpuc_u64x4)may_fail & t.sign)) return true;                                  \
        }                                                                                                    \
        for (size_t i = 0; i < job.vectors; i++) {                                                           \
            const bits got = ((const vector *)job.got)[i], want = ((const vector *)job.want)[i];             \
            GPUC_PREFETCH_NEXT(job);                                                                         \
            test;                                                                                            \
            classify;                                                                                        \
            const bits counted = error & (0 - (wrong >> (top_bit)));                                         \
            job.verdicts[i] = (gpuc_u64x4)((uncleared & (bits)t.sign) | wrong >> (top_bit));                 \
            job.errors[i] = (gpuc_u64x4)counted;                                                             \
            worst = GPUC_CHOOSE(GPUC_IS_BELOW(worst, counted, worst - counted, 0), top_bit, counted, worst); \
        }                                                                                                    \
        for (size_t lane = 0; lane < sizeof worst / sizeof worst[0]; lane++)                                 \
            job.prefilter->worst = GPUC_MAX(job.prefilter->worst, worst[lane]);                              \
        return false;                                                                                        \
    }
#define GPUC_DEFINE_INTEGER_FILTER(name, vector, top_bit) \
    GPUC_DEFINE_FILTER(name, vector, top_bit, GPUC_TEST_INTEGERS(bits, top_bit), GPUC_CLASSIFY_INTEGERS(bits))
#define GPUC_DEFINE_REAL_FILTER(name, vector, reals, top_bit)                         \
    GPUC_DEFINE_FILTER(name, vector, top_bit, GPUC_TEST_REALS(bits, (reals), (bits)), \
                       GPUC_CLASSIFY_REALS(bits, reals, top_bit))

GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_8_bits, gpuc_u8x32, 7)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_16_bits, gpuc_u16x16, 15)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_32_bits, gpuc_u32x8, 31)
GPUC_DEFINE_INTEGER_FILTER(gpuc_filter_64_bits, gpuc_u64x4, 63)
GPUC_DEFINE_REAL_FILTER(gpuc_filter_floats, gpuc_u32x8, gpuc_f32x8, 31)
GPUC_DEFINE_REAL_FILTER(gpuc_filter_doubles, gpuc_u64x4, gpuc_f64x4, 63)

/* A lane holds two bf16, and each is a float once the other is shifted or masked away. That takes them out of
 * order, so this can only tell whether all of them pass, but it is twice as fast as converting them. */
GPUC_VECTOR_LOOP bool gpuc_all_bf16_pass(gpuc_filter_job job, const gpuc_vector_terms *terms)
{
    const gpuc_vector_terms t = *terms;
    gpuc_u32x8 may_fail = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < job.vectors; i++) {
        const gpuc_u32x8 got = ((const gpuc_u32x8 *)job.got)[i / 2] << (i % 2 ? 0 : 16) & 0xffff0000;
        const gpuc_u32x8 want = ((const gpuc_u32x8 *)job.want)[i / 2] << (i % 2 ? 0 : 16) & 0xffff0000;
        GPUC_PREFETCH_NEXT(job);
        GPUC_TEST_REALS(gpuc_u32x8, (gpuc_f32x8), (gpuc_u32x8));
        may_fail |= apart | outside;
    }
    return !GPUC_ANY_LANE((gpuc_u64x4)may_fail & t.sign);
}

GPUC_VECTOR_LOOP bool gpuc_filter_loop(const gpuc_filter_job *job)
{
    const gpuc_filter *filter = &job->prefilter->filter;
    const size_t size = gpuc_type_size(filter->lane_type);
    const gpuc_u64x4 zero = {0};
    uint64_t words[sizeof filter->terms / 8];
    gpuc_vector_terms terms;
    memcpy(words, &filter->terms, sizeof words);
    for (size_t i = 0; i < GPUC_COUNT_OF(words); i++)
        ((gpuc_u64x4 *)&terms)[i] = zero + GPUC_REPEAT(words[i], size);
    if (job->are_bf16) return gpuc_all_bf16_pass(*job, &terms);
    if (filter->lane_type == GPUC_TYPE_FLOAT) return gpuc_filter_floats(*job, &terms);
    if (filter->lane_type == GPUC_TYPE_DOUBLE) return gpuc_filter_doubles(*job, &terms);
    if (size == 1) return gpuc_filter_8_bits(*job, &terms);
    if (size == 2) return gpuc_filter_16_bits(*job, &terms);
    return size == 4 ? gpuc_filter_32_bits(*job, &terms) : gpuc_filter_64_bits(*job, &terms);
}

GPUC_DISPATCH(gpuc_filter_in_vectors, gpuc_filter_loop, gpuc_filter_job)
GPUC_END_OPTIMISED

/* Fills in the prefilter's results for a multiple of 64 elements. False if they have no lane type. */
static bool gpuc_filter_block(gpuc_prefilter *prefilter, const void *got, const void *want, size_t count)
{
    const gpuc_type lane = prefilter->filter.lane_type;
    if (lane == GPUC_TYPE_BYTES) return false;
    const gpuc_format *format = gpuc_format_of(lane);
    const gpuc_rule *rule = &prefilter->rule;
    const size_t size = format->size;
    gpuc_u64x4 verdicts[GPUC_FILTER_BYTES / 32], errors[GPUC_FILTER_BYTES / 32];
    gpuc_filter_job job = {
        prefilter,
        got,
        want,
        rule->got.type == GPUC_TYPE_BF16 && rule->want.type == GPUC_TYPE_BF16,
        count * size / 32,
        {(uintptr_t)got + count * rule->got.size, (uintptr_t)want + count * rule->want.size},
        {32 * rule->got.size / size, 32 * rule->want.size / size},
        verdicts,
        errors};
    prefilter->worst = prefilter->uncleared.count = 0;
    if (job.are_bf16 && !prefilter->seeks_wrong && gpuc_filter_in_vectors(&job)) return true;
    job.are_bf16 = false;
    job.got = gpuc_side_as(prefilter, 0, lane, got, count);
    job.want = gpuc_side_as(prefilter, 1, lane, want, count);
    if (!job.got || !job.want) return false;
    if (gpuc_filter_in_vectors(&job)) return true;

    if (prefilter->seeks_wrong && prefilter->filter.can_find_wrong)
        gpuc_mark_matches(verdicts, size, count, 1, 1, &prefilter->wrong);
    prefilter->has_wrong_nan = format->fraction_bits && prefilter->worst > gpuc_infinity_bits(format);
    if (prefilter->wrong.count && prefilter->worst > prefilter->record) {
        gpuc_marks worst;
        gpuc_mark_matches(errors, size, count, UINT64_MAX, prefilter->worst, &worst);
        size_t word = 0;
        while (!worst.words[word])
            word++;
        prefilter->worst_at = 64 * word + (size_t)gpuc_lowest_bit(worst.words[word]);
    }
    if (prefilter->wrong.count == count)
        prefilter->uncleared = prefilter->wrong;
    else
        gpuc_mark_matches(verdicts, size, count, GPUC_TOP_BIT(size), GPUC_TOP_BIT(size),
                          &prefilter->uncleared);
    return true;
}
#else
#define gpuc_filter_block(prefilter, got, want, count) false
#endif

static void gpuc_run_filter(gpuc_prefilter *prefilter, const void *got, const void *want, size_t count)
{
    const gpuc_rule *rule = &prefilter->rule;
    gpuc_marks *uncleared = &prefilter->uncleared;
    const size_t words = (count + 63) / 64;
    (void)want; /* if there are no vectors */
    if (!gpuc_filter_block(prefilter, got, want, 64 * words)) {
        memset(uncleared->words, 0xff, 8 * words);
        uncleared->count = count;
    } else if (gpuc_type_is_real(rule->got.type) && rule->kind == GPUC_WITHIN_BITS) {
        /* The filter takes +0 for -0, so the rule must see every zero. */
        gpuc_marks zeros;
        gpuc_mark_matches(got, rule->got.size, count, GPUC_TOP_BIT(rule->got.size) - 1, 0, &zeros);
        for (size_t word = 0; zeros.count && word < words; word++)
            uncleared->words[word] = GPUC_MARKS_WORD(uncleared, word) | zeros.words[word];
        uncleared->count += zeros.count;
    }
}

/* With no tolerance, an expected value of another type is rounded to the result's real type first. */
static bool gpuc_is_identical_block(gpuc_prefilter *prefilter, const void *got, const void *want,
                                    size_t count)
{
    const gpuc_rule *rule = &prefilter->rule;
    const gpuc_type type = rule->got.type;
    const bool may_round =
        prefilter->filter.lane_type && rule->kind <= GPUC_WITHIN_BITS && gpuc_type_is_real(type);
    if (type != rule->want.type && !may_round) return false;
    want = gpuc_side_as(prefilter, 1, type, want, (count + 63) / 64 * 64);
    return want && (got == want || memcmp(got, want, count * rule->got.size) == 0);
}

GPUC_BEGIN_OPTIMISED
/* Finds the doubles on each side of a value. The volatile step keeps the rounding under any flags. */
static void gpuc_bracket(const char *values, size_t count, uint64_t *nearest, uint64_t *beyond)
{
    for (size_t i = 0; i < count; i++) {
        long double value;
        memcpy(&value, values + i * sizeof value, sizeof value);
        const volatile double stored = (double)value;
        const double rounded = stored;
        const long double back = (long double)rounded;
        memcpy(&nearest[i], &rounded, sizeof rounded);
        const uint64_t step = (uint64_t)(value > back) - (uint64_t)(value < back);
        beyond[i] = nearest[i] + (nearest[i] >> 63 ? 0 - step : step);
    }
}
GPUC_END_OPTIMISED

/* A result that passes against the doubles on both sides of a long double passes against that too. */
static void gpuc_filter_long_doubles(gpuc_prefilter *prefilter, const void *got, const void *want,
                                     size_t count)
{
    uint64_t nearest[GPUC_MOST_CONVERTED], beyond[GPUC_MOST_CONVERTED];
    gpuc_marks *uncleared = &prefilter->uncleared;
    nearest[0] = beyond[0] = 0; /* GCC cannot tell that there is an element */
    gpuc_bracket((const char *)want, (count + 63) / 64 * 64, nearest, beyond);
    prefilter->seeks_wrong = false;
    gpuc_run_filter(prefilter, got, nearest, count);
    const gpuc_marks first = *uncleared;
    gpuc_run_filter(prefilter, got, beyond, count);
    for (size_t word = 0; first.count && word * 64 < count; word++)
        uncleared->words[word] = GPUC_MARKS_WORD(uncleared, word) | first.words[word];
    uncleared->count += first.count;
}

void gpuc_prefilter_run(gpuc_prefilter *prefilter, const void *got, const void *want, size_t count)
{
    /* On wide reals the filter is as fast as memcmp, and passes no NaN, which saves a search for poison. */
    const gpuc_rule *rule = &prefilter->rule;
    const bool filter_first = gpuc_type_is_real(rule->got.type) && rule->want.size > 2 && got != want;
    prefilter->wrong.count = 0;
    prefilter->identical = false;
    if (prefilter->narrows) {
        gpuc_filter_long_doubles(prefilter, got, want, count);
        return;
    }
    if (filter_first) {
        gpuc_run_filter(prefilter, got, want, count);
        if (!prefilter->uncleared.count || prefilter->wrong.count) return;
    }
    prefilter->identical = gpuc_is_identical_block(prefilter, got, want, count);
    if (prefilter->identical)
        prefilter->uncleared.count = 0;
    else if (!filter_first)
        gpuc_run_filter(prefilter, got, want, count);
}
