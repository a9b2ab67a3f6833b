/* Buffers and NumPy's files. */
#ifndef GPUC_BUFFER_DATA_H
#define GPUC_BUFFER_DATA_H

#include "src/buffer/expect.h"

/* For --save-failures: writes what the look has kept, and says where in the report. */
GPUC_INTERNAL void gpuc_save_failure(gpuc_running *test, const gpuc_look *look, gpuc_text *report);

#endif
