/* What lies around a buffer and between its rows, so that a stray write shows.
 *
 * Two buffers' guards differ in every element, so copying one overrun onto another shows too. Around reals
 * they are signalling NaNs: any arithmetic changes one, and a stray read spreads to the result. */
#ifndef GPUC_VERIFY_GUARD_H
#define GPUC_VERIFY_GUARD_H

#include "include/types.h"
#include "src/base/compiler.h"

typedef struct {
    gpuc_type type;
    uint32_t phase; /* consecutive numbers give different patterns */
    bool is_plain;  /* it has no pattern, and is `byte` throughout */
    uint8_t byte;
} gpuc_guard;

/* Repeated, this byte is a finite number near the type's greatest or least. For a struct it is one in a float
 * or a double, and has the same sign in a signed integer. */
GPUC_INTERNAL uint8_t gpuc_extreme_byte(gpuc_type type, bool greatest);

/* `offset` is in bytes from the buffer's first element, and negative before it. */
GPUC_INTERNAL void gpuc_guard_fill(gpuc_guard guard, int64_t offset, void *to, size_t bytes);

typedef struct {
    int64_t bytes;       /* how many changed */
    int64_t first, last; /* their offsets */
} gpuc_guard_damage;

/* Adds the changed bytes to `damage`. Call it with ascending offsets. */
GPUC_INTERNAL void gpuc_guard_inspect(gpuc_guard guard, int64_t offset, const void *found, size_t bytes,
                                      gpuc_guard_damage *damage);

#endif
