#include "src/runner/options.h"
#include "src/base/hash.h"
#include "src/os/process.h"
#include "src/os/system.h"
#include "src/os/terminal.h"
#include "src/os/valgrind.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each of these reads a value into its member. It returns NULL, or what it expected. */

static const char *gpuc_option_switch(const char *value, void *member)
{
    char word[8] = {0};
    for (size_t i = 0; value[i] && i + 1 < sizeof word; i++)
        word[i] = (char)(value[i] == ' ' ? '_' : gpuc_lower(value[i]));
    *(bool *)member = gpuc_has_word("1 true yes on", word);
    return *(bool *)member || gpuc_has_word("0 false no off", word) ? NULL : "1 or 0";
}

static const char *gpuc_option_text(const char *value, void *member)
{
    *(const char **)member = *value ? value : NULL;
    return *value ? NULL : "a value";
}

static const char *gpuc_option_list(const char *value, void *member)
{
    return *value ? gpuc_option_text(value, GPUC_PUSH(const char *, *(gpuc_option_values *)member))
                  : "a value";
}

/* Lists add up, but an id narrows the backend before it: a script may give "api", and its user "api:1". */
static const char *gpuc_option_device(const char *value, void *member)
{
    gpuc_option_values *lists = (gpuc_option_values *)member;
    const char *last = lists->count ? lists->items[lists->count - 1] : NULL;
    if (last && gpuc_starts_with(value, last) && value[strlen(last)] == ':') lists->count--;
    return gpuc_option_list(value, member);
}

/* Whether a label starts here, and runs up to one of the `ends` or to the end. */
static bool gpuc_starts_with_label(const char *at, const char *ends)
{
    const size_t length = strspn(at, GPUC_LABEL_LETTERS);
    char *label = gpuc_copy_bytes(at, length);
    const bool is_free = !gpuc_tool_labelled(label) && strcmp(label, "none") != 0;
    free(label);
    return length && is_free && strchr(ends, at[length]);
}

#define GPUC_LABEL_RULE "; a label is lower-case letters, digits and _.-, and is no tool's name, nor \"none\""

static const char *gpuc_option_library(const char *value, void *member)
{
    const char *sign = strchr(value, '='), *end = value + strcspn(value, "@=");
    if (!sign || end == value || !sign[1]) return "BACKEND=FILE";
    if (end < sign && !gpuc_starts_with_label(end + 1, "=")) return "BACKEND@LABEL=FILE" GPUC_LABEL_RULE;
    const gpuc_option_values *earlier = (const gpuc_option_values *)member;
    for (size_t i = 0; i < earlier->count; i++) {
        if (strcmp(earlier->items[i], value) == 0) return NULL;
        if (end < sign && strncmp(earlier->items[i], value, (size_t)(sign + 1 - value)) == 0)
            return "one file for each label";
    }
    return gpuc_option_list(value, member);
}

static const char *gpuc_option_set(const char *value, void *member)
{
    const char *name = strchr(value, ':');
    if (!gpuc_starts_with_label(value, ":") || (name && (name[1] == '=' || !strchr(name, '='))))
        return "LABEL:NAME=VALUE, or a label alone" GPUC_LABEL_RULE;
    if (name && gpuc_starts_with(name + 1, "GPUCHECK_")) return "a driver's variable, and none of gpucheck's";
    return gpuc_option_list(value, member);
}

static const char *gpuc_option_number(const char *value, void *member)
{
    uint64_t number;
    if (!gpuc_read_decimal(&value, 10000000, &number) || *value) return "a whole number from 0 to 10000000";
    *(uint32_t *)member = (uint32_t)number;
    return NULL;
}

static const char *gpuc_option_count(const char *value, void *member)
{
    return gpuc_option_number(value, member) || !*(uint32_t *)member ? "a whole number from 1 to 10000000"
                                                                     : NULL;
}

static const char *gpuc_option_gtest_filter(const char *value, void *member)
{
    gpuc_option_list(value, member); /* an empty one takes all */
    return NULL;
}

static const char *gpuc_option_gtest_output(const char *value, void *member)
{
    const size_t length = gpuc_starts_with(value, "xml") ? 3 : gpuc_starts_with(value, "json") ? 4 : 0;
    return length && strcspn(value, ":") == length ? gpuc_option_text(value, member)
                                                   : "xml:FILE or json:FILE";
}

static const char *gpuc_option_seed(const char *value, void *member)
{
    const bool read = gpuc_read_decimal(&value, UINT64_MAX, (uint64_t *)member);
    return read && !*value ? NULL : "a whole number from 0 to 18446744073709551615";
}

static const char *gpuc_option_seconds(const char *value, void *member)
{
    static const char expected[] = "seconds, such as 90 or 0.5";
    uint64_t whole = 0;
    if (*value != '.' && !gpuc_read_decimal(&value, 1000000000, &whole)) return expected;
    int64_t nanoseconds = (int64_t)whole * 1000000000;
    if (value[0] == '.' && value[1])
        for (int64_t unit = 1000000000; *++value >= '0' && *value <= '9';)
            nanoseconds += (*value - '0') * (unit = GPUC_MAX(unit / 10, 1));
    *(int64_t *)member = nanoseconds;
    return *value ? expected : NULL;
}

static const char *gpuc_option_shard(const char *value, void *member)
{
    uint64_t index, count;
    if (!gpuc_read_decimal(&value, UINT32_MAX, &index) || *value++ != '/' ||
        !gpuc_read_decimal(&value, UINT32_MAX, &count) || *value || index < 1 || index > count)
        return "K/N, with K from 1 to N";
    const gpuc_shard shard = {(uint32_t)index - 1, (uint32_t)count};
    *(gpuc_shard *)member = shard;
    return NULL;
}

static const char *gpuc_option_color(const char *value, void *member)
{
    bool on = strcmp(value, "always") == 0;
    const bool automatic = strcmp(value, "auto") == 0;
    if (!automatic && !on && strcmp(value, "never") != 0 && gpuc_option_switch(value, &on))
        return "auto, always or never";
    *(gpuc_color_choice *)member = automatic ? GPUC_COLOR_AUTO : on ? GPUC_COLOR_ALWAYS : GPUC_COLOR_NEVER;
    return NULL;
}

static const char *gpuc_option_offload(const char *value, void *member)
{
    gpuc_color_choice when = GPUC_COLOR_AUTO;
    const char *expected = gpuc_option_color(value, &when);
    *(gpuc_offload *)member = when == GPUC_COLOR_AUTO     ? GPUC_OFFLOAD_AUTO
                              : when == GPUC_COLOR_ALWAYS ? GPUC_OFFLOAD_ALWAYS
                                                          : GPUC_OFFLOAD_NEVER;
    return expected;
}

enum {
    GPUC_FLAG_REPLAYED = 1,    /* a replay line repeats it */
    GPUC_FLAG_NO_VARIABLE = 2, /* build scripts use such names for other things */
    GPUC_FLAG_VALUE_OPTIONAL = 4,
    GPUC_FLAG_ONCE = 8,       /* a second value would drop tests or a report, so it is refused */
    GPUC_FLAG_PREFERENCE = 16 /* its variable often stays set, so it does not turn GoogleTest mode on */
};

typedef struct {
    const char *name;
    const char *value; /* for --help; NULL for a switch */
    const char *(*read)(const char *value, void *member);
    size_t member;
    unsigned traits;
    const char *help; /* NULL for GoogleTest's and Bazel's, whose variables are their names in capitals */
} gpuc_flag;

#define GPUC_INTO(kind, member) gpuc_option_##kind, offsetof(gpuc_options, member)
static const gpuc_flag gpuc_flags[] = {
    {"filter", "PATTERNS", GPUC_INTO(list, filters), 0, "choose tests by suite.name: a.*:b.c-*.slow"},
    {"device", "LIST", GPUC_INTO(device, devices), 0,
     "choose devices: gpu,BACKEND:0-3,@LABEL,part of a name"},
    {"shard", "K/N", GPUC_INTO(shard, shard), GPUC_FLAG_ONCE, "run the Kth of N parts of the tests"},
    {"spread", NULL, GPUC_INTO(switch, spread), 0, "run each test on just one of identical devices"},
    {"list", NULL, GPUC_INTO(switch, list), 0, "name the tests, and load no driver"},
    {"list-devices", NULL, GPUC_INTO(switch, list_devices), 0, "name the devices, and all that was tried"},
    {"quick", NULL, GPUC_INTO(switch, session.quick), GPUC_FLAG_REPLAYED,
     "do not run a test again to look for races and stray reads"},
    {"verbatim", NULL, GPUC_INTO(switch, session.verbatim), GPUC_FLAG_REPLAYED,
     "run once, and give the driver just what the test wrote"},
    {"sanitize", NULL, GPUC_INTO(switch, sanitize), 0, "also run under each exact tool that is installed"},
    {"jobs", "N", GPUC_INTO(count, jobs), 0, "run at most N tests at once (one a processor)"},
    {"timeout", "SECONDS", GPUC_INTO(seconds, timeout), GPUC_FLAG_REPLAYED, "for each test (60); 0 for none"},
    {"seed", "N", GPUC_INTO(seed, seed), 0, "for random input and --shuffle (new in each run)"},
    {"repeat", "N", GPUC_INTO(count, repeat), 0, "run everything N times, adding 1 to the seed each time"},
    {"draws", "N", GPUC_INTO(count, draws), GPUC_FLAG_REPLAYED, "for each drawn axis of a test (100)"},
    {"sizes", "LIST", GPUC_INTO(text, sizes), GPUC_FLAG_ONCE, "use these in place of drawn ones: m=3,n=17"},
    {"shuffle", NULL, GPUC_INTO(switch, shuffle), 0, "shuffle the suites, and the tests within each"},
    {"retries", "N", GPUC_INTO(number, retries), 0, "retry a failure in a new process; a pass is then flaky"},
    {"fail-fast", NULL, GPUC_INTO(switch, fail_fast), 0, "stop at the first failure"},
    {"isolate", NULL, GPUC_INTO(switch, isolate), 0, "give each test a new process"},
    {"in-process", NULL, GPUC_INTO(switch, in_process), 0, "for debuggers: no workers and no time limits"},
    {"no-cache", NULL, GPUC_INTO(switch, cache.is_off), GPUC_FLAG_REPLAYED, "compile every kernel anew"},
    {"cache-dir", "DIR", GPUC_INTO(text, cache.folder), GPUC_FLAG_REPLAYED,
     "for compiled kernels (~/.cache/gpucheck)"},
    {"cache-size", "MIB", GPUC_INTO(count, cache.mebibytes), 0, "the cache's limit (512)"},
    {"plugin", "FILE", GPUC_INTO(list, plugins), GPUC_FLAG_REPLAYED, "add the backend in a shared library"},
    {"library", "BACKEND=FILE", GPUC_INTO(library, libraries), GPUC_FLAG_REPLAYED,
     "load FILE in place of the vendor's library; each is a device"},
    {"env", "LABEL:NAME=VALUE", GPUC_INTO(set, sets), GPUC_FLAG_REPLAYED,
     "set a driver's variable; each label is a device"},
    {"validate", NULL, GPUC_INTO(switch, validate), GPUC_FLAG_REPLAYED, "turn on vendors' validation layers"},
    {"offload", "WHEN", GPUC_INTO(offload, session.offload), GPUC_FLAG_REPLAYED,
     "compare and fill on the device: auto, always or never"},
    {"capture", "DIR", GPUC_INTO(text, capture), 0, "write each failing launch there, as a .cl test"},
    {"save-failures", "FOLDER", GPUC_INTO(text, save_failures), 0, "save each buffer that fails, as .npy"},
    {"inputs", "N", GPUC_INTO(seed, session.most_inputs), GPUC_FLAG_REPLAYED,
     "try about N inputs at most in each accuracy check"},
    {"trace", NULL, GPUC_INTO(switch, session.trace), 0, "name each backend call in the tests' output"},
    {"baseline", "FILE", GPUC_INTO(list, baselines), 0, "expect what this CSV file says of each test"},
    {"skips", "FILE", GPUC_INTO(list, skips), 0, "do not run tests that match a line of it"},
    {"flakes", "FILE", GPUC_INTO(list, flakes), 0, "allow tests that match a line of it to fail"},
    {"write-baseline", "FILE", GPUC_INTO(text, new_baseline), GPUC_FLAG_ONCE,
     "make a baseline from this run, or update it"},
    {"junit", "FILE", GPUC_INTO(text, junit), GPUC_FLAG_ONCE, "write JUnit XML"},
    {"json", "FILE", GPUC_INTO(text, json), GPUC_FLAG_ONCE, "write all results, for gpucheck merge and diff"},
    {"html", "FILE", GPUC_INTO(text, html), GPUC_FLAG_ONCE, "write a page that shows the results"},
    {"tap", NULL, GPUC_INTO(switch, tap), 0, "print the Test Anything Protocol"},
    {"allow-no-device", NULL, GPUC_INTO(switch, allow_no_device), 0,
     "for TAP and GoogleTest's tools, no device is a skip"},
    {"color", "WHEN", GPUC_INTO(color, color), GPUC_FLAG_VALUE_OPTIONAL, "auto, always or never"},
    {"verbose", NULL, GPUC_INTO(switch, verbose), 0, "show every test, with its time and output"},
    {"each-failure", NULL, GPUC_INTO(switch, each_failure), 0,
     "print failures in full even if they are alike"},
    {"help", NULL, GPUC_INTO(switch, help), GPUC_FLAG_NO_VARIABLE, "show this"},
    {"version", NULL, GPUC_INTO(switch, version), GPUC_FLAG_NO_VARIABLE, "show gpucheck's version"},
    {"gtest_list_tests", NULL, GPUC_INTO(switch, list), 0, NULL},
    {"gtest_filter", "PATTERNS", GPUC_INTO(gtest_filter, filters), 0, NULL},
    {"gtest_output", "xml:FILE", GPUC_INTO(gtest_output, gtest_output), 0, NULL},
    {"gtest_color", "WHEN", GPUC_INTO(color, color), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_repeat", "N", GPUC_INTO(count, repeat), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_shuffle", NULL, GPUC_INTO(switch, shuffle), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_random_seed", "N", GPUC_INTO(seed, seed), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_also_run_disabled_tests", NULL, GPUC_INTO(switch, gtest_runs_disabled), GPUC_FLAG_PREFERENCE,
     NULL},
    {"gtest_fail_fast", NULL, GPUC_INTO(switch, fail_fast), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_brief", NULL, GPUC_INTO(switch, gtest_brief), GPUC_FLAG_PREFERENCE, NULL},
    {"gtest_flagfile", "FILE", GPUC_INTO(text, gtest_flag_file), GPUC_FLAG_NO_VARIABLE | GPUC_FLAG_ONCE,
     NULL},
    {"GTEST_TOTAL_SHARDS", "N", GPUC_INTO(count, gtest_shard_count), 0, NULL},
    {"GTEST_SHARD_INDEX", "N", GPUC_INTO(number, gtest_shard_index), 0, NULL},
    {"TEST_TOTAL_SHARDS", "N", GPUC_INTO(count, gtest_shard_count), 0, NULL},
    {"TEST_SHARD_INDEX", "N", GPUC_INTO(number, gtest_shard_index), 0, NULL},
    {"TESTBRIDGE_TEST_ONLY", "PATTERNS", GPUC_INTO(gtest_filter, filters), 0, NULL},
    {"TESTBRIDGE_TEST_RUNNER_FAIL_FAST", NULL, GPUC_INTO(switch, fail_fast), 0, NULL},
    {"XML_OUTPUT_FILE", "FILE", GPUC_INTO(text, bazel_junit), 0, NULL},
};

/* Wrappers pass these to every program. Each name follows "--gtest_", and is ignored. */
static const char gpuc_ignored_gtest_flags[] =
    "break_on_failure catch_exceptions death_test_style death_test_use_fork fail_if_no_test_linked "
    "fail_if_no_test_selected install_failure_signal_handler print_time print_utf8 "
    "recreate_environments_when_repeating stack_trace_depth stream_result_to throw_on_failure";

void gpuc_put_flag_help(gpuc_text *to)
{
    for (const gpuc_flag *flag = gpuc_flags; flag->help; flag++) {
        const size_t first = to->size;
        gpuc_text_printf(to, "  --%s", flag->name);
        if (flag->value) gpuc_text_printf(to, "=%s", flag->value);
        gpuc_text_printf(to, "%*s %s\n", (int)(first + 25) - (int)to->size, "", flag->help);
    }
}

static void gpuc_note_setting(gpuc_text *line, const char *prefix, const char *name, const char *value)
{
    gpuc_text_printf(line, " %s%s%s", prefix, name, value ? "=" : "");
    if (value) gpuc_os_quote(line, value);
}

/* `spelling` is the flag or variable as the user wrote it. */
static bool gpuc_apply_flag(const gpuc_flag *flag, const char *spelling, const char *value,
                            gpuc_options *options, gpuc_text *why)
{
    const char *expected = flag->read(value ? value : "1", (char *)options + flag->member);
    if (expected)
        gpuc_text_printf(why, "%.*s expects %s, not \"%s\"", (int)strcspn(spelling, "="), spelling, expected,
                         value ? value : "");
    if (flag->traits & GPUC_FLAG_REPLAYED) gpuc_note_setting(&options->replay_flags, "--", flag->name, value);
    return !expected;
}

enum { GPUC_LONGEST_VARIABLE = 48 };

static void gpuc_name_variable(const gpuc_flag *flag, char name[GPUC_LONGEST_VARIABLE])
{
    snprintf(name, GPUC_LONGEST_VARIABLE, "%s%s", flag->help ? "GPUCHECK_" : "", flag->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : *at >= 'a' ? *at - 'a' + 'A' : *at);
}

/* Build scripts have GPUCHECK_ variables of their own, so only a near miss counts as a mistake. */
static void gpuc_check_spelling(const char *setting, gpuc_text *why)
{
    const size_t length = strcspn(setting, "=");
    const gpuc_flag *meant = NULL;
    char name[GPUC_LONGEST_VARIABLE];
    for (const gpuc_flag *flag = gpuc_flags; flag->help; flag++) {
        gpuc_name_variable(flag, name);
        if (strncmp(name, setting, length) == 0 && !name[length]) return;
        for (char *at = name; *at; at++)
            *at = gpuc_lower(*at);
        const size_t letters = strlen(flag->name), slips = letters >= 6 ? 2 : letters >= 4;
        if (!(flag->traits & GPUC_FLAG_NO_VARIABLE) && gpuc_edit_distance(setting, length, name) <= slips)
            meant = flag;
    }
    if (!meant) return;
    gpuc_name_variable(meant, name);
    gpuc_text_printf(why, "unknown variable %.*s; the nearest is %s", (int)length, setting, name);
}

static void gpuc_apply_variable(const gpuc_flag *flag, const char **given, gpuc_options *options,
                                gpuc_text *why)
{
    char name[GPUC_LONGEST_VARIABLE];
    gpuc_name_variable(flag, name);
    const char *value = flag->traits & GPUC_FLAG_NO_VARIABLE ? NULL : gpuc_os_variable(name);
    const char *earlier = given[flag->member];
    if (value && !*value && !earlier && flag->help) gpuc_console_note("%s is empty, and is ignored", name);
    if (!value || !*value) return;
    if (!flag->help && !(flag->traits & GPUC_FLAG_PREFERENCE)) options->gtest = true;
    if (earlier && strcmp(earlier, value) != 0)
        gpuc_console_note("%s=%s is overridden by \"%s\"", name, value, earlier);
    if (earlier) return;
    given[flag->member] = value;
    gpuc_note_setting(&options->variables, "", name, value);
    /* A replay in the same shell must override the shard, which might not hold its one test. */
    if (strstr(name, "SHARD") && !strstr(name, "INDEX"))
        gpuc_text_put(&options->replay_flags, " --shard=1/1");
    gpuc_apply_flag(flag, name, value, options, why);
}

static const gpuc_flag *gpuc_find_flag(const char *word, gpuc_text *why)
{
    if (strcmp(word, "-h") == 0) word = "--help";
    const char *name = word + strspn(word, "-");
    const size_t length = strcspn(name, "=");
    const gpuc_flag *nearest = gpuc_flags;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_flags) && gpuc_flags[i].name[0] >= 'a'; i++) {
        const bool begins = strncmp(gpuc_flags[i].name, name, length) == 0;
        if (begins && name == word + 2 && !gpuc_flags[i].name[length]) return &gpuc_flags[i];
        const size_t distance = begins ? 0 : gpuc_edit_distance(name, length, gpuc_flags[i].name);
        if (distance < least) {
            least = distance;
            nearest = &gpuc_flags[i];
        }
    }
    gpuc_text_printf(why, "unknown flag %.*s; the nearest is --%s, and --help lists them all",
                     (int)strcspn(word, "="), word, nearest->name);
    return NULL;
}

static bool gpuc_is_ignored_flag(const char *word)
{
    char name[GPUC_LONGEST_VARIABLE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "= "), word);
    return gpuc_starts_with(name, "--gtest_") &&
           gpuc_has_word(gpuc_ignored_gtest_flags, name + strlen("--gtest_"));
}

static void gpuc_check_repeat(const gpuc_flag *flag, const char *earlier, const char *value, gpuc_text *why)
{
    const bool adds = flag->read == gpuc_option_list || flag->read == gpuc_option_device ||
                      flag->read == gpuc_option_library || flag->read == gpuc_option_set ||
                      flag->read == gpuc_option_gtest_filter;
    if (adds || !earlier || strcmp(earlier, value) == 0) return;
    if (flag->traits & GPUC_FLAG_ONCE)
        gpuc_text_printf(why, "--%s is given twice: as \"%s\" and as \"%s\"", flag->name, earlier, value);
    else
        gpuc_console_note("--%s=%s is overridden by \"%s\"", flag->name, earlier, value);
}

/* Returns how many words it took, or 0. */
static int gpuc_take_flag(char *const *words, int count, const char **given, gpuc_options *options,
                          gpuc_text *why)
{
    if (gpuc_starts_with(words[0], "--gtest_")) options->gtest = true;
    if (gpuc_is_ignored_flag(words[0])) return 1;
    const gpuc_flag *flag = gpuc_find_flag(words[0], why);
    if (!flag) return 0;
    const char *value = strchr(words[0], '=');
    const bool apart = !value && flag->value && !(flag->traits & GPUC_FLAG_VALUE_OPTIONAL);
    if (apart && (count < 2 || gpuc_starts_with(words[1], "--"))) {
        gpuc_text_printf(why, "%s needs a value: --%s=%s", words[0], flag->name, flag->value);
        return 0;
    }
    value = apart ? words[1] : value ? value + 1 : NULL;
    if (!gpuc_apply_flag(flag, words[0], value, options, why)) return 0;
    gpuc_check_repeat(flag, given[flag->member], value ? value : "1", why);
    given[flag->member] = value ? value : "1";
    return 1 + apart;
}

/* GoogleTest's file of flags, one a line. */
static void gpuc_take_flag_file(const char **given, gpuc_options *options, gpuc_text *why)
{
    static gpuc_text file; /* the options point into it */
    const char *path = options->gtest_flag_file;
    if (!gpuc_os_read_file(path, 1 << 24, &file))
        gpuc_text_printf(why, "cannot read %s: %s", path, strerror(errno));
    size_t at = gpuc_starts_with(gpuc_text_string(&file), "\xef\xbb\xbf") ? 3 : 0;
    for (size_t number = 1; at < file.size && !why->size; number++) {
        char *line = file.data + at;
        at += strcspn(line, "\n") + 1;
        line[strcspn(line, "\r\n")] = '\0';
        if (*line) gpuc_take_flag(&line, 1, given, options, why);
        if (options->gtest_flag_file != path) gpuc_text_put(why, "one file of flags cannot name another");
        if (why->size) gpuc_text_printf(why, " (%s:%zu)", path, number);
    }
}

static const char *gpuc_join_values(const gpuc_option_values *values, const char *between)
{
    gpuc_text joined = GPUC_ZEROED;
    for (size_t i = 0; i < values->count; i++)
        gpuc_text_printf(&joined, "%s%s", i ? between : "", values->items[i]);
    return joined.data;
}

/* The tool may have been started by --sanitize, or by the user's own command. */
static void gpuc_suit_tool(gpuc_options *options, gpuc_text *why)
{
    enum { GPUC_INPUTS_UNDER_TOOL = 4096 };
    static gpuc_text preloaded; /* the options point into it */
    gpuc_session_options *session = &options->session;
    const gpuc_tool *tool = gpuc_tool_of_worker();
    if (tool) {
        session->verbatim = false; /* it is not the driver that is under test here */
        session->quick |= tool->wraps;
        session->offload = GPUC_OFFLOAD_NEVER;
        if (!session->most_inputs) session->most_inputs = GPUC_INPUTS_UNDER_TOOL;
    }
    if (gpuc_os_has_parent()) return;
    if (gpuc_advice_on_tool()) gpuc_console_note("%s", gpuc_advice_on_tool());
    if (gpuc_advice_on_tool() && options->sanitize)
        gpuc_text_put(why, "--sanitize starts the tools itself, and cannot run under one");
    preloaded = gpuc_preloaded_driver();
    if (preloaded.size && !options->libraries.count)
        gpuc_apply_flag(gpuc_find_flag("--library", why), "--library", preloaded.data, options, why);
}

static void gpuc_settle_options(gpuc_options *options, const char *const *given, gpuc_text *why)
{
    const bool has_index = given[offsetof(gpuc_options, gtest_shard_index)] != NULL;
    options->filter = gpuc_join_values(&options->filters, " ");
    options->device = gpuc_join_values(&options->devices, ",");
    /* GoogleTest mode has a fixed seed, since deqp-runner reruns a failing batch and calls any change in its
     * results a flake. */
    if (!given[offsetof(gpuc_options, seed)])
        options->seed =
            options->gtest ? 1
                           : gpuc_mix((uint64_t)gpuc_os_nanoseconds() ^ gpuc_os_process_id() << 40) % 1000000;
    if (has_index ? options->gtest_shard_index >= options->gtest_shard_count : options->gtest_shard_count > 0)
        gpuc_text_put(why,
                      "the shard's index and the total of shards go together, and the index counts from 0");
    else if (options->in_process && (options->isolate || options->retries))
        gpuc_text_printf(why, "--%s and --in-process exclude each other",
                         options->isolate ? "isolate" : "retries");
    else if (options->in_process && options->sanitize)
        gpuc_text_put(why, "--sanitize and --in-process exclude each other");
    /* Bazel lets a test write nowhere else. */
    const char *scratch = options->gtest && !options->cache.folder ? gpuc_os_variable("TEST_TMPDIR") : NULL;
    if (scratch && *scratch) options->cache.folder = gpuc_new_text("%s/gpucheck", scratch).data;
    if (options->shard.count && has_index)
        gpuc_console_note("the shard in the environment is overridden by --shard");
    /* A listing ignores the environment's shard, since tools list the tests once for all their shards. */
    if (options->shard.count || options->list) return;
    options->shard.index = options->gtest_shard_index;
    options->shard.count = options->gtest_shard_count;
}

void gpuc_read_options(int argc, char **argv, int (*own_flag)(char *const *, int, gpuc_text *),
                       gpuc_options *options, gpuc_text *why)
{
    /* The value that each member was given, by the member's offset, since several flags may share one. */
    const char *given[sizeof(gpuc_options)] = {NULL};
    gpuc_text later = GPUC_ZEROED; /* takes the reasons after the first, which are not shown */
    bool only_operands = false;
    memset(options, 0, sizeof *options);
#ifdef GPUCHECK_VERBATIM
    options->session.verbatim = true;
#endif
    /* Valgrind slows a program about 30 times, and an exact tool slows a kernel more. */
    options->timeout =
        INT64_C(60000000000) * (gpuc_os_valgrind_errors() < 0 && !gpuc_advice_on_tool() ? 1 : 30);
    options->repeat = 1;
    options->draws = 100;
    options->cache.mebibytes = 512;
    for (int at = 1; at < argc;) {
        if (only_operands || argv[at][0] != '-' || !argv[at][1]) {
            *GPUC_PUSH(const char *, options->operands) = argv[at++];
        } else if (strcmp(argv[at], "--") == 0) {
            only_operands = true;
            at++;
        } else {
            int taken = own_flag ? own_flag(argv + at, argc - at, why->size ? &later : why) : 0;
            for (int i = 0; i < taken; i++) {
                gpuc_text_put(&options->replay_flags, " ");
                gpuc_os_quote(&options->replay_flags, argv[at + i]);
            }
            if (!taken)
                taken = gpuc_take_flag(argv + at, argc - at, given, options, why->size ? &later : why);
            at += GPUC_MAX(taken, 1);
        }
    }
    if (options->gtest_flag_file && !why->size) gpuc_take_flag_file(given, options, why);
    for (char *const *setting = gpuc_os_environment(); *setting && !why->size; setting++)
        if (gpuc_starts_with(*setting, "GPUCHECK_")) gpuc_check_spelling(*setting, why);
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_flags); i++)
        gpuc_apply_variable(&gpuc_flags[i], given, options, why->size ? &later : why);
    gpuc_settle_options(options, given, why->size ? &later : why);
    gpuc_suit_tool(options, why->size ? &later : why);
    if (options->session.verbatim) {
        options->session.quick = options->cache.is_off = true;
        if (options->session.offload == GPUC_OFFLOAD_AUTO) options->session.offload = GPUC_OFFLOAD_NEVER;
    }
    gpuc_text_free(&later);
    gpuc_store_open(&options->cache);
}

bool gpuc_run_should_stop(const gpuc_options *options, const gpuc_run *run)
{
    return options->fail_fast && gpuc_count_failures(&run->counts);
}

const char *gpuc_library_for(const gpuc_options *options, const char *backend)
{
    const char *own = gpuc_os_variable(GPUC_LIBRARY_VARIABLE);
    if (gpuc_os_has_parent()) return own && *own ? own : NULL;
    for (size_t i = options->libraries.count; i-- > 0;) {
        const char *value = options->libraries.items[i];
        if (gpuc_skip_prefix(&value, backend) && *value == '=') return value + 1;
    }
    return NULL;
}
