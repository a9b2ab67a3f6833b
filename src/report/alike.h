/* Finds the failures that repeat an earlier one, so that the console need not print them in full. */
#ifndef GPUC_REPORT_ALIKE_H
#define GPUC_REPORT_ALIKE_H

#include "src/report/results.h"

typedef struct {
    const gpuc_test_result *earlier; /* the failure that it repeats; NULL if it should be shown in full */
    bool is_build_error;
    bool is_summed; /* its grid's or table's sum will count it */
} gpuc_likeness;

/* Takes each result in its turn, once gpuc_take_sum has returned false for it. */
GPUC_INTERNAL gpuc_likeness gpuc_find_likeness(const gpuc_test_result *result);
/* If a grid or table ends before `next`, words one of its sums. False once there are no more. At the end of
 * the run `next` is NULL. */
GPUC_INTERNAL bool gpuc_take_sum(const gpuc_run *run, const gpuc_test_result *next, gpuc_text *sum);

#endif
