/* GPUC_EXPECT_AGREE: what one device tells whoever compares the devices. */
#ifndef GPUC_BUFFER_AGREE_H
#define GPUC_BUFFER_AGREE_H

#include "include/types.h"

#define GPUC_OUTPUT_WINDOW ((size_t)1 << 20)

typedef enum {
    GPUC_SHARE_START,  /* a gpuc_output, then "file:line: " and the buffer's name, each with a NUL */
    GPUC_SHARE_VALUES, /* its next elements */
    GPUC_SHARE_VOID    /* a uint64_t: the number of an output that holds poison, and does not count */
} gpuc_share_kind;

typedef struct {
    gpuc_element element;
    gpuc_tolerance tolerance;
    int64_t count, columns;
    uint64_t number; /* from 0 within the test */
} gpuc_output;

#endif
