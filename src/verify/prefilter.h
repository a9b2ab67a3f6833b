/* Runs the filter on a block of elements in the host's vectors, so that the exact rule sees few of them. */
#ifndef GPUC_VERIFY_PREFILTER_H
#define GPUC_VERIFY_PREFILTER_H

#include "src/verify/filter.h"
#include "src/verify/marks.h"

typedef struct {
    gpuc_rule rule;
    bool narrows; /* the expected values are long doubles, and `rule` is for the doubles beside them */
    gpuc_filter filter;
    size_t block;           /* the most elements at a time: a multiple of 64 */
    unsigned char *scratch; /* for the sides in the lane type; the caller frees it */
    bool seeks_wrong;       /* the caller sets this to have `wrong` filled in */
    uint64_t record;        /* and this to the largest `worst` that it has dealt with */

    /* The rest is about the last block. */
    gpuc_marks uncleared; /* the elements that may fail */
    gpuc_marks wrong;     /* some of those, which surely fail */
    bool identical; /* all passed by having the same bits, which is the only way that a NaN passes here */
    bool has_wrong_nan;
    uint64_t worst;  /* grows with the largest error among the wrong elements */
    size_t worst_at; /* that element, if `worst` is above the record */
} gpuc_prefilter;

/* For a zeroed prefilter, and a comparison of `count` elements. */
GPUC_INTERNAL void gpuc_prefilter_start(gpuc_prefilter *prefilter, const gpuc_rule *rule, int64_t count);
/* Arrays of numbers must be padded with zeros to a multiple of 64, and the floating-point mode must be the
 * standard one. `want` may be `got`. */
GPUC_INTERNAL void gpuc_prefilter_run(gpuc_prefilter *prefilter, const void *got, const void *want,
                                      size_t count);

#endif
