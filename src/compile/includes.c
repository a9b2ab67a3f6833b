#include "src/compile/includes.h"
#include "src/compile/options.h"
#include "src/os/cache_dir.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_INCLUDED_FILES = 1000, GPUC_MOST_INCLUDED_BYTES = 64 << 20 };

typedef struct {
    gpuc_digest *digest;
    gpuc_names folders;
    bool is_known;
    gpuc_names files;      /* found so far, as they were reached; each is read in its turn */
    gpuc_names identities; /* of those files */
} gpuc_include_scan;

static bool gpuc_option_may_name_file(const char *word)
{
    return word[0] != '-' || word[1] == 'i' || word[1] == 'X' || gpuc_starts_with(word, "-Wp") ||
           strstr(word, "include") || strstr(word, "file") || strpbrk(word, "/\\");
}

/* Returns whether -I is all that names files. */
static bool gpuc_scan_options(gpuc_include_scan *scan, const char *options)
{
    gpuc_names words = GPUC_ZEROED;
    bool known = gpuc_split_options(options, &words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] != '-' || !word[1] || !strchr("DUI", word[1])) {
            known = known && !gpuc_option_may_name_file(word);
            continue;
        }
        const char *value = word[2] || i + 1 == words.count ? word + 2 : words.items[++i];
        if (word[1] == 'I') gpuc_add_word(&scan->folders, value);
    }
    gpuc_names_free(&words);
    return known;
}

/* A file is met once for each folder that it really lies in, since its own includes start from there. */
static void gpuc_scan_candidate(gpuc_include_scan *scan, const char *folder, size_t folder_size,
                                const char *name)
{
    gpuc_text path = GPUC_ZEROED, identity = GPUC_ZEROED;
    if (!gpuc_path_is_absolute(name)) gpuc_text_printf(&path, "%.*s/", (int)folder_size, folder);
    gpuc_text_put(&path, name);
    const gpuc_path_kind kind = gpuc_os_path_kind(path.data);
    bool is_new = kind != GPUC_PATH_MISSING && kind != GPUC_PATH_FOLDER;
    if (is_new) {
        char *parent = gpuc_copy_bytes(path.data, (size_t)(gpuc_path_name(path.data) - path.data));
        gpuc_os_real_path(parent, &identity);
        gpuc_text_printf(&identity, "/%s", gpuc_path_name(path.data));
        free(parent);
    }
    for (size_t i = 0; is_new && i < scan->identities.count; i++)
        is_new = strcmp(scan->identities.items[i], identity.data) != 0;
    if (is_new) {
        gpuc_add_word(&scan->files, path.data);
        gpuc_add_word(&scan->identities, identity.data);
    }
    gpuc_digest_put(scan->digest, gpuc_text_string(&identity));
    gpuc_text_free(&path);
    gpuc_text_free(&identity);
}

static void gpuc_scan_folders(gpuc_include_scan *scan, const char *name)
{
    for (size_t i = 0; i < scan->folders.count; i++)
        gpuc_scan_candidate(scan, scan->folders.items[i], strlen(scan->folders.items[i]), name);
}

/* Drivers take further options from variables, and clang reads CPATH and the like. Such options are followed,
 * not given up on, since many shells have some in CFLAGS. */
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

/* `at` follows the directive's word. A name that is found nowhere is the compiler's own, or is never used. */
static bool gpuc_scan_name(gpuc_include_scan *scan, const char *at, const char *includer)
{
    if (gpuc_starts_with(at, "_next")) at += strlen("_next");
    at += strspn(at, " \t(");
    if (*at != '"' && *at != '<') return false;
    char *name = gpuc_copy_bytes(at + 1, strcspn(at + 1, *at == '"' ? "\"\r\n" : ">\r\n"));
    if (includer)
        gpuc_scan_candidate(scan, includer, (size_t)(gpuc_path_name(includer) - includer - 1), name);
    gpuc_scan_folders(scan, name);
    free(name);
    return scan->files.count <= GPUC_MOST_INCLUDED_FILES;
}

/* After #, its digraph or its trigraph, or the end of a comment that one of these may precede. */
static bool gpuc_may_be_directive(const char *text, const char *word)
{
    if (word - text >= 6 && gpuc_starts_with(word - 6, "__has_")) return true;
    while (word > text && strchr(" \t\f\v", word[-1]))
        word--;
    if (word > text && word[-1] == '#') return true;
    return word - text >= 2 && (gpuc_starts_with(word - 2, "%:") || gpuc_starts_with(word - 2, "?=") ||
                                gpuc_starts_with(word - 2, "*/"));
}

/* Joins the lines that end with a backslash. A NUL is white space to a compiler. */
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

/* Returns whether it could follow every directive. */
static bool gpuc_scan_text(gpuc_include_scan *scan, const char *code, size_t size, const char *path)
{
    static const char *const unknowable[] = {"__TIME", "__DATE__", "?\?/", ".incbin", ".include"};
    static const char *const directives[] = {"include", "import", "embed"};
    char *text = gpuc_spliced_copy(code, size);
    bool followed = true;
    for (size_t i = 0; i < GPUC_COUNT_OF(unknowable); i++)
        scan->is_known = scan->is_known && !strstr(text, unknowable[i]);
    for (size_t i = 0; i < GPUC_COUNT_OF(directives); i++)
        for (const char *at = text; followed && (at = strstr(at, directives[i])) != NULL; at++)
            if (gpuc_may_be_directive(text, at))
                followed = gpuc_scan_name(scan, at + strlen(directives[i]), path);
    free(text);
    return followed;
}

bool gpuc_digest_includes(gpuc_digest *digest, const gpuc_program_desc *desc)
{
    gpuc_include_scan scan = GPUC_ZEROED;
    gpuc_text text = GPUC_ZEROED;
    scan.digest = digest;
    if (desc->folder) gpuc_add_word(&scan.folders, desc->folder);
    scan.is_known = gpuc_scan_options(&scan, desc->options);
    gpuc_scan_environment(&scan);
    bool followed = gpuc_scan_text(&scan, desc->options, strlen(desc->options), NULL);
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
    gpuc_text_free(&text);
    gpuc_names_free(&scan.folders);
    gpuc_names_free(&scan.files);
    gpuc_names_free(&scan.identities);
    return scan.is_known && followed;
}
