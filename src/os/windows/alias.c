#include "src/os/alias.h"
#include "src/os/file.h"
#include "src/os/windows/win32.h"

/* The 8.3 name. A volume may keep none, and then a path with a space has no alias. */
static bool gpuc_shorten_path(const char *path, gpuc_alias *alias)
{
    wchar_t *wide = gpuc_win_path(path), shortened[MAX_PATH];
    gpuc_text name = GPUC_ZEROED;
    const DWORD length = GetShortPathNameW(wide, shortened, MAX_PATH);
    if (length && length < MAX_PATH) gpuc_win_put_path(&name, shortened);
    const bool is_plain = name.size && name.size < sizeof alias->path && !strpbrk(name.data, " '");
    if (is_plain)
        memcpy(alias->path, name.data, name.size + 1);
    else if (gpuc_win_check(length != 0))
        errno = EINVAL;
    gpuc_text_free(&name);
    free(wide);
    return is_plain;
}

bool gpuc_os_alias_folder(const char *folder, gpuc_alias *alias)
{
    alias->handle = 0;
    return gpuc_shorten_path(folder, alias);
}

/* fopen cannot open a delete-on-close file, since it does not share the right to delete. So on Windows a
 * process that dies leaves this file in the folder for temporary files. */
bool gpuc_os_alias_new_file(gpuc_alias *alias)
{
    wchar_t name[MAX_PATH];
    if (!gpuc_win_new_temporary(name)) return false;
    gpuc_text path = GPUC_ZEROED;
    gpuc_win_put_path(&path, name);
    alias->handle = gpuc_shorten_path(path.data, alias);
    if (!alias->handle) DeleteFileW(name);
    gpuc_text_free(&path);
    return alias->handle != 0;
}

void gpuc_os_close_alias(const gpuc_alias *alias)
{
    if (alias->handle) gpuc_os_remove_file(alias->path);
}
