/* The cache's folder, which holds checksummed entries by key. Any failure there is only a miss. */
#ifndef GPUC_COMPILE_STORE_H
#define GPUC_COMPILE_STORE_H

#include "src/base/hash.h"
#include "src/base/text.h"

/* The assembled header has a checksum of its parts. */
#ifndef GPUC_CODE_SUM
#define GPUC_CODE_SUM (__DATE__ __TIME__)
#endif

typedef struct {
    bool is_off;
    const char *folder; /* NULL for the usual one */
    uint32_t mebibytes;
} gpuc_cache_desc;

/* The cache is off until this is called. It touches no file. */
GPUC_INTERNAL void gpuc_store_open(const gpuc_cache_desc *desc);
GPUC_INTERNAL bool gpuc_store_is_on(void);
/* Called once before a run loads any driver. It warns if the folder is not the user's alone, and removes what
 * a restore has left incomplete. */
GPUC_INTERNAL void gpuc_store_examine(void);
/* When it was first opened, which is before any driver is loaded, in the nanoseconds of a gpuc_file_stamp. */
GPUC_INTERNAL int64_t gpuc_store_opening_time(void);
/* A folder for drivers' own caches, or NULL if the cache is off or cannot be written. It counts against the
 * limit, and is trimmed as the last process that uses it ends. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED const char *gpuc_store_driver_folder(void);
/* Asks for a trim of that folder, since a driver is about to compile. Without this, trims are rare. */
GPUC_INTERNAL void gpuc_store_expect_growth(void);
/* These two need the cache to be on. The first replaces `entry`. */
GPUC_INTERNAL bool gpuc_store_read(gpuc_digest key, gpuc_text *entry);
/* Frees `entry`. Returns whether it was stored. */
GPUC_INTERNAL bool gpuc_store_write(gpuc_digest key, gpuc_text *entry);

#endif
