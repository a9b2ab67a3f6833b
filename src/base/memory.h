/* The harness's own bookkeeping memory. Running out of it aborts, which the supervisor reports as a crash.
 * Sizes that a user chose go through malloc instead, so that a refusal is an ordinary failure. */
#ifndef GPUC_BASE_MEMORY_H
#define GPUC_BASE_MEMORY_H

#include "src/base/compiler.h"

/* Zeroed; release it with free. */
GPUC_INTERNAL void *gpuc_allocate(size_t count, size_t size);
#define GPUC_NEW(type, count) ((type *)gpuc_allocate(count, sizeof(type)))

/* A copy with a NUL after it. */
GPUC_INTERNAL char *gpuc_copy_bytes(const void *bytes, size_t size);
GPUC_INTERNAL char *gpuc_copy_string(const char *string);

/* Makes room for `needed` items, at least doubling. New items are zeroed. */
GPUC_INTERNAL void *gpuc_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array that starts zeroed. GPUC_PUSH gives a pointer to one more item, at the end. */
#define GPUC_LIST(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define GPUC_PUSH(type, list)                                                                             \
    ((list).items = (type *)gpuc_reserve((list).items, &(list).capacity, (list).count + 1, sizeof(type)), \
     &(list).items[(list).count++])

/* Takes items out of a list, and keeps the order of the rest. */
#define GPUC_REMOVE(type, list, first, removed) \
    gpuc_remove((list).items, &(list).count, first, removed, sizeof(type))
GPUC_INTERNAL void gpuc_remove(void *items, size_t *count, size_t first, size_t removed, size_t size);

/* The least power of two that is at least `size`. */
GPUC_INTERNAL size_t gpuc_power_of_two_above(size_t size);

#define GPUC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GPUC_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
