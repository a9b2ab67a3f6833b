#include "cli/json.h"
#include "src/base/memory.h"
#include "src/report/escape.h"

#include <stdlib.h>
#include <string.h>

enum { JSON_MOST_DEPTH = 32 };

typedef struct {
    const char *at;
    const char *trouble;
} json_reader;

static void json_free(json *value)
{
    while (value) {
        json *next = value->next;
        json_free(value->first);
        free(value->key);
        free(value->text);
        free(value);
        value = next;
    }
}

static void json_expected(json_reader *reader, const char *what)
{
    if (!reader->trouble) reader->trouble = what;
}

static bool json_take(json_reader *reader, char sign)
{
    reader->at += strspn(reader->at, " \t\r\n");
    if (*reader->at != sign) return false;
    reader->at++;
    return true;
}

/* Takes \uXXXX, or returns 0 if there is none. \u0000 is refused with it, since a C string cannot hold it. */
static uint32_t json_take_code_unit(json_reader *reader)
{
    char digits[5] = {0};
    if (!gpuc_starts_with(reader->at, "\\u")) return 0;
    for (size_t i = 0; i < 4; i++)
        if ((digits[i] = reader->at[2 + i]) == '\0' || !strchr("0123456789abcdefABCDEF", digits[i])) return 0;
    reader->at += 6;
    return (uint32_t)strtoul(digits, NULL, 16);
}

static void json_read_escape(json_reader *reader, gpuc_text *text)
{
    static const char signs[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *sign = reader->at[1] ? strchr(signs, reader->at[1]) : NULL;
    if (sign) {
        gpuc_text_append(text, &meanings[sign - signs], 1);
        reader->at += 2;
        return;
    }
    uint32_t code = json_take_code_unit(reader);
    if (code >> 10 == 0xd800 >> 10) {
        const uint32_t low = json_take_code_unit(reader);
        code = low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff) : 0;
    }
    if (!code) json_expected(reader, "a valid escape");
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    gpuc_text_printf(text, "%c", (int)(more ? (0xff80u >> more & 0xff) | code >> 6 * more : code));
    for (int i = more; i-- > 0;)
        gpuc_text_printf(text, "%c", (int)(0x80 | (code >> 6 * i & 0x3f)));
}

/* Starts after the opening quote. */
static char *json_read_string(json_reader *reader)
{
    gpuc_text text = {0};
    while (!reader->trouble) {
        const char *first = reader->at;
        while ((unsigned char)*reader->at >= ' ' && *reader->at != '"' && *reader->at != '\\')
            reader->at++;
        gpuc_text_append(&text, first, (size_t)(reader->at - first));
        if (*reader->at != '\\') break;
        json_read_escape(reader, &text);
    }
    if (*reader->at == '"')
        reader->at++;
    else
        json_expected(reader, "the end of a string");
    return text.data;
}

static bool json_take_digits(json_reader *reader)
{
    const size_t count = strspn(reader->at, "0123456789");
    reader->at += count;
    return count > 0;
}

static void json_read_word(json_reader *reader, json *value)
{
    const char *first = reader->at;
    reader->at += strspn(first, "aeflnrstu");
    bool valid = true;
    if (reader->at == first) {
        value->kind = JSON_NUMBER;
        reader->at += *first == '-';
        valid = *reader->at == '0' ? *reader->at++ : json_take_digits(reader);
        if (valid && *reader->at == '.') valid = *reader->at++ && json_take_digits(reader);
        if (valid && gpuc_lower(*reader->at) == 'e') {
            reader->at += 1 + (reader->at[1] == '+' || reader->at[1] == '-');
            valid = json_take_digits(reader);
        }
    }
    value->text = gpuc_copy_bytes(first, (size_t)(reader->at - first));
    if (!valid || (value->kind == JSON_LITERAL && !gpuc_has_word("true false null", value->text)))
        json_expected(reader, "a value");
}

static json *json_read_value(json_reader *reader, int depth);

static void json_read_items(json_reader *reader, json *parent, int depth)
{
    const bool is_object = parent->kind == JSON_OBJECT;
    if (depth >= JSON_MOST_DEPTH) json_expected(reader, "at most 32 levels of nesting");
    if (reader->trouble || json_take(reader, is_object ? '}' : ']')) return;
    json **last = &parent->first;
    do {
        char *key = is_object && json_take(reader, '"') ? json_read_string(reader) : NULL;
        if (is_object && !(key && json_take(reader, ':'))) json_expected(reader, "a name and a colon");
        *last = json_read_value(reader, depth + 1);
        (*last)->key = key;
        last = &(*last)->next;
    } while (!reader->trouble && json_take(reader, ','));
    if (!reader->trouble && !json_take(reader, is_object ? '}' : ']'))
        json_expected(reader, "a comma or a closing bracket");
}

static json *json_read_value(json_reader *reader, int depth)
{
    json *value = GPUC_NEW(json, 1);
    if (reader->trouble) return value;
    value->kind = json_take(reader, '"')   ? JSON_STRING
                  : json_take(reader, '[') ? JSON_ARRAY
                  : json_take(reader, '{') ? JSON_OBJECT
                                           : JSON_LITERAL;
    if (value->kind == JSON_STRING)
        value->text = json_read_string(reader);
    else if (value->kind == JSON_LITERAL)
        json_read_word(reader, value);
    else
        json_read_items(reader, value, depth);
    return value;
}

json *json_parse(const char *path, const gpuc_text *text, gpuc_text *why)
{
    const char *first = gpuc_text_string(text);
    json_reader reader = {gpuc_starts_with(first, "\xef\xbb\xbf") ? first + 3 : first, NULL};
    json *value = json_read_value(&reader, 0);
    if (reader.at + strspn(reader.at, " \t\r\n") != first + text->size)
        json_expected(&reader, "the end of the file");
    if (!reader.trouble) return value;
    size_t line = 1;
    while (first < reader.at)
        line += *first++ == '\n';
    gpuc_text_printf(why, "%s:%zu: this is not JSON: expected %s", path, line, reader.trouble);
    json_free(value);
    return NULL;
}

void json_write(gpuc_text *to, const json *value)
{
    if (value->key) {
        gpuc_put_json(to, "", value->key);
        gpuc_text_put(to, ":");
    }
    if (value->kind == JSON_STRING) gpuc_put_json(to, "", value->text);
    if (value->kind < JSON_STRING) gpuc_text_put(to, value->text);
    if (value->kind <= JSON_STRING) return;
    gpuc_text_put(to, value->kind == JSON_OBJECT ? "{" : "[");
    for (const json *item = value->first; item; item = item->next) {
        json_write(to, item);
        if (item->next) gpuc_text_put(to, ",");
    }
    gpuc_text_put(to, value->kind == JSON_OBJECT ? "}" : "]");
}
