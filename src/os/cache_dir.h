/* What a cache needs of the system: files that only their user can write, and the state of other files. */
#ifndef GPUC_OS_CACHE_DIR_H
#define GPUC_OS_CACHE_DIR_H

#include "src/os/file.h"
#include "src/os/system.h"

/* Times are in nanoseconds since 1970. No program can set `changed` back. */
typedef struct {
    int64_t size, written, changed;
    uint64_t number, is_program;
} gpuc_file_stamp;

/* Follows links. Zeros if there is no such file. */
GPUC_INTERNAL gpuc_file_stamp gpuc_os_stamp(const char *path);
GPUC_INTERNAL int64_t gpuc_os_calendar_nanoseconds(void);

/* Appends the absolute path of this user's folder in `parent`, or in the system's place for caches if that is
 * NULL. Nothing is made yet. */
GPUC_INTERNAL bool gpuc_os_cache_dir_path(const char *parent, gpuc_text *path);
/* Makes it and its parents. False unless it is the user's own, and closed to all others. */
GPUC_INTERNAL bool gpuc_os_make_cache_dir(const char *path);
/* Appends the whole file, and updates its time of writing. False if another user could have written it. */
GPUC_INTERNAL bool gpuc_os_read_own_file(const char *path, size_t limit, gpuc_text *contents);
/* Readers see all of the old file or all of the new one. A failure leaves nothing behind. */
GPUC_INTERNAL bool gpuc_os_replace_file(const char *path, const gpuc_text *contents);

/* Locks a file that exists, until it is unlocked or the process ends. It waits for a shared lock, but not
 * for an exclusive one. Returns -1 on failure. */
GPUC_INTERNAL intptr_t gpuc_os_lock_file(const char *path, bool exclusive);
/* Takes -1 too. */
GPUC_INTERNAL void gpuc_os_unlock_file(intptr_t lock);

/* Adds the files of the libraries that are loaded, by the paths that they were found under. */
GPUC_INTERNAL void gpuc_os_list_libraries(gpuc_names *files);

#endif
