/* What a comparison learns of its mismatches, and the report that is made of it. */
#ifndef GPUC_VERIFY_FINDINGS_H
#define GPUC_VERIFY_FINDINGS_H

#include "src/verify/compare.h"
#include "src/verify/rule.h"

/* A mismatch that the report shows. */
typedef struct {
    int64_t index;
    double error;
    size_t offset; /* a struct is kept from its first wrong byte */
    unsigned char got[16], want[16];
} gpuc_sample;

/* Elements that hold poison. Only the first few runs are kept. */
typedef struct {
    int64_t count, run_count;
    int64_t end; /* of the last run */
    gpuc_index_run runs[4];
} gpuc_holes;

typedef struct {
    gpuc_comparison_result result;
    int64_t fed; /* how many elements have been compared */

    int64_t last;   /* the index of the last mismatch */
    int64_t stride; /* divides every mismatch's distance from the first */
    gpuc_sample first;
    gpuc_sample worst; /* of those that are not poison; its index is negative while there is none */

    gpuc_holes holes[2];    /* in the result, and in the expected values */
    int64_t made_of_poison; /* NaNs that arithmetic made from poison */
    bool suspects_changed;  /* there were too many to list, and their checksum differs from the first run's */

    bool some_not_zero;
    /* Of the first mismatches: how many have a neighbour before [0] or after [1] them, and how many of those
     * match the neighbour's expected value. */
    int64_t neighbours[2], shifted[2];
} gpuc_findings;

GPUC_INTERNAL void gpuc_findings_report(gpuc_findings *findings, const gpuc_comparison_desc *desc,
                                        const gpuc_rule *rule, gpuc_text *report);

/* Rounds to three significant decimal digits. */
GPUC_INTERNAL double gpuc_three_digits(double value);

#endif
