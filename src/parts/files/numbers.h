/* The numbers of a test file: their spelling, and their values in any locale. */
#ifndef GPUC_PARTS_FILES_NUMBERS_H
#define GPUC_PARTS_FILES_NUMBERS_H

#include "src/parts/files/format.h"

#define GPUC_CLF_DIGITS "0123456789"

/* Whether the word is spelled as a value of that type. */
GPUC_INTERNAL bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type);
/* Whether the argument's type can hold such a word. It updates the argument's `note` and `as_bits`. */
GPUC_INTERNAL bool gpuc_clf_fits(const gpuc_clf_reader *reader, gpuc_clf_argument *argument);
/* The value of a word that is spelled as a real. */
GPUC_INTERNAL double gpuc_clf_real(const gpuc_clf_reader *reader);
/* Moves past a whole number within the bounds, or refuses. */
GPUC_INTERNAL bool gpuc_clf_whole(gpuc_clf_reader *reader, const char *what, uint64_t least, uint64_t most,
                                  uint64_t *value);
/* Writes all the values that the argument lists, repeats or draws, with no gaps. */
GPUC_INTERNAL void gpuc_clf_convert(const gpuc_clf_argument *argument, uint64_t seed, void *to);

#endif
