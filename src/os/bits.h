/* Operations on 64-bit words that C lacks. A word in which a bit is looked for must not be 0. */
#ifndef GPUC_OS_BITS_H
#define GPUC_OS_BITS_H

#include "src/base/compiler.h"

#ifdef GPUC_IMPL_MSVC
static inline int gpuc_highest_bit(uint64_t word)
{
    int at = 0;
    for (int step = 32; step; step /= 2)
        if (word >> (at + step)) at += step;
    return at;
}
#define gpuc_lowest_bit(word) gpuc_highest_bit((word) & (0 - (word)))
#else
#define gpuc_highest_bit(word) (63 - __builtin_clzll(word))
#define gpuc_lowest_bit(word) __builtin_ctzll(word)
#endif

/* The upper 64 bits of a product. */
#ifdef __SIZEOF_INT128__
#define gpuc_high_product(a, b) ((uint64_t)(GPUC_IMPL_EXTENSION(unsigned __int128)(a) * (b) >> 64))
#else
static inline uint64_t gpuc_high_product(uint64_t a, uint64_t b)
{
    const uint64_t middle = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) +
           (((a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX)) >> 32);
}
#endif

#endif
