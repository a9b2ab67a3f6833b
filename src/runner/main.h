/* gpuc_main for a program that takes more than the common flags. */
#ifndef GPUC_RUNNER_MAIN_H
#define GPUC_RUNNER_MAIN_H

#include "src/report/results.h"
#include "src/runner/options.h"
#include "src/running/registry.h"

/* Any member may be NULL. The first two run in the supervisor and again in each worker, before the tests are
 * listed. A reason written to `why` refuses the run, with exit code 2. */
typedef struct {
    /* Sees each flag first, with the `count` words from it on. Returns how many it took for itself. */
    int (*flag)(char *const *words, int count, gpuc_text *why);
    /* May change the options once they are read. Operands that it leaves in them are refused. */
    void (*configure)(gpuc_options *options, gpuc_text *why);
    /* May unselect some of the devices that were found. */
    void (*choose_devices)(gpuc_run *run, gpuc_text *why);
    /* May change the exit code. A run that was refused, or only listed something, has no results. */
    int (*exit_code)(const gpuc_run *run, int usual);
    /* For --help: what follows "usage: program [flags]", with any lines of its own. */
    const char *usage;
} gpuc_main_hooks;

GPUC_INTERNAL int gpuc_main_with(int argc, char **argv, const gpuc_main_hooks *hooks);
/* Says on standard error why the run is refused. */
GPUC_INTERNAL void gpuc_print_refusal(const gpuc_options *options, const gpuc_text *why);

#endif
