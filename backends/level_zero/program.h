/* Compiling for Level Zero; its modules, their variables and kernels, and launches. */
#ifndef GPUC_LEVEL_ZERO_PROGRAM_H
#define GPUC_LEVEL_ZERO_PROGRAM_H

#include "backends/level_zero/driver.h"
#include "src/compile/specialize.h"
#include "src/compile/spirv.h"

typedef struct gpuc_ze_kernel gpuc_ze_kernel;

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_module_handle module; /* NULL for the program of a kernel that a test made */
    gpuc_code_info spirv;
    gpuc_text flags; /* that the module is built with */
    gpuc_spec_constants constants;
    gpuc_text binary; /* the driver's own form, once the cache or a reset has needed it */
    gpuc_ze_kernel *kernels;
} gpuc_ze_program;

struct gpuc_ze_kernel {
    gpuc_ze_program *program;
    gpuc_ze_kernel_handle handle;
    const gpuc_code_kernel *spirv;
    bool is_stale; /* it may hold arguments that the running test has not set */
    gpuc_ze_kernel *next;
};

/* A driver takes only SPIR-V. This appends what Intel's libocloc makes of OpenCL C, if that knows the device,
 * and else what clang and llvm-spirv make. It goes through the cache. */
GPUC_INTERNAL gpuc_status gpuc_ze_compile(gpuc_ze_device *device, const gpuc_program_desc *desc,
                                          gpuc_text *spirv, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_describe_features(void *context, gpuc_device_info *info, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_ze_release_program(gpuc_ze_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_release_kernel(gpuc_ze_kernel *kernel, gpuc_log *log);
/* Replaces the handle of a stale kernel. */
GPUC_INTERNAL gpuc_status gpuc_ze_freshen_kernel(gpuc_ze_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL void gpuc_ze_set_program_slots(gpuc_backend *backend);

#endif
