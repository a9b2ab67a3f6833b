/* What a SPIR-V module says of its own kernels. */
#ifndef GPUC_COMPILE_SPIRV_H
#define GPUC_COMPILE_SPIRV_H

#include "include/backend.h"
#include "src/base/memory.h"

typedef struct {
    const char *name;
    gpuc_parameter *parameters; /* never NULL */
    size_t parameter_count;
    uint64_t required_group[3]; /* zeros if the kernel names none */
    uint32_t function;
    char *type_names;
} gpuc_spirv_kernel;

typedef struct {
    GPUC_LIST(gpuc_spirv_kernel) kernels;
    bool has_variables;   /* at program scope, that a kernel can change */
    bool asks_dimensions; /* some kernel calls get_work_dim */
    uint32_t *words;      /* a copy of the module, which the names point into */
    size_t size;          /* of that, in bytes */
} gpuc_spirv;

/* Takes any bytes. GPUC_REJECTED, with the cause and nothing to free, unless they are a module of kernels. */
GPUC_INTERNAL gpuc_status gpuc_spirv_read(const void *bytes, size_t size, gpuc_spirv *module, gpuc_log *log);
/* GPUC_ABSENT, with the reason, if the module's version is later than the latest that the device takes. */
GPUC_INTERNAL gpuc_status gpuc_spirv_check_version(const gpuc_spirv *module, unsigned major, unsigned minor,
                                                   gpuc_log *log);
/* NULL if there is none; then the log lists those there are. */
GPUC_INTERNAL const gpuc_spirv_kernel *gpuc_spirv_find_kernel(const gpuc_spirv *module, const char *name,
                                                              gpuc_log *log);
GPUC_INTERNAL void gpuc_spirv_free(gpuc_spirv *module);

/* A module that any working 64-bit driver builds. `size` gets its bytes. */
GPUC_INTERNAL const uint32_t *gpuc_spirv_empty_kernel(size_t *size);

#endif
