#include "src/os/pages.h"

#include "src/os/windows/win32.h"

char *gpuc_os_reserve(size_t bytes)
{
    return (char *)VirtualAlloc(NULL, bytes, MEM_RESERVE, PAGE_NOACCESS);
}

bool gpuc_os_commit(char *start, size_t bytes)
{
    return VirtualAlloc(start, bytes, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

void gpuc_os_unreserve(char *start, size_t bytes GPUC_IMPL_MAYBE_UNUSED)
{
    if (start) VirtualFree(start, 0, MEM_RELEASE);
}

size_t gpuc_os_page_bytes(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

bool gpuc_os_peek(const void *address, void **word)
{
    return ReadProcessMemory(GetCurrentProcess(), address, word, sizeof *word, NULL) != 0;
}
