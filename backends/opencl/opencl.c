#include "backends/opencl/opencl.h"

#include "backends/opencl/program.h"
#include "src/compile/options.h"
#include "src/os/system.h"

#include <stdlib.h>

static gpuc_status gpuc_cl_describe(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_cl_device *described = &((gpuc_cl_driver *)driver)->items[device];
    GPUC_CL_TRY(gpuc_cl_examine(described, log));
    described->info.id = info->id;
    described->info.backend = info->backend;
    *info = described->info;
    return GPUC_OK;
}

static void gpuc_cl_use_cache(void *driver, uint32_t device, const gpuc_cache_scope *scope)
{
    ((gpuc_cl_driver *)driver)->items[device].cache = *scope;
}

static void gpuc_cl_allow_races(void *context)
{
    ((gpuc_cl_context *)context)->device->excuses_races = true;
}

static void gpuc_cl_end_test(void *context)
{
    gpuc_cl_device *device = ((gpuc_cl_context *)context)->device;
    device->excuses_races = device->shares_variables = false;
}

static gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log)
{
    const gpuc_status status =
        gpuc_cl_close_source(&program->source, gpuc_cl_release_variables(program, log), log);
    gpuc_code_info_free(&program->spirv);
    gpuc_names_free(&program->kernel_names);
    gpuc_names_free(&program->signatures);
    free(program->kernels.items);
    free(program->types.items);
    free(program);
    return status;
}

static const char *gpuc_cl_why_no_compiler(const gpuc_cl_device *device, gpuc_language language)
{
    if (language == GPUC_OPENCL_C) return device->has_compiler ? NULL : "the driver has no OpenCL C compiler";
    if (language == GPUC_SPIRV) return device->spirv_version ? NULL : "the driver does not run SPIR-V";
    return language == GPUC_OPENCL_BINARY ? NULL : "OpenCL runs only OpenCL C, SPIR-V and its own binaries";
}

static gpuc_status gpuc_cl_fill_program(gpuc_cl_program *program, const gpuc_program_desc *desc,
                                        gpuc_log *log)
{
    const uint32_t latest = program->device->spirv_version;
    gpuc_cl_source *source = &program->source;
    gpuc_program_desc plain = *desc;
    gpuc_text rest = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    if (desc->language == GPUC_SPIRV) {
        status = gpuc_take_spec_constants(desc->options, &source->constants, &rest, log);
        plain.options = gpuc_text_string(&rest);
    }
    if (status == GPUC_OK)
        status = gpuc_cl_open_source(source, program->device, program->context->native, &plain, log);
    gpuc_text_free(&rest);
    GPUC_CL_TRY(status);
    /* The cache's key must hold the constants too. */
    source->desc.options = gpuc_add_word(&source->strings, desc->options);
    if (source->constants.count && !program->device->api.SetProgramSpecializationConstant) {
        log->print(log, "specialization constants need OpenCL 2.2\n");
        return GPUC_ABSENT;
    }
    if (desc->language == GPUC_SPIRV) {
        GPUC_CL_TRY(gpuc_spirv_read(desc->code, desc->size, &program->spirv, log));
        GPUC_CL_TRY(gpuc_spirv_check_version(&program->spirv, latest / 10, latest % 10, log));
    }
    GPUC_CL_TRY(gpuc_cl_build_cached(program, log));
    return gpuc_cl_prepare_variables(program, log);
}

static gpuc_cl_program *gpuc_cl_new_program(gpuc_cl_context *context, bool is_as_written)
{
    gpuc_cl_program *made = GPUC_NEW(gpuc_cl_program, 1);
    made->device = made->source.device = context->device;
    made->context = context;
    made->is_as_written = is_as_written;
    return made;
}

static gpuc_status gpuc_cl_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    const char *lack = gpuc_cl_why_no_compiler(owner->device, desc->language);
    if (lack) {
        log->print(log, "%s\n", lack);
        return GPUC_ABSENT;
    }
    gpuc_cl_program *made = gpuc_cl_new_program(owner, gpuc_is_verbatim());
    const gpuc_status status = gpuc_cl_fill_program(made, desc, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_program(made, log));
    *program = made;
    return GPUC_OK;
}

static gpuc_status gpuc_cl_adopt_kernel(void *context, void *native, gpuc_adopted_kernel *adopted,
                                        gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    gpuc_cl_query query = {owner->device, GPUC_CL_OF_KERNEL, native, 0, GPUC_OK, log};
    void *its_context = NULL, *its_program = NULL;
    gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_CONTEXT, &its_context, sizeof its_context);
    gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_PROGRAM, &its_program, sizeof its_program);
    if (query.status != GPUC_OK || its_context != owner->native) {
        log->print(log, "the handle is no kernel of the current queue's context\n");
        return GPUC_REJECTED;
    }
    GPUC_CL_TRY(GPUC_CL_CALL(owner->device, log, RetainProgram, its_program));
    gpuc_cl_program *made = gpuc_cl_new_program(owner, true);
    made->source.native = its_program;
    made->variables.all_named = true;
    adopted->program = made;
    adopted->language = GPUC_OPENCL_BINARY;
    adopted->name = *GPUC_PUSH(char *, made->kernel_names) =
        gpuc_cl_ask(&query, GPUC_CL_KERNEL_FUNCTION_NAME, NULL);
    gpuc_status status = query.status ? query.status : GPUC_CL_CALL(owner->device, log, RetainKernel, native);
    if (status == GPUC_OK)
        status = gpuc_cl_wrap_kernel(made, adopted->name, native, &adopted->kernel, info, log);
    return status == GPUC_OK ? GPUC_OK : gpuc_cl_worse(status, gpuc_cl_release_program(made, log));
}

static gpuc_status gpuc_cl_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    switch (kind) {
    case GPUC_HANDLE_CONTEXT: return gpuc_cl_release_context((gpuc_cl_context *)handle, log);
    case GPUC_HANDLE_QUEUE: return gpuc_cl_release_queue((gpuc_cl_queue *)handle, log);
    case GPUC_HANDLE_SAMPLER: return GPUC_CL_CALL(owner->device, log, ReleaseSampler, handle);
    case GPUC_HANDLE_PROGRAM: return gpuc_cl_release_program((gpuc_cl_program *)handle, log);
    case GPUC_HANDLE_KERNEL: return gpuc_cl_release_kernel((gpuc_cl_kernel *)handle, log);
    default: return gpuc_cl_release_memory(owner, kind, handle, log);
    }
}

/* NULL if a stale one cannot be replaced. */
static void *gpuc_cl_native_kernel(gpuc_cl_kernel *kernel)
{
    gpuc_text_log ignored = gpuc_new_text_log();
    const bool is_fresh = !kernel->is_stale || gpuc_cl_renew_kernel(kernel, &ignored.log) == GPUC_OK;
    gpuc_text_free(&ignored.text);
    return is_fresh ? kernel->native : NULL;
}

static void *gpuc_cl_native(gpuc_handle_kind kind, void *handle)
{
    switch (kind) {
    case GPUC_HANDLE_DEVICE: return ((gpuc_cl_context *)handle)->device->id;
    case GPUC_HANDLE_CONTEXT: return ((gpuc_cl_context *)handle)->native;
    case GPUC_HANDLE_QUEUE: return ((gpuc_cl_queue *)handle)->native;
    case GPUC_HANDLE_PROGRAM: return ((gpuc_cl_program *)handle)->source.native;
    case GPUC_HANDLE_KERNEL: return gpuc_cl_native_kernel((gpuc_cl_kernel *)handle);
    case GPUC_HANDLE_PLATFORM: return ((gpuc_cl_context *)handle)->device->platform;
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
        NULL, /* describe_features */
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
        gpuc_cl_use_cache,
        gpuc_cl_allocate_fenced,
        NULL, /* fault_kind */
        gpuc_cl_allow_races,
        gpuc_cl_adopt_memory,
        gpuc_cl_adopt_kernel,
        gpuc_cl_set_arguments,
        gpuc_cl_is_stalled,
        NULL, /* disturb */
        gpuc_cl_find_pointees,
    };
    return &backend;
}
