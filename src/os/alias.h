/* Plain names for folders and scratch files, for drivers that take a path and nothing else. An alias holds no
 * space or quote, works in this process only, and leaves nothing behind when the process dies. */
#ifndef GPUC_OS_ALIAS_H
#define GPUC_OS_ALIAS_H

#include "src/base/compiler.h"

typedef struct {
    intptr_t handle;
    char path[272];
} gpuc_alias;

/* These two return false on failure, with errno set. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL bool gpuc_os_alias_folder(const char *folder, gpuc_alias *alias);
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL bool gpuc_os_alias_new_file(gpuc_alias *alias);
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL void gpuc_os_close_alias(const gpuc_alias *alias);

#endif
