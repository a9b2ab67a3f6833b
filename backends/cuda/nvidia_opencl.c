/* OpenCL C to PTX by NVIDIA's own OpenCL compiler, which comes with the driver. */
#include "backends/cuda/compile.h"
#include "backends/library.h"
#include "backends/opencl/api.h"
#include "backends/opencl/constants.h"
#include "backends/opencl/opencl.h"
#include "src/base/log.h"
#include "src/compile/ptx.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *context;
    gpuc_clGetProgramInfo program_info;
    gpuc_clCreateKernel create_kernel;
    gpuc_clGetKernelArgInfo parameter_info;
    gpuc_clReleaseKernel release_kernel;
} gpuc_cu_opencl;

static bool gpuc_cu_take_ptx(const gpuc_cu_opencl *opencl, void *program, gpuc_text *code)
{
    size_t size = 0;
    if (opencl->program_info(program, GPUC_CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != 0)
        return false;
    char *ptx = GPUC_NEW(char, size + 1);
    const bool taken = opencl->program_info(program, GPUC_CL_PROGRAM_BINARIES, sizeof ptx, &ptx, NULL) == 0;
    gpuc_text_put(code, ptx);
    free(ptx);
    return taken;
}

/* PTX has each parameter's kind and size, through typedefs too. Names only make messages better. */
static bool gpuc_cu_note_names(const gpuc_cu_opencl *opencl, void *program, const gpuc_code_kernel *entry,
                               gpuc_text *code)
{
    int32_t error = 0;
    void *kernel = opencl->create_kernel(program, entry->symbol, &error);
    for (uint32_t i = 0; kernel && i < entry->parameters.count; i++) {
        char name[256] = "", type[256] = "";
        if (opencl->parameter_info(kernel, i, GPUC_CL_KERNEL_ARG_NAME, sizeof name - 1, name, NULL) == 0 &&
            *name &&
            opencl->parameter_info(kernel, i, GPUC_CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL) == 0)
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %s %u %s %s\n", entry->symbol, (unsigned)i, name,
                             type);
    }
    return !kernel || opencl->release_kernel(kernel) == 0;
}

static gpuc_status gpuc_cu_compile_by_opencl(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                             gpuc_text *code, gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    const gpuc_cu_opencl *opencl = (const gpuc_cu_opencl *)device->route->compiler;
    void *built = NULL;
    const gpuc_status status = backend->build(opencl->context, desc, &built, log);
    if (status) return status;

    void *program = backend->native(GPUC_HANDLE_PROGRAM, built);
    gpuc_code_info image = GPUC_ZEROED;
    bool sound = gpuc_cu_take_ptx(opencl, program, code) && gpuc_read_code_object(code, &image);
    for (size_t i = 0; sound && i < image.kernels.count; i++)
        sound = gpuc_cu_note_names(opencl, program, &image.kernels.items[i], code);
    gpuc_code_info_free(&image);
    if (!sound) log->print(log, "NVIDIA's OpenCL built the program, but gave no PTX for it\n");
    return backend->release(opencl->context, GPUC_HANDLE_PROGRAM, built, log) || !sound ? GPUC_BROKEN
                                                                                        : GPUC_OK;
}

/* CUDA names a part of a GPU by the whole one's name, with "MIG" and its size after it. */
static bool gpuc_cu_is_same_model(const char *cuda, const char *opencl)
{
    if (!gpuc_starts_with(cuda, opencl)) return false;
    const char *rest = cuda + strlen(opencl);
    return !*rest || gpuc_starts_with(rest, " MIG ");
}

/* Any device of the same model will do, since it only compiles. */
static gpuc_status gpuc_cu_open_twin(const gpuc_cu_device *device, const char *file, void **context,
                                     gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    const gpuc_driver_desc desc = {file, NULL, false};
    gpuc_device_info info = GPUC_ZEROED;
    void *driver = NULL;
    uint32_t count = 0;
    gpuc_status status = backend->open(&desc, &driver, &count, log);
    for (uint32_t i = 0; !status && i < count; i++) {
        status = backend->describe(driver, i, &info, log);
        if (status || !gpuc_cu_is_same_model(device->name, info.name)) continue;
        /* A GPU in exclusive-process mode may refuse a context beside CUDA's. */
        status = backend->create_context(driver, i, true, context, log);
        return status == GPUC_REJECTED ? GPUC_ABSENT : status;
    }
    if (!status) log->print(log, "NVIDIA's OpenCL has no device named %s\n", device->name);
    return status ? status : GPUC_ABSENT;
}

gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    const char *file = GPUC_OS_PICK("libnvidia-opencl.so.1", NULL);
    gpuc_cu_opencl opencl = GPUC_ZEROED;
    gpuc_text_log why = gpuc_new_text_log();
    void *library = NULL;
    const gpuc_status loading = file ? gpuc_load_library(file, &library, &why.log) : GPUC_OK;
    const gpuc_status status =
        loading ? GPUC_ABSENT : gpuc_cu_open_twin(device, file, &opencl.context, &why.log);
    const char *reason = gpuc_text_string(&why.text);
    if (status) log->print(log, "%s", reason);
    /* WSL and Jetson lack it, which is no fault of theirs. */
    if (status && loading != GPUC_ABSENT)
        gpuc_text_printf(&route->note, "built by clang, since NVIDIA's OpenCL cannot be used: %s", reason);
    gpuc_text_free(&why.text);
    if (status) return status;
    opencl.program_info = (gpuc_clGetProgramInfo)backend->symbol(opencl.context, "clGetProgramInfo");
    opencl.create_kernel = (gpuc_clCreateKernel)backend->symbol(opencl.context, "clCreateKernel");
    opencl.parameter_info = (gpuc_clGetKernelArgInfo)backend->symbol(opencl.context, "clGetKernelArgInfo");
    opencl.release_kernel = (gpuc_clReleaseKernel)backend->symbol(opencl.context, "clReleaseKernel");
    if (!opencl.program_info || !opencl.create_kernel || !opencl.parameter_info || !opencl.release_kernel) {
        log->print(log, "NVIDIA's OpenCL lacks functions of OpenCL 1.2\n");
        return GPUC_BROKEN;
    }
    route->compile = gpuc_cu_compile_by_opencl;
    route->compiler = memcpy(GPUC_NEW(gpuc_cu_opencl, 1), &opencl, sizeof opencl);
    return GPUC_OK;
}
