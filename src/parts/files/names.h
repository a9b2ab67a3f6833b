/* Names for files and tests that are safe in filters, CSV and command lines. */
#ifndef GPUC_PARTS_FILES_NAMES_H
#define GPUC_PARTS_FILES_NAMES_H

#include "src/base/text.h"

typedef struct {
    gpuc_text text;
    const char *source; /* what `text` is made from */
    size_t repeats;     /* how many earlier names have the same text */
    bool clashes;       /* whether any other name has it */
} gpuc_clf_name;

/* Sets `repeats` and `clashes`. */
GPUC_INTERNAL void gpuc_clf_find_repeats(gpuc_clf_name *names, size_t count);
/* Sources are the absolute paths of different files. Folders go in front only of names that would clash. */
GPUC_INTERNAL void gpuc_clf_name_suites(gpuc_clf_name *names, size_t count);
/* Sources are the names of one file's tests, or NULL. */
GPUC_INTERNAL void gpuc_clf_name_tests(gpuc_clf_name *names, size_t count);

#endif
