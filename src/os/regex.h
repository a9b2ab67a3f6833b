/* POSIX extended regular expressions. */
#ifndef GPUC_OS_REGEX_H
#define GPUC_OS_REGEX_H

#include "src/base/text.h"

/* Sets each `found` to whether the pattern matches anywhere in that subject, minding case. False, with the
 * reason, if the pattern is malformed. */
GPUC_INTERNAL bool gpuc_os_regex_search_each(const char *pattern, const char *const *subjects, size_t count,
                                             bool *found, gpuc_text *why);
/* Each system's part of that, for a pattern within the limits. */
GPUC_INTERNAL bool gpuc_os_run_regex(const char *pattern, const char *const *subjects, size_t count,
                                     bool *found, gpuc_text *why);

#endif
