/* What GPUC_TIMED measured. */
#ifndef GPUC_BASE_TIMING_H
#define GPUC_BASE_TIMING_H

#include "src/base/compiler.h"

typedef struct {
    int64_t by_device; /* 0 if the host's clock was used */
    int64_t runs;
    int64_t median, least, most, spread; /* in nanoseconds; the spread is between the quartiles */
    int64_t bytes, flops;                /* of one run, or 0 */
} gpuc_timing;

#endif
