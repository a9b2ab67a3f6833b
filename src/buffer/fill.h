/* Filling a buffer from the host, a piece at a time. */
#ifndef GPUC_BUFFER_FILL_H
#define GPUC_BUFFER_FILL_H

#include "src/buffer/transfer.h"

typedef struct {
    const gpuc_span *span;
    const char *name;
    gpuc_cursor writer;
} gpuc_filling;

/* Values with no type of their own, behind a void pointer, take the buffer's. */
GPUC_INTERNAL gpuc_element gpuc_element_or(gpuc_element given, gpuc_element otherwise);

/* Each returns false once the test cannot go on. Close the writer however it ends. */
GPUC_INTERNAL bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from);
/* The last piece ends the fill. */
GPUC_INTERNAL bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, gpuc_element from,
                                  const void *values, size_t count);

#endif
