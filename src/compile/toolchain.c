#include "src/compile/toolchain.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/compile/store.h"
#include "src/os/cache_dir.h"
#include "src/os/system.h"
#include "src/os/vectors.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_TREE_FILES = 20000, GPUC_MOST_REMEMBERED = 2048 };
enum { GPUC_PIECE_BYTES = 64 << 10, GPUC_PIECE_LANES = 32, GPUC_ELF_NOTE_BYTES = 4096 };

/* Reading the tools takes too long for every run. So the store has a list of pairs of digests: one of some
 * files' stamps, and one of what those files held. A process reads it once, and adds what it learns. */
static struct {
    gpuc_text pairs;
    size_t stored_size; /* the rest is new */
} gpuc_tool_memory;

static gpuc_digest gpuc_tool_memory_key(void)
{
    gpuc_digest key = GPUC_ZEROED;
    gpuc_digest_put(&key, GPUC_CODE_SUM);
    return key;
}

static bool gpuc_recall_contents(gpuc_digest stamps, gpuc_digest *contents)
{
    gpuc_text *pairs = &gpuc_tool_memory.pairs;
    if (!pairs->size && gpuc_store_read(gpuc_tool_memory_key(), pairs))
        gpuc_tool_memory.stored_size = pairs->size;
    for (size_t end = pairs->size; end; end -= 2 * sizeof stamps) {
        if (memcmp(pairs->data + end - 2 * sizeof stamps, &stamps, sizeof stamps) != 0) continue;
        memcpy(contents, pairs->data + end - sizeof stamps, sizeof stamps);
        return true;
    }
    return false;
}

static void gpuc_remember_contents(gpuc_digest stamps, gpuc_digest contents)
{
    const gpuc_digest pair[] = {stamps, contents};
    gpuc_text_append(&gpuc_tool_memory.pairs, pair, sizeof pair);
}

/* Keeps the latest of what other processes have stored meanwhile. */
static void gpuc_store_tool_memory(void)
{
    const gpuc_text *pairs = &gpuc_tool_memory.pairs;
    const size_t known = gpuc_tool_memory.stored_size;
    if (pairs->size == known) return;
    gpuc_text all = GPUC_ZEROED, latest = GPUC_ZEROED;
    gpuc_store_read(gpuc_tool_memory_key(), &all);
    gpuc_text_append(&all, pairs->data + known, pairs->size - known);
    const size_t size = GPUC_MIN(all.size, 2 * sizeof(gpuc_digest) * GPUC_MOST_REMEMBERED);
    gpuc_text_append(&latest, all.data + all.size - size, size);
    gpuc_store_write(gpuc_tool_memory_key(), &latest);
    gpuc_text_free(&all);
    gpuc_tool_memory.stored_size = pairs->size;
}

/* Many times as fast as gpuc_digest_add, since the lanes do not wait for each other. */
GPUC_BEGIN_OPTIMISED
static void gpuc_fold_piece(uint64_t *lanes, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = lanes[i % GPUC_PIECE_LANES] + words[i] + GPUC_MIX_STEP;
        GPUC_STIR(bits);
        lanes[i % GPUC_PIECE_LANES] = bits;
    }
}
GPUC_END_OPTIMISED

/* A build id is the linker's hash of its output. It lies in a note of type 3, after the program headers. */
static bool gpuc_has_build_id(const char *start, size_t size)
{
    if (size < GPUC_ELF_NOTE_BYTES || memcmp(start, "\177ELF", 4) != 0) return false;
    for (size_t at = 0; at < GPUC_ELF_NOTE_BYTES; at += 4)
        if (memcmp(start + at, "\3\0\0\0GNU", 8) == 0) return true;
    return false;
}

/* The digest of a file's bytes. Unless `whole`, the first piece is enough if it has a build id. `stamps`
 * stands in for a file that cannot be read. */
static gpuc_digest gpuc_read_tool(const char *path, bool whole, gpuc_digest stamps)
{
    uint64_t lanes[GPUC_PIECE_LANES] = {0};
    gpuc_digest contents = GPUC_ZEROED;
    FILE *file = gpuc_os_open_file(path, "rb");
    if (!file) return stamps;
    char *piece = GPUC_NEW(char, GPUC_PIECE_BYTES);
    size_t size = gpuc_os_read_bytes(file, piece, GPUC_PIECE_BYTES);
    const bool goes_on = size == GPUC_PIECE_BYTES && (whole || !gpuc_has_build_id(piece, size));
    /* Several links may lead to one large library. */
    if (!goes_on || !gpuc_recall_contents(stamps, &contents)) {
        for (; size; size = goes_on ? gpuc_os_read_bytes(file, piece, GPUC_PIECE_BYTES) : 0)
            gpuc_fold_piece(lanes, (const uint64_t *)(void *)piece, (size + 7) / 8);
        gpuc_digest_add(&contents, lanes, sizeof lanes);
        if (ferror(file)) contents = stamps;
        if (goes_on) gpuc_remember_contents(stamps, contents);
    }
    fclose(file);
    free(piece);
    return contents;
}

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

/* Stamps tell files apart only on one machine: some images give all their files fixed times and inodes. */
static gpuc_digest gpuc_stamp_tool(gpuc_tool_place *place, const char *path, gpuc_file_stamp *stamp)
{
    const char *host = gpuc_os_variable("HOSTNAME");
    gpuc_digest stamps = GPUC_ZEROED;
    *stamp = gpuc_os_stamp(path);
    gpuc_digest_put(&stamps, host ? host : "");
    gpuc_digest_add(&stamps, stamp, sizeof *stamp);
    /* Files get their times from a coarser clock, on some file systems in whole seconds. */
    const int64_t slack = stamp->changed % 1000000000 ? 20000000 : 2000000000;
    place->is_recent |= stamp->changed + slack >= gpuc_store_opening_time();
    return stamps;
}

/* What a copy of the file would share with it. The real path counts, since a tool finds its parts by that. */
static gpuc_digest gpuc_identify_tool(const char *path, bool whole, gpuc_digest stamps, gpuc_file_stamp stamp)
{
    gpuc_digest identity = GPUC_ZEROED;
    gpuc_text real = GPUC_ZEROED;
    if (gpuc_os_path_kind(path) == GPUC_PATH_FILE) {
        identity = gpuc_read_tool(path, whole, stamps);
        gpuc_digest_add(&identity, &stamp.size, sizeof stamp.size);
        gpuc_digest_add(&identity, &stamp.is_program, sizeof stamp.is_program);
    }
    gpuc_os_real_path(path, &real);
    gpuc_digest_put(&identity, gpuc_text_string(&real));
    gpuc_text_free(&real);
    return identity;
}

/* A digest of the place's files, by their stamps or by their contents. */
static gpuc_digest gpuc_survey_place(gpuc_tool_place *place, bool by_contents)
{
    const bool is_tree = gpuc_ends_with(place->path, GPUC_WHOLE_TREE);
    gpuc_digest all = GPUC_ZEROED;
    gpuc_names paths = GPUC_ZEROED;
    *GPUC_PUSH(char *, paths) =
        gpuc_copy_bytes(place->path, strlen(place->path) - (is_tree ? strlen(GPUC_WHOLE_TREE) : 0));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (is_tree && paths.count >= GPUC_MOST_TREE_FILES) {
            place->is_recent = true; /* as in a loop of links; then nothing is cached */
            break;
        }
        if (is_tree || i == 0 ? gpuc_list_paths(path, &paths)
                              : !gpuc_may_be_of_toolchain(gpuc_path_name(path)))
            continue;
        gpuc_file_stamp stamp;
        gpuc_digest file = gpuc_stamp_tool(place, path, &stamp);
        if (by_contents) file = gpuc_identify_tool(path, i == 0, file, stamp);
        gpuc_digest_put(&file, gpuc_path_name(path));
        gpuc_digest_join(&all, file);
    }
    gpuc_names_free(&paths);
    gpuc_digest_put(&all, place->path);
    return all;
}

static gpuc_digest gpuc_tool_place_state(gpuc_tool_place *place)
{
    if (place->is_known) return place->state;
    place->is_known = true;
    const gpuc_digest stamps = place->state = gpuc_survey_place(place, false);
    /* Windows has gigabytes of libraries in one folder, and none has a build id. */
    if (GPUC_OS_PICK(false, true) || gpuc_recall_contents(stamps, &place->state)) return place->state;
    const size_t known = gpuc_tool_memory.pairs.size;
    place->state = gpuc_survey_place(place, true);
    gpuc_remember_contents(stamps, place->state);
    /* A file that has just changed can do so again and keep its stamp. */
    place->is_recent |= !gpuc_digest_equal(gpuc_survey_place(place, false), stamps);
    if (place->is_recent)
        gpuc_text_truncate(&gpuc_tool_memory.pairs, GPUC_MAX(known, gpuc_tool_memory.stored_size));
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

/* Adds the folder of each loaded library, once, and with `themselves` the libraries too, of which every byte
 * then counts. One with an unusual name stands in place of its folder, whose state leaves it out. */
static void gpuc_list_library_places(gpuc_names *places, bool themselves)
{
    gpuc_names files = GPUC_ZEROED;
    gpuc_os_list_libraries(&files);
    for (size_t i = 0; i < files.count; i++) {
        char *place = files.items[i];
        if (gpuc_is_compiled_kernel(place)) continue;
        if (themselves) gpuc_add_word(places, place);
        const char *name = gpuc_path_name(place);
        if (gpuc_may_be_of_toolchain(name)) place[name - place] = '\0';
        if (!gpuc_is_listed(places, place)) gpuc_add_word(places, place);
    }
    gpuc_names_free(&files);
}

void gpuc_toolchain_name(gpuc_digest *digest)
{
    gpuc_names places = GPUC_ZEROED;
    gpuc_list_library_places(&places, false);
    for (size_t i = 0; i < places.count; i++)
        gpuc_digest_put(digest, places.items[i]);
    gpuc_names_free(&places);
}

/* A description has the path, a NUL and the state of each place, and ends with an empty path. */
bool gpuc_toolchain_describe(gpuc_text *description)
{
    static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH"};
    gpuc_names folders = GPUC_ZEROED;
    gpuc_list_library_places(&folders, true);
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
    gpuc_store_tool_memory();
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
    gpuc_store_tool_memory();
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
