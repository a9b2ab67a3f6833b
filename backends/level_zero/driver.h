/* The Level Zero loader, its errors, devices, contexts and queues. */
#ifndef GPUC_LEVEL_ZERO_DRIVER_H
#define GPUC_LEVEL_ZERO_DRIVER_H

#include "backends/level_zero/api.h"
#include "include/backend.h"
#include "src/compile/cache.h"
#include "src/compile/clang.h"
#include "src/compile/workarounds.h"

typedef enum {
    /* libocloc may compile OpenCL C for the device. */
    GPUC_ZE_HAS_OCLOC = 1 << 0,
    /* The driver takes -D, which the specification lacks, and its own cache goes by a module's flags. */
    GPUC_ZE_TAKES_SALT = 1 << 1,
    /* The driver takes options that act after SPIR-V, such as -cl-denorms-are-zero, as they are. */
    GPUC_ZE_TAKES_CL_OPTIONS = 1 << 2,
    /* The driver finds no variable by name unless the module has -ze-take-global-address. */
    GPUC_ZE_HIDES_VARIABLES = 1 << 3,
    /* There are no in-order lists, so each command must end before its call returns. */
    GPUC_ZE_SYNCHRONOUS = 1 << 4
} gpuc_ze_quirk;

#define GPUC_ZE_AS_FIELD(name, required, parameters) gpuc_ze_result(*name) parameters;
typedef struct {
    void *library;
    GPUC_ZE_CALLS(GPUC_ZE_AS_FIELD)
} gpuc_ze_loader;

/* It is filled when the driver is opened. */
GPUC_INTERNAL gpuc_ze_loader *gpuc_ze(void);

typedef struct {
    gpuc_ze_driver_handle driver;
    gpuc_ze_device_handle handle;
    gpuc_ze_device_properties properties;
    gpuc_ze_device_compute_properties compute;
    uint32_t api_version, spirv_version; /* the major number is in the upper half */
    uint32_t quirks, capabilities, queue_group;
    gpuc_ze_device_image_properties images;
    uint64_t memory_bytes;
    bool has_offsets, has_fills;
    char vendor[16], driver_version[16], api_name[32];

    gpuc_cache_scope cache;
    gpuc_ocloc_invoke invoke_ocloc;
    gpuc_ocloc_free_output free_ocloc_output;
    bool ocloc_fails; /* it is installed, and can build nothing for this device */
    gpuc_clang clang;
    gpuc_text extensions, features;
} gpuc_ze_device;

typedef struct {
    gpuc_ze_device *device;
    gpuc_ze_context_handle handle;
} gpuc_ze_context;

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_command_list_handle list; /* an immediate one */
    uint64_t *stamps; /* two, in host memory that the device can write, while the clock runs */
} gpuc_ze_queue;

/* Makes a call, which a crash's report will name. */
#define GPUC_ZE_TRAILED(call, ...) (gpuc_note_call(#call), gpuc_ze()->call(__VA_ARGS__))
/* Any error is GPUC_BROKEN. */
GPUC_INTERNAL gpuc_status gpuc_ze_check(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_MUST(log, call, ...) gpuc_ze_check(GPUC_ZE_TRAILED(call, __VA_ARGS__), #call, log)
/* For calls that pass on what a test asked for: a refused argument or size is GPUC_REJECTED. */
GPUC_INTERNAL gpuc_status gpuc_ze_check_request(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_ASK(log, call, ...) gpuc_ze_check_request(GPUC_ZE_TRAILED(call, __VA_ARGS__), #call, log)

/* Each fills the slots that its file implements. */
GPUC_INTERNAL void gpuc_ze_set_driver_slots(gpuc_backend *backend);
GPUC_INTERNAL void gpuc_ze_set_queue_slots(gpuc_backend *backend);

#endif
