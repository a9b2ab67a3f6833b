/* What the Windows parts share. Windows speaks UTF-16, and the rest of gpucheck UTF-8. */
#ifndef GPUC_OS_WINDOWS_WIN32_H
#define GPUC_OS_WINDOWS_WIN32_H

#include "src/base/memory.h"
#include "src/base/text.h"

#ifndef _WIN64
#error "gpucheck needs 64-bit Windows: it does not declare the vendors' 32-bit calling conventions"
#endif

/* The whole of windows.h would break a later winsock2.h, and its min and max a later C++ header. */
#pragma push_macro("WIN32_LEAN_AND_MEAN")
#pragma push_macro("NOMINMAX")
#undef WIN32_LEAN_AND_MEAN
#undef NOMINMAX
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>
#pragma pop_macro("NOMINMAX")
#pragma pop_macro("WIN32_LEAN_AND_MEAN")

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define GPUC_WIN_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
/* No path, variable or command line has more characters. */
enum { GPUC_WIN_LONGEST = 32768 };

/* Release both with free. A path gets backslashes, and may be longer than MAX_PATH. */
GPUC_INTERNAL wchar_t *gpuc_win_wide(const char *string);
GPUC_INTERNAL wchar_t *gpuc_win_path(const char *path);
GPUC_INTERNAL void gpuc_win_put(gpuc_text *text, const wchar_t *string);
/* With forward slashes, which every Windows call takes and no compiler reads as escapes. */
GPUC_INTERNAL void gpuc_win_put_path(gpuc_text *text, const wchar_t *path);

/* Returns `succeeded`. If that is false, the system's last error goes into errno. */
GPUC_INTERNAL bool gpuc_win_check(bool succeeded);
/* Appends the system's description of an error. */
GPUC_INTERNAL void gpuc_win_put_error(gpuc_text *text, DWORD error);

/* Opens a file or folder that exists. NULL on failure, with the reason in errno. */
GPUC_INTERNAL HANDLE gpuc_win_open(const char *path, DWORD access);
/* Makes an empty file. `name` has room for MAX_PATH characters. */
GPUC_INTERNAL bool gpuc_win_new_temporary(wchar_t *name);
/* Takes NULL too, and leaves the last error alone. */
GPUC_INTERNAL void gpuc_win_close(HANDLE handle);
GPUC_INTERNAL bool gpuc_win_write(HANDLE handle, const void *bytes, size_t size);
/* Appends the rest of a file. */
GPUC_INTERNAL bool gpuc_win_read_all(HANDLE file, gpuc_text *contents);
/* Appends a library's path, or for NULL the program's. */
GPUC_INTERNAL bool gpuc_win_module_path(HMODULE module, gpuc_text *path);

/* Appends a word so that a C program reads it back unchanged. */
GPUC_INTERNAL void gpuc_win_quote(gpuc_text *line, const char *word);

enum { GPUC_WIN_MOST_INHERITED = 4 };

/* Starts zeroed. What is left NULL is as in this process. */
typedef struct {
    const char *program;
    const wchar_t *line, *folder;
    wchar_t *environment;
    HANDLE inherited[GPUC_WIN_MOST_INHERITED]; /* input, output, errors, and perhaps one more */
    HANDLE job;
} gpuc_win_launch;

/* Returns the process, or NULL. It inherits no other handle, and does not get Ctrl-C if it has a job. */
GPUC_INTERNAL HANDLE gpuc_win_start(gpuc_win_launch *launch);

#endif
