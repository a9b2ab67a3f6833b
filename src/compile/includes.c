#include "src/compile/includes.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/os/cache_dir.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_INCLUDED_FILES = 1000, GPUC_MOST_INCLUDED_BYTES = 64 << 20 };

typedef struct {
    gpuc_digest *digest;
    gpuc_names folders;
    gpuc_names files;      /* found so far, by the paths that reached them */
    gpuc_names identities; /* the same files, by the real paths of their folders */
    bool shows_paths;      /* the code may hold those paths, so it differs from one checkout to another */
} gpuc_include_scan;

static bool gpuc_option_may_name_file(const char *word)
{
    return word[0] != '-' || word[1] == 'i' || word[1] == 'X' || gpuc_starts_with(word, "-Wp") ||
           strstr(word, "include") || strstr(word, "file") || strpbrk(word, "/\\");
}

/* False if an option other than -I may name a file. */
static bool gpuc_scan_options(gpuc_include_scan *scan, const char *options)
{
    gpuc_names words = GPUC_ZEROED;
    bool known = gpuc_parse_options(options, &words, NULL) == GPUC_OK;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        scan->shows_paths |= gpuc_starts_with(word, "-g") || strcmp(word, "-G") == 0 ||
                             strstr(word, "debug") || gpuc_ends_with(word, "info");
        if (gpuc_starts_with(word, "-I"))
            gpuc_add_word(&scan->folders, word + 2);
        else if (!gpuc_starts_with(word, "-D") && !gpuc_starts_with(word, "-U"))
            known = known && !gpuc_option_may_name_file(word);
    }
    gpuc_names_free(&words);
    return known;
}

/* A file that is linked into several folders is scanned once in each, since its own includes start there. */
static void gpuc_scan_candidate(gpuc_include_scan *scan, const char *folder, const char *name)
{
    char *path = gpuc_path_in(folder, name);
    gpuc_text identity = GPUC_ZEROED;
    const gpuc_path_kind kind = gpuc_os_path_kind(path);
    if (kind != GPUC_PATH_MISSING && kind != GPUC_PATH_FOLDER) gpuc_resolve_folder_of(path, &identity);
    const size_t index = identity.size ? gpuc_word_index(&scan->identities, identity.data) : SIZE_MAX;
    if (index == scan->identities.count) {
        gpuc_add_word(&scan->files, path);
        gpuc_add_word(&scan->identities, identity.data);
    }
    gpuc_digest_add(scan->digest, &index, sizeof index);
    gpuc_text_free(&identity);
    free(path);
}

static void gpuc_scan_folders(gpuc_include_scan *scan, const char *name)
{
    for (size_t i = 0; i < scan->folders.count; i++)
        gpuc_scan_candidate(scan, scan->folders.items[i], name);
}

/* Drivers take further options from variables, and clang reads CPATH and the like. The paths in such options
 * are scanned, where the user's would turn the cache off, since many shells have some in CFLAGS. */
static void gpuc_scan_environment(gpuc_include_scan *scan)
{
    gpuc_names paths = GPUC_ZEROED;
    for (char *const *entry = gpuc_os_environment(); *entry; entry++) {
        const char *value = strchr(*entry, '=');
        if (!value++) continue;
        if (strstr(value, "-I") || strstr(value, "-i")) gpuc_list_named_paths(value, &paths);
        if (gpuc_starts_with(*entry, "CPATH=") || strstr(*entry, "INCLUDE_PATH="))
            gpuc_split_search_path(value, &scan->folders);
    }
    for (size_t i = 0; i < paths.count; i++)
        gpuc_add_word(&scan->folders, paths.items[i]);
    gpuc_split_options(". /usr/local/include /usr/include", &scan->folders);
    for (size_t i = 0; i < paths.count; i++)
        gpuc_scan_folders(scan, paths.items[i]);
    gpuc_names_free(&paths);
}

/* `at` follows the directive's word. False if a macro gives the name. A name that is found nowhere is the
 * compiler's own, or is never used. */
static bool gpuc_scan_name(gpuc_include_scan *scan, const char *at, const char *own_folder)
{
    gpuc_skip_prefix(&at, "_next");
    at += strspn(at, " \t(");
    if (*at != '"' && *at != '<') return false;
    char *name = gpuc_copy_bytes(at + 1, strcspn(at + 1, *at == '"' ? "\"\r\n" : ">\r\n"));
    if (own_folder) gpuc_scan_candidate(scan, own_folder, name);
    gpuc_scan_folders(scan, name);
    free(name);
    return scan->files.count <= GPUC_MOST_INCLUDED_FILES;
}

bool gpuc_may_start_line(const char *text, const char *at)
{
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == text || at[-1] <= ' ' || at[-1] > '~' || (at - text >= 2 && gpuc_starts_with(at - 2, "*/"));
}

/* Whether the word follows __has_, a # in any spelling, or the end of a comment that a # may precede. */
static bool gpuc_may_be_directive(const char *text, const char *word)
{
    if (word - text >= 6 && gpuc_starts_with(word - 6, "__has_")) return true;
    while (word > text && strchr(" \t\f\v", word[-1]))
        word--;
    if (word > text && word[-1] == '#') return gpuc_may_start_line(text, word - 1);
    return word - text >= 2 && (gpuc_starts_with(word - 2, "%:") || gpuc_starts_with(word - 2, "?=") ||
                                gpuc_starts_with(word - 2, "*/"));
}

/* Copies the code as a compiler reads it: a final backslash joins two lines, and a NUL is a space. */
static char *gpuc_spliced_copy(const char *code, size_t size)
{
    char *text = gpuc_copy_bytes(code, size), *to = text;
    for (char *zero = text; (zero += strlen(zero)) < text + size;)
        *zero = ' ';
    for (const char *from = text;;) {
        const size_t plain = strcspn(from, "\\");
        memmove(to, from, plain);
        to += plain;
        from += plain;
        if (!*from) break;
        const char *end = from + 1 + strspn(from + 1, " \t\f\v");
        if (*end == '\r' || *end == '\n')
            from = end + 1 + (end[1] != end[0] && (end[1] == '\r' || end[1] == '\n'));
        else
            *to++ = *from++;
    }
    *to = '\0';
    return text;
}

/* False if the text may depend on something that cannot be scanned. `path` may be NULL. */
static bool gpuc_scan_text(gpuc_include_scan *scan, const char *code, size_t size, const char *path)
{
    static const char *const unknowable[] = {"__TIME", "__DATE__", "?\?/", ".incbin", ".include"};
    static const char *const directives[] = {"include", "import", "embed"};
    char *text = gpuc_spliced_copy(code, size), *folder = path ? gpuc_path_folder(path) : NULL;
    bool followed = true;
    scan->shows_paths |= strstr(text, "_FILE") || strstr(text, "assert");
    for (size_t i = 0; i < GPUC_COUNT_OF(unknowable); i++)
        followed = followed && !strstr(text, unknowable[i]);
    for (size_t i = 0; i < GPUC_COUNT_OF(directives); i++)
        for (const char *at = text; followed && (at = strstr(at, directives[i])) != NULL; at++)
            if (gpuc_may_be_directive(text, at))
                followed = gpuc_scan_name(scan, at + strlen(directives[i]), folder);
    free(folder);
    free(text);
    return followed;
}

bool gpuc_digest_includes(gpuc_digest *digest, const gpuc_program_desc *desc)
{
    gpuc_include_scan scan = GPUC_ZEROED;
    gpuc_text text = GPUC_ZEROED;
    scan.digest = digest;
    /* The symbols of unnamed namespaces are made from the source's path. */
    scan.shows_paths = desc->language == GPUC_CUDA_CPP;
    if (desc->folder) gpuc_add_word(&scan.folders, desc->folder);
    bool followed = gpuc_scan_options(&scan, desc->options);
    gpuc_scan_environment(&scan);
    followed = followed && gpuc_scan_text(&scan, desc->options, strlen(desc->options), NULL);
    if (desc->language == GPUC_OPENCL_C || desc->language == GPUC_CUDA_CPP)
        followed = followed && gpuc_scan_text(&scan, desc->code, desc->size, NULL);
    for (size_t i = 0, room = GPUC_MOST_INCLUDED_BYTES; followed && i < scan.files.count;
         i++, room -= text.size) {
        const char *path = scan.files.items[i];
        gpuc_text_truncate(&text, 0);
        followed = gpuc_os_path_kind(path) == GPUC_PATH_FILE && gpuc_os_read_file(path, room, &text) &&
                   gpuc_scan_text(&scan, gpuc_text_string(&text), text.size, path);
        gpuc_digest_add(digest, text.data, text.size);
    }
    if (desc->folder) gpuc_digest_put(digest, scan.shows_paths ? desc->folder : "");
    for (size_t i = 0; scan.shows_paths && i < scan.files.count; i++)
        gpuc_digest_put(digest, scan.identities.items[i]);
    gpuc_text_free(&text);
    gpuc_names_free(&scan.folders);
    gpuc_names_free(&scan.files);
    gpuc_names_free(&scan.identities);
    return followed;
}
