/* Turns a source, as a test declares it, into a built program. */
#ifndef GPUC_KERNEL_SOURCES_H
#define GPUC_KERNEL_SOURCES_H

#include "include/kernels.h"
#include "src/device/program.h"
#include "src/running/locate.h"
#include "src/running/running.h"

/* Only a declarative test's source has both its code and its path. */
GPUC_INTERNAL bool gpuc_is_declarative(const gpuc_source *source);
/* Gets the source's code, reading its file if it has one. The code lasts until the next call. */
GPUC_INTERNAL bool gpuc_load_source(gpuc_running *test, const gpuc_source *source, gpuc_code *code);

/* Gives the program even if the compiler refused it. NULL after a failure or a skip. */
GPUC_INTERNAL gpuc_program *gpuc_try_source(gpuc_running *test, const gpuc_source *source,
                                            const char *options);
/* The same, but a refusal fails the test too. With `may_lack_header`, a baseline may excuse a missing one. */
GPUC_INTERNAL gpuc_program *gpuc_build_source(gpuc_running *test, const gpuc_source *source,
                                              const char *options, bool may_lack_header);

/* Reports what the backend said about the program as a note of the test. */
GPUC_INTERNAL void gpuc_tell_notes(gpuc_running *test, gpuc_program *program);

/* Appends the compiler's log, and quotes the lines that its errors point at. */
GPUC_INTERNAL void gpuc_put_build_log(gpuc_text *to, const gpuc_source *source, const gpuc_program *program);

#endif
