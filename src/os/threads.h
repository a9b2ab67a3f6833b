/* Work on several processors at once. */
#ifndef GPUC_OS_THREADS_H
#define GPUC_OS_THREADS_H

#include "src/base/compiler.h"

enum { GPUC_MOST_THREADS = 64 };

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t index;
} gpuc_os_task;

/* Calls `work` for each index below `count`, at most GPUC_MOST_THREADS, each on a thread of its own if one
 * can be had, and waits for them all. */
GPUC_INTERNAL void gpuc_os_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data);

/* Marks the threads that exist now as the program's or a driver's own. */
GPUC_INTERNAL void gpuc_os_ignore_threads(void);
/* Waits until each other thread has ended, or waits with no time limit for another to wake it, as a pool's
 * idle threads do. With `sleepers_only`, any wait but a plain sleep counts as idle. */
GPUC_INTERNAL void gpuc_os_await_threads(int64_t most_nanoseconds, bool sleepers_only,
                                         bool even_ignored_ones);

#endif
