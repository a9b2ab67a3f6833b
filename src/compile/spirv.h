/* Reads the kernels of a SPIR-V module. */
#ifndef GPUC_COMPILE_SPIRV_H
#define GPUC_COMPILE_SPIRV_H

#include "src/compile/code_info.h"

/* Takes any bytes. GPUC_REJECTED, with the cause and nothing to free, unless they are a module of kernels. */
GPUC_INTERNAL gpuc_status gpuc_spirv_read(const void *bytes, size_t size, gpuc_code_info *module,
                                          gpuc_log *log);
/* GPUC_ABSENT, with the reason, if the module's version is later than the latest that the device takes. */
GPUC_INTERNAL gpuc_status gpuc_spirv_check_version(const gpuc_code_info *module, unsigned major,
                                                   unsigned minor, gpuc_log *log);
/* NULL if there is none; then the log lists those there are. */
GPUC_INTERNAL const gpuc_code_kernel *gpuc_spirv_find_kernel(const gpuc_code_info *module, const char *name,
                                                             gpuc_log *log);

/* A module that any working 64-bit driver builds. `size` gets its bytes. */
GPUC_INTERNAL const uint32_t *gpuc_spirv_empty_kernel(size_t *size);

#endif
