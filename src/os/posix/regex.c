#include "src/os/regex.h"

#ifndef _WIN32
#include "src/base/memory.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define GPUC_REGEX_LIMIT 256ul

/* glibc copies what is repeated, so nested repeats take time and memory by their product; and it can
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

gpuc_regex_result gpuc_os_regex_search(const char *pattern, const char *subject, gpuc_text *why)
{
    if (!gpuc_regex_is_tame(pattern)) {
        gpuc_text_printf(why, "it has a back-reference, or more than %lu bytes or repeats", GPUC_REGEX_LIMIT);
        return GPUC_REGEX_MALFORMED;
    }
    regex_t compiled;
    int status = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        status = regexec(&compiled, subject, 0, NULL, 0);
        regfree(&compiled);
    }
    if (status == 0) return GPUC_REGEX_FOUND;
    if (status == REG_NOMATCH) return GPUC_REGEX_ABSENT;
    char reason[128];
    regerror(status, NULL, reason, sizeof reason);
    gpuc_text_put(why, reason);
    return GPUC_REGEX_MALFORMED;
}
#endif
