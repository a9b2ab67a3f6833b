/* Clears large stretches that surely pass, on other threads or on the device, so that the comparator need not
 * see them. A screen never finds a mismatch: the comparator judges all that is not cleared. */
#ifndef GPUC_VERIFY_SCREEN_H
#define GPUC_VERIFY_SCREEN_H

#include "src/verify/extremes.h"
#include "src/verify/filter.h"

/* Whether every one of these elements passes, with none that could be poison. */
GPUC_INTERNAL bool gpuc_screen_on_threads(const gpuc_comparison_desc *desc, const void *got, const void *want,
                                          size_t count);

/* What the kernel `screen` takes by value. */
typedef struct {
    gpuc_filter_terms filter;
    uint64_t poison, poisoned_sides; /* for integers */
    uint64_t tells_zeros_apart;
    /* A key is an unsigned integer that sorts as its element does: element ^ flips[the element's top bit]. */
    uint64_t flips[2];
} gpuc_screen_terms;

typedef struct {
    gpuc_rule rule;
    gpuc_screen_terms terms;
    const char *options; /* for the build */
} gpuc_device_screen;

/* What the kernel reports of each chunk. */
typedef struct {
    uint32_t seen; /* plus the launch's nonce */
    uint32_t flagged;
    uint32_t places; /* the sum of the flagged elements' indices within the chunk */
    /* The key of the greatest expected value, and the inverted key of the least. High words come first. */
    uint32_t keys[2][2];
} gpuc_screen_tally;

/* OpenCL C for the kernel `screen`. Each group takes one chunk, and writes one tally. */
GPUC_INTERNAL const char *gpuc_screen_source(void);
/* False if the kernel cannot take this comparison. */
GPUC_INTERNAL bool gpuc_make_device_screen(const gpuc_comparison_desc *desc, gpuc_device_screen *screen);
/* Adds the extremes that the kernel found among the expected values of these chunks. */
GPUC_INTERNAL void gpuc_add_screened_extremes(gpuc_extremes *extremes, const gpuc_comparison_desc *desc,
                                              const gpuc_device_screen *screen,
                                              const gpuc_screen_tally *tallies, size_t count);
/* Turns a result that surely passes into a near miss, which the kernel must then flag to be trusted. False if
 * it does not surely pass, or if no single changed bit makes it fail. */
GPUC_INTERNAL bool gpuc_plant_mismatch(const gpuc_device_screen *screen, uint64_t *got, uint64_t want);

#endif
