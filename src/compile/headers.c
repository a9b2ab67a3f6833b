#include "src/compile/headers.h"
#include "src/compile/includes.h"
#include "src/compile/options.h"
#include "src/compile/paths.h"
#include "src/compile/workarounds.h"
#include "src/os/cache_dir.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_HEADER = 256 << 20 };

typedef struct {
    gpuc_names folders;   /* in the order of the search */
    gpuc_names files;     /* in their real folders */
    gpuc_aliases *copies; /* one for each of the files, while names are being replaced; else NULL */
    gpuc_digest digest;
    size_t macro_includes; /* counts each #include of a macro */
    const char *stranded;  /* a copied header that has one, and does not lie beside the source */
    bool takes_all;        /* every folder's file of a name counts, and not only the first */
    bool gives_paths;      /* a name that is found beside the including file is replaced by its path */
    bool by_macro;         /* a macro names some header, so any word in a #define may be a file's name */
    bool pastes;           /* a macro may build such a name from parts */
    bool stringifies;      /* a macro holds #, which builds a name from parts only if `has_parts` */
    bool has_parts;        /* a word with a dot is no header's name, or may hold a macro's parameter */
    bool is_shadowed;      /* the working folder holds another file of an included name */
} gpuc_header_walk;

static bool gpuc_is_header_name(const char *name)
{
    const char *ending = strrchr(name, '.');
    return ending && gpuc_has_word(".h .hpp .cuh .clh .cl .cu .inc .inl", ending);
}

/* Appends the header's path, if the folder has it. */
static bool gpuc_find_header(const char *folder, const char *name, gpuc_text *real)
{
    char *path = gpuc_path_in(folder, name);
    const bool found = gpuc_os_path_kind(path) == GPUC_PATH_FILE && gpuc_resolve_folder_of(path, real);
    free(path);
    return found;
}

static bool gpuc_lies_in(const char *folder, const char *header)
{
    gpuc_text path = GPUC_ZEROED;
    const bool is_there =
        gpuc_find_header(folder, gpuc_path_name(header), &path) && strcmp(path.data, header) == 0;
    gpuc_text_free(&path);
    return is_there;
}

static bool gpuc_search_header(const gpuc_header_walk *walk, const char *name, gpuc_text *real)
{
    for (size_t i = 0; i < walk->folders.count; i++)
        if (gpuc_find_header(walk->folders.items[i], name, real)) return true;
    return false;
}

static void gpuc_add_namesakes(gpuc_header_walk *walk, const char *name)
{
    for (size_t i = 0; i < walk->folders.count; i++) {
        gpuc_text real = GPUC_ZEROED;
        if (gpuc_find_header(walk->folders.items[i], name, &real) && !gpuc_is_listed(&walk->files, real.data))
            gpuc_add_word(&walk->files, real.data);
        gpuc_text_free(&real);
    }
}

/* Whether the working folder has a file of that name which is neither the meant one nor a link to it. */
static bool gpuc_is_hidden(const char *name, const char *meant)
{
    gpuc_text here = GPUC_ZEROED, there = GPUC_ZEROED;
    const bool is_hidden =
        gpuc_os_path_kind(name) == GPUC_PATH_FILE && gpuc_os_real_path(name, &here) &&
        !(*meant && gpuc_os_real_path(meant, &there) && strcmp(here.data, there.data) == 0);
    gpuc_text_free(&here);
    gpuc_text_free(&there);
    return is_hidden;
}

/* Adds the header that a name leads to, if any, and appends what to call it to `out`. Returns whether there
 * is one. Here and below, `out` and the including file's `folder` may be NULL. */
static bool gpuc_follow_name(gpuc_header_walk *walk, const char *name, const char *folder, bool is_guess,
                             gpuc_text *out)
{
    gpuc_text meant = GPUC_ZEROED;
    const bool found =
        (folder && gpuc_find_header(folder, name, &meant)) || gpuc_search_header(walk, name, &meant);
    const bool is_shadowed = (found || !is_guess) && gpuc_is_hidden(name, gpuc_text_string(&meant));
    walk->is_shadowed |= is_shadowed;
    const size_t index = gpuc_word_index(&walk->files, gpuc_text_string(&meant));
    if (found && index == walk->files.count) gpuc_add_word(&walk->files, meant.data);
    if (walk->takes_all) gpuc_add_namesakes(walk, name);
    /* A header that only the working folder has must not be found. */
    if (walk->copies && is_shadowed && !found) gpuc_text_printf(out, "%s/", walk->folders.items[0]);
    if (walk->gives_paths && found && !gpuc_path_is_absolute(name)) gpuc_text_printf(out, "%s/", folder);
    const bool has_copy = found && walk->copies && index < walk->copies->count;
    gpuc_text_put(out, has_copy ? walk->copies->items[index].alias.path : name);
    gpuc_text_free(&meant);
    return found;
}

/* If macros name headers, follows each word of the line that has a dot. Returns the end of the line. */
static const char *gpuc_follow_words(gpuc_header_walk *walk, const char *at, const char *folder,
                                     gpuc_text *out)
{
    const char *macro = at;
    const bool is_define = gpuc_skip_prefix(&macro, "define");
    macro += strspn(macro, " \t");
    const bool has_parameters = is_define && macro[strcspn(macro, " \t\n(")] == '(';
    for (bool quoted = false; *at && *at != '\n';) {
        size_t size = strcspn(at, quoted ? "\"\\\n" : "\"\\\n\r\t ()<>,=");
        if (gpuc_starts_with(at, "\\\n") || gpuc_starts_with(at, "\\\r\n")) size = strcspn(at, "\n") + 1;
        char *word = gpuc_copy_bytes(at, GPUC_MAX(size, 1));
        if (walk->by_macro && strchr(word, '.')) {
            const bool found = gpuc_follow_name(walk, word, folder, true, out);
            walk->has_parts |= !quoted && (!found || has_parameters);
            walk->pastes |= !quoted && has_parameters && gpuc_is_header_name(word);
        } else {
            gpuc_text_put(out, word);
        }
        walk->pastes |= !quoted && strstr(word, "##");
        walk->stringifies |= !quoted && strchr(word, '#');
        quoted ^= *at == '"';
        at += strlen(word);
        free(word);
    }
    return at;
}

/* Follows each #include, __has_include and #define, and copies the text to `out` with the names replaced. */
static void gpuc_follow_text(gpuc_header_walk *walk, const char *text, const char *folder, gpuc_text *out)
{
    for (const char *at = text, *start = text; (at = strpbrk(at, "#_")) != NULL;) {
        const bool is_query = gpuc_starts_with(at, "__has_include");
        const bool is_directive = *at == '#' && gpuc_may_start_line(start, at);
        at++;
        if (!is_query && !is_directive) continue;
        at += is_query ? strlen("_has_") : strspn(at, " \t");
        const bool includes = gpuc_starts_with(at, "include") && at[strlen("include")] != '_';
        if (!includes && !gpuc_starts_with(at, "define")) continue;
        if (includes) at += strlen("include") + strspn(at + strlen("include"), " \t(");
        const bool is_literal = includes && (*at == '"' || *at == '<');
        at += is_literal;
        gpuc_text_append(out, text, (size_t)(at - text));
        if (is_literal) {
            char *name = gpuc_copy_bytes(at, strcspn(at, "\">\r\n"));
            gpuc_follow_name(walk, name, at[-1] == '"' ? folder : NULL, false, out);
            at += strlen(name);
            free(name);
        } else {
            walk->macro_includes += includes && !is_query;
            walk->by_macro = walk->macro_includes > 0;
            at = gpuc_follow_words(walk, at, folder, out);
        }
        text = at;
    }
    gpuc_text_put(out, text);
}

/* Follows the headers that have been found, and those that they add. False if a copy cannot be written. */
static bool gpuc_follow_files(gpuc_header_walk *walk)
{
    bool written = true;
    for (size_t i = 0; written && i < walk->files.count; i++) {
        gpuc_text text = GPUC_ZEROED, out = GPUC_ZEROED;
        gpuc_os_read_file(walk->files.items[i], GPUC_LARGEST_HEADER, &text);
        gpuc_digest_add(&walk->digest, text.data, text.size);
        char *folder = gpuc_path_folder(walk->files.items[i]);
        const bool has_copy = walk->copies && i < walk->copies->count;
        const size_t macro_includes = walk->macro_includes;
        gpuc_follow_text(walk, gpuc_text_string(&text), folder, has_copy ? &out : NULL);
        if (has_copy && walk->macro_includes > macro_includes &&
            !gpuc_lies_in(walk->folders.items[0], walk->files.items[i]))
            walk->stranded = walk->files.items[i];
        if (has_copy) written = gpuc_os_append_file(walk->copies->items[i].alias.path, out.data, out.size);
        free(folder);
        gpuc_text_free(&text);
        gpuc_text_free(&out);
    }
    return written;
}

/* The caller frees its lists. */
static gpuc_header_walk gpuc_walk_headers(const gpuc_program_desc *desc)
{
    gpuc_header_walk walk = GPUC_ZEROED;
    const bool is_source = desc->language == GPUC_OPENCL_C || desc->language == GPUC_CUDA_CPP;
    if (!is_source) return walk;
    char *code = gpuc_copy_bytes(desc->code, desc->size); /* a NUL need not follow the user's */
    const bool may_include = strstr(code, "include") || strstr(desc->options, "-i");
    gpuc_add_word(&walk.folders, desc->folder ? desc->folder : ".");
    if (may_include) gpuc_list_named_paths(desc->options, &walk.folders);
    /* The compilers of CUDA C++ differ in their order of search, and nvcc takes lists of folders. */
    walk.takes_all = desc->language == GPUC_CUDA_CPP;
    for (size_t i = 1; walk.takes_all && i < walk.folders.count; i++) {
        const char *list = walk.folders.items[i], *comma = strchr(list, ',');
        if (!comma) continue;
        *GPUC_PUSH(char *, walk.folders) = gpuc_copy_bytes(list, (size_t)(comma - list));
        gpuc_add_word(&walk.folders, comma + 1);
    }
    /* Options such as -include name files among those folders. */
    for (size_t i = 1; i < walk.folders.count; i++)
        if (gpuc_os_path_kind(walk.folders.items[i]) == GPUC_PATH_FILE)
            gpuc_add_word(&walk.files, walk.folders.items[i]);
    /* An #include of a macro comes after its #define, so it takes a second pass to follow that. */
    for (int pass = 0; may_include && pass <= (int)walk.by_macro; pass++) {
        gpuc_follow_words(&walk, desc->options, NULL, NULL);
        gpuc_follow_text(&walk, code, NULL, NULL);
        gpuc_follow_files(&walk);
    }
    free(code);
    return walk;
}

void gpuc_put_headers(gpuc_text *to, const gpuc_program_desc *desc)
{
    gpuc_header_walk walk = gpuc_walk_headers(desc);
    for (size_t i = 0; i < walk.files.count; i++) {
        gpuc_text_put(to, "\n\n");
        gpuc_os_read_file(walk.files.items[i], GPUC_LARGEST_HEADER, to);
    }
    gpuc_names_free(&walk.folders);
    gpuc_names_free(&walk.files);
}

gpuc_digest gpuc_digest_headers(const gpuc_program_desc *desc)
{
    gpuc_header_walk walk = gpuc_walk_headers(desc);
    /* Macros may paste a name together, so then every header in the folders counts. */
    gpuc_names paths = GPUC_ZEROED;
    for (size_t i = 0; walk.by_macro && i < walk.folders.count; i++)
        gpuc_list_paths(walk.folders.items[i], &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (!gpuc_is_header_name(paths.items[i])) continue;
        const gpuc_file_stamp stamp = gpuc_os_stamp(paths.items[i]);
        gpuc_digest_add(&walk.digest, &stamp, sizeof stamp);
    }
    gpuc_names_free(&paths);
    gpuc_names_free(&walk.folders);
    gpuc_names_free(&walk.files);
    return walk.digest;
}

bool gpuc_put_source_with_paths(gpuc_text *to, const gpuc_program_desc *desc)
{
    gpuc_header_walk walk = GPUC_ZEROED;
    const size_t start = to->size;
    walk.gives_paths = desc->folder && gpuc_path_is_absolute(desc->folder) &&
                       !strpbrk(desc->folder, "\"\r\n") && !gpuc_is_verbatim();
    if (walk.gives_paths) gpuc_follow_text(&walk, desc->code, desc->folder, to);
    gpuc_names_free(&walk.files);
    if (walk.gives_paths && !walk.by_macro) return true;
    gpuc_text_truncate(to, start);
    gpuc_text_put(to, desc->code);
    return false;
}

/* A name that macros paste together cannot be rewritten, so this fails if the working folder has a different
 * file under the name of a header that the walk did not reach. */
static bool gpuc_check_unnamed_headers(const gpuc_header_walk *walk, gpuc_log *log)
{
    gpuc_names names = GPUC_ZEROED;
    bool sound = true;
    if (walk->by_macro && (walk->pastes || (walk->stringifies && walk->has_parts)))
        gpuc_os_list_folder(".", &names);
    for (size_t i = 0; sound && i < names.count; i++) {
        const char *name = names.items[i];
        gpuc_text meant = GPUC_ZEROED, theirs = GPUC_ZEROED, ours = GPUC_ZEROED;
        if (gpuc_is_header_name(name) && gpuc_search_header(walk, name, &meant) &&
            !gpuc_is_listed(&walk->files, meant.data)) {
            gpuc_os_read_file(meant.data, GPUC_LARGEST_HEADER, &theirs);
            gpuc_os_read_file(name, GPUC_LARGEST_HEADER, &ours);
            sound = strcmp(gpuc_text_string(&theirs), gpuc_text_string(&ours)) == 0;
        }
        if (!sound)
            log->print(
                log,
                "macros make a header's name, and the driver would take the working folder's %s for %s: "
                "remove one, or run from another folder\n",
                name, meant.data);
        gpuc_text_free(&meant);
        gpuc_text_free(&theirs);
        gpuc_text_free(&ours);
    }
    gpuc_names_free(&names);
    return sound;
}

bool gpuc_pin_headers(const gpuc_program_desc *desc, gpuc_text *code, gpuc_text *options,
                      gpuc_aliases *copies, gpuc_log *log)
{
    if (!desc->folder || gpuc_is_verbatim()) return true;
    gpuc_header_walk walk = gpuc_walk_headers(desc);
    bool sound = true;
    for (size_t i = 0; sound && walk.is_shadowed && i < walk.files.count; i++) {
        gpuc_aliased_path copy;
        sound = gpuc_os_alias_new_file(&copy.alias);
        copy.path = sound ? gpuc_copy_string(walk.files.items[i]) : NULL;
        if (sound) *GPUC_PUSH(gpuc_aliased_path, *copies) = copy;
    }
    if (sound && walk.is_shadowed) {
        gpuc_text pinned_code = GPUC_ZEROED, pinned_options = GPUC_ZEROED;
        walk.copies = copies;
        gpuc_follow_text(&walk, code->data, NULL, &pinned_code);
        gpuc_follow_words(&walk, gpuc_text_string(options), NULL, &pinned_options);
        sound = gpuc_follow_files(&walk);
        gpuc_text_free(code);
        gpuc_text_free(options);
        *code = pinned_code;
        *options = pinned_options;
    }
    if (!sound)
        log->print(log, "cannot copy a header that the working folder would hide: %s\n", strerror(errno));
    if (walk.stranded)
        log->print(
            log,
            "%s names a header by a macro, and the working folder has another file named like one of your "
            "headers: remove that, or run from another folder\n",
            walk.stranded);
    sound = sound && !walk.stranded && gpuc_check_unnamed_headers(&walk, log);
    gpuc_names_free(&walk.folders);
    gpuc_names_free(&walk.files);
    return sound;
}
