/* The file that judge.c writes and check.c reads is a series of batches. Each is this heading, then the
 * results, the expected values, those converted to the results' type, and a byte of facts for each element.
 */
#ifndef CASES_H
#define CASES_H

#include "include/types.h"

enum { MOST_IN_BATCH = 65536 };
enum { FACT_PASSES = 1, FACT_CONVERTS = 2 };

typedef struct {
    gpuc_element got, want;
    gpuc_tolerance tolerance;
    size_t count;
    int long_double_digits;
} heading;

#endif
