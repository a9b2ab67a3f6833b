#include "src/verify/marks.h"
#include "src/os/vectors.h"
#include "src/verify/exact.h"

#include <string.h>

#ifdef GPUC_HAS_VECTORS
typedef struct {
    const gpuc_u64x4 *elements;
    size_t size, count;
    uint64_t mask, bits;
    gpuc_marks *found;
} gpuc_match_job;

GPUC_BEGIN_OPTIMISED
/* Takes each 64-bit lane as a row of elements, so that one loop serves every size. */
GPUC_VECTOR_LOOP bool gpuc_match_size(const gpuc_match_job *search, size_t size)
{
    const size_t per_lane = 8 / size, top_bit = 8 * size - 1;
    const gpuc_u64x4 zero = {0}, mask = zero + GPUC_REPEAT(search->mask, size);
    const gpuc_u64x4 bits = zero + GPUC_REPEAT(search->bits, size);
    const gpuc_u64x4 top = zero + GPUC_REPEAT(GPUC_TOP_BIT(size), size), *from = search->elements;
    uint64_t *word = search->found->words;
    size_t found = 0;
    for (const uint64_t *end = word + search->count / 64; word < end; word++) {
        gpuc_u64x4 matches[16], some_match = zero, some_differ = zero;
#pragma GCC unroll 4
        for (size_t i = 0; i < 2 * size; i++) {
            __builtin_prefetch((const void *)((uintptr_t)from + GPUC_MOST_MARKS), 0, 2);
            const gpuc_u64x4 difference = (*from++ & mask) ^ bits;
            /* The sum carries into an element's top bit if any of its lower bits is set. */
            const gpuc_u64x4 differ = (((difference & ~top) + ~top) | difference) & top;
            some_differ |= differ;
            some_match |= matches[i] = differ ^ top;
        }
        *word = 0;
        /* Random bytes match so often that a branch would cost more than it saves. */
        if (size > 1 && !GPUC_ANY_LANE(some_match)) continue;
        uint64_t marks = UINT64_MAX;
        if (size == 1 || GPUC_ANY_LANE(some_differ)) {
            gpuc_u64x4 gathered = zero;
#pragma GCC unroll 2
            for (size_t i = 0; i < 2 * size; i++) {
                /* These shifts bring the top bit of element n down to bit n of its lane. */
                gpuc_u64x4 row = matches[i] >> top_bit;
                if (per_lane > 1) row |= row >> top_bit;
                if (per_lane > 2) row |= row >> 2 * top_bit;
                if (per_lane > 4) row |= row >> 4 * top_bit;
                gathered |= (row & ((UINT64_C(1) << per_lane) - 1)) << 4 * i * per_lane;
            }
            marks = gathered[0] | gathered[1] << per_lane | gathered[2] << 2 * per_lane |
                    gathered[3] << 3 * per_lane;
        }
        *word = marks;
        found += (size_t)__builtin_popcountll(marks);
    }
    search->found->count = found;
    return true;
}

/* A constant size lets the compiler unroll the inner loops. */
GPUC_VECTOR_LOOP bool gpuc_match_loop(const gpuc_match_job *search)
{
    if (search->size == 1) return gpuc_match_size(search, 1);
    return search->size == 2 ? gpuc_match_size(search, 2) : gpuc_match_size(search, search->size);
}

GPUC_DISPATCH(gpuc_match_in_vectors, gpuc_match_loop, gpuc_match_job)
GPUC_END_OPTIMISED
#endif

void gpuc_mark_matches(const void *elements, size_t size, size_t count, uint64_t mask, uint64_t bits,
                       gpuc_marks *found)
{
    found->count = 0;
#ifdef GPUC_HAS_VECTORS
    if (size <= 8 && !(size & (size - 1)) && count % 64 == 0) {
        const gpuc_match_job search = {(const gpuc_u64x4 *)elements, size, count, mask, bits, found};
        gpuc_match_in_vectors(&search);
        return;
    }
#endif
    const unsigned char *bytes = (const unsigned char *)elements;
    memset(found->words, 0, (count + 63) / 64 * 8);
    for (size_t i = 0; i < count; i++, bytes += size) {
        if ((*bytes ^ bits) & mask & 0xff || (gpuc_load_bits(bytes, size) & mask) != bits) continue;
        if (size > 8 && memcmp(bytes, bytes + 8, size - 8) != 0) continue;
        found->words[i / 64] |= UINT64_C(1) << i % 64;
        found->count++;
    }
}
