/* Converts arrays of numbers in vectors, with the same results as one by one. */
#ifndef GPUC_VERIFY_CONVERT_H
#define GPUC_VERIFY_CONVERT_H

#include "src/verify/exact.h"

enum { GPUC_MOST_CONVERTED = 2048 };

/* The types must differ, the count must be a multiple of 64 up to that limit, and the floating-point mode the
 * standard one. Returns false, and leaves garbage in `to`, if the caller must convert these one by one. */
GPUC_INTERNAL bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from,
                                           size_t count);

#endif
