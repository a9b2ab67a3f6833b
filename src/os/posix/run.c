#include "src/os/run.h"

#include "src/os/file.h"
#include "src/os/posix/posix.h"

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { GPUC_TOOL_STREAMS = 3 };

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

/* The streams are sockets: unlike a pipe, one can be written after the tool has gone without a SIGPIPE.
 * Returns an errno value. */
static int gpuc_start_tool(const char *const *command, struct pollfd *ours, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    int theirs[GPUC_TOOL_STREAMS], made = 0;
    while (made < GPUC_TOOL_STREAMS && !error) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
            error = errno;
            break;
        }
        ours[made].fd = ends[0];
        theirs[made] = ends[1];
        error = posix_spawn_file_actions_adddup2(&actions, ends[1], made++);
    }
    if (!error) error = posix_spawnp(child, command[0], &actions, NULL, (char **)(uintptr_t)command, environ);
    while (made > 0)
        close(theirs[--made]);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void gpuc_close_tool_stream(struct pollfd *stream)
{
    if (stream->fd >= 0) close(stream->fd);
    stream->fd = -1;
}

/* Feeds and drains at once, so that neither side can block the other. Returns an errno value. */
static int gpuc_talk_to_tool(struct pollfd *streams, const char *input, size_t left, gpuc_tool_result *result)
{
    while (streams[1].fd >= 0 || streams[2].fd >= 0) {
        if (left == 0) gpuc_close_tool_stream(&streams[0]);
        if (poll(streams, GPUC_TOOL_STREAMS, -1) < 0) {
            if (errno == EINTR) continue;
            return errno;
        }
        if (streams[0].revents) {
            const ssize_t sent = send(streams[0].fd, input, left, MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent >= 0) {
                input += sent;
                left -= (size_t)sent;
            } else if (errno != EINTR && errno != EAGAIN) {
                left = 0; /* It has stopped reading, and its exit code will say why. */
            }
        }
        for (int i = 1; i < GPUC_TOOL_STREAMS; i++) {
            if (!streams[i].revents) continue;
            char block[16384];
            const ssize_t got = read(streams[i].fd, block, sizeof block);
            if (got < 0 && errno != EINTR) return errno;
            if (got == 0) gpuc_close_tool_stream(&streams[i]);
            if (got > 0) gpuc_text_append(i == 1 ? &result->output : &result->errors, block, (size_t)got);
        }
    }
    return 0;
}

bool gpuc_os_run_tool(const char *const *command, const void *input, size_t input_size,
                      gpuc_tool_result *result)
{
    struct pollfd streams[GPUC_TOOL_STREAMS] = {{-1, POLLOUT, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}};
    pid_t child = 0;
    int error = gpuc_start_tool(command, streams, &child);
    const bool started = error == 0;
    if (started) error = gpuc_talk_to_tool(streams, (const char *)input, input_size, result);
    for (int i = 0; i < GPUC_TOOL_STREAMS; i++)
        gpuc_close_tool_stream(&streams[i]);
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0) {
        if (errno == EINTR) continue;
        error = errno;
        break;
    }
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    errno = error;
    return error == 0;
}
