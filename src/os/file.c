#include "src/os/file.h"
#include "src/os/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t gpuc_os_read_bytes(FILE *file, void *to, size_t size)
{
    return fread(to, 1, size, file);
}

bool gpuc_os_read_file(const char *path, size_t limit, gpuc_text *contents)
{
    FILE *file = gpuc_os_open_file(path, "rb");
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

static int gpuc_by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void gpuc_names_sort(gpuc_names *names, size_t first)
{
    if (names->count > first) qsort(names->items + first, names->count - first, sizeof(char *), gpuc_by_name);
}

bool gpuc_os_list_folder(const char *path, gpuc_names *names)
{
    const size_t first = names->count;
    const bool whole = gpuc_os_read_folder(path, names);
    for (size_t i = names->count; i-- > first;) {
        if (strcmp(names->items[i], ".") != 0 && strcmp(names->items[i], "..") != 0) continue;
        free(names->items[i]);
        names->items[i] = names->items[--names->count];
    }
    gpuc_names_sort(names, first);
    return whole;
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

bool gpuc_os_append_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = gpuc_os_open_file(path, "ab");
    if (!file) return false;
    const bool written = !size || fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

void gpuc_make_parent_folders(const char *path)
{
    gpuc_text folder = GPUC_ZEROED;
    for (const char *at = path; *at; gpuc_text_append(&folder, at++, 1))
        if (folder.size && gpuc_is_separator(*at)) gpuc_os_make_folder(folder.data);
    gpuc_text_free(&folder);
}

bool gpuc_os_publish_file(const char *path, const void *bytes, size_t size)
{
    gpuc_text draft = GPUC_ZEROED;
    gpuc_make_parent_folders(path);
    gpuc_text_append(&draft, path, (size_t)(gpuc_path_name(path) - path));
    /* Containers that share a folder may share process ids too. */
    gpuc_text_printf(&draft, ".gpucheck-%llx-%llx.part", (unsigned long long)gpuc_os_process_id(),
                     (unsigned long long)gpuc_os_nanoseconds());
    const bool published = gpuc_os_append_file(draft.data, bytes, size) && gpuc_os_rename(draft.data, path);
    const int error = errno;
    if (!published) gpuc_os_remove_file(draft.data);
    gpuc_text_free(&draft);
    errno = error;
    return published;
}

bool gpuc_os_may_replace(const char *path, const char *opening)
{
    static const char blanks[] = " \t\r\n";
    const gpuc_path_kind kind = gpuc_os_path_kind(path);
    if (kind != GPUC_PATH_FILE) return kind == GPUC_PATH_MISSING;
    gpuc_text start = GPUC_ZEROED;
    const bool is_empty = gpuc_os_read_file(path, 0, &start);
    const char *at = gpuc_text_string(&start);
    for (; opening && *(opening += strspn(opening, blanks)); opening++, at++)
        if (*(at += strspn(at, blanks)) != *opening) break;
    gpuc_text_free(&start);
    return is_empty || (opening && !*opening);
}

const char *gpuc_os_save_file(const char *path, const char *opening, const gpuc_text *contents)
{
    if (!gpuc_os_may_replace(path, opening)) return GPUC_FOREIGN_FILE;
    gpuc_text real = GPUC_ZEROED;
    const char *target = gpuc_os_real_path(path, &real) ? real.data : path;
    const char *trouble =
        gpuc_os_publish_file(target, contents->data, contents->size) ? NULL : strerror(errno);
    gpuc_text_free(&real);
    return trouble;
}

bool gpuc_path_is_absolute(const char *path)
{
    return gpuc_is_separator(path[0]) || GPUC_OS_PICK(false, (path[0] && path[1] == ':'));
}

const char *gpuc_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !gpuc_is_separator(name[-1]))
        name--;
    return name;
}
