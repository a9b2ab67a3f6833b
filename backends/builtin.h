/* The backends that come with gpucheck. */
#ifndef GPUC_BACKENDS_BUILTIN_H
#define GPUC_BACKENDS_BUILTIN_H

#include "backends/backend.h"

/* In the order in which devices are listed; NULL past the last. */
GPUC_INTERNAL const gpuc_backend *gpuc_builtin_backend(size_t index);

#endif
