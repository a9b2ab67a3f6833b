/* The formats of numbers, and exact arithmetic on them. It uses integers alone, so that no compiler flag or
 * floating-point mode can change a result. */
#ifndef GPUC_VERIFY_EXACT_H
#define GPUC_VERIFY_EXACT_H

#include "include/types.h"
#include "src/base/compiler.h"

typedef struct {
    const char *name;
    size_t size;
    int fraction_bits; /* 0 unless it is a real */
    int max_exponent;
    bool is_signed;
} gpuc_format;

GPUC_INTERNAL const gpuc_format *gpuc_format_of(gpuc_type type);
#define gpuc_type_name(type) (gpuc_format_of(type)->name) /* "float", "uint8_t", "bytes" */
#define gpuc_type_size(type) (gpuc_format_of(type)->size) /* 0 for bytes */
#define gpuc_type_is_real(type) ((type) >= GPUC_TYPE_HALF)
#define GPUC_IS_8_BIT_REAL(type) ((type) == GPUC_TYPE_E4M3 || (type) == GPUC_TYPE_E5M2)
/* The top bit of an element of up to 8 bytes. */
#define GPUC_TOP_BIT(size) (UINT64_C(1) << (8 * (size)-1))
#define GPUC_LARGEST_INTEGER(format) (UINT64_MAX >> (64 - 8 * (format)->size + (format)->is_signed))
/* E4M3 has numbers at one more exponent than its `max_exponent`, and its one NaN stands in for infinity. */
#define GPUC_LACKS_INFINITY(format) ((format)->fraction_bits == 3)
/* The bits of +infinity, for a real of at most 64 bits. */
GPUC_INTERNAL uint64_t gpuc_infinity_bits(const gpuc_format *format);
/* The first bytes, at most eight, of an element at any address. */
GPUC_INTERNAL uint64_t gpuc_load_bits(const void *element, size_t size);

typedef enum { GPUC_EXACT_FINITE, GPUC_EXACT_INFINITE, GPUC_EXACT_NAN } gpuc_exact_kind;

/* The 128 binary digits are high:low. The top one is worth 2^exponent, and is set unless the number is zero.
 * An infinity is stored as a power of two beyond any product of finite numbers. A NaN keeps its payload in
 * `high`. */
typedef struct {
    uint64_t high, low;
    int exponent;
    bool negative;
    gpuc_exact_kind kind;
} gpuc_exact;

/* magnitude * 2^scale */
GPUC_INTERNAL gpuc_exact gpuc_exact_scaled(bool negative, uint64_t magnitude, int scale);
GPUC_INTERNAL gpuc_exact gpuc_exact_from(gpuc_type type, const void *element);

typedef enum { GPUC_ROUND_NEAREST, GPUC_ROUND_TO_ZERO, GPUC_ROUND_UP, GPUC_ROUND_DOWN } gpuc_rounding;

/* The bits of the nearest real of a type of at most 64 bits. A NaN comes out quiet. */
GPUC_INTERNAL uint64_t gpuc_exact_to_real(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding);
GPUC_INTERNAL double gpuc_exact_to_double(const gpuc_exact *value, gpuc_rounding rounding);
/* Gives the bits, sign-extended, and returns whether the type can hold the rounded value. */
GPUC_INTERNAL bool gpuc_exact_to_integer(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding,
                                         uint64_t *bits);

/* A sum with no rounding. It has room for three numbers and one product. Set `count` to 0 to begin. */
typedef struct {
    int count;
    struct {
        int64_t digits;
        int scale;
    } terms[28];
} gpuc_exact_sum;

GPUC_INTERNAL void gpuc_exact_add(gpuc_exact_sum *sum, const gpuc_exact *value, bool subtract);
/* Adds |a * b|. */
GPUC_INTERNAL void gpuc_exact_add_product(gpuc_exact_sum *sum, const gpuc_exact *a, const gpuc_exact *b);
/* The total's sign is exact, and so is whether it is zero. Its magnitude is right to 24 bits or more. */
GPUC_INTERNAL gpuc_exact gpuc_exact_total(const gpuc_exact_sum *sum);
/* a - b, as exact as a total is. */
GPUC_INTERNAL gpuc_exact gpuc_exact_difference(const gpuc_exact *a, const gpuc_exact *b);
/* The square root of the magnitude, rounded down to 32 bits. */
GPUC_INTERNAL gpuc_exact gpuc_exact_root(const gpuc_exact *value);

#endif
