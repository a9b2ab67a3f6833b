/* The numbers of a test file: their spelling, and their values in any locale. */
#ifndef GPUC_PARTS_FILES_NUMBERS_H
#define GPUC_PARTS_FILES_NUMBERS_H

#include "src/parts/files/format.h"

/* Whether the word is spelled as a value of that type. */
GPUC_INTERNAL bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type);
/* Whether the argument's type can hold such a word. It updates the argument's `note` and `as_bits`. */
GPUC_INTERNAL bool gpuc_clf_fits(const gpuc_clf_reader *reader, gpuc_clf_argument *argument);
/* Of a word that is a value of a real type. */
GPUC_INTERNAL double gpuc_clf_real(const gpuc_clf_reader *reader);
/* Passes a whole number within the bounds, or refuses. */
GPUC_INTERNAL bool gpuc_clf_whole(gpuc_clf_reader *reader, const char *what, uint64_t least, uint64_t most,
                                  uint64_t *value);
/* Moves packed elements `stride` lanes apart. The fourth lane of a 3-lane vector becomes 0. */
GPUC_INTERNAL void gpuc_clf_spread(const gpuc_clf_argument *argument, size_t stride, char *values);
/* Writes all of the argument's elements, `stride` lanes apart. */
GPUC_INTERNAL void gpuc_clf_convert(const gpuc_clf_argument *argument, size_t stride, uint64_t seed,
                                    void *to);

#endif
