/* Loads an OpenCL driver, describes its devices, and judges what its calls return. A driver may claim success
 * and do nothing, so its answers are checked too. The OpenCL backend is built on this folder, and the CUDA
 * backend uses it to reach NVIDIA's OpenCL compiler. */
#ifndef GPUC_OPENCL_CORE_DRIVER_H
#define GPUC_OPENCL_CORE_DRIVER_H

#include "backends/opencl_core/api.h"
#include "backends/opencl_core/quirks.h"
#include "src/compile/cache.h"
#include "src/compile/workarounds.h"

typedef struct {
    gpuc_cl_api api;
    void *library; /* that `api` came from */
    void *platform;
    void *id;
    int32_t error; /* of the last GPUC_CL_CREATE */
    gpuc_cache_scope cache;
    bool compiler_works;   /* it has built the trial program under `first_standard` */
    bool excuses_races;    /* until the test ends */
    bool shares_variables; /* likewise, once it holds a GPUC_GLOBAL: see opencl/wrappers.c */

    /* The rest is set by gpuc_cl_examine. */
    bool examined;
    gpuc_device_info info;
    gpuc_cl_runtime runtime;
    const char *first_standard, *second_standard; /* as in gpuc_compiler */
    uint32_t version;       /* the lower of the device's and the platform's, times ten */
    uint32_t spirv_version; /* the latest that it runs, times ten; 0 for none */
    size_t max_parameter_bytes;
    bool has_compiler;
    bool is_discrete;
    bool has_usm; /* without it, shared memory is fine-grained SVM */
} gpuc_cl_device;

typedef GPUC_LIST(gpuc_cl_device) gpuc_cl_driver;

/* The backend's slot. It may be called again, and `driver` gets a gpuc_cl_driver. */
GPUC_INTERNAL gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log);
/* Makes a cl_context. GPUC_REJECTED if another process may hold the device. */
GPUC_INTERNAL gpuc_status gpuc_cl_make_context(gpuc_cl_device *device, void **context, gpuc_log *log);
/* An extension function of the device's platform, or NULL. */
GPUC_INTERNAL gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name);
#define GPUC_CL_EXTENSION(device, name) ((gpuc_cl##name)gpuc_cl_extension(device, "cl" #name))
/* Sets an environment variable, and returns a copy of its old value for the second function. */
GPUC_INTERNAL char *gpuc_cl_swap_variable(const char *name, const char *value);
GPUC_INTERNAL void gpuc_cl_restore_variable(const char *name, char *saved);

/* Returns any status but GPUC_OK. */
#define GPUC_CL_TRY(step)                             \
    do {                                              \
        const gpuc_status gpuc_tried = (step);        \
        if (gpuc_tried != GPUC_OK) return gpuc_tried; \
    } while (0)

/* Calls clNAME, which a crash's report will name. */
#define GPUC_CL_TRAILED(device, name, ...) (gpuc_note_call("cl" #name), (device)->api.name(__VA_ARGS__))
/* The same, and judges its error by gpuc_cl_check. */
#define GPUC_CL_CALL(device, log, name, ...) \
    gpuc_cl_check(GPUC_CL_TRAILED(device, name, __VA_ARGS__), "cl" #name, log)
/* Sets `object` to what clNAME makes, and judges it by gpuc_cl_check_made. It adds the last argument. */
#define GPUC_CL_CREATE(device, log, object, name, ...)                        \
    ((device)->error = GPUC_CL_SUCCESS,                                       \
     (object) = GPUC_CL_TRAILED(device, name, __VA_ARGS__, &(device)->error), \
     gpuc_cl_check_made(object, (device)->error, "cl" #name, log))

GPUC_INTERNAL const char *gpuc_cl_error_name(void *context, int64_t code);
/* Takes any error for the driver's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check(int32_t error, const char *call, gpuc_log *log);
/* For a call that carries the user's sizes, arguments or code, where some errors are the user's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_request(int32_t error, const char *call, gpuc_log *log);
/* The same, for a call that makes an object. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_made(const void *object, int32_t error, const char *call,
                                             gpuc_log *log);
/* For a sequence that goes on after a failure. */
GPUC_INTERNAL gpuc_status gpuc_cl_worse(gpuc_status one, gpuc_status other);
/* These two release a handle unless it is NULL, and set it to NULL. They return the worse of `so_far` and
 * their own status. */
GPUC_INTERNAL gpuc_status gpuc_cl_drop_program(const gpuc_cl_device *device, void **program,
                                               gpuc_status so_far, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_device *device, void **kernel, gpuc_status so_far,
                                              gpuc_log *log);

typedef enum {
    GPUC_CL_OF_PLATFORM,
    GPUC_CL_OF_DEVICE,
    GPUC_CL_OF_EVENT,
    GPUC_CL_OF_PROFILE,
    GPUC_CL_OF_MEMORY,
    GPUC_CL_OF_PROGRAM,
    GPUC_CL_OF_BUILD,
    GPUC_CL_OF_KERNEL,
    GPUC_CL_OF_GROUP,
    GPUC_CL_OF_ARGUMENT
} gpuc_cl_subject;

/* Questions to one object. After a failure every answer is zero or "", so one check of `status` will do. */
typedef struct {
    const gpuc_cl_device *device;
    gpuc_cl_subject subject;
    void *object;
    uint32_t argument; /* for GPUC_CL_OF_ARGUMENT */
    gpuc_status status;
    gpuc_log *log;
} gpuc_cl_query;

/* An answer of any size, with a NUL after it, for the caller to free. `size` may be NULL. */
GPUC_INTERNAL char *gpuc_cl_ask(gpuc_cl_query *query, uint32_t name, size_t *size);
/* Writes an answer of up to `room` bytes, and returns its size. */
GPUC_INTERNAL size_t gpuc_cl_ask_into(gpuc_cl_query *query, uint32_t name, void *answer, size_t room);
GPUC_INTERNAL uint32_t gpuc_cl_ask_uint(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL uint64_t gpuc_cl_ask_ulong(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL size_t gpuc_cl_ask_size(gpuc_cl_query *query, uint32_t name);

#endif
