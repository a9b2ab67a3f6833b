/* Finds the few tests that a regular expression may match, so that thousands of patterns need not each be
 * tried on every name. */
#ifndef GPUC_RUNNER_NAME_INDEX_H
#define GPUC_RUNNER_NAME_INDEX_H

#include "src/report/results.h"

/* For each hash of a few letters in a row, a bit for each group of tests that has them in a name. */
typedef struct {
    uint64_t *bits; /* NULL until it is first used; the caller frees it */
    size_t words;   /* for each hash */
} gpuc_name_index;

/* Lists the indices of all the tests that a POSIX extended pattern matches, and of some others. */
GPUC_INTERNAL size_t gpuc_find_candidates(gpuc_name_index *index, const gpuc_run *run, const char *pattern,
                                          size_t *candidates);

#endif
