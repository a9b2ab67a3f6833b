/* The part of Level Zero's C interface that gpucheck uses. gpuc_ze_x is the vendor's ze_x_t, GPUC_ZE_X is
 * ZE_X, and fields keep their names: a test relies on that to compare all of it with the real header. */
#ifndef GPUC_LEVEL_ZERO_API_H
#define GPUC_LEVEL_ZERO_API_H

#include "src/base/compiler.h"

typedef uint32_t gpuc_ze_result;
typedef void *gpuc_ze_driver_handle, *gpuc_ze_device_handle, *gpuc_ze_context_handle,
    *gpuc_ze_command_list_handle, *gpuc_ze_event_handle, *gpuc_ze_image_handle, *gpuc_ze_sampler_handle,
    *gpuc_ze_module_handle, *gpuc_ze_module_build_log_handle, *gpuc_ze_kernel_handle;

/* Each is ZE_RESULT_ERROR_ and its name. */
#define GPUC_ZE_ERRORS(X)                         \
    X(DEVICE_LOST, 0x70000001)                    \
    X(OUT_OF_HOST_MEMORY, 0x70000002)             \
    X(OUT_OF_DEVICE_MEMORY, 0x70000003)           \
    X(MODULE_BUILD_FAILURE, 0x70000004)           \
    X(MODULE_LINK_FAILURE, 0x70000005)            \
    X(DEVICE_REQUIRES_RESET, 0x70000006)          \
    X(DEVICE_IN_LOW_POWER_STATE, 0x70000007)      \
    X(INSUFFICIENT_PERMISSIONS, 0x70010000)       \
    X(NOT_AVAILABLE, 0x70010001)                  \
    X(DEPENDENCY_UNAVAILABLE, 0x70020000)         \
    X(UNINITIALIZED, 0x78000001)                  \
    X(UNSUPPORTED_VERSION, 0x78000002)            \
    X(UNSUPPORTED_FEATURE, 0x78000003)            \
    X(INVALID_ARGUMENT, 0x78000004)               \
    X(INVALID_NULL_HANDLE, 0x78000005)            \
    X(HANDLE_OBJECT_IN_USE, 0x78000006)           \
    X(INVALID_NULL_POINTER, 0x78000007)           \
    X(INVALID_SIZE, 0x78000008)                   \
    X(UNSUPPORTED_SIZE, 0x78000009)               \
    X(UNSUPPORTED_ALIGNMENT, 0x7800000a)          \
    X(INVALID_SYNCHRONIZATION_OBJECT, 0x7800000b) \
    X(INVALID_ENUMERATION, 0x7800000c)            \
    X(UNSUPPORTED_ENUMERATION, 0x7800000d)        \
    X(UNSUPPORTED_IMAGE_FORMAT, 0x7800000e)       \
    X(INVALID_NATIVE_BINARY, 0x7800000f)          \
    X(INVALID_GLOBAL_NAME, 0x78000010)            \
    X(INVALID_KERNEL_NAME, 0x78000011)            \
    X(INVALID_FUNCTION_NAME, 0x78000012)          \
    X(INVALID_GROUP_SIZE_DIMENSION, 0x78000013)   \
    X(INVALID_GLOBAL_WIDTH_DIMENSION, 0x78000014) \
    X(INVALID_KERNEL_ARGUMENT_INDEX, 0x78000015)  \
    X(INVALID_KERNEL_ARGUMENT_SIZE, 0x78000016)   \
    X(INVALID_KERNEL_ATTRIBUTE_VALUE, 0x78000017) \
    X(INVALID_MODULE_UNLINKED, 0x78000018)        \
    X(INVALID_COMMAND_LIST_TYPE, 0x78000019)      \
    X(OVERLAPPING_REGIONS, 0x7800001a)            \
    X(UNKNOWN, 0x7ffffffe)
#define GPUC_ZE_AS_CONSTANT(name, value) GPUC_ZE_RESULT_ERROR_##name = value,
enum { GPUC_ZE_ERRORS(GPUC_ZE_AS_CONSTANT) GPUC_ZE_RESULT_NOT_READY = 1 };

enum {
    GPUC_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 0x1,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 0x3,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 0x5,
    GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 0x8,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES = 0xa,
    GPUC_ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd,
    GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe,
    GPUC_ZE_STRUCTURE_TYPE_IMAGE_DESC = 0x13,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15,
    GPUC_ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16,
    GPUC_ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b,
    GPUC_ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d,
    GPUC_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1e,
    GPUC_ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f,

    GPUC_ZE_DEVICE_TYPE_GPU = 1,
    GPUC_ZE_DEVICE_TYPE_CPU = 2,
    GPUC_ZE_DEVICE_TYPE_VPU = 5,
    GPUC_ZE_DEVICE_MODULE_FLAG_FP16 = 1,
    GPUC_ZE_DEVICE_MODULE_FLAG_FP64 = 2,
    GPUC_ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 4,
    GPUC_ZE_DEVICE_FP_FLAG_DENORM = 1,
    GPUC_ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1,

    GPUC_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1,
    GPUC_ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 2,
    GPUC_ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS = 1,
    GPUC_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,

    GPUC_ZE_IMAGE_FLAG_KERNEL_WRITE = 1,
    GPUC_ZE_IMAGE_TYPE_1D = 0,
    GPUC_ZE_IMAGE_TYPE_1DARRAY = 1,
    GPUC_ZE_IMAGE_TYPE_2D = 2,
    GPUC_ZE_IMAGE_TYPE_2DARRAY = 3,
    GPUC_ZE_IMAGE_TYPE_3D = 4,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8 = 0,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16 = 1,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32 = 2,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8 = 3,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 = 4,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16 = 5,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32 = 7,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8,
    GPUC_ZE_IMAGE_FORMAT_TYPE_UINT = 0,
    GPUC_ZE_IMAGE_FORMAT_TYPE_SINT = 1,
    GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM = 2,
    GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM = 3,
    GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT = 4,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R = 0,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_G = 1,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B = 2,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_A = 3,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0 = 4,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_1 = 5,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_NONE = 0,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_REPEAT = 1,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP = 2,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_MIRROR = 4,
    GPUC_ZE_SAMPLER_FILTER_MODE_LINEAR = 1,

    GPUC_ZE_MODULE_FORMAT_IL_SPIRV = 0,
    GPUC_ZE_MODULE_FORMAT_NATIVE = 1,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 2,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 4,
    GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_SLM = 1,
    GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_DATA = 2
};

#define GPUC_ZE_GLOBAL_OFFSET_EXP_NAME "ZE_experimental_global_offset"

/* Nearly every struct starts with these fields. */
#define GPUC_ZE_TAGGED \
    uint32_t stype;    \
    const void *pNext

typedef struct {
    GPUC_ZE_TAGGED;
    uint8_t uuid[16];
    uint32_t driverVersion;
} gpuc_ze_driver_properties;

typedef struct {
    char name[256];
    uint32_t version;
} gpuc_ze_driver_extension_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t type, vendorId, deviceId, flags, subdeviceId, coreClockRate;
    uint64_t maxMemAllocSize;
    uint32_t maxHardwareContexts, maxCommandQueuePriority, numThreadsPerEU, physicalEUSimdWidth;
    uint32_t numEUsPerSubslice, numSubslicesPerSlice, numSlices;
    uint64_t timerResolution;
    uint32_t timestampValidBits, kernelTimestampValidBits;
    uint8_t uuid[16];
    char name[256];
} gpuc_ze_device_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ;
    uint32_t maxGroupCountX, maxGroupCountY, maxGroupCountZ;
    uint32_t maxSharedLocalMemory, numSubGroupSizes, subGroupSizes[8];
} gpuc_ze_device_compute_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t spirvVersionSupported, flags, fp16flags, fp32flags, fp64flags, maxArgumentsSize,
        printfBufferSize;
    uint8_t nativeKernelSupported[16];
} gpuc_ze_device_module_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
    size_t maxMemoryFillPatternSize;
    uint32_t numQueues;
} gpuc_ze_command_queue_group_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, maxClockRate, maxBusWidth;
    uint64_t totalSize;
    char name[256];
} gpuc_ze_device_memory_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t hostAllocCapabilities, deviceAllocCapabilities, sharedSingleDeviceAllocCapabilities;
    uint32_t sharedCrossDeviceAllocCapabilities, sharedSystemAllocCapabilities;
} gpuc_ze_device_memory_access_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t maxImageDims1D, maxImageDims2D, maxImageDims3D;
    uint64_t maxImageBufferSize;
    uint32_t maxImageArraySlices, maxSamplers, maxReadImageArgs, maxWriteImageArgs;
} gpuc_ze_device_image_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
} gpuc_ze_context_desc, gpuc_ze_host_mem_alloc_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, ordinal;
} gpuc_ze_device_mem_alloc_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t ordinal, index, flags, mode, priority;
} gpuc_ze_command_queue_desc;

typedef struct {
    uint32_t layout, type, x, y, z, w;
} gpuc_ze_image_format;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, type;
    gpuc_ze_image_format format;
    uint64_t width;
    uint32_t height, depth, arraylevels, miplevels;
} gpuc_ze_image_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t addressMode, filterMode;
    uint8_t isNormalized;
} gpuc_ze_sampler_desc;

typedef struct {
    uint32_t numConstants;
    const uint32_t *pConstantIds;
    const void **pConstantValues;
} gpuc_ze_module_constants;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t format;
    size_t inputSize;
    const uint8_t *pInputModule;
    const char *pBuildFlags;
    const gpuc_ze_module_constants *pConstants;
} gpuc_ze_module_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
    const char *pKernelName;
} gpuc_ze_kernel_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t numKernelArgs, requiredGroupSizeX, requiredGroupSizeY, requiredGroupSizeZ;
    uint32_t requiredNumSubGroups, requiredSubgroupSize, maxSubgroupSize, maxNumSubgroups;
    uint32_t localMemSize, privateMemSize, spillMemSize;
    uint8_t uuid[32];
} gpuc_ze_kernel_properties;

typedef struct {
    uint32_t groupCountX, groupCountY, groupCountZ;
} gpuc_ze_group_count;

typedef struct gpuc_ze_image_region gpuc_ze_image_region;

/* Every command ends with the events to signal and to wait for. In-order lists need none. */
#define GPUC_ZE_EVENTS gpuc_ze_event_handle, uint32_t, gpuc_ze_event_handle *
#define GPUC_ZE_NO_EVENTS NULL, 0, NULL

/* Name, whether every loader has it, parameters. Each returns a gpuc_ze_result. */
#define GPUC_ZE_CALLS(X)                                                                                     \
    X(zeInit, true, (uint32_t))                                                                              \
    X(zeDriverGet, true, (uint32_t *, gpuc_ze_driver_handle *))                                              \
    X(zeDriverGetApiVersion, true, (gpuc_ze_driver_handle, uint32_t *))                                      \
    X(zeDriverGetProperties, true, (gpuc_ze_driver_handle, gpuc_ze_driver_properties *))                     \
    X(zeDriverGetExtensionProperties, true,                                                                  \
      (gpuc_ze_driver_handle, uint32_t *, gpuc_ze_driver_extension_properties *))                            \
    X(zeDriverGetExtensionFunctionAddress, true, (gpuc_ze_driver_handle, const char *, void **))             \
    X(zeDeviceGet, true, (gpuc_ze_driver_handle, uint32_t *, gpuc_ze_device_handle *))                       \
    X(zeDeviceGetProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_properties *))                     \
    X(zeDeviceGetComputeProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_compute_properties *))      \
    X(zeDeviceGetModuleProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_module_properties *))        \
    X(zeDeviceGetCommandQueueGroupProperties, true,                                                          \
      (gpuc_ze_device_handle, uint32_t *, gpuc_ze_command_queue_group_properties *))                         \
    X(zeDeviceGetMemoryProperties, true,                                                                     \
      (gpuc_ze_device_handle, uint32_t *, gpuc_ze_device_memory_properties *))                               \
    X(zeDeviceGetMemoryAccessProperties, true,                                                               \
      (gpuc_ze_device_handle, gpuc_ze_device_memory_access_properties *))                                    \
    X(zeDeviceGetImageProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_image_properties *))          \
    X(zeContextCreate, true,                                                                                 \
      (gpuc_ze_driver_handle, const gpuc_ze_context_desc *, gpuc_ze_context_handle *))                       \
    X(zeContextGetStatus, true, (gpuc_ze_context_handle))                                                    \
    X(zeContextDestroy, true, (gpuc_ze_context_handle))                                                      \
    X(zeCommandListCreateImmediate, true,                                                                    \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_command_queue_desc *,                    \
       gpuc_ze_command_list_handle *))                                                                       \
    X(zeCommandListHostSynchronize, false, (gpuc_ze_command_list_handle, uint64_t))                          \
    X(zeCommandListDestroy, true, (gpuc_ze_command_list_handle))                                             \
    X(zeCommandListAppendMemoryCopy, true,                                                                   \
      (gpuc_ze_command_list_handle, void *, const void *, size_t, GPUC_ZE_EVENTS))                           \
    X(zeCommandListAppendMemoryFill, true,                                                                   \
      (gpuc_ze_command_list_handle, void *, const void *, size_t, size_t, GPUC_ZE_EVENTS))                   \
    X(zeCommandListAppendImageCopyToMemory, true,                                                            \
      (gpuc_ze_command_list_handle, void *, gpuc_ze_image_handle, const gpuc_ze_image_region *,              \
       GPUC_ZE_EVENTS))                                                                                      \
    X(zeCommandListAppendImageCopyFromMemory, true,                                                          \
      (gpuc_ze_command_list_handle, gpuc_ze_image_handle, const void *, const gpuc_ze_image_region *,        \
       GPUC_ZE_EVENTS))                                                                                      \
    X(zeCommandListAppendLaunchKernel, true,                                                                 \
      (gpuc_ze_command_list_handle, gpuc_ze_kernel_handle, const gpuc_ze_group_count *, GPUC_ZE_EVENTS))     \
    X(zeCommandListAppendWriteGlobalTimestamp, true,                                                         \
      (gpuc_ze_command_list_handle, uint64_t *, GPUC_ZE_EVENTS))                                             \
    X(zeMemAllocDevice, true,                                                                                \
      (gpuc_ze_context_handle, const gpuc_ze_device_mem_alloc_desc *, size_t, size_t, gpuc_ze_device_handle, \
       void **))                                                                                             \
    X(zeMemAllocShared, true,                                                                                \
      (gpuc_ze_context_handle, const gpuc_ze_device_mem_alloc_desc *, const gpuc_ze_host_mem_alloc_desc *,   \
       size_t, size_t, gpuc_ze_device_handle, void **))                                                      \
    X(zeMemAllocHost, true,                                                                                  \
      (gpuc_ze_context_handle, const gpuc_ze_host_mem_alloc_desc *, size_t, size_t, void **))                \
    X(zeMemFree, true, (gpuc_ze_context_handle, void *))                                                     \
    X(zeImageCreate, true,                                                                                   \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_image_desc *, gpuc_ze_image_handle *))   \
    X(zeImageDestroy, true, (gpuc_ze_image_handle))                                                          \
    X(zeSamplerCreate, true,                                                                                 \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_sampler_desc *,                          \
       gpuc_ze_sampler_handle *))                                                                            \
    X(zeSamplerDestroy, true, (gpuc_ze_sampler_handle))                                                      \
    X(zeModuleCreate, true,                                                                                  \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_module_desc *, gpuc_ze_module_handle *,  \
       gpuc_ze_module_build_log_handle *))                                                                   \
    X(zeModuleDynamicLink, true, (uint32_t, gpuc_ze_module_handle *, gpuc_ze_module_build_log_handle *))     \
    X(zeModuleGetNativeBinary, true, (gpuc_ze_module_handle, size_t *, uint8_t *))                           \
    X(zeModuleGetGlobalPointer, true, (gpuc_ze_module_handle, const char *, size_t *, void **))              \
    X(zeModuleDestroy, true, (gpuc_ze_module_handle))                                                        \
    X(zeModuleBuildLogGetString, true, (gpuc_ze_module_build_log_handle, size_t *, char *))                  \
    X(zeModuleBuildLogDestroy, true, (gpuc_ze_module_build_log_handle))                                      \
    X(zeKernelCreate, true, (gpuc_ze_module_handle, const gpuc_ze_kernel_desc *, gpuc_ze_kernel_handle *))   \
    X(zeKernelGetProperties, true, (gpuc_ze_kernel_handle, gpuc_ze_kernel_properties *))                     \
    X(zeKernelGetName, true, (gpuc_ze_kernel_handle, size_t *, char *))                                      \
    X(zeKernelSetIndirectAccess, true, (gpuc_ze_kernel_handle, uint32_t))                                    \
    X(zeKernelSetCacheConfig, true, (gpuc_ze_kernel_handle, uint32_t))                                       \
    X(zeKernelSetArgumentValue, true, (gpuc_ze_kernel_handle, uint32_t, size_t, const void *))               \
    X(zeKernelSuggestGroupSize, true,                                                                        \
      (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t, uint32_t *, uint32_t *, uint32_t *))             \
    X(zeKernelSetGroupSize, true, (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t))                     \
    X(zeKernelSetGlobalOffsetExp, false, (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t))              \
    X(zeKernelDestroy, true, (gpuc_ze_kernel_handle))

/* From libocloc, the OpenCL C compiler that comes with Intel's driver. */
typedef int (*gpuc_ocloc_invoke)(unsigned, const char **, uint32_t, const uint8_t **, const uint64_t *,
                                 const char **, uint32_t, const uint8_t **, const uint64_t *, const char **,
                                 uint32_t *, uint8_t ***, uint64_t **, char ***);
typedef int (*gpuc_ocloc_free_output)(uint32_t *, uint8_t ***, uint64_t **, char ***);

#endif
