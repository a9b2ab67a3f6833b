#include "src/os/pages.h"

#include "src/os/posix/posix.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

char *gpuc_os_reserve(size_t bytes)
{
    /* Strict C hides MAP_ANONYMOUS, and a private mapping of this file is the same thing. */
    const int zeros = open("/dev/zero", O_RDONLY);
    if (zeros < 0) return NULL;
    void *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE, zeros, 0);
    close(zeros);
    return start == MAP_FAILED ? NULL : (char *)start;
}

bool gpuc_os_commit(char *start, size_t bytes)
{
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

void gpuc_os_unreserve(char *start, size_t bytes)
{
    if (start) munmap(start, bytes);
}

size_t gpuc_os_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool gpuc_os_peek(const void *address, void **word)
{
    int ends[2];
    if (pipe(ends) != 0) return false;
    /* The word may be unwritten or past an allocation, so Valgrind and sanitizers must not see the read. */
    gpuc_os_valgrind_mute(true);
    const bool copied = syscall(SYS_write, ends[1], address, sizeof *word) == (long)sizeof *word &&
                        read(ends[0], word, sizeof *word) == (ssize_t)sizeof *word;
    gpuc_os_valgrind_mute(false);
    close(ends[0]);
    close(ends[1]);
    return copied;
}
