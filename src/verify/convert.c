#include "src/verify/convert.h"
#include "src/base/memory.h"
#include "src/os/vectors.h"

#include <string.h>

#ifdef GPUC_HAS_VECTORS
GPUC_BEGIN_OPTIMISED
#define GPUC_DOUBLE_SIGN GPUC_TOP_BIT(8)
/* The bits of the double 2^exponent. */
#define GPUC_DOUBLE_POWER(exponent) ((uint64_t)(1023 + (exponent)) << 52)

/* Adding an integer to the bits of 1.5 * 2^52 adds as much to its value. Fails for integers beyond 2^51. */
GPUC_VECTOR_LOOP bool gpuc_integers_to_doubles(gpuc_f64x4 *to, const gpuc_u64x4 *from, size_t vectors,
                                               const gpuc_format *format)
{
    const gpuc_u64x4 zero = {0}, middle = zero + (GPUC_DOUBLE_POWER(52) | UINT64_C(1) << 51);
    const gpuc_u64x4 forbidden = zero + (format->is_signed ? 0 : GPUC_DOUBLE_SIGN);
    gpuc_u64x4 lost = zero;
    for (size_t i = 0; i < vectors; i++) {
        const gpuc_u64x4 sum = from[i] + middle;
        lost |= (sum ^ middle) >> 52 | (from[i] & forbidden);
        to[i] = (gpuc_f64x4)sum - (gpuc_f64x4)middle;
    }
    return !GPUC_ANY_LANE(lost);
}

/* Fails for values that the integer type cannot hold, and all beyond 2^62. */
GPUC_VECTOR_LOOP bool gpuc_doubles_to_integers(gpuc_u64x4 *to, const gpuc_u64x4 *from, size_t vectors,
                                               const gpuc_format *format)
{
    GPUC_DEFINE_VECTOR(integers, 4, int64_t);
    const uint64_t highest = GPUC_MIN(GPUC_LARGEST_INTEGER(format), UINT64_MAX >> 2);
    const uint64_t lowest = format->is_signed ? ~highest : 0;
    gpuc_u64x4 lost = {0};
    for (size_t i = 0; i < vectors; i++) {
        const gpuc_u64x4 is_huge = GPUC_DOUBLE_POWER(62) - (from[i] & ~GPUC_DOUBLE_SIGN);
        to[i] = (gpuc_u64x4) __builtin_convertvector((gpuc_f64x4)(from[i] & ((is_huge >> 63) - 1)), integers);
        lost |= is_huge | (highest - to[i]) | (to[i] - lowest);
    }
    return !(GPUC_ANY_LANE(lost) >> 63);
}

#ifdef GPUC_HAS_AVX2_TARGET
/* Every processor with AVX2 has these two instructions, which are several times as fast as the loops below.
 */
__attribute__((__target__("f16c"))) static bool gpuc_floats_to_halves(void *to, const void *from,
                                                                      size_t vectors)
{
    GPUC_DEFINE_VECTOR(halves, 8, int16_t);
    for (size_t i = 0; i < vectors; i++)
        ((halves *)to)[i] = __builtin_ia32_vcvtps2ph256(((const gpuc_f32x8 *)from)[i], 0 /* to nearest */);
    return true;
}

__attribute__((__target__("f16c"))) static void gpuc_halves_to_floats(gpuc_f32x8 *to, const void *from,
                                                                      size_t vectors)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++) {
#ifdef __clang__
        GPUC_DEFINE_VECTOR(halves, 8, __fp16);
        to[i] = __builtin_convertvector(((const halves *)from)[i], gpuc_f32x8);
#else
        GPUC_DEFINE_VECTOR(halves, 8, int16_t);
        to[i] = __builtin_ia32_vcvtph2ps256(((const halves *)from)[i]);
#endif
    }
}
#endif

/* A "short" is a real of 8 or 16 bits. This takes each in 16 bits, moves its fields to where a float has
 * them, and multiplies by a power of two to correct the exponent's bias. */
GPUC_VECTOR_LOOP void gpuc_shorts_to_floats(gpuc_f32x8 *to, const void *from, size_t vectors,
                                            const gpuc_format *format)
{
    GPUC_DEFINE_VECTOR(shorts, 8, uint16_t);
    GPUC_DEFINE_VECTOR(integers, 8, int32_t);
#ifdef GPUC_HAS_AVX2_TARGET
    if (format->fraction_bits == 10 && GPUC_CAN_RUN_AVX2) {
        gpuc_halves_to_floats(to, from, vectors);
        return;
    }
#endif
    const int to_top = 32 - 8 * (int)format->size, down = to_top + format->fraction_bits - 23;
    const gpuc_u32x8 zero = {0}, fields = zero + (0x80000000 | 0x7fffffffU >> down);
    const gpuc_u32x8 largest = zero + (((uint32_t)gpuc_infinity_bits(format) << (to_top - down)) - 1);
    const gpuc_u32x8 scale = zero + ((uint32_t)(254 - format->max_exponent) << 23);
    for (size_t i = 0; i < vectors; i++) {
        gpuc_u32x8 bits = __builtin_convertvector(((const shorts *)from)[i], gpuc_u32x8) << to_top;
        if (down) {
            bits = (gpuc_u32x8)((integers)bits >> down) & fields;
            /* Infinity and NaN need the whole of the wider exponent. */
            bits |= (gpuc_u32x8)((integers)(largest - (bits & 0x7fffffff)) >> 31) & 0x7f800000;
        }
        to[i] = (gpuc_f32x8)bits * (gpuc_f32x8)scale;
    }
}

/* Gives each short in 64 bits. Adding a large power of two makes the processor round a double at the short's
 * last digit. Fails for NaN. */
GPUC_VECTOR_LOOP bool gpuc_doubles_to_shorts(gpuc_u64x4 *to, const gpuc_u64x4 *from, size_t vectors,
                                             const gpuc_format *format)
{
    const int dropped = 52 - format->fraction_bits, sign_shift = 64 - 8 * (int)format->size;
    const gpuc_u64x4 zero = {0}, least_normal = zero + GPUC_DOUBLE_POWER(1 - format->max_exponent);
    const gpuc_u64x4 ceiling =
        zero + ((gpuc_infinity_bits(format) << dropped) + GPUC_DOUBLE_POWER(-format->max_exponent));
    gpuc_u64x4 is_nan = zero;
    for (size_t i = 0; i < vectors; i++) {
        const gpuc_u64x4 whole = from[i] & ~GPUC_DOUBLE_SIGN,
                         size = GPUC_CHOOSE(ceiling - whole, 63, ceiling, whole);
        const gpuc_u64x4 power = GPUC_CHOOSE(size - least_normal, 63, least_normal, size >> 52 << 52);
        const gpuc_u64x4 large = power + ((uint64_t)dropped << 52);
        const gpuc_u64x4 digits = (gpuc_u64x4)((gpuc_f64x4)size + (gpuc_f64x4)large) - large;
        to[i] = (digits + ((power - least_normal) >> dropped)) | (from[i] ^ whole) >> sign_shift;
        is_nan |= GPUC_DOUBLE_POWER(1024) - whole;
    }
    return !(GPUC_ANY_LANE(is_nan) >> 63);
}

typedef struct {
    gpuc_type to_type, from_type;
    void *to;
    const void *from;
    size_t count;
} gpuc_conversion;

/* A step of the function below. It casts the `values`, and points them and their `size` at the result. */
#define GPUC_CAST_EACH(to_lane, from_lane)                                                     \
    do {                                                                                       \
        enum { lanes = 32 / GPUC_MAX(sizeof(to_lane), sizeof(from_lane)) };                    \
        GPUC_DEFINE_VECTOR(to_vector, lanes, to_lane);                                         \
        GPUC_DEFINE_VECTOR(from_vector, lanes, from_lane);                                     \
        to_vector *results = (to_vector *)arrays[size = sizeof(to_lane)];                      \
        for (size_t i = 0; i < count / lanes; i++)                                             \
            results[i] = __builtin_convertvector(((const from_vector *)values)[i], to_vector); \
        values = results;                                                                      \
    } while (0)

/* Compilers make good code only for casts that double or halve the size, so the values take such steps: up to
 * a double if either type is a real, and then down. Only one of the steps can round. */
GPUC_VECTOR_LOOP bool gpuc_convert_loop(const gpuc_conversion *job)
{
    const gpuc_format *from = gpuc_format_of(job->from_type), *to = gpuc_format_of(job->to_type);
    const bool from_real = from->fraction_bits, to_real = to->fraction_bits;
    const bool extends_sign = from->is_signed && !from_real;
    const size_t count = job->count, for_double = job->from_type <= GPUC_TYPE_I32 ? 4 : 8;
    const size_t widened = from_real ? 2 : to_real ? for_double : to->size;
    /* Each size has an array for its steps to write to, which for the result's size is the result. */
    __attribute__((__aligned__(32))) uint16_t spare[(1 + 2 + 4) * GPUC_MOST_CONVERTED];
    void *arrays[9] = {NULL};
    arrays[2] = spare;
    arrays[4] = spare + GPUC_MOST_CONVERTED;
    arrays[8] = spare + (size_t)3 * GPUC_MOST_CONVERTED;
    arrays[to->size] = job->to;
    const void *values = job->from;
    size_t size = from->size;

    if (size == 1 && widened > 1 && extends_sign) GPUC_CAST_EACH(int16_t, int8_t);
    if (size == 1 && widened > 1) GPUC_CAST_EACH(uint16_t, uint8_t);
    if (size == 2 && widened > 2 && extends_sign) GPUC_CAST_EACH(int32_t, int16_t);
    if (size == 2 && widened > 2) GPUC_CAST_EACH(uint32_t, uint16_t);
    if (size == 4 && widened > 4 && extends_sign) GPUC_CAST_EACH(int64_t, int32_t);
    if (size == 4 && widened > 4) GPUC_CAST_EACH(uint64_t, uint32_t);

    if (from_real && size == 2) {
        gpuc_shorts_to_floats((gpuc_f32x8 *)arrays[4], values, count / 8, from);
        if (job->to_type == GPUC_TYPE_FLOAT) return true;
        values = arrays[size = 4];
    }
    if (from_real && size == 4) GPUC_CAST_EACH(double, float);
    if (to_real && size == 4) {
        GPUC_CAST_EACH(double, int32_t);
    } else if (to_real && !from_real) {
        if (!gpuc_integers_to_doubles((gpuc_f64x4 *)arrays[8], (const gpuc_u64x4 *)values, count / 4, from))
            return false;
        values = arrays[8];
    }

#ifdef GPUC_HAS_AVX2_TARGET
    if (job->to_type == GPUC_TYPE_HALF && GPUC_CAN_RUN_AVX2) {
        /* Rounding to odd keeps the second rounding right: a float's last bit is set if any digit is lost. */
        const uint64_t lost = (UINT64_C(1) << 29) - 1;
        gpuc_u64x4 *odd = (gpuc_u64x4 *)arrays[8];
        for (size_t i = 0; i < count / 4; i++) {
            const gpuc_u64x4 bits = ((const gpuc_u64x4 *)values)[i];
            odd[i] = (bits | ((bits & lost) + lost)) & ~lost;
        }
        values = odd;
        GPUC_CAST_EACH(float, double);
        return gpuc_floats_to_halves(job->to, values, count / 8);
    }
#endif
    if (job->to_type == GPUC_TYPE_FLOAT) {
        GPUC_CAST_EACH(float, double);
    } else if ((from_real || to_real) && job->to_type != GPUC_TYPE_DOUBLE) {
        const gpuc_u64x4 *doubles = (const gpuc_u64x4 *)values;
        if (to_real ? !gpuc_doubles_to_shorts((gpuc_u64x4 *)arrays[8], doubles, count / 4, to)
                    : !gpuc_doubles_to_integers((gpuc_u64x4 *)arrays[8], doubles, count / 4, to))
            return false;
        values = arrays[8];
    }
    if (size == 8 && to->size < 8) GPUC_CAST_EACH(uint32_t, uint64_t);
    if (size == 4 && to->size < 4) GPUC_CAST_EACH(uint16_t, uint32_t);
    if (size == 2 && to->size < 2) GPUC_CAST_EACH(uint8_t, uint16_t);
    if (values != job->to) memcpy(job->to, values, count * size); /* only the signedness differs */
    return true;
}

GPUC_DISPATCH(gpuc_run_conversion, gpuc_convert_loop, gpuc_conversion)
GPUC_END_OPTIMISED

bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
#ifdef GPUC_HAS_AVX2_TARGET
    if (to_type == GPUC_TYPE_HALF && from_type == GPUC_TYPE_FLOAT && GPUC_CAN_RUN_AVX2)
        return gpuc_floats_to_halves(to, from, count / 8);
#endif
    const gpuc_conversion job = {to_type, from_type, to, from, count};
    return to_type != GPUC_TYPE_LONG_DOUBLE && from_type != GPUC_TYPE_LONG_DOUBLE &&
           gpuc_run_conversion(&job);
}
#else
bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    (void)to_type, (void)to, (void)from_type, (void)from, (void)count;
    return false;
}
#endif
