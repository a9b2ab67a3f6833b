/* A bit for each element of a block, and the search that sets such bits. */
#ifndef GPUC_VERIFY_MARKS_H
#define GPUC_VERIFY_MARKS_H

#include "src/base/compiler.h"

enum { GPUC_MOST_MARKS = 16384 };

/* While the count is 0 the words may hold anything, so read them through GPUC_MARKS_WORD. */
typedef struct {
    size_t count;
    uint64_t words[GPUC_MOST_MARKS / 64];
} gpuc_marks;
#define GPUC_MARKS_WORD(marks, word) ((marks)->count ? (marks)->words[word] : 0)

#define GPUC_LOW_BYTES(size) (UINT64_MAX >> (64 - 8 * (size)))
/* Fills a word with copies of the low `size` bytes of `bits`. The size is 1, 2, 4 or 8. */
#define GPUC_REPEAT(bits, size) (((bits)&GPUC_LOW_BYTES(size)) * (UINT64_MAX / GPUC_LOW_BYTES(size)))
/* Marks the elements whose bits under `mask` are `bits`. A larger struct must repeat them every 8 bytes.
 * It is fast for a multiple of 64 elements of up to 8 bytes. */
GPUC_INTERNAL void gpuc_mark_matches(const void *elements, size_t size, size_t count, uint64_t mask,
                                     uint64_t bits, gpuc_marks *found);

#endif
