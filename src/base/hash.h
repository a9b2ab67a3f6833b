/* Quick, well-mixed hashes that are the same on every platform. Not for secrets. */
#ifndef GPUC_BASE_HASH_H
#define GPUC_BASE_HASH_H

#include "src/os/compiler.h"

/* A bijection in which every input bit reaches every output bit. */
GPUC_INTERNAL uint64_t gpuc_mix(uint64_t bits);
GPUC_INTERNAL uint64_t gpuc_hash_string(uint64_t seed, const char *string);

#endif
