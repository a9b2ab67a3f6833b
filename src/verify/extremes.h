/* Finds a tolerance that is too wide for its expected values, from the least and the greatest of them. */
#ifndef GPUC_VERIFY_EXTREMES_H
#define GPUC_VERIFY_EXTREMES_H

#include "src/verify/compare.h"
#include "src/verify/rule.h"

/* It starts zeroed. */
typedef struct {
    bool any;       /* some values have been added */
    bool ruled_out; /* no constant would pass for them all */
    double least, most;
    double first, sum, squares; /* for gpuc_nmse: the sums are of distances from the first value */
} gpuc_extremes;

/* Takes expected values in any order. The comparison is one that gpuc_comparison_begin accepts. */
GPUC_INTERNAL void gpuc_extremes_add(gpuc_extremes *extremes, const gpuc_comparison_desc *desc,
                                     const void *want, size_t count);
/* A note if zeros, or another constant, would pass for values that they do not equal; or NULL. */
GPUC_INTERNAL const char *gpuc_extremes_note(const gpuc_extremes *extremes, const gpuc_comparison_desc *desc);

#endif
