#include "src/os/system.h"
#include "src/os/file.h"
#include "src/os/valgrind.h"
#include "src/os/windows/win32.h"

/* A copy that lasts as long as the process. Frees the text. */
static const char *gpuc_keep_text(gpuc_text *text)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static gpuc_names kept;
    AcquireSRWLockExclusive(&lock);
    size_t at = 0;
    while (at < kept.count && strcmp(kept.items[at], gpuc_text_string(text)) != 0)
        at++;
    if (at == kept.count) *GPUC_PUSH(char *, kept) = gpuc_copy_string(gpuc_text_string(text));
    const char *copy = kept.items[at];
    ReleaseSRWLockExclusive(&lock);
    gpuc_text_free(text);
    return copy;
}

void *gpuc_os_library(const char *name, gpuc_text *why)
{
    /* A library that is named by its path may depend on others in its folder. */
    gpuc_text path = GPUC_ZEROED;
    const bool by_path = gpuc_path_name(name) != name && gpuc_os_real_path(name, &path);
    wchar_t *wide = gpuc_win_path(by_path ? path.data : name);
    HMODULE library = LoadLibraryExW(wide, NULL, by_path ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
    if (!library) {
        const DWORD error = GetLastError();
        gpuc_text_printf(why, "%s: ", name);
        gpuc_win_put_error(why, error);
    }
    free(wide);
    gpuc_text_free(&path);
    return library;
}

gpuc_function gpuc_os_symbol(void *library, const char *name)
{
    return (gpuc_function)GetProcAddress((HMODULE)library, name);
}

const char *gpuc_os_library_file(gpuc_function function)
{
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE library;
    gpuc_text path = GPUC_ZEROED;
    if (!GetModuleHandleExW(how, (const wchar_t *)(uintptr_t)function, &library)) return NULL;
    return gpuc_win_module_path(library, &path) ? gpuc_keep_text(&path) : NULL;
}

const char *gpuc_os_variable(const char *name)
{
    wchar_t *wide = gpuc_win_wide(name);
    const DWORD count = GetEnvironmentVariableW(wide, NULL, 0);
    wchar_t *value = GPUC_NEW(wchar_t, (size_t)count + 1);
    gpuc_text text = GPUC_ZEROED;
    if (count && GetEnvironmentVariableW(wide, value, count)) gpuc_win_put(&text, value);
    free(value);
    free(wide);
    return count ? gpuc_keep_text(&text) : NULL;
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

void gpuc_os_set_variable(const char *name, const char *value)
{
    /* The C library has a copy of its own, in which an empty value removes the variable. */
    wchar_t *wide = gpuc_win_wide(name), *wide_value = gpuc_win_wide(value ? value : "");
    _wputenv_s(wide, wide_value);
    SetEnvironmentVariableW(wide, value ? wide_value : NULL);
    free(wide);
    free(wide_value);
}

FILE *gpuc_os_temporary_file(void)
{
    wchar_t name[MAX_PATH];
    return gpuc_win_new_temporary(name) ? _wfopen(name, L"w+bD") : NULL;
}

void gpuc_os_sleep(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

void gpuc_os_yield(void)
{
    SwitchToThread();
}

uint64_t gpuc_os_process_id(void)
{
    return GetCurrentProcessId();
}

int64_t gpuc_os_nanoseconds(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000000 +
           ticks.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

intptr_t gpuc_os_valgrind_errors(void)
{
    return -1;
}

static SRWLOCK gpuc_os_mutexes[] = {SRWLOCK_INIT, SRWLOCK_INIT};

void gpuc_os_acquire(gpuc_mutex mutex)
{
    AcquireSRWLockExclusive(&gpuc_os_mutexes[mutex]);
}

void gpuc_os_release(gpuc_mutex mutex)
{
    ReleaseSRWLockExclusive(&gpuc_os_mutexes[mutex]);
}
