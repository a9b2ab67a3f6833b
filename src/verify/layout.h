/* Where the elements of an array of several dimensions lie. */
#ifndef GPUC_VERIFY_LAYOUT_H
#define GPUC_VERIFY_LAYOUT_H

#include "src/base/text.h"

enum { GPUC_MOST_STRIDED_AXES = 4, GPUC_MOST_AXES = 7 }; /* views of views add some */

/* An element's index counts along the last axis first. Strides and places are in bytes. */
typedef struct {
    size_t rank;
    int64_t sizes[GPUC_MOST_AXES], strides[GPUC_MOST_AXES];
    int64_t start;
} gpuc_layout;

GPUC_INTERNAL void gpuc_add_axis(gpuc_layout *layout, int64_t size, int64_t stride);
/* The index may run past the end of the first axis. */
GPUC_INTERNAL int64_t gpuc_place_in(const gpuc_layout *layout, int64_t index);
/* How many elements of that size follow one another with no gap, along the last axes. */
GPUC_INTERNAL int64_t gpuc_run_in(const gpuc_layout *layout, size_t size);
GPUC_INTERNAL int64_t gpuc_count_in(const gpuc_layout *layout);
/* Appends "[1, 0, 7]" */
GPUC_INTERNAL void gpuc_put_coordinates(gpuc_text *to, const int64_t *coordinates, size_t rank);

#endif
