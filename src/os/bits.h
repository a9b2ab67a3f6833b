/* Finding bits in a word, which must not be 0. */
#ifndef GPUC_OS_BITS_H
#define GPUC_OS_BITS_H

#include "src/os/compiler.h"

#ifdef GPUC_MSVC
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

#endif
