/* The exact rule: whether one element matches its expected value. It knows nothing of poison. */
#ifndef GPUC_VERIFY_RULE_H
#define GPUC_VERIFY_RULE_H

#include "src/base/text.h"
#include "src/verify/exact.h"

typedef struct {
    gpuc_element got, want;
    gpuc_tolerance_kind kind;
    gpuc_exact ulp, rel, abs; /* 0 where the kind has no such part */
    bool ulp_away_from_zero;
    bool in_pairs; /* for gpuc_complex. The margins are halved, so a pair passes if both its parts do */
} gpuc_rule;

/* Why the tolerance checks nothing, whatever the values; or NULL. */
GPUC_INTERNAL const char *gpuc_tolerance_flaw(const gpuc_tolerance *tolerance);
/* False, with the reason, if the types and the tolerance do not go together. */
GPUC_INTERNAL bool gpuc_rule_make(gpuc_rule *rule, gpuc_element got, gpuc_element want,
                                  const gpuc_tolerance *tolerance, gpuc_text *why);
/* An ulp is 2 to this power. As OpenCL defines it, it is the gap between the two finite values of the type
 * that are nearest the expected one: at a power of two, the smaller gap. */
GPUC_INTERNAL int gpuc_ulp_scale(const gpuc_rule *rule, const gpuc_exact *want);
/* How far a result may be from a finite value, to about 24 bits. */
GPUC_INTERNAL double gpuc_rule_allowance(const gpuc_rule *rule, double want);
GPUC_INTERNAL bool gpuc_rule_accepts(const gpuc_rule *rule, const void *got, const void *want);
/* For an element that fails alone: whether the complex number that it is a part of passes. */
GPUC_INTERNAL bool gpuc_rule_accepts_part(const gpuc_rule *rule, const void *all_got, const void *all_want,
                                          size_t index);

/* How far off an element is: in ulp, absolutely, relatively, or for gpuc_close as a multiple of what is
 * allowed. With no tolerance it is in ulp. It is right to about 23 bits, and is DBL_MAX if no tolerance of
 * this kind would do. */
GPUC_INTERNAL double gpuc_rule_error(const gpuc_rule *rule, const void *got, const void *want);

#endif
