#include "src/verify/number.h"
#include "src/base/memory.h"
#include "src/os/float_mode.h"
#include "src/os/lanes.h"
#include "src/verify/exact.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *gpuc_type_name(gpuc_type type)
{
    return gpuc_format_of(type)->name;
}

size_t gpuc_type_size(gpuc_type type)
{
    return gpuc_format_of(type)->size;
}

bool gpuc_type_is_real(gpuc_type type)
{
    return type >= GPUC_TYPE_HALF;
}

/* Exact, where a long double is wider than a double. */
static long double gpuc_to_long_double(gpuc_type type, const void *element)
{
    const gpuc_exact value = gpuc_exact_from(type, element);
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    volatile long double result;
    uint64_t bits;
    if (type == GPUC_TYPE_LONG_DOUBLE) {
        long double copy;
        memcpy(&copy, element, sizeof copy);
        result = copy;
    } else if (gpuc_type_is_real(type)) {
        result = (long double)gpuc_exact_to_double(&value, GPUC_ROUND_NEAREST);
    } else {
        gpuc_exact_to_integer(&value, type, GPUC_ROUND_TO_ZERO, &bits);
        result = value.negative ? (long double)(int64_t)bits : (long double)bits;
    }
    gpuc_os_restore_float_mode(mode);
    return result;
}

static bool gpuc_convert_one(gpuc_type to_type, void *to, gpuc_type from_type, const void *from)
{
    if (to_type == GPUC_TYPE_LONG_DOUBLE) {
        const long double wide = gpuc_to_long_double(from_type, from);
        memcpy(to, &wide, sizeof wide);
        return true;
    }
    const gpuc_exact value = gpuc_exact_from(from_type, from);
    uint64_t bits;
    if (gpuc_type_is_real(to_type))
        bits = gpuc_exact_to_real(&value, to_type, GPUC_ROUND_NEAREST);
    else if (!gpuc_exact_to_integer(&value, to_type, GPUC_ROUND_TO_ZERO, &bits) &&
             gpuc_type_is_real(from_type))
        return false;
    memcpy(to, &bits, gpuc_type_size(to_type));
    return true;
}

/* The next step on the way between two types, which runs through int64_t, double and float. */
static gpuc_step gpuc_next_step(gpuc_type to, gpuc_type *from)
{
    const gpuc_type at = *from;
    if (at <= GPUC_TYPE_U32) {
        *from = GPUC_TYPE_I64;
        return (gpuc_step)(GPUC_STEP_I8_TO_64 + (at - GPUC_TYPE_I8));
    }
    if (at <= GPUC_TYPE_U64 && to <= GPUC_TYPE_U32) {
        *from = to;
        return (gpuc_step)(GPUC_STEP_64_TO_8 + (to - GPUC_TYPE_I8) / 2);
    }
    if (at == GPUC_TYPE_FLOAT && (to == GPUC_TYPE_HALF || to == GPUC_TYPE_BF16)) {
        *from = to;
        return to == GPUC_TYPE_HALF ? GPUC_STEP_FLOAT_TO_HALF : GPUC_STEP_FLOAT_TO_BF16;
    }
    if (at == GPUC_TYPE_DOUBLE) {
        *from = to <= GPUC_TYPE_U64 ? GPUC_TYPE_I64 : GPUC_TYPE_FLOAT;
        if (to <= GPUC_TYPE_U64) return GPUC_STEP_DOUBLE_TO_I64;
        return to == GPUC_TYPE_FLOAT ? GPUC_STEP_DOUBLE_TO_FLOAT : GPUC_STEP_DOUBLE_TO_ODD_FLOAT;
    }
    *from = at == GPUC_TYPE_HALF || at == GPUC_TYPE_BF16 ? GPUC_TYPE_FLOAT : GPUC_TYPE_DOUBLE;
    if (at == GPUC_TYPE_FLOAT) return GPUC_STEP_FLOAT_TO_DOUBLE;
    return (gpuc_step)(GPUC_STEP_I64_TO_DOUBLE + (at - GPUC_TYPE_I64));
}

static bool gpuc_same_bits(gpuc_type a, gpuc_type b)
{
    return a == b || (a == GPUC_TYPE_I64 && b == GPUC_TYPE_U64) || (a == GPUC_TYPE_U64 && b == GPUC_TYPE_I64);
}

/* Whether integers, `narrow` in their own type, came from the int64_t values `wide` with nothing lost. */
static bool gpuc_lanes_fit(gpuc_type type, const void *narrow, const void *wide, void *spare, size_t count)
{
    if (type == GPUC_TYPE_I64) return true;
    if (type == GPUC_TYPE_U64) return gpuc_lanes_convert(GPUC_STEP_U64_TO_DOUBLE, spare, wide, count);
    gpuc_lanes_convert(gpuc_next_step(GPUC_TYPE_I64, &type), spare, narrow, count);
    return memcmp(spare, wide, count * 8) == 0;
}

/* Lanes have no 8-bit reals, but each is a half. */
static void gpuc_widen_to_half(uint16_t *to, gpuc_type type, const uint8_t *from, size_t count)
{
    static const uint16_t denormals[] = {0, 0x1800, 0x1c00, 0x1e00, 0x2000, 0x2100, 0x2200, 0x2300};
    for (const uint8_t *end = from + count; from < end; from++) {
        const int size = *from & 0x7f;
        *to++ =
            (uint16_t)(type == GPUC_TYPE_E5M2 ? *from << 8
                                              : (*from & 0x80) << 8 | (size < 8       ? denormals[size]
                                                                       : size == 0x7f ? 0x7f80
                                                                                      : (size + 64) << 7));
    }
}

bool gpuc_convert_in_lanes(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    uint64_t between[2][GPUC_MOST_CONVERTED];
    if (to_type == GPUC_TYPE_LONG_DOUBLE || from_type == GPUC_TYPE_LONG_DOUBLE) return false;
    if (GPUC_IS_8_BIT_REAL(to_type)) return false;
    uint16_t halves[GPUC_MOST_CONVERTED];
    if (GPUC_IS_8_BIT_REAL(from_type)) {
        if (to_type == GPUC_TYPE_HALF) return false; /* a NaN must come out quiet */
        gpuc_widen_to_half(halves, from_type, (const uint8_t *)from, count);
        from_type = GPUC_TYPE_HALF;
        from = halves;
    }
    const bool must_fit = from_type >= GPUC_TYPE_HALF && to_type < GPUC_TYPE_HALF;
    if (gpuc_same_bits(to_type, from_type)) memcpy(to, from, count * gpuc_type_size(to_type));
    for (int turn = 0; !gpuc_same_bits(to_type, from_type); turn ^= 1) {
        const gpuc_step step = gpuc_next_step(to_type, &from_type);
        void *next = gpuc_same_bits(to_type, from_type) ? to : between[turn];
        if (!gpuc_lanes_convert(step, next, from, count)) return false;
        if (next == to && must_fit)
            return gpuc_lanes_fit(to_type, to, step == GPUC_STEP_DOUBLE_TO_I64 ? to : from, between[turn],
                                  count);
        from = next;
    }
    return true;
}

size_t gpuc_convert(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    const size_t to_size = gpuc_type_size(to_type), from_size = gpuc_type_size(from_type);
    if (to_type == from_type) {
        if (count) memmove(to, from, count * to_size);
        return count;
    }
    const size_t in_lanes = count >= 64 && gpuc_lanes_available() ? count / 64 * 64 : 0;
    for (size_t at = 0, end; at < count; at = end) {
        end = at < in_lanes ? GPUC_MIN(at + GPUC_MOST_CONVERTED, in_lanes) : count;
        if (at < in_lanes && gpuc_convert_in_lanes(to_type, (char *)to + at * to_size, from_type,
                                                   (const char *)from + at * from_size, end - at))
            continue;
        for (size_t i = at; i < end; i++)
            if (!gpuc_convert_one(to_type, (char *)to + i * to_size, from_type,
                                  (const char *)from + i * from_size))
                return i;
    }
    return count;
}

#define GPUC_DEFINE_CONVERSIONS(name, type)                        \
    gpuc_##name gpuc_to_##name(double value)                       \
    {                                                              \
        gpuc_##name result = {0};                                  \
        gpuc_convert_one(type, &result, GPUC_TYPE_DOUBLE, &value); \
        return result;                                             \
    }                                                              \
    float gpuc_from_##name(gpuc_##name value)                      \
    {                                                              \
        float result = 0;                                          \
        gpuc_convert_one(GPUC_TYPE_FLOAT, &result, type, &value);  \
        return result;                                             \
    }
GPUC_DEFINE_CONVERSIONS(half, GPUC_TYPE_HALF)
GPUC_DEFINE_CONVERSIONS(bf16, GPUC_TYPE_BF16)
GPUC_DEFINE_CONVERSIONS(e4m3, GPUC_TYPE_E4M3)
GPUC_DEFINE_CONVERSIONS(e5m2, GPUC_TYPE_E5M2)

gpuc_order gpuc_number_order(const gpuc_number *a, const gpuc_number *b)
{
    const gpuc_exact left = gpuc_exact_from(a->type, a->bytes), right = gpuc_exact_from(b->type, b->bytes);
    if (left.kind == GPUC_EXACT_NAN || right.kind == GPUC_EXACT_NAN) return GPUC_ORDER_NONE;
    const gpuc_exact difference = gpuc_exact_difference(&left, &right);
    if (!difference.high) return GPUC_ORDER_EQUAL;
    return difference.negative ? GPUC_ORDER_LESS : GPUC_ORDER_GREATER;
}

static bool gpuc_digits_suffice(gpuc_type type, const gpuc_exact *value, long double wide, int digits)
{
    char spelling[64];
    GPUC_SNPRINTF_LONG_DOUBLE(spelling, sizeof spelling, "%.*Lg", digits, wide);
    /* An exponent is no saving in a number such as 1000. */
    if (value->exponent < 53 && strchr(spelling, '+')) return false;
    gpuc_exact again;
    if (type == GPUC_TYPE_LONG_DOUBLE) {
        const long double read = strtold(spelling, NULL);
        again = gpuc_exact_from(type, &read);
    } else {
        const double read = strtod(spelling, NULL);
        uint64_t bits = 0;
        gpuc_convert(type, &bits, GPUC_TYPE_DOUBLE, &read, 1);
        again = gpuc_exact_from(type, &bits);
    }
    return !gpuc_exact_difference(value, &again).high;
}

void gpuc_number_spell(gpuc_text *text, gpuc_type type, const void *value)
{
    const gpuc_exact exact = gpuc_exact_from(type, value);
    const char *sign = exact.negative ? "-" : "";
    if (exact.kind != GPUC_EXACT_FINITE || !exact.high) {
        gpuc_text_printf(text, "%s%s", sign,
                         !exact.high                    ? "0"
                         : exact.kind == GPUC_EXACT_NAN ? "nan"
                                                        : "inf");
    } else if (!gpuc_type_is_real(type)) {
        gpuc_text_printf(text, type == GPUC_TYPE_BYTES ? "%s0x%llx" : "%s%llu", sign,
                         (unsigned long long)(exact.high >> (63 - exact.exponent)));
    } else {
        const long double wide = gpuc_to_long_double(type, value);
        const gpuc_float_mode mode = gpuc_os_standard_float_mode();
        int digits = 1;
        while (digits < 36 && !gpuc_digits_suffice(type, &exact, wide, digits))
            digits++;
        gpuc_text_real(text, wide, digits);
        gpuc_os_restore_float_mode(mode);
    }
}
