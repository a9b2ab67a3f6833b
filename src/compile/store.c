#include "src/compile/store.h"
#include "src/compile/inventory.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/os/cache_dir.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A smaller file counts as GPUC_LEAST_ENTRY_BYTES, which also limits the number of files. */
enum { GPUC_LEAST_ENTRY_BYTES = 16 << 10, GPUC_ENTRY_NAME_SIZE = 32, GPUC_DISK_BLOCK = 4096 };

/* The drivers' folder is trimmed once the lock file is this long. Each process appends one byte to that file,
 * and each compile all of these. */
static const char gpuc_due_for_trim[] = "++++++++++++++++++++++++++++++++";

/* PoCL compiles a copy of the source here. It lies deep, so that its #include "../a.h" finds nothing. */
#define GPUC_DRIVER_FOLDER "/drivers/_/_/_/_/_/_/_/_"

static struct {
    gpuc_text folder; /* empty if the cache is off */
    int64_t opened;
    uint64_t limit;
    uint64_t room; /* what this process may write before it looks at the folder's size again */
    gpuc_text drivers;
    gpuc_text lock_file; /* a process that uses `drivers` shares its lock */
    intptr_t lock;
    bool was_restored;
} gpuc_store;

static void gpuc_store_close(void);

void gpuc_store_open(const gpuc_cache_desc *desc)
{
    gpuc_text_truncate(&gpuc_store.folder, 0);
    gpuc_text_truncate(&gpuc_store.drivers, 0);
    gpuc_text_truncate(&gpuc_store.lock_file, 0);
    if (!desc->is_off && gpuc_os_cache_dir_path(desc->folder, &gpuc_store.folder)) {
        gpuc_text_printf(&gpuc_store.drivers, "%s" GPUC_DRIVER_FOLDER, gpuc_store.folder.data);
        gpuc_text_printf(&gpuc_store.lock_file, "%s/drivers.lock", gpuc_store.folder.data);
    }
    if (!gpuc_store.opened) {
        gpuc_store.opened = gpuc_os_calendar_nanoseconds();
        gpuc_store.lock = -1;
        atexit(gpuc_store_close);
    }
    gpuc_store.limit = (uint64_t)desc->mebibytes << 20;
}

bool gpuc_store_is_on(void)
{
    return gpuc_store.folder.size > 0;
}

void gpuc_store_examine(void)
{
    gpuc_text home = GPUC_ZEROED;
    if (!gpuc_store_is_on() || !gpuc_os_real_path(gpuc_store.folder.data, &home)) return;
    if (!gpuc_os_make_cache_dir(home.data)) {
        fprintf(stderr, "gpucheck: nothing is saved in %s, since another user may write there: %s\n",
                home.data, GPUC_OS_PICK("own it, and run chmod -R go-w on it", "delete it"));
    } else if (!gpuc_inventory_is_own(home.data) && gpuc_os_append_file(gpuc_store.lock_file.data, "+", 1)) {
        const intptr_t lock = gpuc_os_lock_file(gpuc_store.lock_file.data, true);
        gpuc_store.was_restored = lock != -1;
        if (lock != -1) gpuc_enforce_inventory(home.data);
        gpuc_os_unlock_file(lock);
    }
    gpuc_text_free(&home);
}

int64_t gpuc_store_opening_time(void)
{
    return gpuc_store.opened;
}

const char *gpuc_store_driver_folder(void)
{
    if (gpuc_store.lock == -1 && gpuc_store_is_on() && gpuc_os_make_cache_dir(gpuc_store.folder.data) &&
        gpuc_os_make_cache_dir(gpuc_store.drivers.data) &&
        gpuc_os_append_file(gpuc_store.lock_file.data, "+", 1))
        gpuc_store.lock = gpuc_os_lock_file(gpuc_store.lock_file.data, false);
    return gpuc_store_is_on() && gpuc_store.lock != -1 ? gpuc_store.drivers.data : NULL;
}

static gpuc_text gpuc_entry_path(gpuc_digest key)
{
    return gpuc_new_text("%s/%016llx%016llx", gpuc_store.folder.data, (unsigned long long)key.high,
                         (unsigned long long)key.low);
}

/* An entry ends with a checksum of its key and its contents, so a renamed one is a miss too. */
bool gpuc_store_read(gpuc_digest key, gpuc_text *entry)
{
    gpuc_text path = gpuc_entry_path(key);
    gpuc_text_truncate(entry, 0);
    bool sound =
        gpuc_os_read_own_file(path.data, (size_t)gpuc_store.limit, entry) && entry->size >= sizeof key;
    const size_t size = sound ? entry->size - sizeof key : 0;
    gpuc_digest_add(&key, entry->data, size);
    sound = sound && memcmp(entry->data + size, &key, sizeof key) == 0;
    gpuc_text_truncate(entry, sound ? size : 0);
    gpuc_text_free(&path);
    return sound;
}

/* What is kept or removed as one: an entry, or a file or folder of a driver with all that is below it. */
typedef struct {
    gpuc_names paths; /* a folder comes before what it holds */
    int64_t used;
    uint64_t bytes;
} gpuc_stored_item;

static int gpuc_latest_first(const void *a, const void *b)
{
    const int64_t x = ((const gpuc_stored_item *)a)->used, y = ((const gpuc_stored_item *)b)->used;
    return (x < y) - (x > y);
}

static void gpuc_measure_stored_item(gpuc_stored_item *item, const char *path)
{
    gpuc_add_word(&item->paths, path);
    for (size_t i = 0; i < item->paths.count; i++) {
        const gpuc_file_stamp stamp = gpuc_os_stamp(item->paths.items[i]);
        item->used = GPUC_MAX(item->used, stamp.written);
        item->bytes += ((uint64_t)stamp.size + GPUC_DISK_BLOCK - 1) / GPUC_DISK_BLOCK * GPUC_DISK_BLOCK;
        gpuc_list_real_folder(item->paths.items[i], &item->paths);
    }
    if (!item->bytes) item->used = 0; /* empty files go first: a driver may leave one for each process */
    item->bytes = GPUC_MAX(item->bytes, (uint64_t)GPUC_LEAST_ENTRY_BYTES);
}

/* An entry, or the draft of one that a killed process has left. */
static bool gpuc_is_entry_name(const char *name)
{
    return (strspn(name, "0123456789abcdef") == GPUC_ENTRY_NAME_SIZE && !name[GPUC_ENTRY_NAME_SIZE]) ||
           (gpuc_starts_with(name, ".gpucheck-") && gpuc_ends_with(name, ".part"));
}

/* Removes what was used longest ago, until at most `kept` bytes are left. */
static void gpuc_store_trim(uint64_t kept, bool with_drivers)
{
    gpuc_names paths = GPUC_ZEROED, left = GPUC_ZEROED;
    gpuc_text folder = GPUC_ZEROED;
    if (!gpuc_os_real_path(gpuc_store.folder.data, &folder)) return;
    gpuc_list_paths(folder.data, &paths);
    const size_t own_count = paths.count;
    gpuc_text_put(&folder, GPUC_DRIVER_FOLDER);
    if (with_drivers) gpuc_list_real_folder(folder.data, &paths);

    gpuc_stored_item *items = GPUC_NEW(gpuc_stored_item, paths.count + 1);
    for (size_t i = 0; i < paths.count; i++)
        if (i >= own_count || gpuc_is_entry_name(gpuc_path_name(paths.items[i])))
            gpuc_measure_stored_item(&items[i], paths.items[i]);
    qsort(items, paths.count, sizeof *items, gpuc_latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < paths.count; i++) {
        total += items[i].bytes;
        for (size_t k = items[i].paths.count; k-- > 0;)
            if (total > kept)
                gpuc_os_remove_file(items[i].paths.items[k]);
            else
                gpuc_add_word(&left, items[i].paths.items[k]);
        gpuc_names_free(&items[i].paths);
    }
    gpuc_text_truncate(&folder, folder.size - strlen(GPUC_DRIVER_FOLDER));
    if (with_drivers) gpuc_take_inventory(folder.data, &left);
    free(items);
    gpuc_names_free(&left);
    gpuc_names_free(&paths);
    gpuc_text_free(&folder);
}

/* A driver may need its files for as long as it is loaded, so they are trimmed only when no other process
 * holds the lock. */
static void gpuc_store_close(void)
{
    if (!gpuc_store_is_on()) return;
    gpuc_os_unlock_file(gpuc_store.lock);
    const char *lock_file = gpuc_store.lock_file.data;
    const bool is_due =
        gpuc_store.was_restored || gpuc_os_stamp(lock_file).size >= (int64_t)strlen(gpuc_due_for_trim);
    const intptr_t lock = is_due ? gpuc_os_lock_file(lock_file, true) : -1;
    if (lock == -1) return;
    gpuc_store_trim(gpuc_store.limit, true);
    FILE *emptied = gpuc_os_open_file(lock_file, "wb");
    if (emptied) fclose(emptied);
    gpuc_os_unlock_file(lock);
}

void gpuc_store_expect_growth(void)
{
    if (gpuc_store_is_on() && gpuc_store.lock != -1)
        gpuc_os_append_file(gpuc_store.lock_file.data, gpuc_due_for_trim, strlen(gpuc_due_for_trim));
}

bool gpuc_store_write(gpuc_digest key, gpuc_text *entry)
{
    gpuc_digest checksum = key;
    gpuc_digest_add(&checksum, entry->data, entry->size);
    gpuc_text_append(entry, &checksum, sizeof checksum);
    const uint64_t bytes = GPUC_MAX(entry->size, (size_t)GPUC_LEAST_ENTRY_BYTES);
    bool kept = bytes <= gpuc_store.limit / 2 && gpuc_os_make_cache_dir(gpuc_store.folder.data);
    if (kept) {
        if (bytes > gpuc_store.room) {
            gpuc_store.room = GPUC_MAX(bytes, gpuc_store.limit / 16);
            gpuc_store_trim(gpuc_store.limit - gpuc_store.room, false);
        }
        gpuc_store.room -= bytes;
        gpuc_text path = gpuc_entry_path(key);
        kept = gpuc_os_replace_file(path.data, entry);
        gpuc_text_free(&path);
    }
    gpuc_text_free(entry);
    return kept;
}
