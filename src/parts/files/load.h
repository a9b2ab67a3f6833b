/* Reads a test file and its program from disk. */
#ifndef GPUC_PARTS_FILES_LOAD_H
#define GPUC_PARTS_FILES_LOAD_H

#include "src/parts/files/format.h"

/* The first two are the usual ones, which a suite's name leaves out. */
typedef enum {
    GPUC_CLF_CL,
    GPUC_CLF_PROGRAM_TEST,
    GPUC_CLF_CU,
    GPUC_CLF_HIP,
    GPUC_CLF_OTHER
} gpuc_clf_ending;

GPUC_INTERNAL gpuc_clf_ending gpuc_clf_ending_of(const char *path);
/* The path of a name of `size` bytes that the file mentions. */
GPUC_INTERNAL gpuc_text gpuc_clf_path_beside(const char *file, const char *name, size_t size);

/* `config` is a .program_test file that stands in for the program's own block, or NULL. There is always
 * a result: a file that cannot be used has an `error`. */
GPUC_INTERNAL gpuc_clf_file *gpuc_clf_load(const char *path, const char *config);

#endif
