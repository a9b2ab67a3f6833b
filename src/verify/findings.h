/* What a comparison learns of its mismatches, and the report that is made of it. */
#ifndef GPUC_VERIFY_FINDINGS_H
#define GPUC_VERIFY_FINDINGS_H

#include "src/verify/compare.h"
#include "src/verify/rule.h"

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
    int64_t fed;

    int64_t last;
    int64_t stride; /* divides every mismatch's distance from the first */
    gpuc_sample first;
    gpuc_sample worst; /* of those that are not poison; its index is negative while there is none */

    gpuc_holes holes[2];    /* in the result, and in the expected values */
    int64_t made_of_poison; /* NaNs that arithmetic made of it */
    bool unsure_past_cap;   /* the suspects that could not be listed changed between the runs */

    bool some_not_zero;
    /* Of the first mismatches: how many had a neighbour before and after, and matched its expected value. */
    int64_t neighbours[2], shifted[2];
} gpuc_findings;

GPUC_INTERNAL void gpuc_findings_report(gpuc_findings *findings, const gpuc_comparison_desc *desc,
                                        const gpuc_rule *rule, gpuc_text *report);

GPUC_INTERNAL double gpuc_three_digits(double value);

#endif
