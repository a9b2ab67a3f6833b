/* This process: its libraries, environment, temporary files, clock and one lock. */
#ifndef GPUC_OS_SYSTEM_H
#define GPUC_OS_SYSTEM_H

#include "src/base/text.h"

#include <stdio.h>

/* Picks between two values, such as a library's file names. */
#ifdef _WIN32
#define GPUC_OS_PICK(on_unix, on_windows) on_windows
#else
#define GPUC_OS_PICK(on_unix, on_windows) on_unix
#endif

/* Binds locally. NULL on failure, with the system's reason added to `why`. Libraries stay loaded, since
 * drivers leave threads and exit handlers behind. */
GPUC_INTERNAL void *gpuc_os_library(const char *name, gpuc_text *why);
/* NULL if the library lacks it. */
GPUC_INTERNAL gpuc_function gpuc_os_symbol(void *library, const char *name);
/* The file of the library that holds a function, or NULL. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL const char *gpuc_os_library_file(gpuc_function function);

/* In UTF-8, as getenv's is not on Windows. NULL if it is not set. */
GPUC_INTERNAL const char *gpuc_os_variable(const char *name);
/* "NAME=value" strings, up to a NULL. They last until the next call. */
GPUC_INTERNAL char *const *gpuc_os_environment(void);
/* A NULL value removes the variable. */
GPUC_INTERNAL void gpuc_os_set_variable(const char *name, const char *value);

/* A new file for reading and writing, which is gone once it is closed. NULL on failure, with errno set. */
GPUC_INTERNAL FILE *gpuc_os_temporary_file(void);
/* The variable that names the folder for those. */
#define GPUC_OS_TEMPORARY_VARIABLE GPUC_OS_PICK("TMPDIR", "TMP")

GPUC_INTERNAL uint64_t gpuc_os_process_id(void);
/* A monotonic clock, whose zero is arbitrary. */
GPUC_INTERNAL int64_t gpuc_os_nanoseconds(void);

GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL void gpuc_os_sleep(int milliseconds);
/* Lets another thread have this core, if one is waiting. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL void gpuc_os_yield(void);

/* Two mutexes serialise the threads of a test: see gpuc_enter. They are not recursive. */
typedef enum { GPUC_DEVICE_MUTEX, GPUC_TEST_MUTEX } gpuc_mutex;
GPUC_INTERNAL void gpuc_os_acquire(gpuc_mutex mutex);
GPUC_INTERNAL void gpuc_os_release(gpuc_mutex mutex);
/* "The lock" is both of them. */
#define gpuc_os_lock() (gpuc_os_acquire(GPUC_DEVICE_MUTEX), gpuc_os_acquire(GPUC_TEST_MUTEX))
#define gpuc_os_unlock() (gpuc_os_release(GPUC_TEST_MUTEX), gpuc_os_release(GPUC_DEVICE_MUTEX))

#endif
