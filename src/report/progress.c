/* The course of a run: each result gets its final verdict, is counted, and is reported in its turn. */
#include "src/base/timing.h"
#include "src/os/system.h"
#include "src/report/console.h"
#include "src/report/files.h"

#include <stdio.h>

void gpuc_run_begin(gpuc_run *run)
{
    run->reporter->begin(run);
    gpuc_console_flush();
}

static void gpuc_report_result(gpuc_run *run, gpuc_test_result *result)
{
    run->reporter->result(run, result);
    if (result->verdict == GPUC_VERDICT_PASSED) gpuc_text_free(&result->output);
}

static void gpuc_put_measure(gpuc_text *to, const char *before, int64_t amount, int64_t per, const char *unit)
{
    gpuc_text_put(to, before);
    gpuc_text_real(to, (long double)amount / (long double)GPUC_MAX(per, 1), amount >= 9999 * per ? 6 : 4);
    gpuc_text_put(to, unit);
}

static void gpuc_note_timing(gpuc_test_result *result, const gpuc_timing *timing)
{
    const int64_t median = timing->median, unit = median < 1000000 ? 1000 : 1000000;
    gpuc_text note = gpuc_new_text("%s", (const char *)(timing + 1));
    gpuc_put_measure(&note, ": ", median, unit, unit == 1000 ? " us" : " ms");
    if (timing->bytes && median) gpuc_put_measure(&note, ", ", timing->bytes, median, " GB/s");
    if (timing->flops && median) gpuc_put_measure(&note, ", ", timing->flops, median, " GFLOP/s");
    gpuc_text_printf(&note, " (median of %lld runs by the %s clock", (long long)timing->runs,
                     timing->by_device ? "device's" : "host's");
    gpuc_put_measure(&note, "; ", timing->least, unit, "");
    gpuc_put_measure(&note, " to ", timing->most, unit, "");
    gpuc_text_printf(&note, ", spread %lld%%)", (long long)(100 * timing->spread / GPUC_MAX(median, 1)));
    gpuc_result_add(result, GPUC_VERDICT_NOT_RUN, note.data);
    gpuc_text_free(&note);
}

/* A retry that skipped or was cut short has not shown that the test can pass, so the first failure stands. */
static void gpuc_weigh_attempts(gpuc_test_result *result)
{
    gpuc_result_say(result, GPUC_VERDICT_NOT_RUN, "it took %u attempts, and the first one %s\n%s",
                    (unsigned)result->attempts, gpuc_verdict_word(result->first_failure),
                    result->first_report);
    if (result->verdict == GPUC_VERDICT_SKIPPED || result->verdict == GPUC_VERDICT_NOT_RUN)
        gpuc_result_say(result, result->first_failure, "the retry did not run to its end, so that stands");
}

void gpuc_run_finish_result(gpuc_run *run, gpuc_test_result *result)
{
    /* What a tool can run, and whether it finds a known failure, says nothing of the test. */
    const bool is_under_tool = result->device && result->device->judge;
    if (is_under_tool) result->device->judge(result);
    if (is_under_tool && result->verdict < GPUC_VERDICT_FAILED) result->expected = GPUC_VERDICT_NOT_RUN;
    if (is_under_tool && result->verdict >= GPUC_VERDICT_FAILED && result->expected > GPUC_VERDICT_SKIPPED)
        result->expected = result->verdict;
    if (result->verdict == GPUC_VERDICT_NOT_RUN && !run->is_over) result->verdict = GPUC_VERDICT_PASSED;
    if (result->first_failure) gpuc_weigh_attempts(result);
    const gpuc_test_verdict observed = result->observed = result->verdict, expected = result->expected;
    const bool expects_failure = expected >= GPUC_VERDICT_FAILED || expected == GPUC_VERDICT_KNOWN;
    const bool as_expected = gpuc_verdict_meets(observed, expected);
    if (gpuc_result_is_excused(result)) {
        result->verdict = GPUC_VERDICT_KNOWN;
        gpuc_result_say(result, GPUC_VERDICT_KNOWN, "%s: it %s, %s",
                        as_expected ? result->expected_by : result->flaky_by, gpuc_verdict_word(observed),
                        as_expected ? "as expected" : "and is a known flake");
    } else if (result->has_broken_setup && (expects_failure || result->flaky_by)) {
        gpuc_result_say(result, GPUC_VERDICT_FAILED,
                        "%s: that does not excuse a mistake in the test or its files",
                        expects_failure ? result->expected_by : result->flaky_by);
    } else if (expects_failure ? !as_expected && !(result->flaky_by && observed == GPUC_VERDICT_PASSED)
                               : expected == GPUC_VERDICT_PASSED && observed == GPUC_VERDICT_SKIPPED) {
        gpuc_result_say(result, GPUC_VERDICT_FAILED, "%s: it %s, but in the baseline it %s",
                        result->expected_by, gpuc_verdict_word(observed),
                        expected == GPUC_VERDICT_KNOWN ? "failed" : gpuc_verdict_word(expected));
    }
    if (result->first_failure && result->verdict < GPUC_VERDICT_FAILED) result->verdict = GPUC_VERDICT_FLAKY;
    /* The speed of a kernel that is not known to be right means nothing. */
    if (result->verdict != GPUC_VERDICT_PASSED) gpuc_names_free(&result->timings);
    for (size_t i = result->timings.count; i-- > 0;)
        gpuc_note_timing(result, (const gpuc_timing *)(const void *)result->timings.items[i]);
    gpuc_run_count_result(run, result);
}

void gpuc_run_count_result(gpuc_run *run, gpuc_test_result *result)
{
    result->finished = true;
    run->finished++;
    run->counts.of[result->verdict]++;
    if (result->device) result->device->counts.of[result->verdict]++;
    if (result->test->host_only) run->host_counts.of[result->verdict]++;
    while (run->reported < run->results.count && run->results.items[run->reported].finished)
        gpuc_report_result(run, &run->results.items[run->reported++]);
}

void gpuc_run_progress(gpuc_run *run)
{
    run->nanoseconds = gpuc_os_nanoseconds() - run->started;
    if (run->reporter->progress) run->reporter->progress(run);
    gpuc_console_flush();
}

void gpuc_run_end(gpuc_run *run)
{
    run->is_over = true;
    /* A test that was cut short keeps a failure that it already had. */
    for (size_t i = run->reported; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        if (result->finished) continue;
        if (result->verdict >= GPUC_VERDICT_FAILED || result->first_failure)
            gpuc_run_finish_result(run, result);
        else
            gpuc_result_reset(result);
    }
    for (; run->reported < run->results.count; run->reported++)
        if (run->results.items[run->reported].finished)
            gpuc_report_result(run, &run->results.items[run->reported]);
    if (run->interruption || run->finished < run->results.count)
        gpuc_run_error(run, "the run was %s: %zu of %zu tests did not finish",
                       run->interruption ? "interrupted" : "cut short", run->results.count - run->finished,
                       run->results.count);
    gpuc_run_end_reports(run);
}

/* If a report has left a reason in `why`, refuses the run, so that the later reports show that too. */
static void gpuc_check_report(gpuc_run *run, gpuc_text *why)
{
    if (!why->size) return;
    fprintf(stderr, "gpucheck: %s\n", why->data);
    gpuc_run_error(run, "%s", why->data);
    run->refused = true;
    gpuc_text_free(why);
}

void gpuc_run_end_reports(gpuc_run *run)
{
    gpuc_text why = GPUC_ZEROED;
    for (size_t i = 0; i < run->files.count; i++) {
        gpuc_write_report_file(run, &run->files.items[i], &why);
        gpuc_check_report(run, &why);
    }
    /* Standard output comes last, so that its last line ends the run. */
    if (run->reporter) run->reporter->end(run);
    gpuc_console_close(&why);
    gpuc_check_report(run, &why);
}
