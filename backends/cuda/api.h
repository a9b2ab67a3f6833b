/* What gpucheck uses of the vendors' libraries. A test compares each row with their headers.
 * Every function returns an int. Handles and device addresses are pointers: both APIs are 64-bit. */
#ifndef GPUC_CUDA_API_H
#define GPUC_CUDA_API_H

#include "src/base/compiler.h"

/* clang-format off */

/* Field, CUDA's symbol, HIP's symbol, parameters. A bare name that has a _v2 is an older ABI. */
#define GPUC_CU_CALLS(X)                                                                                     \
    X(init, cuInit, hipInit, (unsigned))                                                                     \
    X(version, cuDriverGetVersion, hipRuntimeGetVersion, (int *))                                            \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *))                                            \
    X(device, cuDeviceGet, hipDeviceGet, (int *, int))                                                       \
    X(device_name, cuDeviceGetName, hipDeviceGetName, (char *, int, int))                                    \
    X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int *, int, int))                      \
    X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t *, int))                                \
    X(retain_primary, cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain, (void **, int))                   \
    X(release_primary, cuDevicePrimaryCtxRelease_v2, hipDevicePrimaryCtxRelease, (int))                      \
    X(wait_for_device, cuCtxSynchronize, hipDeviceSynchronize, (void))                                       \
    X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned))                          \
    X(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy, (void *))                                        \
    X(wait_for_stream, cuStreamSynchronize, hipStreamSynchronize, (void *))                                  \
    X(create_event, cuEventCreate, hipEventCreateWithFlags, (void **, unsigned))                             \
    X(destroy_event, cuEventDestroy_v2, hipEventDestroy, (void *))                                           \
    X(record_event, cuEventRecord, hipEventRecord, (void *, void *))                                         \
    X(time_between, cuEventElapsedTime, hipEventElapsedTime, (float *, void *, void *))                      \
    X(allocate, cuMemAlloc_v2, hipMalloc, (void **, size_t))                                                 \
    X(allocate_managed, cuMemAllocManaged, hipMallocManaged, (void **, size_t, unsigned))                    \
    X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void **, size_t, unsigned))                           \
    X(release, cuMemFree_v2, hipFree, (void *))                                                              \
    X(release_pinned, cuMemFreeHost, hipHostFree, (void *))                                                  \
    X(to_device, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void *, const void *, size_t, void *))           \
    X(to_host, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void *, void *, size_t, void *))                   \
    X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void *, void *, size_t, void *))                      \
    X(fill, cuMemsetD32Async, hipMemsetD32Async, (void *, unsigned, size_t, void *))                         \
    X(load, cuModuleLoadDataEx, hipModuleLoadDataEx, (void **, const void *, unsigned, int *, void **))      \
    X(unload, cuModuleUnload, hipModuleUnload, (void *))                                                     \
    X(function, cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *))                  \
    X(variable, cuModuleGetGlobal_v2, hipModuleGetGlobal, (void **, size_t *, void *, const char *))         \
    X(function_attribute, cuFuncGetAttribute, hipFuncGetAttribute, (int *, int, void *))                     \
    X(prefer_cache, cuFuncSetCacheConfig, hipFuncSetCacheConfig, (void *, int))                              \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                                         \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **))

/* The calls that only one vendor has. */
#define GPUC_CU_CUDA_CALLS(X)                                                                                \
    X(error_string, cuGetErrorName, , (int, const char **))                                                  \
    X(create_context, cuCtxCreate_v2, , (void **, unsigned, int))                                            \
    X(destroy_context, cuCtxDestroy_v2, , (void *))                                                          \
    X(pop_context, cuCtxPopCurrent_v2, , (void **))                                                          \
    X(set_context, cuCtxSetCurrent, , (void *))                                                              \
    X(set_function_attribute, cuFuncSetAttribute, , (void *, int, int))                                      \
    X(granularity, cuMemGetAllocationGranularity, , (size_t *, const void *, int))                           \
    X(reserve, cuMemAddressReserve, , (void **, size_t, size_t, void *, uint64_t))                           \
    X(unreserve, cuMemAddressFree, , (void *, size_t))                                                       \
    X(create_memory, cuMemCreate, , (uint64_t *, size_t, const void *, uint64_t))                            \
    X(release_memory, cuMemRelease, , (uint64_t))                                                            \
    X(map, cuMemMap, , (void *, size_t, size_t, uint64_t, uint64_t))                                         \
    X(unmap, cuMemUnmap, , (void *, size_t))                                                                 \
    X(set_access, cuMemSetAccess, , (void *, size_t, const void *, size_t))                                  \
    X(launch_with_attributes, cuLaunchKernelEx, , (const void *, void *, void **, void **))                  \
    X(function_name, cuFuncGetName, , (const char **, void *))                                               \
    X(function_module, cuFuncGetModule, , (void **, void *))                                                 \
    X(parameter_info, cuFuncGetParamInfo, , (void *, size_t, size_t *, size_t *))
#define GPUC_CU_HIP_CALLS(X)                                                                                 \
    X(take_last_error, , hipGetLastError, (void))                                                            \
    X(set_device, , hipSetDevice, (int))                                                                     \
    X(properties_5, , hipGetDeviceProperties, (void *, int))                                                 \
    X(properties_6, , hipGetDevicePropertiesR0600, (void *, int))
/* These came with CUDA 11.0, 11.8, 12.3 and 12.4, and ROCm 6. */
#define GPUC_CU_OPTIONAL_CALLS \
    "cuFuncGetModule cuLaunchKernelEx cuFuncGetName cuFuncGetParamInfo hipGetDevicePropertiesR0600"

#define GPUC_CU_RTC_CALLS(X)                                                                                 \
    X(create, nvrtcCreateProgram, hiprtcCreateProgram,                                                       \
      (void **, const char *, const char *, int, const char *const *, const char *const *))                  \
    X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, (void **))                                         \
    X(add_name, nvrtcAddNameExpression, hiprtcAddNameExpression, (void *, const char *))                     \
    X(compile, nvrtcCompileProgram, hiprtcCompileProgram, (void *, int, const char *const *))                \
    X(lowered_name, nvrtcGetLoweredName, hiprtcGetLoweredName, (void *, const char *, const char **))        \
    X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, (void *, size_t *))                         \
    X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, (void *, char *))                                        \
    X(code_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, (void *, size_t *))                                   \
    X(code, nvrtcGetCUBIN, hiprtcGetCode, (void *, char *))
#define GPUC_CU_NVRTC_CALLS(X)                                                                               \
    X(ptx_size, nvrtcGetPTXSize, , (void *, size_t *))                                                       \
    X(ptx, nvrtcGetPTX, , (void *, char *))                                                                  \
    X(target_count, nvrtcGetNumSupportedArchs, , (int *))                                                    \
    X(targets, nvrtcGetSupportedArchs, , (int *))

typedef struct { uint64_t handle; } gpuc_comgr_handle;
#define GPUC_COMGR_CALLS(X)                                                                                  \
    X(create_data, , amd_comgr_create_data, (int, gpuc_comgr_handle *))                                      \
    X(release_data, , amd_comgr_release_data, (gpuc_comgr_handle))                                           \
    X(set_data, , amd_comgr_set_data, (gpuc_comgr_handle, size_t, const char *))                             \
    X(name_data, , amd_comgr_set_data_name, (gpuc_comgr_handle, const char *))                               \
    X(get_data, , amd_comgr_get_data, (gpuc_comgr_handle, size_t *, char *))                                 \
    X(create_set, , amd_comgr_create_data_set, (gpuc_comgr_handle *))                                        \
    X(destroy_set, , amd_comgr_destroy_data_set, (gpuc_comgr_handle))                                        \
    X(add_to_set, , amd_comgr_data_set_add, (gpuc_comgr_handle, gpuc_comgr_handle))                          \
    X(take_from_set, , amd_comgr_action_data_get_data, (gpuc_comgr_handle, int, size_t, gpuc_comgr_handle *)) \
    X(create_action, , amd_comgr_create_action_info, (gpuc_comgr_handle *))                                  \
    X(destroy_action, , amd_comgr_destroy_action_info, (gpuc_comgr_handle))                                  \
    X(set_target, , amd_comgr_action_info_set_isa_name, (gpuc_comgr_handle, const char *))                   \
    X(set_language, , amd_comgr_action_info_set_language, (gpuc_comgr_handle, int))                          \
    X(set_options, , amd_comgr_action_info_set_option_list, (gpuc_comgr_handle, const char *const *, size_t)) \
    X(set_logging, , amd_comgr_action_info_set_logging, (gpuc_comgr_handle, bool))                           \
    X(act, , amd_comgr_do_action, (int, gpuc_comgr_handle, gpuc_comgr_handle, gpuc_comgr_handle))

/* gpucheck's name, then CUDA's number and name, then HIP's. */
#define GPUC_CU_ATTRIBUTES(X)                                                                                \
    X(GROUP_ITEMS, 1, MAX_THREADS_PER_BLOCK, 56, MaxThreadsPerBlock)                                         \
    X(GROUP_X, 2, MAX_BLOCK_DIM_X, 26, MaxBlockDimX)                                                         \
    X(GROUP_Y, 3, MAX_BLOCK_DIM_Y, 27, MaxBlockDimY)                                                         \
    X(GROUP_Z, 4, MAX_BLOCK_DIM_Z, 28, MaxBlockDimZ)                                                         \
    X(GRID_X, 5, MAX_GRID_DIM_X, 29, MaxGridDimX)                                                            \
    X(GRID_Y, 6, MAX_GRID_DIM_Y, 30, MaxGridDimY)                                                            \
    X(GRID_Z, 7, MAX_GRID_DIM_Z, 31, MaxGridDimZ)                                                            \
    X(USUAL_LOCAL_BYTES, 8, MAX_SHARED_MEMORY_PER_BLOCK, 74, MaxSharedMemoryPerBlock)                        \
    X(LOCAL_BYTES, 97, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 74, MaxSharedMemoryPerBlock)                       \
    X(WARP, 10, WARP_SIZE, 87, WarpSize)                                                                     \
    X(UNITS, 16, MULTIPROCESSOR_COUNT, 63, MultiprocessorCount)                                              \
    X(MAJOR, 75, COMPUTE_CAPABILITY_MAJOR, 23, ComputeCapabilityMajor)                                       \
    X(MINOR, 76, COMPUTE_CAPABILITY_MINOR, 61, ComputeCapabilityMinor)                                       \
    X(MANAGED, 83, MANAGED_MEMORY, 24, ManagedMemory)

/* CUDA's runtime shares the driver's error numbers, and adds these. */
#define GPUC_CU_RUNTIME_ERRORS(X)                                                                            \
    X(cudaErrorInvalidConfiguration, 9) X(cudaErrorInvalidPitchValue, 12) X(cudaErrorInvalidSymbol, 13)      \
    X(cudaErrorInvalidMemcpyDirection, 21) X(cudaErrorInsufficientDriver, 35) X(cudaErrorInvalidDeviceFunction, 98)

/* clang-format on */

#define GPUC_CU_AS_ENUMERATOR(ours, cuda, cuda_name, hip, hip_name) GPUC_CU_##ours,
enum { GPUC_CU_ATTRIBUTES(GPUC_CU_AS_ENUMERATOR) GPUC_CU_ATTRIBUTE_COUNT };

/* A number that both APIs have is the same in both. */
enum {
    GPUC_CU_INVALID_VALUE = 1,
    GPUC_CU_OUT_OF_MEMORY = 2,
    GPUC_CU_INVALID_CONFIGURATION = 9,
    GPUC_CU_STUB_LIBRARY = 34,
    GPUC_CU_DEVICE_UNAVAILABLE = 46,
    GPUC_CU_NO_DEVICE = 100,
    GPUC_CU_INVALID_DEVICE = 101,
    GPUC_CU_INVALID_IMAGE = 200,
    GPUC_CU_NO_BINARY_FOR_GPU = 209,
    GPUC_CU_INVALID_PTX = 218,
    GPUC_CU_UNSUPPORTED_PTX_VERSION = 222,
    GPUC_CU_INVALID_SOURCE = 300,
    GPUC_CU_NOT_FOUND = 500,
    GPUC_CU_ILLEGAL_ADDRESS = 700,
    GPUC_CU_OUT_OF_RESOURCES = 701,
    GPUC_CU_MISALIGNED_ADDRESS = 716,
    GPUC_CU_LAUNCH_FAILED = 719,
    GPUC_CU_TOO_MANY_GROUPS = 720,
    GPUC_CU_INVALID_CLUSTER = 912,

    GPUC_CU_COMPUTE_MODE = 20,
    GPUC_CU_EXCLUSIVE_PROCESS = 3,
    GPUC_CU_CAN_COOPERATE = 95,
    GPUC_CU_CAN_CLUSTER = 120,
    GPUC_CU_LAUNCH_COOPERATIVE = 2,
    GPUC_CU_LAUNCH_CLUSTER = 4,

    GPUC_CU_FUNCTION_GROUP_ITEMS = 0,
    GPUC_CU_FUNCTION_LOCAL_BYTES = 1,
    GPUC_CU_FUNCTION_PRIVATE_BYTES = 3,
    GPUC_CU_FUNCTION_REGISTERS = 4,
    GPUC_CU_FUNCTION_DYNAMIC_BYTES = 8,
    GPUC_CU_FUNCTION_LARGE_CLUSTERS = 14,
    GPUC_CU_JIT_ERRORS = 5,
    GPUC_CU_JIT_ERRORS_SIZE = 6,
    GPUC_CU_ATTACH_GLOBAL = 1,
    GPUC_CU_PINNED = 1,
    GPUC_CU_ON_DEVICE = 1,
    GPUC_CU_READ_WRITE = 3,

    GPUC_CU_RTC_INVALID_OPTION = 5,
    GPUC_CU_RTC_COMPILATION = 6,

    /* Where hipDeviceProp_t keeps gcnArchName. A new layout always gets a new symbol. */
    GPUC_CU_TARGET_AT_5 = 396,
    GPUC_CU_TARGET_AT_6 = 1160,
    GPUC_CU_PROPERTIES_BYTES = 2048
};

/* CUlaunchAttribute and CUlaunchConfig */
typedef struct {
    uint64_t kind;
    unsigned value[16];
} gpuc_cu_launch_attribute;
typedef struct {
    unsigned grid[3], group[3], dynamic_bytes;
    void *stream;
    const gpuc_cu_launch_attribute *attributes;
    unsigned attribute_count;
} gpuc_cu_launch_config;

/* CUmemAllocationProp */
typedef struct {
    int kind, shared_as, place, device;
    uint64_t unused[2];
} gpuc_cu_memory_properties;

enum {
    GPUC_COMGR_ERROR = 1,
    GPUC_COMGR_OPENCL_1_2 = 1,
    GPUC_COMGR_OPENCL_2_0 = 2,
    GPUC_COMGR_SOURCE = 1,
    GPUC_COMGR_LOG = 5,
    GPUC_COMGR_EXECUTABLE = 8
};
/* The actions: add the built-ins' header, compile with the device libraries, link, generate code, link. */
#define GPUC_COMGR_2_STEPS 1, 15, 4, 6, 9
#define GPUC_COMGR_3_STEPS 1, 12, 3, 4, 7

#define GPUC_CU_AS_FIELD(field, cuda, hip, parameters) int(*field) parameters;
#define GPUC_CU_AS_CUDA_NAME(field, cuda, hip, parameters) #cuda,
#define GPUC_CU_AS_HIP_NAME(field, cuda, hip, parameters) #hip,
#define GPUC_CU_DRIVER_ROWS(X) GPUC_CU_CALLS(X) GPUC_CU_CUDA_CALLS(X) GPUC_CU_HIP_CALLS(X)
#define GPUC_CU_RTC_ROWS(X) GPUC_CU_RTC_CALLS(X) GPUC_CU_NVRTC_CALLS(X)

/* Each of these holds the names of its symbols, and then a function pointer for each name. */
typedef struct {
    const char *const *names;
    GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_FIELD)
} gpuc_cu_calls;

typedef struct {
    const char *const *names;
    GPUC_CU_RTC_ROWS(GPUC_CU_AS_FIELD)
} gpuc_cu_rtc_calls;

typedef struct {
    const char *const *names;
    GPUC_COMGR_CALLS(GPUC_CU_AS_FIELD)
} gpuc_comgr_calls;

/* The symbol behind a field of one of those. */
#define GPUC_CU_NAME(calls, field) \
    (calls).names[(size_t)((const char *)&(calls).field - (const char *)&(calls)) / sizeof(gpuc_function) - 1]

#endif
