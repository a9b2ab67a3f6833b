/* Sorts a block of elements quickly, so that the rule sees few of them. It passes only what the rule passes,
 * and calls wrong only what the rule rejects. What it cannot tell, it leaves open. */
#ifndef GPUC_VERIFY_SIEVE_H
#define GPUC_VERIFY_SIEVE_H

#include "src/os/lanes.h"
#include "src/verify/rule.h"

typedef struct {
    const gpuc_rule *rule;
    bool has_lanes;
    gpuc_type lane_type; /* bytes, if there is no filter */
    size_t lane_size;
    gpuc_type fed_as[2]; /* what the filter loads its lanes from, on each side */
    size_t block;        /* the most elements at a time: a multiple of 64 */
    bool can_find_wrong;
    gpuc_lanes_filter filter;
    unsigned char *scratch;

    gpuc_marks open;  /* all that may not pass */
    gpuc_marks wrong; /* some of those, which surely do not */
    bool identical;   /* all passed by having the same bits, which is the only way for a NaN */
} gpuc_sieve;

/* Only works out the filter, which needs no lanes. */
GPUC_INTERNAL void gpuc_sieve_set_terms(gpuc_sieve *sieve, const gpuc_rule *rule);
/* For a zeroed sieve, and a comparison of `count` elements. */
GPUC_INTERNAL void gpuc_sieve_start(gpuc_sieve *sieve, const gpuc_rule *rule, int64_t count);
GPUC_INTERNAL void gpuc_sieve_stop(gpuc_sieve *sieve);

/* Arrays of elements of up to 16 bytes are padded with zeros to a multiple of 64. `want` may be `got`. Wrong
 * elements are looked for only on request. */
GPUC_INTERNAL void gpuc_sieve_run(gpuc_sieve *sieve, const void *got, const void *want, size_t count,
                                  bool find_wrong);
/* Grows with the largest error among the wrong elements. */
GPUC_INTERNAL uint64_t gpuc_sieve_worst(const gpuc_sieve *sieve);
/* Marks the elements whose bits under `mask` are `bits`, and the structs that repeat them throughout. */
GPUC_INTERNAL void gpuc_sieve_find(const gpuc_sieve *sieve, gpuc_element element, const void *elements,
                                   size_t count, uint64_t mask, uint64_t bits, gpuc_marks *found);

#endif
