/* The driver, its devices, contexts and queues. */
#ifndef GPUC_CUDA_DEVICE_H
#define GPUC_CUDA_DEVICE_H

#include "backends/cuda/api.h"
#include "include/backend.h"
#include "src/base/text.h"

typedef struct gpuc_cu_device gpuc_cu_device;
typedef struct gpuc_cu_rtc gpuc_cu_rtc;
typedef struct gpuc_cu_route gpuc_cu_route;

typedef struct {
    bool hip;
    void *library;
    gpuc_cu_calls calls;
    int major, minor;
    char version[32];
    gpuc_cu_device *devices;
} gpuc_cu_driver;

struct gpuc_cu_device {
    const gpuc_cu_driver *driver;
    int ordinal, handle;
    char name[256];
    char target[256]; /* "sm_90", or "gfx90a:sramecc+:xnack-"; empty until the device is described */
    char api_version[320];
    size_t memory_bytes;
    int limits[GPUC_CU_ATTRIBUTE_COUNT];
    /* The compilers of CUDA C++ and OpenCL C, looked for when first needed. */
    gpuc_cu_rtc *rtc;
    gpuc_cu_route *route;
};

typedef struct {
    const gpuc_cu_driver *driver;
    gpuc_cu_device *device;
    void *handle;
    bool primary;
} gpuc_cu_context;

typedef struct {
    const gpuc_cu_driver *driver;
    void *stream;
    void *events[2]; /* while the clock runs */
} gpuc_cu_queue;

/* 90 for sm_90. */
GPUC_INTERNAL int gpuc_cu_architecture(const gpuc_cu_device *device);

/* Returns the result. HIP keeps a failure for hipGetLastError, where a test would take it for its own. */
GPUC_INTERNAL int gpuc_cu_forget(const gpuc_cu_driver *driver, int result);
/* GPUC_BROKEN, with the call and its error in the log, for any result but success. It forgets that too. */
GPUC_INTERNAL gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result,
                                        gpuc_log *log);
#define GPUC_CU_CHECK(driver, field, result, log) \
    gpuc_cu_check(driver, GPUC_CU_NAME((driver)->calls, field), result, log)
#define GPUC_CU_CALL(driver, field, arguments, log) \
    GPUC_CU_CHECK(driver, field, (driver)->calls.field arguments, log)

GPUC_INTERNAL gpuc_status gpuc_cu_open(bool hip, const gpuc_driver_desc *desc, void **driver,
                                       uint32_t *device_count, gpuc_log *log);
/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_activate(void *context, gpuc_log *log);
GPUC_INTERNAL void gpuc_cu_end_test(void *context);
GPUC_INTERNAL const char *gpuc_cu_error_name(void *context, int64_t code);

#endif
