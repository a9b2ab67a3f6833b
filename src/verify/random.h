/* Seeded input. An element depends only on the stream and its index, on every platform. */
#ifndef GPUC_VERIFY_RANDOM_H
#define GPUC_VERIFY_RANDOM_H

#include "include/types.h"
#include "src/base/text.h"

typedef struct {
    gpuc_type type; /* not bytes */
    uint64_t stream;
    gpuc_impl_number low, high; /* inclusive */
} gpuc_uniform;

/* False, with the reason, if a bound is not finite or out of the type's range, or no value lies between. */
GPUC_INTERNAL bool gpuc_uniform_check(const gpuc_uniform *uniform, gpuc_text *why);
/* Writes elements first .. first + count - 1. */
GPUC_INTERNAL void gpuc_uniform_fill(const gpuc_uniform *uniform, int64_t first, size_t count, void *to);

/* The same generator also exists as the kernel draw(to, first, count, terms), for any launch range. */
typedef struct {
    uint64_t state, first, span;
    int64_t scale;
} gpuc_draw_terms;

GPUC_INTERNAL const char *gpuc_draw_source(void);
/* The build option that makes T an unsigned integer of this type's size. NULL unless it is an integer. */
GPUC_INTERNAL const char *gpuc_integer_option(gpuc_type type);
/* Returns the options for the kernel's build, or NULL if the kernel could give other bits than the host. */
GPUC_INTERNAL const char *gpuc_uniform_terms(const gpuc_uniform *uniform, gpuc_draw_terms *terms);

#endif
