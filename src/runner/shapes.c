#include "src/runner/shapes.h"
#include "src/base/hash.h"

/* One round of draws takes each axis past every edge up to 2^29. The count is prime, so that any stride
 * visits all the edges. */
enum { GPUC_EDGES = 89 };

/* Each power of two, between its neighbours: 0 1 2, 1 2 3, 3 4 5, 7 8 9 and so on. */
static int64_t gpuc_edge_size(uint64_t index)
{
    return (INT64_C(1) << index / 3) + (int64_t)(index % 3) - 1;
}

static int64_t gpuc_prime_at_most(int64_t size)
{
    for (int64_t divisor = 2; divisor * divisor <= size; divisor++) {
        if (size % divisor) continue;
        size--;
        divisor = 1;
    }
    return size;
}

/* Takes a choice below `count` out of random bits. */
static int64_t gpuc_pick(uint64_t *bits, int64_t count)
{
    *bits = gpuc_mix(*bits);
    return (int64_t)(*bits % (uint64_t)count);
}

/* The result may lie outside the range. `before` is the size on the axis before this one. */
static int64_t gpuc_random_size(const gpuc_size_range *range, uint64_t *bits, int64_t before)
{
    /* A third are spread evenly over the orders of magnitude, and the rest over the range. */
    int64_t count = range->high - range->low + 1, digits = 1;
    while (count >> digits)
        digits++;
    const int64_t shift = gpuc_pick(bits, 3) ? 0 : gpuc_pick(bits, digits);
    count = GPUC_MAX(count >> shift, 1);
    const int64_t size = range->low + gpuc_pick(bits, count), parts = INT64_C(4) << gpuc_pick(bits, 4);
    int64_t tile = 1;
    while (tile * parts <= size)
        tile *= 2;
    switch (gpuc_pick(bits, 10)) {
    case 0: return gpuc_prime_at_most(size);
    case 1: return gpuc_pick(bits, 2) ? range->low + gpuc_pick(bits, 2) : range->high - gpuc_pick(bits, 2);
    case 2: return before;
    case 3:
    case 4:
    case 5: return size / tile * tile;
    case 6: return size / tile * tile + (gpuc_pick(bits, 2) ? 1 : -1);
    default: return size;
    }
}

uint64_t gpuc_draw_shape(const gpuc_size_ranges *ranges, uint64_t seed, uint64_t draw)
{
    uint64_t shape = 0;
    int64_t before = INT64_MIN;
    for (size_t i = 0; i < ranges->count; i++) {
        const gpuc_size_range *range = &ranges->items[i];
        const uint64_t corners = 2 + 2 * (uint64_t)ranges->count, round = (draw - corners) / GPUC_EDGES;
        /* Each round gives an axis its edges in a new order, so they meet other sizes on the other axes. */
        const uint64_t own = gpuc_hash_string(seed + round, range->axis->name);
        const uint64_t stride = 1 + own % (GPUC_EDGES - 1);
        uint64_t bits = own + draw;
        int64_t size = gpuc_edge_size(((own >> 32) + draw * stride) % GPUC_EDGES);
        /* The corners come first: all axes at one bound, and then each alone at the other. */
        if (draw < corners) size = (draw % 2 == 1) != (draw / 2 == i + 1) ? range->high : range->low;
        while (size < range->low || size > range->high)
            size = gpuc_random_size(range, &bits, before);
        shape += (uint64_t)(size - range->axis->first) * range->axis->unit;
        before = size;
    }
    return shape;
}

/* A failure can be slow, as a time-out is. So the first steps try sizes upwards from the least, and few of
 * them fail. The last 32 steps subtract ever smaller powers of two. That finds a limit exactly, and unlike
 * halving it keeps the remainder on which a wrong tail or a skip depends. */
uint64_t gpuc_lower_shape(const gpuc_size_range *range, uint64_t shape, uint32_t step)
{
    const int64_t size = gpuc_drawn_value(range->axis, shape);
    int64_t lower = range->low + step;
    if (step >= GPUC_SHRINKING_STEPS - 32) {
        lower = size - (INT64_C(1) << (GPUC_SHRINKING_STEPS - 1 - step));
    } else if (step >= 16) {
        const int64_t power = INT64_C(1) << (step - 16) / 4;
        lower = power + (step % 4 == 3 ? size % power : (int64_t)(step % 4) - 1);
    }
    return lower < range->low || lower >= size ? shape : shape - (uint64_t)(size - lower) * range->axis->unit;
}
