/* NaNs in a result that has no expected values from the host. They may be right, or come from a guard or from
 * poison. GPUs drop a NaN's payload, so only a run with numbers in those places can tell. */
#ifndef GPUC_BUFFER_NANS_H
#define GPUC_BUFFER_NANS_H

#include "src/running/rechecks.h"

typedef struct {
    gpuc_index_run found; /* the first, and how many there are */
    uint64_t fingerprint; /* of their places */
} gpuc_nans;

/* Adds the NaNs among `count` reals, of which the first has that index. */
GPUC_INTERNAL void gpuc_find_nans(gpuc_nans *nans, gpuc_element element, const void *reals, int64_t index,
                                  size_t count);
/* For a readback that has otherwise passed: raises rechecks, or tries them. */
GPUC_INTERNAL void gpuc_judge_nans(gpuc_running *test, uint64_t key, const gpuc_nans *nans,
                                   const gpuc_comparison_desc *desc);

#endif
