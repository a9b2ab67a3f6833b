/* The standard streams, and the command line. */
#ifndef GPUC_OS_TERMINAL_H
#define GPUC_OS_TERMINAL_H

#include "src/base/text.h"

/* Opens the null device for any standard stream that is closed, so that no later file takes its number. */
GPUC_INTERNAL void gpuc_os_secure_streams(void);
/* The width of standard output, or 0 if it is not a terminal that understands escape codes. */
GPUC_INTERNAL size_t gpuc_os_terminal_columns(void);
/* Writes all of it to standard output, after what stdio holds. A failure leaves its reason in errno. */
GPUC_INTERNAL bool gpuc_os_print(const gpuc_text *text);
/* Appends a word so that the user's shell reads it back unchanged. */
GPUC_INTERNAL void gpuc_os_quote(gpuc_text *line, const char *word);
/* main's arguments in UTF-8. Call it once; the result lasts as long as the process. */
GPUC_INTERNAL char **gpuc_os_arguments(int argc, char **argv);

#endif
