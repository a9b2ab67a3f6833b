/* Paths of the files that a compile depends on. */
#ifndef GPUC_COMPILE_PATHS_H
#define GPUC_COMPILE_PATHS_H

#include "src/os/file.h"

/* The path of `name` in `folder`, or `name` itself if it is absolute. The caller frees these two. */
GPUC_INTERNAL char *gpuc_path_in(const char *folder, const char *name);
/* All of a path but its last component, or "." if there is no more. */
GPUC_INTERNAL char *gpuc_path_folder(const char *path);
/* Appends the path with every link resolved but its last component. Compilers look beside a link, and not
 * beside its target, for what it includes. */
GPUC_INTERNAL bool gpuc_resolve_folder_of(const char *path, gpuc_text *resolved);
/* Adds the paths of the folder's entries. False if it is no folder, or cannot be read. */
GPUC_INTERNAL bool gpuc_list_paths(const char *folder, gpuc_names *paths);
/* The same, but only if the folder's path is a real one, so that what removes files never follows a link. */
GPUC_INTERNAL void gpuc_list_real_folder(const char *folder, gpuc_names *paths);

#endif
