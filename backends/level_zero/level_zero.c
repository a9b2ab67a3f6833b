#include "backends/level_zero/level_zero.h"
#include "backends/level_zero/program.h"

#include <stdlib.h>

static void *gpuc_ze_native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return ((gpuc_ze_context *)handle)->device->handle;
    if (kind == GPUC_HANDLE_CONTEXT) return ((gpuc_ze_context *)handle)->handle;
    if (kind == GPUC_HANDLE_QUEUE) return ((gpuc_ze_queue *)handle)->list;
    if (kind == GPUC_HANDLE_PLATFORM) return ((gpuc_ze_context *)handle)->device->driver;
    if (kind == GPUC_HANDLE_PROGRAM) return ((gpuc_ze_program *)handle)->module;
    if (kind != GPUC_HANDLE_KERNEL) return handle;
    gpuc_text_log ignored = gpuc_new_text_log();
    const bool is_fresh = gpuc_ze_freshen_kernel((gpuc_ze_kernel *)handle, &ignored.log) == GPUC_OK;
    gpuc_text_free(&ignored.text);
    return is_fresh ? ((gpuc_ze_kernel *)handle)->handle : NULL;
}

static gpuc_status gpuc_ze_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    if (kind == GPUC_HANDLE_PROGRAM) return gpuc_ze_release_program((gpuc_ze_program *)handle, log);
    if (kind == GPUC_HANDLE_KERNEL) return gpuc_ze_release_kernel((gpuc_ze_kernel *)handle, log);
    if (kind == GPUC_HANDLE_IMAGE) return GPUC_ZE_MUST(log, zeImageDestroy, handle);
    if (kind == GPUC_HANDLE_SAMPLER) return GPUC_ZE_MUST(log, zeSamplerDestroy, handle);
    if (kind != GPUC_HANDLE_CONTEXT && kind != GPUC_HANDLE_QUEUE)
        return GPUC_ZE_MUST(log, zeMemFree, ((gpuc_ze_context *)context)->handle, handle);
    void *native = gpuc_ze_native(kind, handle);
    free(handle);
    return kind == GPUC_HANDLE_QUEUE ? GPUC_ZE_MUST(log, zeCommandListDestroy, native)
                                     : GPUC_ZE_MUST(log, zeContextDestroy, native);
}

const gpuc_backend *gpuc_level_zero_backend(void)
{
    static gpuc_backend backend;
    backend.version = GPUC_BACKEND_VERSION;
    backend.name = "level-zero";
    backend.chooses_groups = true;
    gpuc_ze_set_driver_slots(&backend);
    gpuc_ze_set_queue_slots(&backend);
    gpuc_ze_set_program_slots(&backend);
    backend.describe_features = gpuc_ze_describe_features;
    backend.release = gpuc_ze_release;
    backend.native = gpuc_ze_native;
    return &backend;
}
