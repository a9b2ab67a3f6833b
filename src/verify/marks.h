/* A bit for each element of a block, and the search that sets such bits. */
#ifndef GPUC_VERIFY_MARKS_H
#define GPUC_VERIFY_MARKS_H

#include "src/base/compiler.h"

enum { GPUC_MOST_MARKS = 16384 };

/* The words mean nothing while the count is 0. */
typedef struct {
    size_t count;
    uint64_t words[GPUC_MOST_MARKS / 64];
} gpuc_marks;

/* Fills a word with copies of the low `size` bytes of `bits`. The size is 1, 2, 4 or 8. */
GPUC_INTERNAL uint64_t gpuc_repeat(uint64_t bits, size_t size);
/* Marks the elements whose bits under `mask` are `bits`, and the structs that repeat those bits throughout.
 * It is fast for a multiple of 64 elements of up to 8 bytes. */
GPUC_INTERNAL void gpuc_mark_matches(const void *elements, size_t size, size_t count, uint64_t mask,
                                     uint64_t bits, gpuc_marks *found);

#endif
