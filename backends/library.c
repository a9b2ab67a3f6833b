#include "backends/library.h"
#include "src/os/file.h"
#include "src/os/system.h"

#include <errno.h>
#include <string.h>

/* Tells a library that is not installed from one that is there but lacks a library of its own. The loader's
 * message names the file that it missed. Windows does not say, so there every failure counts as absence. A
 * library of the wrong word size is meant for other programs, and is absent too. */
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
