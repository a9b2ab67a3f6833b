#include "src/compile/paths.h"

#include <stdlib.h>
#include <string.h>

char *gpuc_path_in(const char *folder, const char *name)
{
    return gpuc_path_is_absolute(name) ? gpuc_copy_string(name) : gpuc_new_text("%s/%s", folder, name).data;
}

char *gpuc_path_folder(const char *path)
{
    const size_t size = (size_t)(gpuc_path_name(path) - path);
    return size ? gpuc_copy_bytes(path, size) : gpuc_copy_string(".");
}

bool gpuc_list_paths(const char *folder, gpuc_names *paths)
{
    gpuc_names names = GPUC_ZEROED;
    const bool is_listed = gpuc_os_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        *GPUC_PUSH(char *, *paths) = gpuc_new_text("%s/%s", folder, names.items[i]).data;
    gpuc_names_free(&names);
    return is_listed;
}

void gpuc_list_real_folder(const char *folder, gpuc_names *paths)
{
    gpuc_text real = GPUC_ZEROED;
    if (gpuc_os_path_kind(folder) == GPUC_PATH_FOLDER && gpuc_os_real_path(folder, &real) &&
        strcmp(real.data, folder) == 0)
        gpuc_list_paths(folder, paths);
    gpuc_text_free(&real);
}

bool gpuc_resolve_folder_of(const char *path, gpuc_text *resolved)
{
    char *folder = gpuc_path_folder(path);
    const bool exists = gpuc_os_real_path(folder, resolved);
    if (exists) gpuc_text_printf(resolved, "/%s", gpuc_path_name(path));
    free(folder);
    return exists;
}
