/* GoogleTest's listing, output and JSON. */
#include "src/report/console.h"
#include "src/report/entries.h"
#include "src/report/formats.h"
#include "src/report/streams.h"

#include <stdlib.h>

void gpuc_put_gtest_listing(gpuc_text *to, const gpuc_run *run)
{
    const gpuc_entries entries = gpuc_list_entries(run, true);
    for (size_t at = 0, end = 0; at < entries.count; at++) {
        gpuc_text name = GPUC_ZEROED;
        const size_t suite = gpuc_put_entry_name(&name, run, &entries.items[at]);
        if (at == end) {
            gpuc_text_printf(to, "%.*s.\n", (int)suite, name.data);
            end = gpuc_end_of_suite(&entries, at);
        }
        gpuc_text_printf(to, "  %s\n", name.data + suite + 1);
        gpuc_text_free(&name);
    }
    free(entries.items);
}

static void gpuc_put_gtest_outcome(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry)
{
    const bool failed = entry->verdict >= GPUC_VERDICT_FAILED,
               skipped = !failed && entry->verdict >= GPUC_VERDICT_KNOWN;
    gpuc_text_printf(to, ",\"status\":\"RUN\",\"result\":\"%s\",\"verdict\":\"%s\"",
                     skipped ? "SKIPPED" : "COMPLETED", gpuc_verdict_word(entry->verdict));
    gpuc_put_seconds(to, ",\"time\":\"", entry->nanoseconds);
    gpuc_text_put(to, "s\"");
    if (!failed && !skipped) return;
    gpuc_text text = GPUC_ZEROED;
    gpuc_put_entry_text(&text, run, entry);
    gpuc_put_json(to, failed ? ",\"failures\":[{\"type\":\"\",\"failure\":" : ",\"skipped\":[{\"message\":",
                  gpuc_text_string(&text));
    gpuc_text_put(to, "}]");
    gpuc_text_free(&text);
}

static void gpuc_put_gtest_totals(gpuc_text *to, const gpuc_entry *entries, size_t count)
{
    size_t failures = 0;
    int64_t nanoseconds = 0;
    for (size_t i = 0; i < count; i++) {
        failures += entries[i].verdict >= GPUC_VERDICT_FAILED;
        nanoseconds += entries[i].nanoseconds;
    }
    gpuc_text_printf(to, ",\"tests\":%zu,\"failures\":%zu,\"disabled\":0,\"errors\":0", count, failures);
    gpuc_put_seconds(to, ",\"time\":\"", nanoseconds);
    gpuc_text_put(to, "s\"");
}

void gpuc_format_gtest_json(gpuc_text *to, const gpuc_run *run)
{
    const gpuc_entries entries = gpuc_list_entries(run, true);
    gpuc_text_printf(to, "{\"name\":\"AllTests\",\"random_seed\":%llu", (unsigned long long)run->seed);
    gpuc_put_gtest_totals(to, entries.items, entries.count);
    gpuc_text_put(to, ",\"testsuites\":[");
    for (size_t at = 0, end = 0; at < entries.count; at++) {
        const gpuc_entry *entry = &entries.items[at];
        gpuc_text name = GPUC_ZEROED;
        const size_t suite = gpuc_put_entry_name(&name, run, entry);
        name.data[suite] = '\0';
        if (at == end) {
            end = gpuc_end_of_suite(&entries, at);
            gpuc_put_json(to, at ? ",\n{\"name\":" : "\n{\"name\":", name.data);
            gpuc_put_gtest_totals(to, entry, end - at);
            gpuc_text_put(to, ",\"testsuite\":[");
        }
        gpuc_put_json(to, "\n{\"name\":", name.data + suite + 1);
        gpuc_put_json(to, ",\"classname\":", name.data);
        gpuc_put_json(to, ",\"file\":", entry->test->file ? entry->test->file : "");
        gpuc_text_printf(to, ",\"line\":%d", entry->test->line);
        if (run->is_over) gpuc_put_gtest_outcome(to, run, entry);
        gpuc_text_put(to, at + 1 < end ? "}," : "}]}");
        gpuc_text_free(&name);
    }
    gpuc_text_put(to, "]}\n");
    free(entries.items);
}

static struct {
    bool brief;
    size_t printed;            /* how many entries have been reported */
    const gpuc_run_test *open; /* the test whose RUN line was printed last */
} gpuc_gtest;

static void gpuc_gtest_line(const gpuc_run *run, gpuc_test_verdict color, const char *label,
                            const gpuc_entry *entry)
{
    gpuc_put_colored(gpuc_console_text(), color, label);
    gpuc_put_entry_name(gpuc_console_text(), run, entry);
}

static void gpuc_gtest_open(const gpuc_run *run, const gpuc_run_test *test)
{
    if (gpuc_gtest.open == test) return;
    const gpuc_entry entry = {test, NULL, false, GPUC_VERDICT_SKIPPED, 0};
    gpuc_gtest_line(run, GPUC_VERDICT_PASSED, "[ RUN      ] ", &entry);
    gpuc_text_put(gpuc_console_text(), "\n");
    gpuc_gtest.open = test;
}

/* Prints the lines so that no tool takes them for GoogleTest's own, and frees them. */
static void gpuc_gtest_relay(gpuc_text *lines)
{
    gpuc_put_unbracketed(gpuc_console_text(), gpuc_text_string(lines));
    gpuc_text_free(lines);
}

static void gpuc_gtest_print(const gpuc_run *run, const gpuc_entry *entry)
{
    const char *label = entry->verdict >= GPUC_VERDICT_FAILED  ? "[  FAILED  ] "
                        : entry->verdict >= GPUC_VERDICT_KNOWN ? "[  SKIPPED ] "
                                                               : "[       OK ] ";
    gpuc_text text = GPUC_ZEROED;
    gpuc_gtest.printed++;
    if (gpuc_gtest.brief && entry->verdict == GPUC_VERDICT_PASSED) return;
    gpuc_gtest_open(run, entry->test);
    gpuc_put_entry_text(&text, run, entry);
    gpuc_gtest_relay(&text);
    gpuc_gtest_line(run, entry->verdict, label, entry);
    gpuc_text_printf(gpuc_console_text(), " (%lld ms)\n", (long long)(entry->nanoseconds / 1000000));
}

static void gpuc_gtest_begin(const gpuc_run *run)
{
    gpuc_text text = GPUC_ZEROED;
    gpuc_put_heading(&text, run);
    gpuc_gtest_relay(&text);
}

/* The last test is held back until the run ends, so that it can carry the run's errors. Once CTest has seen a
 * SKIPPED line, it ignores the exit code. */
static void gpuc_gtest_result(const gpuc_run *run, const gpuc_test_result *result)
{
    if (result->next || run->is_over || result == &run->results.items[run->results.count - 1]) return;
    const gpuc_entry entry = gpuc_entry_of_test(result->test, false);
    gpuc_gtest_print(run, &entry);
}

static void gpuc_gtest_progress(const gpuc_run *run)
{
    const gpuc_test_result *head =
        run->reported < run->results.count ? &run->results.items[run->reported] : NULL;
    if (head && head->repetition + 1 == run->repetitions && !gpuc_gtest.brief)
        gpuc_gtest_open(run, head->test);
}

static void gpuc_gtest_end(const gpuc_run *run)
{
    const gpuc_entries entries = gpuc_list_entries(run, true);
    gpuc_text text = GPUC_ZEROED;
    while (gpuc_gtest.printed < entries.count)
        gpuc_gtest_print(run, &entries.items[gpuc_gtest.printed]);
    gpuc_text_printf(gpuc_console_text(), "[==========] %zu test%s ran.\n", run->tests.count,
                     run->tests.count == 1 ? "" : "s");
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i].verdict < GPUC_VERDICT_FAILED) continue;
        gpuc_gtest_line(run, GPUC_VERDICT_FAILED, "[  FAILED  ] ", &entries.items[i]);
        gpuc_text_put(gpuc_console_text(), "\n");
    }
    gpuc_put_summary(&text, run);
    gpuc_gtest_relay(&text);
    free(entries.items);
}

gpuc_reporter *gpuc_gtest_reporter(bool brief)
{
    static gpuc_reporter reporter = {gpuc_gtest_begin, gpuc_gtest_result, gpuc_gtest_progress,
                                     gpuc_gtest_end};
    gpuc_gtest.brief = brief;
    return &reporter;
}
