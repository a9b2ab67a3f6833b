#include "src/report/rule_file.h"
#include "src/base/hash.h"
#include "src/report/escape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_RULE_FILE = 1 << 28 };

#define GPUC_STATUS_HEADERS "status result expected verdict outcome"

static char *gpuc_trim_rule(char *first, char *end, const char *blanks)
{
    while (end > first && strchr(blanks, end[-1]))
        end--;
    *end = '\0';
    return first + strspn(first, blanks);
}

static char *gpuc_lower_rule(char *text)
{
    for (char *at = text; *at; at++)
        *at = gpuc_lower(*at);
    return text;
}

static bool gpuc_section_matches(const char *pattern, const char *value)
{
    char *clean = gpuc_lower_rule(gpuc_copy_string(value));
    const bool matches = gpuc_pattern_matches(pattern, pattern + strlen(pattern),
                                              gpuc_trim_rule(clean, clean + strlen(clean), " "));
    free(clean);
    return matches;
}

static void gpuc_narrow_section(gpuc_rule_file *file, const char *key, const char *pattern)
{
    const size_t devices = file->run->devices.count;
    if (!*pattern || !gpuc_has_word("backend device driver label", key))
        gpuc_text_put(&file->trouble, "a section reads [backend=PATTERN device=PATTERN driver=PATTERN "
                                      "label=PATTERN], with any of the four");
    const bool by_device = strcmp(key, "device") == 0;
    for (size_t i = 0; i < devices; i++) {
        const gpuc_device_info *info = &file->run->devices.items[i].info;
        const char *value = by_device ? info->name : *key == 'b' ? info->backend : info->driver_version;
        if (*key == 'l') value = gpuc_label_of(&file->run->devices.items[i]);
        if (!gpuc_section_matches(pattern, value) && !(by_device && gpuc_section_matches(pattern, info->id)))
            file->in_section[i] = false;
    }
    if (!gpuc_section_matches(pattern, "host")) file->in_section[devices] = false;
    if (!gpuc_section_matches(pattern, "")) file->in_section[devices + 1] = false;
}

/* Reads "key=pattern key=pattern" backwards, since a pattern may hold spaces. */
static void gpuc_enter_section(gpuc_rule_file *file, char *terms)
{
    file->sections++;
    memset(file->in_section, true, file->run->devices.count + 2);
    while (*terms && !file->trouble.size) {
        char *sign = strrchr(terms, '=');
        const char *pattern = sign ? gpuc_trim_rule(sign + 1, sign + strlen(sign), " \t,\"") : "";
        if (sign) gpuc_trim_rule(terms, sign, " \t");
        char *key = terms + strlen(terms);
        while (key > terms && !strchr(" \t,", key[-1]))
            key--;
        gpuc_narrow_section(file, key, pattern);
        gpuc_trim_rule(terms, key, " \t,");
    }
}

/* Enters the section if the line is a heading. A spreadsheet may have quoted it, or put cells beside it. */
static bool gpuc_read_section(gpuc_rule_file *file)
{
    const char *open = file->line.data + strspn(file->line.data, "\",;");
    const char *close = *open == '[' ? strchr(open, ']') : NULL;
    if (!close) return false;
    const bool is_alone = strchr("\",;\t#", close[1 + strspn(close + 1, " ")]) != NULL;
    /* With a = it is surely a mistyped heading. Read as a regular expression, it would match most names. */
    if (!is_alone && !memchr(open, '=', (size_t)(close - open))) return false;
    if (!is_alone) gpuc_text_put(&file->trouble, "a section takes a line of its own");
    char *terms = gpuc_lower_rule(gpuc_copy_string(open + 1));
    gpuc_enter_section(file, gpuc_trim_rule(terms, terms + (close - open - 1), " \t"));
    free(terms);
    return true;
}

/* Returns the closing quote of the cell at `at`, or NULL. A stray quote must not swallow the later rows. */
static const char *gpuc_closing_quote(const char *at)
{
    if (*at != '"') return NULL;
    for (at = strchr(at + 1, '"'); at && at[1] == '"';)
        at = strchr(at + 2, '"');
    return at && strchr(",;\t#\r\n", at[1 + strspn(at + 1, " ")]) ? at : NULL;
}

typedef enum { GPUC_PLAIN_CELL, GPUC_PATTERN_CELL, GPUC_STATUS_CELL } gpuc_cell_kind;

/* Copies the cell at `at`, which is past any spaces, and returns its end. */
static const char *gpuc_take_cell(const char *at, gpuc_cell_kind kind, gpuc_text *cell)
{
    const char *close = gpuc_closing_quote(at);
    gpuc_text_truncate(cell, 0);
    gpuc_text_put(cell, "");
    if (close) at += 1 + strspn(at + 1, " ");
    for (int depth = 0; close ? at < close : !strchr("\r\n", *at); at++) {
        const char *last = cell->data + (cell->size ? cell->size - 1 : 0);
        const bool is_comment =
            *at == '#' && (kind == GPUC_STATUS_CELL || (kind == GPUC_PATTERN_CELL && *last == ' '));
        if (!close && depth <= 0 && (is_comment || strchr(",;\t", *at))) break;
        if (kind == GPUC_PATTERN_CELL && *last != '\\') depth += !!strchr("[{(", *at) - !!strchr("]})", *at);
        gpuc_text_append(cell, at, 1);
        at += close && *at == '"';
    }
    while (cell->size && cell->data[cell->size - 1] == ' ')
        gpuc_text_truncate(cell, cell->size - 1);
    return close ? close + 1 + strspn(close + 1, " ") : at;
}

/* Whether the cell is one of the words, in any letter case, and before any comment. */
static bool gpuc_cell_is_among(const gpuc_text *cell, const char *words)
{
    char *word = gpuc_lower_rule(gpuc_copy_string(cell->data));
    gpuc_trim_rule(word, word + strcspn(word, "#"), " ");
    const bool found = !strchr(word, ' ') && gpuc_has_word(words, word);
    free(word);
    return found;
}

/* Only a flakes file excuses a flake, so a row that says Flake expects a pass. */
static gpuc_test_verdict gpuc_read_status(const gpuc_text *cell)
{
    static const char *const words[GPUC_VERDICT_COUNT] = {
        "missing",
        "pass warn flake knownflake unexpectedpass unexpectedimprovement(pass) unexpectedimprovement(warn)",
        "",
        "expectedfail",
        "skip unexpectedimprovement(skip)",
        "fail unexpectedimprovement(fail)",
        "crash unexpectedimprovement(crash)",
        "timeout"};
    int verdict = 0;
    while (verdict < GPUC_VERDICT_COUNT && !gpuc_cell_is_among(cell, words[verdict]))
        verdict++;
    return (gpuc_test_verdict)verdict;
}

/* A test's name starts with its suite and a dot. */
static bool gpuc_looks_like_name(const char *cell)
{
    return cell[strcspn(cell, " .")] == '.';
}

/* Finds the columns of names and statuses, from a header or a first row that does not start with a name. */
static void gpuc_find_columns(gpuc_rule_file *file)
{
    const gpuc_text *cells = file->cells;
    const bool is_settled = file->name_column != 0 || file->status_column != 1;
    for (size_t status = 0; status < GPUC_MOST_RULE_CELLS && !is_settled; status++) {
        const bool is_header = gpuc_cell_is_among(&cells[status], GPUC_STATUS_HEADERS);
        const bool is_row = gpuc_read_status(&cells[status]) != GPUC_VERDICT_COUNT &&
                            (file->has_patterns ? status == 0 : !strchr(cells[0].data, '.'));
        for (size_t name = 0; name < GPUC_MOST_RULE_CELLS; name++) {
            if (is_header ? !gpuc_cell_is_among(&cells[name], "test name")
                          : !is_row || !gpuc_looks_like_name(cells[name].data))
                continue;
            file->name_column = name;
            file->status_column = status;
            return;
        }
    }
}

/* Returns where the row's last cell ends, which is on a later line if a quoted cell holds a line break. */
static const char *gpuc_read_cells(gpuc_rule_file *file, const char *at)
{
    const char *starts[GPUC_MOST_RULE_CELLS + 1];
    for (size_t i = 0; i < GPUC_MOST_RULE_CELLS || strchr(",;\t", *at); i++) {
        const size_t column = GPUC_MIN(i, (size_t)GPUC_MOST_RULE_CELLS);
        const bool is_pattern = file->has_patterns && i == file->name_column;
        if (i && strchr(",;\t", *at)) at += 1 + strspn(at + 1, " ");
        starts[column] = at + (gpuc_closing_quote(at) ? 1 + strspn(at + 1, " ") : 0);
        at = gpuc_take_cell(at,
                            is_pattern                 ? GPUC_PATTERN_CELL
                            : i == file->status_column ? GPUC_STATUS_CELL
                                                       : GPUC_PLAIN_CELL,
                            &file->cells[column]);
    }
    if (!file->rows && *file->cells[0].data != '#') gpuc_find_columns(file);
    const gpuc_text *status = &file->cells[file->status_column];
    file->name = file->cells[file->name_column].data;
    file->verdict = gpuc_read_status(status);
    file->status_start = (size_t)(starts[file->status_column] - file->text.data);
    file->status_end = file->status_start + strcspn(status->data, " #");
    return at;
}

/* Returns whether the cells are a row, and not a comment, a header or a title. */
static bool gpuc_is_row(gpuc_rule_file *file)
{
    const char *name = file->name;
    const gpuc_text *status = &file->cells[file->status_column];
    const bool has_status = file->verdict != GPUC_VERDICT_COUNT, has_dot = strchr(name, '.') != NULL;
    if (*name == '#' || (!*name && !status->size) || strcmp(name, "sep=") == 0) return false;
    if (!has_dot && gpuc_cell_is_among(status, GPUC_STATUS_HEADERS " reason comment note")) {
        file->has_only_titles = false;
        return false;
    }
    /* A baseline that is given in place of a flakes file would excuse every test. */
    if (file->has_patterns && gpuc_cell_is_among(status, "pass"))
        gpuc_text_put(&file->trouble, "a row that says Pass belongs in a file for --baseline");
    else if (!*name && (has_status || file->has_patterns))
        gpuc_text_put(&file->trouble, "the row names no test");
    if (has_status || file->has_patterns) return true;
    if (!file->rows && *name != '[' && !gpuc_looks_like_name(name)) {
        file->has_only_titles = true;
        return false;
    }
    gpuc_text_printf(
        &file->trouble,
        "a row is a test's name, a comma, and Pass, Skip, Fail, Crash or Timeout, not \"%.200s\"",
        file->line.data);
    return false;
}

/* Moves `end` past the line that holds `last`, and counts the lines on the way. */
static void gpuc_pass_lines(gpuc_rule_file *file, const char *last)
{
    for (const char *at = file->text.data + file->end; at <= last; file->next_number++) {
        at += strcspn(at, "\r\n");
        at += gpuc_starts_with(at, "\r\n") ? 2 : 1;
        file->end = (size_t)(at - file->text.data);
    }
}

bool gpuc_next_rule(gpuc_rule_file *file)
{
    while (file->end < file->text.size && !file->trouble.size) {
        file->start = file->end;
        file->number = file->next_number;
        const char *at = file->text.data + file->start;
        at += strspn(at, " \t");
        const size_t length = strcspn(at, "\r\n");
        gpuc_text_truncate(&file->line, 0);
        gpuc_text_append(&file->line, at, length);
        gpuc_trim_rule(file->line.data, file->line.data + length, " \t");
        if (!at[length]) {
            gpuc_text_put(&file->trouble, "it holds a NUL byte, as UTF-16 does: save it as UTF-8");
            break;
        }
        file->is_section = gpuc_read_section(file);
        const bool has_cells = !file->is_section && *at != '#';
        gpuc_pass_lines(file, has_cells ? gpuc_read_cells(file, at) : at);
        if (!file->is_section && !(has_cells && gpuc_is_row(file))) continue;
        file->rows += !file->is_section;
        return !file->trouble.size;
    }
    if (file->has_only_titles && !file->rows && !file->trouble.size)
        gpuc_text_put(&file->trouble, "no line is a row: a test's name, a comma and a status");
    return false;
}

gpuc_rule_file gpuc_open_rule_file(const gpuc_run *run, const char *path, bool has_patterns)
{
    gpuc_rule_file file = GPUC_ZEROED;
    file.run = run;
    file.path = path;
    file.has_patterns = has_patterns;
    file.in_section = GPUC_NEW(bool, run->devices.count + 2);
    memset(file.in_section, true, run->devices.count + 2);
    if (path && !gpuc_os_read_file(path, GPUC_LARGEST_RULE_FILE, &file.text))
        gpuc_text_put(&file.trouble, errno == EFBIG ? "it is over 256 MiB" : strerror(errno));
    const char *text = gpuc_text_string(&file.text);
    file.end = gpuc_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    file.next_number = file.status_column = 1;
    if (file.end < file.text.size && !strchr("\r\n", text[file.text.size - 1]))
        gpuc_text_put(&file.text, strstr(text, "\r\n") ? "\r\n" : "\n");
    return file;
}

bool gpuc_rule_applies(const gpuc_rule_file *file, const gpuc_test_result *result)
{
    const gpuc_run *run = file->run;
    return file->in_section[result->device ? (size_t)(result->device - run->devices.items)
                                           : run->devices.count + !result->test->host_only];
}

bool gpuc_close_rule_file(gpuc_rule_file *file, gpuc_text *why)
{
    const bool is_sound = !file->trouble.size;
    if (!is_sound && file->number)
        gpuc_text_printf(why, "%s:%zu: %s", file->path, file->number, file->trouble.data);
    if (!is_sound && !file->number)
        gpuc_text_printf(why, "cannot read %s: %s", file->path, file->trouble.data);
    if (!is_sound && strstr(gpuc_text_string(&file->line), "\xc2\xa0"))
        gpuc_text_put(why, "; the line holds a no-break space");
    for (size_t i = 0; i <= GPUC_MOST_RULE_CELLS; i++)
        gpuc_text_free(&file->cells[i]);
    gpuc_text_free(&file->text);
    gpuc_text_free(&file->trouble);
    gpuc_text_free(&file->line);
    free(file->in_section);
    return is_sound;
}

gpuc_name_table gpuc_make_name_table(const gpuc_run *run, size_t most)
{
    const gpuc_name_table table = {GPUC_NEW(gpuc_known_name, 2 * most + 1), 2 * most + 1};
    for (size_t i = 0; i < run->tests.count; i++)
        gpuc_look_up_name(&table, run->tests.items[i].name, true)->test = &run->tests.items[i];
    return table;
}

gpuc_known_name *gpuc_look_up_name(const gpuc_name_table *table, const char *name, bool add)
{
    gpuc_text shown = GPUC_ZEROED;
    gpuc_put_printable(&shown, name, strlen(name), NULL);
    size_t at = (size_t)(gpuc_hash_string(0, gpuc_text_string(&shown)) % table->size);
    while (table->items[at].name.data && strcmp(table->items[at].name.data, gpuc_text_string(&shown)) != 0)
        at = (at + 1) % table->size;
    gpuc_known_name *known = &table->items[at];
    if (add && !known->name.data)
        known->name = shown;
    else
        gpuc_text_free(&shown);
    return known->name.data ? known : NULL;
}

/* Free the result. */
static char *gpuc_undo_escapes(const char *name)
{
    char *const plain = gpuc_copy_string(name);
    for (char *to = plain; (*to = *name) != '\0'; to++, name++) {
        if (!gpuc_starts_with(name, "\\x") || strspn(name + 2, "0123456789abcdef") < 2) continue;
        const char digits[] = {name[2], name[3], '\0'};
        *to = (char)strtol(digits, NULL, 16);
        name += 3;
    }
    return plain;
}

gpuc_known_name *gpuc_look_up_row(const gpuc_name_table *table, gpuc_rule_file *file)
{
    char *name = gpuc_undo_escapes(file->name);
    gpuc_known_name *known = gpuc_look_up_name(table, name, false);
    /* Release 0.1.0 left a name's own backslash as it was. */
    if (!known) known = gpuc_look_up_name(table, file->name, false);
    if (known && known->section == file->sections + 1)
        gpuc_text_printf(&file->trouble, "%s has a row already", known->name.data);
    if (known) known->section = file->sections + 1;
    free(name);
    return known;
}

void gpuc_free_name_table(gpuc_name_table *table)
{
    for (size_t i = 0; i < table->size; i++)
        gpuc_text_free(&table->items[i].name);
    free(table->items);
}

/* A character that would split the row, or make it a comment, a section or a spreadsheet's formula, becomes
 * \xNN. So does a backslash, if the name would otherwise read back as another. */
void gpuc_put_row_name(gpuc_text *to, const char *name)
{
    gpuc_text shown = GPUC_ZEROED, again = GPUC_ZEROED;
    gpuc_put_printable(&shown, name, strlen(name), NULL);
    char *read_back = gpuc_undo_escapes(shown.data);
    gpuc_put_printable(&again, read_back, strlen(read_back), NULL);
    const bool changes = strcmp(shown.data, gpuc_text_string(&again)) != 0;
    for (const char *at = shown.data; *at; at++) {
        const char *signs = at == shown.data ? ",;\t\" #[=+-@" : at[1] ? ",;\t\"" : ",;\t\" ";
        const bool is_escaped = strchr(signs, *at) || (changes && *at == '\\');
        gpuc_text_printf(to, is_escaped ? "\\x%02x" : "%c", (unsigned char)*at);
    }
    free(read_back);
    gpuc_text_free(&shown);
    gpuc_text_free(&again);
}
