#include "backends/library.h"
#include "src/os/file.h"
#include "src/os/system.h"

#include <errno.h>
#include <string.h>

/* The system's reason names the file that it missed, which may be one that this library needs. Windows does
 * not say which. A 32-bit library is installed for other programs than this one. */
static bool gpuc_library_is_absent(const char *name, const char *why)
{
    if (strstr(why, "wrong ELF class")) return true;
    if (gpuc_path_name(name) != name) return gpuc_os_path_kind(name) == GPUC_PATH_MISSING;
    const char *named = strstr(why, name);
    return GPUC_OS_PICK(false, true) ||
           (named && named[strlen(name)] == ':' && strstr(why, strerror(ENOENT)));
}

gpuc_status gpuc_load_library(const char *name, void **library, gpuc_log *log)
{
    gpuc_text why = GPUC_ZEROED;
    *library = gpuc_os_library(name, &why);
    if (*library) return GPUC_OK;
    const bool is_absent = gpuc_library_is_absent(name, gpuc_text_string(&why));
    log->print(log, "cannot load %s: %s\n", name, gpuc_text_string(&why));
    gpuc_text_free(&why);
    return is_absent ? GPUC_ABSENT : GPUC_BROKEN;
}
