#include "src/base/text.h"
#include "src/base/memory.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the text and returns where the new bytes go. */
static char *gpuc_text_extend(gpuc_text *text, size_t size)
{
    text->data = (char *)gpuc_reserve(text->data, &text->capacity, text->size + size + 1, 1);
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void gpuc_text_append(gpuc_text *text, const void *bytes, size_t size)
{
    if (!text) return;
    char *end = gpuc_text_extend(text, size);
    if (size) memcpy(end, bytes, size);
}

void gpuc_text_put(gpuc_text *text, const char *string)
{
    gpuc_text_append(text, string, strlen(string));
}

void gpuc_text_printf(gpuc_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(text, format, arguments);
    va_end(arguments);
}

gpuc_text gpuc_new_text(const char *format, ...)
{
    gpuc_text text = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text;
}

void gpuc_text_vprintf(gpuc_text *text, const char *format, va_list arguments)
{
    if (!text) return;
    char usual[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(usual, sizeof usual, format, arguments);
    if (length < 0)
        gpuc_text_put(text, format);
    else if ((size_t)length < sizeof usual)
        gpuc_text_append(text, usual, (size_t)length);
    else
        vsnprintf(gpuc_text_extend(text, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
}

void gpuc_text_real(gpuc_text *text, long double value, int digits)
{
    char number[96];
    GPUC_SNPRINTF_LONG_DOUBLE(number, sizeof number, "%.*Lg", digits, value);
    const char *separator = localeconv()->decimal_point;
    const char *at = strstr(number, separator);
    if (at)
        gpuc_text_printf(text, "%.*s.%s", (int)(at - number), number, at + strlen(separator));
    else
        gpuc_text_put(text, number);
}

void gpuc_text_localize(gpuc_text *text, const char *number, size_t size)
{
    const char *point = (const char *)memchr(number, '.', size);
    gpuc_text_append(text, number, point ? (size_t)(point - number) : size);
    if (!point) return;
    gpuc_text_put(text, localeconv()->decimal_point);
    gpuc_text_append(text, point + 1, size - (size_t)(point + 1 - number));
}

const char *gpuc_text_string(const gpuc_text *text)
{
    return text->data ? text->data : "";
}

void gpuc_text_truncate(gpuc_text *text, size_t size)
{
    if (size >= text->size) return;
    text->size = size;
    text->data[size] = '\0';
}

void gpuc_text_free(gpuc_text *text)
{
    free(text->data);
    memset(text, 0, sizeof *text);
}

bool gpuc_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool gpuc_skip_prefix(const char **at, const char *prefix)
{
    const bool found = gpuc_starts_with(*at, prefix);
    if (found) *at += strlen(prefix);
    return found;
}

bool gpuc_read_decimal(const char **at, uint64_t most, uint64_t *number)
{
    const char *first = *at;
    for (*number = 0; GPUC_IS_DIGIT(**at); ++*at) {
        const uint64_t digit = (uint64_t)(**at - '0');
        if (digit > most || *number > (most - digit) / 10) return false;
        *number = *number * 10 + digit;
    }
    return *at > first;
}

bool gpuc_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool gpuc_has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    if (length == 0) return false;
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
    return false;
}

const char *gpuc_operator_word(char sign)
{
    static const char operators[] = "+-*/%=<>!&|^~";
    static const char *const words[] = {"plus", "minus", "times", "over", "mod", "eq",    "lt",
                                        "gt",   "not",   "and",   "or",   "xor", "tilde", NULL};
    const char *found = strchr(operators, sign);
    return found ? words[found - operators] : NULL;
}

char gpuc_lower(char letter)
{
    if (letter < 'A' || letter > 'Z') return letter;
    return (char)(letter - 'A' + 'a');
}

size_t gpuc_edit_distance(const char *typed, size_t length, const char *name)
{
    size_t row[32];
    length = GPUC_MIN(length, GPUC_COUNT_OF(row) - 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *name && *name != ' '; name++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (gpuc_lower(typed[j - 1]) != *name);
            diagonal = row[j];
            row[j] = GPUC_MIN(changed, GPUC_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* Only the last star is ever retried, so the time is at most the product of the lengths. */
bool gpuc_pattern_matches(const char *pattern, const char *end, const char *name)
{
    const char *star = NULL, *resume = name;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (pattern < end && (*pattern == '?' || *pattern == *name)) {
            pattern++;
            name++;
        } else if (star) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

bool gpuc_mentions(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)) != NULL; at++)
        if ((at == text || !GPUC_IS_NAME_CHAR(at[-1])) && !GPUC_IS_NAME_CHAR(at[strlen(name)])) return true;
    return false;
}
