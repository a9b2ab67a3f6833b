#include "src/os/regex.h"
#include "src/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define GPUC_REGEX_LIMIT 256ul

/* A regex compiler copies what is repeated, so the cost of nested repeats multiplies. glibc can
 * overflow the stack on a back-reference, which POSIX's extended syntax lacks anyway. */
static bool gpuc_regex_is_within_limits(const char *pattern)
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
    if (!gpuc_regex_is_within_limits(pattern)) {
        gpuc_text_printf(why, "it has a back-reference, or more than %lu bytes or repeats", GPUC_REGEX_LIMIT);
        return false;
    }
    return gpuc_os_run_regex(pattern, subjects, count, found, why);
}
