#include "src/os/regex.h"

#include <regex.h>

bool gpuc_os_run_regex(const char *pattern, const char *const *subjects, size_t count, bool *found,
                       gpuc_text *why)
{
    regex_t compiled;
    int status = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        for (size_t i = 0; i < count && (status == 0 || status == REG_NOMATCH); i++)
            found[i] = (status = regexec(&compiled, subjects[i], 0, NULL, 0)) == 0;
        regfree(&compiled);
    }
    if (status == 0 || status == REG_NOMATCH) return true;
    char reason[128];
    regerror(status, NULL, reason, sizeof reason);
    gpuc_text_put(why, reason);
    return false;
}
