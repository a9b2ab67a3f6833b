/* gpuc_any_order: finds the expected value that each result stands for. */
#ifndef GPUC_VERIFY_PAIRING_H
#define GPUC_VERIFY_PAIRING_H

#include "src/verify/compare.h"

/* Returns the expected values in an order in which all results pass, if there is one. The caller frees them.
 * NULL if there is no memory. The results stay in place, so reports and rechecks have their true indices. */
GPUC_INTERNAL void *gpuc_pair_up(const gpuc_comparison_desc *desc, const char *got, const char *want);

#endif
