/* The comparator. It takes a buffer in pieces, in order, and keeps only what its report needs. */
#ifndef GPUC_VERIFY_COMPARE_H
#define GPUC_VERIFY_COMPARE_H

#include "include/types.h"
#include "src/base/memory.h"
#include "src/base/text.h"

typedef struct {
    int64_t first, count;
} gpuc_index_run;

/* Elements that passed, yet equal their poison, which an integer, a struct or a 16-bit real can do by chance.
 * One that does so again under the flipped poison was never written. Ascending, and at most 32 MiB:
 * suspects.h says what happens past that. */
typedef GPUC_LIST(gpuc_index_run) gpuc_suspects;

typedef struct {
    gpuc_element got;
    gpuc_element want;
    bool want_nothing; /* only look for poison, as reading a buffer does */
    gpuc_tolerance tolerance;
    int64_t count;
    int64_t columns; /* if not 0, places are given as row and column */

    bool got_was_poisoned;  /* false if the host filled all of it: then only the reals are searched */
    bool want_was_poisoned; /* the expected values are a buffer too, and this holds for it */
    bool flipped;           /* the second run: `suspects` is read, where the first run adds to it */
    gpuc_suspects *suspects; /* NULL if there will be no second run */
    gpuc_suspects *still_suspect; /* if not NULL, those that hold poison again go here, and pass for now */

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

/* NULL, with the reason, if it cannot be made: no elements, a negative or NaN tolerance, or types and a
 * tolerance that do not go together. */
GPUC_INTERNAL gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why);
/* The next `count` elements. `want` is NULL with `want_nothing`. */
GPUC_INTERNAL void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want,
                                        size_t count);

/* The next `count` elements surely pass: see screen.h. */
GPUC_INTERNAL void gpuc_comparison_skip(gpuc_comparison *comparison, int64_t count);

typedef struct {
    int64_t mismatches; /* unwritten ones, and any that were never fed, included */
    int64_t unwritten;
    int64_t unexpected_nans; /* other than poison itself */
    const char *note;        /* on what a pass leaves unchecked; or NULL */
    bool is_scrambled;       /* written, far off, and in no pattern that the report names */
} gpuc_comparison_result;

/* Frees it. After a mismatch the report is appended, in lines with no indent and no last newline:
 * "y: 24 of 1000 elements differ from 1.5 * i (allowed: 1 ulp)", then the details. */
GPUC_INTERNAL gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report);

/* "17", or "row 1, column 7" if `columns` is not 0. */
GPUC_INTERNAL void gpuc_put_index(gpuc_text *to, int64_t columns, int64_t index);

#endif
