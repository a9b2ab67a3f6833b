/* Declarative tests: kernel files that state their own inputs and results. */
#ifndef GPUC_INCLUDE_FILES_H
#define GPUC_INCLUDE_FILES_H

#include "include/tests.h"

/* Adds the tests of a file, or of every test file below a folder. Call it before gpuc_main, or in a
 * GPUC_ADD_TESTS block. A relative path starts at the folder of the C file that names it. */
#define gpuc_add_files(path) gpuc_impl_add_files(__FILE__, path)

/* Does the same outside any function: GPUC_TEST_FILES(kernels, "kernels/"); */
#define GPUC_TEST_FILES(id, path)          \
    GPUC_IMPL_AT_START(gpuc_files_of_##id) \
    {                                      \
        gpuc_add_files(path);              \
    }                                      \
    struct gpuc_files_end_of_##id

/* ---- What the macros above are made of. Tests need none of these names. ---- */

GPUC_API void gpuc_impl_add_files(const char *file, const char *path);

#endif
