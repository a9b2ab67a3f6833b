/* The backend for oneAPI Level Zero. */
#ifndef GPUC_LEVEL_ZERO_H
#define GPUC_LEVEL_ZERO_H

#include "include/backend.h"
#include "src/base/compiler.h"

GPUC_INTERNAL const gpuc_backend *gpuc_level_zero_backend(void);

#endif
