/* The backends that come with gpucheck. */
#ifndef GPUC_DEVICE_BUILTIN_H
#define GPUC_DEVICE_BUILTIN_H

#include "include/backend.h"
#include "src/base/compiler.h"

/* In the order in which devices are listed; NULL past the last. */
GPUC_INTERNAL const gpuc_backend *gpuc_builtin_backend(size_t index);

#endif
