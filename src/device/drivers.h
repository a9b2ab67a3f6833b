/* The list of backends: the built-in ones, then those of gpuc_add_backend. Plug-ins come after them. */
#ifndef GPUC_DEVICE_DRIVERS_H
#define GPUC_DEVICE_DRIVERS_H

#include "include/backend.h"
#include "src/base/text.h"

/* NULL past the end. */
GPUC_INTERNAL const gpuc_backend *gpuc_linked_backend(size_t index);
/* False, with the reason, for another version, a bad name or a required slot that is empty. */
GPUC_INTERNAL bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why);
/* Loads and checks it. NULL on failure, with the reason. */
GPUC_INTERNAL const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why);

#endif
