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
