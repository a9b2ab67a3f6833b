/* gpuc_parallel_for: a test's own loop, on all processors. */
#include "include/checks.h"
#include "src/os/float_mode.h"
#include "src/os/process.h"
#include "src/os/system.h"
#include "src/os/threads.h"
#include "src/running/running.h"
#include "src/test/execute.h"

typedef struct {
    void (*function)(int64_t index, void *data);
    void *data;
    int64_t next, count, piece;
    gpuc_float_mode mode; /* the caller's, so that no result depends on its thread */
} gpuc_parallel_loop;

/* Threads take small pieces in turn, since some indices may take far longer than others. */
static void gpuc_take_loop_pieces(void *shared)
{
    gpuc_parallel_loop *loop = (gpuc_parallel_loop *)shared;
    for (;;) {
        gpuc_os_acquire(GPUC_TEST_MUTEX);
        const int64_t first = loop->next, end = first + GPUC_MIN(loop->piece, loop->count - first);
        loop->next = end;
        gpuc_os_release(GPUC_TEST_MUTEX);
        if (first == end) return;
        for (int64_t index = first; index < end; index++)
            loop->function(index, loop->data);
    }
}

static void gpuc_run_loop_thread(void *shared, size_t thread GPUC_IMPL_MAYBE_UNUSED)
{
    gpuc_os_restore_float_mode(((gpuc_parallel_loop *)shared)->mode);
    gpuc_run_step(gpuc_take_loop_pieces, shared);
}

void gpuc_parallel_for(int64_t count, void (*function)(int64_t index, void *data), void *data)
{
    if (count < 0 || !function) {
        gpuc_stop_at(NULL, 0, "gpuc_parallel_for needs a count of 0 or more, and a function");
        return;
    }
    const int64_t threads = GPUC_MIN(gpuc_os_processors(), (uint32_t)GPUC_MOST_THREADS);
    gpuc_parallel_loop loop = {
        function, data, 0, count, count / (32 * threads) + 1, gpuc_os_standard_float_mode()};
    gpuc_os_restore_float_mode(loop.mode);
    gpuc_os_in_parallel((size_t)GPUC_MIN(threads, count), gpuc_run_loop_thread, &loop);
}
