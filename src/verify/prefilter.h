/* Sorts a block of elements quickly, so that the rule sees few of them. It passes only what the rule passes,
 * and calls wrong only what the rule rejects. What it cannot tell, it leaves open. */
#ifndef GPUC_VERIFY_PREFILTER_H
#define GPUC_VERIFY_PREFILTER_H

#include "src/verify/filter.h"

typedef struct {
    const gpuc_rule *rule;
    gpuc_filter filter;
    size_t block; /* the most elements at a time: a multiple of 64 */
    unsigned char *scratch;

    gpuc_marks open;  /* all that may not pass */
    gpuc_marks wrong; /* some of those, which surely do not */
    bool identical;   /* all passed by having the same bits, which is the only way for a NaN */
} gpuc_prefilter;

/* For a zeroed sieve, and a comparison of `count` elements. */
GPUC_INTERNAL void gpuc_prefilter_start(gpuc_prefilter *prefilter, const gpuc_rule *rule, int64_t count);
GPUC_INTERNAL void gpuc_prefilter_stop(gpuc_prefilter *prefilter);

/* Arrays of elements of up to 16 bytes are padded with zeros to a multiple of 64. `want` may be `got`. Wrong
 * elements are looked for only on request. The floating-point mode must be the standard one. */
GPUC_INTERNAL void gpuc_prefilter_run(gpuc_prefilter *prefilter, const void *got, const void *want,
                                      size_t count, bool find_wrong);

#endif
