/* Tolerances under which an element's verdict depends on others: gpuc_nmse, gpuc_complex and gpuc_any_order.
 */
#ifndef GPUC_VERIFY_WHOLE_H
#define GPUC_VERIFY_WHOLE_H

#include "src/verify/compare.h"

/* Under gpuc_nmse, one element may be this many times further off than the root of the allowed mean. */
enum { GPUC_NMSE_CAP = 4 };

#define GPUC_NEEDS_WHOLE(tolerance) ((tolerance).kind > GPUC_WITHIN_CLOSE || (tolerance).any_order)

/* Runs a whole comparison, from its beginning to its end. gpuc_comparison_begin must accept the `desc`. */
GPUC_INTERNAL gpuc_comparison_result gpuc_compare_whole(const gpuc_comparison_desc *desc, const void *got,
                                                        const void *want, gpuc_text *report);

#endif
