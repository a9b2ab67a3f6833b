/* GPUC_TIMED: runs a statement many times, each from the same buffers, and demands a check of its result. */
#include "include/timing.h"
#include "include/checks.h"
#include "src/base/timing.h"
#include "src/buffer/inspect.h"
#include "src/buffer/reuse.h"
#include "src/buffer/transfer.h"
#include "src/os/system.h"
#include "src/verify/exact.h"

#include <stdlib.h>

enum { GPUC_WARM_UP_RUNS = 2, GPUC_FEWEST_TIMED_RUNS = 5, GPUC_MOST_TIMED_RUNS = 31 };
#define GPUC_TIMING_NANOSECONDS INT64_C(250000000)

typedef struct {
    gpuc_running *test;
    gpuc_place place;
    char *name;
    double bytes, flops;
    gpuc_storage_copies copies; /* of the test's storages, in order, as the first run found them */
    uint64_t launches_before;
    int runs; /* begun, warm-up included */
    int64_t began, run_began;
    gpuc_device_queue *clocked; /* while the device's clock runs */
    bool on_host, ended, changed, checked;
    int64_t times[GPUC_MOST_TIMED_RUNS];
} gpuc_timing_state;

static bool gpuc_keep_storages(gpuc_timing_state *timing)
{
    gpuc_running *test = timing->test;
    bool kept = gpuc_wait_for_all(test, NULL);
    for (size_t i = 0; kept && i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        gpuc_block *block = gpuc_take_block(storage->block->context, GPUC_BLOCK_ROOMY, storage->bytes);
        gpuc_prepare(test, storage);
        kept = block && gpuc_add_copy(&timing->copies, storage, block);
    }
    return kept;
}

/* The device's clock sees one queue, so work that may go elsewhere is timed on the host. */
static bool gpuc_start_timed_run(gpuc_timing_state *timing)
{
    gpuc_running *test = timing->test;
    test->is_timing = true;
    timing->on_host = timing->on_host || test->session->contexts.count > 1 ||
                      test->queue->context->more_queues.count ||
                      !gpuc_start_device_clock(test->queue, test->native);
    if (!timing->on_host) timing->clocked = test->queue;
    const bool ready = timing->clocked || gpuc_wait_for_all(test, NULL);
    timing->run_began = gpuc_os_nanoseconds();
    return ready && test->session->status == GPUC_OK;
}

static bool gpuc_stop_clock(gpuc_timing_state *timing, int64_t *nanoseconds)
{
    gpuc_device_queue *queue = timing->clocked;
    timing->clocked = NULL;
    return !queue || gpuc_stop_device_clock(queue, nanoseconds);
}

/* Adds the time of the run, and keeps the times sorted. */
static bool gpuc_end_timed_run(gpuc_timing_state *timing)
{
    int64_t taken = 0;
    timing->test->is_timing = false;
    if (!gpuc_stop_clock(timing, &taken) || !gpuc_wait_for_all(timing->test, NULL)) return false;
    if (timing->on_host) taken = gpuc_os_nanoseconds() - timing->run_began;
    int at = timing->runs - GPUC_WARM_UP_RUNS - 1;
    for (; at > 0 && timing->times[at - 1] > taken; at--)
        timing->times[at] = timing->times[at - 1];
    if (at >= 0) timing->times[at] = taken;
    /* Restoring the buffers would hide a stray write between a matrix's rows. */
    for (size_t i = 0; i < timing->copies.count; i++) {
        gpuc_storage *storage = timing->copies.items[i].storage;
        if (storage->exposed || storage->native) gpuc_expose_fully(timing->test, storage);
    }
    return gpuc_inspect(timing->test);
}

/* Only a readback of what the timed work changed checks it: an input or an earlier result is right anyway. */
static void gpuc_await_check(gpuc_timing_state *timing)
{
    for (size_t i = 0; i < timing->test->storages.count; i++) {
        gpuc_storage *storage = timing->test->storages.items[i];
        const bool used =
            storage->native || storage->global || storage->last_use.launch.number > timing->launches_before;
        if (!used || (i < timing->copies.count &&
                      (storage->freed || gpuc_is_unchanged(timing->test, &timing->copies.items[i], NULL))))
            continue;
        storage->timing_checked = &timing->checked;
        timing->changed = true;
    }
}

static bool gpuc_step_timing(gpuc_timing_state *timing)
{
    if (!(timing->runs ? gpuc_end_timed_run(timing) : gpuc_keep_storages(timing))) return false;
    const int timed = timing->runs - GPUC_WARM_UP_RUNS;
    if (timed == 0) timing->began = gpuc_os_nanoseconds();
    if (timed == GPUC_MOST_TIMED_RUNS || timing->test->failures ||
        (timing->runs && timing->test->run.reason == GPUC_RUN_ADVERSE) ||
        (timed >= GPUC_FEWEST_TIMED_RUNS &&
         gpuc_os_nanoseconds() - timing->began > GPUC_TIMING_NANOSECONDS)) {
        timing->ended = gpuc_finish_others(timing->test->session, NULL);
        if (!timing->ended) return false;
        gpuc_await_check(timing);
        gpuc_drop_copies(&timing->copies);
        return false;
    }
    for (size_t i = 0; timing->runs && i < timing->copies.count; i++)
        if (!gpuc_restore_copy(&timing->copies.items[i])) return false;
    timing->runs++;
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

/* This runs as the test ends, when all its checks have been made. */
static void gpuc_drop_timing(void *object)
{
    gpuc_timing_state *timing = (gpuc_timing_state *)object;
    gpuc_running *test = timing->test;
    int64_t unused;
    gpuc_stop_clock(timing, &unused);
    gpuc_drop_copies(&timing->copies);
    const char *fault =
        !timing->ended     ? "was left before its last run"
        : !timing->changed ? "changed no buffer, so no check can show that it works: give it a new output"
        : !timing->checked ? "must be followed by a check of a buffer that it changed, before another "
                             "launch or fill uses that buffer"
                           : NULL;
    test->place = timing->place;
    if (!test->stopped && !test->failures) {
        if (fault)
            gpuc_fail(test, "GPUC_TIMED(\"%s\") %s", timing->name, fault);
        else if (!test->run.is_rerun)
            gpuc_emit_timing(timing);
    }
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
