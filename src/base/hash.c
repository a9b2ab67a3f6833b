#include "src/base/hash.h"

/* The constants are those of SplitMix64 (Steele, Lea and Flood). */
uint64_t gpuc_mix(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

uint64_t gpuc_hash_string(uint64_t seed, const char *string)
{
    uint64_t hash = gpuc_mix(seed);
    for (; *string; string++)
        hash = gpuc_mix(hash ^ (unsigned char)*string);
    return hash;
}
