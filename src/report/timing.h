/* What a GPUC_TIMED measured. */
#ifndef GPUC_REPORT_TIMING_H
#define GPUC_REPORT_TIMING_H

#include "src/base/text.h"

typedef struct {
    int64_t by_device; /* 0 if the host's clock was used */
    int64_t runs;
    int64_t median, least, most, spread; /* in nanoseconds; the spread is between the quartiles */
    int64_t bytes, flops;                /* of one run, or 0 */
    const char *name;
} gpuc_timing;

/* From an event's text: the fields in this order, each after a space but the first. */
GPUC_INTERNAL gpuc_timing gpuc_read_timing(const char *text);
/* "gemm: 1.2 ms (1.1 to 1.5 ms, spread 2%, 31 runs by the device's clock), 14 GFLOP/s" */
GPUC_INTERNAL void gpuc_put_timing(gpuc_text *to, const gpuc_timing *timing);

#endif
