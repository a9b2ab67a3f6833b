/* The fast test that stands before the exact rule. It passes only what the rule passes, calls wrong only what
 * the rule rejects, and leaves the rest open. The host runs it in vectors, and a device as OpenCL C. */
#ifndef GPUC_VERIFY_FILTER_H
#define GPUC_VERIFY_FILTER_H

#include "src/verify/marks.h"
#include "src/verify/rule.h"

/* The numbers that a tolerance gives the tests below. filter.c says what each one is. */
#define GPUC_FILTER_TERMS                                                                                  \
    sign, lowest, highest, bias, reach, shrink, keep, slope, offset, margin, infinity, floor, error_slope, \
        error_offset

/* Each test is a list of statements on `got`, `want` and the terms `t`. They mean the same for the host's
 * vectors and for OpenCL C's unsigned integers. As in os/vectors.h, a truth is a value's top bit.
 * The pair surely passes unless it is too far `apart`, or the expected value is `outside` the result's range.
 */

#define GPUC_IS_BELOW(a, b) ((~(a) & (b)) | ((~(a) | (b)) & ((a) - (b))))
#define GPUC_TEST_INTEGERS(bits, top_bit)                                                 \
    const bits left = got ^ (bits)t.bias, right = want ^ (bits)t.bias;                    \
    const bits is_below = GPUC_IS_BELOW(left, right), flip = 0 - (is_below >> (top_bit)); \
    const bits distance = ((got - want) ^ flip) - flip, rise = want - (bits)t.lowest;     \
    const bits apart = distance | ((bits)t.reach - distance);                             \
    const bits outside = (rise | ((bits)t.highest - rise)) & (bits)t.keep

/* Reals of one sign are in the same order as their bits, with NaN last. So every comparison is between
 * integers, which -ffast-math cannot change. */
#define GPUC_TEST_REALS(bits, as_real, as_bits)                                                            \
    const bits size = want & ~(bits)t.sign;                                                                \
    const bits distance = as_bits(as_real(got) - as_real(want)) & ~(bits)t.sign;                           \
    const bits magnitude = as_bits(as_real(size) * as_real((bits)t.shrink)) & (bits)t.keep;                \
    const bits allowance = as_bits(as_real(magnitude) * as_real((bits)t.slope) + as_real((bits)t.offset)); \
    const bits room = allowance - distance;                                                                \
    const bits apart = (room | (room - (bits)t.margin)) & ((bits)t.reach - distance);                      \
    const bits outside = ((bits)t.highest - size) | (want & (bits)t.lowest)

/* Each word repeats one lane's bits. */
typedef struct {
    uint64_t GPUC_FILTER_TERMS;
} gpuc_filter_terms;

/* Memory that the next block will need. The filter asks for `step` bytes of it with each vector. */
typedef struct {
    uintptr_t address, step;
} gpuc_read_ahead;

typedef struct {
    gpuc_type lane_type; /* both sides are exact in it; bytes if there is no filter for these types */
    gpuc_filter_terms terms;
    bool can_find_wrong;
    gpuc_read_ahead ahead[2]; /* for each side */

    uint64_t worst;    /* out: grows with the largest error among the wrong elements */
    size_t wrong_nans; /* out */
} gpuc_filter;

GPUC_INTERNAL void gpuc_filter_make(gpuc_filter *filter, const gpuc_rule *rule);

/* The most bytes of one side that gpuc_filter_run takes at a time. */
enum { GPUC_FILTER_BYTES = GPUC_MOST_MARKS };

/* Takes arrays of the lane type, with a count that is a multiple of 64, in the standard floating-point mode.
 * Marks as `open` what does not surely pass, and unless `wrong` is NULL, those of them that surely do not.
 * Returns false if this compiler has no vectors. */
GPUC_INTERNAL bool gpuc_filter_run(gpuc_filter *filter, const void *got, const void *want, size_t count,
                                   gpuc_marks *open, gpuc_marks *wrong);

#endif
