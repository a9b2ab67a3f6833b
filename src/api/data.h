/* Buffers and NumPy's files. */
#ifndef GPUC_API_DATA_H
#define GPUC_API_DATA_H

#include "src/api/expect.h"
#include "src/verify/npy.h"

/* Finds the file as gpuc_locate does, from `file`, and reads an array that suits the buffer, if one is given.
 * False if the test has stopped. Free the values either way. */
GPUC_INTERNAL bool gpuc_load_npy(const char *file, int line, const char *path, gpuc_buffer *buffer,
                                 const char *text, gpuc_npy *array);
/* For --save-failures: writes what the look has kept, and says where in the report. */
GPUC_INTERNAL void gpuc_save_failure(gpuc_running *test, const gpuc_look *look, gpuc_text *report);

#endif
