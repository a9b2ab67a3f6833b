/* The comparator. It takes a buffer in pieces, in order, and keeps only what its report needs. */
#ifndef GPUC_VERIFY_COMPARE_H
#define GPUC_VERIFY_COMPARE_H

#include "include/types.h"
#include "src/base/memory.h"
#include "src/verify/layout.h"

typedef struct {
    int64_t first, count;
} gpuc_index_run;

/* A suspect passed its check while it equals its poison, which an integer, a struct or a short real can do by
 * chance. If it equals the flipped poison in a second run, it was never written.
 *
 * The list stops growing at 32 MiB. If it is full, the second run looks for the first run's poison instead.
 * That run's buffers began with other bits, so if it finds the same suspects, all of them were written. */
typedef struct {
    gpuc_index_run *items; /* ascending */
    size_t count, capacity;
    uint64_t checksum; /* of all the suspects' places, listed or not */
} gpuc_suspects;

typedef struct {
    gpuc_element got;
    gpuc_element want;
    bool want_nothing; /* only look for poison, as reading a buffer does */
    gpuc_tolerance tolerance;
    int64_t count;
    int64_t columns;           /* if not 0, places are given as row and column */
    const gpuc_layout *layout; /* if not NULL, as coordinates along its axes instead */

    bool got_was_poisoned;   /* false if the host filled all of it: then only the reals are searched */
    bool want_was_poisoned;  /* the same, where the expected values are a buffer too */
    bool flipped;            /* this is a later run, which reads `suspects`; the first run fills them in */
    gpuc_suspects *suspects; /* NULL if there will be no second run */
    gpuc_suspects *still_suspect; /* if not NULL, suspects that hold poison again pass for now, and go here */

    const void *all_got, *all_want; /* for gpuc_complex: see whole.h */
    bool sees_all;                  /* no screen may clear any of it */

    const char *got_name;
    const char *want_name;
    gpuc_text *picture; /* if not NULL, it gets the text of a GPUC_EVENT_PICTURE after a mismatch */
} gpuc_comparison_desc;

/* Describes a comparison with empty names and none of the options. */
GPUC_INTERNAL gpuc_comparison_desc gpuc_describe_comparison(gpuc_element got, gpuc_element want,
                                                            gpuc_tolerance tolerance, int64_t count);

typedef struct gpuc_comparison gpuc_comparison;

/* False, with the reason, if there are no elements, if the tolerance is negative or NaN, or if it does not
 * suit the types. */
GPUC_INTERNAL bool gpuc_can_compare(const gpuc_comparison_desc *desc, gpuc_text *why);
/* NULL in the same cases. */
GPUC_INTERNAL gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why);
/* The next `count` elements. `want` is NULL with `want_nothing`. */
GPUC_INTERNAL void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want,
                                        size_t count);
/* Passes over the next `count` elements, which a screen has cleared. */
GPUC_INTERNAL void gpuc_comparison_skip(gpuc_comparison *comparison, int64_t count);

typedef struct {
    int64_t mismatches; /* includes unwritten elements, and any that were never fed */
    int64_t unwritten;
    bool unexpected_nans; /* some wrong results are NaNs other than untouched poison */
    const char *note;     /* says what a pass leaves unchecked; or NULL */
    bool is_scrambled;    /* the wrong elements were written, are far off, and form no pattern that we know */
} gpuc_comparison_result;

/* Frees the comparison. After a mismatch it appends to `report`, if any, with no indent and no last newline:
 * "y: 24 of 1000 elements differ from 1.5 * i (allowed: 1 ulp)", then the details. */
GPUC_INTERNAL gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report);

/* Compares `count` elements as a first run does. True if all of them pass and none is a suspect. */
GPUC_INTERNAL bool gpuc_surely_passes(const gpuc_comparison_desc *desc, const void *got, const void *want,
                                      size_t count);

/* Appends "17", "row 1, column 7" or "[1, 0, 7]". */
GPUC_INTERNAL void gpuc_put_index(gpuc_text *to, const gpuc_comparison_desc *desc, int64_t index);

#endif
