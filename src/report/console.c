#include "src/report/console.h"
#include "src/os/system.h"
#include "src/os/terminal.h"
#include "src/report/alike.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void gpuc_put_phrase(gpuc_text *to, const char *before, const char *phrase)
{
    gpuc_text_put(to, before);
    gpuc_put_printable(to, phrase, strlen(phrase), NULL);
}

/* As gpuc_put_phrase, for text of several lines. It ends the last one. */
static void gpuc_put_lines(gpuc_text *to, const char *before, const char *lines, const char *indent)
{
    gpuc_text_put(to, before);
    gpuc_put_printable(to, lines, strlen(lines), indent);
    gpuc_text_put(to, "\n");
}

static void gpuc_put_device_name(gpuc_text *to, const gpuc_run_device *device)
{
    gpuc_put_phrase(to, "", device->info.id);
    gpuc_put_phrase(to, " (", device->info.name);
    if (device->variant.label && !device->variant.tool) gpuc_put_variant(to, ", ", &device->variant);
    gpuc_text_put(to, ")");
}

/* Lists the drivers that gave no device, or left one out. `installed_only` omits those that are not
 * installed, and the broken ones, which have an ERROR line already. */
static void gpuc_put_drivers_tried(gpuc_text *to, const gpuc_run *run, const char *heading,
                                   bool installed_only)
{
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        const bool is_broken = driver->status == GPUC_BROKEN || driver->status == GPUC_REJECTED;
        if (driver->status == GPUC_OK ? !driver->log.size : installed_only && (is_broken || !driver->name))
            continue;
        gpuc_text_printf(to, "%s  %s", heading, driver->backend);
        heading = "";
        if (driver->variant.label) gpuc_put_phrase(to, "@", driver->variant.label);
        if (driver->name && !strstr(gpuc_text_string(&driver->log), driver->name))
            gpuc_put_phrase(to, ", ", driver->name);
        gpuc_put_lines(to, is_broken ? ": broken: " : ": ", gpuc_text_string(&driver->log), "    ");
    }
}

void gpuc_put_device_list(gpuc_text *to, const gpuc_run *run)
{
    static const char *const kinds[] = {"other", "CPU", "GPU"};
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_device_info *info = &run->devices.items[i].info;
        if (!run->devices.items[i].selected) continue;
        gpuc_text_put(to, info->id);
        gpuc_put_phrase(to, "  ", info->name);
        gpuc_text_printf(to, "\n  %s, %u compute units, %llu MiB", kinds[(size_t)info->kind % 3],
                         (unsigned)info->compute_units, (unsigned long long)(info->memory_bytes >> 20));
        if (*info->platform) gpuc_put_phrase(to, "; ", info->platform);
        if (*info->driver_version) gpuc_put_phrase(to, "; driver ", info->driver_version);
        if (*info->api_version) gpuc_put_phrase(to, "; ", info->api_version);
        gpuc_put_variant(to, "\n  ", &run->devices.items[i].variant);
        gpuc_text_put(to, "\n");
    }
    gpuc_put_drivers_tried(to, run, "no device from:\n", false);
}

static struct {
    bool colored, verbose, folds;
    size_t columns; /* 0 if there is no progress line */
    bool shows_progress;
    int64_t progress_due;
    int error; /* of the first write that failed */
    gpuc_text text, notes;
} gpuc_console;

void gpuc_console_note(const char *format, ...)
{
    gpuc_text note = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&note, format, arguments);
    va_end(arguments);
    gpuc_put_lines(&gpuc_console.notes, "note: ", note.data, "  ");
    gpuc_text_free(&note);
}

void gpuc_note_workaround(const char *place, const char *what)
{
    gpuc_text note =
        gpuc_new_text("a workaround%s%s: gpucheck %s", place ? " on " : "", place ? place : "", what);
    if (!strstr(gpuc_text_string(&gpuc_console.notes), note.data)) gpuc_console_note("%s", note.data);
    gpuc_text_free(&note);
}

gpuc_text *gpuc_console_text(void)
{
    return &gpuc_console.text;
}

void gpuc_put_colored(gpuc_text *to, gpuc_test_verdict verdict, const char *words)
{
    const char *color = verdict >= GPUC_VERDICT_FAILED   ? "1;31"
                        : verdict == GPUC_VERDICT_PASSED ? "32"
                                                         : "33";
    if (gpuc_console.colored && verdict && to == &gpuc_console.text)
        gpuc_text_printf(to, "\033[%sm%s\033[0m", color, words);
    else
        gpuc_text_put(to, words);
}

void gpuc_console_flush(void)
{
    if (gpuc_console.text.size && !gpuc_console.error && !gpuc_os_print(&gpuc_console.text))
        gpuc_console.error = errno;
    gpuc_text_truncate(&gpuc_console.text, 0);
}

void gpuc_console_close(gpuc_text *why)
{
    gpuc_console_flush();
    if (gpuc_console.error)
        gpuc_text_printf(why, "cannot write to standard output: %s", strerror(gpuc_console.error));
}

static void gpuc_console_erase_progress(void)
{
    if (gpuc_console.shows_progress) gpuc_text_put(&gpuc_console.text, "\r\033[K");
    gpuc_console.shows_progress = false;
}

static void gpuc_put_counts(gpuc_text *to, const gpuc_verdict_counts *counts)
{
    static const gpuc_test_verdict shown[] = {GPUC_VERDICT_PASSED, GPUC_VERDICT_FAILED, GPUC_VERDICT_SKIPPED};
    for (size_t i = 0; i < 3; i++) {
        const size_t number = i == 1 ? gpuc_count_failures(counts) : counts->of[shown[i]];
        gpuc_text count = gpuc_new_text("%zu %s", number, gpuc_verdict_word(shown[i]));
        gpuc_put_colored(to, number ? shown[i] : GPUC_VERDICT_NOT_RUN, count.data);
        gpuc_text_put(to, i < 2 ? ", " : "\n");
        gpuc_text_free(&count);
    }
}

void gpuc_put_heading(gpuc_text *to, const gpuc_run *run)
{
    size_t devices = 0;
    for (size_t i = 0; i < run->devices.count; i++)
        devices += run->devices.items[i].selected;
    gpuc_text_printf(to, "gpucheck: %zu test%s", run->tests.count, run->tests.count == 1 ? "" : "s");
    if (devices) gpuc_text_printf(to, " on %zu device%s", devices, devices == 1 ? "" : "s");
    if (run->repetitions > 1) gpuc_text_printf(to, ", %u times", (unsigned)run->repetitions);
    gpuc_text_printf(to, ", seed %llu\n", (unsigned long long)run->seed);
    if (run->variables.size) gpuc_put_lines(to, "from the environment:", run->variables.data, NULL);
    if (gpuc_console.verbose) gpuc_put_device_list(to, run);
}

static void gpuc_console_begin(const gpuc_run *run)
{
    gpuc_put_heading(&gpuc_console.text, run);
}

void gpuc_put_findings(gpuc_text *to, const gpuc_test_result *result)
{
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    const bool brief = result->verdict == GPUC_VERDICT_KNOWN && !gpuc_console.verbose;
    for (size_t i = 0; i < result->messages.count; i++) {
        const gpuc_result_message *message = &result->messages.items[i];
        const char *label = "  ";
        if (brief && message->verdict != GPUC_VERDICT_KNOWN) continue;
        if (message->verdict == GPUC_VERDICT_NOT_RUN) label = "  note: ";
        if (message->verdict == GPUC_VERDICT_SKIPPED && failed) label = "  skipped: ";
        gpuc_put_lines(to, label, message->text, "  ");
    }
    if (result->messages_left_out && !brief)
        gpuc_text_printf(to, "  and %zu more messages\n", result->messages_left_out);
    if (result->output.size && (failed || gpuc_console.verbose)) {
        gpuc_text_put(to, "  output:\n    ");
        gpuc_put_printable(to, result->output.data, result->output.size, "    ");
        gpuc_text_put(to, "\n");
    }
}

void gpuc_put_details(gpuc_text *to, const gpuc_run *run, const gpuc_test_result *result)
{
    gpuc_put_findings(to, result);
    if (result->verdict < GPUC_VERDICT_FAILED && result->verdict != GPUC_VERDICT_FLAKY) return;
    gpuc_text replay = GPUC_ZEROED;
    gpuc_result_replay(run, result, &replay);
    gpuc_put_lines(to, "  replay: ", replay.data, NULL);
    gpuc_text_free(&replay);
}

void gpuc_put_result(gpuc_text *to, const gpuc_run *run, const gpuc_test_result *result)
{
    static const char *const labels[] = {"NOT RUN", "PASS", "FLAKY", "KNOWN", "SKIP", "FAIL"};
    gpuc_put_colored(to, result->verdict, labels[GPUC_MIN(result->verdict, GPUC_VERDICT_FAILED)]);
    gpuc_put_phrase(to, " ", result->test->name);
    gpuc_text_put(to, " on ");
    if (result->device && result->verdict != GPUC_VERDICT_PASSED)
        gpuc_put_device_name(to, result->device);
    else
        gpuc_put_phrase(to, "", gpuc_result_place(result));
    const bool is_short = result->nanoseconds < 1000000000;
    const long long hundredths = result->nanoseconds / (is_short ? 10000 : 10000000);
    if (gpuc_console.verbose)
        gpuc_text_printf(to, " in %lld.%02lld %s", hundredths / 100, hundredths % 100, is_short ? "ms" : "s");
    gpuc_text_put(to, "\n");
    gpuc_put_details(to, run, result);
}

/* Sums up the grid or table that ends before `next`, if one does. */
static void gpuc_console_sum_up(const gpuc_run *run, const gpuc_test_result *next)
{
    gpuc_text sum = GPUC_ZEROED;
    for (; gpuc_take_sum(run, next, &sum); gpuc_text_free(&sum)) {
        gpuc_console_erase_progress();
        gpuc_put_colored(&gpuc_console.text, GPUC_VERDICT_FAILED, "ALIKE");
        if (gpuc_console.folds)
            gpuc_text_put(&sum, "\n--each-failure shows them all, with their replay lines");
        gpuc_put_lines(&gpuc_console.text, " ", sum.data, "  ");
    }
}

/* A log has a line for each result. A terminal omits the passes, and the failures that a sum will cover. */
static void gpuc_console_result(const gpuc_run *run, const gpuc_test_result *result)
{
    gpuc_text *to = &gpuc_console.text;
    if (!result->device && !result->test->host_only) return; /* the summary says that no device was found */
    gpuc_console_sum_up(run, result);
    const gpuc_likeness likeness = gpuc_find_likeness(result);
    const bool is_plain_pass = result->verdict == GPUC_VERDICT_PASSED && !result->messages.count;
    if (gpuc_console.columns &&
        (is_plain_pass ? !gpuc_console.verbose : likeness.is_summed && gpuc_console.folds))
        return;
    gpuc_console_erase_progress();
    if (likeness.earlier && gpuc_console.folds) {
        gpuc_put_colored(to, result->verdict, "FAIL");
        gpuc_put_phrase(to, " ", result->test->name);
        gpuc_put_phrase(to, " on ", gpuc_result_place(result));
        gpuc_put_phrase(to, likeness.is_build_error ? ": the same build error as " : ": like ",
                        likeness.earlier->test->name);
        gpuc_text_put(to, "\n");
    } else {
        gpuc_put_result(to, run, result);
    }
    if (to->size > 1 << 16) gpuc_console_flush();
}

static void gpuc_console_progress(const gpuc_run *run)
{
    gpuc_text *to = &gpuc_console.text;
    const bool due = !gpuc_console.shows_progress || run->nanoseconds >= gpuc_console.progress_due;
    if (gpuc_console.columns && due && run->reported < run->results.count) {
        gpuc_console_erase_progress();
        const size_t first = to->size, failures = gpuc_count_failures(&run->counts);
        gpuc_text_printf(to, "[%zu/%zu] %lld s", run->finished, run->results.count,
                         (long long)(run->nanoseconds / 1000000000));
        if (failures) gpuc_text_printf(to, ", %zu failed", failures);
        gpuc_put_phrase(to, "  ", run->results.items[run->reported].test->name);
        /* A line that wrapped could not be erased. */
        size_t end = GPUC_MIN(to->size, first + gpuc_console.columns - 1);
        while ((to->data[end] & 0xc0) == 0x80)
            end--;
        gpuc_text_truncate(to, end);
        gpuc_console.shows_progress = true;
        gpuc_console.progress_due = run->nanoseconds + 100000000;
    }
}

void gpuc_put_errors(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0; i < run->errors.count; i++) {
        gpuc_put_colored(to, GPUC_VERDICT_FAILED, "ERROR");
        gpuc_put_lines(to, " ", run->errors.items[i], "  ");
    }
}

static void gpuc_put_nothing_ran(gpuc_text *to, const gpuc_run *run)
{
    gpuc_put_colored(to, GPUC_VERDICT_SKIPPED, "nothing ran");
    for (size_t i = 0, named = 0; i < run->devices.count; i++)
        if (gpuc_is_idle_device(run, &run->devices.items[i]))
            gpuc_put_phrase(to, named++ ? ", " : " on ", run->devices.items[i].info.id);
    if (run->tests.count)
        gpuc_text_printf(to, ": every %stest skipped\n",
                         run->host_counts.of[GPUC_VERDICT_PASSED] ? "device " : "");
    else
        gpuc_text_put(to, ": " GPUC_NO_TESTS "\n");
}

/* Whether the two are one test's results on one device, under two of the user's labels. */
static bool gpuc_are_twins(const gpuc_test_result *a, const gpuc_test_result *b)
{
    return a->finished && b->finished && a->device && b->device && a->device->variant.label &&
           !a->device->variant.tool && !b->device->variant.tool &&
           strncmp(a->device->info.id, b->device->info.id, strcspn(a->device->info.id, "@") + 1) == 0;
}

/* Holds each result against that of the first label. */
static void gpuc_put_changes(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0, start = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i], *first = &run->results.items[start];
        if (first->test != result->test || first->repetition != result->repetition) start = i;
        for (first = &run->results.items[start]; first < result && !gpuc_are_twins(first, result);)
            first++;
        if (first->observed == result->observed) continue;
        gpuc_put_phrase(to, "changed: ", result->test->name);
        gpuc_text_printf(to, " %s on %s, and %s on %s\n", gpuc_verdict_word(first->observed),
                         first->device->info.id, gpuc_verdict_word(result->observed),
                         result->device->info.id);
    }
}

void gpuc_put_summary(gpuc_text *to, const gpuc_run *run)
{
    gpuc_text_put(to, gpuc_text_string(&gpuc_console.notes));
    gpuc_put_changes(to, run);
    if (!run->lacks_device) gpuc_put_drivers_tried(to, run, "no device from:\n", true);
    for (size_t i = 0; i < run->devices.count; i++) {
        if (!run->devices.items[i].selected) continue;
        gpuc_put_device_name(to, &run->devices.items[i]);
        gpuc_text_put(to, ": ");
        gpuc_put_counts(to, &run->devices.items[i].counts);
    }
    const gpuc_verdict_counts none = GPUC_ZEROED;
    if (memcmp(&run->host_counts, &none, sizeof none) != 0) {
        gpuc_text_put(to, "host: ");
        gpuc_put_counts(to, &run->host_counts);
    }
    if (run->lacks_device) {
        gpuc_put_colored(to, GPUC_VERDICT_SKIPPED, "no device");
        gpuc_text_printf(to, " was found, so no device test ran.%s\n", run->drivers.count ? " Tried:" : "");
        gpuc_put_drivers_tried(to, run, "", false);
    } else if (gpuc_run_exit_code(run) == GPUC_EXIT_NOTHING_RAN) {
        gpuc_put_nothing_ran(to, run);
    }
    if (run->errors.count) {
        gpuc_put_colored(to, GPUC_VERDICT_FAILED, "the run failed");
        gpuc_text_printf(to, ": %zu error%s outside the tests\n", run->errors.count,
                         run->errors.count == 1 ? "" : "s");
    }
    const size_t flaky = run->counts.of[GPUC_VERDICT_FLAKY], known = run->counts.of[GPUC_VERDICT_KNOWN];
    if (flaky || known) {
        gpuc_put_colored(to, GPUC_VERDICT_FLAKY, "counted apart");
        gpuc_text_printf(to, ": %zu flaky, %zu known failure%s\n", flaky, known, known == 1 ? "" : "s");
    }
    gpuc_put_counts(to, &run->counts);
}

static void gpuc_console_end(const gpuc_run *run)
{
    gpuc_console_sum_up(run, NULL);
    gpuc_console_erase_progress();
    gpuc_put_errors(&gpuc_console.text, run);
    gpuc_text_put(&gpuc_console.text, "\n");
    gpuc_put_summary(&gpuc_console.text, run);
}

gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc)
{
    static gpuc_reporter reporter = {gpuc_console_begin, gpuc_console_result, gpuc_console_progress,
                                     gpuc_console_end};
    const size_t columns = gpuc_os_terminal_columns();
    const char *no_color = gpuc_os_variable("NO_COLOR");
    gpuc_console.verbose = desc->verbose;
    gpuc_console.folds = !desc->verbose && !desc->each_failure;
    gpuc_console.columns = desc->shares_output ? 0 : columns;
    gpuc_console.colored = desc->color == GPUC_COLOR_ALWAYS ||
                           (desc->color == GPUC_COLOR_AUTO && columns && !(no_color && *no_color));
    return &reporter;
}
