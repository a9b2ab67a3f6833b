/* The table of slots, and those that are little more than one call. */
#include "backends/cuda/disturb.h"
#include "src/os/system.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void gpuc_cu_use_cache(void *driver, uint32_t device, const gpuc_cache_scope *scope)
{
    ((gpuc_cu_driver *)driver)->devices[device].cache = *scope;
}

static gpuc_status gpuc_cu_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_cu_route *route = gpuc_cu_find_route(((gpuc_cu_context *)context)->device);
    if (route->status == GPUC_ABSENT) return GPUC_OK;
    if (route->status) {
        log->print(log, "%s", route->problem.data);
        return GPUC_BROKEN;
    }
    info->capabilities |= route->kind->capabilities;
    info->opencl_c_version = route->kind->version;
    info->extensions = route->kind->extensions;
    return GPUC_OK;
}

/* The stream is a blocking one, so that it keeps its order with the default stream of a user's library. */
static gpuc_status gpuc_cu_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_cu_queue made = {((gpuc_cu_context *)context)->driver, NULL, {NULL, NULL}};
    if (GPUC_CU_CALL(made.driver, create_stream, (&made.stream, 0), log)) return GPUC_BROKEN;
    *queue = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

static gpuc_status gpuc_cu_finish(void *queue, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, wait_for_stream, (on->stream), log);
}

static gpuc_status gpuc_cu_finish_context(void *context, gpuc_log *log)
{
    return GPUC_CU_CALL(((gpuc_cu_context *)context)->driver, wait_for_device, (), log);
}

/* The stream keeps its order with the default one, so the events also enclose a launch by <<<>>>. */
static gpuc_status gpuc_cu_start_clock(void *queue, bool native GPUC_IMPL_MAYBE_UNUSED, gpuc_log *log)
{
    gpuc_cu_queue *on = (gpuc_cu_queue *)queue;
    for (int i = 0; i < 2; i++)
        if (GPUC_CU_CALL(on->driver, create_event, (&on->events[i], 0), log)) return GPUC_BROKEN;
    return GPUC_CU_CALL(on->driver, record_event, (on->events[0], on->stream), log);
}

static gpuc_status gpuc_cu_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    float milliseconds = 0;
    if (GPUC_CU_CALL(on->driver, record_event, (on->events[1], on->stream), log) ||
        gpuc_cu_finish(queue, log) ||
        GPUC_CU_CALL(on->driver, time_between, (&milliseconds, on->events[0], on->events[1]), log) ||
        GPUC_CU_CALL(on->driver, destroy_event, (on->events[0]), log))
        return GPUC_BROKEN;
    *nanoseconds = (int64_t)((double)milliseconds * 1e6);
    return GPUC_CU_CALL(on->driver, destroy_event, (on->events[1]), log);
}

static gpuc_status gpuc_cu_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                    gpuc_log *log)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    int result;
    if (kind == GPUC_MEMORY_DEVICE)
        GPUC_CU_RESULT(result, driver, allocate, (memory, bytes), log);
    else if (kind == GPUC_MEMORY_SHARED)
        GPUC_CU_RESULT(result, driver, allocate_managed, (memory, bytes, GPUC_CU_ATTACH_GLOBAL), log);
    else
        GPUC_CU_RESULT(result, driver, allocate_pinned, (memory, bytes, 0), log);
    return result == 0 ? GPUC_OK : result == GPUC_CU_OUT_OF_MEMORY ? GPUC_REJECTED : GPUC_BROKEN;
}

static void *gpuc_cu_address(gpuc_region region)
{
    return (char *)region.memory + region.offset;
}

static gpuc_status gpuc_cu_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, to_device, (gpuc_cu_address(to), host, to.bytes, on->stream), log);
}

static gpuc_status gpuc_cu_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, to_host, (host, gpuc_cu_address(from), from.bytes, on->stream), log);
}

static gpuc_status gpuc_cu_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, copy, (gpuc_cu_address(to), gpuc_cu_address(from), to.bytes, on->stream),
                        log);
}

static gpuc_status gpuc_cu_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, fill, (gpuc_cu_address(to), pattern, to.bytes / 4, on->stream), log);
}

static gpuc_status gpuc_cu_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_cu_context *owner = (gpuc_cu_context *)context;
    const gpuc_status status = desc->language == GPUC_OPENCL_C ? gpuc_cu_prove_route(owner, log) : GPUC_OK;
    return status ? status : gpuc_cu_build_program(owner, desc, program, log);
}

/* A kernel's figures are those of the module as written. */
static gpuc_status gpuc_cu_create_written_kernel(void *program, const char *name, void **kernel,
                                                 gpuc_kernel_info *info, gpuc_log *log)
{
    for (gpuc_cu_program *part = (gpuc_cu_program *)program; part; part = (gpuc_cu_program *)part->next_part)
        if (gpuc_cu_use_twin(part, false, log)) return GPUC_BROKEN;
    return gpuc_cu_create_kernel(program, name, kernel, info, log);
}

/* Its program has no module, so releasing that unloads nothing of the test's. */
static gpuc_status gpuc_cu_adopt_kernel(void *context, void *native, gpuc_adopted_kernel *adopted,
                                        gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cu_program *program = GPUC_NEW(gpuc_cu_program, 1);
    gpuc_cu_kernel *kernel = GPUC_NEW(gpuc_cu_kernel, 1);
    program->context = (gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = program->context->driver;
    program->language = adopted->language =
        driver->vendor->binaries >> GPUC_CUBIN & 1 ? GPUC_CUBIN : GPUC_HSACO;
    kernel->program = program;
    kernel->function = native;
    const char *name = NULL;
    const bool is_named =
        driver->calls.function_name && driver->calls.function_name(&name, native) == 0 && name;
    adopted->name = kernel->symbol = gpuc_copy_string(is_named ? name : "the adopted kernel");
    if (gpuc_cu_describe_kernel(kernel, info, log)) {
        log->print(log, "it must be a function of a module, and not the address of one in the host's code\n");
        gpuc_cu_release_kernel(kernel);
        free(program);
        return GPUC_REJECTED;
    }
    if (driver->calls.function_module) driver->calls.function_module(&program->adopted_module, native);
    adopted->program = program;
    adopted->kernel = kernel;
    return GPUC_OK;
}

static gpuc_status gpuc_cu_empty_context(gpuc_cu_context *context, gpuc_log *log)
{
    gpuc_cu_program *filler = (gpuc_cu_program *)context->filler;
    if (filler && filler->kernels.count) gpuc_cu_release_kernel(filler->kernels.items[0]);
    if ((filler && gpuc_cu_release_program(filler, log)) || gpuc_cu_trim_mappings(context, false, log))
        return GPUC_BROKEN;
    free(context->mappings.items);
    return GPUC_OK;
}

static gpuc_status gpuc_cu_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    gpuc_cu_context *owner = (gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = owner->driver;
    gpuc_status status = GPUC_OK;
    switch (kind) {
    case GPUC_HANDLE_MEMORY:
    case GPUC_HANDLE_SHARED_MEMORY:
        return gpuc_cu_return_fenced(owner, handle) ? gpuc_cu_trim_mappings(owner, true, log)
                                                    : GPUC_CU_CALL(driver, release, (handle), log);
    case GPUC_HANDLE_STAGING_MEMORY: return GPUC_CU_CALL(driver, release_pinned, (handle), log);
    case GPUC_HANDLE_PROGRAM: return gpuc_cu_release_program((gpuc_cu_program *)handle, log);
    case GPUC_HANDLE_KERNEL: gpuc_cu_release_kernel((gpuc_cu_kernel *)handle); return GPUC_OK;
    case GPUC_HANDLE_QUEUE:
        status = GPUC_CU_CALL(driver, destroy_stream, (((gpuc_cu_queue *)handle)->stream), log);
        break;
    case GPUC_HANDLE_CONTEXT:
        if (gpuc_cu_empty_context(owner, log)) return GPUC_BROKEN;
        status = owner->primary ? GPUC_CU_CALL(driver, release_primary, (owner->device->handle), log)
                                : GPUC_CU_CALL(driver, destroy_context, (owner->handle), log);
        break;
    default: return GPUC_OK;
    }
    free(handle);
    return status;
}

static void *gpuc_cu_native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return (void *)(intptr_t)((gpuc_cu_context *)handle)->device->handle;
    if (kind == GPUC_HANDLE_CONTEXT) return ((gpuc_cu_context *)handle)->handle;
    if (kind == GPUC_HANDLE_QUEUE) return ((gpuc_cu_queue *)handle)->stream;
    if (kind != GPUC_HANDLE_KERNEL && kind != GPUC_HANDLE_PROGRAM)
        return kind == GPUC_HANDLE_PLATFORM ? NULL : handle;
    const bool is_kernel = kind == GPUC_HANDLE_KERNEL;
    gpuc_cu_program *program = is_kernel ? ((gpuc_cu_kernel *)handle)->program : (gpuc_cu_program *)handle;
    gpuc_text_log ignored =
        gpuc_new_text_log(); /* only a broken context fails here, and the next call tells */
    gpuc_cu_use_twin(program, false, &ignored.log);
    gpuc_text_free(&ignored.text);
    /* The test may launch the kernel or set its attributes, so the module must be reloaded after it. */
    program->is_changed = program->is_given_out = true;
    if (is_kernel) return ((gpuc_cu_kernel *)handle)->function;
    return program->module.handle ? program->module.handle : program->adopted_module;
}

static gpuc_function gpuc_cu_symbol(void *context, const char *name)
{
    return gpuc_os_symbol(((gpuc_cu_context *)context)->driver->library, name);
}

static const char *gpuc_cu_error_name(void *context, int64_t code)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    return code < 0 || code > INT_MAX ? NULL : driver->vendor->error_name(driver, (int)code);
}

static void gpuc_cu_end_test(void *context)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    if (driver->calls.take_last_error) driver->calls.take_last_error();
    if (driver->take_linked_last_error) driver->take_linked_last_error();
}

const gpuc_backend *gpuc_cu_complete_backend(gpuc_backend *backend)
{
    backend->version = GPUC_BACKEND_VERSION;
    backend->describe = gpuc_cu_describe;
    backend->describe_features = gpuc_cu_describe_features;
    backend->create_context = gpuc_cu_create_context;
    backend->activate = gpuc_cu_activate;
    backend->create_queue = gpuc_cu_create_queue;
    backend->finish = gpuc_cu_finish;
    backend->finish_context = gpuc_cu_finish_context;
    backend->allocate = gpuc_cu_allocate;
    backend->write = gpuc_cu_write;
    backend->read = gpuc_cu_read;
    backend->copy = gpuc_cu_copy;
    backend->fill = gpuc_cu_fill;
    backend->build = gpuc_cu_build;
    backend->reset_program = gpuc_cu_reset_program;
    backend->create_kernel = gpuc_cu_create_written_kernel;
    backend->copy_global = gpuc_cu_copy_global;
    backend->set_cache_preference = gpuc_cu_set_cache_preference;
    backend->launch = gpuc_cu_launch;
    backend->release = gpuc_cu_release;
    backend->native = gpuc_cu_native;
    backend->symbol = gpuc_cu_symbol;
    backend->error_name = gpuc_cu_error_name;
    backend->start_clock = gpuc_cu_start_clock;
    backend->stop_clock = gpuc_cu_stop_clock;
    backend->end_test = gpuc_cu_end_test;
    backend->use_cache = gpuc_cu_use_cache;
    backend->adopt_kernel = gpuc_cu_adopt_kernel;
    /* A fault on AMD's GPUs may reset them, and their code has no PTX. */
    if (strcmp(backend->name, "cuda") != 0) return backend;
#ifndef GPUCHECK_NO_CUDA
    backend->disturb = gpuc_cu_disturb;
#endif
    backend->allocate_fenced = gpuc_cu_allocate_fenced;
    backend->fault_kind = gpuc_cu_fault_kind;
    return backend;
}
