#include "src/os/file.h"
#include "src/os/windows/win32.h"

HANDLE gpuc_win_open(const char *path, DWORD access)
{
    wchar_t *wide = gpuc_win_path(path);
    HANDLE file =
        CreateFileW(wide, access, GPUC_WIN_SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (!gpuc_win_check(file != INVALID_HANDLE_VALUE)) file = NULL;
    free(wide);
    return file;
}

bool gpuc_win_new_temporary(wchar_t *name)
{
    wchar_t folder[MAX_PATH + 1];
    return gpuc_win_check(GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"gpu", 0, name));
}

FILE *gpuc_os_open_file(const char *path, const char *mode)
{
    wchar_t *wide = gpuc_win_path(path), *wide_mode = gpuc_win_wide(mode);
    FILE *file = _wfopen(wide, wide_mode);
    free(wide);
    free(wide_mode);
    return file;
}

gpuc_path_kind gpuc_os_path_kind(const char *path)
{
    HANDLE file = gpuc_win_open(path, FILE_READ_ATTRIBUTES);
    if (!file) return GPUC_PATH_MISSING;
    BY_HANDLE_FILE_INFORMATION info;
    gpuc_path_kind kind = GPUC_PATH_OTHER;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info))
        kind = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? GPUC_PATH_FOLDER : GPUC_PATH_FILE;
    CloseHandle(file);
    return kind;
}

bool gpuc_os_make_folder(const char *path)
{
    wchar_t *wide = gpuc_win_path(path);
    const bool made = gpuc_win_check(CreateDirectoryW(wide, NULL));
    free(wide);
    return made;
}

bool gpuc_os_remove_file(const char *path)
{
    wchar_t *wide = gpuc_win_path(path);
    const bool removed = gpuc_win_check(gpuc_os_path_kind(path) == GPUC_PATH_FOLDER ? RemoveDirectoryW(wide)
                                                                                    : DeleteFileW(wide));
    free(wide);
    return removed;
}

bool gpuc_os_rename(const char *from, const char *to)
{
    wchar_t *wide_from = gpuc_win_path(from), *wide_to = gpuc_win_path(to);
    const bool moved = gpuc_win_check(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
    free(wide_from);
    free(wide_to);
    return moved;
}

bool gpuc_os_read_folder(const char *path, gpuc_names *names)
{
    gpuc_text all = gpuc_new_text("%s/*", path);
    wchar_t *pattern = gpuc_win_path(all.data);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    for (BOOL found = search != INVALID_HANDLE_VALUE; found; found = FindNextFileW(search, &entry)) {
        gpuc_text name = GPUC_ZEROED;
        gpuc_win_put(&name, entry.cFileName);
        *GPUC_PUSH(char *, *names) = name.data;
    }
    const bool whole =
        gpuc_win_check(search != INVALID_HANDLE_VALUE && GetLastError() == ERROR_NO_MORE_FILES);
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    free(pattern);
    gpuc_text_free(&all);
    return whole;
}

bool gpuc_os_real_path(const char *path, gpuc_text *real)
{
    HANDLE file = gpuc_win_open(path, FILE_READ_ATTRIBUTES);
    if (!file) return false;
    wchar_t *wide = gpuc_win_path(path), *found = GPUC_NEW(wchar_t, GPUC_WIN_LONGEST);
    /* Wine 8 has no final name for a path beyond MAX_PATH; its links then stay. */
    const bool resolved = gpuc_win_check(GetFinalPathNameByHandleW(file, found, GPUC_WIN_LONGEST, 0) ||
                                         GetFullPathNameW(wide, GPUC_WIN_LONGEST, found, NULL));
    if (resolved) gpuc_win_put_path(real, found);
    free(wide);
    free(found);
    CloseHandle(file);
    return resolved;
}

bool gpuc_win_module_path(HMODULE module, gpuc_text *path)
{
    wchar_t *file = GPUC_NEW(wchar_t, GPUC_WIN_LONGEST);
    const bool found = gpuc_win_check(GetModuleFileNameW(module, file, GPUC_WIN_LONGEST) != 0);
    if (found) gpuc_win_put_path(path, file);
    free(file);
    return found;
}

bool gpuc_os_program_path(gpuc_text *path)
{
    return gpuc_win_module_path(NULL, path);
}
