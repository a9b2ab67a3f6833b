/* The Test Anything Protocol, version 13: prove refuses 14. */
#include "src/report/console.h"
#include "src/report/entries.h"
#include "src/report/streams.h"

#include <string.h>

static size_t gpuc_tap_lines;

/* Prints the lines as a TAP comment, and frees them. */
static void gpuc_tap_comment(gpuc_text *lines)
{
    gpuc_text *to = gpuc_console_text();
    if (lines->size) {
        gpuc_text_put(to, "# ");
        gpuc_put_printable(to, lines->data, lines->size, "# ");
        gpuc_text_put(to, "\n");
    }
    gpuc_text_free(lines);
}

static void gpuc_tap_begin(const gpuc_run *run)
{
    gpuc_text text = GPUC_ZEROED;
    gpuc_text_put(gpuc_console_text(), "TAP version 13\n");
    if (run->results.count) gpuc_text_printf(gpuc_console_text(), "1..%zu\n", run->results.count);
    gpuc_put_heading(&text, run);
    gpuc_tap_comment(&text);
}

static void gpuc_tap_result(const gpuc_run *run, const gpuc_test_result *result)
{
    static const char *const endings[GPUC_VERDICT_COUNT] = {
        "", "", " (flaky)", " # TODO known failure", " # SKIP ", "", " (crashed)", " (timed out)"};
    const gpuc_entry entry = {result->test, result, false, result->verdict, 0};
    const bool is_ok = entry.verdict < GPUC_VERDICT_FAILED && entry.verdict != GPUC_VERDICT_KNOWN;
    gpuc_text *to = gpuc_console_text(), text = GPUC_ZEROED;
    gpuc_put_entry_name(&text, run, &entry);
    gpuc_text_printf(to, "%sok %zu - ", is_ok ? "" : "not ", ++gpuc_tap_lines);
    gpuc_put_escaped(to, text.data, text.size, GPUC_TAP_NAME);
    gpuc_text_put(to, endings[entry.verdict]);
    for (size_t i = 0; i < result->messages.count && entry.verdict == GPUC_VERDICT_SKIPPED; i++) {
        const char *reason = result->messages.items[i].text;
        if (result->messages.items[i].verdict)
            gpuc_put_escaped(to, reason, strcspn(reason, "\n"), GPUC_TAP_NAME);
    }
    gpuc_text_put(to, "\n");
    gpuc_text_truncate(&text, 0);
    if (entry.verdict != GPUC_VERDICT_SKIPPED) gpuc_put_details(&text, run, result);
    gpuc_tap_comment(&text);
}

static void gpuc_tap_end(const gpuc_run *run)
{
    gpuc_text *to = gpuc_console_text(), text = GPUC_ZEROED;
    const bool failed = run->errors.count || (!run->results.count && !run->empty_shard);
    /* Some readers never see the exit code, so the run's errors become one more failed test. */
    if (failed) gpuc_text_printf(to, "not ok %zu - gpucheck.run\n", gpuc_tap_lines + 1);
    gpuc_put_errors(&text, run);
    gpuc_put_summary(&text, run);
    gpuc_tap_comment(&text);
    if (!run->results.count) gpuc_text_put(to, failed ? "1..1\n" : "1..0 # SKIP this shard is empty\n");
}

gpuc_reporter *gpuc_tap_reporter(void)
{
    static gpuc_reporter reporter = {gpuc_tap_begin, gpuc_tap_result, NULL, gpuc_tap_end};
    return &reporter;
}
