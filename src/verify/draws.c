#include "src/verify/draws.h"
#include "src/base/hash.h"
#include "src/base/memory.h"
#include "src/os/bits.h"
#include "src/verify/exact.h"

/* Whether square <= -4 ln(u / 2^32), for a square with 24 bits of fraction. */
static bool gpuc_under_bell(uint64_t square, uint64_t u)
{
    /* Tangents settle five cases in six: 5 - 4 e^(1/4) u from below, and 4 e^-1.35 / u + 1.4 from above. */
    if (square + (u * 336601 >> 24) <= 5 << 24) return true;
    if (square >= (UINT64_C(17397400) << 32) / u + 23488103) return false;
    /* Each squaring gives the next bit of the logarithm to base 2. */
    uint64_t logarithm = (uint64_t)gpuc_highest_bit(u), digits = u << 31 >> logarithm;
    for (int bit = 0; bit < 24; bit++) {
        digits = digits * digits >> 31;
        logarithm = 2 * logarithm + (digits >> 32);
        digits >>= digits >> 32;
    }
    return square <= ((UINT64_C(32) << 24) - logarithm) * 46516320 >> 24; /* 4 ln 2 */
}

/* Kinderman and Monahan's ratio of uniforms, in integers, so that no libm or compiler flag changes it. */
GPUC_ROUNDS_ONCE double gpuc_draw_normal(uint64_t key, double mean, double deviation)
{
    for (;;) {
        key = gpuc_mix(key);
        const uint64_t u = (key >> 32) + 1, v = (key & INT32_MAX) * 3684067834U >> 31; /* up to sqrt(2 / e) */
        const uint64_t ratio = (v << 28) / u;
        if (ratio >> 32 || !gpuc_under_bell(ratio * ratio >> 32, u)) continue;
        const int64_t fine = (int64_t)(ratio << 21 | gpuc_mix(~key) >> 43);
        const volatile double standard = (double)(key >> 31 & 1 ? -fine : fine) * 0x1p-49;
        const volatile double scaled = standard * deviation;
        return mean + scaled;
    }
}

uint64_t gpuc_draw_edge(uint64_t key, gpuc_type type)
{
    const gpuc_format *format = gpuc_format_of(type);
    const uint64_t choice = gpuc_mix(key), any = gpuc_mix(choice), beside = (choice >> 8) % 3 - 1;
    const uint64_t top = GPUC_TOP_BIT(format->size), negative = choice >> 63;
    if (!format->fraction_bits) {
        const uint64_t power = UINT64_C(1) << any % (8 * format->size);
        const uint64_t integers[] = {0, 1, top, top - 1, power + beside, power + beside, any % 16, any};
        const uint64_t bits = integers[choice % 8];
        return negative && choice % 8 != 3 ? 0 - bits : bits;
    }
    const uint64_t normal = UINT64_C(1) << format->fraction_bits, infinity = gpuc_infinity_bits(format);
    const uint64_t one = (uint64_t)format->max_exponent * normal, finite = any % infinity;
    const uint64_t power = GPUC_MAX(finite / normal, 1) * normal,
                   usual = one - 4 * normal + any % (8 * normal);
    /* clang-format off */
    const uint64_t reals[] = {
        0, 0, 1, any % normal, normal + beside, one + beside, power + beside, power + beside,
        infinity - 1, infinity, infinity | normal / 2, finite, finite, usual, usual, usual};
    /* clang-format on */
    const uint64_t bits = reals[choice % 16];
    return bits == 0x7f && format->size == 1 ? bits : bits | negative * top;
}
