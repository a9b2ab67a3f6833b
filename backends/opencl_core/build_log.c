/* Rewrites a build log to name the user's files and lines. */
#include "backends/opencl_core/source.h"

#include <stdlib.h>
#include <string.h>

/* Applies the code's #line directives, for drivers that ignore them. It remembers how far it has read, since
 * a log mostly names lines in rising order. */
typedef struct {
    const char *next;
    unsigned long next_number;
    const char *name; /* NULL before the first #line */
    unsigned long shift;
} gpuc_cl_line_map;

static bool gpuc_cl_put_place(gpuc_cl_line_map *map, const char *code, unsigned long line, gpuc_text *out)
{
    if (line < map->next_number) {
        const gpuc_cl_line_map start = {code, 1, NULL, 0};
        *map = start;
    }
    for (; map->next_number < line && *map->next; map->next_number++) {
        if (gpuc_starts_with(map->next, "#line ")) {
            char *rest = NULL;
            map->shift = strtoul(map->next + strlen("#line "), &rest, 10) - (map->next_number + 1);
            if (gpuc_starts_with(rest, " \"")) map->name = rest + 2;
        }
        map->next += strcspn(map->next, "\n");
        map->next += *map->next != '\0';
    }
    if (map->name)
        gpuc_text_printf(out, "%.*s:%lu", (int)strcspn(map->name, "\"\n"), map->name, line + map->shift);
    return map->name != NULL;
}

/* If `text` starts with an alias and then `next`, appends the real path and skips the alias. */
static const char *gpuc_cl_put_aliased(const gpuc_aliases *aliases, char next, const char *text,
                                       gpuc_text *out)
{
    for (size_t i = 0; i < aliases->count; i++) {
        const char *alias = aliases->items[i].alias.path;
        if (!gpuc_starts_with(text, alias) || text[strlen(alias)] != next) continue;
        gpuc_text_put(out, aliases->items[i].path);
        return text + strlen(alias);
    }
    return text;
}

gpuc_status gpuc_cl_read_build_log(const gpuc_cl_source *source, void *native, const char *code,
                                   gpuc_text *out, gpuc_log *log)
{
    gpuc_cl_query query = {source->device, GPUC_CL_OF_BUILD, native, 0, GPUC_OK, log};
    gpuc_cl_line_map map = {code, 1, NULL, 0};
    char *text = gpuc_cl_ask(&query, GPUC_CL_PROGRAM_BUILD_LOG, NULL);
    const char *unnamed = source->device->runtime.source_name;
    for (const char *at = text; *at;) {
        if (unnamed && gpuc_starts_with(at, unnamed) && (at == text || strchr(" \n", at[-1]))) {
            char *rest = NULL;
            if (gpuc_cl_put_place(&map, code, strtoul(at + strlen(unnamed), &rest, 10), out)) {
                at = rest;
                continue;
            }
        }
        at = gpuc_cl_put_aliased(&source->folders, '/', at, out);
        at = gpuc_cl_put_aliased(&source->headers, ':', at, out);
        gpuc_text_append(out, at++, 1);
    }
    free(text);
    return query.status;
}
