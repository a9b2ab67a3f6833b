/* Filling a buffer from the host, a piece at a time. */
#ifndef GPUC_BUFFER_FILL_H
#define GPUC_BUFFER_FILL_H

#include "src/buffer/transfer.h"

typedef struct {
    const gpuc_span *span;
    const char *name;
    gpuc_element from;
    gpuc_cursor writer; /* close it however the fill ends */
} gpuc_filling;

/* These return false once the test cannot go on. `from` is the values' type, or has no size if they have the
 * buffer's. The last values end the fill. */
GPUC_INTERNAL bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from);
GPUC_INTERNAL bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, const void *values,
                                  size_t count);

#endif
