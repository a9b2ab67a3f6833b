/* OpenCL C through an installed clang, for devices whose own software has no such compiler. */
#ifndef GPUC_COMPILE_CLANG_H
#define GPUC_COMPILE_CLANG_H

#include "include/backend.h"
#include "src/base/text.h"

/* The paths last for the rest of the process. */
typedef struct {
    const char *path;
    const char *companion; /* NULL if none was asked for */
} gpuc_clang;

/* The newest clang-N on PATH, or else clang. A `companion`, such as "llvm-spirv", must be there with the same
 * ending, since LLVM's tools cannot read a later version's output. GPUC_ABSENT says what to install. */
GPUC_INTERNAL gpuc_status gpuc_find_clang(const char *companion, gpuc_clang *clang, gpuc_log *log);

/* Appends what clang makes of the source. `target` ends with NULL and says what to make ("-target", "spir64",
 * "-c", "-emit-llvm"); the user's options come after it, so their -cl-std wins. GPUC_REJECTED if clang
 * refuses the source or the options, GPUC_ABSENT if it is too old, GPUC_BROKEN if it crashes. */
GPUC_INTERNAL gpuc_status gpuc_run_clang(const gpuc_clang *clang, const char *const *target,
                                         const gpuc_program_desc *desc, gpuc_text *output, gpuc_log *log);

/* Runs one of LLVM's tools and appends its output. It fails as gpuc_run_clang does. */
GPUC_INTERNAL gpuc_status gpuc_run_llvm_tool(const char *const *command, const void *input, size_t size,
                                             gpuc_text *output, gpuc_log *log);

#endif
