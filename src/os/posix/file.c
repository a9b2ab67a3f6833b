#include "src/os/file.h"

#include "src/os/posix/posix.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

FILE *gpuc_os_open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

gpuc_path_kind gpuc_os_path_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) return GPUC_PATH_MISSING;
    if (S_ISDIR(status.st_mode)) return GPUC_PATH_FOLDER;
    return S_ISREG(status.st_mode) ? GPUC_PATH_FILE : GPUC_PATH_OTHER;
}

bool gpuc_os_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

bool gpuc_os_remove_file(const char *path)
{
    return remove(path) == 0;
}

bool gpuc_os_rename(const char *from, const char *to)
{
    struct stat old;
    if (stat(to, &old) == 0) chmod(from, old.st_mode & 0777);
    return rename(from, to) == 0;
}

bool gpuc_os_read_folder(const char *path, gpuc_names *names)
{
    DIR *folder = opendir(path);
    if (!folder) return false;
    /* readdir can fail part of the way, as it does in a 32-bit program at a 64-bit inode number. */
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder)) != NULL;)
        *GPUC_PUSH(char *, *names) = gpuc_copy_string(entry->d_name);
    const int error = errno;
    closedir(folder);
    errno = error;
    return error == 0;
}

bool gpuc_os_real_path(const char *path, gpuc_text *real)
{
    char *resolved = realpath(path, NULL);
    if (!resolved) return false;
    gpuc_text_put(real, resolved);
    free(resolved);
    return true;
}

bool gpuc_os_program_path(gpuc_text *path)
{
    return gpuc_os_real_path("/proc/self/exe", path);
}
