/* NaNs in a result that has no expected values from the host. They may be right, or come from a guard or from
 * poison. GPUs drop a NaN's payload, so only a run with numbers in those places can tell. */
#ifndef GPUC_API_NANS_H
#define GPUC_API_NANS_H

#include "src/api/doubts.h"

/* In every real type, this byte repeated is a small positive number, which most functions take. */
enum { GPUC_NUMBER_BYTE = 0x3b };

typedef struct {
    gpuc_index_run found; /* the first, and how many there are */
    uint64_t fingerprint;
} gpuc_nans;

/* Whether, in this run, the guards and poison of reals are numbers. */
GPUC_INTERNAL bool gpuc_runs_without_nans(const gpuc_running *test);
/* Adds those among `count` reals, of which the first has that index. */
GPUC_INTERNAL void gpuc_find_nans(gpuc_nans *nans, gpuc_element element, const void *reals, int64_t index,
                                  size_t count);
/* For a look that has otherwise passed. */
GPUC_INTERNAL void gpuc_judge_nans(gpuc_running *test, uint64_t key, const gpuc_nans *nans,
                                   const gpuc_comparison_desc *desc);

#endif
