#include "src/report/entries.h"
#include "src/report/console.h"

#include <string.h>

gpuc_entry gpuc_entry_of_test(const gpuc_run_test *test, bool has_errors)
{
    static const gpuc_run_test whole_run = {"gpucheck.run", 8, NULL, 0, true, 0, NULL, NULL};
    static const char ranks[GPUC_VERDICT_COUNT] = {0, 2, 3, 1, 0, 4, 5, 6};
    gpuc_entry entry = {test ? test : &whole_run, NULL, has_errors,
                        has_errors ? GPUC_VERDICT_FAILED : GPUC_VERDICT_SKIPPED, 0};
    bool is_whole = true;
    for (const gpuc_test_result *result = entry.test->first; result; result = result->next) {
        if (ranks[result->verdict] > ranks[entry.verdict]) entry.verdict = result->verdict;
        entry.nanoseconds += result->nanoseconds;
        is_whole = is_whole && result->finished;
    }
    if (!is_whole && entry.verdict < GPUC_VERDICT_FAILED) entry.verdict = GPUC_VERDICT_SKIPPED;
    return entry;
}

gpuc_entries gpuc_list_entries(const gpuc_run *run, bool by_test)
{
    gpuc_entries entries = GPUC_ZEROED;
    const bool has_errors = run->is_over && run->errors.count;
    for (size_t i = 0; i < run->tests.count && !run->is_over; i++)
        *GPUC_PUSH(gpuc_entry, entries) = gpuc_entry_of_test(&run->tests.items[i], false);
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        const gpuc_entry own = {result->test, result, false,
                                result->finished ? result->verdict : GPUC_VERDICT_SKIPPED,
                                result->nanoseconds};
        if (by_test && result->next) continue;
        *GPUC_PUSH(gpuc_entry, entries) =
            by_test ? gpuc_entry_of_test(result->test, has_errors && i + 1 == run->results.count) : own;
    }
    if (has_errors && !(by_test && entries.count))
        *GPUC_PUSH(gpuc_entry, entries) = gpuc_entry_of_test(NULL, true);
    return entries;
}

size_t gpuc_end_of_suite(const gpuc_entries *entries, size_t first)
{
    const gpuc_run_test *test = entries->items[first].test;
    while (++first < entries->count && entries->items[first].test->suite_length == test->suite_length &&
           memcmp(entries->items[first].test->name, test->name, test->suite_length) == 0)
        continue;
    return first;
}

size_t gpuc_put_entry_name(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry)
{
    const size_t first = to->size;
    if (!entry->result) {
        gpuc_put_plain_name(to, entry->test->name, entry->test->suite_length);
        return strcspn(to->data + first, ".");
    }
    gpuc_text_printf(to, "%s on %s", entry->test->name, gpuc_result_place(entry->result));
    if (run->repetitions > 1) gpuc_text_printf(to, ", run %u", (unsigned)entry->result->repetition + 1);
    return entry->test->suite_length;
}

void gpuc_put_entry_text(gpuc_text *to, const gpuc_run *run, const gpuc_entry *entry)
{
    for (const gpuc_test_result *result = entry->result ? entry->result : entry->test->first; result;
         result = entry->result ? NULL : result->next)
        if (result->verdict != GPUC_VERDICT_PASSED || result->messages.count)
            gpuc_put_result(to, run, result);
    if (!entry->has_errors) return;
    gpuc_text_put(to, "the run failed outside its tests\n");
    gpuc_put_errors(to, run);
}
