/* Element types and tolerances. */
#ifndef GPUC_INCLUDE_TYPES_H
#define GPUC_INCLUDE_TYPES_H

#include "include/compiler.h"

/* The types that gpucheck can compare as numbers. */
typedef enum {
    GPUC_TYPE_BYTES, /* a struct, or anything else that is not a number */
    GPUC_TYPE_I8,
    GPUC_TYPE_U8,
    GPUC_TYPE_I16,
    GPUC_TYPE_U16,
    GPUC_TYPE_I32,
    GPUC_TYPE_U32,
    GPUC_TYPE_I64,
    GPUC_TYPE_U64,
    GPUC_TYPE_HALF,
    GPUC_TYPE_BF16,
    GPUC_TYPE_E4M3,
    GPUC_TYPE_E5M2,
    GPUC_TYPE_FLOAT,
    GPUC_TYPE_DOUBLE,
    GPUC_TYPE_LONG_DOUBLE /* for expected values only */
} gpuc_type;

/* The type of a buffer's elements, with their size in bytes. GPUC_ELEMENT(type) gives one. */
typedef struct {
    gpuc_type type;
    size_t size;
} gpuc_element;

/* IEEE 754's 16-bit real. */
typedef struct {
    uint16_t bits;
} gpuc_half;

/* bfloat16: the upper half of a float. */
typedef struct {
    uint16_t bits;
} gpuc_bf16;

/* The Open Compute Project's 8-bit reals. E4M3 ends at 448 and has no infinity: it overflows to NaN. */
typedef struct {
    uint8_t bits;
} gpuc_e4m3;

typedef struct {
    uint8_t bits;
} gpuc_e5m2;

/* These round once, to nearest even. */
GPUC_API gpuc_half gpuc_to_half(double value);
GPUC_API gpuc_bf16 gpuc_to_bf16(double value);
GPUC_API gpuc_e4m3 gpuc_to_e4m3(double value);
GPUC_API gpuc_e5m2 gpuc_to_e5m2(double value);
/* These are exact. */
GPUC_API float gpuc_from_half(gpuc_half value);
GPUC_API float gpuc_from_bf16(gpuc_bf16 value);
GPUC_API float gpuc_from_e4m3(gpuc_e4m3 value);
GPUC_API float gpuc_from_e5m2(gpuc_e5m2 value);

/* Which of the functions below made a tolerance. */
typedef enum {
    GPUC_WITHIN_EQUAL,
    GPUC_WITHIN_BITS,
    GPUC_WITHIN_ULP,
    GPUC_WITHIN_ABS,
    GPUC_WITHIN_REL,
    GPUC_WITHIN_CLOSE,
    GPUC_WITHIN_NMSE,   /* `rel` is the mean */
    GPUC_WITHIN_COMPLEX /* in `ulp`, or else `rel` and `abs` */
} gpuc_tolerance_kind;

/* How far a result may be from the expected value. Every bound is inclusive. */
typedef struct {
    gpuc_tolerance_kind kind;
    bool ulp_away_from_zero; /* at a power of two an ulp is the larger gap, as in piglit, not the smaller */
    bool from_a_file;        /* a report spells it as a .cl test does */
    double ulp, rel, abs;
    uint64_t any_order; /* 1 from gpuc_any_order; as wide as the rest, so that no padding follows */
} gpuc_tolerance;

/* The default: allows only the expected value, rounded once to the element's type. */
GPUC_API gpuc_tolerance gpuc_equal(void);
/* The same, but it also tells +0 from -0, and one NaN from another. */
GPUC_API gpuc_tolerance gpuc_bits(void);
/* Allows so many units in the last place of the element's type. */
GPUC_API gpuc_tolerance gpuc_ulp(double ulp);
/* Allows this absolute error. */
GPUC_API gpuc_tolerance gpuc_abs(double abs);
/* Allows rel * the expected magnitude. */
GPUC_API gpuc_tolerance gpuc_rel(double rel);
/* Allows abs + rel * the expected magnitude. */
GPUC_API gpuc_tolerance gpuc_close(double rel, double abs);
/* Allows a sum of squared errors of `mean` * that of the expected values, and caps each element's error. */
GPUC_API gpuc_tolerance gpuc_nmse(double mean);
/* Applies a tolerance to pairs of real and imaginary parts, whose errors and magnitudes are moduli. */
GPUC_API gpuc_tolerance gpuc_complex(gpuc_tolerance tolerance);
/* Allows the expected values in any order, each once and within the tolerance. */
GPUC_API gpuc_tolerance gpuc_any_order(gpuc_tolerance tolerance);

/* Private: one number of any type but bytes, exactly as a check was given it. */
typedef struct {
    gpuc_type type;
    unsigned char bytes[16];
} gpuc_impl_number;

#endif
