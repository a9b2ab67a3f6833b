/* The files that a source may include, found without a preprocessor: every branch of an #if counts, and every
 * folder that some compiler might search. */
#ifndef GPUC_COMPILE_INCLUDES_H
#define GPUC_COMPILE_INCLUDES_H

#include "include/backend.h"
#include "src/base/hash.h"

/* Adds each such file's text and place in the search, and where the code may hold paths, those and the
 * source's folder. False if the result of a compile may depend on more than that: the time, a file that a
 * macro names, or an option that may name a file. */
GPUC_INTERNAL bool gpuc_digest_includes(gpuc_digest *digest, const gpuc_program_desc *desc);

/* False if code comes before that place on its line. A # there starts no directive, as in a // comment. */
GPUC_INTERNAL bool gpuc_may_start_line(const char *text, const char *at);

#endif
