/* Looking at a buffer's elements: to compare them, or to read them. */
#ifndef GPUC_BUFFER_EXPECT_H
#define GPUC_BUFFER_EXPECT_H

#include "src/buffer/nans.h"
#include "src/buffer/transfer.h"
#include "src/verify/extremes.h"

typedef struct {
    const gpuc_span *span;
    const char *name;
    const char *want_text; /* its first macro argument names the expected values; NULL for a read */
    gpuc_tolerance tolerance;

    const gpuc_span *want_span; /* if they are in a buffer */
    uint64_t key;
    gpuc_text want_name, picture;
    gpuc_suspects suspects;
    gpuc_recheck *recheck; /* from an earlier run, or NULL */
    gpuc_comparison_desc desc;
    gpuc_extremes extremes;
    bool screen_failed;
    bool minds_nans;
    gpuc_nans nans;
    char *kept[2]; /* with `desc.sees_all`: the results so far, and their expected values */
    size_t kept_count;
    gpuc_cursor reader;
    gpuc_comparison *comparison;
} gpuc_look;


GPUC_INTERNAL gpuc_look gpuc_look_at(const gpuc_span *span, const char *name, const char *want_text,
                                     gpuc_tolerance tolerance);
/* Waits for the device and inspects the guards. These two return false once the look cannot go on. */
GPUC_INTERNAL bool gpuc_start_look(gpuc_running *test, gpuc_look *look, gpuc_element want);
/* Takes the `count` elements that the reader is at. `want` is NULL in a read. */
GPUC_INTERNAL void gpuc_feed_look(gpuc_look *look, const void *got, const void *want, size_t count);
/* Compares the next `count` elements. */
GPUC_INTERNAL bool gpuc_compare_with(gpuc_look *look, gpuc_element want, const void *values, size_t count);
/* Fails the test if any differed. */
GPUC_INTERNAL void gpuc_judge_look(gpuc_running *test, gpuc_look *look);
/* Call it however the look ended. */
GPUC_INTERNAL void gpuc_close_look(gpuc_look *look);

/* Copies the span's first `count` elements to the host, whether or not they hold poison. */
GPUC_INTERNAL bool gpuc_read_unjudged(gpuc_running *test, const gpuc_span *span, void *to, size_t count);

#endif
