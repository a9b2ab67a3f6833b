/* Reads a test file's values word by word, in any letter case, and says what is wrong with them. */
#ifndef GPUC_PARTS_FILES_WORDS_H
#define GPUC_PARTS_FILES_WORDS_H

#include "src/base/text.h"

/* Blanks and at most one comma separate words. A square bracket is a word of its own. */
typedef struct {
    const char *word; /* where the current word starts; an error is reported here */
    size_t size;      /* 0 at the string's end */
    gpuc_text *why;   /* takes the reason for a refusal; may be NULL */
} gpuc_clf_reader;

GPUC_INTERNAL bool gpuc_clf_is_blank(char letter);
/* Returns a reader at the string's first word. */
GPUC_INTERNAL gpuc_clf_reader gpuc_clf_read(const char *string, gpuc_text *why);
GPUC_INTERNAL void gpuc_clf_advance(gpuc_clf_reader *reader);
/* The index of the word among lower-case, space-separated `choices`, or -1. */
GPUC_INTERNAL int gpuc_clf_find(const char *word, size_t size, const char *choices);
/* Moves past the word if it is one of the choices. */
GPUC_INTERNAL bool gpuc_clf_accept(gpuc_clf_reader *reader, const char *choices);

/* These add to the reason, and return false. The last one suggests the nearest of the choices. */
GPUC_INTERNAL bool gpuc_clf_refuse(gpuc_clf_reader *reader, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL bool gpuc_clf_expected(gpuc_clf_reader *reader, const char *what);
GPUC_INTERNAL bool gpuc_clf_unknown(gpuc_clf_reader *reader, const char *what, const char *choices);

/* Each of these moves past a word of its kind, or refuses. */
GPUC_INTERNAL bool gpuc_clf_require(gpuc_clf_reader *reader, const char *word);
GPUC_INTERNAL bool gpuc_clf_choose(gpuc_clf_reader *reader, const char *what, const char *choices,
                                   int *place);
GPUC_INTERNAL bool gpuc_clf_boolean(gpuc_clf_reader *reader, bool *value);

#endif
