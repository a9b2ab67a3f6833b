#include "src/compile/options.h"
#include "src/os/system.h"

#include <string.h>

void gpuc_add_word(gpuc_names *words, const char *word)
{
    *GPUC_PUSH(char *, *words) = gpuc_copy_string(word);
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

void gpuc_split_search_path(const char *list, gpuc_names *folders)
{
    do {
        const size_t size = strcspn(list, GPUC_OS_PICK(":", ";"));
        *GPUC_PUSH(char *, *folders) = size ? gpuc_copy_bytes(list, size) : gpuc_copy_string(".");
        list += size;
    } while (*list++);
}

/* CCC_OVERRIDE_OPTIONS has a sign before each word. */
void gpuc_list_named_paths(const char *options, gpuc_names *paths)
{
    static const char *const namers[] = {"-I",        "-include-pch", "-include",   "-imacros",
                                         "-isystem",  "-iquote",      "-idirafter", "--include-path",
                                         "--include", "--pre-include"};
    gpuc_names words = GPUC_ZEROED;
    gpuc_split_options(options, &words);
    bool is_due = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i] + strspn(words.items[i], "+^");
        for (size_t k = 0; k < GPUC_COUNT_OF(namers); k++) {
            if (!gpuc_starts_with(word, namers[k])) continue;
            word += strlen(namers[k]) + (word[strlen(namers[k])] == '=');
            is_due = true;
            break;
        }
        if (!is_due || !*word || *word == '-') continue;
        gpuc_add_word(paths, word);
        is_due = false;
    }
    gpuc_names_free(&words);
}
