#include "src/os/threads.h"

#include "src/os/file.h"
#include "src/os/system.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static void *gpuc_os_run_task(void *argument)
{
    const gpuc_os_task *task = (const gpuc_os_task *)argument;
    task->work(task->data, task->index);
    return NULL;
}

void gpuc_os_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data)
{
    gpuc_os_task tasks[GPUC_MOST_THREADS];
    pthread_t threads[GPUC_MOST_THREADS];
    bool started[GPUC_MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        const gpuc_os_task task = {work, data, i};
        tasks[i] = task;
        started[i] = i > 0 && pthread_create(&threads[i], NULL, gpuc_os_run_task, &tasks[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            work(data, i);
    }
}

static gpuc_names gpuc_ignored_threads;

void gpuc_os_ignore_threads(void)
{
    gpuc_os_list_folder("/proc/self/task", &gpuc_ignored_threads);
}

static bool gpuc_thread_is_busy(const char *id, bool sleepers_only, bool even_if_ignored)
{
    for (size_t i = 0; !even_if_ignored && i < gpuc_ignored_threads.count; i++)
        if (strcmp(gpuc_ignored_threads.items[i], id) == 0) return false;
    gpuc_text path = gpuc_new_text("/proc/self/task/%s/syscall", id), call = GPUC_ZEROED;
    /* The file says "running", or gives the number of a system call and its arguments. A futex's fourth is
     * its time limit. */
    char *at = gpuc_os_read_file(path.data, SIZE_MAX, &call) ? call.data : NULL;
    const bool is_running = at && *at == 'r';
    const long number = at && !is_running ? strtol(at, &at, 10) : -1;
    unsigned long long argument = 0;
    for (int i = 0; number == SYS_futex && i < 4; i++)
        argument = strtoull(at, &at, 16);
    gpuc_text_free(&path);
    gpuc_text_free(&call);
    if (sleepers_only) return is_running || number == SYS_nanosleep || number == SYS_clock_nanosleep;
    return number != SYS_futex || argument;
}

void gpuc_os_await_threads(int64_t most_nanoseconds, bool sleepers_only, bool even_ignored_ones)
{
    const int64_t end = gpuc_os_nanoseconds() + most_nanoseconds;
    /* Two scans must find all threads idle, since during one a thread may wake another and then end. */
    for (int quiet = 0; quiet < 2 && gpuc_os_nanoseconds() < end;) {
        gpuc_names threads = GPUC_ZEROED;
        gpuc_os_list_folder("/proc/self/task", &threads);
        quiet++;
        for (size_t i = 0; i < threads.count && quiet; i++)
            if (gpuc_thread_is_busy(threads.items[i], sleepers_only, even_ignored_ones)) quiet = 0;
        gpuc_names_free(&threads);
        if (!quiet) gpuc_os_sleep(2);
    }
}
