#include "src/report/console.h"
#include "src/os/system.h"
#include "src/os/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The length of the printable character at `at`, or 0. */
static size_t gpuc_printable_length(const unsigned char *at, size_t left)
{
    if (*at < 0x80) return (*at >= ' ' && *at != 0x7f) || *at == '\t';
    const size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc2 || *at > 0xf4 || length > left) return 0;
    uint32_t code = *at & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fu);
    }
    static const uint32_t lowest[] = {0xa0, 0x800, 0x10000};
    return code >= lowest[length - 2] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

void gpuc_put_defused(gpuc_text *to, const char *bytes, size_t size, const char *indent)
{
    while (indent && size && (bytes[size - 1] == '\n' || bytes[size - 1] == '\r'))
        size--;
    for (size_t at = 0; at < size; at++) {
        const size_t first = at;
        for (size_t length = 1; at < size && length; at += length)
            length = gpuc_printable_length((const unsigned char *)bytes + at, size - at);
        gpuc_text_append(to, bytes + first, at - first);
        if (at == size) break;
        if (indent && bytes[at] == '\n')
            gpuc_text_printf(to, "\n%s", indent);
        else if (!indent || bytes[at] != '\r' || bytes[at + 1] != '\n')
            gpuc_text_printf(to, "\\x%02x", (unsigned char)bytes[at]);
    }
}

static void gpuc_put_phrase(gpuc_text *to, const char *before, const char *phrase)
{
    gpuc_text_put(to, before);
    gpuc_put_defused(to, phrase, strlen(phrase), NULL);
}

/* Ends the line too. */
static void gpuc_put_lines(gpuc_text *to, const char *before, const char *lines, const char *indent)
{
    gpuc_text_put(to, before);
    gpuc_put_defused(to, lines, strlen(lines), indent);
    gpuc_text_put(to, "\n");
}

static void gpuc_put_device_name(gpuc_text *to, const gpuc_run_device *device)
{
    gpuc_text_put(to, device->info.id);
    gpuc_put_phrase(to, " (", device->info.name);
    gpuc_text_put(to, ")");
}

static void gpuc_put_drivers_tried(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        if (driver->status == GPUC_OK) continue;
        gpuc_text_printf(to, "  %s", driver->backend);
        if (driver->name && !strstr(gpuc_text_string(&driver->log), driver->name))
            gpuc_put_phrase(to, ", ", driver->name);
        gpuc_put_lines(
            to, driver->status == GPUC_ABSENT ? ": " : ": broken: ", gpuc_text_string(&driver->log), "    ");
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
        gpuc_text_put(to, "\n");
    }
    gpuc_text tried = GPUC_ZEROED;
    gpuc_put_drivers_tried(&tried, run);
    if (tried.size) gpuc_text_printf(to, "no device from:\n%s", tried.data);
    gpuc_text_free(&tried);
}

static struct {
    gpuc_reporter reporter;
    bool colored, verbose;
    size_t columns; /* 0 if there is no progress line */
    bool shows_progress;
    int64_t progress_due;
    int error; /* of the first write that failed */
    gpuc_text text;
} gpuc_console;

#define GPUC_RED "1;31"
#define GPUC_GREEN "32"
#define GPUC_YELLOW "33"

static void gpuc_console_paint(const char *color, const char *words)
{
    if (gpuc_console.colored && color)
        gpuc_text_printf(&gpuc_console.text, "\033[%sm%s\033[0m", color, words);
    else
        gpuc_text_put(&gpuc_console.text, words);
}

static void gpuc_console_flush(void)
{
    if (gpuc_console.text.size && !gpuc_console.error && !gpuc_os_print(&gpuc_console.text))
        gpuc_console.error = errno;
    gpuc_text_truncate(&gpuc_console.text, 0);
}

static void gpuc_console_erase_progress(void)
{
    if (gpuc_console.shows_progress) gpuc_text_put(&gpuc_console.text, "\r\033[K");
    gpuc_console.shows_progress = false;
}

static void gpuc_put_duration(gpuc_text *to, int64_t nanoseconds)
{
    const bool brief = nanoseconds < 1000000000;
    const long long hundredths = nanoseconds / (brief ? 10000 : 10000000);
    gpuc_text_printf(to, "%lld.%02lld %s", hundredths / 100, hundredths % 100, brief ? "ms" : "s");
}

static void gpuc_console_counts(const gpuc_verdict_counts *counts)
{
    const size_t numbers[] = {counts->of[GPUC_VERDICT_PASSED], gpuc_count_failures(counts),
                              counts->of[GPUC_VERDICT_SKIPPED]};
    static const char *const words[] = {"passed", "failed", "skipped"};
    static const char *const colors[] = {GPUC_GREEN, GPUC_RED, GPUC_YELLOW};
    for (size_t i = 0; i < 3; i++) {
        gpuc_text count = GPUC_ZEROED;
        gpuc_text_printf(&count, "%zu %s", numbers[i], words[i]);
        gpuc_console_paint(numbers[i] ? colors[i] : NULL, count.data);
        gpuc_text_put(&gpuc_console.text, i < 2 ? ", " : "\n");
        gpuc_text_free(&count);
    }
}

static void gpuc_console_begin(gpuc_reporter *self, const gpuc_run *run)
{
    (void)self;
    gpuc_text *to = &gpuc_console.text;
    size_t devices = 0;
    for (size_t i = 0; i < run->devices.count; i++)
        devices += run->devices.items[i].selected;
    gpuc_text_printf(to, "gpucheck: %zu test%s", run->tests.count, run->tests.count == 1 ? "" : "s");
    if (devices) gpuc_text_printf(to, " on %zu device%s", devices, devices == 1 ? "" : "s");
    if (run->repetitions > 1) gpuc_text_printf(to, ", %u times", (unsigned)run->repetitions);
    gpuc_text_printf(to, ", seed %llu\n", (unsigned long long)run->seed);
    if (run->variables.size) gpuc_put_lines(to, "from the environment:", run->variables.data, NULL);
    if (gpuc_console.verbose) gpuc_put_device_list(to, run);
    gpuc_console_flush();
}

static void gpuc_console_details(const gpuc_run *run, const gpuc_test_result *result)
{
    gpuc_text *to = &gpuc_console.text;
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    for (size_t i = 0; i < result->messages.count; i++) {
        const gpuc_result_message *message = &result->messages.items[i];
        const char *label = "  ";
        if (message->verdict == GPUC_VERDICT_NOT_RUN) label = "  note: ";
        if (message->verdict == GPUC_VERDICT_SKIPPED && failed) label = "  skipped: ";
        gpuc_put_lines(to, label, message->text, "  ");
    }
    if (result->messages_left_out)
        gpuc_text_printf(to, "  and %zu more messages\n", result->messages_left_out);
    if (result->output.size && (failed || gpuc_console.verbose)) {
        gpuc_text_put(to, "  output:\n    ");
        gpuc_put_defused(to, result->output.data, result->output.size, "    ");
        gpuc_text_put(to, "\n");
    }
    if (!failed) return;
    gpuc_text replay = GPUC_ZEROED;
    gpuc_result_replay(run, result, &replay);
    gpuc_put_lines(to, "  replay: ", replay.data, NULL);
    gpuc_text_free(&replay);
}

static void gpuc_console_result(gpuc_reporter *self, const gpuc_run *run, const gpuc_test_result *result)
{
    (void)self;
    gpuc_text *to = &gpuc_console.text;
    const bool passed = result->verdict == GPUC_VERDICT_PASSED;
    if (!result->device && !result->test->host_only) return; /* the summary says it once for all */
    if (passed && gpuc_console.columns && !gpuc_console.verbose && !result->messages.count) return;
    gpuc_console_erase_progress();
    if (passed)
        gpuc_console_paint(GPUC_GREEN, "PASS");
    else if (result->verdict == GPUC_VERDICT_SKIPPED)
        gpuc_console_paint(GPUC_YELLOW, "SKIP");
    else
        gpuc_console_paint(GPUC_RED, "FAIL");
    gpuc_put_phrase(to, " ", result->test->name);
    gpuc_text_put(to, result->device ? " on " : " on host");
    if (result->device && passed) gpuc_text_put(to, result->device->info.id);
    if (result->device && !passed) gpuc_put_device_name(to, result->device);
    if (gpuc_console.verbose) {
        gpuc_text_put(to, " in ");
        gpuc_put_duration(to, result->nanoseconds);
    }
    gpuc_text_put(to, "\n");
    gpuc_console_details(run, result);
    if (to->size > 1 << 16) gpuc_console_flush();
}

static void gpuc_console_progress(gpuc_reporter *self, const gpuc_run *run)
{
    (void)self;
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
    gpuc_console_flush();
}

static void gpuc_console_summary(const gpuc_run *run)
{
    gpuc_text *to = &gpuc_console.text;
    for (size_t i = 0; i < run->devices.count; i++) {
        if (!run->devices.items[i].selected) continue;
        gpuc_put_device_name(to, &run->devices.items[i]);
        gpuc_text_put(to, ": ");
        gpuc_console_counts(&run->devices.items[i].counts);
    }
    const gpuc_verdict_counts none = GPUC_ZEROED;
    if (memcmp(&run->host_counts, &none, sizeof none) != 0) {
        gpuc_text_put(to, "host: ");
        gpuc_console_counts(&run->host_counts);
    }
    if (run->lacks_device) {
        gpuc_console_paint(GPUC_YELLOW, "no device");
        gpuc_text_put(to, " was found, so no device test ran. Tried:\n");
        gpuc_put_drivers_tried(to, run);
    } else if (gpuc_run_exit_code(run) == GPUC_EXIT_NOTHING_RAN) {
        gpuc_console_paint(GPUC_YELLOW, "nothing ran");
        if (!run->tests.count)
            gpuc_text_put(to, ": there are no tests\n");
        else
            gpuc_text_printf(to, ": every %stest skipped\n",
                             run->counts.of[GPUC_VERDICT_PASSED] ? "device " : "");
    }
    if (run->errors.count) {
        gpuc_console_paint(GPUC_RED, "the run failed");
        gpuc_text_printf(to, ": %zu error%s outside the tests\n", run->errors.count,
                         run->errors.count == 1 ? "" : "s");
    }
    gpuc_console_counts(&run->counts);
}

static bool gpuc_console_end(gpuc_reporter *self, const gpuc_run *run, gpuc_text *why)
{
    (void)self;
    gpuc_console_erase_progress();
    for (size_t i = 0; i < run->errors.count; i++) {
        gpuc_console_paint(GPUC_RED, "ERROR");
        gpuc_put_lines(&gpuc_console.text, " ", run->errors.items[i], "  ");
    }
    gpuc_text_put(&gpuc_console.text, "\n");
    gpuc_console_summary(run);
    gpuc_console_flush();
    if (gpuc_console.error)
        gpuc_text_printf(why, "cannot write to standard output: %s", strerror(gpuc_console.error));
    return !gpuc_console.error;
}

gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc)
{
    const gpuc_reporter reporter = {gpuc_console_begin, gpuc_console_result, gpuc_console_progress,
                                    gpuc_console_end};
    const size_t columns = gpuc_os_terminal_columns();
    const char *no_color = gpuc_os_variable("NO_COLOR");
    gpuc_console.reporter = reporter;
    gpuc_console.verbose = desc->verbose;
    gpuc_console.columns = desc->shares_output ? 0 : columns;
    gpuc_console.colored = desc->color == GPUC_COLOR_ALWAYS ||
                           (desc->color == GPUC_COLOR_AUTO && columns && !(no_color && *no_color));
    return &gpuc_console.reporter;
}
