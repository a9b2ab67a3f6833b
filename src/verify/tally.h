/* A comparison under way, and how its mismatches are added to its findings. */
#ifndef GPUC_VERIFY_TALLY_H
#define GPUC_VERIFY_TALLY_H

#include "src/verify/findings.h"
#include "src/verify/picture.h"
#include "src/verify/poison.h"
#include "src/verify/prefilter.h"

/* The exact rule judges at least this many mismatches before the prefilter may count any in bulk. So no check
 * fails on the prefilter's word alone. */
enum { GPUC_MISMATCHES_STUDIED = 64 };

/* Bits of a set of sides. */
enum { GPUC_IN_GOT = 1, GPUC_IN_WANT = 2 };

/* One side of a comparison: the result, or the expected values. */
typedef struct {
    gpuc_element element;
    bool searched; /* for poison */
    gpuc_poison poison;
    const unsigned char *block;
    gpuc_marks poisoned;
    unsigned char padded[64 * 16]; /* a copy of a short block */
} gpuc_side;

struct gpuc_comparison {
    gpuc_comparison_desc desc;
    gpuc_rule rule;
    gpuc_prefilter prefilter;
    gpuc_findings findings; /* its `fed` is where the block starts */
    gpuc_picture *picture;  /* NULL until the first mismatch */
    gpuc_side sides[2];
    size_t count; /* in the block */

    gpuc_sample worst_poisoned; /* the worst of the short integers that hold poison, in case that is chance */
    size_t next_suspect;        /* in a later run, the first listed run that has not been passed */
    bool goes_by_checksum;      /* this is a later run, and the list of suspects is full */
    uint64_t checksum;
};

#define GPUC_SIDE_AT(side, i) ((side)->block + (i) * (side)->element.size)
/* Two arguments: the result and the expected value. */
#define GPUC_PAIR_AT(comparison, i) \
    GPUC_SIDE_AT((comparison)->sides, i), GPUC_SIDE_AT((comparison)->sides + 1, i)
/* A wrong integer of 8 or 16 bits often equals its poison by chance. */
#define GPUC_IS_SHORT_INTEGER(type) ((type) >= GPUC_TYPE_I8 && (type) <= GPUC_TYPE_U16)

/* Adds elements first .. end - 1, which hold poison on the `sides`. */
GPUC_INTERNAL void gpuc_note_unwritten(gpuc_comparison *comparison, unsigned sides, int64_t first,
                                       int64_t end);
/* Adds the block's element i. `poisoned` is the set of sides that hold poison, or a NaN made from it. */
GPUC_INTERNAL void gpuc_note_mismatch(gpuc_comparison *comparison, size_t i, unsigned poisoned);
/* Adds all the elements that the prefilter found wrong. */
GPUC_INTERNAL void gpuc_note_wrong(gpuc_comparison *comparison);
GPUC_INTERNAL void gpuc_finish_tally(gpuc_comparison *comparison);

#endif
