#include "src/compile/inventory.h"
#include "src/base/hash.h"
#include "src/compile/paths.h"
#include "src/os/cache_dir.h"

#include <stdlib.h>
#include <string.h>

/* A list is named after the stamp of this empty file, which no copy can keep. */
#define GPUC_ANCHOR "%s/inventories/anchor"

static gpuc_text gpuc_own_inventory(const char *home)
{
    gpuc_text path = gpuc_new_text(GPUC_ANCHOR, home);
    const gpuc_file_stamp stamp = gpuc_os_stamp(path.data);
    gpuc_text_printf(&path, "-%llx-%llx", (unsigned long long)stamp.number,
                     (unsigned long long)stamp.changed);
    return path;
}

bool gpuc_inventory_is_own(const char *home)
{
    gpuc_text path = gpuc_own_inventory(home);
    const bool is_own = gpuc_os_path_kind(path.data) == GPUC_PATH_FILE;
    gpuc_text_free(&path);
    return is_own;
}

/* The folder of that name, and all that is below it. */
static gpuc_names gpuc_list_below(const char *home, const char *name)
{
    gpuc_names paths = GPUC_ZEROED;
    *GPUC_PUSH(char *, paths) = gpuc_path_in(home, name);
    for (size_t i = 0; i < paths.count; i++)
        gpuc_list_real_folder(paths.items[i], &paths);
    return paths;
}

/* A list holds one of these for each file. */
static uint64_t gpuc_inventory_mark(const char *home, const char *path)
{
    return gpuc_hash_string((uint64_t)gpuc_os_stamp(path).size, path + strlen(home));
}

void gpuc_take_inventory(const char *home, const gpuc_names *files)
{
    gpuc_names lists = gpuc_list_below(home, "inventories");
    gpuc_text marks = GPUC_ZEROED, anchor = gpuc_new_text(GPUC_ANCHOR, home);
    for (size_t i = 0; i < files->count; i++) {
        const uint64_t mark = gpuc_inventory_mark(home, files->items[i]);
        gpuc_text_append(&marks, &mark, sizeof mark);
    }
    for (size_t i = 1; i < lists.count; i++)
        gpuc_os_remove_file(lists.items[i]);
    gpuc_os_publish_file(anchor.data, "", 0);
    gpuc_text path = gpuc_own_inventory(home);
    gpuc_os_replace_file(path.data, &marks);
    gpuc_text_free(&path);
    gpuc_text_free(&anchor);
    gpuc_text_free(&marks);
    gpuc_names_free(&lists);
}

static int gpuc_compare_marks(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

void gpuc_enforce_inventory(const char *home)
{
    enum { GPUC_LARGEST_INVENTORY = 64 << 20 };
    gpuc_names lists = gpuc_list_below(home, "inventories"), files = gpuc_list_below(home, "drivers");
    gpuc_text marks = gpuc_new_text("%s", "");
    uint64_t mark = 0;
    for (size_t i = 1; i < lists.count; i++) {
        gpuc_os_read_file(lists.items[i], GPUC_LARGEST_INVENTORY, &marks);
        gpuc_text_truncate(&marks, marks.size / sizeof mark * sizeof mark);
    }
    qsort(marks.data, marks.size / sizeof mark, sizeof mark, gpuc_compare_marks);
    for (size_t i = 0; i < files.count; i++) {
        mark = gpuc_inventory_mark(home, files.items[i]);
        if (gpuc_os_path_kind(files.items[i]) == GPUC_PATH_FILE &&
            !bsearch(&mark, marks.data, marks.size / sizeof mark, sizeof mark, gpuc_compare_marks))
            gpuc_os_remove_file(files.items[i]);
    }
    gpuc_text_free(&marks);
    gpuc_names_free(&files);
    gpuc_names_free(&lists);
}
