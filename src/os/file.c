#include "src/os/file.h"
#include "src/os/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool gpuc_os_read_file(const char *path, size_t limit, gpuc_text *contents)
{
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    char block[16384];
    size_t total = 0, got;
    do {
        got = fread(block, 1, sizeof block, file);
        gpuc_text_append(contents, block, got);
        total += got;
    } while (got == sizeof block && total <= limit);
    const int error = ferror(file) ? errno : total > limit ? EFBIG : 0;
    fclose(file);
    errno = error;
    return error == 0;
}

void gpuc_names_free(gpuc_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    memset(names, 0, sizeof *names);
}

static bool gpuc_is_separator(char letter)
{
    return letter == '/' || GPUC_OS_PICK(false, letter == '\\');
}

bool gpuc_path_is_absolute(const char *path)
{
    return gpuc_is_separator(path[0]) || GPUC_OS_PICK(false, path[0] && path[1] == ':');
}

const char *gpuc_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !gpuc_is_separator(name[-1]))
        name--;
    return name;
}
