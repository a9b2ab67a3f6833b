#include "src/compile/store.h"
#include "src/os/vault.h"

#include <stdlib.h>
#include <string.h>

/* Small files count as this much, which also limits their number. */
enum { GPUC_LEAST_ENTRY_BYTES = 16 << 10, GPUC_ENTRY_NAME_SIZE = 32 };

static struct {
    gpuc_text folder; /* empty if the cache is off */
    int64_t opened;
    uint64_t limit;
    uint64_t room; /* what this process may write before it looks at the folder's size again */
} gpuc_store;

void gpuc_store_open(const gpuc_cache_desc *desc)
{
    gpuc_text_truncate(&gpuc_store.folder, 0);
    if (!desc->is_off) gpuc_os_vault_path(desc->folder, &gpuc_store.folder);
    if (!gpuc_store.opened) gpuc_store.opened = gpuc_os_calendar_nanoseconds();
    gpuc_store.limit = (uint64_t)desc->mebibytes << 20;
}

bool gpuc_store_is_on(void)
{
    return gpuc_store.folder.size > 0;
}

int64_t gpuc_store_opening_time(void)
{
    return gpuc_store.opened;
}

static gpuc_text gpuc_entry_path(gpuc_digest key)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%s/%016llx%016llx", gpuc_store.folder.data, (unsigned long long)key.high,
                     (unsigned long long)key.low);
    return path;
}

/* An entry ends with a checksum that starts from its key, so it is of no use under another name. */
bool gpuc_store_read(gpuc_digest key, gpuc_text *entry)
{
    if (!gpuc_store_is_on()) return false;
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

typedef struct {
    gpuc_text path;
    int64_t used;
    uint64_t bytes;
} gpuc_stored_file;

static int gpuc_latest_first(const void *a, const void *b)
{
    const int64_t x = ((const gpuc_stored_file *)a)->used, y = ((const gpuc_stored_file *)b)->used;
    return (x < y) - (x > y);
}

/* Removes the entries that were used longest ago, drafts of killed processes among them. */
static void gpuc_store_trim(uint64_t kept)
{
    gpuc_names names = GPUC_ZEROED;
    gpuc_os_list_folder(gpuc_store.folder.data, &names);
    gpuc_stored_file *files = GPUC_NEW(gpuc_stored_file, names.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (strspn(name, "0123456789abcdef") != GPUC_ENTRY_NAME_SIZE && !gpuc_ends_with(name, ".part"))
            continue;
        gpuc_stored_file *file = &files[count++];
        gpuc_text_printf(&file->path, "%s/%s", gpuc_store.folder.data, name);
        const gpuc_file_stamp stamp = gpuc_os_stamp(file->path.data);
        file->used = stamp.written;
        file->bytes = (uint64_t)GPUC_MAX(stamp.size, (int64_t)GPUC_LEAST_ENTRY_BYTES);
    }
    qsort(files, count, sizeof *files, gpuc_latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += files[i].bytes;
        if (total > kept) gpuc_os_remove_file(files[i].path.data);
        gpuc_text_free(&files[i].path);
    }
    free(files);
    gpuc_names_free(&names);
}

bool gpuc_store_write(gpuc_digest key, gpuc_text *entry)
{
    gpuc_digest checksum = key;
    gpuc_digest_add(&checksum, entry->data, entry->size);
    gpuc_text_append(entry, &checksum, sizeof checksum);
    const uint64_t bytes = GPUC_MAX(entry->size, (size_t)GPUC_LEAST_ENTRY_BYTES);
    bool kept =
        gpuc_store_is_on() && bytes <= gpuc_store.limit / 2 && gpuc_os_make_vault(gpuc_store.folder.data);
    if (kept) {
        if (bytes > gpuc_store.room) {
            gpuc_store.room = GPUC_MAX(bytes, gpuc_store.limit / 16);
            gpuc_store_trim(gpuc_store.limit - gpuc_store.room);
        }
        gpuc_store.room -= bytes;
        gpuc_text path = gpuc_entry_path(key);
        kept = gpuc_os_replace_file(path.data, entry);
        gpuc_text_free(&path);
    }
    gpuc_text_free(entry);
    return kept;
}
