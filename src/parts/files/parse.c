/* A test file's block, lines and sections. */
#include "src/parts/files/format.h"

#include <stdlib.h>
#include <string.h>

typedef enum { GPUC_CLF_NO_SECTION, GPUC_CLF_KEYS, GPUC_CLF_PROGRAM } gpuc_clf_section;

typedef struct {
    gpuc_clf_file *file;
    gpuc_clf_reader reader;
    const char *next, *end; /* what is left of the configuration */
    const char *raw;        /* where the current line starts */
    char newline;
    int line;
    char *joined;     /* the current line with its continuations, copied into file->values */
    char *free_space; /* the end of that copy */
    GPUC_LIST(const char *) continuations; /* where each starts in `joined` */
    gpuc_clf_section section;
    bool has_config;
} gpuc_clf_parser;

static int gpuc_clf_line_of(const gpuc_clf_parser *parser, const char *place)
{
    int line = 1;
    for (const char *at = parser->file->text.data; at < place; at++)
        line += *at == parser->newline;
    return line;
}

static bool gpuc_clf_refuse_at(gpuc_clf_parser *parser, int line, const char *why)
{
    parser->file->error_line = line;
    return gpuc_clf_refuse(&parser->reader, "%s", why);
}

/* Appends the next line to `joined`, without its comment and last blanks, and gives where it starts. */
static char *gpuc_clf_take_line(gpuc_clf_parser *parser)
{
    const char *start = parser->raw = parser->next;
    const char *end = (const char *)memchr(start, parser->newline, (size_t)(parser->end - start));
    parser->next = end ? end + 1 : parser->end;
    parser->line++;
    const char *comment = (const char *)memchr(start, '#', (size_t)(parser->next - start));
    end = comment ? comment : parser->next;
    while (end > start && gpuc_clf_is_blank(end[-1]))
        end--;
    char *copy = parser->free_space;
    memcpy(copy, start, (size_t)(end - start));
    parser->free_space += end - start;
    *parser->free_space = '\0';
    return copy;
}

/* Whether the line is shaped like "[words]". */
static bool gpuc_clf_is_header(const char *line)
{
    gpuc_clf_reader reader = gpuc_clf_read(line, NULL);
    if (!gpuc_clf_accept(&reader, "[") || gpuc_lower(*reader.word) < 'a') return false;
    const char *end = strchr(reader.word, ']');
    return end && !end[1];
}

/* Makes the line's key the reader's word, and gives what follows the colon; NULL if it has no such shape. */
static const char *gpuc_clf_split_key(gpuc_clf_reader *reader)
{
    const char *colon = (const char *)memchr(reader->word, ':', reader->size);
    if (colon) reader->size = (size_t)(colon - reader->word);
    gpuc_clf_reader after = *reader;
    gpuc_clf_advance(&after);
    return *after.word == ':' ? after.word + 1 : NULL;
}

static bool gpuc_clf_starts_with_key(const char *text)
{
    gpuc_clf_reader reader = gpuc_clf_read(text, NULL);
    return gpuc_clf_split_key(&reader) && gpuc_clf_is_key(reader.word, reader.size);
}

static bool gpuc_clf_join_continuations(gpuc_clf_parser *parser)
{
    for (const char *line = parser->joined; parser->free_space > line && parser->free_space[-1] == '\\';) {
        parser->free_space--;
        line = gpuc_clf_take_line(parser);
        if (*line) *GPUC_PUSH(const char *, parser->continuations) = line;
        if (gpuc_clf_is_header(line) || gpuc_clf_starts_with_key(line))
            return gpuc_clf_refuse_at(parser, parser->line - 1,
                                      "the \\ that ends this line would swallow the next key or section");
    }
    while (parser->free_space > parser->joined && gpuc_clf_is_blank(parser->free_space[-1]))
        *--parser->free_space = '\0';
    return true;
}

/* A no-break space looks like a blank. It comes with text that is copied from a web page. */
static const char *gpuc_clf_find_no_break_space(const char *line)
{
    const char *found = strstr(line, "\xC2\xA0");
    return found ? found : strstr(line, "\xE2\x80\xAF");
}

/* Moves the error from a key's first line to the continuation that holds this place. Returns false. */
static bool gpuc_clf_locate_error(gpuc_clf_parser *parser, const char *place)
{
    for (size_t i = 0; i < parser->continuations.count; i++)
        parser->file->error_line += parser->continuations.items[i] <= place;
    return false;
}

static bool gpuc_clf_parse_key(gpuc_clf_parser *parser)
{
    const int line = parser->line;
    gpuc_clf_reader *reader = &parser->reader;
    if (!gpuc_clf_join_continuations(parser)) return false;
    *reader = gpuc_clf_read(parser->joined, reader->why);
    parser->file->error_line = line;
    if (*reader->word == '>')
        return gpuc_clf_refuse(reader, "this line is quoted, as in a mail: remove the >");
    const char *value = gpuc_clf_split_key(reader), *space = gpuc_clf_find_no_break_space(parser->joined);
    if (space && !(value && gpuc_clf_find(reader->word, reader->size, "name") == 0)) {
        gpuc_clf_refuse(reader, "this line holds a no-break space: type a plain space in its place");
        return gpuc_clf_locate_error(parser, space);
    }
    if (parser->section == GPUC_CLF_NO_SECTION) return gpuc_clf_expected(reader, "[config]");
    if (!value) {
        gpuc_clf_expected(reader, "\"key: value\" or \"[section]\"");
        return gpuc_clf_refuse(reader, "; a line that goes on must end in \\");
    }
    parser->free_space++;
    return gpuc_clf_apply_key(parser->file, reader, value, line) ||
           gpuc_clf_locate_error(parser, reader->word);
}

static bool gpuc_clf_parse_header(gpuc_clf_parser *parser)
{
    enum { GPUC_CLF_IN_CONFIG, GPUC_CLF_IN_TEST, GPUC_CLF_IN_PROGRAM };
    gpuc_clf_file *file = parser->file;
    gpuc_clf_reader *reader = &parser->reader;
    int section, binary = 0;
    file->error_line = parser->line;
    gpuc_clf_advance(reader);
    if (!gpuc_clf_choose(reader, "section", "config test program", &section) ||
        (section == GPUC_CLF_IN_PROGRAM &&
         !gpuc_clf_choose(reader, "kind of program", "source binary", &binary)) ||
        !gpuc_clf_require(reader, "]"))
        return false;
    parser->section = section == GPUC_CLF_IN_PROGRAM ? GPUC_CLF_PROGRAM : GPUC_CLF_KEYS;
    if (section == GPUC_CLF_IN_CONFIG) {
        if (parser->has_config) return gpuc_clf_refuse(reader, "a file has only one [config]");
        parser->has_config = true;
        file->defaults.line = parser->line;
    } else if (section == GPUC_CLF_IN_TEST) {
        if (!parser->has_config) return gpuc_clf_refuse(reader, "[config] must come before any [test]");
        gpuc_clf_test *test = GPUC_PUSH(gpuc_clf_test, file->tests);
        *test = file->defaults;
        test->line = parser->line;
        test->name = NULL;
        test->first_argument = file->arguments.count;
    } else {
        if (file->program_line)
            return gpuc_clf_refuse(reader, "line %d gave the program already", file->program_line);
        file->program_line = parser->line;
        file->program_is_binary = binary == 1;
        file->program_start = (size_t)(parser->next - file->text.data);
    }
    return true;
}

static bool gpuc_clf_parse_lines(gpuc_clf_parser *parser)
{
    gpuc_clf_file *file = parser->file;
    while (parser->next < parser->end) {
        parser->continuations.count = 0;
        parser->joined = gpuc_clf_take_line(parser);
        parser->reader = gpuc_clf_read(parser->joined, &file->error);
        if (gpuc_clf_is_header(parser->joined)) {
            if (!gpuc_clf_parse_header(parser)) return false;
        } else if (parser->section == GPUC_CLF_PROGRAM) {
            file->program_size += (size_t)(parser->next - parser->raw);
        } else if (parser->reader.size && !gpuc_clf_parse_key(parser)) {
            return false;
        }
    }
    return true;
}

/* Whether the rest of the line parses as an argument, or as the start of one that goes on in the next line.
 * Prose such as "arg_in: 0 is the output" does not. */
static bool gpuc_clf_reads_as_argument(const char *value, bool output)
{
    const size_t size = strcspn(value, "\r\n#\\*!");
    char *line = gpuc_copy_bytes(value, size);
    gpuc_clf_reader reader = gpuc_clf_read(line, NULL);
    gpuc_clf_argument argument = GPUC_ZEROED;
    argument.output = output;
    const bool parses = reader.size && (gpuc_clf_parse_argument(&reader, &argument) || value[size] == '\\');
    free(line);
    return parses && !reader.size;
}

/* The first [config], [test] or argument that starts a line or a comment, or NULL. Other keys, such as name,
 * are too common in prose. */
static const char *gpuc_clf_find_test_line(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++) {
        if (at > start && !strchr("\r\n", at[-1]) && !(*at == '/' && (at[1] == '/' || at[1] == '*')))
            continue;
        at += strspn(at, " \t>/*!\xC2\xA0");
        if (at >= end || (*at != '[' && gpuc_lower(*at) != 'a')) continue;
        gpuc_clf_reader reader = gpuc_clf_read(at, NULL);
        const char *rest = gpuc_clf_split_key(&reader);
        const int key = rest ? gpuc_clf_find(reader.word, reader.size, "arg_in arg_out") : -1;
        if (key >= 0 && gpuc_clf_reads_as_argument(rest, key == GPUC_CLF_ARG_OUT)) return at;
        if (!gpuc_clf_accept(&reader, "[") || !gpuc_clf_accept(&reader, "config test") || *reader.word != ']')
            continue;
        rest = reader.word + 1 + strspn(reader.word + 1, " \t\xC2\xA0");
        if (strchr("\r\n#/*!", *rest) || gpuc_clf_starts_with_key(rest)) return at;
    }
    return NULL;
}

/* A test outside the block would never run, and the file would pass. */
static bool gpuc_clf_check_outside(gpuc_clf_parser *parser, const char *start, const char *end)
{
    const char *stray = gpuc_clf_find_test_line(start, end);
    if (!stray) return true;
    const char *mark = stray;
    while (mark > start && !gpuc_starts_with(mark, "/*") && !gpuc_starts_with(mark, "*/"))
        mark--;
    if (gpuc_starts_with(mark, "/*!"))
        return gpuc_clf_refuse_at(parser, gpuc_clf_line_of(parser, mark),
                                  "no !*/ closes the block that opens here");
    return gpuc_clf_refuse_at(
        parser, gpuc_clf_line_of(parser, stray),
        parser->file->has_block
            ? "this line is outside the block: move it between /*! and !*/, or put # before it"
            : "no /*! opens a block before this line");
}

/* Finds the next comment that opens and closes with "!", and returns where its contents start, or NULL. */
static const char *gpuc_clf_find_marked_comment(const char *at, const char **end)
{
    while (*(at += strcspn(at, "/\""))) {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\r\n");
            at += *at == '"';
        } else if (at[1] != '*') {
            at += at[1] == '/' ? strcspn(at, "\r\n") : 1;
        } else {
            const char *closing = strstr(at + 2, "*/");
            if (!closing) break;
            *end = closing - 1;
            if (at[2] == '!' && *end > at + 2 && **end == '!') return at + 3;
            at = closing + 2;
        }
    }
    return NULL;
}

/* Narrows the parser to the block, if there is one. Doxygen's comments may have the same marks, so a
 * comment that holds settings wins over one that does not. */
static bool gpuc_clf_find_block(gpuc_clf_parser *parser)
{
    const char *const start = parser->next, *const file_end = parser->end;
    bool has_settings = false;
    for (const char *at = start, *end; (at = gpuc_clf_find_marked_comment(at, &end)) != NULL; at = end + 3) {
        const bool settings = gpuc_clf_starts_with_key(at) || gpuc_clf_find_test_line(at, end);
        if (settings && has_settings)
            return gpuc_clf_refuse_at(parser, gpuc_clf_line_of(parser, at),
                                      "a file has only one block: move these lines into the first");
        if (!settings && parser->file->has_block) continue;
        has_settings = settings;
        parser->file->has_block = true;
        parser->next = at;
        parser->end = end;
    }
    if (!parser->file->has_block) return gpuc_clf_check_outside(parser, start, file_end);
    parser->line = gpuc_clf_line_of(parser, parser->next) - 1;
    /* A capture quotes its whole source, which may have had tests of its own. */
    return parser->file->is_capture || (gpuc_clf_check_outside(parser, start, parser->next) &&
                                        gpuc_clf_check_outside(parser, parser->end, file_end));
}

/* Without `dimensions` only the first of three numbers is used, so most of "4 4 1" would never run. */
static bool gpuc_clf_check_range(gpuc_clf_parser *parser, const gpuc_clf_test *test)
{
    const gpuc_range *range = &test->range;
    for (int axis = 1; axis < 3 && !test->key_lines[GPUC_CLF_DIMENSIONS]; axis++) {
        const int line = range->size[axis] > 1                        ? test->key_lines[GPUC_CLF_GLOBAL_SIZE]
                         : range->has_group && range->group[axis] > 1 ? test->key_lines[GPUC_CLF_LOCAL_SIZE]
                         : range->offset[axis] ? test->key_lines[GPUC_CLF_GLOBAL_OFFSET]
                                               : 0;
        if (line)
            return gpuc_clf_refuse_at(parser, line,
                                      "only the first number would be used: add a dimensions key");
    }
    return true;
}

static bool gpuc_clf_check_whole(gpuc_clf_parser *parser, gpuc_clf_form form)
{
    gpuc_clf_file *file = parser->file;
    if (!parser->has_config) return gpuc_clf_refuse_at(parser, file->defaults.line, "there is no [config]");
    if (form == GPUC_CLF_ALONE && !file->program_line)
        return gpuc_clf_refuse_at(parser, file->defaults.line,
                                  "there is no program: give program_source_file or [program source]");
    if (form != GPUC_CLF_ALONE && file->program_line)
        return gpuc_clf_refuse_at(parser, file->program_line,
                                  "only a .program_test file that runs alone can give a program");
    if (file->expect_build_fail && (file->tests.count || file->defaults.kernel))
        return gpuc_clf_refuse_at(parser, file->defaults.line,
                                  "expect_build_fail rules out kernel_name and [test]");
    for (size_t i = 0; i < file->tests.count; i++) {
        gpuc_clf_test *test = &file->tests.items[i];
        if (!test->kernel) test->kernel = file->defaults.kernel;
        if (!test->kernel)
            return gpuc_clf_refuse_at(parser, test->line,
                                      "neither this [test] nor [config] has a kernel_name");
        if (!gpuc_clf_check_range(parser, test)) return false;
    }
    return true;
}

bool gpuc_clf_parse(gpuc_clf_file *file, gpuc_clf_form form)
{
    gpuc_clf_parser parser = GPUC_ZEROED;
    parser.file = file;
    parser.reader.why = &file->error;
    parser.next = file->text.data;
    gpuc_skip_prefix(&parser.next, GPUC_CLF_BYTE_ORDER_MARK);
    parser.end = file->text.data + file->text.size;
    parser.newline = strchr(parser.next, '\r') && !strchr(parser.next, '\n') ? '\r' : '\n';
    const char *zero = parser.next + strlen(parser.next);
    if (zero < parser.end)
        return gpuc_clf_refuse_at(&parser, gpuc_clf_line_of(&parser, zero),
                                  "it holds a zero byte, as a file saved as UTF-16 does: save it as UTF-8");
    if (!gpuc_clf_read(parser.next, NULL).size) return gpuc_clf_refuse_at(&parser, 1, "the file is empty");
    file->is_capture = gpuc_starts_with(parser.next, "// " GPUC_CLF_CAPTURED);
    if (form == GPUC_CLF_EMBEDDED) {
        if (!gpuc_clf_find_block(&parser)) return false;
        if (!file->has_block) return true;
    }
    file->defaults.line = parser.line + 1;
    file->values = parser.free_space = GPUC_NEW(char, (size_t)(parser.end - parser.next) + 2);
    const bool parsed = gpuc_clf_parse_lines(&parser) && gpuc_clf_check_whole(&parser, form);
    free(parser.continuations.items);
    return parsed;
}

gpuc_clf_file *gpuc_clf_new(const char *path)
{
    gpuc_clf_file *file = GPUC_NEW(gpuc_clf_file, 1);
    gpuc_text_put(&file->path, path);
    gpuc_text_put(&file->text, "");
    file->defaults.file = file;
    file->defaults.line = 1;
    gpuc_range *range = &file->defaults.range;
    range->dimensions = 1;
    range->has_group = true;
    for (int axis = 0; axis < 3; axis++)
        range->size[axis] = range->group[axis] = 1;
    return file;
}

void gpuc_clf_free(gpuc_clf_file *file)
{
    gpuc_text_free(&file->path);
    gpuc_text_free(&file->real_path);
    gpuc_text_free(&file->text);
    gpuc_text_free(&file->error);
    gpuc_text_free(&file->program);
    gpuc_text_free(&file->program_path);
    free(file->values);
    free(file->tests.items);
    free(file->arguments.items);
    free(file);
}
