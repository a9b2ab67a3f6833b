#include "src/os/run.h"
#include "src/os/file.h"
#include "src/os/system.h"
#include "src/os/windows/win32.h"

/* Finds only .exe files: cmd.exe would read a batch file's arguments as commands. */
bool gpuc_os_find_tool(const char *name, gpuc_text *path)
{
    const size_t start = path->size;
    for (const char *folder = gpuc_os_variable("PATH"); folder && *(folder += strspn(folder, ";\""));) {
        const size_t length = strcspn(folder, ";\"");
        gpuc_text_printf(path, "%.*s/%s%s", (int)length, folder, name,
                         gpuc_ends_with(name, ".exe") ? "" : ".exe");
        if (gpuc_os_path_kind(path->data + start) == GPUC_PATH_FILE) return true;
        gpuc_text_truncate(path, start);
        folder += length;
    }
    return false;
}

/* The file is deleted when the last process closes it. */
static HANDLE gpuc_open_scratch_file(void)
{
    wchar_t name[MAX_PATH];
    if (!gpuc_win_new_temporary(name)) return NULL;
    HANDLE file = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, GPUC_WIN_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (gpuc_win_check(file != INVALID_HANDLE_VALUE)) return file;
    DeleteFileW(name);
    return NULL;
}

static bool gpuc_rewind(HANDLE file)
{
    return gpuc_win_check(SetFilePointer(file, 0, NULL, FILE_BEGIN) == 0);
}

/* The streams are files, so neither side can block the other. */
static bool gpuc_follow_tool(gpuc_win_launch *launch, const void *input, size_t size,
                             gpuc_tool_result *result)
{
    HANDLE *files = launch->inherited;
    for (int i = 0; i < 3; i++)
        if ((files[i] = gpuc_open_scratch_file()) == NULL) return false;
    if (!gpuc_win_write(files[0], input, size) || !gpuc_rewind(files[0])) return false;
    HANDLE process = gpuc_win_start(launch);
    if (!process) return false;
    DWORD code = 1;
    const bool ended = gpuc_win_check(WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
                                      GetExitCodeProcess(process, &code));
    CloseHandle(process);
    result->exit_code = (int)code; /* that of a crash is negative */
    return ended && gpuc_rewind(files[1]) && gpuc_win_read_all(files[1], &result->output) &&
           gpuc_rewind(files[2]) && gpuc_win_read_all(files[2], &result->errors);
}

bool gpuc_os_run_tool(const char *const *command, const void *input, size_t input_size,
                      gpuc_tool_result *result)
{
    gpuc_text found = GPUC_ZEROED, line = GPUC_ZEROED;
    gpuc_win_quote(&line, command[0]);
    for (const char *const *word = command + 1; *word; word++) {
        gpuc_text_put(&line, " ");
        gpuc_win_quote(&line, *word);
    }
    wchar_t *wide = gpuc_win_wide(line.data);
    gpuc_win_launch launch = GPUC_ZEROED;
    launch.line = wide;
    const bool by_path = gpuc_path_name(command[0]) != command[0];
    launch.program = by_path ? command[0] : gpuc_os_find_tool(command[0], &found) ? found.data : NULL;
    errno = ENOENT;
    const bool ran = launch.program && gpuc_follow_tool(&launch, input, input_size, result);
    for (int i = 0; i < 3; i++)
        gpuc_win_close(launch.inherited[i]);
    free(wide);
    gpuc_text_free(&found);
    gpuc_text_free(&line);
    return ran;
}
