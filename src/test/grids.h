/* The axes of a grid whose values the runner draws. */
#ifndef GPUC_TEST_GRIDS_H
#define GPUC_TEST_GRIDS_H

#include "include/tests.h"
#include "src/base/compiler.h"

/* A "shape" holds a value for each drawn axis, as the digits of one number. Shape 0 has the least of each. */
typedef struct {
    const char *name;
    int64_t first;
    uint64_t count; /* of its values */
    uint64_t unit;  /* what one more on this axis adds to the shape */
} gpuc_drawn_axis;

/* Gives the test's next drawn axis, or NULL after the last. `*at` starts as 0. */
GPUC_INTERNAL const gpuc_drawn_axis *gpuc_next_drawn_axis(const gpuc_test *test, size_t *at);
GPUC_INTERNAL int64_t gpuc_drawn_value(const gpuc_drawn_axis *axis, uint64_t shape);

#endif
