/* gpuc_main for a program that takes more than the common flags. */
#ifndef GPUC_RUNNER_MAIN_H
#define GPUC_RUNNER_MAIN_H

#include "src/report/results.h"
#include "src/runner/options.h"
#include "src/running/registry.h"

/* Any member may be NULL. The first three run in the supervisor and again in each worker, before
 * gpuc_all_cases and in this order. A reason written to `why` refuses the run, with exit code 2. */
typedef struct {
    /* Sees each flag first, with the `count` words from it on. Returns how many it took; replays repeat them.
     */
    int (*flag)(char *const *words, int count, gpuc_text *why);
    /* The command line has been read, and the options may be changed. */
    void (*configure)(gpuc_options *options, gpuc_text *why);
    /* Each word that is no flag, in order. Without this hook such words are refused. */
    void (*operand)(const char *word, gpuc_text *why);
    /* The operand that brings just this case back, for its replay line; NULL for all that were given. */
    const char *(*operand_of)(const gpuc_case *test_case);
    /* May unselect some of the devices that were found. */
    void (*choose_devices)(gpuc_run *run, gpuc_text *why);
    /* A reporter to take the console's place, or NULL. */
    gpuc_reporter *(*reporter)(const gpuc_options *options);
    /* Has the last word. A run that was refused, or only listed something, has no results. */
    int (*exit_code)(const gpuc_run *run, int usual);
    /* For --help: what follows "usage: program [flags]", with any lines of its own. */
    const char *usage;
} gpuc_main_hooks;

GPUC_INTERNAL int gpuc_main_with(int argc, char **argv, const gpuc_main_hooks *hooks);

#endif
