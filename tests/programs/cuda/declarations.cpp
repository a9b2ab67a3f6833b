// Compiles only if backends/cuda/api.h agrees with the vendors' headers.
#define __CUDA_API_VERSION_INTERNAL // NOLINT: cuda.h then declares every version of each function
#include <amd_comgr.h>
#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>

#include "backends/cuda/api.h"
#include "include/backend.h"

#include <cstddef>
#include <type_traits>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Whether a caller that passes Ours serves a function that takes Theirs.
template <class Ours, class Theirs> constexpr bool passes()
{
    using ours = std::remove_cv_t<Ours>;
    using theirs = std::remove_cv_t<Theirs>;
    if constexpr (std::is_same_v<ours, theirs>)
        return true;
    else if constexpr (std::is_pointer_v<ours> && std::is_void_v<std::remove_pointer_t<ours>>)
        return std::is_pointer_v<theirs> || std::is_same_v<theirs, CUdeviceptr>;
    else if constexpr (std::is_pointer_v<ours> && std::is_pointer_v<theirs>)
        return passes<std::remove_pointer_t<ours>, std::remove_pointer_t<theirs>>();
    else if constexpr (std::is_same_v<ours, gpuc_comgr_handle>)
        return sizeof(theirs) == sizeof(ours) && std::is_same_v<decltype(theirs::handle), uint64_t>;
    else
        return std::is_integral_v<ours> &&
               (std::is_integral_v<theirs> || std::is_enum_v<theirs>)&&sizeof(ours) == sizeof(theirs);
}

template <class... Ours, class Result, class... Theirs>
constexpr bool calls(int (*)(Ours...), Result (*)(Theirs...))
{
    return passes<int, Result>() && (passes<Ours, Theirs>() && ...);
}

static_assert(!calls(static_cast<int (*)(void **, size_t)>(nullptr),
                     static_cast<decltype(&cuMemAlloc)>(nullptr)),
              "the check must tell the old ABI from the new");

#define CHECK(symbol, parameters)                                                                          \
    static_assert(calls(static_cast<int(*) parameters>(nullptr), static_cast<decltype(&symbol)>(nullptr)), \
                  #symbol);
#define CHECK_CUDA(field, cuda, hip, parameters) CHECK(cuda, parameters)
#define CHECK_HIP(field, cuda, hip, parameters) CHECK(hip, parameters)

// C++ overloads these with templates.
namespace c
{
extern "C" hipError_t hipMalloc(void **, size_t);
extern "C" hipError_t hipMallocManaged(void **, size_t, unsigned);
extern "C" hipError_t hipHostMalloc(void **, size_t, unsigned);
// ROCm 6 added this name for the function with its new hipDeviceProp_t.
decltype(hipGetDeviceProperties) hipGetDevicePropertiesR0600;

GPUC_CU_CALLS(CHECK_CUDA)
GPUC_CU_CALLS(CHECK_HIP)
GPUC_CU_CUDA_CALLS(CHECK_CUDA)
GPUC_CU_HIP_CALLS(CHECK_HIP)
GPUC_CU_RTC_CALLS(CHECK_CUDA)
GPUC_CU_RTC_CALLS(CHECK_HIP)
GPUC_CU_NVRTC_CALLS(CHECK_CUDA)
GPUC_COMGR_CALLS(CHECK_HIP)
} // namespace c
static_assert(std::is_same_v<decltype(hipGetErrorName(hipSuccess)), const char *>);

#define SAME(ours, theirs) static_assert(static_cast<long>(ours) == static_cast<long>(theirs), #theirs);
#define BOTH(ours, cuda, hip) SAME(ours, cuda) SAME(ours, hip)
#define CHECK_ATTRIBUTE(ours, cuda, cuda_name, hip, hip_name) \
    SAME(cuda, CU_DEVICE_ATTRIBUTE_##cuda_name) SAME(hip, hipDeviceAttribute##hip_name)
GPUC_CU_ATTRIBUTES(CHECK_ATTRIBUTE)

BOTH(GPUC_CU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue)
BOTH(GPUC_CU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory)
SAME(GPUC_CU_INVALID_CONFIGURATION, hipErrorInvalidConfiguration)
SAME(GPUC_CU_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY)
SAME(GPUC_CU_DEVICE_UNAVAILABLE, CUDA_ERROR_DEVICE_UNAVAILABLE)
SAME(GPUC_CU_INVALID_CLUSTER, CUDA_ERROR_INVALID_CLUSTER_SIZE)
SAME(GPUC_CU_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)
SAME(GPUC_CU_EXCLUSIVE_PROCESS, CU_COMPUTEMODE_EXCLUSIVE_PROCESS)
BOTH(GPUC_CU_NO_DEVICE, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)
SAME(GPUC_CU_INVALID_DEVICE, hipErrorInvalidDevice)
BOTH(GPUC_CU_INVALID_IMAGE, CUDA_ERROR_INVALID_IMAGE, hipErrorInvalidImage)
BOTH(GPUC_CU_NO_BINARY_FOR_GPU, CUDA_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu)
BOTH(GPUC_CU_INVALID_PTX, CUDA_ERROR_INVALID_PTX, hipErrorInvalidKernelFile)
SAME(GPUC_CU_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
BOTH(GPUC_CU_INVALID_SOURCE, CUDA_ERROR_INVALID_SOURCE, hipErrorInvalidSource)
BOTH(GPUC_CU_NOT_FOUND, CUDA_ERROR_NOT_FOUND, hipErrorNotFound)
BOTH(GPUC_CU_OUT_OF_RESOURCES, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, hipErrorLaunchOutOfResources)

BOTH(GPUC_CU_FUNCTION_GROUP_ITEMS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
     HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
BOTH(GPUC_CU_FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
BOTH(GPUC_CU_FUNCTION_PRIVATE_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
BOTH(GPUC_CU_FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_NUM_REGS)
SAME(GPUC_CU_FUNCTION_DYNAMIC_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
SAME(GPUC_CU_FUNCTION_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
SAME(GPUC_CU_JIT_ERRORS, CU_JIT_ERROR_LOG_BUFFER)
SAME(GPUC_CU_JIT_ERRORS_SIZE, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
BOTH(GPUC_CU_ATTACH_GLOBAL, CU_MEM_ATTACH_GLOBAL, hipMemAttachGlobal)
SAME(GPUC_CU_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS)
SAME(GPUC_CU_MISALIGNED_ADDRESS, CUDA_ERROR_MISALIGNED_ADDRESS)
SAME(GPUC_CU_PINNED, CU_MEM_ALLOCATION_TYPE_PINNED)
SAME(GPUC_CU_ON_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE)
SAME(GPUC_CU_READ_WRITE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
SAME(sizeof(gpuc_cu_memory_properties), sizeof(CUmemAllocationProp))
SAME(offsetof(gpuc_cu_memory_properties, device), offsetof(CUmemAllocationProp, location.id))
SAME(3 * sizeof(int), sizeof(CUmemAccessDesc))
BOTH(GPUC_CU_LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure)
SAME(GPUC_CU_TOO_MANY_GROUPS, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
SAME(GPUC_CU_CAN_COOPERATE, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)
SAME(GPUC_CU_CAN_CLUSTER, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH)
SAME(GPUC_CU_LAUNCH_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
SAME(GPUC_CU_LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
SAME(sizeof(gpuc_cu_launch_attribute), sizeof(CUlaunchAttribute))
SAME(offsetof(gpuc_cu_launch_attribute, value), offsetof(CUlaunchAttribute, value))
SAME(sizeof(gpuc_cu_launch_config), sizeof(CUlaunchConfig))
SAME(offsetof(gpuc_cu_launch_config, attribute_count), offsetof(CUlaunchConfig, numAttrs))
BOTH(0, CU_STREAM_DEFAULT, hipStreamDefault)
BOTH(GPUC_PREFER_NONE, CU_FUNC_CACHE_PREFER_NONE, hipFuncCachePreferNone)
BOTH(GPUC_PREFER_LOCAL, CU_FUNC_CACHE_PREFER_SHARED, hipFuncCachePreferShared)
BOTH(GPUC_PREFER_L1, CU_FUNC_CACHE_PREFER_L1, hipFuncCachePreferL1)
BOTH(GPUC_PREFER_EQUAL, CU_FUNC_CACHE_PREFER_EQUAL, hipFuncCachePreferEqual)
BOTH(GPUC_CU_RTC_INVALID_OPTION, NVRTC_ERROR_INVALID_OPTION, HIPRTC_ERROR_INVALID_OPTION)
BOTH(GPUC_CU_RTC_COMPILATION, NVRTC_ERROR_COMPILATION, HIPRTC_ERROR_COMPILATION)

SAME(GPUC_CU_TARGET_AT_5, offsetof(hipDeviceProp_t, gcnArchName))
static_assert(sizeof(hipDeviceProp_t) <= GPUC_CU_PROPERTIES_BYTES);

SAME(GPUC_COMGR_ERROR, AMD_COMGR_STATUS_ERROR)
SAME(GPUC_COMGR_OPENCL_1_2, AMD_COMGR_LANGUAGE_OPENCL_1_2)
SAME(GPUC_COMGR_OPENCL_2_0, AMD_COMGR_LANGUAGE_OPENCL_2_0)
SAME(GPUC_COMGR_SOURCE, AMD_COMGR_DATA_KIND_SOURCE)
SAME(GPUC_COMGR_LOG, AMD_COMGR_DATA_KIND_LOG)
SAME(GPUC_COMGR_EXECUTABLE, AMD_COMGR_DATA_KIND_EXECUTABLE)
constexpr int steps[] = {GPUC_COMGR_2_STEPS};
SAME(steps[0], AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS)
SAME(steps[1], AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC)
SAME(steps[2], AMD_COMGR_ACTION_LINK_BC_TO_BC)
SAME(steps[3], AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE)
SAME(steps[4], AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE)

int main() {}
