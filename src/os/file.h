/* Files and folders. Paths are UTF-8. A call that fails leaves its reason in errno. */
#ifndef GPUC_OS_FILE_H
#define GPUC_OS_FILE_H

#include "src/base/memory.h"
#include "src/base/text.h"

#include <stdio.h>

typedef enum { GPUC_PATH_MISSING, GPUC_PATH_FILE, GPUC_PATH_FOLDER, GPUC_PATH_OTHER } gpuc_path_kind;
typedef GPUC_LIST(char *) gpuc_names;

#define GPUC_FOREIGN_FILE "it would replace a file of another kind"

/* On Windows, fopen and remove do not take UTF-8. */
GPUC_INTERNAL FILE *gpuc_os_open_file(const char *path, const char *mode);
GPUC_INTERNAL bool gpuc_os_remove_file(const char *path);
/* fread, for the code that is held at -O0, where _FORTIFY_SOURCE's version of it warns. */
GPUC_INTERNAL size_t gpuc_os_read_bytes(FILE *file, void *to, size_t size);
/* Follows links. */
GPUC_INTERNAL gpuc_path_kind gpuc_os_path_kind(const char *path);
/* Appends the whole file. One of more than `limit` bytes fails with EFBIG, with its start appended. */
GPUC_INTERNAL bool gpuc_os_read_file(const char *path, size_t limit, gpuc_text *contents);
/* Writes beside the path and renames, so that no reader sees a part. Makes the folders that are missing. */
GPUC_INTERNAL bool gpuc_os_publish_file(const char *path, const void *bytes, size_t size);
/* Whether the path is free, or holds a file that is empty or starts with `opening`, white space aside. That
 * tells a file of gpucheck's own from a user's. With a NULL opening, only an empty file will do. */
GPUC_INTERNAL bool gpuc_os_may_replace(const char *path, const char *opening);
/* Publishes a file only where gpuc_os_may_replace allows it, and follows a link. Returns why not, or NULL. */
GPUC_INTERNAL const char *gpuc_os_save_file(const char *path, const char *opening, const gpuc_text *contents);
GPUC_INTERNAL bool gpuc_os_append_file(const char *path, const void *bytes, size_t size);
GPUC_INTERNAL bool gpuc_os_make_folder(const char *path);
/* Ignores failure, which shows when the path is used. */
GPUC_INTERNAL void gpuc_make_parent_folders(const char *path);
/* Replaces any file at `to`. On POSIX, that file's permissions are kept. */
GPUC_INTERNAL bool gpuc_os_rename(const char *from, const char *to);
/* Adds the folder's entries, without . and .., in byte order. */
GPUC_INTERNAL bool gpuc_os_list_folder(const char *path, gpuc_names *names);
/* Each system's part of that: adds every entry, in any order. */
GPUC_INTERNAL bool gpuc_os_read_folder(const char *path, gpuc_names *names);
GPUC_INTERNAL void gpuc_names_free(gpuc_names *names);
/* Sorts those from `first` on. */
GPUC_INTERNAL void gpuc_names_sort(gpuc_names *names, size_t first);
/* Appends the absolute form of a path that exists, with links resolved. */
GPUC_INTERNAL bool gpuc_os_real_path(const char *path, gpuc_text *real);
/* Appends the absolute path of the running program. */
GPUC_INTERNAL bool gpuc_os_program_path(gpuc_text *path);

GPUC_INTERNAL bool gpuc_path_is_absolute(const char *path);
/* Where the last component starts. */
GPUC_INTERNAL const char *gpuc_path_name(const char *path);

#endif
