/* gpucheck diff: what changed between two runs. */
#include "cli/commands.h"
#include "cli/saved_run.h"
#include "src/os/terminal.h"
#include "src/report/baseline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *place; /* "host", or a kind of device */
    const gpuc_test_result *result;
    size_t side; /* 0 for the old run */
} diff_item;

/* Kept to the end of the process. */
static struct {
    saved_run runs[2];
    gpuc_names places[2]; /* for each device */
    GPUC_LIST(diff_item) items;
    size_t worse, better, changed, same;
    gpuc_text text;
} diffing;

static bool diff_has_one_kind(const gpuc_run *run)
{
    for (size_t i = 1; i < run->devices.count; i++)
        if (!gpuc_same_kind(run->devices.items, &run->devices.items[i], true)) return false;
    return run->devices.count > 0;
}

/* Devices are paired by backend, label and name, since ids move and drivers are updated. Runs on one kind of
 * device each are paired whatever the names. */
static void diff_name_places(size_t side)
{
    const gpuc_run *run = &diffing.runs[side].run, *later = &diffing.runs[1].run;
    const bool single = diff_has_one_kind(&diffing.runs[0].run) && diff_has_one_kind(later);
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_run_device *device = single ? later->devices.items : &run->devices.items[i];
        gpuc_text place = {0};
        const char *label = device->variant.label;
        gpuc_text_printf(&place, "%s%s%s (%s)", device->info.backend, label ? "@" : "", label ? label : "",
                         device->info.name);
        for (size_t k = 0; k < run->devices.count && !single; k++) {
            if (!gpuc_same_kind(device, &run->devices.items[k], false) ||
                gpuc_same_kind(device, &run->devices.items[k], true))
                continue;
            gpuc_text_printf(&place, ", driver %s", device->info.driver_version);
            break;
        }
        *GPUC_PUSH(char *, diffing.places[side]) = place.data;
    }
}

GPUC_PRINTF(1, 2) static void diff_line(const char *format, ...)
{
    gpuc_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&line, format, arguments);
    va_end(arguments);
    gpuc_put_printable(&diffing.text, line.data, line.size, "    ");
    gpuc_text_put(&diffing.text, "\n");
    gpuc_text_free(&line);
}

static void diff_take_run(size_t side)
{
    const gpuc_run *run = &diffing.runs[side].run;
    diff_name_places(side);
    diff_line("%s: %s", side ? "new" : "old", diffing.runs[side].path);
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_device_info *info = &run->devices.items[i].info;
        gpuc_text variant = {0};
        gpuc_put_variant(&variant, ", ", &run->devices.items[i].variant);
        diff_line("  %s (%s), driver %s%s", info->id, info->name, info->driver_version,
                  gpuc_text_string(&variant));
        gpuc_text_free(&variant);
    }
    for (size_t i = 0; i < run->errors.count; i++)
        diff_line("  ERROR %s", run->errors.items[i]);
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        const diff_item item = {result->device
                                    ? diffing.places[side].items[result->device - run->devices.items]
                                    : gpuc_result_place(result),
                                result, side};
        *GPUC_PUSH(diff_item, diffing.items) = item;
    }
}

static int diff_by_name(const void *a, const void *b)
{
    const diff_item *x = a, *y = b;
    const int by_test = strcmp(x->result->test->name, y->result->test->name);
    return by_test ? by_test : strcmp(x->place, y->place);
}

/* What the test did, whatever a baseline made of it. */
static gpuc_test_verdict diff_verdict(const gpuc_test_result *result)
{
    if (!result) return GPUC_VERDICT_NOT_RUN;
    const bool passed_on_retry =
        result->verdict == GPUC_VERDICT_FLAKY && result->observed == GPUC_VERDICT_PASSED;
    return passed_on_retry ? GPUC_VERDICT_FLAKY : result->observed;
}

static void diff_judge(const diff_item *item, const gpuc_test_result *const worst[2])
{
    const gpuc_test_verdict was = diff_verdict(worst[0]), is = diff_verdict(worst[1]);
    const bool failed = was >= GPUC_VERDICT_FAILED, fails = is >= GPUC_VERDICT_FAILED;
    const bool lost = was && (!is || (is == GPUC_VERDICT_SKIPPED && was != is));
    const bool worse = lost || (fails && !failed) || (is == GPUC_VERDICT_FLAKY && was != is && !failed);
    const bool better = !worse && was && !fails && is < was;
    ++*(was == is ? &diffing.same : worse ? &diffing.worse : better ? &diffing.better : &diffing.changed);
    if (was == is) return;
    diff_line("%-7s %s on %s: %s -> %s",
              worse    ? "WORSE"
              : better ? "BETTER"
                       : "CHANGED",
              item->result->test->name, item->place, worst[0] ? gpuc_verdict_word(was) : "absent",
              worst[1] ? gpuc_verdict_word(is) : "absent");
    for (size_t i = 0; worst[1] && i < worst[1]->messages.count; i++) {
        const gpuc_result_message *message = &worst[1]->messages.items[i];
        if (message->verdict != is) continue;
        diff_line("  %.*s", (int)strcspn(message->text, "\n"), message->text);
        break;
    }
}

int diff_command(const gpuc_options *options, gpuc_text *why)
{
    if (options->operands.count != 2 && !why->size)
        gpuc_text_put(why, "name two JSON reports: the old and the new");
    for (size_t side = 0; side < 2; side++)
        if (why->size || !saved_read(&diffing.runs[side], options->operands.items[side], why))
            return GPUC_EXIT_REFUSED;
    diff_take_run(0);
    diff_take_run(1);
    const diff_item *items = diffing.items.items;
    if (items) qsort(diffing.items.items, diffing.items.count, sizeof *items, diff_by_name);
    for (size_t first = 0, at = 0; items && first < diffing.items.count; first = at) {
        const gpuc_test_result *worst[2] = {NULL, NULL};
        for (; at < diffing.items.count && diff_by_name(&items[first], &items[at]) == 0; at++)
            if (diff_verdict(items[at].result) >= diff_verdict(worst[items[at].side]))
                worst[items[at].side] = items[at].result;
        diff_judge(&items[first], worst);
    }
    const bool has_errors = diffing.runs[1].run.errors.count > 0;
    if (has_errors) diff_line("the new run failed outside its tests");
    diff_line("%zu worse, %zu better, %zu changed, %zu the same", diffing.worse, diffing.better,
              diffing.changed, diffing.same);
    if (!gpuc_os_print(&diffing.text))
        gpuc_text_printf(why, "cannot write to standard output: %s", strerror(errno));
    return diffing.worse || has_errors ? GPUC_EXIT_FAILED : GPUC_EXIT_PASSED;
}
