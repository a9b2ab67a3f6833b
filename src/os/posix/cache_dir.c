#include "src/os/cache_dir.h"

#include "src/os/posix/posix.h"
#include "src/os/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <utime.h>

/* Under strict C, glibc has other names for the parts of a time. Elsewhere st_mtime is a macro. */
#ifdef st_mtime
#define GPUC_FILE_TIME(status, kind) \
    ((int64_t)(status).st_##kind##tim.tv_sec * 1000000000 + (status).st_##kind##tim.tv_nsec)
#else
#define GPUC_FILE_TIME(status, kind) \
    ((int64_t)(status).st_##kind##time * 1000000000 + (int64_t)(status).st_##kind##timensec)
#endif

gpuc_file_stamp gpuc_os_stamp(const char *path)
{
    gpuc_file_stamp stamp = GPUC_ZEROED;
    struct stat status;
    if (stat(path, &status) != 0) return stamp;
    stamp.size = status.st_size;
    stamp.written = GPUC_FILE_TIME(status, m);
    stamp.changed = GPUC_FILE_TIME(status, c);
    stamp.number = status.st_ino;
    stamp.is_program = (status.st_mode & S_IXUSR) != 0;
    return stamp;
}

int64_t gpuc_os_calendar_nanoseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool gpuc_os_cache_dir_path(const char *parent, gpuc_text *path)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (parent && *parent != '/' && !gpuc_os_real_path(".", path)) return false;
    if (parent)
        gpuc_text_printf(path, "%s%s", *parent == '/' ? "" : "/", parent);
    else if (caches && *caches == '/')
        gpuc_text_printf(path, "%s/gpucheck", caches);
    else if (home && *home == '/')
        gpuc_text_printf(path, "%s/.cache/gpucheck", home);
    else
        return false;
    gpuc_text_printf(path, "/user-%lu", (unsigned long)geteuid());
    return true;
}

static bool gpuc_is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

bool gpuc_os_make_cache_dir(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) return gpuc_is_private(&status);
    gpuc_make_parent_folders(path);
    mkdir(path, 0700);
    return stat(path, &status) == 0 && gpuc_is_private(&status);
}

bool gpuc_os_read_own_file(const char *path, size_t limit, gpuc_text *contents)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0) return false;
    struct stat status;
    bool whole = fstat(file, &status) == 0 && gpuc_is_private(&status) && (uint64_t)status.st_size <= limit;
    if (whole) {
        const size_t size = (size_t)status.st_size;
        contents->data =
            (char *)gpuc_reserve(contents->data, &contents->capacity, contents->size + size + 1, 1);
        whole = read(file, contents->data + contents->size, size) == (ssize_t)size;
        contents->size += whole ? size : 0;
        contents->data[contents->size] = '\0';
    }
    close(file);
    if (whole && time(NULL) - status.st_mtime > 600) utime(path, NULL);
    return whole;
}

bool gpuc_os_replace_file(const char *path, const gpuc_text *contents)
{
    /* A write past this limit would raise a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < contents->size) return false;
    return gpuc_os_publish_file(path, contents->data, contents->size) && chmod(path, 0600) == 0;
}

intptr_t gpuc_os_lock_file(const char *path, bool exclusive)
{
    const int file = open(path, O_RDWR);
    if (file < 0) return -1;
    fcntl(file, F_SETFD, FD_CLOEXEC);
    if (flock(file, exclusive ? LOCK_EX | LOCK_NB : LOCK_SH) == 0) return file;
    close(file);
    return -1;
}

void gpuc_os_unlock_file(intptr_t lock)
{
    if (lock != -1) close((int)lock);
}

/* Strict C hides dl_iterate_phdr. Its dl_phdr_info starts with an address and the file. */
typedef int (*gpuc_library_visitor)(const char *const *info, size_t size, gpuc_names *files);

static int gpuc_note_library(const char *const *info, size_t size GPUC_IMPL_MAYBE_UNUSED, gpuc_names *files)
{
    if (info[1] && strchr(info[1], '/')) *GPUC_PUSH(char *, *files) = gpuc_copy_string(info[1]);
    return 0;
}

void gpuc_os_list_libraries(gpuc_names *files)
{
    const gpuc_function visit = gpuc_os_symbol(dlopen(NULL, RTLD_NOW), "dl_iterate_phdr");
    if (visit) ((int (*)(gpuc_library_visitor, gpuc_names *))visit)(gpuc_note_library, files);
}
