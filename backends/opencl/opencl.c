#include "backends/opencl/opencl.h"

#include "backends/opencl/variables.h"
#include "src/os/system.h"

/* `describe` gives these too. This serves a backend that borrows the compiler, and keeps its own name. */
static gpuc_status gpuc_cl_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_device_info *own = &((gpuc_cl_context *)context)->device->info;
    (void)log;
    info->capabilities = own->capabilities;
    info->opencl_c_version = own->opencl_c_version;
    info->extensions = own->extensions;
    info->platform_extensions = own->platform_extensions;
    info->opencl_c_features = own->opencl_c_features;
    return GPUC_OK;
}

static gpuc_status gpuc_cl_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    switch (kind) {
    case GPUC_HANDLE_CONTEXT: return gpuc_cl_release_context((gpuc_cl_context *)handle, log);
    case GPUC_HANDLE_QUEUE: return gpuc_cl_release_queue((gpuc_cl_queue *)handle, log);
    case GPUC_HANDLE_MEMORY: return gpuc_cl_release_memory(owner, handle, log);
    case GPUC_HANDLE_SHARED_MEMORY: return gpuc_cl_release_shared(owner, handle, log);
    case GPUC_HANDLE_STAGING_MEMORY: return gpuc_cl_release_staging(owner, handle, log);
    case GPUC_HANDLE_VIEW: return gpuc_cl_release_view(owner, handle, log);
    case GPUC_HANDLE_SAMPLER:
        return gpuc_cl_check(owner->api->ReleaseSampler(handle), "clReleaseSampler", log);
    case GPUC_HANDLE_PROGRAM: return gpuc_cl_release_program((gpuc_cl_program *)handle, log);
    case GPUC_HANDLE_KERNEL: return gpuc_cl_release_kernel((gpuc_cl_kernel *)handle, log);
    default: return gpuc_cl_release_buffer(owner, handle, log);
    }
}

static void *gpuc_cl_native(gpuc_handle_kind kind, void *handle)
{
    switch (kind) {
    case GPUC_HANDLE_DEVICE: return ((gpuc_cl_context *)handle)->device->id;
    case GPUC_HANDLE_CONTEXT: return ((gpuc_cl_context *)handle)->native;
    case GPUC_HANDLE_QUEUE: return ((gpuc_cl_queue *)handle)->native;
    case GPUC_HANDLE_PROGRAM: return ((gpuc_cl_program *)handle)->native;
    case GPUC_HANDLE_KERNEL: return ((gpuc_cl_kernel *)handle)->native;
    default: return handle;
    }
}

static gpuc_function gpuc_cl_symbol(void *context, const char *name)
{
    const gpuc_cl_device *device = ((gpuc_cl_context *)context)->device;
    const gpuc_function exported = gpuc_os_symbol(device->library, name);
    return exported ? exported : gpuc_cl_extension(device, name);
}

const gpuc_backend *gpuc_opencl_backend(void)
{
    static const gpuc_backend backend = {
        GPUC_BACKEND_VERSION,
        "opencl",
        true, /* chooses_groups */
        gpuc_cl_list_drivers,
        gpuc_cl_open,
        gpuc_cl_describe,
        gpuc_cl_describe_features,
        gpuc_cl_create_context,
        NULL, /* activate */
        gpuc_cl_create_queue,
        gpuc_cl_finish,
        NULL, /* finish_context */
        gpuc_cl_allocate,
        gpuc_cl_create_view,
        gpuc_cl_write,
        gpuc_cl_read,
        gpuc_cl_copy,
        gpuc_cl_fill,
        gpuc_cl_create_image,
        gpuc_cl_create_sampler,
        gpuc_cl_copy_image,
        gpuc_cl_build,
        gpuc_cl_reset_program,
        gpuc_cl_create_kernel,
        gpuc_cl_copy_global,
        NULL, /* set_cache_preference */
        gpuc_cl_launch,
        gpuc_cl_release,
        gpuc_cl_native,
        gpuc_cl_symbol,
        gpuc_cl_error_name,
        gpuc_cl_start_clock,
        gpuc_cl_stop_clock,
        gpuc_cl_allocate_addressed,
        gpuc_cl_end_test,
        NULL, /* use_cache */
    };
    return &backend;
}
