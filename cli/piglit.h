/* The command line, result lines and exit codes of piglit's cl-program-tester. */
#ifndef GPUC_CLI_PIGLIT_H
#define GPUC_CLI_PIGLIT_H

#include "src/runner/main.h"

/* Whether the program has that name, or was given --piglit. */
bool speaks_piglit(int argc, char **argv);
gpuc_main_hooks piglit_hooks(void);

#endif
