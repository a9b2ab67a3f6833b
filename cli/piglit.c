#include "cli/piglit.h"
#include "cli/operands.h"
#include "src/os/system.h"
#include "src/os/terminal.h"
#include "src/parts/files/collect.h"
#include "src/parts/files/load.h"
#include "src/parts/files/names.h"
#include "src/parts/files/run.h"

#include <stdlib.h>
#include <string.h>

typedef enum { PIGLIT_SKIP, PIGLIT_PASS, PIGLIT_FAIL } piglit_result;
static const char *const piglit_words[] = {"skip", "pass", "fail"};

static struct {
    const char *config, *platform, *device, *version;
    gpuc_clf_file *file;
    bool version_too_new;
    bool any_opencl_device; /* nothing was chosen, so that having none is a skip */
} piglit;

bool speaks_piglit(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--piglit") == 0) return true;
    return argc > 0 && gpuc_starts_with(gpuc_path_name(argv[0]), "cl-program-tester");
}

/* Flags with two dashes remain gpucheck's own. */
static int piglit_take_flag(char *const *words, int count, gpuc_text *why)
{
    const char **const values[] = {&piglit.config, &piglit.platform, &piglit.device, &piglit.version};
    if (words[0][1] == '-' || strcmp(words[0], "-h") == 0) return strcmp(words[0], "--piglit") == 0;
    const int place = gpuc_clf_find(words[0], strlen(words[0]), "-config -platform -device -version");
    if (place >= 0 && count < 2) gpuc_text_printf(why, "%s needs a value", words[0]);
    if (place >= 0 && count >= 2) *values[place] = words[1];
    return GPUC_MIN(count, 2);
}

static void piglit_take_variable(const char **value, const char *name, gpuc_options *options)
{
    const char *given = gpuc_os_variable(name);
    if (*value || !given || !*given) return;
    *value = given;
    gpuc_text_printf(&options->variables, " %s=", name);
    gpuc_os_quote(&options->variables, given);
}

static void piglit_limit_version(const char *text, gpuc_text *why)
{
    if (strlen(text) != 3 || text[0] < '1' || text[0] > '9' || text[1] != '.' || text[2] < '0' ||
        text[2] > '9') {
        gpuc_text_printf(why, "-version expects a number such as 1.2, not \"%s\"", text);
        return;
    }
    const unsigned version = 10u * (unsigned)(text[0] - '0') + (unsigned)(text[2] - '0');
    if (!piglit.file->version_max || piglit.file->version_max > version) piglit.file->version_max = version;
    piglit.version_too_new = version > GPUC_CLF_USUAL_VERSION;
}

static void piglit_configure(gpuc_options *options, gpuc_text *why)
{
    piglit_take_variable(&piglit.platform, "PIGLIT_CL_PLATFORM", options);
    piglit_take_variable(&piglit.device, "PIGLIT_CL_DEVICE", options);
    piglit_take_variable(&piglit.version, "PIGLIT_CL_VERSION", options);
    /* piglit's runner tests a driver, not its own kernels. */
    options->session.quick |= !options->sanitize;
    const gpuc_option_values operands = take_operands(options);
    if (options->list_devices) return;
    if (operands.count != 1 || gpuc_os_path_kind(operands.items[0]) == GPUC_PATH_FOLDER) {
        gpuc_text_put(why, "piglit's protocol takes exactly one test file");
        return;
    }
    piglit.file = gpuc_clf_load(operands.items[0], piglit.config);
    gpuc_clf_note(piglit.file, true);
    gpuc_clf_add_tests();
    /* A malformed file fails whatever the devices are. */
    if (piglit.file->error.size) return;
    if (piglit.version) piglit_limit_version(piglit.version, why);
    if (piglit.version_too_new) gpuc_text_put(why, "piglit skips every test for a -version above 3.0");
    piglit.any_opencl_device = !options->device && !piglit.platform && !piglit.device;
    if (!options->device) options->device = "opencl";
}

/* Keeps the first platform, and the first device, whose name starts as asked. */
static void piglit_choose_devices(gpuc_run *run, gpuc_text *why)
{
    const gpuc_run_device *first = NULL;
    set_replay_operands(run, false);
    if ((!piglit.platform && !piglit.device) || piglit.file->error.size) return;
    const char *platform = piglit.platform ? piglit.platform : "", *name = piglit.device ? piglit.device : "";
    for (size_t i = 0; i < run->devices.count; i++) {
        gpuc_run_device *device = &run->devices.items[i];
        device->selected = device->selected && gpuc_starts_with(device->info.platform, platform) &&
                           gpuc_starts_with(device->info.name, name) &&
                           (!first || (!piglit.device && device->driver == first->driver &&
                                       strcmp(device->info.platform, first->info.platform) == 0));
        if (device->selected && !first) first = device;
    }
    if (!first)
        gpuc_text_printf(why,
                         "no device's name starts with \"%s\" on a platform whose name starts with \"%s\"",
                         name, platform);
}

static void piglit_put_subtest(gpuc_text *to, const char *name, size_t repeats, piglit_result result)
{
    gpuc_text clean = {0};
    gpuc_put_printable(&clean, name, strlen(name), NULL);
    gpuc_text_put(to, "PIGLIT: {\"subtest\": {\"");
    for (const char *at = gpuc_text_string(&clean); *at; at++)
        gpuc_text_printf(to, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at == '\t' ? ' ' : *at);
    if (repeats) gpuc_text_printf(to, " (%zu)", repeats + 1);
    gpuc_text_printf(to, "\" : \"%s\"}}\n", piglit_words[result]);
    gpuc_text_free(&clean);
}

/* A file that is only built, or is skipped as a whole, has no subtests. */
static bool piglit_has_subtests(const gpuc_run *run, const gpuc_clf_file *file)
{
    for (size_t i = 0; i < run->results.count && file->tests.count && !file->error.size; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        if (result->verdict != GPUC_VERDICT_SKIPPED) return true;
        for (size_t k = 0; k < result->messages.count; k++)
            if (strstr(result->messages.items[k].text, GPUC_CLF_GROUP_TOO_LARGE)) return true;
    }
    return false;
}

/* piglit's runner folds names to lower case, lets a repeated one overwrite the earlier, and takes the worst
 * subtest for the file's result. So each test gets one line, with a name of its own, for all devices. */
static void piglit_put_subtests(gpuc_text *to, const gpuc_run *run, const gpuc_clf_file *file)
{
    const size_t count = file->tests.count;
    gpuc_clf_name *names = GPUC_NEW(gpuc_clf_name, count);
    piglit_result *worst = GPUC_NEW(piglit_result, count);
    for (size_t i = 0; i < count; i++) {
        names[i].source = file->tests.items[i].name ? file->tests.items[i].name : "(null)";
        for (const char *at = names[i].source; *at; at++)
            gpuc_text_printf(&names[i].text, "%c", gpuc_lower(*at));
    }
    gpuc_clf_find_repeats(names, count);
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        piglit_result *so_far = &worst[result->test->case_index];
        if (result->verdict != GPUC_VERDICT_SKIPPED)
            *so_far = result->verdict == GPUC_VERDICT_PASSED ? GPUC_MAX(*so_far, PIGLIT_PASS) : PIGLIT_FAIL;
    }
    for (size_t i = 0; i < count; i++) {
        piglit_put_subtest(to, names[i].source, names[i].repeats, worst[i]);
        gpuc_text_free(&names[i].text);
    }
    if (run->errors.count) piglit_put_subtest(to, "(outside any test)", 0, PIGLIT_FAIL);
    free(worst);
    free(names);
}

/* Whether a run that was refused is a skip to piglit. */
static bool piglit_had_nothing_to_run(const gpuc_run *run)
{
    if (run->results.count || run->errors.count) return false;
    if (piglit.version_too_new) return true;
    return piglit.any_opencl_device && run->drivers.count && !run->devices.count;
}

static int piglit_finish(const gpuc_run *run, int usual)
{
    if (usual == GPUC_EXIT_PASSED && !run->results.count && !run->empty_shard) return usual;
    const bool skipped = usual == GPUC_EXIT_NOTHING_RAN || run->empty_shard ||
                         (usual == GPUC_EXIT_REFUSED && piglit_had_nothing_to_run(run));
    const piglit_result result = skipped                     ? PIGLIT_SKIP
                                 : usual == GPUC_EXIT_PASSED ? PIGLIT_PASS
                                                             : PIGLIT_FAIL;
    gpuc_text lines = {0};
    if (piglit_has_subtests(run, piglit.file)) piglit_put_subtests(&lines, run, piglit.file);
    gpuc_text_printf(&lines, "PIGLIT: {\"result\": \"%s\" }\n", piglit_words[result]);
    const bool printed = gpuc_os_print(&lines);
    gpuc_text_free(&lines);
    return result == PIGLIT_FAIL || !printed;
}

gpuc_main_hooks piglit_hooks(void)
{
    gpuc_main_hooks hooks = {0};
    hooks.flag = piglit_take_flag;
    hooks.configure = piglit_configure;
    hooks.choose_devices = piglit_choose_devices;
    hooks.exit_code = piglit_finish;
    hooks.usage = "[-platform NAME] [-device NAME] [-version X.Y] [-config FILE.program_test] FILE\n"
                  "Runs one test file as piglit's cl-program-tester does.";
    return hooks;
}
