/* What a new buffer holds, so that an element that nothing wrote can be told from a result. */
#ifndef GPUC_VERIFY_POISON_H
#define GPUC_VERIFY_POISON_H

#include "include/types.h"
#include "src/base/compiler.h"

/* Poison is these four bytes, repeated from the buffer's start, so a device can fill it in. For the real
 * types each element is a signalling NaN. A test's second run uses the flipped one. */
GPUC_INTERNAL uint32_t gpuc_poison_pattern(gpuc_type type, bool flipped);
/* `to` is at the start of an element. */
GPUC_INTERNAL void gpuc_poison_fill(gpuc_type type, bool flipped, void *to, size_t bytes);

/* An element holds poison, or a NaN that arithmetic made of it, if its bits under `mask` are `bits`. For a
 * struct they stand for each eight of its bytes. */
typedef struct {
    uint64_t bits, mask;
    uint64_t untouched; /* as it was filled in */
} gpuc_poison;

GPUC_INTERNAL gpuc_poison gpuc_poison_of(gpuc_element element, bool flipped);

#endif
