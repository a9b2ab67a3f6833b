/* The files and folders on the command line, which a replay must name again. */
#ifndef GPUC_CLI_OPERANDS_H
#define GPUC_CLI_OPERANDS_H

#include "src/runner/options.h"

/* Takes them out of the options, since the runner refuses any that are left. */
gpuc_option_values take_operands(gpuc_options *options);
/* Gives each test the end of its replay line: all the operands, or if `own_file` just its file, where that
 * is enough. */
void set_replay_operands(gpuc_run *run, bool own_file);

#endif
