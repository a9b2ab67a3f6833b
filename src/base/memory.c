#include "src/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *gpuc_or_abort(void *memory)
{
    if (memory) return memory;
    fputs("gpucheck: out of memory\n", stderr);
    abort();
}

void *gpuc_allocate(size_t count, size_t size)
{
    return gpuc_or_abort(calloc(count ? count : 1, size ? size : 1));
}

char *gpuc_copy_bytes(const void *bytes, size_t size)
{
    char *copy = GPUC_NEW(char, size + 1);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *gpuc_copy_string(const char *string)
{
    return gpuc_copy_bytes(string, strlen(string));
}

void *gpuc_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) return items;
    const size_t grown = GPUC_MAX(needed, 2 * *capacity + 4);
    char *larger = (char *)gpuc_or_abort(grown <= SIZE_MAX / size ? realloc(items, grown * size) : NULL);
    memset(larger + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return larger;
}

void gpuc_remove(void *items, size_t *count, size_t first, size_t removed, size_t size)
{
    *count -= removed;
    if (removed)
        memmove((char *)items + first * size, (char *)items + (first + removed) * size,
                (*count - first) * size);
}

size_t gpuc_power_of_two_above(size_t size)
{
    size_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}
