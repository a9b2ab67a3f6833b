#include "src/os/vault.h"
#include "src/os/system.h"
#include "src/os/windows/win32.h"

#ifdef _WIN32
/* Windows counts steps of 100 ns from 1601. */
static int64_t gpuc_win_time(int64_t steps)
{
    return steps ? (steps - INT64_C(116444736000000000)) * 100 : 0;
}

gpuc_file_stamp gpuc_os_stamp(const char *path)
{
    gpuc_file_stamp stamp = GPUC_ZEROED;
    HANDLE file = gpuc_win_open(path, FILE_READ_ATTRIBUTES);
    BY_HANDLE_FILE_INFORMATION info;
    FILE_BASIC_INFO times;
    if (file && GetFileInformationByHandle(file, &info) &&
        GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times)) {
        stamp.size = (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
        stamp.written = gpuc_win_time(times.LastWriteTime.QuadPart);
        stamp.changed = gpuc_win_time(times.ChangeTime.QuadPart);
        stamp.number = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    }
    gpuc_win_close(file);
    return stamp;
}

int64_t gpuc_os_calendar_nanoseconds(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return gpuc_win_time((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}

bool gpuc_os_vault_path(const char *parent, gpuc_text *path)
{
    const char *caches = gpuc_os_variable("LOCALAPPDATA"), *user = gpuc_os_variable("USERNAME");
    if (!parent && !caches) return false;
    if (parent && !gpuc_path_is_absolute(parent) && !gpuc_os_real_path(".", path)) return false;
    gpuc_text_printf(path, "%s%s%s/user-%s", path->size ? "/" : "", parent ? parent : caches,
                     parent ? "" : "/gpucheck", user ? user : "");
    return true;
}

/* The folder comes with the first file and has its parent's rights, which in LOCALAPPDATA are the user's
 * alone. */
bool gpuc_os_make_vault(const char *path GPUC_MAYBE_UNUSED)
{
    return true;
}

bool gpuc_os_read_own_file(const char *path, size_t limit, gpuc_text *contents)
{
    HANDLE file = gpuc_win_open(path, FILE_WRITE_ATTRIBUTES);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (file) SetFileTime(file, NULL, NULL, &now);
    gpuc_win_close(file);
    return gpuc_os_read_file(path, limit, contents);
}

bool gpuc_os_replace_file(const char *path, const gpuc_text *contents)
{
    return gpuc_os_publish_file(path, contents->data, contents->size);
}

void gpuc_os_list_libraries(gpuc_names *files)
{
    typedef BOOL(WINAPI * gpuc_win_lister)(HANDLE, HMODULE *, DWORD, DWORD *);
    const gpuc_win_lister list =
        (gpuc_win_lister)gpuc_os_symbol(GetModuleHandleW(L"kernel32.dll"), "K32EnumProcessModules");
    HMODULE modules[2048];
    DWORD size = 0;
    if (!list || !list(GetCurrentProcess(), modules, sizeof modules, &size)) return;
    /* The first is the program. */
    for (size_t i = 1; i < GPUC_MIN(size / sizeof(HMODULE), GPUC_COUNT_OF(modules)); i++) {
        gpuc_text path = GPUC_ZEROED;
        if (gpuc_win_module_path(modules[i], &path)) *GPUC_PUSH(char *, *files) = path.data;
    }
}

char *const *gpuc_os_environment(void)
{
    static gpuc_names entries;
    gpuc_names_free(&entries);
    wchar_t *block = GetEnvironmentStringsW();
    /* Those that start with = are the drives' working folders. */
    for (const wchar_t *at = block; at && *at; at += wcslen(at) + 1) {
        gpuc_text entry = GPUC_ZEROED;
        if (*at != L'=') gpuc_win_put(&entry, at);
        if (entry.data) *GPUC_PUSH(char *, entries) = entry.data;
    }
    if (block) FreeEnvironmentStringsW(block);
    *GPUC_PUSH(char *, entries) = NULL;
    return entries.items;
}
#endif
