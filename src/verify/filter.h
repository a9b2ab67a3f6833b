/* The fast test that comes before the exact rule. It passes only what the rule passes, and leaves close calls
 * to the rule. Its text is written once: prefilter.c runs it in the host's vectors, and screen.c and the
 * accuracy sweep put it in OpenCL C. */
#ifndef GPUC_VERIFY_FILTER_H
#define GPUC_VERIFY_FILTER_H

#include "src/verify/rule.h"

/* Both sides are first converted to one type that holds them exactly, the lane type. The terms are the
 * tolerance in bits of that type:
 *   sign, infinity       the lane's top bit, and its +infinity
 *   lowest, highest      bound the expected values that the result's type can hold
 *   bias                 the top bit for signed integers, and 0 for unsigned ones
 *   reach                a distance that always passes
 *   shrink, keep         a factor and a mask that make a magnitude of the expected value: its size, or for
 *                        ulp the power of two below it. For integers, `keep` is 0 if all values are in range
 *   slope, offset        the allowance is slope * magnitude + offset
 *   margin               how many steps below the allowance a distance must be, to leave room for rounding
 *   floor, error_...     an error is distance / (error_slope * max(magnitude, floor) + error_offset) */
#define GPUC_FILTER_TERMS                                                                                  \
    sign, lowest, highest, bias, reach, shrink, keep, slope, offset, margin, infinity, floor, error_slope, \
        error_offset

/* These are statements on `got`, `want` and the terms `t`, where `bits` is an unsigned integer or a vector of
 * them. A condition is a value's top bit, as os/vectors.h explains. A pair surely passes unless it is too far
 * `apart`, or the expected value is `outside` the result's range. */

/* Whether a < b, given a - b. If their top bits differ, those decide. */
#define GPUC_IS_BELOW(a, b, difference, bias) ((difference) ^ (((a) ^ (b)) & ((b) ^ (bias) ^ (difference))))
#define GPUC_TEST_INTEGERS(bits, top_bit)                                                    \
    const bits difference = got - want, rise = want - (bits)t.lowest;                        \
    const bits flip = 0 - (GPUC_IS_BELOW(got, want, difference, (bits)t.bias) >> (top_bit)); \
    const bits distance = (difference ^ flip) - flip;                                        \
    const bits apart = distance | ((bits)t.reach - distance);                                \
    const bits outside = (rise | ((bits)t.highest - rise)) & (bits)t.keep

/* Positive reals are in the same order as their bits, with NaN last. So every comparison here is between
 * integers, which -ffast-math cannot change. */
#define GPUC_MEASURE_REALS(bits, as_real, as_bits)                                                         \
    const bits size = want & ~(bits)t.sign;                                                                \
    const bits distance = as_bits(as_real(got) - as_real(want)) & ~(bits)t.sign;                           \
    const bits magnitude = as_bits(as_real(size) * as_real((bits)t.shrink)) & (bits)t.keep;                \
    const bits allowance = as_bits(as_real(magnitude) * as_real((bits)t.slope) + as_real((bits)t.offset)); \
    const bits outside = ((bits)t.highest - size) | (want & (bits)t.lowest)
#define GPUC_TEST_REALS(bits, as_real, as_bits) \
    GPUC_MEASURE_REALS(bits, as_real, as_bits); \
    const bits room = allowance - distance;     \
    const bits apart = (room | (room - (bits)t.margin)) & ((bits)t.reach - distance)

/* Each term is in the low bits of its word. */
typedef struct {
    uint64_t GPUC_FILTER_TERMS;
} gpuc_filter_terms;

typedef struct {
    gpuc_type lane_type; /* bytes if there is no filter for these types */
    gpuc_filter_terms terms;
    bool can_find_wrong; /* the terms are precise enough to tell that a pair surely fails */
} gpuc_filter;

GPUC_INTERNAL gpuc_filter gpuc_make_filter(const gpuc_rule *rule);

#endif
