#include "src/report/results.h"
#include "src/os/terminal.h"
#include "src/report/escape.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_MESSAGES = 100 };

const char *gpuc_verdict_word(gpuc_test_verdict verdict)
{
    static const char *const words[GPUC_VERDICT_COUNT] = {"not run", "passed", "flaky",   "known failure",
                                                          "skipped", "failed", "crashed", "timed out"};
    return words[verdict];
}

const char *gpuc_result_place(const gpuc_test_result *result)
{
    return result->device ? result->device->info.id : result->test->host_only ? "host" : "no device";
}

const char *gpuc_label_of(const gpuc_run_device *device)
{
    return device->variant.label ? device->variant.label : "none";
}

void gpuc_put_variant(gpuc_text *to, const char *before, const gpuc_variant *variant)
{
    for (size_t i = variant->library ? 0 : 1; i <= variant->variables.count; i++) {
        const char *part = i ? variant->variables.items[i - 1] : variant->library;
        gpuc_text_put(to, before);
        gpuc_put_printable(to, part, strlen(part), NULL);
    }
}

size_t gpuc_count_failures(const gpuc_verdict_counts *counts)
{
    return counts->of[GPUC_VERDICT_FAILED] + counts->of[GPUC_VERDICT_CRASHED] +
           counts->of[GPUC_VERDICT_TIMED_OUT];
}

void gpuc_result_add(gpuc_test_result *result, gpuc_test_verdict verdict, const char *text)
{
    /* A message that raises the verdict is kept past the limit. */
    if (verdict > result->verdict || result->messages.count < GPUC_MOST_MESSAGES)
        gpuc_result_say(result, verdict, "%s", text);
    else
        result->messages_left_out++;
}

void gpuc_result_say(gpuc_test_result *result, gpuc_test_verdict verdict, const char *format, ...)
{
    gpuc_text text = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    const gpuc_result_message message = {verdict, text.data};
    *GPUC_PUSH(gpuc_result_message, result->messages) = message;
    result->verdict = GPUC_MAX(result->verdict, verdict);
}

/* As in deqp-runner, ExpectedFail allows a failure or a crash, but no timeout. */
bool gpuc_verdict_meets(gpuc_test_verdict observed, gpuc_test_verdict expected)
{
    if (expected != GPUC_VERDICT_KNOWN) return observed == expected;
    return observed == GPUC_VERDICT_FAILED || observed == GPUC_VERDICT_CRASHED;
}

/* A retry that ends in the known failure does not excuse the attempt that failed in another way. */
bool gpuc_result_is_excused(const gpuc_test_result *result)
{
    return result->verdict >= GPUC_VERDICT_FAILED && result->attempts && !result->has_broken_setup &&
           !result->first_failure &&
           (result->flaky_by || gpuc_verdict_meets(result->verdict, result->expected));
}

void gpuc_result_reset(gpuc_test_result *result)
{
    while (result->messages.count)
        free(result->messages.items[--result->messages.count].text);
    result->messages_left_out = 0;
    result->has_broken_setup = false;
    gpuc_names_free(&result->timings);
    result->verdict = GPUC_VERDICT_NOT_RUN;
    gpuc_text_free(&result->output);
    gpuc_text_free(&result->members);
}

void gpuc_result_replay(const gpuc_run *run, const gpuc_test_result *result, gpuc_text *line)
{
    if (result->replay) {
        gpuc_text_put(line, result->replay);
        return;
    }
    gpuc_text settings = GPUC_ZEROED;
    if (result->device && run->put_settings)
        run->put_settings(&settings, result->replay_devices ? NULL : result->device->info.backend);
    if (settings.size) gpuc_text_printf(line, "env%s ", settings.data);
    gpuc_text_free(&settings);
    gpuc_os_quote(line, run->program);
    gpuc_text_put(line, " --filter=");
    gpuc_os_quote(line, result->test->name);
    if (result->device)
        gpuc_text_printf(line, " --device=%s",
                         result->replay_devices ? result->replay_devices : result->device->info.id);
    gpuc_text_printf(line, " --seed=%llu%s", (unsigned long long)result->seed,
                     gpuc_text_string(&run->replay_flags));
    if (result->device && result->device->variant.tool) gpuc_text_put(line, " --sanitize");
    if (result->test->operand) gpuc_text_put(line, result->test->operand);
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

void gpuc_run_link_results(gpuc_run *run)
{
    for (size_t i = run->results.count; i-- > 0;) {
        gpuc_run_test *test = &run->tests.items[run->results.items[i].test - run->tests.items];
        run->results.items[i].next = test->first;
        test->first = &run->results.items[i];
    }
}

static size_t gpuc_count_successes(const gpuc_verdict_counts *counts)
{
    return counts->of[GPUC_VERDICT_PASSED] + counts->of[GPUC_VERDICT_FLAKY] + counts->of[GPUC_VERDICT_KNOWN];
}

bool gpuc_is_idle_device(const gpuc_run *run, const gpuc_run_device *device)
{
    uint32_t unmet = device->counts.of[GPUC_VERDICT_SKIPPED] ? device->named_by : 0;
    for (size_t i = 0; i < run->devices.count; i++)
        if (gpuc_count_successes(&run->devices.items[i].counts)) unmet &= ~run->devices.items[i].named_by;
    return unmet != 0;
}

int gpuc_run_exit_code(const gpuc_run *run)
{
    if (run->interruption) return run->interruption;
    if (run->refused) return GPUC_EXIT_REFUSED;
    if (run->errors.count || gpuc_count_failures(&run->counts)) return GPUC_EXIT_FAILED;
    if (run->empty_shard) return GPUC_EXIT_PASSED;
    for (size_t i = 0; i < run->devices.count; i++)
        if (gpuc_is_idle_device(run, &run->devices.items[i])) return GPUC_EXIT_NOTHING_RAN;
    /* If the run has any device test, a pass needs one of those: the host tests' passes do not count. */
    size_t passed = gpuc_count_successes(&run->counts);
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) {
            passed -= gpuc_count_successes(&run->host_counts);
            break;
        }
    return passed ? GPUC_EXIT_PASSED : GPUC_EXIT_NOTHING_RAN;
}
