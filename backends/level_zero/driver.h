/* The Level Zero loader, its errors and its devices. */
#ifndef GPUC_LEVEL_ZERO_DRIVER_H
#define GPUC_LEVEL_ZERO_DRIVER_H

#include "backends/level_zero/api.h"
#include "include/backend.h"
#include "src/base/memory.h"
#include "src/compile/clang.h"

enum { GPUC_ZE_INTEL = 0x8086 };

#define GPUC_ZE_AS_FIELD(name, required, parameters) gpuc_ze_result(*name) parameters;
typedef struct {
    void *library;
    GPUC_ZE_CALLS(GPUC_ZE_AS_FIELD)
} gpuc_ze_loader;

/* Filled by gpuc_ze_open. */
GPUC_INTERNAL gpuc_ze_loader *gpuc_ze(void);

typedef struct {
    gpuc_ze_driver_handle driver;
    gpuc_ze_device_handle handle;
    gpuc_ze_device_properties properties;
    gpuc_ze_device_compute_properties compute;
    uint32_t api_version, spirv_version; /* the major number is in the upper half */
    uint32_t capabilities, max_image_size, queue_group;
    uint64_t memory_bytes;
    bool has_offsets, has_fills;
    char vendor[16], driver_version[16], api_name[32];

    bool ocloc_fails;
    gpuc_clang clang;
    gpuc_text extensions, features;
} gpuc_ze_device;

typedef struct {
    gpuc_ze_device *device;
    gpuc_ze_context_handle handle;
} gpuc_ze_context;

/* Any error is GPUC_BROKEN. */
GPUC_INTERNAL gpuc_status gpuc_ze_check(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_MUST(log, call, ...) gpuc_ze_check(gpuc_ze()->call(__VA_ARGS__), #call, log)
/* For calls that pass on what a test asked for: a refused argument or size is GPUC_REJECTED. */
GPUC_INTERNAL gpuc_status gpuc_ze_check_request(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_ASK(log, call, ...) gpuc_ze_check_request(gpuc_ze()->call(__VA_ARGS__), #call, log)

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_describe(void *driver, uint32_t index, gpuc_device_info *info,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_context(void *driver, uint32_t index, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_function gpuc_ze_symbol(void *context, const char *name);
GPUC_INTERNAL const char *gpuc_ze_error_name(void *context, int64_t code);

#endif
