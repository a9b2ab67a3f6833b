/* Writes a buffer's values to a .npy file. */
#ifndef GPUC_BUFFER_SAVE_H
#define GPUC_BUFFER_SAVE_H

#include "src/buffer/readback.h"

/* A copy that the caller frees, of zeros if `values` is NULL. NULL if there is no memory for it. */
GPUC_INTERNAL void *gpuc_converted(gpuc_type to, gpuc_type from, const void *values, int64_t count);
/* The array has the span's shape. Reals that NumPy lacks are saved as floats or doubles. */
GPUC_INTERNAL bool gpuc_save_values(const char *path, const gpuc_span *span, gpuc_element element,
                                    const void *values, gpuc_text *why);
/* For --save-failures: writes what the readback has kept, and says where in the report. */
GPUC_INTERNAL void gpuc_save_failure(gpuc_running *test, const gpuc_readback *readback, gpuc_text *report);

#endif
