#include "backends/level_zero/level_zero.h"
#include "backends/level_zero/compile.h"
#include "backends/level_zero/program.h"
#include "backends/level_zero/queue.h"

#include <stdlib.h>

static void *gpuc_ze_native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return ((gpuc_ze_context *)handle)->device->handle;
    if (kind == GPUC_HANDLE_CONTEXT) return ((gpuc_ze_context *)handle)->handle;
    if (kind == GPUC_HANDLE_QUEUE) return ((gpuc_ze_queue *)handle)->list;
    return kind == GPUC_HANDLE_KERNEL ? ((gpuc_ze_kernel *)handle)->handle : handle;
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
    backend.open = gpuc_ze_open;
    backend.describe = gpuc_ze_describe;
    backend.describe_features = gpuc_ze_describe_features;
    backend.create_context = gpuc_ze_create_context;
    backend.create_queue = gpuc_ze_create_queue;
    backend.finish = gpuc_ze_finish;
    backend.allocate = gpuc_ze_allocate;
    backend.write = gpuc_ze_write;
    backend.read = gpuc_ze_read;
    backend.copy = gpuc_ze_copy;
    backend.fill = gpuc_ze_fill;
    backend.create_image = gpuc_ze_create_image;
    backend.create_sampler = gpuc_ze_create_sampler;
    backend.copy_image = gpuc_ze_copy_image;
    backend.build = gpuc_ze_build;
    backend.reset_program = gpuc_ze_reset_program;
    backend.create_kernel = gpuc_ze_create_kernel;
    backend.copy_global = gpuc_ze_copy_global;
    backend.set_cache_preference = gpuc_ze_set_cache_preference;
    backend.launch = gpuc_ze_launch;
    backend.release = gpuc_ze_release;
    backend.native = gpuc_ze_native;
    backend.symbol = gpuc_ze_symbol;
    backend.error_name = gpuc_ze_error_name;
    backend.start_clock = gpuc_ze_start_clock;
    backend.stop_clock = gpuc_ze_stop_clock;
    return &backend;
}
