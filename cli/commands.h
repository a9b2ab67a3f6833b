/* The commands that work on reports and run no test. */
#ifndef GPUC_CLI_COMMANDS_H
#define GPUC_CLI_COMMANDS_H

#include "src/runner/options.h"

/* Each returns the exit code. If `why` holds a reason, before the call or after it, the command is refused.
 */
int diff_command(const gpuc_options *options, gpuc_text *why);
/* `json_is_own_word` says that the flag was written as `--json FILE`. */
int merge_command(gpuc_options *options, bool json_is_own_word, gpuc_text *why);

#endif
