#include "src/compile/options.h"
#include "src/os/system.h"

#include <string.h>

const char *gpuc_add_word(gpuc_names *words, const char *word)
{
    return *GPUC_PUSH(char *, *words) = gpuc_copy_string(word);
}

size_t gpuc_word_index(const gpuc_names *words, const char *word)
{
    size_t index = 0;
    while (index < words->count && strcmp(words->items[index], word) != 0)
        index++;
    return index;
}

bool gpuc_is_listed(const gpuc_names *words, const char *word)
{
    return gpuc_word_index(words, word) < words->count;
}

bool gpuc_split_options(const char *options, gpuc_names *words)
{
    static const char spaces[] = " \t\r\n\f\v";
    gpuc_text word = GPUC_ZEROED;
    bool quoted = false;
    for (const char *at = options; *(at += strspn(at, spaces));) {
        for (; *at && (quoted || !strchr(spaces, *at)); at++) {
            if (*at == '"') {
                quoted = !quoted;
                continue;
            }
            if (at[0] == '\\' && at[1] == '"') at++;
            gpuc_text_append(&word, at, 1);
        }
        gpuc_add_word(words, gpuc_text_string(&word));
        gpuc_text_truncate(&word, 0);
    }
    gpuc_text_free(&word);
    return !quoted;
}

void gpuc_put_option(gpuc_text *options, const char *word)
{
    const char *quote = strpbrk(word, " \t\r\n\f\v") ? "\"" : "";
    gpuc_text_printf(options, "%s%s", options->size ? " " : "", quote);
    for (; *word; word++)
        gpuc_text_printf(options, "%s%c", *word == '"' ? "\\" : "", *word);
    gpuc_text_put(options, quote);
}

gpuc_status gpuc_parse_options(const char *options, gpuc_names *words, gpuc_log *log)
{
    gpuc_names given = GPUC_ZEROED;
    const bool is_closed = gpuc_split_options(options, &given);
    if (!is_closed && log) log->print(log, "a double quote is left open in the options: %s\n", options);
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        const bool takes_next = strlen(word) == 2 && gpuc_has_word("-D -U -I", word) && i + 1 < given.count;
        *GPUC_PUSH(char *, *words) = gpuc_new_text("%s%s", word, takes_next ? given.items[++i] : "").data;
    }
    gpuc_names_free(&given);
    return is_closed ? GPUC_OK : GPUC_REJECTED;
}

const char *gpuc_value_after(const char *word, const char *prefix)
{
    return gpuc_starts_with(word, prefix) && word[strlen(prefix)] ? word + strlen(prefix) : NULL;
}

bool gpuc_put_macro_line(gpuc_text *source, const char *word)
{
    const char *defined = gpuc_value_after(word, "-D"), *undefined = gpuc_value_after(word, "-U");
    if (defined) {
        const size_t name = strcspn(defined, "=");
        gpuc_text_printf(source, "#define %.*s %s\n", (int)name, defined,
                         defined[name] ? defined + name + 1 : "1");
    }
    if (undefined) gpuc_text_printf(source, "#undef %s\n", undefined);
    return defined || undefined;
}

const char *gpuc_last_option(const gpuc_names *words, const char *prefix)
{
    for (size_t i = words->count; i-- > 0;)
        if (gpuc_starts_with(words->items[i], prefix)) return words->items[i];
    return NULL;
}

void gpuc_split_search_path(const char *list, gpuc_names *folders)
{
    do {
        const size_t size = strcspn(list, GPUC_OS_PICK(":", ";"));
        *GPUC_PUSH(char *, *folders) = size ? gpuc_copy_bytes(list, size) : gpuc_copy_string(".");
        list += size;
    } while (*list++);
}

void gpuc_list_named_paths(const char *options, gpuc_names *paths)
{
    static const char *const flags[] = {"-I",        "-include-pch", "-include",   "-imacros",
                                        "-isystem",  "-iquote",      "-idirafter", "--include-path",
                                        "--include", "--pre-include"};
    gpuc_names words = GPUC_ZEROED;
    gpuc_split_options(options, &words);
    bool expects_path = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i] + strspn(words.items[i], "+^"); /* as in CCC_OVERRIDE_OPTIONS */
        for (size_t k = 0; k < GPUC_COUNT_OF(flags); k++) {
            if (!gpuc_skip_prefix(&word, flags[k])) continue;
            word += *word == '=';
            expects_path = true;
            break;
        }
        if (!expects_path || !*word || *word == '-') continue;
        gpuc_add_word(paths, word);
        expects_path = false;
    }
    gpuc_names_free(&words);
}
