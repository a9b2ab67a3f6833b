/* Running a tool, such as a compiler, to its end. No shell is involved, and any thread may do it. */
#ifndef GPUC_OS_RUN_H
#define GPUC_OS_RUN_H

#include "src/base/text.h"

/* Starts zeroed. Free both texts when done. */
typedef struct {
    int exit_code; /* minus the signal's number, if one ended it */
    gpuc_text output;
    gpuc_text errors;
} gpuc_tool_result;

/* Appends the path of a program on PATH. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_os_find_tool(const char *name, gpuc_text *path);
/* `command` ends with NULL; its first word is a path, or a name on PATH. False, with the reason in errno, if
 * the tool could not be started or followed to its end. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_os_run_tool(const char *const *command, const void *input,
                                                           size_t input_size, gpuc_tool_result *result);

#endif
