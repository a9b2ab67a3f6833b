/* A HIP runtime that forwards to CUDA. The real headers declare its functions and give its numbers, so the
 * backend's HIP table is put to work by something that was not written from that table. */
#include "backends/cuda/compile.h"
#include "src/base/log.h"

#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>

/* The errors that the backend tells apart have the same numbers in both. */
#define FORWARD(call) keep((hipError_t)(call))
#define ADDRESS(pointer) ((CUdeviceptr)(pointer))

/* With these two it passes for another ROCm and an AMD device, to reach the real compilers. */
#ifndef VERSION
#define VERSION HIP_VERSION
#endif
#ifndef TARGET
#define TARGET NULL
#endif

/* Where an H100's shared memory starts: on AMD a kernel's own starts at 0, and dynamic memory follows it. */
enum { RESERVED_SHARED_BYTES = 1024 };

/* As in ROCm 7, an error stays until it is asked for, whatever succeeds in between. */
static _Thread_local hipError_t last_error;

static hipError_t keep(hipError_t error)
{
    if (error) last_error = error;
    return error;
}

hipError_t hipGetLastError(void)
{
    const hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

const char *hipGetErrorName(hipError_t hip_error)
{
    switch (hip_error) {
    case hipSuccess: return "hipSuccess";
    case hipErrorInvalidValue: return "hipErrorInvalidValue";
    case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
    case hipErrorIllegalAddress: return "hipErrorIllegalAddress";
    default: return "hipErrorUnknown";
    }
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = VERSION;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId)
{
    static CUcontext contexts[16];
    if (deviceId < 0 || deviceId >= 16) return keep(hipErrorInvalidDevice);
    const CUresult result =
        contexts[deviceId] ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&contexts[deviceId], deviceId);
    return FORWARD(result ? result : cuCtxSetCurrent(contexts[deviceId]));
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    int major = 0, minor = 0;
    CUresult result = cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, deviceId);
    if (!result)
        result = cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, deviceId);
    memset(prop, 0, sizeof *prop);
    snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "gfx%d%d", major, minor);
    const char *target = TARGET;
    if (target) snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s", target);
    return FORWARD(result);
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
#define SAME(hip, cuda)           \
    case hipDeviceAttribute##hip: \
        return FORWARD(cuDeviceGetAttribute(pi, CU_DEVICE_ATTRIBUTE_##cuda, deviceId))
    switch (attr) {
        SAME(MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
        SAME(MaxBlockDimX, MAX_BLOCK_DIM_X);
        SAME(MaxBlockDimY, MAX_BLOCK_DIM_Y);
        SAME(MaxBlockDimZ, MAX_BLOCK_DIM_Z);
        SAME(MaxGridDimX, MAX_GRID_DIM_X);
        SAME(MaxGridDimY, MAX_GRID_DIM_Y);
        SAME(MaxGridDimZ, MAX_GRID_DIM_Z);
        SAME(MaxSharedMemoryPerBlock, MAX_SHARED_MEMORY_PER_BLOCK);
        SAME(WarpSize, WARP_SIZE);
        SAME(MultiprocessorCount, MULTIPROCESSOR_COUNT);
        SAME(ComputeCapabilityMajor, COMPUTE_CAPABILITY_MAJOR);
        SAME(ComputeCapabilityMinor, COMPUTE_CAPABILITY_MINOR);
        SAME(ManagedMemory, MANAGED_MEMORY);
    default: return hipErrorInvalidValue;
    }
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attrib, hipFunction_t hfunc)
{
    const CUresult result = cuFuncGetAttribute(value, (CUfunction_attribute)attrib, (CUfunction)hfunc);
    if (attrib == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) *value += RESERVED_SHARED_BYTES;
    return FORWARD(result);
}

hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int numOptions,
                               hipJitOption *options, void **optionValues)
{
    (void)numOptions, (void)options, (void)optionValues;
    if (memcmp(image, "\177ELF", 4) == 0) return FORWARD(cuModuleLoadData((CUmodule *)module, image));
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_text adapted = {0};
    const CUresult result = gpuc_cu_adapt_ptx(image, &adapted, &log.log)
                                ? cuModuleLoadData((CUmodule *)module, adapted.data)
                                : CUDA_ERROR_INVALID_IMAGE;
    gpuc_text_free(&adapted);
    gpuc_text_free(&log.text);
    return FORWARD(result);
}

/* clang-format off */
hipError_t hipInit(unsigned int flags) { return FORWARD(cuInit(flags)); }
hipError_t hipGetDeviceCount(int *count) { return FORWARD(cuDeviceGetCount(count)); }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return FORWARD(cuDeviceGet(device, ordinal)); }
hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device)
{ return FORWARD(cuDeviceGetName(name, len, device)); }
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) { return FORWARD(cuDeviceTotalMem(bytes, device)); }
hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *pctx, hipDevice_t dev)
{ return FORWARD(cuDevicePrimaryCtxRetain((CUcontext *)pctx, dev)); }
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t dev) { return FORWARD(cuDevicePrimaryCtxRelease(dev)); }
hipError_t hipDeviceSynchronize(void) { return FORWARD(cuCtxSynchronize()); }
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags)
{ return FORWARD(cuStreamCreate((CUstream *)stream, flags)); }
hipError_t hipStreamDestroy(hipStream_t stream) { return FORWARD(cuStreamDestroy((CUstream)stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return FORWARD(cuStreamSynchronize((CUstream)stream)); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{ return FORWARD(cuEventCreate((CUevent *)event, flags)); }
hipError_t hipEventDestroy(hipEvent_t event) { return FORWARD(cuEventDestroy((CUevent)event)); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{ return FORWARD(cuEventRecord((CUevent)event, (CUstream)stream)); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{ return FORWARD(cuEventElapsedTime(ms, (CUevent)start, (CUevent)stop)); }
hipError_t hipMalloc(void **ptr, size_t size) { return FORWARD(cuMemAlloc((CUdeviceptr *)ptr, size)); }
hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned int flags)
{ return FORWARD(cuMemAllocManaged((CUdeviceptr *)dev_ptr, size, flags)); }
hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{ return FORWARD(cuMemHostAlloc(ptr, size, flags)); }
hipError_t hipFree(void *ptr) { return FORWARD(cuMemFree(ADDRESS(ptr))); }
hipError_t hipHostFree(void *ptr) { return FORWARD(cuMemFreeHost(ptr)); }
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void *src, size_t sizeBytes, hipStream_t stream)
{ return FORWARD(cuMemcpyHtoDAsync(ADDRESS(dst), src, sizeBytes, (CUstream)stream)); }
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream)
{ return FORWARD(cuMemcpyDtoHAsync(dst, ADDRESS(src), sizeBytes, (CUstream)stream)); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream)
{ return FORWARD(cuMemcpyDtoDAsync(ADDRESS(dst), ADDRESS(src), sizeBytes, (CUstream)stream)); }
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream)
{ return FORWARD(cuMemsetD32Async(ADDRESS(dst), (unsigned)value, count, (CUstream)stream)); }
hipError_t hipModuleUnload(hipModule_t module) { return FORWARD(cuModuleUnload((CUmodule)module)); }
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{ return FORWARD(cuModuleGetFunction((CUfunction *)function, (CUmodule)module, kname)); }
hipError_t hipModuleGetGlobal(hipDeviceptr_t *dptr, size_t *bytes, hipModule_t hmod, const char *name)
{ return FORWARD(cuModuleGetGlobal((CUdeviceptr *)dptr, bytes, (CUmodule)hmod, name)); }
hipError_t hipFuncSetCacheConfig(const void *func, hipFuncCache_t config)
{ return FORWARD(cuFuncSetCacheConfig((CUfunction)(uintptr_t)func, (CUfunc_cache)config)); }
/* clang-format on */

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                 unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                                 unsigned int blockDimZ, unsigned int sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    return FORWARD(cuLaunchKernel((CUfunction)f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY,
                                  blockDimZ, sharedMemBytes, (CUstream)stream, kernelParams, extra));
}
