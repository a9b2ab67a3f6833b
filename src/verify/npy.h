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

/* `values` holds a whole file when it is called. False, with the reason. */
GPUC_INTERNAL bool gpuc_npy_parse(gpuc_npy *array, gpuc_text *why);
/* Gives a whole file. With 0 `columns` the array has one axis. A type that NumPy lacks becomes its void type.
 */
GPUC_INTERNAL gpuc_text gpuc_npy_format(gpuc_element element, const void *values, int64_t count,
                                        int64_t columns);
/* The reasons of these two begin with the path. Writing replaces only a .npy file or an empty one. */
GPUC_INTERNAL bool gpuc_npy_read(const char *path, gpuc_npy *array, gpuc_text *why);
GPUC_INTERNAL bool gpuc_npy_write(const char *path, gpuc_element element, const void *values, int64_t count,
                                  int64_t columns, gpuc_text *why);

#endif
