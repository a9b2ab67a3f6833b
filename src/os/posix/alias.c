#include "src/os/alias.h"

#include "src/os/posix/posix.h"

#include <fcntl.h>
#include <stdio.h>

static bool gpuc_os_alias_descriptor(int descriptor, gpuc_alias *alias)
{
    if (descriptor < 0) return false;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    alias->handle = descriptor;
    snprintf(alias->path, sizeof alias->path, "/proc/self/fd/%d", descriptor);
    return true;
}

bool gpuc_os_alias_folder(const char *folder, gpuc_alias *alias)
{
    return gpuc_os_alias_descriptor(open(folder, O_RDONLY), alias);
}

bool gpuc_os_alias_new_file(gpuc_alias *alias)
{
    FILE *file = tmpfile();
    if (!file) return false;
    const bool made = gpuc_os_alias_descriptor(dup(fileno(file)), alias);
    fclose(file);
    return made;
}

void gpuc_os_close_alias(const gpuc_alias *alias)
{
    close((int)alias->handle);
}
