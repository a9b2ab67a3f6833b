#include "backends/cuda/library.h"
#include "src/compile/options.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder)
{
    const char *file = gpuc_os_library_file(function);
    if (!file || !gpuc_os_real_path(file, folder)) return false;
    gpuc_text_truncate(folder, (size_t)(gpuc_path_name(folder->data) - folder->data));
    return true;
}

static void gpuc_cu_add_file(gpuc_names *places, const char *root, const char *folder, const char *file)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%s%s%s", root, folder, file);
    if (gpuc_os_path_kind(path.data) == GPUC_PATH_FILE) gpuc_add_word(places, path.data);
    gpuc_text_free(&path);
}

static void gpuc_cu_add_toolkit(gpuc_names *places, const char *root, const char *file)
{
    if (!root || !*root) return;
    gpuc_cu_add_file(places, root, GPUC_OS_PICK("/lib64/", "/bin/x64/"), file);
    gpuc_cu_add_file(places, root, GPUC_OS_PICK("/lib/", "/bin/"), file);
}

/* Such as /usr/local/cuda and /usr/local/cuda-12.4. */
static void gpuc_cu_add_toolkits_in(gpuc_names *places, const char *parent, const char *stem,
                                    const char *file)
{
    gpuc_names entries = GPUC_ZEROED;
    gpuc_text root = GPUC_ZEROED;
    gpuc_os_list_folder(parent, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (!gpuc_starts_with(entries.items[i], stem)) continue;
        gpuc_text_truncate(&root, 0);
        gpuc_text_printf(&root, "%s/%s", parent, entries.items[i]);
        gpuc_cu_add_toolkit(places, root.data, file);
    }
    gpuc_text_free(&root);
    gpuc_names_free(&entries);
}

void gpuc_cu_add_places(gpuc_names *places, bool hip, const char *file, gpuc_function neighbour)
{
    gpuc_text folder = GPUC_ZEROED;
    if (neighbour && gpuc_cu_library_folder(neighbour, &folder))
        gpuc_cu_add_file(places, folder.data, "", file);
    gpuc_text_free(&folder);
    gpuc_cu_add_toolkit(places, gpuc_os_variable(hip ? "HIP_PATH" : "CUDA_HOME"), file);
    gpuc_cu_add_toolkit(places, gpuc_os_variable(hip ? "ROCM_PATH" : "CUDA_PATH"), file);
    gpuc_add_word(places, file);
    gpuc_cu_add_toolkit(places, gpuc_os_variable("CONDA_PREFIX"), file);
    gpuc_cu_add_toolkits_in(places, "/usr/local", hip ? "rocm" : "cuda", file);
    gpuc_cu_add_toolkits_in(places, "/opt", hip ? "rocm" : "cuda", file);
}

void *gpuc_cu_load_library(const char *path, const char *const *names, const char *optional, void *calls,
                           size_t size, gpuc_text *tried)
{
    void *library = gpuc_os_library(path, tried);
    memcpy(calls, &names, sizeof names);
    for (size_t at = sizeof names; library && at < size; at += sizeof(gpuc_function), names++) {
        const gpuc_function function = **names ? gpuc_os_symbol(library, *names) : NULL;
        memcpy((char *)calls + at, &function, sizeof function);
        if (function || !**names || gpuc_has_word(optional, *names)) continue;
        gpuc_text_printf(tried, "%s lacks %s", path, *names);
        library = NULL;
    }
    if (!library) gpuc_text_put(tried, "\n");
    return library;
}
