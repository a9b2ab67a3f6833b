#include "src/os/threads.h"
#include "src/os/windows/win32.h"

static DWORD WINAPI gpuc_os_run_task(void *argument)
{
    const gpuc_os_task *task = (const gpuc_os_task *)argument;
    task->work(task->data, task->index);
    return 0;
}

void gpuc_os_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data)
{
    gpuc_os_task tasks[GPUC_MOST_THREADS];
    HANDLE threads[GPUC_MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        const gpuc_os_task task = {work, data, i};
        tasks[i] = task;
        threads[i] = i > 0 ? CreateThread(NULL, 0, gpuc_os_run_task, &tasks[i], 0, NULL) : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (threads[i])
            WaitForSingleObject(threads[i], INFINITE);
        else
            work(data, i);
        gpuc_win_close(threads[i]);
    }
}

/* Windows cannot tell a sleeping thread from one that is idle for good, so no thread is waited for. */
void gpuc_os_ignore_threads(void) {}

void gpuc_os_await_threads(int64_t most_nanoseconds GPUC_IMPL_MAYBE_UNUSED,
                           bool sleepers_only GPUC_IMPL_MAYBE_UNUSED,
                           bool even_ignored_ones GPUC_IMPL_MAYBE_UNUSED)
{
}
