/* Finds backends, and opens their drivers. */
#ifndef GPUC_DEVICE_DRIVERS_H
#define GPUC_DEVICE_DRIVERS_H

#include "backends/tools.h"
#include "include/backend.h"
#include "src/base/hash.h"
#include "src/base/text.h"

/* The built-in backends that were not left out, then those of gpuc_add_backend. NULL past the end. */
GPUC_INTERNAL const gpuc_backend *gpuc_linked_backend(size_t index);
/* The macro that left a built-in backend out of this program, such as "GPUCHECK_NO_CUDA"; or NULL. The name
 * ends at a ':' or '=', so "cuda:0" and "cuda=libcuda.so" will do. */
GPUC_INTERNAL const char *gpuc_macro_leaving_out(const char *name);
/* False, with the reason, for an unknown version, a bad name or a required slot that is empty. */
GPUC_INTERNAL bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why);
/* Loads and checks a plug-in. NULL on failure, with the reason. */
GPUC_INTERNAL const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why);

/* Calls `found` for each driver that the backend can open by name, if it has any. It loads nothing. */
GPUC_INTERNAL void gpuc_list_drivers(const gpuc_backend *backend,
                                     void (*found)(void *listener, const char *driver), void *listener);

/* A loaded driver. It starts zeroed, and stays open for the rest of the process. */
typedef struct {
    const gpuc_backend *backend; /* NULL until the driver is open */
    void *handle;
    uint32_t device_count;
    gpuc_digest origin; /* of the gpuc_driver_desc, for the compile cache's keys */
    gpuc_text left_out; /* what a named driver said about the devices that it does not offer */
} gpuc_driver;

/* On failure, these two append the reason to `why`. A device that cannot be described gets blank `info`. */
GPUC_INTERNAL gpuc_status gpuc_driver_open(gpuc_driver *driver, const gpuc_backend *backend,
                                           const gpuc_driver_desc *desc, gpuc_text *why);
GPUC_INTERNAL bool gpuc_driver_describe(const gpuc_driver *driver, uint32_t device, gpuc_device_info *info,
                                        gpuc_text *why);

/* Zeroed, with empty strings. */
GPUC_INTERNAL gpuc_device_info gpuc_blank_device_info(void);

#endif
