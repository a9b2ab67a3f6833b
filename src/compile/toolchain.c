#include "src/compile/toolchain.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/compile/store.h"
#include "src/os/cache_dir.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_TREE_FILES = 20000 };

typedef struct {
    char *path;
    gpuc_digest state;
    bool is_known;  /* `state` is set */
    bool is_recent; /* it may have changed since this process began */
    bool is_used;   /* by this process, and not only named in an entry */
} gpuc_tool_place;

/* A process examines each place once, since it goes on using the libraries that it has loaded. */
static GPUC_LIST(gpuc_tool_place) gpuc_tool_places;

static gpuc_tool_place *gpuc_tool_place_at(const char *path)
{
    for (size_t i = 0; i < gpuc_tool_places.count; i++)
        if (strcmp(gpuc_tool_places.items[i].path, path) == 0) return &gpuc_tool_places.items[i];
    gpuc_tool_place *place = GPUC_PUSH(gpuc_tool_place, gpuc_tool_places);
    place->path = gpuc_copy_string(path);
    return place;
}

static bool gpuc_may_be_of_toolchain(const char *name)
{
    const char *ending = strrchr(name, '.');
    return strstr(name, ".so.") || (ending && gpuc_has_word(".so .dll .DLL .bc .rtl .pch .h .hpp", ending)) ||
           gpuc_starts_with(name, "clang") || gpuc_starts_with(name, "llvm-spirv") ||
           gpuc_has_word("ld ld.bfd ld.gold ld.lld lld ptxas nvcc hipcc", name);
}

static void gpuc_stamp_tool(gpuc_tool_place *place, const char *path)
{
    const gpuc_file_stamp stamp = gpuc_os_stamp(path);
    gpuc_digest file = GPUC_ZEROED;
    gpuc_digest_put(&file, gpuc_path_name(path));
    gpuc_digest_add(&file, &stamp, sizeof stamp);
    gpuc_digest_join(&place->state, file);
    /* Files get their times from a coarser clock, on some file systems in whole seconds. */
    const int64_t slack = stamp.changed % 1000000000 ? 20000000 : 2000000000;
    place->is_recent |= stamp.changed + slack >= gpuc_store_opening_time();
}

static gpuc_digest gpuc_tool_place_state(gpuc_tool_place *place)
{
    if (place->is_known) return place->state;
    place->is_known = true;
    const bool is_tree = gpuc_ends_with(place->path, GPUC_WHOLE_TREE);
    gpuc_names paths = GPUC_ZEROED;
    *GPUC_PUSH(char *, paths) =
        gpuc_copy_bytes(place->path, strlen(place->path) - (is_tree ? strlen(GPUC_WHOLE_TREE) : 0));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (is_tree && paths.count >= GPUC_MOST_TREE_FILES) {
            place->is_recent = true; /* as in a loop of links; then nothing is cached */
        } else if (is_tree || i == 0) {
            if (!gpuc_list_paths(path, &paths)) gpuc_stamp_tool(place, path);
        } else if (gpuc_may_be_of_toolchain(gpuc_path_name(path))) {
            gpuc_stamp_tool(place, path);
        }
    }
    gpuc_names_free(&paths);
    return place->state;
}

void gpuc_toolchain_add(const char *file, const char *relative)
{
    gpuc_text path = GPUC_ZEROED;
    if (file && gpuc_os_real_path(file, &path)) {
        gpuc_text_truncate(&path, (size_t)(gpuc_path_name(path.data) - path.data));
        gpuc_text_put(&path, relative);
        gpuc_tool_place_at(path.data)->is_used = true;
    }
    gpuc_text_free(&path);
}

/* A CPU driver may load a kernel as a library, such as scale/64-1-1/scale.so. That is output, not a tool. */
static bool gpuc_is_compiled_kernel(const char *file)
{
    const char *name = gpuc_path_name(file), *group = name - 1;
    while (group > file && group[-1] != '/')
        group--;
    gpuc_text end = gpuc_new_text("/%.*s/%s", (int)strcspn(name, "."), name, group);
    const bool is_kernel = GPUC_IS_DIGIT(*group) && gpuc_ends_with(file, end.data);
    gpuc_text_free(&end);
    return is_kernel;
}

/* Adds the folder of each loaded library, once. A library with an unusual name is added itself, since its
 * folder's state leaves it out. */
static void gpuc_list_library_places(gpuc_names *places)
{
    gpuc_names files = GPUC_ZEROED;
    gpuc_os_list_libraries(&files);
    for (size_t i = 0; i < files.count; i++) {
        char *place = files.items[i];
        if (gpuc_is_compiled_kernel(place)) continue;
        const char *name = gpuc_path_name(place);
        if (gpuc_may_be_of_toolchain(name)) place[name - place] = '\0';
        if (!gpuc_is_listed(places, place)) gpuc_add_word(places, place);
    }
    gpuc_names_free(&files);
}

void gpuc_toolchain_name(gpuc_digest *digest)
{
    gpuc_names places = GPUC_ZEROED;
    gpuc_list_library_places(&places);
    for (size_t i = 0; i < places.count; i++)
        gpuc_digest_put(digest, places.items[i]);
    gpuc_names_free(&places);
}

/* A description has the path, a NUL and the state of each place, and ends with an empty path. */
bool gpuc_toolchain_describe(gpuc_text *description)
{
    static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH"};
    gpuc_names folders = GPUC_ZEROED;
    gpuc_list_library_places(&folders);
    gpuc_add_word(&folders, "/etc/ld.so.cache");
    for (size_t i = 0; i < GPUC_COUNT_OF(variables); i++) {
        const char *list = gpuc_os_variable(variables[i]);
        if (list) gpuc_split_search_path(list, &folders);
    }
    for (size_t i = 0; i < folders.count; i++)
        gpuc_tool_place_at(folders.items[i])->is_used = true;
    gpuc_names_free(&folders);

    for (size_t i = 0; i < gpuc_tool_places.count; i++) {
        gpuc_tool_place *place = &gpuc_tool_places.items[i];
        if (!place->is_used) continue;
        const gpuc_digest state = gpuc_tool_place_state(place);
        if (place->is_recent) return false;
        gpuc_text_append(description, place->path, strlen(place->path) + 1);
        gpuc_text_append(description, &state, sizeof state);
    }
    gpuc_text_append(description, "", 1);
    return true;
}

size_t gpuc_toolchain_check(const char *text)
{
    const char *at = text;
    while (*at) {
        const gpuc_digest state = gpuc_tool_place_state(gpuc_tool_place_at(at));
        at += strlen(at) + 1;
        if (memcmp(at, &state, sizeof state) != 0) return 0;
        at += sizeof state;
    }
    return (size_t)(at + 1 - text);
}

static void (*gpuc_slow_compile_watcher)(bool has_begun);

void gpuc_watch_slow_compiles(void (*watcher)(bool has_begun))
{
    gpuc_slow_compile_watcher = watcher;
}

void gpuc_note_slow_compile(bool has_begun)
{
    if (gpuc_slow_compile_watcher) gpuc_slow_compile_watcher(has_begun);
}
