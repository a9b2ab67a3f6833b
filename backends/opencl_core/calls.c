/* Judges the results of OpenCL calls, and asks queries. */
#include "backends/opencl_core/driver.h"

const char *gpuc_cl_error_name(void *context GPUC_IMPL_MAYBE_UNUSED, int64_t code)
{
#define GPUC_CL_AS_NAMED(name, value) {value, "CL_" #name},
    static const struct {
        int32_t code;
        const char *name;
    } errors[] = {GPUC_CL_ERRORS(GPUC_CL_AS_NAMED)};
    for (size_t i = 0; i < GPUC_COUNT_OF(errors); i++)
        if (errors[i].code == code) return errors[i].name;
    return NULL;
}

gpuc_status gpuc_cl_check(int32_t error, const char *call, gpuc_log *log)
{
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;
    const char *name = gpuc_cl_error_name(NULL, error);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "unknown error", (int)error);
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_check_request(int32_t error, const char *call, gpuc_log *log)
{
    if (gpuc_cl_check(error, call, log) == GPUC_OK) return GPUC_OK;
    switch (error) {
    case GPUC_CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case GPUC_CL_INVALID_VALUE:
    case GPUC_CL_INVALID_BUFFER_SIZE:
    case GPUC_CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
    case GPUC_CL_INVALID_IMAGE_SIZE:
    case GPUC_CL_INVALID_MEM_OBJECT:
    case GPUC_CL_INVALID_SAMPLER:
    case GPUC_CL_INVALID_SPEC_ID:
    case GPUC_CL_INVALID_ARG_INDEX:
    case GPUC_CL_INVALID_ARG_VALUE:
    case GPUC_CL_INVALID_ARG_SIZE:
    case GPUC_CL_INVALID_WORK_GROUP_SIZE:
    case GPUC_CL_INVALID_WORK_ITEM_SIZE:
    case GPUC_CL_INVALID_GLOBAL_OFFSET:
    case GPUC_CL_INVALID_GLOBAL_WORK_SIZE: return GPUC_REJECTED;
    default: return GPUC_BROKEN;
    }
}

gpuc_status gpuc_cl_check_made(const void *object, int32_t error, const char *call, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_check_request(error, call, log));
    if (object) return GPUC_OK;
    log->print(log, "%s reported success and made nothing\n", call);
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_worse(gpuc_status one, gpuc_status other)
{
    return GPUC_MAX(one, other);
}

gpuc_status gpuc_cl_drop_program(const gpuc_cl_device *device, void **program, gpuc_status so_far,
                                 gpuc_log *log)
{
    if (*program && GPUC_CL_CALL(device, log, ReleaseProgram, *program)) so_far = GPUC_BROKEN;
    *program = NULL;
    return so_far;
}

gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_device *device, void **kernel, gpuc_status so_far,
                                gpuc_log *log)
{
    if (*kernel && GPUC_CL_CALL(device, log, ReleaseKernel, *kernel)) so_far = GPUC_BROKEN;
    *kernel = NULL;
    return so_far;
}

static int32_t gpuc_cl_call_query(const gpuc_cl_query *query, uint32_t name, size_t room, void *answer,
                                  size_t *size)
{
    const gpuc_cl_api *api = &query->device->api;
    void *object = query->object, *device = query->device->id;
    switch (query->subject) {
    case GPUC_CL_OF_PLATFORM: return api->GetPlatformInfo(object, name, room, answer, size);
    case GPUC_CL_OF_DEVICE: return api->GetDeviceInfo(object, name, room, answer, size);
    case GPUC_CL_OF_EVENT: return api->GetEventInfo(object, name, room, answer, size);
    case GPUC_CL_OF_PROFILE: return api->GetEventProfilingInfo(object, name, room, answer, size);
    case GPUC_CL_OF_MEMORY: return api->GetMemObjectInfo(object, name, room, answer, size);
    case GPUC_CL_OF_PROGRAM: return api->GetProgramInfo(object, name, room, answer, size);
    case GPUC_CL_OF_BUILD: return api->GetProgramBuildInfo(object, device, name, room, answer, size);
    case GPUC_CL_OF_KERNEL: return api->GetKernelInfo(object, name, room, answer, size);
    case GPUC_CL_OF_GROUP: return api->GetKernelWorkGroupInfo(object, device, name, room, answer, size);
    default: return api->GetKernelArgInfo(object, query->argument, name, room, answer, size);
    }
}

size_t gpuc_cl_ask_into(gpuc_cl_query *query, uint32_t name, void *answer, size_t room)
{
    static const char *const calls[] = {
        "clGetPlatformInfo",        "clGetDeviceInfo",   "clGetEventInfo",        "clGetEventProfilingInfo",
        "clGetMemObjectInfo",       "clGetProgramInfo",  "clGetProgramBuildInfo", "clGetKernelInfo",
        "clGetKernelWorkGroupInfo", "clGetKernelArgInfo"};
    if (query->status != GPUC_OK) return 0;
    size_t size = SIZE_MAX;
    gpuc_note_call(calls[query->subject]);
    const int32_t error = gpuc_cl_call_query(query, name, room, answer, &size);
    if (error == GPUC_CL_SUCCESS && size != SIZE_MAX) return size;
    query->status = GPUC_BROKEN;
    query->log->print(query->log, "query 0x%X of ", (unsigned)name);
    if (gpuc_cl_check(error, calls[query->subject], query->log) == GPUC_OK)
        query->log->print(query->log, "%s reported success and gave no answer\n", calls[query->subject]);
    return 0;
}

char *gpuc_cl_ask(gpuc_cl_query *query, uint32_t name, size_t *size)
{
    const size_t room = gpuc_cl_ask_into(query, name, NULL, 0);
    char *answer = GPUC_NEW(char, room + 1);
    if (room > 0) gpuc_cl_ask_into(query, name, answer, room);
    if (size) *size = query->status == GPUC_OK ? room : 0;
    return answer;
}

uint32_t gpuc_cl_ask_uint(gpuc_cl_query *query, uint32_t name)
{
    uint32_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}

uint64_t gpuc_cl_ask_ulong(gpuc_cl_query *query, uint32_t name)
{
    uint64_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}

size_t gpuc_cl_ask_size(gpuc_cl_query *query, uint32_t name)
{
    size_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}
