#include "src/report/baseline.h"
#include "src/report/escape.h"
#include "src/report/formats.h"

#include <string.h>

bool gpuc_same_kind(const gpuc_run_device *a, const gpuc_run_device *b, bool by_driver)
{
    if (!a || !b) return a == b;
    return strcmp(a->info.backend, b->info.backend) == 0 && strcmp(a->info.name, b->info.name) == 0 &&
           (!by_driver || strcmp(a->info.driver_version, b->info.driver_version) == 0);
}

gpuc_test_verdict gpuc_worst_observed(const gpuc_run_test *test, const gpuc_run_device *kind)
{
    gpuc_test_verdict worst = GPUC_VERDICT_NOT_RUN;
    for (const gpuc_test_result *result = test->first; result; result = result->next)
        if (result->observed > worst && gpuc_same_kind(result->device, kind, true)) worst = result->observed;
    return worst;
}

/* What would split the row, or make it a comment, a section or a spreadsheet's formula, becomes \xNN. */
static void gpuc_put_baseline_row(gpuc_text *to, const char *name, gpuc_test_verdict observed)
{
    static const char *const statuses[GPUC_VERDICT_COUNT] = {"",     "Pass", "",      "",
                                                             "Skip", "Fail", "Crash", "Timeout"};
    gpuc_text clean = GPUC_ZEROED;
    gpuc_put_defused(&clean, name, strlen(name), NULL);
    for (const char *at = clean.data; *at; at++)
        if (strchr(at == clean.data ? ",;\t\" #[=+-@" : at[1] ? ",;\t\"" : ",;\t\" ", *at))
            gpuc_text_printf(to, "\\x%02x", (unsigned)*at);
        else
            gpuc_text_append(to, at, 1);
    gpuc_text_printf(to, ",%s\n", statuses[observed]);
    gpuc_text_free(&clean);
}

static void gpuc_put_baseline_pattern(gpuc_text *to, const char *key, const char *value)
{
    gpuc_text_put(to, key);
    for (const char *at = value + strspn(value, " "); *at; at++)
        gpuc_text_append(to, *at < ' ' || *at > '~' || *at == '=' || *at == ']' ? "*" : at, 1);
}

/* What a test did on every kind of device, or GPUC_VERDICT_NOT_RUN if they differ. */
static gpuc_test_verdict gpuc_common_verdict(const gpuc_run_test *test)
{
    const gpuc_test_verdict first = gpuc_worst_observed(test, test->first->device);
    for (const gpuc_test_result *result = test->first; result && !result->repetition; result = result->next)
        if (gpuc_worst_observed(test, result->device) != first) return GPUC_VERDICT_NOT_RUN;
    return first;
}

static void gpuc_put_baseline_section(gpuc_text *to, const gpuc_run *run, const gpuc_run_device *kind)
{
    bool needs_driver = false, is_open = false;
    for (const gpuc_run_device *other = run->devices.items; other < run->devices.items + run->devices.count;
         other++) {
        if (!other->selected || !gpuc_same_kind(other, kind, false)) continue;
        if (other < kind && gpuc_same_kind(other, kind, true)) return;
        needs_driver = needs_driver || !gpuc_same_kind(other, kind, true);
    }
    for (size_t i = 0; i < run->tests.count; i++) {
        const gpuc_run_test *test = &run->tests.items[i];
        const gpuc_test_verdict observed = gpuc_worst_observed(test, kind);
        if (!observed || gpuc_common_verdict(test)) continue;
        if (!is_open) {
            gpuc_put_baseline_pattern(to, "\n[backend=", kind->info.backend);
            gpuc_put_baseline_pattern(to, " device=", kind->info.name);
            if (needs_driver) gpuc_put_baseline_pattern(to, " driver=", kind->info.driver_version);
            gpuc_text_put(to, "]\n");
        }
        is_open = true;
        gpuc_put_baseline_row(to, test->name, observed);
    }
}

void gpuc_format_baseline(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0; i < run->tests.count; i++) {
        const gpuc_test_verdict observed = gpuc_common_verdict(&run->tests.items[i]);
        if (observed) gpuc_put_baseline_row(to, run->tests.items[i].name, observed);
    }
    for (size_t i = 0; i < run->devices.count; i++)
        if (run->devices.items[i].selected) gpuc_put_baseline_section(to, run, &run->devices.items[i]);
}
