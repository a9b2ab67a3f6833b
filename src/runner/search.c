#include "src/runner/search.h"
#include "src/base/hash.h"
#include "src/os/terminal.h"
#include "src/runner/shapes.h"
#include "src/running/registry.h"

#include <stdlib.h>
#include <string.h>

/* Only this many shapes are remembered, so later ones may be tried twice. */
enum { GPUC_MOST_SHAPES_KEPT = 4096 };
/* Shrinking stops after five times the tests' time limit, and a shorter limit counts as this one. */
#define GPUC_LEAST_SHRINKING_LIMIT INT64_C(60000000000)

/* What a job showed, from least to most. The test's result is that of the job which showed most. */
typedef enum {
    GPUC_SHOWED_NOTHING,
    GPUC_SHOWED_SKIP,
    GPUC_SHOWED_PASS,
    GPUC_SHOWED_FLAKE,
    GPUC_SHOWED_FAILURE
} gpuc_showing;

struct gpuc_size_search {
    const gpuc_options *options;
    gpuc_size_ranges ranges;
    uint64_t shapes; /* how many there are */
    GPUC_LIST(uint64_t) tried;
    uint64_t wanted, draws, ran, skipped;
    gpuc_test_result kept;
    gpuc_showing showing; /* of `kept` */
    int64_t nanoseconds;

    bool is_shrinking;
    bool is_disputed;      /* the devices of a vote shrink together, even those that pass */
    uint64_t drawn, least; /* the first shape that failed, and the last */
    size_t axis, settled;  /* the axis being lowered, and how many in a row could not be */
    uint32_t step;
    int64_t time_left;
};

bool gpuc_is_shrinking(const gpuc_test_result *result)
{
    return result->search && result->search->is_shrinking;
}

uint64_t gpuc_draws_made(const gpuc_test_result *result)
{
    return result->search ? result->search->draws : 0;
}

static bool gpuc_is_under_tool(const gpuc_test_result *result)
{
    return result->device && result->device->judge;
}

static bool gpuc_is_new_shape(gpuc_size_search *self, uint64_t shape)
{
    for (size_t i = 0; i < self->tried.count; i++)
        if (self->tried.items[i] == shape) return false;
    if (self->tried.count < GPUC_MOST_SHAPES_KEPT) *GPUC_PUSH(uint64_t, self->tried) = shape;
    return true;
}

/* Chooses the next shape, or returns false. Once any draw has run, those that skip are replaced, up to ten
 * times the wanted number. */
static bool gpuc_draw_next(gpuc_size_search *self, gpuc_test_result *result)
{
    const uint64_t seed = gpuc_hash_string(result->seed, result->test->name);
    const bool replaces_skips = self->ran && !gpuc_is_under_tool(result);
    if (self->ran == self->wanted || self->skipped >= (replaces_skips ? 10 : 1) * self->wanted ||
        self->tried.count == self->shapes)
        return false;
    do
        result->shape = gpuc_draw_shape(&self->ranges, seed, self->draws++);
    while (!gpuc_is_new_shape(self, result->shape));
    return true;
}

static bool gpuc_shrink_next(gpuc_size_search *self, gpuc_test_result *result)
{
    while (self->settled < self->ranges.count && self->time_left > 0) {
        while (self->step < GPUC_SHRINKING_STEPS) {
            const uint64_t shape =
                gpuc_lower_shape(&self->ranges.items[self->axis], self->least, self->step++);
            if (shape == self->least || !gpuc_is_new_shape(self, shape)) continue;
            result->shape = shape;
            return true;
        }
        self->step = 0;
        self->axis = (self->axis + 1) % self->ranges.count;
        self->settled++;
    }
    /* A capture needs the other devices' outputs, which last only as long as their vote. */
    self->is_shrinking = self->is_disputed && result->shape != self->least;
    if (self->is_shrinking) result->shape = self->least;
    return self->is_shrinking;
}

static void gpuc_put_shape(gpuc_text *to, const gpuc_size_search *self, uint64_t shape, const char *blank)
{
    for (size_t i = 0; i < self->ranges.count; i++) {
        const gpuc_drawn_axis *axis = self->ranges.items[i].axis;
        gpuc_text_printf(to, "%s%s%s%s=%s%lld", i ? "," : "", i ? blank : "", axis->name, blank, blank,
                         (long long)gpuc_drawn_value(axis, shape));
    }
}

static gpuc_showing gpuc_showing_of(const gpuc_test_result *result)
{
    if (result->verdict >= GPUC_VERDICT_FAILED) return GPUC_SHOWED_FAILURE;
    if (result->first_failure) return GPUC_SHOWED_FLAKE;
    return result->verdict == GPUC_VERDICT_SKIPPED ? GPUC_SHOWED_SKIP : GPUC_SHOWED_PASS;
}

/* Says where the result failed, and makes its replay line run just that. */
static void gpuc_describe_failed_shape(const gpuc_run *run, const gpuc_size_search *self,
                                       gpuc_test_result *result)
{
    gpuc_text note = GPUC_ZEROED, sizes = GPUC_ZEROED, replay = GPUC_ZEROED;
    gpuc_put_shape(&note, self, result->shape, " ");
    if (self->showing == GPUC_SHOWED_FAILURE && self->drawn != result->shape) {
        gpuc_text_put(&note, ", shrunk from the drawn ");
        gpuc_put_shape(&note, self, self->drawn, " ");
    }
    if (self->showing == GPUC_SHOWED_FAILURE && self->settled < self->ranges.count)
        gpuc_text_printf(&note, "; smaller sizes may fail too%s",
                         self->time_left > 0 ? "" : ", but the time for shrinking ran out");
    gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "this is at %s", note.data);
    gpuc_put_shape(&sizes, self, result->shape, "");
    gpuc_result_replay(run, result, &replay);
    gpuc_text_put(&replay, " --sizes=");
    gpuc_os_quote(&replay, sizes.data);
    result->replay = replay.data;
    gpuc_text_free(&note);
    gpuc_text_free(&sizes);
}

static void gpuc_forget_job(gpuc_test_result *result)
{
    gpuc_result_reset(result);
    free(result->messages.items);
    free(result->first_report);
    free(result->replay_devices);
}

static void gpuc_end_search(const gpuc_run *run, gpuc_test_result *result, bool takes_kept)
{
    gpuc_size_search *self = result->search;
    gpuc_forget_job(takes_kept ? result : &self->kept);
    if (takes_kept) {
        self->kept.voter = self->kept.shape == result->shape ? result->voter : NULL;
        self->kept.nanoseconds = self->nanoseconds;
        *result = self->kept;
    }
    result->search = NULL;
    if (gpuc_showing_of(result) >= GPUC_SHOWED_FLAKE && (result->attempts || self->showing))
        gpuc_describe_failed_shape(run, self, result);
    else if (takes_kept && self->ran && (self->options->verbose || self->skipped))
        gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "of its draws, %llu ran and %llu skipped",
                        (unsigned long long)self->ran, (unsigned long long)self->skipped);
    free(self->ranges.items);
    free(self->tried.items);
    free(self);
}

void gpuc_abandon_search(const gpuc_run *run, gpuc_test_result *result)
{
    if (result->search)
        gpuc_end_search(run, result,
                        result->search->showing >= GPUC_MAX(gpuc_showing_of(result), GPUC_SHOWED_FLAKE));
}

/* Keeps the job's findings or drops them, and leaves the result as it was before any job. */
static void gpuc_set_job_aside(gpuc_size_search *self, gpuc_test_result *result, gpuc_showing showing)
{
    /* Of the passes, the largest is kept: its timings can be compared from run to run. */
    const bool is_largest = !self->is_shrinking && self->draws == GPUC_LARGEST_DRAW + 1;
    gpuc_test_result job = *result;
    memset(result, 0, sizeof *result);
    result->test = job.test;
    result->device = job.device;
    result->next = job.next;
    result->expected = job.expected;
    result->expected_by = job.expected_by;
    result->flaky_by = job.flaky_by;
    result->repetition = job.repetition;
    result->seed = job.seed;
    result->voter = job.voter;
    result->search = self;
    result->shape = job.shape;
    const bool keeps = showing > self->showing || showing == GPUC_SHOWED_FAILURE ||
                       (showing == self->showing && showing == GPUC_SHOWED_PASS && is_largest);
    gpuc_forget_job(keeps ? &self->kept : &job);
    if (!keeps) return;
    self->kept = job;
    self->showing = showing;
}

bool gpuc_search_on(gpuc_run *run, gpuc_test_result *result, bool is_disputed)
{
    gpuc_size_search *self = result->search;
    if (!self) return false;
    /* Under a tool of --sanitize only its findings are failures, so nothing else may be shrunk. */
    if (gpuc_is_under_tool(result)) result->device->judge(result);
    gpuc_showing showing = gpuc_showing_of(result);
    /* A mistake in the test, or a lost device, must not take the place of the kernel's fault. */
    if (result->has_broken_setup && self->showing == GPUC_SHOWED_FAILURE && !self->kept.has_broken_setup)
        showing = GPUC_SHOWED_NOTHING;
    self->nanoseconds += result->nanoseconds;
    self->time_left -= result->nanoseconds;
    self->skipped += !self->is_shrinking && showing == GPUC_SHOWED_SKIP;
    self->ran += !self->is_shrinking && showing != GPUC_SHOWED_SKIP;
    if ((showing == GPUC_SHOWED_FAILURE || is_disputed) &&
        !(self->is_shrinking && result->shape == self->least)) {
        if (!self->is_shrinking) {
            self->drawn = result->shape;
            self->time_left = 5 * GPUC_MAX(self->options->timeout, GPUC_LEAST_SHRINKING_LIMIT);
        }
        self->is_shrinking = true;
        self->is_disputed = is_disputed;
        self->least = result->shape;
        self->settled = self->step = 0;
    }
    gpuc_set_job_aside(self, result, showing);
    const bool goes_on = !gpuc_result_is_excused(&self->kept) &&
                         ((self->is_shrinking && gpuc_shrink_next(self, result)) ||
                          (self->showing != GPUC_SHOWED_FAILURE && gpuc_draw_next(self, result)));
    if (goes_on)
        *GPUC_PUSH(gpuc_test_result *, run->redrawn) = result;
    else
        gpuc_end_search(run, result, true);
    return goes_on;
}

/* Narrows the test's axis of that name to one value. Returns whether it has such an axis. */
static bool gpuc_fix_size(gpuc_test_result *result, const char *name, long long size, gpuc_text *why)
{
    for (size_t i = 0; result->search && i < result->search->ranges.count; i++) {
        gpuc_size_range *range = &result->search->ranges.items[i];
        if (strcmp(range->axis->name, name) != 0) continue;
        if ((size < range->low || size > range->high) && !why->size)
            gpuc_text_printf(why, "--sizes has %s=%lld, but in %s it is from %lld to %lld", name, size,
                             result->test->name, (long long)range->low, (long long)range->high);
        range->low = range->high = size;
        return true;
    }
    return false;
}

static void gpuc_fix_sizes(const char *list, gpuc_run *run, gpuc_text *why)
{
    for (const char *at = list; at && !why->size;) {
        at += strspn(at, " ");
        char *name = gpuc_copy_bytes(at, strcspn(at, " =,")), *end = NULL;
        at += strlen(name) + strspn(at + strlen(name), " ");
        const long long size = *at == '=' ? strtoll(at + 1, &end, 10) : 0;
        if (!*name || !end || end == at + 1 || (*end && *end != ','))
            gpuc_text_printf(why, "--sizes expects a list such as m=3,n=17, not \"%s\"", list);
        bool is_drawn = false;
        for (size_t i = 0; i < run->results.count; i++)
            is_drawn |= gpuc_fix_size(&run->results.items[i], name, size, why);
        if (!is_drawn && !why->size)
            gpuc_text_printf(why, "--sizes names %s, which none of the chosen tests draws", name);
        at = end && *end ? end + 1 : NULL;
        free(name);
    }
}

bool gpuc_begin_searches(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    gpuc_test_result *const first = run->results.items;
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test *test = gpuc_all_cases().items[first[i].test->case_index].test;
        size_t at = 0;
        for (const gpuc_drawn_axis *axis; (axis = gpuc_next_drawn_axis(test, &at));) {
            const gpuc_size_range range = {axis, axis->first, axis->first + (int64_t)axis->count - 1};
            if (!first[i].search) first[i].search = GPUC_NEW(gpuc_size_search, 1);
            *GPUC_PUSH(gpuc_size_range, first[i].search->ranges) = range;
        }
    }
    gpuc_fix_sizes(options->sizes, run, why);
    for (size_t i = 0; i < run->results.count && !why->size; i++) {
        gpuc_size_search *self = first[i].search;
        if (!self) continue;
        self->options = options;
        self->wanted = self->ranges.count *
                       (uint64_t)(gpuc_is_under_tool(&first[i]) ? (options->draws + 9) / 10 : options->draws);
        self->shapes = 1;
        for (size_t k = 0; k < self->ranges.count; k++)
            self->shapes *= (uint64_t)(self->ranges.items[k].high - self->ranges.items[k].low + 1);
        gpuc_draw_next(self, &first[i]);
    }
    return !why->size;
}
