#include "src/runner/expectations.h"
#include "src/os/regex.h"
#include "src/report/console.h"
#include "src/report/rule_file.h"
#include "src/runner/name_index.h"
#include "src/runner/plan.h"
#include "src/running/registry.h"

#include <stdlib.h>
#include <string.h>

typedef enum { GPUC_BASELINE, GPUC_SKIPS, GPUC_FLAKES } gpuc_rules_kind;

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_name_table names; /* of all the program's tests */
    bool has_odd_names;    /* some name holds a sign that would end a CSV cell */
    gpuc_name_index index;
    /* For one pattern: the tests that it may match, their names and then the empty one, and which it does. */
    size_t *candidates;
    const char **subjects;
    bool *found;
    gpuc_rules_kind kind;
    gpuc_rule_file file;
} gpuc_rules;

/* Results point into these to the end of the process. */
static gpuc_names gpuc_rule_places;

static void gpuc_apply_rule(gpuc_rules *rules, const gpuc_run_test *test)
{
    char *place = gpuc_new_text("%s:%zu", rules->file.path, rules->file.number).data;
    *GPUC_PUSH(char *, gpuc_rule_places) = place;
    const bool needs_device = rules->kind == GPUC_BASELINE && rules->file.verdict == GPUC_VERDICT_PASSED &&
                              !rules->options->allow_no_device;
    for (gpuc_test_result *result = test->first; result; result = result->next) {
        const bool lacks_device = !result->device && !test->host_only;
        if (result->verdict || !gpuc_rule_applies(&rules->file, result) || (lacks_device && !needs_device))
            continue;
        if (rules->kind == GPUC_FLAKES) result->flaky_by = place;
        if (rules->kind == GPUC_SKIPS)
            gpuc_result_say(result, GPUC_VERDICT_SKIPPED, "%s: it is not to be run", place);
        if (rules->kind != GPUC_BASELINE) continue;
        result->expected = rules->file.verdict;
        result->expected_by = place;
    }
}

/* Copies a class from after its [. Returns its ], or the place of a form that POSIX cannot express. */
static const char *gpuc_translate_class(const char *at, gpuc_text *posix)
{
    bool has_dash = false; /* POSIX takes a dash literally only at an end */
    gpuc_text_put(posix, *at == '^' ? "[^" : "[");
    at += *at == '^';
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        const char *name_end = gpuc_starts_with(at, "[:") ? strstr(at, ":]") : NULL;
        if (name_end) {
            gpuc_text_append(posix, at, (size_t)(name_end + 2 - at));
            at = name_end + 1;
        } else if (*at != '\\') {
            if (strchr("&~", *at) && at[1] == *at) break;
            gpuc_text_append(posix, at, 1);
        } else if (!at[1] || !strchr("dws-\\.+*?(){}|$/,:;=<>#&~_ ", at[1])) {
            break;
        } else if (*++at == '-') {
            has_dash = true;
        } else if (strchr("dws", *at)) {
            gpuc_text_put(posix, *at == 'd' ? "[:digit:]" : *at == 'w' ? "_[:alnum:]" : "[:space:]");
        } else {
            gpuc_text_append(posix, at, 1);
        }
    }
    gpuc_text_put(posix, has_dash ? "-]" : "]");
    return at;
}

/* Appends the POSIX form of a pattern in Rust's syntax, which deqp-runner's files use. False, with the
 * reason, for a form that POSIX lacks and would read as something else. */
static bool gpuc_translate_rust_regex(const char *rust, gpuc_text *posix, gpuc_text *why)
{
    static const char *const forms[][2] = {{"\\d", "[0-9]"}, {"\\D", "[^0-9]"}, {"\\A", "^"},
                                           {"\\z", "$"},     {"(?:", "("},      {"*?", "*"},
                                           {"+?", "+"},      {"??", "?"},       {"}?", "}"}};
    for (const char *at = rust; *at; at++) {
        size_t form = 0;
        while (form < GPUC_COUNT_OF(forms) && !gpuc_starts_with(at, forms[form][0]))
            form++;
        const char *const start = at, next = gpuc_lower(at[1]);
        const bool is_unknown_escape = *at == '\\' && next >= 'a' && next <= 'z' && !strchr("wsb", next);
        if (form < GPUC_COUNT_OF(forms)) {
            gpuc_text_put(posix, forms[form][1]);
            at += strlen(forms[form][0]) - 1;
        } else if (*at == '[' ? *(at = gpuc_translate_class(at + 1, posix)) != ']'
                              : is_unknown_escape || gpuc_starts_with(at, "(?")) {
            gpuc_text_printf(why, "this regular expression is not supported, from %.20s on", start);
            return false;
        } else if (*start != '[') {
            at += *at == '\\' && next;
            gpuc_text_append(posix, start, (size_t)(at + 1 - start));
        }
    }
    return true;
}

/* Returns whether the row matches a test. */
static bool gpuc_read_pattern_row(gpuc_rules *rules)
{
    gpuc_rule_file *file = &rules->file;
    const bool has_status = file->verdict != GPUC_VERDICT_COUNT;
    const char *cell =
        rules->has_odd_names && !has_status && *file->line.data != '"' ? file->line.data : file->name;
    /* A whole name means that test, whatever signs it holds. In a baseline's row, it means no other. */
    const gpuc_known_name *known = gpuc_look_up_name(&rules->names, cell, false);
    if (known && known->test) gpuc_apply_rule(rules, known->test);
    if (known && (has_status || strpbrk(cell, "\\[({*+?|"))) return true;
    bool matches = known != NULL;
    gpuc_text pattern = GPUC_ZEROED;
    const gpuc_run_test *tests = rules->run->tests.items;
    const bool is_posix = gpuc_translate_rust_regex(cell, &pattern, &file->trouble);
    const size_t count =
        is_posix ? gpuc_find_candidates(&rules->index, rules->run, pattern.data, rules->candidates) : 0;
    for (size_t i = 0; i <= count; i++)
        rules->subjects[i] = i < count ? tests[rules->candidates[i]].name : "";
    if (is_posix &&
        gpuc_os_regex_search_each(pattern.data, rules->subjects, count + 1, rules->found, &file->trouble)) {
        /* ".*" is deliberate, but before any section of a flakes file it would let no test fail. */
        const bool means_all =
            gpuc_has_word(".* ^.* .*$ ^.*$", cell) && (file->sections || rules->kind == GPUC_SKIPS);
        if (rules->found[count] && !means_all)
            gpuc_text_printf(
                &file->trouble,
                "the regular expression %s matches the empty name; to choose every test, write .+", cell);
        for (size_t i = 0; i < count; i++) {
            if (rules->found[i]) gpuc_apply_rule(rules, &tests[rules->candidates[i]]);
            matches |= rules->found[i];
        }
    }
    gpuc_text_free(&pattern);
    return matches;
}

static void gpuc_read_baseline_row(gpuc_rules *rules)
{
    gpuc_rule_file *file = &rules->file;
    const gpuc_run *run = rules->run;
    const gpuc_known_name *known = gpuc_look_up_row(&rules->names, file);
    bool applies = file->in_section[run->devices.count];
    for (size_t i = 0; i < run->devices.count; i++)
        applies |= file->in_section[i] && run->devices.items[i].selected;
    if (known && known->test) gpuc_apply_rule(rules, known->test);
    if (!known && file->verdict && applies && gpuc_filter_would_take(rules->options, file->name))
        gpuc_run_error(rules->run,
                       "%s:%zu: %s is missing: there is no such test; if it is gone for good, delete its row",
                       file->path, file->number, file->name);
}

static void gpuc_read_rules(gpuc_rules *rules, const gpuc_option_values *paths, gpuc_rules_kind kind,
                            gpuc_text *why)
{
    rules->kind = kind;
    for (size_t i = 0; i < paths->count && !why->size; i++) {
        for (size_t k = 0; k < rules->names.size; k++)
            rules->names.items[k].section = 0;
        rules->file = gpuc_open_rule_file(rules->run, paths->items[i], kind != GPUC_BASELINE);
        size_t unmatched = 0, first = 0;
        while (gpuc_next_rule(&rules->file)) {
            if (rules->file.is_section) continue;
            if (kind == GPUC_BASELINE)
                gpuc_read_baseline_row(rules);
            else if (!gpuc_read_pattern_row(rules) && !unmatched++)
                first = rules->file.number;
        }
        /* It is no error, since several programs may share the file. */
        if (unmatched && rules->run->tests.count == gpuc_all_cases().count)
            gpuc_console_note("%s:%zu: this line matches no test (%zu such line%s in the file)",
                              paths->items[i], first, unmatched, unmatched == 1 ? "" : "s");
        gpuc_close_rule_file(&rules->file, why);
    }
}

bool gpuc_apply_expectations(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    if (!options->baselines.count && !options->skips.count && !options->flakes.count) return true;
    const gpuc_cases cases = gpuc_all_cases();
    gpuc_rules rules = GPUC_ZEROED;
    rules.options = options;
    rules.run = run;
    rules.names = gpuc_make_name_table(run, cases.count);
    for (size_t i = 0; i < cases.count; i++) {
        gpuc_look_up_name(&rules.names, cases.items[i].name, true);
        rules.has_odd_names |= strpbrk(cases.items[i].name, ",;\t") || strstr(cases.items[i].name, " #");
    }
    rules.subjects = GPUC_NEW(const char *, run->tests.count + 1);
    rules.found = GPUC_NEW(bool, run->tests.count + 1);
    rules.candidates = GPUC_NEW(size_t, run->tests.count);
    /* Skips come first, since nothing is expected of a test that is not to run. */
    gpuc_read_rules(&rules, &options->skips, GPUC_SKIPS, why);
    gpuc_read_rules(&rules, &options->baselines, GPUC_BASELINE, why);
    gpuc_read_rules(&rules, &options->flakes, GPUC_FLAKES, why);
    gpuc_free_name_table(&rules.names);
    free(rules.index.bits);
    free(rules.candidates);
    free(rules.subjects);
    free(rules.found);
    return !why->size;
}
