/* Quotes the lines that a compiler's messages point at, and finds them in the C file that declares them. */
#include "src/kernel/sources.h"
#include "src/os/file.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_QUOTED_LINES = 3, GPUC_LARGEST_HOST_FILE = 16 << 20 };

static const char *gpuc_nth_line(const char *text, long number)
{
    for (; text && number > 1; number--) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    return text;
}

/* The line of the host file that holds this text, within or after the source's declaration; or 0. */
static long gpuc_host_line(const gpuc_source *source, const char *text)
{
    gpuc_text path = GPUC_ZEROED, host = GPUC_ZEROED, opening = gpuc_new_text("(%s,", source->name);
    long number = 0;
    if (source->file && gpuc_locate(source->file, gpuc_path_name(source->file), &path) &&
        gpuc_os_read_file(path.data, GPUC_LARGEST_HOST_FILE, &host)) {
        const char *declaration = strstr(host.data, opening.data);
        const char *found = declaration ? strstr(declaration, text) : NULL;
        for (const char *at = host.data; found && at <= found; at++)
            number += at == host.data || at[-1] == '\n';
    }
    gpuc_text_free(&path);
    gpuc_text_free(&host);
    gpuc_text_free(&opening);
    return number;
}

static void gpuc_quote_line(gpuc_text *to, const gpuc_source *source, const gpuc_code *code, long number)
{
    const char *line = gpuc_nth_line(code->code, number);
    if (!line) return;
    line += strspn(line, " \t");
    char *text = gpuc_copy_bytes(line, GPUC_MIN(strcspn(line, "\r\n"), 200));
    const long host_line = *text && !source->path ? gpuc_host_line(source, text) : 0;
    gpuc_text_printf(to, "\nline %ld of %s", number, code->name);
    if (host_line) gpuc_text_printf(to, " is at %s:%ld", source->file, host_line);
    gpuc_text_printf(to, ": %s", text);
    if (strstr(text, "\xC2\xA0"))
        gpuc_text_put(to, "\nthat line holds a no-break space, which only looks like a plain one");
    free(text);
}

void gpuc_put_build_log(gpuc_text *to, const gpuc_source *source, const gpuc_program *program)
{
    const gpuc_code *code = &program->code;
    const size_t name_length = strlen(code->name);
    gpuc_text_put(to, *program->log ? program->log : "the compiler gave no log");
    long last = 0;
    int quoted = 0;
    /* clang writes NAME:LINE: and NVRTC writes NAME(LINE): */
    for (const char *at = program->log;
         name_length && quoted < GPUC_MOST_QUOTED_LINES && (at = strstr(at, code->name)) != NULL; at++) {
        const char *after = at + name_length;
        const long number = *after == ':' || *after == '(' ? strtol(after + 1, NULL, 10) : 0;
        if (number <= last) continue;
        gpuc_quote_line(to, source, code, number);
        last = number;
        quoted++;
    }
}
