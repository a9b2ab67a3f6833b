/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPUC_VERIFY_NPY_H
#define GPUC_VERIFY_NPY_H

#include "include/types.h"
#include "src/base/text.h"

enum { GPUC_NPY_MOST_AXES = 64 };

/* Starts zeroed. */
typedef struct {
    gpuc_element element; /* bytes for NumPy's void types; a bool is a uint8_t */
    size_t rank;
    int64_t shape[GPUC_NPY_MOST_AXES]; /* a complex number is two elements along the last axis */
    int64_t count;
    gpuc_text values; /* row-major, in the host's byte order. The caller frees them, after a failure too */
} gpuc_npy;

/* Parses the file that the caller has put in `values`. Returns false, with the reason, if it is malformed. */
GPUC_INTERNAL bool gpuc_npy_parse(gpuc_npy *array, gpuc_text *why);
/* Makes a file's bytes. With 0 `columns` the array has one axis. Types that NumPy lacks become void. */
GPUC_INTERNAL gpuc_text gpuc_npy_format(gpuc_element element, const void *values, int64_t count,
                                        int64_t columns);
/* These two give reasons that begin with the path. Writing replaces only a .npy file or an empty one. */
GPUC_INTERNAL bool gpuc_npy_read(const char *path, gpuc_npy *array, gpuc_text *why);
GPUC_INTERNAL bool gpuc_npy_write(const char *path, gpuc_element element, const void *values, int64_t count,
                                  int64_t columns, gpuc_text *why);

#endif
