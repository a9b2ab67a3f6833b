#include "src/runner/variants.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the labels known to leak checkers. */
static gpuc_names gpuc_labels;

static char *gpuc_keep_label(gpuc_text label)
{
    return *GPUC_PUSH(char *, gpuc_labels) = label.data;
}

const char *gpuc_join_labels(const char *first, const char *second)
{
    if (!first || !second) return first ? first : second;
    return gpuc_keep_label(gpuc_new_text("%s+%s", first, second));
}

static gpuc_variant *gpuc_variant_labelled(const gpuc_variants *variants, const char *label)
{
    for (size_t i = 0; i < variants->count; i++)
        if (variants->items[i].label && strcmp(variants->items[i].label, label) == 0)
            return &variants->items[i];
    return NULL;
}

/* A library that was given no label is named for the first part of its path that the others do not share. */
static void gpuc_label_library(const gpuc_variants *libraries, gpuc_variant *own)
{
    const char *path = own->library;
    size_t shared = (size_t)(gpuc_path_name(path) - path);
    for (size_t i = 0; i < libraries->count; i++)
        while (shared &&
               (strncmp(libraries->items[i].library, path, shared) != 0 || !strchr("/\\", path[shared - 1])))
            shared--;
    path += shared + strspn(path + shared, "./\\");
    gpuc_text label = gpuc_new_text("%.*s", (int)strcspn(path, "/\\"), path);
    for (char *at = label.data; *at; at++)
        *at = (char)(strchr(GPUC_LABEL_LETTERS, gpuc_lower(*at)) ? gpuc_lower(*at) : '_');
    while (!label.size || gpuc_variant_labelled(libraries, label.data) || gpuc_tool_labelled(label.data))
        gpuc_text_printf(&label, "-%zu", (size_t)(own - libraries->items) + 1);
    own->label = gpuc_keep_label(label);
}

static gpuc_variants gpuc_list_libraries(const gpuc_options *options, const char *backend)
{
    gpuc_variants libraries = GPUC_ZEROED;
    for (size_t i = 0; i < options->libraries.count; i++) {
        const char *at = options->libraries.items[i];
        if (!gpuc_skip_prefix(&at, backend) || !strchr("@=", *at)) continue;
        gpuc_variant *added = GPUC_PUSH(gpuc_variant, libraries);
        added->library = strchr(at, '=') + 1;
        if (*at++ == '@') added->label = gpuc_keep_label(gpuc_new_text("%.*s", (int)strcspn(at, "="), at));
    }
    for (size_t i = 0; i < libraries.count && libraries.count > 1; i++)
        if (!libraries.items[i].label) gpuc_label_library(&libraries, &libraries.items[i]);
    if (!libraries.count) (void)GPUC_PUSH(gpuc_variant, libraries);
    return libraries;
}

/* All the variants of one set share its list of variables. */
static const gpuc_variants *gpuc_list_sets(const gpuc_options *options)
{
    static gpuc_variants sets;
    if (sets.count) return &sets;
    for (size_t i = 0; i < options->sets.count; i++) {
        const char *value = options->sets.items[i], *setting = strchr(value, ':');
        const char *label = gpuc_keep_label(gpuc_new_text("%.*s", (int)strcspn(value, ":"), value));
        gpuc_variant *set = gpuc_variant_labelled(&sets, label);
        if (!set) set = GPUC_PUSH(gpuc_variant, sets);
        set->label = label;
        if (setting) *GPUC_PUSH(char *, set->variables) = gpuc_copy_string(setting + 1);
    }
    if (!sets.count) (void)GPUC_PUSH(gpuc_variant, sets);
    return &sets;
}

gpuc_variants gpuc_list_variants(const gpuc_options *options, const char *backend)
{
    const gpuc_variants libraries = gpuc_list_libraries(options, backend), *sets = gpuc_list_sets(options);
    gpuc_variants variants = GPUC_ZEROED;
    for (size_t i = 0; i < libraries.count; i++)
        for (size_t k = 0; k < sets->count; k++) {
            gpuc_variant *both = GPUC_PUSH(gpuc_variant, variants);
            *both = sets->items[k];
            both->library = libraries.items[i].library;
            both->label = gpuc_join_labels(libraries.items[i].label, both->label);
        }
    free(libraries.items);
    return variants;
}
