/* Unified Runtime takes SPIR-V only, so the plug-in has clang and llvm-spirv compile OpenCL C. */
#ifndef TO_SPIRV_H
#define TO_SPIRV_H

#include "gpucheck.h"

/* On success the caller frees `*spirv`. */
gpuc_status to_spirv(const gpuc_program_desc *desc, char **spirv, size_t *size, gpuc_log *log);
/* Whether a module has program-scope variables. */
bool has_variables(const char *spirv, size_t size);

#endif
