/* The cache's folder: checksummed entries by key. Whatever goes wrong there is a miss and no more. */
#ifndef GPUC_COMPILE_STORE_H
#define GPUC_COMPILE_STORE_H

#include "src/base/hash.h"
#include "src/base/text.h"

typedef struct {
    bool is_off;
    const char *folder; /* NULL for the usual one */
    uint32_t mebibytes;
} gpuc_cache_desc;

/* Until then it is off. It touches no file. */
GPUC_INTERNAL void gpuc_store_open(const gpuc_cache_desc *desc);
GPUC_INTERNAL bool gpuc_store_is_on(void);
/* By the calendar, in nanoseconds. It comes before any driver is loaded. */
GPUC_INTERNAL int64_t gpuc_store_opening_time(void);
/* A folder for drivers' own caches, or NULL if the cache is off or cannot be written. It counts against the
 * limit, and is trimmed as the last process that uses it ends. */
GPUC_INTERNAL const char *gpuc_store_driver_folder(void);
/* Says that a driver is about to compile. Measuring its folder is slow, and is otherwise seldom done. */
GPUC_INTERNAL void gpuc_store_expect_growth(void);
/* Replaces `entry`. */
GPUC_INTERNAL bool gpuc_store_read(gpuc_digest key, gpuc_text *entry);
/* Uses `entry` up, and frees it. Returns whether it was kept. */
GPUC_INTERNAL bool gpuc_store_write(gpuc_digest key, gpuc_text *entry);

#endif
