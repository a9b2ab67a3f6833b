/* Finds test files, and adds their tests to the program. */
#ifndef GPUC_PARTS_FILES_COLLECT_H
#define GPUC_PARTS_FILES_COLLECT_H

#include "src/parts/files/format.h"

/* Notes a file, or the test files below a folder, and returns their number. One that cannot be read counts
 * too, and becomes a failing test. */
GPUC_INTERNAL size_t gpuc_clf_collect(const char *path);
/* Notes, and takes over, a file that is loaded already. It `is_named` unless a search found it. */
GPUC_INTERNAL void gpuc_clf_note(gpuc_clf_file *file, bool is_named);
/* Adds the tests of all that were noted. The data of each is its gpuc_clf_test. */
GPUC_INTERNAL void gpuc_clf_add_tests(void);

#endif
