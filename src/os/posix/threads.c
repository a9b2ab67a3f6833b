#include "src/os/threads.h"

#ifndef _WIN32
#include <pthread.h>

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t index;
    pthread_t thread;
    bool started;
} gpuc_os_task;

static void *gpuc_os_run_task(void *argument)
{
    const gpuc_os_task *task = (const gpuc_os_task *)argument;
    task->work(task->data, task->index);
    return NULL;
}

void gpuc_os_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data)
{
    gpuc_os_task tasks[GPUC_MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        tasks[i].work = work;
        tasks[i].data = data;
        tasks[i].index = i;
        tasks[i].started = i > 0 && pthread_create(&tasks[i].thread, NULL, gpuc_os_run_task, &tasks[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].started)
            pthread_join(tasks[i].thread, NULL);
        else
            work(data, i);
    }
}
#endif
