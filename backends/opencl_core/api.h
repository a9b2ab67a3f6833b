/* The OpenCL calls that gpucheck makes. Every object is a void pointer here. A test compares these
 * declarations with Khronos's headers. */
#ifndef GPUC_OPENCL_CORE_API_H
#define GPUC_OPENCL_CORE_API_H

#include "backends/opencl_core/constants.h"
#include "src/base/compiler.h"

typedef struct {
    uint32_t image_channel_order;
    uint32_t image_channel_data_type;
} gpuc_cl_image_format;

typedef struct {
    uint32_t image_type;
    size_t image_width, image_height, image_depth, image_array_size, image_row_pitch, image_slice_pitch;
    uint32_t num_mip_levels, num_samples;
    void *buffer;
} gpuc_cl_image_desc;

typedef struct {
    size_t origin;
    size_t size;
} gpuc_cl_buffer_region;

typedef struct {
    uint32_t version;
    char name[64];
} gpuc_cl_name_version;

/* What queries end with: the room for the answer, the answer and its size. */
#define GPUC_CL_ANSWER size_t, void *, size_t *
/* What commands end with: the events to wait for and the command's own. */
#define GPUC_CL_EVENTS uint32_t, void *const *, void **

/* X(result, name after "cl", parameters). OpenCL 1.1 has all of these. */
#define GPUC_CL_CORE_CALLS(X)                                                                                \
    X(int32_t, GetPlatformIDs, (uint32_t, void **, uint32_t *))                                              \
    X(int32_t, GetPlatformInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                          \
    X(int32_t, GetDeviceIDs, (void *, uint64_t, uint32_t, void **, uint32_t *))                              \
    X(int32_t, GetDeviceInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                            \
    X(void *, GetExtensionFunctionAddress, (const char *))                                                   \
    X(void *, CreateContext,                                                                                 \
      (const intptr_t *, uint32_t, void *const *, void (*)(const char *, const void *, size_t, void *),      \
       void *, int32_t *))                                                                                   \
    X(int32_t, ReleaseContext, (void *))                                                                     \
    X(void *, CreateCommandQueue, (void *, void *, uint64_t, int32_t *))                                     \
    X(int32_t, ReleaseCommandQueue, (void *))                                                                \
    X(int32_t, Flush, (void *))                                                                              \
    X(int32_t, EnqueueMarker, (void *, void **))                                                             \
    X(int32_t, Finish, (void *))                                                                             \
    X(int32_t, GetEventInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                             \
    X(int32_t, GetEventProfilingInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                    \
    X(int32_t, WaitForEvents, (uint32_t, void *const *))                                                     \
    X(int32_t, ReleaseEvent, (void *))                                                                       \
    X(void *, CreateBuffer, (void *, uint64_t, size_t, void *, int32_t *))                                   \
    X(void *, CreateSubBuffer, (void *, uint64_t, uint32_t, const void *, int32_t *))                        \
    X(void *, CreateImage2D,                                                                                 \
      (void *, uint64_t, const gpuc_cl_image_format *, size_t, size_t, size_t, void *, int32_t *))           \
    X(int32_t, GetMemObjectInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                         \
    X(int32_t, RetainMemObject, (void *))                                                                    \
    X(int32_t, ReleaseMemObject, (void *))                                                                   \
    X(void *, CreateSampler, (void *, uint32_t, uint32_t, uint32_t, int32_t *))                              \
    X(int32_t, ReleaseSampler, (void *))                                                                     \
    X(int32_t, EnqueueWriteBuffer, (void *, void *, uint32_t, size_t, size_t, const void *, GPUC_CL_EVENTS)) \
    X(int32_t, EnqueueReadBuffer, (void *, void *, uint32_t, size_t, size_t, void *, GPUC_CL_EVENTS))        \
    X(int32_t, EnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, GPUC_CL_EVENTS))          \
    X(int32_t, EnqueueCopyBufferToImage,                                                                     \
      (void *, void *, void *, size_t, const size_t *, const size_t *, GPUC_CL_EVENTS))                      \
    X(int32_t, EnqueueCopyImageToBuffer,                                                                     \
      (void *, void *, void *, const size_t *, const size_t *, size_t, GPUC_CL_EVENTS))                      \
    X(void *, EnqueueMapBuffer,                                                                              \
      (void *, void *, uint32_t, uint64_t, size_t, size_t, GPUC_CL_EVENTS, int32_t *))                       \
    X(int32_t, EnqueueUnmapMemObject, (void *, void *, void *, GPUC_CL_EVENTS))                              \
    X(int32_t, EnqueueNDRangeKernel,                                                                         \
      (void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, GPUC_CL_EVENTS))            \
    X(void *, CreateProgramWithSource, (void *, uint32_t, const char **, const size_t *, int32_t *))         \
    X(void *, CreateProgramWithBinary,                                                                       \
      (void *, uint32_t, void *const *, const size_t *, const unsigned char **, int32_t *, int32_t *))       \
    X(int32_t, BuildProgram,                                                                                 \
      (void *, uint32_t, void *const *, const char *, void (*)(void *, void *), void *))                     \
    X(int32_t, GetProgramInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                           \
    X(int32_t, GetProgramBuildInfo, (void *, void *, uint32_t, GPUC_CL_ANSWER))                              \
    X(int32_t, RetainProgram, (void *))                                                                      \
    X(int32_t, ReleaseProgram, (void *))                                                                     \
    X(void *, CreateKernel, (void *, const char *, int32_t *))                                               \
    X(int32_t, CreateKernelsInProgram, (void *, uint32_t, void **, uint32_t *))                              \
    X(int32_t, GetKernelInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                            \
    X(int32_t, GetKernelWorkGroupInfo, (void *, void *, uint32_t, GPUC_CL_ANSWER))                           \
    X(int32_t, SetKernelArg, (void *, uint32_t, size_t, const void *))                                       \
    X(int32_t, RetainKernel, (void *))                                                                       \
    X(int32_t, ReleaseKernel, (void *))

/* Later versions added these. A loader exports them whatever the platform's version. */
#define GPUC_CL_LATER_CALLS(X)                                                                            \
    X(void *, GetExtensionFunctionAddressForPlatform, (void *, const char *))                             \
    X(int32_t, GetKernelArgInfo, (void *, uint32_t, uint32_t, GPUC_CL_ANSWER))                            \
    X(int32_t, EnqueueFillBuffer, (void *, void *, const void *, size_t, size_t, size_t, GPUC_CL_EVENTS)) \
    X(void *, CreateImage,                                                                                \
      (void *, uint64_t, const gpuc_cl_image_format *, const gpuc_cl_image_desc *, void *, int32_t *))    \
    X(int32_t, EnqueueSVMMemcpy, (void *, uint32_t, void *, const void *, size_t, GPUC_CL_EVENTS))        \
    X(int32_t, SetProgramSpecializationConstant, (void *, uint32_t, size_t, const void *))                \
    X(void *, SVMAlloc, (void *, uint64_t, size_t, uint32_t))                                             \
    X(void, SVMFree, (void *, void *))                                                                    \
    X(int32_t, SetKernelArgSVMPointer, (void *, uint32_t, const void *))                                  \
    X(int32_t, SetKernelExecInfo, (void *, uint32_t, size_t, const void *))                               \
    X(void *, CreateProgramWithIL, (void *, const void *, size_t, int32_t *))

/* A platform or driver hands these out by name. */
#define GPUC_CL_EXTENSION_CALLS(X)                                                                   \
    X(int32_t, IcdGetPlatformIDsKHR, (uint32_t, void **, uint32_t *))                                \
    X(void *, CreateProgramWithILKHR, (void *, const void *, size_t, int32_t *))                     \
    X(void *, SharedMemAllocINTEL, (void *, void *, const uint64_t *, size_t, uint32_t, int32_t *))  \
    X(int32_t, GetMemAllocInfoINTEL, (void *, const void *, uint32_t, GPUC_CL_ANSWER))               \
    X(int32_t, EnqueueMemcpyINTEL, (void *, uint32_t, void *, const void *, size_t, GPUC_CL_EVENTS)) \
    X(int32_t, MemBlockingFreeINTEL, (void *, void *))                                               \
    X(int32_t, SetKernelArgMemPointerINTEL, (void *, uint32_t, const void *))

#define GPUC_CL_CALLS(X) GPUC_CL_CORE_CALLS(X) GPUC_CL_LATER_CALLS(X) GPUC_CL_EXTENSION_CALLS(X)

#define GPUC_CL_AS_TYPE(result, name, parameters) typedef result(*gpuc_cl##name) parameters;
GPUC_CL_CALLS(GPUC_CL_AS_TYPE)

/* Intel's runtimes have this, and no header of Khronos does. */
typedef int32_t (*gpuc_clGetDeviceGlobalVariablePointerINTEL)(void *, void *, const char *, size_t *,
                                                              void **);

#define GPUC_CL_AS_FIELD(result, name, parameters) gpuc_cl##name name;
typedef struct {
    GPUC_CL_CALLS(GPUC_CL_AS_FIELD)
} gpuc_cl_api;

#endif
