/* Level Zero modules, their variables and kernels, and launches. */
#ifndef GPUC_LEVEL_ZERO_PROGRAM_H
#define GPUC_LEVEL_ZERO_PROGRAM_H

#include "backends/level_zero/driver.h"
#include "src/compile/spirv.h"

typedef struct gpuc_ze_kernel gpuc_ze_kernel;

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_module_handle module;
    gpuc_code_info spirv;
    uint8_t *binary; /* the driver's own form, once a reset has needed it */
    size_t binary_size;
    gpuc_ze_kernel *kernels;
} gpuc_ze_program;

struct gpuc_ze_kernel {
    gpuc_ze_program *program;
    gpuc_ze_kernel_handle handle;
    const gpuc_code_kernel *spirv;
    gpuc_ze_kernel *next;
};

GPUC_INTERNAL gpuc_status gpuc_ze_release_program(gpuc_ze_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_release_kernel(gpuc_ze_kernel *kernel, gpuc_log *log);

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_build(void *context, const gpuc_program_desc *desc, void **program,
                                        gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_set_cache_preference(void *kernel, gpuc_cache_preference preference,
                                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

#endif
