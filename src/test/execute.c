#include "src/test/execute.h"
#include "include/exceptions.h"
#include "src/base/hash.h"
#include "src/buffer/inspect.h"
#include "src/os/float_mode.h"
#include "src/running/rechecks.h"

static bool gpuc_call_plainly(void (*body)(const void *, void *), const void *row, void (*step)(void *),
                              void *self)
{
    body ? body(row, self) : step(self);
    return true;
}

static gpuc_impl_caller *gpuc_call_test_code = gpuc_call_plainly;

void gpuc_impl_set_caller(gpuc_impl_caller *caller)
{
    gpuc_call_test_code = caller;
}

static bool gpuc_run_step(void (*step)(void *), void *self)
{
    return !step || gpuc_call_test_code(NULL, NULL, step, self);
}

void gpuc_defer(void (*function)(void *), void *pointer)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_deferred deferred = {function, pointer};
    if (test && !function) gpuc_stop(test, "a deferred function cannot be NULL");
    if (test) *GPUC_PUSH(gpuc_deferred, test->deferred) = deferred;
    gpuc_leave();
}

uint64_t gpuc_seed(void)
{
    const gpuc_running *test = gpuc_enter(NULL, 0);
    const uint64_t seed = test ? test->seed : 0;
    gpuc_leave();
    return seed;
}

void *gpuc_impl_base(const char *file, int line, const gpuc_fixture *fixture, size_t size)
{
    gpuc_running *test = gpuc_enter(file, line);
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

/* Clean-up code may free what a kernel still uses, so it waits for the device, even in a stopped test. */
static void gpuc_wait_before_clean_up(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    test->doing = "waiting for the device";
    if (test->session) gpuc_wait_for_all(test, NULL);
    gpuc_leave();
}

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

typedef struct {
    bool may_go_on;
    size_t deferred;
} gpuc_checkpoint;

static gpuc_checkpoint gpuc_take_checkpoint(void)
{
    const gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_checkpoint checkpoint = {!test->stopped && !test->failures, test->deferred.count};
    gpuc_leave();
    return checkpoint;
}

static void gpuc_run_body(const gpuc_case *test_case, void *self)
{
    const gpuc_test *test = test_case->test;
    const gpuc_checkpoint before = gpuc_take_checkpoint();
    if (!before.may_go_on) return;
    const void *row =
        test->row_count ? (const char *)test->rows + test_case->row * test->row_size : test->rows;
    gpuc_call_test_code(test->body, row, NULL, self);
    gpuc_run_deferred(before.deferred);
}

static void *gpuc_make_fields(const gpuc_fixture *fixture, const gpuc_impl_layout *layout)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    char *memory = (char *)gpuc_own_memory(test, layout->size + layout->alignment);
    const gpuc_live_fixture live = {fixture, memory + (0 - (uintptr_t)memory) % layout->alignment};
    *GPUC_PUSH(gpuc_live_fixture, test->fixtures) = live;
    gpuc_leave();
    return live.self;
}

/* Sets up the fixture `depth` steps below the test's own, runs what is built on it, and tears it down. */
static void gpuc_run_fixture(const gpuc_case *test_case, size_t depth)
{
    const gpuc_fixture *declared = test_case->test->fixture;
    const gpuc_impl_layout *layout = &test_case->test->layout;
    for (size_t step = 0; step < depth; step++, declared = declared->base)
        layout = &declared->base_layout;
    const gpuc_checkpoint before = gpuc_take_checkpoint();
    if (!before.may_go_on) return;

    const gpuc_fixture fixture = gpuc_complete_fixture(declared);
    void *self = gpuc_make_fields(declared, layout);
    if (!gpuc_run_step(layout->construct, self)) return;
    gpuc_run_step(fixture.setup, self);
    if (depth)
        gpuc_run_fixture(test_case, depth - 1);
    else
        gpuc_run_body(test_case, self);
    if (fixture.teardown || layout->destroy) gpuc_wait_before_clean_up();
    gpuc_run_step(fixture.teardown, self);
    gpuc_run_deferred(before.deferred);
    gpuc_run_step(layout->destroy, self);
}

/* Returns whether it must run again. */
static bool gpuc_run_once(gpuc_running *test)
{
    const gpuc_case *test_case = test->execution->test_case;
    gpuc_os_standard_float_mode();
    gpuc_begin_running(test);
    gpuc_enter(NULL, 0);
    test->doing = "making the device current";
    if (test->session && test->session->broken)
        gpuc_stop(test, "the device was lost in an earlier test");
    else if (test->session)
        gpuc_activate(test->queue->context);
    gpuc_leave();

    if (test_case->test->fixture) {
        size_t depth = 0;
        for (const gpuc_fixture *base = test_case->test->fixture->base; base; base = base->base)
            depth++;
        gpuc_run_fixture(test_case, depth);
    } else {
        gpuc_run_body(test_case, NULL);
    }
    gpuc_run_deferred(0);

    gpuc_enter(NULL, 0);
    if (test->session) gpuc_inspect_last(test);
    for (size_t i = 0; i < test->owned.count; i++)
        if (test->owned.items[i].kind == GPUC_OWNED_STREAM && test->owned.items[i].object)
            gpuc_stop(
                test,
                "a GPUC_FILL or GPUC_EXPECT_EACH was left before its last element, or changed its index");
    if (!test->checked && !test->failures) gpuc_stop(test, "the test made no check and no launch");
    const bool again = gpuc_review_rechecks(test);
    test->muted = test->rechecks->failed && test->is_rerun;
    gpuc_end_running(test);
    if (again && gpuc_trial_of(test, GPUC_RECHECK_REUSE)) gpuc_emit(GPUC_EVENT_PROBING, "");
    if (again) gpuc_emit(GPUC_EVENT_TIME_LIMIT, "");
    gpuc_leave();
    return again && !test->outcome.spent_worker;
}

gpuc_outcome gpuc_execute(const gpuc_execution *execution)
{
    gpuc_rechecks rechecks = GPUC_ZEROED;
    gpuc_running start = GPUC_ZEROED;
    start.execution = execution;
    start.session = execution->session;
    start.queue = start.session ? &start.session->contexts.items[0]->queue : NULL;
    start.seed = gpuc_hash_string(execution->seed, execution->test_case->name);
    start.rechecks = &rechecks;
    gpuc_running test = start;
    while (gpuc_run_once(&test)) {
        start.is_rerun = true;
        start.flipped = rechecks.runs > 0;
        start.used_fresh_process = test.used_fresh_process;
        start.muted = test.reported || start.muted || start.used_fresh_process;
        test = start;
    }
    gpuc_drop_rechecks(&rechecks);
    test.outcome.spent_worker |= test.used_fresh_process || (rechecks.risked_memory && !rechecks.failed);
    return test.outcome;
}
