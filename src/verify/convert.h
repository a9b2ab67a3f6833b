/* Converts arrays of numbers in vectors, with the same results as one by one. */
#ifndef GPUC_VERIFY_CONVERT_H
#define GPUC_VERIFY_CONVERT_H

#include "include/types.h"
#include "src/base/compiler.h"

enum { GPUC_MOST_CONVERTED = 2048 };

/* The count is a multiple of 64 up to that limit, and the floating-point mode is the standard one. Returns
 * false, having written nonsense, for types or values that must be converted one by one. */
GPUC_INTERNAL bool gpuc_convert_in_vectors(gpuc_type to_type, void *to, gpuc_type from_type, const void *from,
                                           size_t count);

#endif
