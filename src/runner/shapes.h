/* Which sizes to draw, and which smaller ones to try after a failure. */
#ifndef GPUC_RUNNER_SHAPES_H
#define GPUC_RUNNER_SHAPES_H

#include "src/base/memory.h"
#include "src/test/grids.h"

/* An axis, with the bounds that --sizes leaves it. */
typedef struct {
    const gpuc_drawn_axis *axis;
    int64_t low, high;
} gpuc_size_range;

typedef GPUC_LIST(gpuc_size_range) gpuc_size_ranges;

enum { GPUC_LARGEST_DRAW = 1, GPUC_SHRINKING_STEPS = 16 + 4 * 31 + 32 };

/* Draw 0 has the least sizes, and GPUC_LARGEST_DRAW the largest. Two draws may give one shape. */
GPUC_INTERNAL uint64_t gpuc_draw_shape(const gpuc_size_ranges *ranges, uint64_t seed, uint64_t draw);
/* Gives the shape with this axis lowered, or unchanged if the step finds no lower size. The last step lowers
 * the axis by one. */
GPUC_INTERNAL uint64_t gpuc_lower_shape(const gpuc_size_range *range, uint64_t shape, uint32_t step);

#endif
