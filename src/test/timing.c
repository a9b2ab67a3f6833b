#include "include/timing.h"
#include "include/checks.h"
#include "src/base/timing.h"
#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
#include "src/os/system.h"
#include "src/verify/exact.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_WARM_UP_RUNS = 2, GPUC_FEWEST_TIMED_RUNS = 5, GPUC_MOST_TIMED_RUNS = 31 };
#define GPUC_TIMING_NANOSECONDS INT64_C(250000000)

typedef struct {
    gpuc_running *test;
    gpuc_place place;
    char *name;
    double bytes, flops;
    GPUC_LIST(gpuc_block *) copies; /* of the test's storages, in order, as the first run found them */
    uint64_t launches_before;
    int runs; /* begun, warm-up included */
    int64_t began, run_began;
    gpuc_device_queue *clocked; /* while the device's clock runs */
    bool on_host, ended, changed, checked;
    int64_t times[GPUC_MOST_TIMED_RUNS];
} gpuc_timing_state;

/* Stray writes outlive the copy, which leaves out the guards. */
static bool gpuc_copy_storages(gpuc_timing_state *timing, bool back)
{
    for (size_t i = 0; i < timing->copies.count; i++) {
        gpuc_storage *storage = timing->test->storages.items[i];
        gpuc_block *own = storage->block, *copy = timing->copies.items[i];
        const size_t start = storage->guard_bytes, bytes = storage->bytes;
        if (back ? !gpuc_copy_block(own, start, copy, 0, bytes) || !gpuc_mirror(storage, GPUC_FROM_REGION)
                 : !gpuc_mirror(storage, GPUC_TO_REGION) || !gpuc_copy_block(copy, 0, own, start, bytes))
            return false;
    }
    return true;
}

static bool gpuc_keep_storages(gpuc_timing_state *timing)
{
    gpuc_running *test = timing->test;
    for (size_t i = 0; i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        gpuc_block *copy = gpuc_prepare(test, storage)
                               ? gpuc_take_block(storage->block->context, GPUC_BLOCK_ROOMY, storage->bytes)
                               : NULL;
        if (!copy) return false;
        *GPUC_PUSH(gpuc_block *, timing->copies) = copy;
    }
    return gpuc_wait_for_all(test, NULL) && gpuc_copy_storages(timing, false);
}

static void gpuc_return_copies(gpuc_timing_state *timing)
{
    while (timing->copies.count)
        gpuc_return_block(timing->copies.items[--timing->copies.count]);
}

/* The device's clock sees one queue, so work that may go elsewhere is timed on the host. */
static bool gpuc_start_timed_run(gpuc_timing_state *timing)
{
    gpuc_running *test = timing->test;
    gpuc_session *session = test->session;
    gpuc_device_queue *queue = test->queue;
    test->is_timing = true;
    timing->on_host |=
        !session->backend->start_clock || session->contexts.count > 1 || queue->context->more_queues.count;
    if (!timing->on_host) {
        if (!gpuc_about_to(queue->context, "start the clock")) return false;
        const gpuc_status status =
            session->backend->start_clock(queue->handle, test->native, &session->log.log);
        if (status == GPUC_OK) timing->clocked = queue;
        if (status != GPUC_ABSENT) return gpuc_must(session, status);
        timing->on_host = true;
    }
    const bool idle = gpuc_wait_for_all(test, NULL);
    timing->run_began = gpuc_os_nanoseconds();
    return idle;
}

static bool gpuc_stop_clock(gpuc_timing_state *timing, int64_t *nanoseconds)
{
    gpuc_session *session = timing->test->session;
    gpuc_device_queue *queue = timing->clocked;
    timing->clocked = NULL;
    return !queue ||
           (gpuc_about_to(queue->context, "stop the clock") &&
            gpuc_must(session, session->backend->stop_clock(queue->handle, nanoseconds, &session->log.log)));
}

/* Keeps the times in order. */
static bool gpuc_end_run(gpuc_timing_state *timing)
{
    int64_t taken = 0;
    timing->test->is_timing = false;
    if (!gpuc_stop_clock(timing, &taken) || !gpuc_wait_for_all(timing->test, NULL)) return false;
    if (timing->on_host) taken = gpuc_os_nanoseconds() - timing->run_began;
    int at = timing->runs - GPUC_WARM_UP_RUNS - 1;
    for (; at > 0 && timing->times[at - 1] > taken; at--)
        timing->times[at] = timing->times[at - 1];
    if (at >= 0) timing->times[at] = taken;
    /* The next copy would mend a stray write between a matrix's rows. */
    return gpuc_inspect(timing->test);
}

static bool gpuc_differs_from_copy(gpuc_storage *storage, gpuc_block *copy)
{
    const size_t window = 4 << 20;
    bool read = gpuc_mirror(storage, GPUC_TO_REGION), differs = false;
    for (size_t at = 0; read && !differs && at < storage->bytes; at += window) {
        const size_t bytes = GPUC_MIN(window, storage->bytes - at);
        gpuc_staging *now = gpuc_queue_download(storage->block, storage->guard_bytes + at, bytes, 0),
                     *before = gpuc_queue_download(copy, at, bytes, 0);
        read = now && before && gpuc_finish_download(now) && gpuc_finish_download(before);
        differs = read && memcmp(now->data, before->data, bytes) != 0;
        gpuc_release_staging(now);
        gpuc_release_staging(before);
    }
    return differs;
}

/* Only a look at what the timed work changed checks it: an input, or an earlier result, is right anyway. */
static void gpuc_await_check(gpuc_timing_state *timing)
{
    for (size_t i = 0; i < timing->test->storages.count; i++) {
        gpuc_storage *storage = timing->test->storages.items[i];
        const bool used =
            storage->native || storage->global || storage->last_use.launch.number > timing->launches_before;
        if (!used || (i < timing->copies.count && !gpuc_differs_from_copy(storage, timing->copies.items[i])))
            continue;
        storage->timing_checked = &timing->checked;
        timing->changed = true;
    }
}

static bool gpuc_step_timing(gpuc_timing_state *timing)
{
    if (!(timing->runs ? gpuc_end_run(timing) : gpuc_keep_storages(timing))) return false;
    const int timed = timing->runs - GPUC_WARM_UP_RUNS;
    if (timed == 0) timing->began = gpuc_os_nanoseconds();
    if (timed == GPUC_MOST_TIMED_RUNS || timing->test->failures ||
        (timed >= GPUC_FEWEST_TIMED_RUNS &&
         gpuc_os_nanoseconds() - timing->began > GPUC_TIMING_NANOSECONDS)) {
        timing->ended = gpuc_finish_others(timing->test->session, NULL);
        if (!timing->ended) return false;
        gpuc_await_check(timing);
        gpuc_return_copies(timing);
        return false;
    }
    if (timing->runs++ && !gpuc_copy_storages(timing, true)) return false;
    if (timing->test->native && !gpuc_finish_others(timing->test->session, NULL)) return false;
    return timed < 0 || gpuc_start_timed_run(timing);
}

static void gpuc_emit_timing(const gpuc_timing_state *timing)
{
    const int runs = timing->runs - GPUC_WARM_UP_RUNS;
    const int64_t *times = timing->times;
    const int64_t median = (times[(runs - 1) / 2] + times[runs / 2]) / 2,
                  spread = times[runs - 1 - runs / 4] - times[runs / 4];
    const gpuc_timing result = {
        !timing->on_host,      runs, median, times[0], times[runs - 1], spread, (int64_t)timing->bytes,
        (int64_t)timing->flops};
    gpuc_text text = GPUC_ZEROED;
    gpuc_text_append(&text, &result, sizeof result);
    gpuc_text_put(&text, timing->name);
    gpuc_emit_data(GPUC_EVENT_TIMING, text.data, text.size + 1);
    gpuc_text_free(&text);
}

/* As the test ends, when all its checks have been made. */
static void gpuc_drop_timing(void *object)
{
    gpuc_timing_state *timing = (gpuc_timing_state *)object;
    gpuc_running *test = timing->test;
    int64_t unused;
    gpuc_stop_clock(timing, &unused);
    gpuc_return_copies(timing);
    test->place = timing->place;
    if (!test->stopped && !test->failures) {
        if (!timing->ended)
            gpuc_fail(test, "GPUC_TIMED(\"%s\") was left before its last run", timing->name);
        else if (!timing->changed)
            gpuc_fail(test,
                      "GPUC_TIMED(\"%s\") changed no buffer, so no check can show that it works: give it a "
                      "new output",
                      timing->name);
        else if (!timing->checked)
            gpuc_fail(
                test,
                "GPUC_TIMED(\"%s\") must be followed by a check of a buffer that it changed, before another "
                "launch or fill uses that buffer",
                timing->name);
        else if (!test->is_rerun)
            gpuc_emit_timing(timing);
    }
    free(timing->copies.items);
    free(timing->name);
    free(timing);
}

static bool gpuc_is_amount(double value)
{
    const gpuc_exact exact = gpuc_exact_from(GPUC_TYPE_DOUBLE, &value);
    return !exact.negative && exact.exponent < 63;
}

gpuc_impl_timer *gpuc_impl_start_timer(const char *file, int line, const char *name, double bytes,
                                       double flops)
{
    gpuc_impl_needs_device_alone(file, line);
    gpuc_running *test = gpuc_enter_device(file, line, "timing");
    gpuc_impl_timer *timer = NULL;
    if (test && !(name && gpuc_is_amount(bytes) && gpuc_is_amount(flops))) {
        gpuc_stop(test, "GPUC_TIMED needs a name, and bytes and flops from 0 up");
    } else if (test) {
        gpuc_timing_state *timing = GPUC_NEW(gpuc_timing_state, 1);
        timing->test = test;
        timing->place = test->place;
        timing->name = gpuc_copy_string(name);
        timing->bytes = bytes;
        timing->flops = flops;
        timing->launches_before = test->last_launch.number;
        timer = (gpuc_impl_timer *)gpuc_own(test, GPUC_OWNED_TIMER, timing, gpuc_drop_timing);
    }
    gpuc_leave();
    return timer;
}

bool gpuc_impl_timer_next(gpuc_impl_timer *timer)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_timing_state *timing =
        test ? (gpuc_timing_state *)gpuc_peek_owned(test, GPUC_OWNED_TIMER, timer) : NULL;
    if (timing) test->place = timing->place;
    const bool more = timing && gpuc_can_use_device(test, "timing") && gpuc_step_timing(timing);
    gpuc_leave();
    return more;
}
