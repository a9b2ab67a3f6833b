#include "src/verify/convert.h"
#include "src/base/memory.h"
#include "src/os/vectors.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <string.h>

#ifdef GPUC_HAS_VECTORS
/* A conversion is a route of these steps. "Short" reals are those of 8 and 16 bits. */
typedef enum {
    GPUC_STEP_I8_TO_16,
    GPUC_STEP_U8_TO_16,
    GPUC_STEP_I16_TO_32,
    GPUC_STEP_U16_TO_32,
    GPUC_STEP_I32_TO_64,
    GPUC_STEP_U32_TO_64,
    GPUC_STEP_64_TO_32,
    GPUC_STEP_32_TO_16,
    GPUC_STEP_16_TO_8,
    GPUC_STEP_I32_TO_DOUBLE,
    GPUC_STEP_64_TO_DOUBLE,
    GPUC_STEP_SHORT_TO_FLOAT, /* from the low bits of 16 */
    GPUC_STEP_FLOAT_TO_DOUBLE,
    GPUC_STEP_DOUBLE_TO_FLOAT,
    GPUC_STEP_DOUBLE_TO_SHORT, /* into the low bits of 64 */
    GPUC_STEP_DOUBLE_TO_64
} gpuc_step;

/* The formats are those at the two ends of the route. */
typedef struct {
    gpuc_step step;
    const gpuc_format *to_format, *from_format;
    void *to;
    const void *from;
    size_t count;
} gpuc_conversion;

GPUC_BEGIN_OPTIMISED
#define GPUC_DOUBLE_SIGN (UINT64_C(1) << 63)
#define GPUC_DOUBLE_POWER(exponent) ((uint64_t)(1023 + (exponent)) << 52)

/* Refuses values beyond 2^51. Near 1.5 * 2^52, the bits of a double count in ones. */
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

/* Refuses values that the integer type cannot hold, and all beyond 2^62. */
GPUC_VECTOR_LOOP bool gpuc_doubles_to_integers(gpuc_u64x4 *to, const gpuc_u64x4 *from, size_t vectors,
                                               const gpuc_format *format)
{
    GPUC_DEFINE_VECTOR(integers, 4, int64_t);
    const uint64_t highest = UINT64_MAX >> GPUC_MAX(64 - 8 * format->size + format->is_signed, 2);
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
/* Every processor with AVX2 has this instruction, which is four times as fast as the loop below. */
__attribute__((__target__("f16c"))) static bool gpuc_halves_to_floats(gpuc_f32x8 *to, const void *from,
                                                                      size_t vectors)
{
    for (size_t i = 0; i < vectors; i++) {
#ifdef __clang__
        GPUC_DEFINE_VECTOR(halves, 8, __fp16);
        to[i] = __builtin_convertvector(((const halves *)from)[i], gpuc_f32x8);
#else
        GPUC_DEFINE_VECTOR(halves, 8, int16_t);
        to[i] = __builtin_ia32_vcvtph2ps256(((const halves *)from)[i]);
#endif
    }
    return true;
}
#endif

/* With its fields moved to where a float has them, a short real is off only by a power of two. */
GPUC_VECTOR_LOOP bool gpuc_shorts_to_floats(gpuc_f32x8 *to, const void *from, size_t vectors,
                                            const gpuc_format *format)
{
    GPUC_DEFINE_VECTOR(shorts, 8, uint16_t);
    GPUC_DEFINE_VECTOR(integers, 8, int32_t);
#ifdef GPUC_HAS_AVX2_TARGET
    if (format->fraction_bits == 10 && GPUC_CAN_RUN_AVX2) return gpuc_halves_to_floats(to, from, vectors);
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
    return true;
}

/* Adding a large power of two rounds a double at the place that the sum's last bit has. Refuses NaN. */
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

#define GPUC_CAST_EACH(to_lane, from_lane)                                                                  \
    for (size_t i = 0, lanes = 32 / GPUC_MAX(sizeof(to_lane), sizeof(from_lane)); i < count / lanes; i++) { \
        GPUC_DEFINE_VECTOR(to_vector, 32 / GPUC_MAX(sizeof(to_lane), sizeof(from_lane)), to_lane);          \
        GPUC_DEFINE_VECTOR(from_vector, sizeof(to_vector) / sizeof(to_lane), from_lane);                    \
        ((to_vector *)to)[i] = __builtin_convertvector(((const from_vector *)from)[i], to_vector);          \
    }                                                                                                       \
    return true

GPUC_VECTOR_LOOP bool gpuc_step_loop(const gpuc_conversion *job)
{
    void *to = job->to;
    const void *from = job->from;
    const size_t count = job->count;
    switch (job->step) {
    case GPUC_STEP_I8_TO_16: GPUC_CAST_EACH(int16_t, int8_t);
    case GPUC_STEP_U8_TO_16: GPUC_CAST_EACH(uint16_t, uint8_t);
    case GPUC_STEP_I16_TO_32: GPUC_CAST_EACH(int32_t, int16_t);
    case GPUC_STEP_U16_TO_32: GPUC_CAST_EACH(uint32_t, uint16_t);
    case GPUC_STEP_I32_TO_64: GPUC_CAST_EACH(int64_t, int32_t);
    case GPUC_STEP_U32_TO_64: GPUC_CAST_EACH(uint64_t, uint32_t);
    case GPUC_STEP_64_TO_32: GPUC_CAST_EACH(uint32_t, uint64_t);
    case GPUC_STEP_32_TO_16: GPUC_CAST_EACH(uint16_t, uint32_t);
    case GPUC_STEP_16_TO_8: GPUC_CAST_EACH(uint8_t, uint16_t);
    case GPUC_STEP_I32_TO_DOUBLE: GPUC_CAST_EACH(double, int32_t);
    case GPUC_STEP_FLOAT_TO_DOUBLE: GPUC_CAST_EACH(double, float);
    case GPUC_STEP_DOUBLE_TO_FLOAT: GPUC_CAST_EACH(float, double);
    case GPUC_STEP_64_TO_DOUBLE:
        return gpuc_integers_to_doubles((gpuc_f64x4 *)to, (const gpuc_u64x4 *)from, count / 4,
                                        job->from_format);
    case GPUC_STEP_SHORT_TO_FLOAT:
        return gpuc_shorts_to_floats((gpuc_f32x8 *)to, from, count / 8, job->from_format);
    case GPUC_STEP_DOUBLE_TO_SHORT:
        return gpuc_doubles_to_shorts((gpuc_u64x4 *)to, (const gpuc_u64x4 *)from, count / 4, job->to_format);
    default:
        return gpuc_doubles_to_integers((gpuc_u64x4 *)to, (const gpuc_u64x4 *)from, count / 4,
                                        job->to_format);
    }
}

GPUC_DISPATCH(gpuc_take_step, gpuc_step_loop, gpuc_conversion)
GPUC_END_OPTIMISED

typedef struct {
    gpuc_step steps[8];
    size_t count;
} gpuc_route;

static void gpuc_add_step(gpuc_route *route, gpuc_step step)
{
    route->steps[route->count++] = step;
}

/* Doubles or halves the size of an integer type until it is `size`. */
static void gpuc_route_integers(gpuc_route *route, gpuc_type from, size_t size)
{
    for (gpuc_type at = from; gpuc_type_size(at) < size; at = (gpuc_type)(at + 2))
        gpuc_add_step(route, (gpuc_step)(GPUC_STEP_I8_TO_16 + (at - GPUC_TYPE_I8)));
    for (size_t at = gpuc_type_size(from); at > size; at /= 2)
        gpuc_add_step(route, at == 8 ? GPUC_STEP_64_TO_32 : at == 4 ? GPUC_STEP_32_TO_16 : GPUC_STEP_16_TO_8);
}

static void gpuc_route_to_real(gpuc_route *route, gpuc_type from, bool stop_at_float)
{
    if (!gpuc_type_is_real(from)) {
        gpuc_route_integers(route, from, from <= GPUC_TYPE_I32 ? 4 : 8);
        gpuc_add_step(route, from <= GPUC_TYPE_I32 ? GPUC_STEP_I32_TO_DOUBLE : GPUC_STEP_64_TO_DOUBLE);
        return;
    }
    if (GPUC_IS_8_BIT_REAL(from)) gpuc_add_step(route, GPUC_STEP_U8_TO_16);
    if (from < GPUC_TYPE_FLOAT) gpuc_add_step(route, GPUC_STEP_SHORT_TO_FLOAT);
    if (from != GPUC_TYPE_DOUBLE && !stop_at_float) gpuc_add_step(route, GPUC_STEP_FLOAT_TO_DOUBLE);
}

/* Every route with a real in it goes through a double, so that only one step rounds. */
static void gpuc_find_route(gpuc_route *route, gpuc_type to, gpuc_type from)
{
    if (!gpuc_type_is_real(to) && !gpuc_type_is_real(from)) {
        gpuc_route_integers(route, from, gpuc_type_size(to));
        return;
    }
    const bool widens_to_float = to == GPUC_TYPE_FLOAT && gpuc_type_is_real(from) && from < to;
    gpuc_route_to_real(route, from, widens_to_float);
    if (widens_to_float || to == GPUC_TYPE_DOUBLE) return;
    if (to == GPUC_TYPE_FLOAT) {
        gpuc_add_step(route, GPUC_STEP_DOUBLE_TO_FLOAT);
        return;
    }
    gpuc_add_step(route, gpuc_type_is_real(to) ? GPUC_STEP_DOUBLE_TO_SHORT : GPUC_STEP_DOUBLE_TO_64);
    gpuc_route_integers(route, GPUC_TYPE_U64, gpuc_type_size(to));
}

bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    if (to_type == GPUC_TYPE_LONG_DOUBLE || from_type == GPUC_TYPE_LONG_DOUBLE) return false;
    gpuc_route route = GPUC_ZEROED;
    gpuc_find_route(&route, to_type, from_type);
    if (!route.count) memcpy(to, from, count * gpuc_type_size(to_type));

    __attribute__((__aligned__(32))) uint64_t between[2][GPUC_MOST_CONVERTED];
    for (size_t i = 0; i < route.count; i++) {
        const gpuc_conversion job = {route.steps[i],
                                     gpuc_format_of(to_type),
                                     gpuc_format_of(from_type),
                                     i + 1 < route.count ? between[i % 2] : to,
                                     from,
                                     count};
        if (!gpuc_take_step(&job)) return false;
        from = job.to;
    }
    return true;
}
#else
bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    (void)to_type, (void)to, (void)from_type, (void)from, (void)count;
    return false;
}
#endif
