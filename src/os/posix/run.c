#include "src/os/run.h"

#include "src/os/file.h"
#include "src/os/posix/posix.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { GPUC_TOOL_STREAMS = 3, GPUC_MFD_CLOEXEC = 1 };

bool gpuc_os_find_tool(const char *name, gpuc_text *path)
{
    const size_t start = path->size;
    for (const char *folder = getenv("PATH"); folder && *(folder += strspn(folder, ":"));) {
        const size_t length = strcspn(folder, ":");
        gpuc_text_printf(path, "%.*s/%s", (int)length, folder, name);
        const char *file = path->data + start;
        if (access(file, X_OK) == 0 && gpuc_os_path_kind(file) == GPUC_PATH_FILE) return true;
        gpuc_text_truncate(path, start);
        folder += length;
    }
    return false;
}

/* Returns an errno value. */
static int gpuc_spawn_and_wait(const char *const *command, const int *streams, int *status)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    for (int i = 0; i < GPUC_TOOL_STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawnp(&child, command[0], &actions, NULL, (char **)(uintptr_t)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, status, 0) < 0)
        if (errno != EINTR) error = errno;
    return error;
}

static bool gpuc_read_tool_stream(int stream, gpuc_text *contents)
{
    char block[16384];
    ssize_t got = lseek(stream, 0, SEEK_SET) == 0 ? 0 : -1;
    while (got >= 0 && (got = read(stream, block, sizeof block)) > 0)
        gpuc_text_append(contents, block, (size_t)got);
    return got == 0;
}

/* The streams are files in memory, so neither side can block the other, and there is no SIGPIPE. */
bool gpuc_os_run_tool(const char *const *command, const void *input, size_t input_size,
                      gpuc_tool_result *result)
{
    int streams[GPUC_TOOL_STREAMS], made = 0, status = 0;
    while (made < GPUC_TOOL_STREAMS &&
           (streams[made] = (int)syscall(SYS_memfd_create, "gpucheck", GPUC_MFD_CLOEXEC)) >= 0)
        made++;
    const bool ran = made == GPUC_TOOL_STREAMS && gpuc_write_fully(streams[0], input, input_size) &&
                     lseek(streams[0], 0, SEEK_SET) == 0 &&
                     (errno = gpuc_spawn_and_wait(command, streams, &status)) == 0 &&
                     gpuc_read_tool_stream(streams[1], &result->output) &&
                     gpuc_read_tool_stream(streams[2], &result->errors);
    while (made > 0)
        close(streams[--made]);
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return ran;
}
