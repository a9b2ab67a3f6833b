/* gpucheck merge: joins the reports of a run's shards. */
#include "cli/commands.h"
#include "cli/saved_run.h"
#include "src/report/baseline.h"
#include "src/runner/reporting.h"

#include <stdlib.h>
#include <string.h>

/* Kept to the end of the process. */
static struct {
    saved_run *shards;
    size_t count;
    GPUC_LIST(const gpuc_test_result *) results;
    gpuc_run run;
} merging;

static int merge_by_shard(const void *a, const void *b)
{
    const uint32_t x = ((const saved_run *)a)->run.shard.index, y = ((const saved_run *)b)->run.shard.index;
    return (x > y) - (x < y);
}

static bool merge_has_kinds_of(const gpuc_run *run, const gpuc_run *other)
{
    for (size_t i = 0; i < other->devices.count; i++) {
        size_t k = 0;
        while (k < run->devices.count &&
               !gpuc_same_kind(&run->devices.items[k], &other->devices.items[i], true))
            k++;
        if (k == run->devices.count) return false;
    }
    return true;
}

static bool merge_has_device_tests(const gpuc_run *run)
{
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) return true;
    return false;
}

/* Returns how the two differ, or NULL. A shard that lacked a device would leave its tests untried there. */
static const char *merge_difference(const gpuc_run *a, const gpuc_run *b)
{
    if (a->selection != b->selection) return "other tests, from another program or filter";
    if (a->build && b->build && a->build != b->build)
        return "another build of the program, or other test files";
    if (a->shard.count != b->shard.count) return "another number of shards";
    if (a->repetitions != b->repetitions) return "another --repeat";
    if (merge_has_device_tests(a) && merge_has_device_tests(b) &&
        !(merge_has_kinds_of(a, b) && merge_has_kinds_of(b, a)))
        return "other devices or drivers";
    return NULL;
}

static bool merge_check_shards(gpuc_text *why)
{
    const saved_run *model = merging.shards, *marked = model;
    qsort(merging.shards, merging.count, sizeof *merging.shards, merge_by_shard);
    for (const saved_run *shard = model; shard < merging.shards + merging.count && !why->size; shard++) {
        if (!marked->run.build) marked = shard;
        const saved_run *other = merge_difference(&model->run, &shard->run) ? model : marked;
        const char *difference = merge_difference(&other->run, &shard->run);
        if (difference)
            gpuc_text_printf(why, "%s and %s are not of one run: they have %s", other->path, shard->path,
                             difference);
        else if (shard > merging.shards && merge_by_shard(shard, shard - 1) == 0)
            gpuc_text_printf(why, "%s and %s are both shard %u", shard[-1].path, shard->path,
                             (unsigned)shard->run.shard.index + 1);
        if (!merge_has_device_tests(&model->run)) model = shard;
    }
    size_t absent = 0;
    while (absent < merging.count && merging.shards[absent].run.shard.index == absent)
        absent++;
    if (!why->size && absent < model->run.shard.count)
        gpuc_text_printf(why, "shard %zu of %u is missing", absent + 1, (unsigned)model->run.shard.count);
    return !why->size;
}

static void merge_take_shard(const saved_run *shard, gpuc_text *why)
{
    gpuc_run *run = &merging.run;
    for (size_t i = 0; i < shard->run.devices.count; i++) {
        const gpuc_run_device *device = &shard->run.devices.items[i];
        gpuc_run_device *known = device_with_id(run, device->info.id);
        if (known) known->named_by |= device->named_by;
        if (!known) *GPUC_PUSH(gpuc_run_device, run->devices) = *device;
        if (known && !gpuc_same_kind(known, device, true) && !why->size)
            gpuc_text_printf(why, "%s is not of this run: its %s is another device", shard->path,
                             device->info.id);
    }
    for (size_t i = 0; i < shard->run.errors.count; i++)
        gpuc_run_error(run, "in shard %u, %s", (unsigned)shard->run.shard.index + 1,
                       shard->run.errors.items[i]);
    if (shard->run.counts.of[GPUC_VERDICT_NOT_RUN] && !shard->run.errors.count)
        gpuc_run_error(run, "%s has tests that did not finish", shard->path);
    for (size_t i = 0; i < shard->run.results.count; i++)
        *GPUC_PUSH(const gpuc_test_result *, merging.results) = &shard->run.results.items[i];
    run->lacks_device = run->lacks_device || shard->run.lacks_device;
    run->nanoseconds = GPUC_MAX(run->nanoseconds, shard->run.nanoseconds);
    run->date = GPUC_MIN(run->date, shard->run.date);
}

static int merge_by_place(const void *a, const void *b)
{
    const gpuc_test_result *x = *(const gpuc_test_result *const *)a, *y = *(const gpuc_test_result *const *)b;
    if (x->test->case_index != y->test->case_index) return x->test->case_index < y->test->case_index ? -1 : 1;
    const int by_name = strcmp(x->test->name, y->test->name);
    return by_name ? by_name : (x > y) - (x < y);
}

static void merge_lay_out_results(void)
{
    gpuc_run *run = &merging.run;
    const size_t count = merging.results.count;
    if (count) qsort(merging.results.items, count, sizeof(const gpuc_test_result *), merge_by_place);
    run->tests.items = GPUC_NEW(gpuc_run_test, count);
    run->results.items = GPUC_NEW(gpuc_test_result, count);
    for (run->results.count = 0; run->results.count < count; run->results.count++) {
        gpuc_test_result *result = &run->results.items[run->results.count];
        *result = *merging.results.items[run->results.count];
        if (!run->tests.count || strcmp(result->test->name, result[-1].test->name) != 0)
            run->tests.items[run->tests.count++] = *result->test;
        result->test = &run->tests.items[run->tests.count - 1];
        if (result->device) result->device = device_with_id(run, result->device->info.id);
    }
    gpuc_run_link_results(run);
}

static int merge_report(const gpuc_options *options)
{
    gpuc_run *run = &merging.run;
    run->reporter = gpuc_usual_reporter(options);
    gpuc_run_begin(run);
    for (size_t i = 0; i < run->results.count; i++)
        if (run->results.items[i].verdict) gpuc_run_count_result(run, &run->results.items[i]);
    gpuc_run_end(run);
    return gpuc_run_exit_code(run);
}

/* In `merge --json *.json`, the first input would be taken for the name of the report, and be replaced. A
 * merged report is never a shard, so a shard at that path must be an input. A whole run there may be one too,
 * if the other inputs are whole runs and the name was not joined to the flag as --json=FILE. */
static void merge_spare_forgotten_input(gpuc_options *options, bool json_is_own_word, gpuc_text *why)
{
    static saved_run old;
    gpuc_text unreadable = {0};
    const bool has_shards = merging.count && merging.shards->run.shard.count > 1;
    if (options->json && gpuc_os_path_kind(options->json) == GPUC_PATH_FILE &&
        saved_read(&old, options->json, &unreadable) &&
        (old.run.shard.count > 1 || (json_is_own_word && !has_shards))) {
        if (!why->size)
            gpuc_text_printf(why,
                             "--json would replace %s, which looks like an input; name the merged report as "
                             "--json=NEW.json",
                             options->json);
        options->json = NULL;
    }
    gpuc_text_free(&unreadable);
}

int merge_command(gpuc_options *options, bool json_is_own_word, gpuc_text *why)
{
    gpuc_run *run = &merging.run;
    if (!options->operands.count && !why->size) gpuc_text_put(why, "name the shards' JSON reports");
    merging.shards = GPUC_NEW(saved_run, options->operands.count);
    for (; merging.count < options->operands.count && !why->size; merging.count++)
        saved_read(&merging.shards[merging.count], options->operands.items[merging.count], why);
    merge_spare_forgotten_input(options, json_is_own_word, why);
    gpuc_open_named_reports(options, run, why);
    if (why->size || !merge_check_shards(why)) return GPUC_EXIT_REFUSED;
    const gpuc_run *first = &merging.shards->run;
    run->program = first->program;
    run->filter = first->filter;
    run->selection = first->selection;
    run->seed = first->seed;
    run->repetitions = first->repetitions;
    run->date = first->date;
    for (size_t i = 0; i < merging.count; i++)
        merge_take_shard(&merging.shards[i], why);
    if (why->size) return GPUC_EXIT_REFUSED;
    merge_lay_out_results();
    return merge_report(options);
}
