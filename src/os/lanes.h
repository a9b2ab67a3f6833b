/* Loops over arrays in the processor's vector lanes. They are assembly, so they cost nothing to compile, are
 * as quick at -O0 as at -O2, and are out of reach of -ffast-math. Each sets the floating-point mode that it
 * needs. Counts are multiples of 64, and not 0; addresses need no alignment. */
#ifndef GPUC_OS_LANES_H
#define GPUC_OS_LANES_H

#include "src/os/compiler.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__ILP32__) && !defined(GPUC_MSVC) && \
    !defined(GPUCHECK_NO_VECTORS)
#define GPUC_LANES_AVX2
#endif

/* Nothing else here may be called if this is false. */
GPUC_INTERNAL bool gpuc_lanes_available(void);

typedef enum {
    GPUC_STEP_I8_TO_64,
    GPUC_STEP_U8_TO_64,
    GPUC_STEP_I16_TO_64,
    GPUC_STEP_U16_TO_64,
    GPUC_STEP_I32_TO_64,
    GPUC_STEP_U32_TO_64,
    GPUC_STEP_I64_TO_DOUBLE,
    GPUC_STEP_U64_TO_DOUBLE,
    GPUC_STEP_HALF_TO_FLOAT,
    GPUC_STEP_BF16_TO_FLOAT,
    GPUC_STEP_FLOAT_TO_DOUBLE,
    GPUC_STEP_DOUBLE_TO_FLOAT,
    GPUC_STEP_DOUBLE_TO_ODD_FLOAT, /* keeps enough for the next rounding to be right */
    GPUC_STEP_DOUBLE_TO_I64,
    GPUC_STEP_FLOAT_TO_HALF,
    GPUC_STEP_FLOAT_TO_BF16,
    GPUC_STEP_64_TO_8,
    GPUC_STEP_64_TO_16,
    GPUC_STEP_64_TO_32
} gpuc_step;

/* Between integers and doubles it returns false, having written nonsense, if a value is beyond 2^51. */
GPUC_INTERNAL bool gpuc_lanes_convert(gpuc_step step, void *to, const void *from, size_t count);

/* For each i, first + (gpuc_mix(state + i * stride) * span >> 64), where a span of 0 stands for 2^64. With a
 * `unit`, that is taken as signed and stored as a double, times the unit. */
GPUC_INTERNAL void gpuc_lanes_draw(uint64_t state, uint64_t stride, uint64_t first, uint64_t span,
                                   const double *unit, uint64_t *to, size_t count);

enum { GPUC_MOST_MARKS = 16384 };

/* A bit for each element. The words mean nothing while the count is 0. */
typedef struct {
    size_t count;
    uint64_t words[GPUC_MOST_MARKS / 64];
} gpuc_marks;

/* Marks the elements, of 1, 2, 4 or 8 bytes, whose bits under `mask` are `bits`. */
GPUC_INTERNAL void gpuc_lanes_find(const void *elements, size_t size, size_t count, uint64_t mask,
                                   uint64_t bits, gpuc_marks *found);

/* The same value in every lane. */
typedef struct {
    unsigned char bytes[32];
} gpuc_lanes_row;

/* How results and expected values lie in memory. Lanes have the wider of the two types, or float. */
typedef enum {
    GPUC_PAIR_8,
    GPUC_PAIR_16,
    GPUC_PAIR_32,
    GPUC_PAIR_64,
    GPUC_PAIR_I32_AND_64,
    GPUC_PAIR_HALF,
    GPUC_PAIR_BF16,
    GPUC_PAIR_FLOAT,
    GPUC_PAIR_DOUBLE,
    GPUC_PAIR_FLOAT_AND_DOUBLE
} gpuc_pairing;

/* Sorts pairs into those that surely pass, those that are surely wrong, and the rest. */
typedef struct {
    gpuc_pairing pairing;
    gpuc_lanes_row sign;        /* the top bit */
    gpuc_lanes_row least, most; /* nothing is sure of an expected value outside these */

    /* Integers are made signed by an exclusive or with `bias`, as `least` and `most` already are. They pass
     * up to the distance `reach`, which has its top bit flipped. */
    gpuc_lanes_row bias, reach;

    /* A real's magnitude is that of the expected value, raised to `floor`; `less` is then taken from its
     * bits, and those of `keep` are kept. It passes if distance * gain <= magnitude * slope + offset, with
     * every rounding against it. It is wrong if distance * lesser_gain > the same + slack. */
    gpuc_lanes_row floor, less, keep, gain, slope, offset, lesser_gain, slack;
    /* Its error is distance / (magnitude * error_slope + error_offset). */
    gpuc_lanes_row error_slope, error_offset;
    gpuc_lanes_row huge; /* errors stop here, and no wider allowance is trusted */

    gpuc_lanes_row worst; /* out: each lane's largest error among the wrong; for integers, as `reach` is */
    size_t wrong_nans;    /* out */
} gpuc_lanes_filter;

/* `open` gets the pairs that do not surely pass. Only reals may leave out `wrong`, which is quicker, and
 * takes no notice of `least`. */
GPUC_INTERNAL void gpuc_lanes_sort(gpuc_lanes_filter *filter, const void *got, const void *want, size_t count,
                                   gpuc_marks *open, gpuc_marks *wrong);

#endif
