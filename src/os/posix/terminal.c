#include "src/os/terminal.h"

#include "src/base/memory.h"
#include "src/os/posix/posix.h"
#include "src/os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

bool gpuc_write_fully(int descriptor, const void *bytes, size_t size)
{
    struct pollfd room = {descriptor, POLLOUT, 0};
    for (size_t done = 0; done < size;) {
        const bool hurried = gpuc_os_interruption() != 0;
        if (hurried && poll(&room, 1, 1000) == 0) {
            errno = EINTR;
            return false;
        }
        const ssize_t written =
            write(descriptor, (const char *)bytes + done, hurried ? GPUC_MIN(size - done, 512) : size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&room, 1, 1000);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void gpuc_os_secure_streams(void)
{
    for (int descriptor = 0; descriptor <= 2; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return;
}

size_t gpuc_os_terminal_columns(void)
{
    const char *kind = getenv("TERM");
    struct winsize size;
    if (ioctl(1, TIOCGWINSZ, &size) != 0 || (kind && strcmp(kind, "dumb") == 0)) return 0;
    return size.ws_col ? size.ws_col : 80;
}

bool gpuc_os_print(const gpuc_text *text)
{
    fflush(stdout);
    return gpuc_write_fully(1, text->data, text->size);
}

void gpuc_os_quote(gpuc_text *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        gpuc_text_put(line, word);
        return;
    }
    gpuc_text_put(line, "'");
    for (const char *at = word; *at; at++)
        if (*at == '\'')
            gpuc_text_put(line, "'\\''");
        else if ((unsigned char)*at < ' ' || *at == 0x7f)
            gpuc_text_printf(line, "'$'\\%03o''", (unsigned)*at);
        else
            gpuc_text_append(line, at, 1);
    gpuc_text_put(line, "'");
}

char **gpuc_os_arguments(int argc GPUC_IMPL_MAYBE_UNUSED, char **argv)
{
    return argv;
}
