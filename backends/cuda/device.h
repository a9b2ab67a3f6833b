/* The two vendors, and a driver's devices, contexts and queues. */
#ifndef GPUC_CUDA_DEVICE_H
#define GPUC_CUDA_DEVICE_H

#include "backends/cuda/api.h"
#include "backends/cuda/library.h"
#include "src/base/memory.h"
#include "src/compile/cache.h"

typedef struct gpuc_cu_driver gpuc_cu_driver;
typedef struct gpuc_cu_device gpuc_cu_device;
typedef struct gpuc_cu_rtc gpuc_cu_rtc;
typedef struct gpuc_cu_route gpuc_cu_route;
typedef struct gpuc_cu_route_kind gpuc_cu_route_kind;

typedef enum {
    /* A failed call replaces the last error, which a test would take for its own. */
    GPUC_CU_KEEPS_LAST_ERROR = 1 << 0,
    /* A grid counts work-items, in 32 bits. */
    GPUC_CU_GRID_COUNTS_ITEMS = 1 << 1,
    /* The runtime gives each `local` parameter four bytes, whatever is passed. So such a kernel is launched
     * through a wrapper that takes addresses, in the dynamic memory after the kernel's own. */
    GPUC_CU_WRAPS_LOCALS = 1 << 2,
    /* The C++ compiler crashes on a processor that it does not know. */
    GPUC_CU_RTC_CRASHES_ON_TARGET = 1 << 3,
    /* The driver compiles PTX: it has a log and a cache for that, and refuses PTX for a later device. */
    GPUC_CU_COMPILES_PTX = 1 << 4
} gpuc_cu_quirk;

/* All that differs between CUDA and HIP, beyond which of the calls in api.h they have. */
typedef struct {
    const char *api, *maker;
    uint32_t quirks;
    gpuc_cu_toolkit toolkit;

    const char *library;
    const char *const *call_names;
    size_t attribute_column;    /* of GPUC_CU_ATTRIBUTES */
    int major_unit, minor_unit; /* in the driver's version number */
    int no_hardware;            /* what it may say in place of "no device" */
    /* Adds the places of `library`. NULL if the system's own search finds it. */
    void (*add_driver_places)(gpuc_cu_search *search);
    const char *(*error_name)(const gpuc_cu_driver *driver, int code);
    gpuc_status (*name_target)(gpuc_cu_device *device, gpuc_log *log);

    uint32_t binaries;                   /* a bit for each gpuc_language that the driver loads */
    const char *any_binary, *one_binary; /* those, in messages */

    const char *rtc_name;
    const char *rtc_advice;     /* if the C++ compiler is missing */
    const char *sample_header;  /* what tells the toolkit's include folder from others */
    const char *inner_includes; /* a folder in that one which is searched too, or NULL */
    void (*add_rtc_places)(const gpuc_cu_driver *driver, gpuc_cu_search *search);
    gpuc_status (*load_rtc)(const gpuc_cu_device *device, gpuc_cu_search *search, gpuc_cu_rtc *rtc);

    const char *opencl_advice;           /* if every OpenCL C compiler is missing */
    const gpuc_cu_route_kind *routes[2]; /* the vendor's own, and a substitute or NULL */
    /* Rewrites a route's output before it is loaded. May be NULL. */
    bool (*adapt)(const char *code, gpuc_text *adapted, gpuc_log *log);
} gpuc_cu_vendor;

struct gpuc_cu_driver {
    const gpuc_cu_vendor *vendor;
    void *library;
    gpuc_cu_calls calls;
    int (*take_linked_last_error)(void); /* of a runtime that is part of the program, or NULL */
    int major, minor;
    char version[32];
    gpuc_cu_device *devices;
};

struct gpuc_cu_device {
    const gpuc_cu_driver *driver;
    int ordinal, handle;
    char name[256];
    char target[256]; /* "sm_90", or "gfx90a:sramecc+:xnack-"; empty until the device is described */
    char api_version[320];
    size_t memory_bytes;
    int limits[GPUC_CU_ATTRIBUTE_COUNT];
    int architecture; /* 90 for sm_90 */
    gpuc_cache_scope cache;
    /* The compilers of CUDA C++ and OpenCL C, which are looked for when first needed. */
    gpuc_cu_rtc *rtc;
    gpuc_cu_route *route;
};

/* Device memory with a fence at each end. */
typedef struct {
    char *start;
    size_t size;
    void *lent; /* the allocation in it, or NULL while it is spare */
} gpuc_cu_mapping;

typedef struct {
    const gpuc_cu_driver *driver;
    gpuc_cu_device *device;
    void *handle;
    bool primary;
    GPUC_LIST(gpuc_cu_mapping) mappings;
    void *filler; /* a program that fills shared memory, or NULL */
} gpuc_cu_context;

typedef struct {
    const gpuc_cu_driver *driver;
    void *stream;
    void *events[2]; /* while the clock runs */
} gpuc_cu_queue;

/* Clears the last error that a failed call leaves behind, and returns the result. */
GPUC_INTERNAL int gpuc_cu_forget(const gpuc_cu_driver *driver, int result);
/* For any result but success: clears the last error, logs the call and its error, and gives GPUC_BROKEN. */
GPUC_INTERNAL gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result,
                                        gpuc_log *log);
#define GPUC_CU_CHECK(driver, field, result, log) \
    gpuc_cu_check(driver, GPUC_CU_NAME((driver)->calls, field), result, log)
#define GPUC_CU_CALL(driver, field, arguments, log)        \
    (gpuc_note_call(GPUC_CU_NAME((driver)->calls, field)), \
     GPUC_CU_CHECK(driver, field, (driver)->calls.field arguments, log))

/* The same, for a caller that must tell errors apart. */
#define GPUC_CU_RESULT(result, driver, field, arguments, log) \
    (gpuc_note_call(GPUC_CU_NAME((driver)->calls, field)),    \
     GPUC_CU_CHECK(driver, field, (result) = (driver)->calls.field arguments, log))

GPUC_INTERNAL gpuc_status gpuc_cu_open(const gpuc_cu_vendor *vendor, const gpuc_driver_desc *desc,
                                       void **driver, uint32_t *device_count, gpuc_log *log);
/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_activate(void *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_allocate_fenced(void *context, size_t bytes, gpuc_fence fence,
                                                  void **memory, void **address, gpuc_log *log);
GPUC_INTERNAL gpuc_fault_kind gpuc_cu_fault_kind(void *context);

/* Makes a fenced allocation's mapping spare. False for any other memory. */
GPUC_INTERNAL bool gpuc_cu_return_fenced(gpuc_cu_context *context, const void *memory);
/* Unmaps spare mappings: all of them, or those beyond what is kept for later tests. */
GPUC_INTERNAL gpuc_status gpuc_cu_trim_mappings(gpuc_cu_context *context, bool keeps_some, gpuc_log *log);

#endif
