/* Loading a vendor's library. */
#ifndef GPUC_BACKENDS_LIBRARY_H
#define GPUC_BACKENDS_LIBRARY_H

#include "include/backend.h"
#include "src/base/compiler.h"

/* GPUC_ABSENT if there is no such library, and GPUC_BROKEN if there is one that does not load. */
GPUC_INTERNAL gpuc_status gpuc_load_library(const char *name, void **library, gpuc_log *log);

#endif
