#include "src/report/results.h"
#include "src/os/system.h"
#include "src/os/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_MESSAGES = 100 };

size_t gpuc_count_failures(const gpuc_verdict_counts *counts)
{
    return counts->of[GPUC_VERDICT_FAILED] + counts->of[GPUC_VERDICT_CRASHED] +
           counts->of[GPUC_VERDICT_TIMED_OUT];
}

void gpuc_result_add(gpuc_test_result *result, gpuc_test_verdict verdict, const char *text)
{
    if (verdict > result->verdict) {
        result->verdict = verdict; /* and the reason for a verdict is always kept */
    } else if (result->messages.count >= GPUC_MOST_MESSAGES) {
        result->messages_left_out++;
        return;
    }
    const gpuc_result_message message = {verdict, gpuc_copy_string(text)};
    *GPUC_PUSH(gpuc_result_message, result->messages) = message;
}

void gpuc_result_reset(gpuc_test_result *result)
{
    while (result->messages.count)
        free(result->messages.items[--result->messages.count].text);
    result->messages_left_out = 0;
    result->verdict = GPUC_VERDICT_NOT_RUN;
    gpuc_text_free(&result->output);
}

void gpuc_result_replay(const gpuc_run *run, const gpuc_test_result *result, gpuc_text *line)
{
    gpuc_os_quote(line, run->program);
    gpuc_text_put(line, " --filter=");
    gpuc_os_quote(line, result->test->name);
    if (result->device) gpuc_text_printf(line, " --device=%s", result->device->info.id);
    gpuc_text_printf(line, " --seed=%llu%s", (unsigned long long)result->seed,
                     gpuc_text_string(&run->replay_flags));
    if (result->test->operand) {
        gpuc_text_put(line, result->test->operand[0] == '-' ? " -- " : " ");
        gpuc_os_quote(line, result->test->operand);
    } else {
        gpuc_text_put(line, gpuc_text_string(&run->replay_operands));
    }
}

void gpuc_run_error(gpuc_run *run, const char *format, ...)
{
    if (run->errors.count >= GPUC_MOST_MESSAGES) return;
    gpuc_text text = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    *GPUC_PUSH(char *, run->errors) = text.data;
}

void gpuc_run_begin(gpuc_run *run)
{
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->begin) run->reporters.items[i]->begin(run->reporters.items[i], run);
}

static void gpuc_report_result(gpuc_run *run, gpuc_test_result *result)
{
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->result)
            run->reporters.items[i]->result(run->reporters.items[i], run, result);
    if (result->verdict == GPUC_VERDICT_PASSED) gpuc_text_free(&result->output);
}

void gpuc_run_finish_result(gpuc_run *run, gpuc_test_result *result)
{
    if (result->verdict == GPUC_VERDICT_NOT_RUN) result->verdict = GPUC_VERDICT_PASSED;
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
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->progress)
            run->reporters.items[i]->progress(run->reporters.items[i], run);
}

void gpuc_run_end(gpuc_run *run)
{
    /* A test that was cut short keeps a failure that it already had. */
    for (size_t i = run->reported; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        if (result->finished) continue;
        if (result->verdict >= GPUC_VERDICT_FAILED)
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
    run->nanoseconds = gpuc_os_nanoseconds() - run->started;
    for (size_t i = 0; i < run->reporters.count; i++) {
        gpuc_reporter *reporter = run->reporters.items[i];
        gpuc_text why = GPUC_ZEROED;
        if (reporter->end && !reporter->end(reporter, run, &why)) {
            fprintf(stderr, "gpucheck: %s\n", gpuc_text_string(&why));
            run->refused = true;
        }
        gpuc_text_free(&why);
    }
}

int gpuc_run_exit_code(const gpuc_run *run)
{
    if (run->interruption) return run->interruption;
    if (run->refused) return GPUC_EXIT_REFUSED;
    if (run->errors.count || gpuc_count_failures(&run->counts)) return GPUC_EXIT_FAILED;
    if (run->empty_shard) return GPUC_EXIT_PASSED;
    size_t passed = run->counts.of[GPUC_VERDICT_PASSED];
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) {
            passed -= run->host_counts.of[GPUC_VERDICT_PASSED];
            break;
        }
    return passed ? GPUC_EXIT_PASSED : GPUC_EXIT_NOTHING_RAN;
}
