/* A comparison under way, and how its mismatches are added to its findings. */
#ifndef GPUC_VERIFY_TALLY_H
#define GPUC_VERIFY_TALLY_H

#include "src/verify/findings.h"
#include "src/verify/picture.h"
#include "src/verify/poison.h"
#include "src/verify/prefilter.h"
#include "src/verify/suspects.h"

/* The rule itself sees this many mismatches, so no verdict rests on the sieve calling something wrong. */
enum { GPUC_MISMATCHES_STUDIED = 64 };

/* The result, or the expected values. */
typedef struct {
    gpuc_element element;
    bool searched; /* for poison */
    gpuc_poison poison;
    const unsigned char *block;
    gpuc_marks poisoned;
    unsigned char padded[64 * 16]; /* a copy of a short block */
    unsigned char *worst_block;    /* a copy of the block in which the sieve found the largest error */
} gpuc_side;

struct gpuc_comparison {
    gpuc_comparison_desc desc;
    gpuc_rule rule;
    gpuc_prefilter prefilter;
    gpuc_suspicion suspicion;
    gpuc_findings findings; /* its `fed` is where the block starts */
    gpuc_picture *picture;  /* NULL until the first mismatch */
    gpuc_side sides[2];
    size_t count; /* in the block */

    gpuc_sample worst_poisoned; /* among short integers */
    uint64_t worst_rank;
    int64_t worst_start;
    size_t worst_count;
    gpuc_marks worst_marks;
};

#define GPUC_SIDE_AT(side, i) ((side)->block + (i) * (side)->element.size)

/* Adds elements first .. end - 1, which hold poison on the `sides`. */
GPUC_INTERNAL void gpuc_note_unwritten(gpuc_comparison *comparison, unsigned sides, int64_t first,
                                       int64_t end);
/* Among many wrong ones, some equal poison by chance. */
GPUC_INTERNAL bool gpuc_is_short_integer(gpuc_element element);
/* `poisoned` has a bit for each side that holds poison, or a NaN made of it. */
GPUC_INTERNAL void gpuc_note_mismatch(gpuc_comparison *comparison, size_t i, unsigned poisoned);
/* Counts at once all that the sieve found wrong. */
GPUC_INTERNAL void gpuc_note_wrong(gpuc_comparison *comparison);
GPUC_INTERNAL void gpuc_finish_tally(gpuc_comparison *comparison);

#endif
