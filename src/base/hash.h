/* Quick, well-mixed hashes that are the same on every platform. Not for secrets. */
#ifndef GPUC_BASE_HASH_H
#define GPUC_BASE_HASH_H

#include "src/base/compiler.h"

/* The two halves of SplitMix64 (Steele, Lea and Flood), as text that OpenCL C can take too. */
#define GPUC_MIX_STEP 0x9e3779b97f4a7c15U
#define GPUC_STIR(bits)                               \
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U; \
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU; \
    bits ^= bits >> 31

/* A bijection in which every input bit reaches every output bit. */
GPUC_INTERNAL uint64_t gpuc_mix(uint64_t bits);
GPUC_INTERNAL uint64_t gpuc_hash_string(uint64_t seed, const char *string);

/* A hash of 128 bits, long enough that equal digests mean equal inputs. Starts zeroed. */
typedef struct {
    uint64_t low, high;
} gpuc_digest;

/* The digest also depends on where one piece ends and the next begins. */
GPUC_INTERNAL void gpuc_digest_add(gpuc_digest *digest, const void *bytes, size_t size);
GPUC_INTERNAL void gpuc_digest_put(gpuc_digest *digest, const char *string);
/* Adds a member to a set. The order of the members does not matter. */
GPUC_INTERNAL void gpuc_digest_join(gpuc_digest *set, gpuc_digest member);
GPUC_INTERNAL bool gpuc_digest_equal(gpuc_digest a, gpuc_digest b);

#endif
