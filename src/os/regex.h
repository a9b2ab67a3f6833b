/* POSIX extended regular expressions. */
#ifndef GPUC_OS_REGEX_H
#define GPUC_OS_REGEX_H

#include "src/base/text.h"

typedef enum { GPUC_REGEX_MALFORMED, GPUC_REGEX_ABSENT, GPUC_REGEX_FOUND } gpuc_regex_result;

/* Searches the whole subject, minding case. What is wrong with a malformed pattern is added to `why`. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL gpuc_regex_result gpuc_os_regex_search(const char *pattern, const char *subject,
                                                     gpuc_text *why);
/* The same, compiling once for many subjects. Sets every `found`; false if the pattern is malformed. */
GPUC_INTERNAL bool gpuc_os_regex_search_each(const char *pattern, const char *const *subjects, size_t count,
                                             bool *found, gpuc_text *why);
/* Each system's part of that, for a pattern within the limits. */
GPUC_INTERNAL bool gpuc_os_run_regex(const char *pattern, const char *const *subjects, size_t count,
                                             bool *found, gpuc_text *why);

#endif
