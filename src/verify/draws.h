/* Seeded input that is not uniform. A value depends only on its key, on every platform. */
#ifndef GPUC_VERIFY_DRAWS_H
#define GPUC_VERIFY_DRAWS_H

#include "include/types.h"
#include "src/base/compiler.h"

/* The key is any number that differs from element to element. */
GPUC_INTERNAL double gpuc_draw_normal(uint64_t key, double mean, double deviation);
/* The bits of a number that kernels are apt to get wrong. Never poison. */
GPUC_INTERNAL uint64_t gpuc_draw_edge(uint64_t key, gpuc_type type);

#endif
