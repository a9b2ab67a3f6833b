/* The gpucheck program: runs declarative test files. */
#include "cli/commands.h"
#include "cli/operands.h"
#include "cli/piglit.h"
#include "src/os/terminal.h"
#include "src/parts/files/collect.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char merge_usage[] =
    "usage: gpucheck merge [--json=FILE] [--junit=FILE] [--html=FILE] [--write-baseline=FILE] [--tap] "
    "SHARD.json...\n"
    "Joins the --json reports of all the shards of a run, and exits as that run would have.\n";
static const char diff_usage[] = "usage: gpucheck diff OLD.json NEW.json\n"
                                 "Shows what changed between two runs. Exits 1 if anything got worse.\n";

static int run_command(int argc, char **argv)
{
    static gpuc_options options;
    const bool is_merge = strcmp(argv[1], "merge") == 0;
    const char *flags =
        is_merge ? "--json --junit --html --write-baseline --tap --color --verbose --each-failure --help -h"
                 : "--help -h";
    gpuc_text why = {0};
    gpuc_os_secure_streams();
    gpuc_read_options(argc - 1, argv + 1, NULL, &options, &why);
    options.gtest = false;
    bool json_is_own_word = false;
    for (int i = 2; i < argc; i++)
        json_is_own_word |= strcmp(argv[i], "--json") == 0;
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0 && !why.size; i++) {
        char *name = gpuc_copy_bytes(argv[i], strcspn(argv[i], "="));
        if (*name == '-' && !gpuc_has_word(flags, name))
            gpuc_text_printf(&why, "%s does not take %s", argv[1], name);
        free(name);
    }
    if (options.help)
        return fputs(is_merge ? merge_usage : diff_usage, stdout) < 0 ? GPUC_EXIT_REFUSED : GPUC_EXIT_PASSED;
    const int exit_code =
        is_merge ? merge_command(&options, json_is_own_word, &why) : diff_command(&options, &why);
    if (!why.size) return exit_code;
    gpuc_print_refusal(&options, &why);
    gpuc_text_free(&why);
    return GPUC_EXIT_REFUSED;
}

static void add_files(gpuc_options *options, gpuc_text *why)
{
    const gpuc_option_values operands = take_operands(options);
    if (!operands.count && !options->list_devices)
        gpuc_text_put(why, "name a test file, or a folder of them; --help says more");
    for (size_t i = 0; i < operands.count && !why->size; i++) {
        const char *path = operands.items[i];
        if (gpuc_os_path_kind(path) == GPUC_PATH_MISSING)
            gpuc_text_printf(why, "%s: %s", path, strerror(errno));
        else if (!gpuc_clf_collect(path))
            gpuc_text_printf(why, "%s holds no test file", path);
    }
    if (!why->size) gpuc_clf_add_tests();
}

static void prepare_replays(gpuc_run *run, gpuc_text *why GPUC_IMPL_MAYBE_UNUSED)
{
    set_replay_operands(run, true);
}

/* Without "merge" in front, `--json *.json` would replace the first of the reports. */
static const char *stray_report(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (gpuc_ends_with(argv[i], ".json") && argv[i][0] != '-' && argv[i - 1][0] != '-') return argv[i];
    return NULL;
}

int main(int argc, char **argv)
{
    gpuc_main_hooks hooks = {0};
    if (argc > 1 && (strcmp(argv[1], "merge") == 0 || strcmp(argv[1], "diff") == 0))
        return run_command(argc, argv);
    if (speaks_piglit(argc, argv)) {
        hooks = piglit_hooks();
    } else if (stray_report(argc, argv)) {
        fprintf(stderr, "gpucheck: %s is no test file; for reports, the first word must be merge or diff\n",
                stray_report(argc, argv));
        return GPUC_EXIT_REFUSED;
    } else {
        hooks.configure = add_files;
        hooks.choose_devices = prepare_replays;
        hooks.usage = "FILE|FOLDER...\n"
                      "Runs the tests in .cl, .program_test, .cu and .hip files on every device.\n"
                      "gpucheck merge and gpucheck diff work on --json reports; each has its own --help.\n"
                      "With --piglit, or named cl-program-tester, it stands in for that program.";
    }
    return gpuc_main_with(argc, argv, &hooks);
}
