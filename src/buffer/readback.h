/* A readback brings a buffer's elements to the host, a piece at a time. It judges them against expected
 * values, or, if it is a plain read, only looks for poison. */
#ifndef GPUC_BUFFER_READBACK_H
#define GPUC_BUFFER_READBACK_H

#include "src/buffer/nans.h"
#include "src/buffer/transfer.h"
#include "src/verify/extremes.h"

typedef struct {
    const gpuc_span *span;
    const char *name;
    const char *want_text; /* its first macro argument names the expected values; NULL for a read */
    gpuc_tolerance tolerance;
    const gpuc_span *want_span; /* if the expected values are in a buffer */

    uint64_t key; /* by which a rerun knows it: the storage's ordinal, and how many readbacks it had before */
    gpuc_recheck *recheck; /* of poison, if this run is to settle one */
    gpuc_suspects suspects;
    gpuc_nans nans;
    gpuc_extremes extremes;
    gpuc_text want_name, picture;
    gpuc_comparison_desc desc;
    gpuc_comparison *comparison;
    gpuc_cursor reader;
    bool screen_failed, counts_nans;
    char *kept[2]; /* with `desc.sees_all`: the results so far, and their expected values */
    size_t kept_count;
} gpuc_readback;

/* Its span is NULL if the test has stopped, as it does if the handle is bad. */
GPUC_INTERNAL gpuc_readback gpuc_readback_of(gpuc_running *test, const gpuc_buffer *buffer, const char *name,
                                             const char *want_text, gpuc_tolerance tolerance);
/* Waits for the device and inspects the guards. `want` is the expected values' type, or has no size if they
 * have the buffer's. */
GPUC_INTERNAL bool gpuc_start_readback(gpuc_running *test, gpuc_readback *readback, gpuc_element want);
/* Reads and judges at most `most` elements, as gpuc_next_to_read does. `want` is NULL in a read. */
GPUC_INTERNAL size_t gpuc_next_to_judge(gpuc_readback *readback, const void *want, size_t most);
/* Compares the next `count` elements. False if the device failed. */
GPUC_INTERNAL bool gpuc_compare_with(gpuc_readback *readback, const void *want, size_t count);
/* One of these two ends the comparison. The second reports the result as the test's. */
GPUC_INTERNAL gpuc_comparison_result gpuc_end_readback(gpuc_readback *readback, gpuc_text *report);
GPUC_INTERNAL void gpuc_judge_readback(gpuc_running *test, gpuc_readback *readback);
/* Call it however the readback ended. */
GPUC_INTERNAL void gpuc_close_readback(gpuc_readback *readback);

#endif
