#include "src/verify/number.h"
#include "src/base/memory.h"
#include "src/os/float_mode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Vectors take whole groups of 64, so fewer elements are padded with zeros. */
static bool gpuc_convert_group(gpuc_type to_type, void *to, gpuc_type from_type, const void *from,
                               size_t count)
{
    if (count >= 64) return gpuc_convert_in_vectors(to_type, to, from_type, from, count);
    long double in[64] = {0}, out[64];
    memcpy(in, from, count * gpuc_type_size(from_type));
    if (!gpuc_convert_in_vectors(to_type, out, from_type, in, 64)) return false;
    memcpy(to, out, count * gpuc_type_size(to_type));
    return true;
}

size_t gpuc_convert(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    const size_t to_size = gpuc_type_size(to_type), from_size = gpuc_type_size(from_type);
    if (to_type == from_type) {
        if (count) memmove(to, from, count * to_size);
        return count;
    }
    for (size_t at = 0, part; at < count; at += part) {
        char *out = (char *)to + at * to_size;
        const char *in = (const char *)from + at * from_size;
        part = GPUC_MIN(count - at, (size_t)GPUC_MOST_CONVERTED);
        if (part >= 64) part -= part % 64;
        if (part >= 8) {
            const gpuc_float_mode mode = gpuc_os_standard_float_mode();
            const bool converted = gpuc_convert_group(to_type, out, from_type, in, part);
            gpuc_os_restore_float_mode(mode);
            if (converted) continue;
        }
        for (size_t i = 0; i < part; i++)
            if (!gpuc_convert_one(to_type, out + i * to_size, from_type, in + i * from_size)) return at + i;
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

gpuc_order gpuc_number_order(const gpuc_impl_number *a, const gpuc_impl_number *b)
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
    /* Prefer 1000 to 1e+03. */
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
