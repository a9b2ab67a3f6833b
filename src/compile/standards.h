/* Chooses the version of OpenCL C for a source whose options name none. */
#ifndef GPUC_COMPILE_STANDARDS_H
#define GPUC_COMPILE_STANDARDS_H

#include "include/backend.h"
#include "src/base/text.h"

typedef struct {
    /* Builds once, with `standard` ahead of the user's options. It fills `code` only on success. */
    gpuc_status (*build)(const void *self, const char *standard, const gpuc_program_desc *desc,
                         gpuc_text *code, gpuc_log *log);
    const void *self;
    /* Options such as "-cl-std=CL3.0". The second may be NULL. There are two because valid OpenCL C 1.2 can
     * fail to build under a later version, where pointers are generic. */
    const char *first, *second;
} gpuc_compiler;

/* Builds with the first standard. The second is tried only if the first refuses this source and takes the
 * trial program; if it builds, the log gets a note. If the first refuses the trial too, the result is
 * GPUC_BROKEN where the second takes it, and else GPUC_ABSENT. */
GPUC_INTERNAL gpuc_status gpuc_build_opencl_c(const gpuc_compiler *compiler, const gpuc_program_desc *desc,
                                              gpuc_text *code, gpuc_log *log);

/* Builds a program that any working compiler takes. GPUC_ABSENT if it is refused. */
GPUC_INTERNAL gpuc_status gpuc_build_trial(const gpuc_compiler *compiler, const char *standard,
                                           gpuc_log *log);

#endif
