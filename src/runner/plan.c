#include "src/runner/plan.h"
#include "src/base/hash.h"
#include "src/runner/protocol.h"
#include "src/runner/search.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_RESULTS = 10000000 };

typedef struct {
    const char *first, *end;
    bool excludes, has_matched, has_chosen;
    bool is_name; /* the filter is a test's whole name */
} gpuc_pattern;

/* The patterns of all the filters. */
static GPUC_LIST(gpuc_pattern) gpuc_patterns;

static void gpuc_add_patterns(const char *filter, gpuc_cases cases)
{
    /* The syntax has no escapes, so a whole name means that test, whatever signs it holds. */
    bool is_name = false, excludes = *filter == '-';
    for (size_t i = 0; i < cases.count && !is_name; i++)
        is_name = strcmp(filter, cases.items[i].name) == 0;
    if (is_name) excludes = false;
    for (const char *at = filter + excludes;;) {
        const char *end = at + strcspn(at, is_name ? "" : excludes ? ":" : ":-");
        const gpuc_pattern pattern = {at, end, excludes, false, false, is_name};
        *GPUC_PUSH(gpuc_pattern, gpuc_patterns) = pattern;
        if (!*end) return;
        excludes |= *end == '-';
        at = end + 1;
    }
}

/* A case may stand for tests that could not be added. A pattern chooses it if it could match one of those. */
static bool gpuc_pattern_takes(const gpuc_pattern *pattern, const gpuc_case *shown)
{
    const gpuc_impl_stands_for stands_for = shown->test->stands_for;
    const char *at = pattern->first;
    if (stands_for == GPUC_IMPL_ITSELF || pattern->excludes)
        return gpuc_pattern_matches(at, pattern->end, shown->name);
    const size_t known = stands_for == GPUC_IMPL_ITS_SUITE ? shown->suite_length + 1 : 0;
    size_t same = 0;
    while (same < known && (at[same] == '?' || at[same] == shown->name[same]))
        same++;
    return same == known || at[same] == '*';
}

/* `shown` is the case under the name that a listing gives it. */
static bool gpuc_filters_take(const char *name, const gpuc_case *shown)
{
    bool chooses_all = true, chosen = false, excluded = false;
    for (size_t i = 0; i < gpuc_patterns.count && !excluded; i++)
        excluded = gpuc_patterns.items[i].excludes && gpuc_pattern_takes(&gpuc_patterns.items[i], shown);
    for (size_t i = 0; i < gpuc_patterns.count; i++) {
        gpuc_pattern *pattern = &gpuc_patterns.items[i];
        if (pattern->excludes) continue;
        chooses_all = false;
        if (pattern->is_name ? strcmp(pattern->first, name) != 0 : !gpuc_pattern_takes(pattern, shown))
            continue;
        chosen = pattern->has_matched = true;
        pattern->has_chosen |= !excluded;
    }
    return (chooses_all || chosen) && !excluded;
}

bool gpuc_filter_would_take(const gpuc_options *options, const char *name)
{
    static const gpuc_test ordinary = GPUC_ZEROED;
    const gpuc_case absent = {name, 0, &ordinary, 0};
    return !options->filter || gpuc_filters_take(name, &absent);
}

/* A mistyped pattern would leave its tests out unseen. Two kinds of list may hold unmatched patterns: Bazel
 * gives one list to every program, and editors add the names of a parameterised GoogleTest. */
static void gpuc_check_patterns(const gpuc_options *options, size_t tests, gpuc_text *why)
{
    const bool is_shared = strstr(gpuc_text_string(&options->variables), " TESTBRIDGE_TEST_ONLY=") != NULL;
    for (size_t i = 0; i < gpuc_patterns.count && !why->size; i++) {
        const gpuc_pattern *pattern = &gpuc_patterns.items[i];
        if (pattern->has_chosen || pattern->excludes || pattern->first == pattern->end) continue;
        char *text = gpuc_copy_bytes(pattern->first, (size_t)(pattern->end - pattern->first));
        if (pattern->has_matched)
            gpuc_console_note("every test that \"%s\" matches is left out by a pattern after a -", text);
        else if (is_shared || (options->gtest && (gpuc_starts_with(text, "*/") || strstr(text, "/*."))))
            gpuc_console_note("the pattern \"%s\" matches no test", text);
        else
            gpuc_text_printf(why, "the pattern \"%s\" matches none of the %zu tests; --list names them", text,
                             tests);
        free(text);
    }
}

/* The cases under the names that GoogleTest's tools are shown. Free the result, and `names`. */
static gpuc_case *gpuc_plainly_named(gpuc_cases cases, gpuc_text *names)
{
    gpuc_case *plain = GPUC_NEW(gpuc_case, cases.count);
    for (size_t i = 0; i < cases.count; i++) {
        gpuc_put_plain_name(names, cases.items[i].name, cases.items[i].suite_length);
        gpuc_text_append(names, "", 1);
    }
    const char *name = names->data;
    for (size_t i = 0; i < cases.count; i++, name += strlen(name) + 1) {
        const gpuc_case renamed = {name, strcspn(name, "."), cases.items[i].test, cases.items[i].row};
        plain[i] = renamed;
    }
    return plain;
}

static void gpuc_check_unique_names(gpuc_cases cases, gpuc_text *why)
{
    const size_t size = 2 * cases.count + 1;
    const gpuc_case **table = GPUC_NEW(const gpuc_case *, size);
    for (size_t i = 0; i < cases.count && !why->size; i++) {
        const gpuc_case *added = &cases.items[i];
        size_t at = (size_t)(gpuc_hash_string(0, added->name) % size);
        while (table[at] && strcmp(table[at]->name, added->name) != 0)
            at = (at + 1) % size;
        if (table[at]) {
            const gpuc_test *both[] = {table[at]->test, added->test};
            gpuc_text_printf(why, "two tests are named %s", added->name);
            for (size_t k = 0; k < 2; k++)
                if (both[k]->file && both[k]->line)
                    gpuc_text_printf(why, "\n  one is at %s:%d", both[k]->file, both[k]->line);
        }
        table[at] = added;
    }
    free(table);
}

bool gpuc_choose_tests(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    const gpuc_cases cases = gpuc_all_cases();
    gpuc_text plain_names = GPUC_ZEROED;
    gpuc_case *plain = options->gtest ? gpuc_plainly_named(cases, &plain_names) : NULL;
    const gpuc_cases shown = {plain ? plain : cases.items, cases.count};
    gpuc_check_unique_names(shown, why);
    for (size_t i = 0; i < options->filters.count; i++)
        gpuc_add_patterns(options->filters.items[i], cases);
    size_t matched = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const gpuc_case *found = &cases.items[i];
        if (!gpuc_filters_take(found->name, &shown.items[i])) continue;
        run->selection = gpuc_hash_string(run->selection, found->name);
        if (matched++ % GPUC_MAX(options->shard.count, 1) != options->shard.index) continue;
        const gpuc_test *source = found->test;
        const gpuc_run_test test = {
            found->name, found->suite_length, source->file, source->line, source->host_only, i, NULL, NULL};
        *GPUC_PUSH(gpuc_run_test, run->tests) = test;
    }
    run->empty_shard = matched && !run->tests.count;
    free(plain);
    gpuc_text_free(&plain_names);
    gpuc_check_patterns(options, cases.count, why);
    if (options->filter && !matched && !why->size)
        gpuc_text_printf(why, "the filter \"%s\" leaves none of the %zu tests; --list names them",
                         options->filter, cases.count);
    return !why->size;
}

typedef struct {
    uint64_t suite_key, key;
    const gpuc_run_test *test;
} gpuc_ordered_test;

static int gpuc_by_order_keys(const void *a, const void *b)
{
    const gpuc_ordered_test *x = (const gpuc_ordered_test *)a, *y = (const gpuc_ordered_test *)b;
    if (x->suite_key != y->suite_key) return x->suite_key < y->suite_key ? -1 : 1;
    return (x->key > y->key) - (x->key < y->key);
}

/* Sorts by hashes of the names, so that a narrower filter keeps the order of what is left. */
static void gpuc_shuffle_tests(gpuc_ordered_test *order, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++) {
        char *suite = gpuc_copy_bytes(order[i].test->name, order[i].test->suite_length);
        order[i].suite_key = gpuc_hash_string(seed, suite);
        order[i].key = gpuc_hash_string(seed, order[i].test->name);
        free(suite);
    }
    qsort(order, count, sizeof *order, gpuc_by_order_keys);
}

static void gpuc_plan_result(gpuc_run *run, const gpuc_run_test *test, gpuc_run_device *device,
                             uint32_t repetition)
{
    gpuc_test_result *result = &run->results.items[run->results.count++];
    result->test = test;
    result->device = device;
    result->repetition = repetition;
    result->seed = run->seed + repetition;
}

/* A device is number `place` of the `count` that take turns at the tests. An unselected one has count 0. */
typedef struct {
    size_t place, count;
} gpuc_device_share;

static bool gpuc_are_identical(const gpuc_run_device *first, const gpuc_run_device *second)
{
    const gpuc_device_info *a = &first->info, *b = &second->info;
    return strcmp(gpuc_label_of(first), gpuc_label_of(second)) == 0 && a->backend == b->backend &&
           a->memory_bytes == b->memory_bytes && a->compute_units == b->compute_units &&
           gpuc_device_identity(a) == gpuc_device_identity(b);
}

static gpuc_device_share *gpuc_share_out(const gpuc_run *run, bool spread)
{
    gpuc_device_share *shares = GPUC_NEW(gpuc_device_share, run->devices.count);
    const gpuc_run_device *devices = run->devices.items;
    for (size_t i = 0; i < run->devices.count; i++)
        for (size_t k = 0; k < run->devices.count && devices[i].selected; k++) {
            if (k != i && !(spread && devices[k].selected && gpuc_are_identical(&devices[i], &devices[k])))
                continue;
            shares[i].place += k < i;
            shares[i].count++;
        }
    return shares;
}

bool gpuc_lay_out_results(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    size_t devices = 0;
    uint64_t total = 0;
    gpuc_device_share *shares = gpuc_share_out(run, options->spread);
    for (size_t i = 0; i < run->devices.count; i++)
        devices += shares[i].count && !shares[i].place;
    for (size_t i = 0; i < run->tests.count; i++) {
        total += (uint64_t)run->repetitions * (run->tests.items[i].host_only ? 1 : GPUC_MAX(devices, 1));
        if (!run->tests.items[i].host_only && !devices) run->lacks_device = true;
    }
    if (total > GPUC_MOST_RESULTS) {
        gpuc_text_printf(why, "tests, devices and --repeat make %llu results, and one run holds at most %d",
                         (unsigned long long)total, GPUC_MOST_RESULTS);
        free(shares);
        return false;
    }
    run->results.items = GPUC_NEW(gpuc_test_result, (size_t)total);
    run->results.capacity = (size_t)total;
    gpuc_ordered_test *order = GPUC_NEW(gpuc_ordered_test, run->tests.count);
    for (size_t i = 0; i < run->tests.count; i++)
        order[i].test = &run->tests.items[i];
    for (uint32_t repetition = 0; repetition < run->repetitions; repetition++) {
        if (options->shuffle) gpuc_shuffle_tests(order, run->tests.count, run->seed + repetition);
        for (size_t i = 0; i < run->tests.count; i++) {
            const gpuc_run_test *test = order[i].test;
            if (test->host_only || !devices) gpuc_plan_result(run, test, NULL, repetition);
            for (size_t k = 0; k < run->devices.count && !test->host_only; k++)
                if (shares[k].count &&
                    ((size_t)(test - run->tests.items) + repetition) % shares[k].count == shares[k].place)
                    gpuc_plan_result(run, test, &run->devices.items[k], repetition);
        }
    }
    free(order);
    free(shares);
    gpuc_run_link_results(run);
    return gpuc_begin_searches(options, run, why);
}
