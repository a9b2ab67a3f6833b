#include "src/report/escape.h"

#include <string.h>

/* The length of the printable character at `at`, or 0. */
static size_t gpuc_printable_length(const unsigned char *at, size_t left)
{
    if (*at < 0x80) return (*at >= ' ' && *at != 0x7f) || *at == '\t';
    const size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc2 || *at > 0xf4 || length > left) return 0;
    uint32_t code = *at & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fu);
    }
    static const uint32_t lowest[] = {0xa0, 0x800, 0x10000};
    /* Some readers take U+2028 and U+2029 for the end of a line, and XML forbids U+FFFE and U+FFFF. */
    if ((code | 1) == 0x2029 || (code | 1) == 0xffff) return 0;
    return code >= lowest[length - 2] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

void gpuc_put_printable(gpuc_text *to, const char *bytes, size_t size, const char *indent)
{
    while (indent && size && (bytes[size - 1] == '\n' || bytes[size - 1] == '\r'))
        size--;
    for (size_t at = 0; at < size; at++) {
        const size_t first = at;
        for (size_t length = 1; at < size && length; at += length)
            length = gpuc_printable_length((const unsigned char *)bytes + at, size - at);
        gpuc_text_append(to, bytes + first, at - first);
        if (at == size) break;
        if (indent && bytes[at] == '\n')
            gpuc_text_printf(to, "\n%s", indent);
        else if (!indent || bytes[at] != '\r' || bytes[at + 1] != '\n')
            gpuc_text_printf(to, "\\x%02x", (unsigned char)bytes[at]);
    }
}

void gpuc_put_escaped(gpuc_text *to, const char *bytes, size_t size, gpuc_syntax syntax)
{
    /* JSON escapes '<' too, since the HTML report holds the JSON inside a script element. */
    static const char *const signs[] = {"<>&\"\n\t", "<>&", "\"\\\n\t<", "#"};
    gpuc_text clean = GPUC_ZEROED;
    gpuc_put_printable(&clean, bytes, size, syntax == GPUC_XML_TEXT || syntax == GPUC_JSON_TEXT ? "" : NULL);
    for (const char *at = gpuc_text_string(&clean); *at; at++) {
        const size_t plain = strcspn(at, signs[syntax]);
        gpuc_text_append(to, at, plain);
        if (!*(at += plain)) break;
        if (syntax == GPUC_TAP_NAME)
            gpuc_text_put(to, "\\x23"); /* Meson sees a directive even after a backslash */
        else if (syntax != GPUC_JSON_TEXT)
            gpuc_text_printf(to, "&#%d;", *at);
        else if (*at == '<')
            gpuc_text_put(to, "\\u003c");
        else
            gpuc_text_printf(to, "\\%c", *at == '\n' ? 'n' : *at == '\t' ? 't' : *at);
    }
    gpuc_text_free(&clean);
}

void gpuc_put_json(gpuc_text *to, const char *before, const char *string)
{
    gpuc_text_printf(to, "%s\"", before);
    gpuc_put_escaped(to, string, strlen(string), GPUC_JSON_TEXT);
    gpuc_text_put(to, "\"");
}

void gpuc_put_seconds(gpuc_text *to, const char *before, int64_t nanoseconds)
{
    gpuc_text_printf(to, "%s%lld.%06lld", before, (long long)(nanoseconds / 1000000000),
                     (long long)(nanoseconds / 1000 % 1000000));
}

void gpuc_put_plain_name(gpuc_text *to, const char *name, size_t suite_length)
{
    for (size_t i = 0; name[i]; i++) {
        const char sign = gpuc_lower(name[i]);
        if (i == suite_length || sign == '_' || (sign >= '/' && sign <= '9') || (sign >= 'a' && sign <= 'z'))
            gpuc_text_append(to, name + i, 1);
        else
            gpuc_text_printf(to, "_%02x", (unsigned char)sign);
    }
}

void gpuc_put_unbracketed(gpuc_text *to, const char *lines)
{
    for (const char *at = lines; *at; at++) {
        while (*at == ']' && to->size && to->data[to->size - 1] == ' ')
            gpuc_text_truncate(to, to->size - 1);
        gpuc_text_append(to, at, 1);
        if (*at != ']') continue;
        at += strspn(at + 1, " \t");
        if (at[1] & 0x80) gpuc_text_put(to, ":"); /* it may be one of Unicode's spaces */
    }
}
