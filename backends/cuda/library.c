#include "backends/cuda/library.h"
#include "backends/cuda/api.h"
#include "backends/library.h"
#include "src/base/log.h"
#include "src/compile/options.h"
#include "src/os/cache_dir.h"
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

size_t gpuc_cu_list_toolkits(const gpuc_cu_toolkit *toolkit, gpuc_names *roots)
{
    static const char *const parents[] = {"/usr/local", "/opt"};
    for (size_t i = 0; i < GPUC_COUNT_OF(toolkit->variables); i++) {
        const char *root = gpuc_os_variable(toolkit->variables[i]);
        if (root && *root) gpuc_add_word(roots, root);
    }
    const size_t named = roots->count;
    for (size_t i = 0; i < GPUC_COUNT_OF(parents); i++) {
        gpuc_names entries = GPUC_ZEROED;
        gpuc_os_list_folder(parents[i], &entries);
        for (size_t k = 0; k < entries.count; k++)
            if (gpuc_starts_with(entries.items[k], toolkit->stem))
                *GPUC_PUSH(char *, *roots) = gpuc_new_text("%s/%s", parents[i], entries.items[k]).data;
        gpuc_names_free(&entries);
    }
    return named;
}

void gpuc_cu_add_loaded(gpuc_cu_search *search, const char *stem)
{
    gpuc_names loaded = GPUC_ZEROED;
    gpuc_os_list_libraries(&loaded);
    for (size_t i = 0; i < loaded.count; i++)
        if (gpuc_starts_with(gpuc_path_name(loaded.items[i]), stem))
            gpuc_add_word(&search->places, loaded.items[i]);
    gpuc_names_free(&loaded);
}

static void gpuc_cu_add_file(gpuc_cu_search *search, const char *root, const char *folder, const char *file)
{
    gpuc_text path = gpuc_new_text("%s%s%s", root, folder, file);
    if (gpuc_os_path_kind(path.data) == GPUC_PATH_FILE) gpuc_add_word(&search->places, path.data);
    gpuc_text_free(&path);
}

static void gpuc_cu_add_toolkit(gpuc_cu_search *search, const char *root, const char *file)
{
    gpuc_cu_add_file(search, root, GPUC_OS_PICK("/lib64/", "/bin/x64/"), file);
    gpuc_cu_add_file(search, root, GPUC_OS_PICK("/lib/", "/bin/"), file);
}

void gpuc_cu_add_places(gpuc_cu_search *search, const gpuc_cu_toolkit *toolkit, gpuc_text *files,
                        gpuc_function neighbour)
{
    gpuc_names names = GPUC_ZEROED, roots = GPUC_ZEROED;
    gpuc_text folder = GPUC_ZEROED;
    gpuc_split_options(gpuc_text_string(files), &names);
    if (neighbour && gpuc_cu_library_folder(neighbour, &folder))
        for (size_t i = 0; i < names.count; i++)
            gpuc_cu_add_file(search, folder.data, "", names.items[i]);
    const size_t named = gpuc_cu_list_toolkits(toolkit, &roots);
    for (size_t k = 0; k < named; k++)
        for (size_t i = 0; i < names.count; i++)
            gpuc_cu_add_toolkit(search, roots.items[k], names.items[i]);
    search->named = search->places.count;
    /* Among the other places, a later version wins wherever it lies. */
    for (size_t i = 0; i < names.count; i++) {
        gpuc_add_word(&search->places, names.items[i]);
        for (size_t k = named; k < roots.count; k++)
            gpuc_cu_add_toolkit(search, roots.items[k], names.items[i]);
    }
    gpuc_text_free(files);
    gpuc_text_free(&folder);
    gpuc_names_free(&names);
    gpuc_names_free(&roots);
}

/* Returns the name of the first required function that the library lacks, or NULL. */
static const char *gpuc_cu_find_functions(void *library, const char *const *names, void *calls, size_t size)
{
    memcpy(calls, &names, sizeof names);
    for (size_t at = sizeof names; at < size; at += sizeof(gpuc_function), names++) {
        const gpuc_function function = **names ? gpuc_os_symbol(library, *names) : NULL;
        memcpy((char *)calls + at, &function, sizeof function);
        if (!function && **names && !gpuc_has_word(GPUC_CU_OPTIONAL_CALLS, *names)) return *names;
    }
    return NULL;
}

gpuc_status gpuc_cu_load_next(gpuc_cu_search *search, const char *const *names, void *calls, size_t size)
{
    gpuc_status status = GPUC_ABSENT;
    while (status == GPUC_ABSENT && search->next < search->places.count) {
        const char *place = search->places.items[search->next++];
        gpuc_text_log why = gpuc_new_text_log();
        status = gpuc_load_library(place, &search->library, &why.log);
        if (status == GPUC_BROKEN) gpuc_text_put(&search->tried, why.text.data);
        gpuc_text_free(&why.text);
        const char *lacking = status ? NULL : gpuc_cu_find_functions(search->library, names, calls, size);
        if (!lacking) continue;
        gpuc_text_printf(&search->tried, "%s lacks %s\n", place, lacking);
        status = GPUC_ABSENT;
    }
    return status;
}

void gpuc_cu_end_search(gpuc_cu_search *search)
{
    gpuc_names_free(&search->places);
    gpuc_text_free(&search->tried);
}
