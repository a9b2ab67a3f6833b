#include "src/verify/exact.h"
#include "src/base/memory.h"
#include "src/os/bits.h"

#include <float.h>
#include <string.h>

enum { GPUC_EXPONENT_OF_INFINITY = 1 << 20 };

const gpuc_format *gpuc_format_of(gpuc_type type)
{
    static const gpuc_format formats[] = {
        {"bytes", 0, 0, 0, false},
        {"int8_t", 1, 0, 0, true},
        {"uint8_t", 1, 0, 0, false},
        {"int16_t", 2, 0, 0, true},
        {"uint16_t", 2, 0, 0, false},
        {"int32_t", 4, 0, 0, true},
        {"uint32_t", 4, 0, 0, false},
        {"int64_t", 8, 0, 0, true},
        {"uint64_t", 8, 0, 0, false},
        {"gpuc_half", 2, 10, 15, true},
        {"gpuc_bf16", 2, 7, 127, true},
        {"gpuc_e4m3", 1, 3, 7, true},
        {"gpuc_e5m2", 1, 2, 15, true},
        {"float", 4, 23, 127, true},
        {"double", 8, 52, 1023, true},
        {"long double", sizeof(long double), LDBL_MANT_DIG - 1, LDBL_MAX_EXP - 1, true},
    };
    return &formats[type];
}

uint64_t gpuc_infinity_bits(const gpuc_format *format)
{
    if (GPUC_LACKS_INFINITY(format)) return 0x7f;
    return (uint64_t)(2 * format->max_exponent + 1) << format->fraction_bits;
}

uint64_t gpuc_load_bits(const void *element, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, element, size < 8 ? size : 8);
    return bits;
}

gpuc_exact gpuc_exact_scaled(bool negative, uint64_t magnitude, int scale)
{
    const int top = magnitude ? gpuc_highest_bit(magnitude) : 0;
    const gpuc_exact value = {magnitude << (63 - top), 0, scale + top, negative, GPUC_EXACT_FINITE};
    return value;
}

/* Makes a number from a real's fields. The fraction starts at the top bit of high:low. */
static gpuc_exact gpuc_exact_from_fields(bool negative, int biased, int bias, uint64_t high, uint64_t low)
{
    const uint64_t top = UINT64_C(1) << 63;
    gpuc_exact value = {top | high >> 1, high << 63 | low >> 1, biased - bias, negative, GPUC_EXACT_FINITE};
    if (biased > 2 * bias) {
        value.kind = high | low ? GPUC_EXACT_NAN : GPUC_EXACT_INFINITE;
        value.exponent = GPUC_EXPONENT_OF_INFINITY;
    } else if (biased == 0) {
        value = high ? gpuc_exact_scaled(negative, high, -bias - 63)
                     : gpuc_exact_scaled(negative, low, -bias - 127);
        if (high && low) {
            const int shift = 63 - gpuc_highest_bit(high);
            value.high |= low >> 1 >> (63 - shift);
            value.low = low << shift;
        }
    }
    return value;
}

/* Reads a long double: the x87's 80 bits, which store the leading digit, or IEEE's 128 bits. */
static gpuc_exact gpuc_exact_from_extended(const gpuc_format *format, const unsigned char *bytes)
{
    const uint64_t low = gpuc_load_bits(bytes, 8), high = gpuc_load_bits(bytes + 8, format->size - 8);
    const int bias = format->max_exponent;
    if (format->fraction_bits == 63)
        return gpuc_exact_from_fields(high >> 15 & 1, (int)(high & 0x7fff), bias, low << 1, 0);
    return gpuc_exact_from_fields(high >> 63, (int)(high >> 48 & 0x7fff), bias, high << 16 | low >> 48,
                                  low << 16);
}

gpuc_exact gpuc_exact_from(gpuc_type type, const void *element)
{
    const gpuc_format *format = gpuc_format_of(type);
    if (format->size > 8) return gpuc_exact_from_extended(format, (const unsigned char *)element);
    const size_t size = format->size ? format->size : 8; /* a pointer's address has the type bytes */
    const uint64_t bits = gpuc_load_bits(element, size), sign = GPUC_TOP_BIT(size);
    const bool negative = format->is_signed && (bits & sign);
    if (!format->fraction_bits) return gpuc_exact_scaled(negative, negative ? 2 * sign - bits : bits, 0);
    if (GPUC_LACKS_INFINITY(format) && (bits & 0x7f) >= 0x78 && (bits & 0x7f) != 0x7f)
        return gpuc_exact_scaled(negative, 8 + (bits & 7), 5);
    return gpuc_exact_from_fields(negative, (int)((bits & ~sign) >> format->fraction_bits),
                                  format->max_exponent, bits << (64 - format->fraction_bits), 0);
}

/* The magnitude divided by 2^scale, and rounded to an integer. The quotient must be below 2^64. */
static uint64_t gpuc_exact_count(const gpuc_exact *value, int scale, gpuc_rounding rounding)
{
    if (!value->high) return 0;
    const int kept = value->exponent - scale + 1;
    const uint64_t tie = UINT64_C(1) << 63, count = kept > 0 ? value->high >> (64 - kept) : 0;
    const uint64_t rest = kept < 0 ? 1 : kept == 64 ? value->low : value->high << kept | (value->low != 0);
    if (rounding == GPUC_ROUND_NEAREST) return count + (rest > tie || (rest == tie && (count & 1)));
    return count + (rest && rounding == (value->negative ? GPUC_ROUND_DOWN : GPUC_ROUND_UP));
}

uint64_t gpuc_exact_to_real(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding)
{
    const gpuc_format *format = gpuc_format_of(type);
    const int fraction = format->fraction_bits, least = 1 - format->max_exponent;
    const uint64_t sign = value->negative ? GPUC_TOP_BIT(format->size) : 0;
    const uint64_t infinity = gpuc_infinity_bits(format);
    if (value->kind == GPUC_EXACT_NAN)
        return sign | infinity | UINT64_C(1) << (fraction - 1) | value->high << 1 >> (64 - fraction);
    if (!value->high) return sign;
    if (value->exponent <= format->max_exponent + 1) {
        /* The leading digit, and any carry from rounding, add themselves to the exponent field. */
        const int exponent = GPUC_MAX(value->exponent, least);
        const uint64_t bits = ((uint64_t)(exponent - least) << fraction) +
                              gpuc_exact_count(value, exponent - fraction, rounding);
        if (bits < infinity) return sign | bits;
    }
    const bool away = rounding == GPUC_ROUND_NEAREST || value->kind == GPUC_EXACT_INFINITE ||
                      rounding == (value->negative ? GPUC_ROUND_DOWN : GPUC_ROUND_UP);
    return sign | (infinity - !away);
}

double gpuc_exact_to_double(const gpuc_exact *value, gpuc_rounding rounding)
{
    const uint64_t bits = gpuc_exact_to_real(value, GPUC_TYPE_DOUBLE, rounding);
    double result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

bool gpuc_exact_to_integer(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding, uint64_t *bits)
{
    const gpuc_format *format = gpuc_format_of(type);
    *bits = 0;
    if (value->high && value->exponent > 63) return false;
    const uint64_t magnitude = gpuc_exact_count(value, 0, rounding), most = GPUC_LARGEST_INTEGER(format);
    *bits = value->negative ? 0 - magnitude : magnitude;
    if (!magnitude) return !value->high || value->exponent < 0;
    return value->negative ? format->is_signed && magnitude - 1 <= most : magnitude <= most;
}

/* Adds digits * 2^scale as terms of 32 bits, keeping the terms in falling order of scale. */
static void gpuc_exact_add_digits(gpuc_exact_sum *sum, uint64_t digits, int scale, bool negative)
{
    for (; digits; digits >>= 32, scale += 32) {
        const int64_t part = (int64_t)(digits & UINT32_MAX);
        if (!part) continue;
        int at = sum->count++;
        for (; at > 0 && sum->terms[at - 1].scale < scale; at--)
            sum->terms[at] = sum->terms[at - 1];
        sum->terms[at].digits = negative ? -part : part;
        sum->terms[at].scale = scale;
    }
}

void gpuc_exact_add(gpuc_exact_sum *sum, const gpuc_exact *value, bool subtract)
{
    gpuc_exact_add_digits(sum, value->high, value->exponent - 63, value->negative != subtract);
    if (value->low)
        gpuc_exact_add_digits(sum, value->low, value->exponent - 127, value->negative != subtract);
}

void gpuc_exact_add_product(gpuc_exact_sum *sum, const gpuc_exact *a, const gpuc_exact *b)
{
    const uint64_t parts[4] = {b->high >> 32, b->high & UINT32_MAX, b->low >> 32, b->low & UINT32_MAX};
    for (int i = 0; i < (b->low ? 4 : 2); i++) {
        const int scale = a->exponent + b->exponent - 62 - 32 * i;
        gpuc_exact_add_digits(sum, (a->high >> 32) * parts[i], scale, false);
        gpuc_exact_add_digits(sum, (a->high & UINT32_MAX) * parts[i], scale - 32, false);
    }
}

gpuc_exact gpuc_exact_total(const gpuc_exact_sum *sum)
{
    int64_t total = 0;
    int scale = 0;
    for (int i = 0; i < sum->count; i++) {
        if (total) {
            /* The other terms add up to less than 2^37, so they cannot change the sign of 62 bits. */
            const int gap = scale - sum->terms[i].scale;
            if (gpuc_highest_bit((uint64_t)(total < 0 ? -total : total)) + gap > 61) break;
            total *= INT64_C(1) << gap;
        }
        total += sum->terms[i].digits;
        scale = sum->terms[i].scale;
    }
    return gpuc_exact_scaled(total < 0, (uint64_t)(total < 0 ? -total : total), scale);
}

gpuc_exact gpuc_exact_difference(const gpuc_exact *a, const gpuc_exact *b)
{
    gpuc_exact_sum sum;
    sum.count = 0;
    gpuc_exact_add(&sum, a, false);
    gpuc_exact_add(&sum, b, true);
    return gpuc_exact_total(&sum);
}

gpuc_exact gpuc_exact_root(const gpuc_exact *value)
{
    const int odd = value->exponent & 1;
    const uint64_t square = value->high >> !odd;
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 31; bit; bit >>= 1)
        if ((root + bit) * (root + bit) <= square) root += bit;
    return gpuc_exact_scaled(false, root, (value->exponent - odd) / 2 - 31);
}
