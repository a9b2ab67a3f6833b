#include "src/os/regex.h"
#include "src/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define GPUC_REGEX_LIMIT 256ul

/* What is repeated is copied, so nested repeats take time and memory by their product. glibc can
 * overflow the stack on a back-reference, which POSIX's extended syntax lacks anyway. */
static bool gpuc_regex_is_tame(const char *pattern)
{
    unsigned long copies = 1;
    for (const char *at = pattern; *at && copies <= GPUC_REGEX_LIMIT; at++) {
        if (*at == '\\' && at[1] >= '1' && at[1] <= '9') return false;
        if (at > pattern && strchr("*+?", *at) && strchr(")}*+?", at[-1])) copies *= 4;
        if (*at != '{') continue;
        char *end;
        const unsigned long least = strtoul(at + 1, &end, 10);
        const unsigned long most = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
        copies *= GPUC_MIN(GPUC_MAX(least, most), GPUC_REGEX_LIMIT) + 1;
    }
    return copies <= GPUC_REGEX_LIMIT && strlen(pattern) <= GPUC_REGEX_LIMIT;
}

bool gpuc_os_regex_search_each(const char *pattern, const char *const *subjects, size_t count, bool *found,
                               gpuc_text *why)
{
    if (!gpuc_regex_is_tame(pattern)) {
        gpuc_text_printf(why, "it has a back-reference, or more than %lu bytes or repeats", GPUC_REGEX_LIMIT);
        return false;
    }
    return gpuc_os_regex_search_tame(pattern, subjects, count, found, why);
}

gpuc_regex_result gpuc_os_regex_search(const char *pattern, const char *subject, gpuc_text *why)
{
    bool found = false;
    if (!gpuc_os_regex_search_each(pattern, &subject, 1, &found, why)) return GPUC_REGEX_MALFORMED;
    return found ? GPUC_REGEX_FOUND : GPUC_REGEX_ABSENT;
}

/* Copies a class from after its [. Returns its ], or the place of a form that POSIX cannot express. */
static const char *gpuc_translate_class(const char *at, gpuc_text *posix)
{
    bool has_dash = false; /* POSIX takes a dash literally only at an end */
    gpuc_text_put(posix, *at == '^' ? "[^" : "[");
    at += *at == '^';
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        const char *name_end = gpuc_starts_with(at, "[:") ? strstr(at, ":]") : NULL;
        if (name_end) {
            gpuc_text_append(posix, at, (size_t)(name_end + 2 - at));
            at = name_end + 1;
        } else if (*at != '\\') {
            if (strchr("&~", *at) && at[1] == *at) break;
            gpuc_text_append(posix, at, 1);
        } else if (!at[1] || !strchr("dws-\\.+*?(){}|$/,:;=<>#&~_ ", at[1])) {
            break;
        } else if (*++at == '-') {
            has_dash = true;
        } else if (strchr("dws", *at)) {
            gpuc_text_put(posix, *at == 'd' ? "[:digit:]" : *at == 'w' ? "_[:alnum:]" : "[:space:]");
        } else {
            gpuc_text_append(posix, at, 1);
        }
    }
    gpuc_text_put(posix, has_dash ? "-]" : "]");
    return at;
}

bool gpuc_translate_rust_regex(const char *rust, gpuc_text *posix, gpuc_text *why)
{
    static const char *const forms[][2] = {{"\\d", "[0-9]"}, {"\\D", "[^0-9]"}, {"\\A", "^"},
                                           {"\\z", "$"},     {"(?:", "("},      {"*?", "*"},
                                           {"+?", "+"},      {"??", "?"},       {"}?", "}"}};
    for (const char *at = rust; *at; at++) {
        size_t form = 0;
        while (form < GPUC_COUNT_OF(forms) && !gpuc_starts_with(at, forms[form][0]))
            form++;
        const char *const start = at, next = gpuc_lower(at[1]);
        const bool is_unknown_escape = *at == '\\' && next >= 'a' && next <= 'z' && !strchr("wsb", next);
        if (form < GPUC_COUNT_OF(forms)) {
            gpuc_text_put(posix, forms[form][1]);
            at += strlen(forms[form][0]) - 1;
        } else if (*at == '[' ? *(at = gpuc_translate_class(at + 1, posix)) != ']'
                              : is_unknown_escape || gpuc_starts_with(at, "(?")) {
            gpuc_text_printf(why, "this regular expression is not supported, from %.20s on", start);
            return false;
        } else if (*start != '[') {
            at += *at == '\\' && next;
            gpuc_text_append(posix, start, (size_t)(at + 1 - start));
        }
    }
    return true;
}
