#include "src/test/execute.h"
#include "include/exceptions.h"
#include "src/base/hash.h"
#include "src/buffer/inspect.h"
#include "src/os/float_mode.h"
#include "src/os/output.h"
#include "src/os/signals.h"
#include "src/os/system.h"
#include "src/running/rechecks.h"
#include "src/test/adverse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool gpuc_call_plainly(void (*body)(const void *, void *), const void *row, void (*step)(void *),
                              void *self)
{
    body ? body(row, self) : step(self);
    return true;
}

/* A C++ file replaces it with one that catches exceptions. It returns false after one. */
static gpuc_impl_caller *gpuc_call_test_code = gpuc_call_plainly;

void gpuc_impl_set_caller(gpuc_impl_caller *caller)
{
    gpuc_call_test_code = caller;
}

bool gpuc_run_step(void (*step)(void *), void *self)
{
    return !step || gpuc_call_test_code(NULL, NULL, step, self);
}

void gpuc_defer(void (*function)(void *), void *pointer)
{
    gpuc_running *test = gpuc_enter_host(NULL, 0);
    const gpuc_deferred deferred = {function, pointer};
    if (test && !function) gpuc_stop(test, "a deferred function cannot be NULL");
    if (test) *GPUC_PUSH(gpuc_deferred, test->deferred) = deferred;
    gpuc_leave();
}

uint64_t gpuc_seed(void)
{
    const gpuc_running *test = gpuc_enter_host(NULL, 0);
    const uint64_t seed = test ? test->seed : 0;
    gpuc_leave();
    return seed;
}

void *gpuc_impl_base(const char *file, int line, const gpuc_impl_fixture *fixture, size_t size)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    void *self = NULL;
    for (size_t i = 0; test && i < test->fixtures.count; i++)
        if (gpuc_same_fixture(test->fixtures.items[i].fixture, fixture)) self = test->fixtures.items[i].self;
    if (test && !self) {
        gpuc_stop(test, "the fixture %s is not set up: this test is not built on it", fixture->name);
        self = gpuc_own_memory(test, size);
    }
    gpuc_leave();
    return self;
}

/* Clean-up code may free what a kernel still uses, so it waits for the device, even in a stopped test. But it
 * may also be what lets stalled work go on. */
static void gpuc_wait_before_clean_up(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test->session && !gpuc_seems_gated(test)) gpuc_wait_for_all(test, NULL);
    gpuc_leave();
}

static void gpuc_wait_at_end(gpuc_running *test)
{
    if (!gpuc_has_stalled(test, test->failures ? 500 : 5000)) {
        gpuc_inspect_last(test);
        return;
    }
    gpuc_text_put(
        &test->session->log.text,
        "the test has ended, and its queue makes no progress, as behind a user event that was never set\n"
        "set the event, perhaps in a deferred call; or, if the work is only slow, end with gpuc_sync()");
    gpuc_require_success(test->session, GPUC_BROKEN);
}

/* Runs deferred functions, last first, until `kept` are left. */
static void gpuc_run_deferred(size_t kept)
{
    for (;;) {
        gpuc_running *test = gpuc_enter(NULL, 0);
        gpuc_deferred next = GPUC_ZEROED;
        const bool more = test->deferred.count > kept;
        if (more) next = test->deferred.items[--test->deferred.count];
        gpuc_leave();
        if (!more) return;
        gpuc_wait_before_clean_up();
        gpuc_run_step(next.function, next.pointer);
    }
}

/* Sets up the test's fixture that is built on `base`, runs what is built on that, and tears it down. The body
 * comes after the last fixture, and gets its fields as `self`. */
static void gpuc_run_above(const gpuc_case *test_case, const gpuc_impl_fixture *base, void *self)
{
    const gpuc_test *registered = test_case->test;
    const gpuc_impl_fixture *declared = registered->fixture;
    const gpuc_impl_layout *layout = &registered->layout;
    const bool is_body = declared == base;
    for (; !is_body && declared->base != base; declared = declared->base)
        layout = &declared->base_layout;

    gpuc_running *test = gpuc_enter(NULL, 0);
    const bool may_go_on = !test->stopped && !test->failures;
    const size_t deferred = test->deferred.count;
    if (may_go_on && !is_body) {
        char *memory = (char *)gpuc_own_memory(test, layout->size + layout->alignment);
        self = memory + (0 - (uintptr_t)memory) % layout->alignment;
        const gpuc_live_fixture live = {declared, self};
        *GPUC_PUSH(gpuc_live_fixture, test->fixtures) = live;
    }
    gpuc_leave();

    if (may_go_on && is_body) {
        const uintptr_t row = (uintptr_t)registered->rows + test_case->row * registered->row_size;
        gpuc_call_test_code(registered->body, (const void *)row, NULL, self);
        gpuc_run_deferred(deferred);
    } else if (may_go_on && gpuc_run_step(layout->construct, self)) {
        const gpuc_impl_fixture fixture = gpuc_complete_fixture(declared);
        gpuc_run_step(fixture.setup, self);
        gpuc_run_above(test_case, declared, self);
        if (fixture.teardown || layout->destroy) gpuc_wait_before_clean_up();
        gpuc_run_step(fixture.teardown, self);
        gpuc_run_deferred(deferred);
        gpuc_run_step(layout->destroy, self);
    }
}

/* The run under way, for the handler of faults. */
static gpuc_running *gpuc_faultable_test;
static gpuc_adverse_search gpuc_adverse_runs;
static uint64_t gpuc_watched_process;

/* The heap may be damaged, so this allocates nothing. */
static void gpuc_print_trail(const gpuc_running *test)
{
    const gpuc_launch_record *launch = &test->last_launch;
    const gpuc_place place = test->last_place.file ? test->last_place : test->place;
    char native[128] = "", call[128] = "", kernel[768] = "", trail[1536];
    if (test->last_native)
        snprintf(native, sizeof native, "its last GPUC_NATIVE was %.64s\n", test->last_native);
    if (test->session && gpuc_last_call())
        snprintf(call, sizeof call, "gpucheck's last call into the driver was %.64s\n", gpuc_last_call());
    if (launch->number)
        snprintf(kernel, sizeof kernel, "the last launch was of %.200s at %.400s:%d\n", launch->kernel,
                 launch->place.file, launch->place.line);
    snprintf(trail, sizeof trail, "\nthe test had reached %.400s:%d\n%s%s%s", place.file, place.line, native,
             call, kernel);
    gpuc_os_pass_on_output(NULL);
    gpuc_os_print_trail(trail);
}

/* It takes no lock, which may be held by a thread that waits for the one at fault. */
static void gpuc_on_fault(const void *address)
{
    gpuc_running *test = gpuc_faultable_test;
    if (!test || gpuc_os_process_id() != gpuc_watched_process) return;
    if (!address || !gpuc_notice_fence(&gpuc_adverse_runs, test, address))
        gpuc_print_trail(test);
    else if (!(test->execution->conditions & GPUC_UNSUPERVISED))
        _Exit(EXIT_FAILURE);
}

void gpuc_watch_for_faults(void)
{
    gpuc_watched_process = gpuc_os_process_id();
    gpuc_os_catch_faults(gpuc_on_fault);
}

static void gpuc_run_once(gpuc_running *test)
{
    if (test->session) memset(&test->session->found, 0, sizeof test->session->found);
    gpuc_faultable_test = test;
    gpuc_os_standard_float_mode();
    gpuc_begin_running(test);
    gpuc_enter(NULL, 0);
    test->doing = "making the device current";
    if (test->session && test->session->broken)
        gpuc_stop(test, "the device was lost in an earlier test");
    else if (test->session)
        gpuc_activate(test->queue->context);
    gpuc_leave();

    gpuc_run_above(test->execution->test_case, NULL, NULL);
    gpuc_run_deferred(0);

    gpuc_enter(NULL, 0);
    if (test->session) gpuc_wait_at_end(test);
    gpuc_notice_fence(&gpuc_adverse_runs, test, NULL);
    gpuc_faultable_test = NULL;
    if (test->run.reason == GPUC_RUN_AS_WRITTEN) gpuc_plan_adverse_runs(&gpuc_adverse_runs, test);
    for (size_t i = 0; i < test->owned.count; i++)
        if (test->owned.items[i].kind == GPUC_OWNED_STREAM && test->owned.items[i].object)
            gpuc_stop(test, "a GPUC_FILL or GPUC_EXPECT_EACH was left before its last element, "
                            "or changed its index");
    if (!test->checked && !test->failures) gpuc_stop(test, "the test made no check and no launch");
    /* Even in a muted run, a driver that fails from here on must fail a test that has passed so far. */
    const bool muted = test->muted;
    if (test->run.reason != GPUC_RUN_ADVERSE)
        test->muted = test->run.is_rerun && (test->reruns->failed || test->reported);
    gpuc_end_running(test);
    test->muted = muted;
    gpuc_leave();
}

/* After a run, with the lock held: whether the test runs again. Rechecks come before adverse runs. */
static bool gpuc_choose_next_run(gpuc_running *test, gpuc_running *next)
{
    gpuc_reruns *reruns = test->reruns;
    if (test->run.reason == GPUC_RUN_ADVERSE || !gpuc_choose_rerun(test, &next->run)) {
        reruns->failed |= test->reported > 0;
        return gpuc_choose_adverse_run(&gpuc_adverse_runs, test, next);
    }
    if (test->outcome.spent_worker) return false;
    /* A rerun must not repeat failures, nor blame a test for a process that is no longer fresh. */
    next->muted = reruns->failed || reruns->used_fresh_process;
    if (next->run.reason == GPUC_RUN_FOR_REUSE) gpuc_emit(GPUC_EVENT_PROBING, "");
    gpuc_emit(GPUC_EVENT_TIME_LIMIT, "");
    return true;
}

/* This is the only place that runs a test again. */
gpuc_outcome gpuc_execute(const gpuc_execution *execution)
{
    gpuc_reruns reruns = GPUC_ZEROED;
    gpuc_running start = GPUC_ZEROED, test;
    start.execution = execution;
    start.session = execution->session;
    start.queue = start.session ? &start.session->contexts.items[0]->queue : NULL;
    start.seed = gpuc_hash_string(execution->seed, execution->test_case->name);
    start.reruns = &reruns;
    memset(&gpuc_adverse_runs, 0, sizeof gpuc_adverse_runs);
    gpuc_adverse_runs.step = execution->step;
    bool again;
    do {
        test = start;
        gpuc_run_once(&test);
        gpuc_os_lock();
        again = gpuc_choose_next_run(&test, &start);
        gpuc_os_unlock();
    } while (again);
    if (start.session) memset(&start.session->adversity, 0, sizeof start.session->adversity);
    gpuc_text_free(&gpuc_adverse_runs.first_failure);
    gpuc_drop_rechecks(&reruns);
    test.outcome.spent_worker |= reruns.used_fresh_process || (reruns.risked_memory && !reruns.failed);
    return test.outcome;
}
