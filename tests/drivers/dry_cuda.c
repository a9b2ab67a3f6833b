/* A CUDA driver for machines with no GPU. Its memory is the host's. It prints each launch and runs none.
 *     DRY_CUDA_MAJOR      its compute capability
 *     DRY_CUDA_VERSION    the CUDA that it is for, such as 12040
 *     DRY_CUDA_NO_PTX     it refuses all PTX
 *     DRY_CUDA_PROOF      it gives what the self-test of OpenCL C expects
 *     DRY_CUDA_EXCLUSIVE  it is in exclusive-process mode: a process with a context has a lock on this file,
 *                         and each refusal adds a byte to it */
#define __CUDA_API_VERSION_INTERNAL /* NOLINT: cuda.h then declares every version of each function */
#include <cuda.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define HOST(address) ((void *)(uintptr_t)(address))

static int anything;

static int setting(const char *name, int usual)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : usual;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    const char *lock = getenv("DRY_CUDA_EXCLUSIVE");
    static int file = -1;
    if (lock && file < 0) file = open(lock, O_WRONLY | O_APPEND);
    if (lock && flock(file, LOCK_EX | LOCK_NB) != 0)
        return write(file, "x", 1) == 1 ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_ERROR_UNKNOWN;
    *pctx = (CUcontext)&anything;
    return dev == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
        *pi = getenv("DRY_CUDA_EXCLUSIVE") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : CU_COMPUTEMODE_DEFAULT;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *pi = setting("DRY_CUDA_MAJOR", 9); break;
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
    enum { MACHINE_AT = 18, NVIDIA = 190, ARCHITECTURE_AT = 49 };
    const unsigned char *bytes = image;
    const int major = setting("DRY_CUDA_MAJOR", 9);
    if (memcmp(image, "\177ELF", 4) == 0) {
        if (bytes[MACHINE_AT] == NVIDIA && bytes[ARCHITECTURE_AT] != major * 10)
            return CUDA_ERROR_NO_BINARY_FOR_GPU;
        puts("loaded a cubin");
    } else {
        const char *version = strstr(image, ".version "), *target = strstr(image, ".target sm_");
        if (getenv("DRY_CUDA_NO_PTX") || !version || !target) return CUDA_ERROR_INVALID_PTX;
        /* CUDA 11.0 came with PTX 7.0, and 13.2 with 9.2. */
        const int cuda = setting("DRY_CUDA_VERSION", CUDA_VERSION);
        version += strlen(".version ");
        if ((version[0] - '0' + 4) * 1000 + (version[2] - '0') * 10 > cuda)
            return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
        const long architecture = strtol(target + strlen(".target sm_"), NULL, 10);
        if (architecture > major * 10L) return CUDA_ERROR_INVALID_PTX;
        printf("loaded PTX for sm_%ld\n", architecture);
    }
    *module = (CUmodule)&anything;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    *hfunc = (CUfunction)memcpy(malloc(strlen(name) + 1), name, strlen(name) + 1);
    return hmod ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static void answer_proof(uint32_t *out)
{
    static const uint32_t size[] = {6, 6, 10}, group[] = {2, 3, 2}, offset[] = {5, 700, 90000};
    for (uint32_t item = 0; item < 360; item++, out += 24) {
        const uint32_t at[] = {item % 6, item / 6 % 6, item / 36};
        for (size_t d = 0; d < 3; d++) {
            const uint32_t ids[] = {at[d] + offset[d],  size[d], offset[d], at[d] / group[d],
                                    size[d] / group[d], group[d]};
            memcpy(out + 6 * d, ids, sizeof ids);
        }
        const uint32_t other = 11 - (at[0] % 2 + at[1] % 3 * 2 + at[2] % 2 * 6);
        const uint32_t tail[] = {3, 100 + other, 200 + other, 300 + other, 77, 11};
        memcpy(out + 18, tail, sizeof tail);
    }
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void **kernelParams, void **extra)
{
    (void)hStream;
    if (getenv("DRY_CUDA_PROOF") && strstr((const char *)f, "proof"))
        answer_proof(*(uint32_t **)kernelParams[0]);
    if (strstr((const char *)f, "unsized_clusters")) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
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
CUresult cuDriverGetVersion(int *version) DOES(*version = setting("DRY_CUDA_VERSION", CUDA_VERSION))
CUresult cuGetErrorName(CUresult error, const char **name) FAILS(CUDA_ERROR_INVALID_VALUE)
CUresult cuDeviceGetCount(int *count) DOES(*count = 1)
CUresult cuDeviceGet(CUdevice *device, int ordinal) DOES(*device = ordinal)
CUresult cuDeviceGetName(char *name, int size, CUdevice device) DOES(snprintf(name, (size_t)size, "Dry"))
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) DOES(*bytes = 1 << 30)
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
CUresult cuMemGetAllocationGranularity(size_t *unit, const CUmemAllocationProp *properties,
    CUmemAllocationGranularity_flags option) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr at,
    unsigned long long flags) FAILS(CUDA_ERROR_NOT_SUPPORTED)
CUresult cuMemAddressFree(CUdeviceptr address, size_t size) DOES()
CUresult cuMemCreate(CUmemGenericAllocationHandle *memory, size_t size, const CUmemAllocationProp *properties,
    unsigned long long flags) DOES()
CUresult cuMemRelease(CUmemGenericAllocationHandle memory) DOES()
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory,
    unsigned long long flags) DOES()
CUresult cuMemUnmap(CUdeviceptr address, size_t size) DOES()
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count) DOES()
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
