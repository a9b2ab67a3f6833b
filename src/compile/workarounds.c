#include "src/compile/workarounds.h"

static bool gpuc_workarounds_are_off;
static void (*gpuc_workaround_watcher)(const char *what);

void gpuc_watch_workarounds(bool is_verbatim, void (*watcher)(const char *what))
{
    gpuc_workarounds_are_off = is_verbatim;
    gpuc_workaround_watcher = watcher;
}

bool gpuc_is_verbatim(void)
{
    return gpuc_workarounds_are_off;
}

bool gpuc_work_around(const char *what)
{
    if (gpuc_workaround_watcher && !gpuc_workarounds_are_off) gpuc_workaround_watcher(what);
    return !gpuc_workarounds_are_off;
}
