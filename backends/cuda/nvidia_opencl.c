/* OpenCL C to PTX by NVIDIA's own OpenCL compiler, which comes with the driver. */
#include "backends/cuda/compile.h"
#include "backends/library.h"
#include "backends/opencl_core/source.h"
#include "src/base/log.h"
#include "src/compile/ptx.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_cl_device *device;
    void *context;
} gpuc_cu_opencl;

/* PTX has each parameter's kind and size, through typedefs too. Names only make messages better, and a kernel
 * that gives none is passed over. */
static gpuc_status gpuc_cu_note_names(const gpuc_cl_source *source, const gpuc_code_kernel *entry,
                                      gpuc_text *code, gpuc_log *log)
{
    const gpuc_cl_api *api = &source->device->api;
    int32_t error = 0;
    void *kernel = api->GetKernelArgInfo ? api->CreateKernel(source->native, entry->symbol, &error) : NULL;
    for (uint32_t i = 0; kernel && i < entry->parameters.count; i++) {
        char name[256] = "", type[256] = "";
        uint64_t qualifiers = 0;
        api->GetKernelArgInfo(kernel, i, GPUC_CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                              NULL);
        if (api->GetKernelArgInfo(kernel, i, GPUC_CL_KERNEL_ARG_NAME, sizeof name - 1, name, NULL) == 0 &&
            *name &&
            api->GetKernelArgInfo(kernel, i, GPUC_CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL) == 0)
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %s %u %s %s%s\n", entry->symbol, (unsigned)i,
                             name, qualifiers & GPUC_CL_KERNEL_ARG_TYPE_CONST ? "const " : "", type);
    }
    return gpuc_cl_drop_kernel(source->device, &kernel, GPUC_OK, log);
}

static gpuc_status gpuc_cu_take_ptx(const gpuc_cl_source *source, gpuc_text *code, gpuc_log *log)
{
    gpuc_code_info image = GPUC_ZEROED;
    gpuc_status status = gpuc_cl_export(source->device, source->native, code, log);
    gpuc_text_truncate(code, strlen(gpuc_text_string(code))); /* the binary's size counts a NUL */
    if (!status && !gpuc_ptx_read(gpuc_text_string(code), &image)) status = GPUC_BROKEN;
    for (size_t i = 0; !status && i < image.kernels.count; i++)
        status = gpuc_cu_note_names(source, &image.kernels.items[i], code, log);
    gpuc_code_info_free(&image);
    if (status) log->print(log, "NVIDIA's OpenCL built the program, but gave no PTX for it\n");
    return status;
}

static gpuc_status gpuc_cu_compile_by_opencl(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                             gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_opencl *opencl = (const gpuc_cu_opencl *)device->route->compiler;
    gpuc_cl_source source = GPUC_ZEROED;
    gpuc_status status = gpuc_cl_open_source(&source, opencl->device, opencl->context, desc, log);
    if (!status) status = gpuc_cl_build_text(&source, log);
    if (!status) status = gpuc_cu_take_ptx(&source, code, log);
    return gpuc_cl_close_source(&source, status, log);
}

/* CUDA names a part of a GPU by the whole one's name, with "MIG" and its size after it. */
static bool gpuc_cu_is_same_model(const char *cuda, const char *opencl)
{
    if (!gpuc_starts_with(cuda, opencl)) return false;
    const char *rest = cuda + strlen(opencl);
    return !*rest || gpuc_starts_with(rest, " MIG ");
}

/* Any device of the same model will do, since it only compiles. */
static gpuc_status gpuc_cu_open_twin(const gpuc_cu_device *device, const char *file, gpuc_cu_opencl *opencl,
                                     gpuc_log *log)
{
    gpuc_driver_desc desc = GPUC_ZEROED;
    desc.driver = file;
    void *driver = NULL;
    uint32_t count = 0;
    gpuc_status status = gpuc_cl_open(&desc, &driver, &count, log);
    for (uint32_t i = 0; !status && i < count; i++) {
        opencl->device = &((gpuc_cl_driver *)driver)->items[i];
        status = gpuc_cl_examine(opencl->device, log);
        if (status || !gpuc_cu_is_same_model(device->name, opencl->device->info.name)) continue;
        /* A GPU in exclusive-process mode may refuse a context beside CUDA's. */
        status = gpuc_cl_make_context(opencl->device, &opencl->context, log);
        return status == GPUC_REJECTED ? GPUC_ABSENT : status;
    }
    if (!status) log->print(log, "NVIDIA's OpenCL has no device named %s\n", device->name);
    return status ? status : GPUC_ABSENT;
}

gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    const char *file = GPUC_OS_PICK("libnvidia-opencl.so.1", NULL);
    gpuc_cu_opencl opencl = GPUC_ZEROED;
    gpuc_text_log why = gpuc_new_text_log();
    void *library = NULL;
    const gpuc_status loading = file ? gpuc_load_library(file, &library, &why.log) : GPUC_OK;
    const gpuc_status status = loading ? GPUC_ABSENT : gpuc_cu_open_twin(device, file, &opencl, &why.log);
    const char *reason = gpuc_text_string(&why.text);
    if (status) log->print(log, "%s", reason);
    /* WSL and Jetson lack it, which is no fault of theirs. */
    if (status && loading != GPUC_ABSENT)
        gpuc_text_printf(&route->note, "built by clang, since NVIDIA's OpenCL cannot be used: %s", reason);
    gpuc_text_free(&why.text);
    if (status) return status;
    route->compile = gpuc_cu_compile_by_opencl;
    route->compiler = memcpy(GPUC_NEW(gpuc_cu_opencl, 1), &opencl, sizeof opencl);
    return GPUC_OK;
}
