/* The gpucheck program: runs declarative test files. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include "commands.h"
#include "piglit.h"

static void require_files(gpuc_options *options, gpuc_text *why)
{
    if (!options->operands.count && !options->list_devices)
        gpuc_text_put(why, "name a test file, or a folder of them; --help says more");
    gpuc_impl_add_adder(gpuc_clf_add_tests);
}

static void add_files(const char *path, gpuc_text *why)
{
    if (gpuc_os_path_kind(path) == GPUC_PATH_MISSING)
        gpuc_text_printf(why, "%s: %s", path, strerror(errno));
    else if (!gpuc_clf_collect(path))
        gpuc_text_printf(why, "%s holds no test file", path);
}

/* A suite with a / in its name has it because of some other file, which a replay then needs too. */
static const char *file_to_replay(const gpuc_case *test_case)
{
    return memchr(test_case->name, '/', test_case->suite_length) ? NULL : test_case->test->file;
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
    if (names_command(argc, argv)) return run_command(argc, argv);
    if (speaks_piglit(argc, argv)) {
        hooks = piglit_hooks();
    } else if (stray_report(argc, argv)) {
        fprintf(stderr, "gpucheck: %s is no test file; for reports, the first word must be merge or diff\n",
                stray_report(argc, argv));
        return GPUC_EXIT_REFUSED;
    } else {
        hooks.configure = require_files;
        hooks.operand = add_files;
        hooks.operand_of = file_to_replay;
        hooks.usage = "FILE|FOLDER...\n"
                      "Runs the tests in .cl, .program_test, .cu and .hip files on every device.\n"
                      "gpucheck merge and gpucheck diff work on --json reports; each has its own --help.\n"
                      "With --piglit, or named cl-program-tester, it stands in for that program.";
    }
    return gpuc_main_with(argc, argv, &hooks);
}
