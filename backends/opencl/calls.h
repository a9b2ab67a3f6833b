/* Judging what OpenCL calls return. A driver may claim success and do nothing, so answers are checked too. */
#ifndef GPUC_OPENCL_CALLS_H
#define GPUC_OPENCL_CALLS_H

#include "backends/opencl/api.h"
#include "include/backend.h"

/* Returns any status but GPUC_OK. */
#define GPUC_CL_TRY(step)                             \
    do {                                              \
        const gpuc_status gpuc_tried = (step);        \
        if (gpuc_tried != GPUC_OK) return gpuc_tried; \
    } while (0)

GPUC_INTERNAL const char *gpuc_cl_error_name(void *context, int64_t code);

/* Any error is the driver's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check(int32_t error, const char *call, gpuc_log *log);
/* For a call that carries the user's sizes, arguments or code, where some errors are the user's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_request(int32_t error, const char *call, gpuc_log *log);
/* The same, for a call that makes an object. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_made(const void *object, int32_t error, const char *call,
                                             gpuc_log *log);
/* For a sequence that goes on after a failure. */
GPUC_INTERNAL gpuc_status gpuc_cl_worse(gpuc_status one, gpuc_status other);

typedef enum {
    GPUC_CL_OF_PLATFORM,
    GPUC_CL_OF_DEVICE,
    GPUC_CL_OF_MEMORY,
    GPUC_CL_OF_PROGRAM,
    GPUC_CL_OF_BUILD,
    GPUC_CL_OF_KERNEL,
    GPUC_CL_OF_GROUP,
    GPUC_CL_OF_ARGUMENT
} gpuc_cl_subject;

/* Questions to one object. After a failure the rest answer zero or "", so one look at `status` serves all. */
typedef struct {
    const gpuc_cl_api *api;
    gpuc_cl_subject subject;
    void *object;
    void *device;      /* for a build or a group */
    uint32_t argument; /* for an argument */
    gpuc_status status;
    gpuc_log *log;
} gpuc_cl_query;

/* An answer of any size, with a NUL after it, for the caller to free. `size` may be NULL. */
GPUC_INTERNAL char *gpuc_cl_ask(gpuc_cl_query *query, uint32_t name, size_t *size);
/* An answer of exactly this size. */
GPUC_INTERNAL void gpuc_cl_ask_into(gpuc_cl_query *query, uint32_t name, void *answer, size_t size);
GPUC_INTERNAL uint32_t gpuc_cl_ask_uint(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL uint64_t gpuc_cl_ask_ulong(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL size_t gpuc_cl_ask_size(gpuc_cl_query *query, uint32_t name);

#endif
