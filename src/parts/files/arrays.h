/* Arguments whose values are in a .npy file, beside the test's file at `path`. */
#ifndef GPUC_PARTS_FILES_ARRAYS_H
#define GPUC_PARTS_FILES_ARRAYS_H

#include "src/parts/files/format.h"
#include "src/verify/npy.h"

/* The test owns the values. Both return false if it has stopped. */
GPUC_INTERNAL bool gpuc_clf_load_npy(const char *path, const gpuc_clf_argument *argument, gpuc_npy *array);
/* As gpuc_clf_convert. */
GPUC_INTERNAL bool gpuc_clf_convert_npy(const char *path, const gpuc_clf_argument *argument, size_t stride,
                                        char *to);

#endif
