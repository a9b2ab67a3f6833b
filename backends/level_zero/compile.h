/* OpenCL C to SPIR-V, which is all that a Level Zero driver takes. */
#ifndef GPUC_LEVEL_ZERO_COMPILE_H
#define GPUC_LEVEL_ZERO_COMPILE_H

#include "backends/level_zero/driver.h"

/* By Intel's libocloc if it knows the device, else by clang and llvm-spirv. Through the cache; `spirv` starts
 * empty. */
GPUC_INTERNAL gpuc_status gpuc_ze_compile(gpuc_ze_device *device, const gpuc_program_desc *desc,
                                          gpuc_text *spirv, gpuc_log *log);
/* A slot of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_describe_features(void *context, gpuc_device_info *info, gpuc_log *log);

#endif
