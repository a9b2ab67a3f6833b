#include "src/verify/sieve.h"
#include "src/base/memory.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

static void gpuc_spread(const gpuc_sieve *sieve, gpuc_lanes_row *row, uint64_t bits)
{
    for (size_t width = 8 * sieve->lane_size; width < 64; width *= 2)
        bits = (bits & ((UINT64_C(1) << width) - 1)) | bits << width;
    const uint64_t words[4] = {bits, bits, bits, bits};
    memcpy(row, words, sizeof words);
}

static void gpuc_spread_real(const gpuc_sieve *sieve, gpuc_lanes_row *row, gpuc_exact value)
{
    value.kind = GPUC_EXACT_FINITE; /* an infinite tolerance becomes the largest finite one */
    gpuc_spread(sieve, row, gpuc_exact_to_real(&value, sieve->lane_type, GPUC_ROUND_TO_ZERO));
}

static uint64_t gpuc_largest_integer(const gpuc_format *format)
{
    return UINT64_MAX >> (64 - 8 * format->size + format->is_signed);
}

static void gpuc_filter_integers(gpuc_sieve *sieve, uint64_t sign)
{
    const gpuc_rule *rule = sieve->rule;
    const gpuc_format *got = gpuc_format_of(rule->got.type), *want = gpuc_format_of(rule->want.type);
    const uint64_t bias = gpuc_format_of(sieve->lane_type)->is_signed ? 0 : sign, widest = 2 * sign - 1;
    const uint64_t least = got->is_signed && want->is_signed ? ~gpuc_largest_integer(got) : 0;
    uint64_t reach;
    if (!gpuc_exact_to_integer(rule->ulp.high ? &rule->ulp : &rule->abs, GPUC_TYPE_U64, GPUC_ROUND_TO_ZERO,
                               &reach))
        reach = widest;
    gpuc_spread(sieve, &sieve->filter.bias, bias);
    gpuc_spread(sieve, &sieve->filter.reach, GPUC_MIN(reach, widest) ^ sign);
    gpuc_spread(sieve, &sieve->filter.least, least ^ bias);
    gpuc_spread(sieve, &sieve->filter.most,
                GPUC_MIN(gpuc_largest_integer(got), gpuc_largest_integer(want)) ^ bias);
}

static void gpuc_filter_reals(gpuc_sieve *sieve)
{
    const gpuc_rule *rule = sieve->rule;
    const gpuc_format *got = gpuc_format_of(rule->got.type), *lane = gpuc_format_of(sieve->lane_type);
    const gpuc_exact zero = gpuc_exact_scaled(false, 0, 0), one = gpuc_exact_scaled(false, 1, 0);
    const bool in_ulp = got->fraction_bits && rule->kind <= GPUC_WITHIN_ULP;
    const bool absolute = !in_ulp && rule->kind <= GPUC_WITHIN_ABS;
    gpuc_lanes_filter *filter = &sieve->filter;

    const uint64_t most = got->fraction_bits ? gpuc_infinity_bits(got) - 1 : gpuc_largest_integer(got);
    gpuc_exact bound = gpuc_exact_from(rule->got.type, &most);
    gpuc_spread_real(sieve, &filter->most, bound);
    bound.negative = true;
    gpuc_spread_real(sieve, &filter->least, got->is_signed ? bound : zero);

    /* In ulp the magnitude is the power of two below the expected value. To be under half an ulp from that is
     * to be its rounded value. */
    const int gain = in_ulp ? got->fraction_bits : 0;
    gpuc_exact slope = in_ulp ? rule->ulp : rule->rel;
    if (in_ulp && rule->kind != GPUC_WITHIN_ULP) slope = gpuc_exact_scaled(false, (1 << 21) - 1, -22);
    const gpuc_exact offset = !in_ulp && rule->ulp.high ? rule->ulp : rule->abs;
    const bool smaller_gap = in_ulp && !(rule->kind == GPUC_WITHIN_ULP && rule->ulp_away_from_zero);
    gpuc_spread_real(sieve, &filter->floor,
                     gpuc_exact_scaled(false, in_ulp, 1 - got->max_exponent + smaller_gap));
    gpuc_spread(sieve, &filter->less, smaller_gap);
    gpuc_spread(sieve, &filter->keep, in_ulp ? gpuc_infinity_bits(lane) : UINT64_MAX);
    gpuc_spread_real(sieve, &filter->gain, gpuc_exact_scaled(false, 1, gain));
    gpuc_spread_real(sieve, &filter->slope, slope);
    gpuc_spread_real(sieve, &filter->offset, offset);

    /* These margins outweigh every rounding, as long as the tolerance itself fits a lane. */
    gpuc_spread_real(sieve, &filter->lesser_gain, gpuc_exact_scaled(false, (1 << 18) - 1, gain - 18));
    gpuc_spread(sieve, &filter->slack, 4);
    gpuc_spread_real(sieve, &filter->huge, gpuc_exact_scaled(false, 1, lane->max_exponent));
    sieve->can_find_wrong = slope.exponent < lane->max_exponent && !rule->in_pairs;

    const bool close = rule->kind == GPUC_WITHIN_CLOSE;
    gpuc_spread_real(sieve, &filter->error_slope, close ? slope : absolute ? zero : one);
    gpuc_spread_real(sieve, &filter->error_offset, close ? offset : absolute ? one : zero);
}

/* The type in which both sides are exact. */
static gpuc_type gpuc_lane_type(const gpuc_rule *rule)
{
    const gpuc_type got = rule->got.type, want = rule->want.type;
    if (got == GPUC_TYPE_BYTES || want == GPUC_TYPE_LONG_DOUBLE) return GPUC_TYPE_BYTES;
    if (!gpuc_type_is_real(got) && !gpuc_type_is_real(want) && rule->kind <= GPUC_WITHIN_ABS)
        return got == want || got == GPUC_TYPE_U64 ? got : GPUC_TYPE_I64;
    const bool narrow = GPUC_MIN(got, want) >= GPUC_TYPE_HALF && GPUC_MAX(got, want) <= GPUC_TYPE_FLOAT;
    return narrow ? GPUC_TYPE_FLOAT : GPUC_TYPE_DOUBLE;
}

/* The filter widens the commonest pairs as it loads them. Others are converted first. */
static gpuc_pairing gpuc_choose_pairing(gpuc_sieve *sieve)
{
    const gpuc_type got = sieve->rule->got.type, lane = sieve->lane_type;
    sieve->fed_as[0] = sieve->fed_as[1] = lane;
    if (lane == GPUC_TYPE_FLOAT && got == sieve->rule->want.type && got <= GPUC_TYPE_BF16) {
        sieve->fed_as[0] = sieve->fed_as[1] = got;
        return got == GPUC_TYPE_HALF ? GPUC_PAIR_HALF : GPUC_PAIR_BF16;
    }
    if (lane == GPUC_TYPE_DOUBLE && gpuc_type_is_real(got) && got != lane) {
        sieve->fed_as[0] = GPUC_TYPE_FLOAT;
        return GPUC_PAIR_FLOAT_AND_DOUBLE;
    }
    if (lane == GPUC_TYPE_I64 && got == GPUC_TYPE_I32) {
        sieve->fed_as[0] = got;
        return GPUC_PAIR_I32_AND_64;
    }
    if (gpuc_type_is_real(lane)) return lane == GPUC_TYPE_FLOAT ? GPUC_PAIR_FLOAT : GPUC_PAIR_DOUBLE;
    return (gpuc_pairing)(GPUC_PAIR_8 + (lane - GPUC_TYPE_I8) / 2);
}

void gpuc_sieve_set_terms(gpuc_sieve *sieve, const gpuc_rule *rule)
{
    sieve->rule = rule;
    sieve->lane_type = gpuc_lane_type(rule);
    if (sieve->lane_type == GPUC_TYPE_BYTES) return;

    sieve->filter.pairing = gpuc_choose_pairing(sieve);
    sieve->lane_size = gpuc_type_size(sieve->lane_type);
    const uint64_t sign = UINT64_C(1) << (8 * sieve->lane_size - 1);
    sieve->can_find_wrong = true;
    gpuc_spread(sieve, &sieve->filter.sign, sign);
    if (gpuc_type_is_real(sieve->lane_type))
        gpuc_filter_reals(sieve);
    else
        gpuc_filter_integers(sieve, sign);
}

void gpuc_sieve_start(gpuc_sieve *sieve, const gpuc_rule *rule, int64_t count)
{
    sieve->rule = rule;
    sieve->has_lanes = gpuc_lanes_available();
    sieve->block = GPUC_MOST_CONVERTED;
    if (sieve->has_lanes) gpuc_sieve_set_terms(sieve, rule);
    if (sieve->lane_type == GPUC_TYPE_BYTES) return;
    if (rule->got.type == rule->want.type && rule->got.type == sieve->fed_as[0])
        sieve->block = GPUC_MOST_MARKS / rule->got.size;
    if (count < (int64_t)sieve->block) sieve->block = (size_t)(count + 63) / 64 * 64;
}

void gpuc_sieve_stop(gpuc_sieve *sieve)
{
    free(sieve->scratch);
}

/* One side as another type, in its part of the scratch space if need be. NULL if lanes cannot do that. */
static const void *gpuc_sieve_view(gpuc_sieve *sieve, size_t side, gpuc_type as, gpuc_type type,
                                   const void *elements, size_t count)
{
    if (as == type) return elements;
    if (!sieve->scratch) sieve->scratch = GPUC_NEW(unsigned char, 2 * sieve->lane_size * sieve->block + 64);
    unsigned char *to = sieve->scratch + (0 - (uintptr_t)sieve->scratch) % 64;
    to += side * sieve->lane_size * sieve->block;
    return gpuc_convert_in_lanes(as, to, type, elements, count) ? to : NULL;
}

static bool gpuc_sieve_identical(gpuc_sieve *sieve, const void *got, const void *want, size_t count)
{
    const gpuc_rule *rule = sieve->rule;
    const gpuc_type type = rule->got.type;
    if (type != rule->want.type) {
        if (!sieve->lane_type || rule->kind > GPUC_WITHIN_BITS || !gpuc_type_is_real(type)) return false;
        want = gpuc_sieve_view(sieve, 0, type, rule->want.type, want, (count + 63) / 64 * 64);
    }
    return want && (got == want || memcmp(got, want, count * rule->got.size) == 0);
}

/* The filter takes one zero for the other, which gpuc_bits does not. */
static void gpuc_sieve_open_zeros(gpuc_sieve *sieve, const void *got, size_t count)
{
    const gpuc_element element = sieve->rule->got;
    gpuc_marks zeros;
    gpuc_sieve_find(sieve, element, got, count, UINT64_MAX >> (65 - 8 * element.size), 0, &zeros);
    for (size_t word = 0; zeros.count && word * 64 < count; word++)
        sieve->open.words[word] |= zeros.words[word];
    sieve->open.count += zeros.count;
}

static void gpuc_sieve_filter(gpuc_sieve *sieve, const void *got, const void *want, size_t count,
                              bool find_wrong)
{
    const gpuc_rule *rule = sieve->rule;
    const size_t padded = (count + 63) / 64 * 64;
    const void *left =
        sieve->lane_type ? gpuc_sieve_view(sieve, 0, sieve->fed_as[0], rule->got.type, got, padded) : NULL;
    const void *right =
        left ? gpuc_sieve_view(sieve, 1, sieve->fed_as[1], rule->want.type, want, padded) : NULL;
    if (!right) {
        memset(sieve->open.words, 0xff, padded / 8);
        sieve->open.count = count;
        return;
    }
    const bool real = rule->got.type >= GPUC_TYPE_HALF;
    gpuc_lanes_sort(&sieve->filter, left, right, padded, &sieve->open,
                    find_wrong || !real ? &sieve->wrong : NULL);
    if (!find_wrong || !sieve->can_find_wrong) sieve->wrong.count = 0;
    if (real && rule->kind == GPUC_WITHIN_BITS) gpuc_sieve_open_zeros(sieve, got, count);
}

void gpuc_sieve_run(gpuc_sieve *sieve, const void *got, const void *want, size_t count, bool find_wrong)
{
    /* The filter passes no NaN, which spares a search for poison, and on wide types it keeps up with memory.
     */
    const gpuc_rule *rule = sieve->rule;
    const bool filter_first = rule->got.type >= GPUC_TYPE_HALF && rule->want.size > 2 && got != want;
    sieve->wrong.count = 0;
    sieve->identical = false;
    if (filter_first) {
        gpuc_sieve_filter(sieve, got, want, count, find_wrong);
        if (!sieve->open.count || sieve->wrong.count) return;
    }
    sieve->identical = gpuc_sieve_identical(sieve, got, want, count);
    if (sieve->identical)
        sieve->open.count = 0;
    else if (!filter_first)
        gpuc_sieve_filter(sieve, got, want, count, find_wrong);
}

uint64_t gpuc_sieve_worst(const gpuc_sieve *sieve)
{
    const size_t width = 8 * sieve->lane_size;
    const uint64_t flip = (uint64_t)!gpuc_type_is_real(sieve->lane_type) << 63;
    uint64_t words[4], worst = 0;
    memcpy(words, &sieve->filter.worst, sizeof words);
    for (size_t at = 0; at < 256; at += width) {
        const uint64_t lane = (words[at / 64] >> at % 64 << (64 - width)) ^ flip;
        if (lane > worst) worst = lane;
    }
    return worst;
}

void gpuc_sieve_find(const gpuc_sieve *sieve, gpuc_element element, const void *elements, size_t count,
                     uint64_t mask, uint64_t bits, gpuc_marks *found)
{
    const size_t padded = (count + 63) / 64 * 64, size = element.size;
    if (sieve->has_lanes && size <= 8 && !(size & (size - 1))) {
        gpuc_lanes_find(elements, size, padded, mask, bits, found);
        return;
    }
    const unsigned char *bytes = (const unsigned char *)elements;
    memset(found->words, 0, padded / 8);
    found->count = 0;
    for (size_t i = 0; i < count; i++, bytes += size) {
        if ((*bytes ^ bits) & mask & 0xff || (gpuc_load_bits(bytes, size) & mask) != bits) continue;
        if (size > 8 && memcmp(bytes, bytes + 8, size - 8) != 0) continue;
        found->words[i / 64] |= UINT64_C(1) << i % 64;
        found->count++;
    }
}
