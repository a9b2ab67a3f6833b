#include "src/os/windows/win32.h"

wchar_t *gpuc_win_wide(const char *string)
{
    const int count = MultiByteToWideChar(CP_UTF8, 0, string, -1, NULL, 0);
    wchar_t *wide = GPUC_NEW(wchar_t, (size_t)count + 1);
    MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, count);
    return wide;
}

wchar_t *gpuc_win_path(const char *path)
{
    wchar_t *wide = gpuc_win_wide(path);
    for (wchar_t *at = wide; (at = wcschr(at, L'/')) != NULL;)
        *at = L'\\';
    /* A folder's name must leave room for a file's of 8.3 letters. */
    const DWORD count = GetFullPathNameW(wide, 0, NULL, NULL);
    if (count < MAX_PATH - 12 || wcsncmp(wide, L"\\\\?\\", 4) == 0) return wide;

    /* C:\a becomes \\?\C:\a, and \\server\a becomes \\?\UNC\server\a. */
    wchar_t *prefixed = GPUC_NEW(wchar_t, (size_t)count + 8), *full = prefixed + 6;
    GetFullPathNameW(wide, count, full, NULL);
    free(wide);
    const bool is_remote = full[0] == L'\\';
    if (!is_remote) memmove(prefixed + 4, full, count * sizeof *full);
    memcpy(prefixed, L"\\\\?\\UNC", (is_remote ? 7 : 4) * sizeof *full);
    return prefixed;
}

void gpuc_win_put(gpuc_text *text, const wchar_t *string)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, string, -1, NULL, 0, NULL, NULL);
    char *bytes = GPUC_NEW(char, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, string, -1, bytes, size, NULL, NULL);
    gpuc_text_put(text, bytes);
    free(bytes);
}

void gpuc_win_put_path(gpuc_text *text, const wchar_t *path)
{
    const size_t first = text->size;
    const bool is_remote = wcsncmp(path, L"\\\\?\\UNC\\", 8) == 0;
    if (is_remote) gpuc_text_put(text, "/");
    gpuc_win_put(text, path + (is_remote ? 7 : wcsncmp(path, L"\\\\?\\", 4) == 0 ? 4 : 0));
    for (char *at = text->data + first; (at = strchr(at, '\\')) != NULL;)
        *at = '/';
}

bool gpuc_win_check(bool succeeded)
{
    if (succeeded) return true;
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_INVALID_NAME: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
    case ERROR_SHARING_VIOLATION: errno = EACCES; break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
    case ERROR_DIRECTORY: errno = ENOTDIR; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: errno = EPIPE; break;
    case ERROR_BAD_EXE_FORMAT: errno = ENOEXEC; break;
    default: errno = EIO;
    }
    return false;
}

void gpuc_win_put_error(gpuc_text *text, DWORD error)
{
    const DWORD how =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    wchar_t words[512] = {0};
    FormatMessageW(how, NULL, error, 0, words, (DWORD)GPUC_COUNT_OF(words), NULL);
    gpuc_win_put(text, words);
    gpuc_text_printf(text, "(error %lu)", error);
}

void gpuc_win_close(HANDLE handle)
{
    const DWORD error = GetLastError();
    if (handle && handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
    SetLastError(error);
}

bool gpuc_win_write(HANDLE handle, const void *bytes, size_t size)
{
    DWORD written;
    for (size_t done = 0; done < size; done += written) {
        const DWORD piece = (DWORD)GPUC_MIN(size - done, (size_t)1 << 20);
        if (!gpuc_win_check(WriteFile(handle, (const char *)bytes + done, piece, &written, NULL)))
            return false;
    }
    return true;
}

bool gpuc_win_read_all(HANDLE file, gpuc_text *contents)
{
    char block[16384];
    DWORD got;
    while (gpuc_win_check(ReadFile(file, block, sizeof block, &got, NULL))) {
        gpuc_text_append(contents, block, got);
        if (!got) return true;
    }
    return false;
}
