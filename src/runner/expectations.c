#include "src/runner/expectations.h"
#include "src/base/hash.h"
#include "src/os/file.h"
#include "src/os/regex.h"
#include "src/runner/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_BASELINE = 1 << 28 };

typedef enum { GPUC_BASELINE, GPUC_SKIPS, GPUC_FLAKES } gpuc_rules_kind;

typedef struct {
    const char *name;          /* as gpuc_put_defused shows it */
    const gpuc_run_test *test; /* NULL if this run leaves it out */
    size_t section;            /* the last one that had a row for it */
} gpuc_known_name;

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_known_name *names; /* a hash table of all the program's tests */
    size_t table_size, section;
    bool *in_section; /* for each device, then the host, then no device */
    const char **subjects;
    bool *found;
    gpuc_text place, trouble; /* of the line that is being read */
} gpuc_rules;

/* Results point into these to the end of the process. */
static gpuc_names gpuc_rule_places;

static gpuc_known_name *gpuc_look_up_name(const gpuc_rules *rules, const char *name, gpuc_text *shown)
{
    gpuc_put_defused(shown, name, strlen(name), NULL);
    size_t at = (size_t)(gpuc_hash_string(0, gpuc_text_string(shown)) % rules->table_size);
    while (rules->names[at].name && strcmp(rules->names[at].name, gpuc_text_string(shown)) != 0)
        at = (at + 1) % rules->table_size;
    return &rules->names[at];
}

static char *gpuc_trim_rule(char *first, char *end, const char *blanks)
{
    while (end > first && strchr(blanks, end[-1]))
        end--;
    *end = '\0';
    return first + strspn(first, blanks);
}

static bool gpuc_rule_pattern_matches(const char *pattern, const char *value)
{
    char *clean = gpuc_copy_string(value);
    for (char *at = clean; *at; at++)
        *at = gpuc_lower(*at);
    const bool matches = gpuc_pattern_matches(pattern, pattern + strlen(pattern),
                                              gpuc_trim_rule(clean, clean + strlen(clean), " "));
    free(clean);
    return matches;
}

static void gpuc_narrow_section(gpuc_rules *rules, const char *key, const char *pattern)
{
    const size_t devices = rules->run->devices.count;
    if (!*pattern || !gpuc_has_word("backend device driver", key))
        gpuc_text_put(
            &rules->trouble,
            "a section reads [backend=PATTERN device=PATTERN driver=PATTERN], with any of the three");
    for (size_t i = 0; i < devices && !rules->trouble.size; i++) {
        const gpuc_device_info *info = &rules->run->devices.items[i].info;
        const bool by_device = strcmp(key, "device") == 0;
        if (!gpuc_rule_pattern_matches(pattern, by_device     ? info->name
                                                : *key == 'b' ? info->backend
                                                              : info->driver_version) &&
            !(by_device && gpuc_rule_pattern_matches(pattern, info->id)))
            rules->in_section[i] = false;
    }
    if (!gpuc_rule_pattern_matches(pattern, "host")) rules->in_section[devices] = false;
    if (!gpuc_rule_pattern_matches(pattern, "")) rules->in_section[devices + 1] = false;
}

/* Takes "key=pattern key=pattern" from its end, since a pattern may hold spaces. */
static void gpuc_enter_section(gpuc_rules *rules, char *terms)
{
    rules->section++;
    memset(rules->in_section, true, rules->run->devices.count + 2);
    for (char *at = terms; *at; at++)
        *at = gpuc_lower(*at);
    while (*terms && !rules->trouble.size) {
        char *sign = strrchr(terms, '=');
        const char *pattern = sign ? gpuc_trim_rule(sign + 1, sign + strlen(sign), " \t,\"") : "";
        if (sign) gpuc_trim_rule(terms, sign, " \t");
        char *key = terms + strlen(terms);
        while (key > terms && !strchr(" \t,", key[-1]))
            key--;
        gpuc_narrow_section(rules, key, pattern);
        gpuc_trim_rule(terms, key, " \t,");
    }
}

static void gpuc_apply_rule(gpuc_rules *rules, const gpuc_run_test *test, gpuc_rules_kind kind,
                            gpuc_test_verdict expected)
{
    const gpuc_run *run = rules->run;
    const char *place = *GPUC_PUSH(char *, gpuc_rule_places) = gpuc_copy_string(rules->place.data);
    for (gpuc_test_result *result = test->first; result; result = result->next) {
        const bool is_lost = !result->device && !test->host_only;
        if (!rules->in_section[result->device ? (size_t)(result->device - run->devices.items)
                                              : run->devices.count + is_lost] ||
            (is_lost &&
             (kind != GPUC_BASELINE || expected != GPUC_VERDICT_PASSED || rules->options->allow_no_device)) ||
            result->verdict)
            continue;
        if (kind == GPUC_FLAKES) result->flaky_by = place;
        if (kind == GPUC_SKIPS)
            gpuc_result_say(result, GPUC_VERDICT_SKIPPED, "%s: it is not to be run", place);
        if (kind != GPUC_BASELINE) continue;
        result->expected = expected;
        result->expected_by = place;
    }
}

static void gpuc_read_regex_rule(gpuc_rules *rules, const char *line, gpuc_rules_kind kind)
{
    gpuc_text pattern = GPUC_ZEROED;
    /* The two forms of Rust's syntax that such files use and POSIX lacks. */
    for (const char *at = line; *at; at++) {
        const size_t length = *at == '\\' && at[1] ? 2 : 1;
        if (gpuc_starts_with(at, "\\d"))
            gpuc_text_put(&pattern, "[0-9]");
        else
            gpuc_text_append(&pattern, at, length);
        at += gpuc_starts_with(at, "(?:") ? 2 : length - 1;
    }
    const size_t count = rules->run->tests.count;
    if (*line == '|' || strstr(line, "||") || (gpuc_ends_with(line, "|") && !gpuc_ends_with(line, "\\|")))
        gpuc_text_put(&rules->trouble, "a | with nothing on one side would match every test");
    else if (gpuc_os_regex_search_each(pattern.data, rules->subjects, count, rules->found, &rules->trouble))
        for (size_t i = 0; i < count; i++)
            if (rules->found[i])
                gpuc_apply_rule(rules, &rules->run->tests.items[i], kind, GPUC_VERDICT_NOT_RUN);
    gpuc_text_free(&pattern);
}

/* Takes a field off the row. A spreadsheet may have quoted it, or put ; or a tab after it. */
static char *gpuc_take_field(char **row)
{
    char *const field = *row + strspn(*row, " ");
    char *at = field, *end = field;
    for (bool quoted = false; *at && (quoted || !strchr(",;\t", *at)); at++)
        if (*at == '"' && !(quoted && at[1] == '"' && at++))
            quoted = !quoted;
        else
            *end++ = *at;
    *row = *at ? at + 1 : at;
    return gpuc_trim_rule(field, end, " ");
}

static void gpuc_undo_escapes(char *name)
{
    for (const char *at = name; (*name = *at) != '\0'; name++, at++) {
        if (!gpuc_starts_with(at, "\\x") || strspn(at + 2, "0123456789abcdef") < 2) continue;
        const char digits[] = {at[2], at[3], '\0'};
        *name = (char)strtol(digits, NULL, 16);
        at += 3;
    }
}

/* Only a flakes file excuses a flake, so a row that says Flake expects a pass. */
static gpuc_test_verdict gpuc_read_status(gpuc_rules *rules, char *status)
{
    static const char *const words[GPUC_VERDICT_COUNT] = {
        "missing",
        "pass warn flake knownflake unexpectedpass unexpectedimprovement(pass) unexpectedimprovement(warn)",
        "",
        "",
        "skip unexpectedimprovement(skip)",
        "fail expectedfail unexpectedimprovement(fail)",
        "crash unexpectedimprovement(crash)",
        "timeout"};
    for (char *at = status; *at; at++)
        *at = gpuc_lower(*at);
    for (int i = 0; i < GPUC_VERDICT_COUNT; i++)
        if (gpuc_has_word(words[i], status) && !strchr(status, ' ')) return (gpuc_test_verdict)i;
    gpuc_text_printf(&rules->trouble,
                     "a row is a test's name, a comma, and Pass, Skip, Fail, Crash or Timeout, not \"%.80s\"",
                     status);
    return GPUC_VERDICT_NOT_RUN;
}

static void gpuc_read_baseline_row(gpuc_rules *rules, char *row)
{
    char *name = gpuc_take_field(&row), *status = gpuc_take_field(&row);
    if (*name == '#' || (!*name && !*status)) return;
    const gpuc_test_verdict expected = gpuc_read_status(rules, status);
    if (!*name && !rules->trouble.size) gpuc_text_put(&rules->trouble, "the row names no test");
    if (rules->trouble.size) return;
    gpuc_text shown = GPUC_ZEROED;
    gpuc_undo_escapes(name);
    gpuc_known_name *known = gpuc_look_up_name(rules, name, &shown);
    bool applies = false;
    for (size_t i = 0; i <= rules->run->devices.count; i++)
        applies = applies || (rules->in_section[i] &&
                              (i == rules->run->devices.count || rules->run->devices.items[i].selected));
    if (known->section == rules->section)
        gpuc_text_printf(&rules->trouble, "%s has a row already", known->name);
    if (known->name) known->section = rules->section;
    if (known->test) gpuc_apply_rule(rules, known->test, GPUC_BASELINE, expected);
    if (!known->name && expected && applies && gpuc_filter_would_take(rules->options, name))
        gpuc_run_error(rules->run, "%s: %s is missing: there is no such test", rules->place.data, name);
    gpuc_text_free(&shown);
}

static void gpuc_read_rule(gpuc_rules *rules, char *line, gpuc_rules_kind kind)
{
    /* A spreadsheet may have quoted a section, or put cells after it. */
    char *open = line + (*line == '"'), *close = *open == '[' ? strchr(open, ']') : NULL;
    /* As a regular expression, a mistyped section would match nearly every name. */
    if (close && (!close[1] || memchr(open, '=', (size_t)(close - open)))) {
        if (!strchr("\",;#", close[1 + strspn(close + 1, " \t")]) && close[1] != '\t')
            gpuc_text_put(&rules->trouble, "a section takes a line of its own");
        gpuc_enter_section(rules, gpuc_trim_rule(open + 1, close, " \t"));
    } else if (kind == GPUC_BASELINE) {
        gpuc_read_baseline_row(rules, line);
    } else if (*line && *line != '#') {
        gpuc_read_regex_rule(rules, line, kind);
    }
}

static void gpuc_read_rules(gpuc_rules *rules, const char *path, gpuc_rules_kind kind, gpuc_text *why)
{
    gpuc_text file = GPUC_ZEROED;
    char everywhere[] = "";
    gpuc_enter_section(rules, everywhere);
    if (!gpuc_os_read_file(path, GPUC_LARGEST_BASELINE, &file))
        gpuc_text_printf(why, "cannot read %s: %s", path,
                         errno == EFBIG ? "it is over 256 MiB" : strerror(errno));
    size_t at = gpuc_starts_with(gpuc_text_string(&file), "\xef\xbb\xbf") ? 3 : 0;
    for (size_t number = 1; at < file.size && !why->size; number++) {
        char *line = file.data + at, *end = line + strcspn(line, "\r\n");
        at = (size_t)(end - file.data) + (gpuc_starts_with(end, "\r\n") ? 2 : 1);
        gpuc_text_truncate(&rules->place, 0);
        gpuc_text_printf(&rules->place, "%s:%zu", path, number);
        if (!*end && at <= file.size)
            gpuc_text_put(&rules->trouble, "it holds a NUL byte: save it as UTF-8");
        else
            gpuc_read_rule(rules, gpuc_trim_rule(line, end, " \t"), kind);
        if (rules->trouble.size) gpuc_text_printf(why, "%s: %s", rules->place.data, rules->trouble.data);
    }
    gpuc_text_free(&file);
}

bool gpuc_apply_expectations(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    const gpuc_cases cases = gpuc_all_cases();
    const gpuc_option_values *const files[] = {&options->baselines, &options->skips, &options->flakes};
    if (!files[0]->count && !files[1]->count && !files[2]->count) return true;
    gpuc_rules rules = GPUC_ZEROED;
    rules.options = options;
    rules.run = run;
    rules.table_size = 2 * cases.count + 1;
    rules.names = GPUC_NEW(gpuc_known_name, rules.table_size);
    rules.in_section = GPUC_NEW(bool, run->devices.count + 2);
    rules.subjects = GPUC_NEW(const char *, run->tests.count);
    rules.found = GPUC_NEW(bool, run->tests.count);
    gpuc_text *shown = GPUC_NEW(gpuc_text, cases.count);
    for (size_t i = 0, chosen = 0; i < cases.count; i++) {
        gpuc_known_name *known = gpuc_look_up_name(&rules, cases.items[i].name, &shown[i]);
        known->name = shown[i].data;
        if (chosen == run->tests.count || run->tests.items[chosen].case_index != i) continue;
        known->test = &run->tests.items[chosen];
        rules.subjects[chosen++] = cases.items[i].name;
    }
    /* Skips come first, since nothing is expected of a test that is not to run. */
    static const gpuc_rules_kind order[] = {GPUC_SKIPS, GPUC_BASELINE, GPUC_FLAKES};
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < files[order[k]]->count && !why->size; i++)
            gpuc_read_rules(&rules, files[order[k]]->items[i], order[k], why);
    for (size_t i = 0; i < cases.count; i++)
        gpuc_text_free(&shown[i]);
    free(shown);
    free(rules.names);
    free(rules.in_section);
    free(rules.subjects);
    free(rules.found);
    gpuc_text_free(&rules.place);
    gpuc_text_free(&rules.trouble);
    return !why->size;
}
