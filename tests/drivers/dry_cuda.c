/* A CUDA driver for machines with no GPU. Its memory is the host's. It prints each launch and runs none.
 * DRY_CUDA_MAJOR sets its compute capability. With DRY_CUDA_NO_PTX it refuses all PTX. */
#define __CUDA_API_VERSION_INTERNAL /* NOLINT: cuda.h then declares every version of each function */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST(address) ((void *)(uintptr_t)(address))

static int anything;

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    const char *major = getenv("DRY_CUDA_MAJOR");
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *pi = major ? (int)strtol(major, NULL, 10) : 9; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: *pi = 0; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *pi = INT32_MAX; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: *pi = 65535; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *pi = 48 << 10; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *pi = 96 << 10; break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *pi = 32; break;
    default: *pi = 1024;
    }
    return dev == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    const int is_cubin = memcmp(image, "\177ELF", 4) == 0;
    if (!is_cubin && getenv("DRY_CUDA_NO_PTX")) return CUDA_ERROR_INVALID_PTX;
    printf("loaded %s\n", is_cubin ? "a cubin" : "PTX");
    *module = (CUmodule)&anything;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    *hfunc = (CUfunction)memcpy(malloc(strlen(name) + 1), name, strlen(name) + 1);
    return hmod ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void **kernelParams, void **extra)
{
    (void)hStream;
    printf("launched %s in %ux%ux%u groups of %ux%ux%u with %u bytes\n", (const char *)f, gridDimX, gridDimY,
           gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes);
    return kernelParams && !extra ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream)
{
    (void)hStream;
    for (size_t i = 0; i < N; i++)
        memcpy(HOST(dstDevice + 4 * i), &ui, 4);
    return CUDA_SUCCESS;
}

/* The rest do one thing or nothing, with whichever of their parameters that takes. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DOES(...)            \
    {                        \
        __VA_ARGS__;         \
        return CUDA_SUCCESS; \
    }
#define FAILS(error)  \
    {                 \
        return error; \
    }
/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
CUresult cuInit(unsigned flags) DOES()
/* NVRTC 13 asks for the driver's cache. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuDriverGetVersion(int *version) DOES(*version = CUDA_VERSION)
CUresult cuGetErrorName(CUresult error, const char **name) FAILS(CUDA_ERROR_INVALID_VALUE)
CUresult cuDeviceGetCount(int *count) DOES(*count = 1)
CUresult cuDeviceGet(CUdevice *device, int ordinal) DOES(*device = ordinal)
CUresult cuDeviceGetName(char *name, int size, CUdevice device) DOES(snprintf(name, (size_t)size, "Dry"))
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) DOES(*bytes = 1 << 30)
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) DOES(*context = (CUcontext)&anything)
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) DOES()
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuCtxDestroy_v2(CUcontext context) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuCtxPopCurrent_v2(CUcontext *context) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuCtxSetCurrent(CUcontext context) DOES()
CUresult cuCtxSynchronize(void) DOES()
CUresult cuStreamCreate(CUstream *stream, unsigned flags) DOES(*stream = (CUstream)&anything)
CUresult cuStreamDestroy_v2(CUstream stream) DOES()
CUresult cuStreamSynchronize(CUstream stream) DOES()
CUresult cuEventCreate(CUevent *event, unsigned flags) DOES(*event = (CUevent)&anything)
CUresult cuEventDestroy_v2(CUevent event) DOES()
CUresult cuEventRecord(CUevent event, CUstream stream) DOES()
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) DOES(*milliseconds = 1.5f)
CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) DOES(*milliseconds = 1.5f)
CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) DOES(*address = (uintptr_t)malloc(size))
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags) DOES(*memory = malloc(size))
CUresult cuMemFree_v2(CUdeviceptr address) DOES(free(HOST(address)))
CUresult cuMemFreeHost(void *memory) DOES(free(memory))
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
    DOES(memcpy(HOST(to), from, size))
CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
    DOES(memcpy(to, HOST(from), size))
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
    DOES(memcpy(HOST(to), HOST(from), size))
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)
    { return cuModuleLoadData(module, image); }
CUresult cuModuleUnload(CUmodule module) DOES()
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
    FAILS(CUDA_ERROR_NOT_FOUND)
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
    DOES(*value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0)
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
    DOES(printf("set attribute %d to %d\n", attribute, value))
CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) DOES()
    /* clang-format on */
    /* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
