/* Work on several processors at once. */
#ifndef GPUC_OS_THREADS_H
#define GPUC_OS_THREADS_H

#include "src/os/compiler.h"

enum { GPUC_MOST_THREADS = 64 };

/* Calls `work` for each index below `count`, at most GPUC_MOST_THREADS, each on a thread of its own if one
 * can be had, and waits for them all. */
GPUC_INTERNAL void gpuc_os_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data);

#endif
