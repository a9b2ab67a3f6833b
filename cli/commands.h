/* The commands that work on reports and run no test. Part of main.c. */
#ifndef GPUCHECK_CLI_COMMANDS_H
#define GPUCHECK_CLI_COMMANDS_H

#include "diff.h"
#include "merge.h"

static bool names_command(int argc, char **argv)
{
    return argc > 1 && (strcmp(argv[1], "merge") == 0 || strcmp(argv[1], "diff") == 0);
}

static int run_command(int argc, char **argv)
{
    static gpuc_options options;
    const bool is_merge = strcmp(argv[1], "merge") == 0;
    const char *flags =
        is_merge ? "--json --junit --html --write-baseline --tap --color --verbose --help -h" : "--help -h";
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

#endif
