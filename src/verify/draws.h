/* Seeded input that is not uniform. As there, an element depends only on the stream and its index. */
#ifndef GPUC_VERIFY_DRAWS_H
#define GPUC_VERIFY_DRAWS_H

#include "include/types.h"
#include "src/base/compiler.h"

/* Each takes a number that is the element's own, and may be any. */
GPUC_INTERNAL double gpuc_draw_normal(uint64_t key, double mean, double deviation);
/* The bits of a number that kernels are apt to get wrong. Never poison. */
GPUC_INTERNAL uint64_t gpuc_draw_edge(uint64_t key, gpuc_type type);

#endif
