#include "backends/cuda/program.h"
#include "backends/cuda/compile.h"

#include <stdlib.h>
#include <string.h>

/* Whether that is why the driver refused it. For code whose target we chose, it is no excuse. */
static bool gpuc_cu_is_for_other_device(const gpuc_cu_program *program, const gpuc_code_info *image,
                                        int result)
{
    const gpuc_cu_device *device = program->context->device;
    const int own = gpuc_cu_architecture(device), target = image->ptx_target;
    if (result == GPUC_CU_INVALID_PTX && !device->driver->hip)
        return target > own || (image->ptx_variant == 'a' && target != own) ||
               (image->ptx_variant == 'f' && target / 10 != own / 10);
    if (result != GPUC_CU_NO_BINARY_FOR_GPU || program->language == GPUC_OPENCL_C) return false;
    gpuc_text named = GPUC_ZEROED;
    const bool is_other =
        program->language != GPUC_CUDA_CPP ||
        (gpuc_cu_named_target(program->options, &named) && strcmp(named.data, device->target) != 0);
    gpuc_text_free(&named);
    return is_other;
}

static gpuc_status gpuc_cu_load_code(const gpuc_cu_program *program, const gpuc_cu_module *module,
                                     void **handle, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const bool adapts = program->language == GPUC_OPENCL_C && !driver->hip;
    gpuc_text adapted = GPUC_ZEROED;
    if (adapts && !gpuc_cu_adapt_ptx(module->code.data, &adapted, log)) {
        gpuc_text_free(&adapted);
        return GPUC_ABSENT;
    }
    char errors[4096] = "";
    int options[] = {GPUC_CU_JIT_ERRORS, GPUC_CU_JIT_ERRORS_SIZE};
    void *values[] = {errors, (void *)(sizeof errors - 1)};
    const int result = driver->calls.load(handle, adapts ? adapted.data : module->code.data,
                                          driver->hip ? 0 : 2, options, values);
    gpuc_text_free(&adapted);
    if (!GPUC_CU_CHECK(driver, load, result, log)) return GPUC_OK;
    if (*errors) log->print(log, "%s\n", errors);

    if (gpuc_cu_is_for_other_device(program, &module->image, result)) {
        log->print(log, "the code is for another device than %s\n", program->context->device->target);
        return GPUC_ABSENT;
    }
    const bool compiled = program->language == GPUC_OPENCL_C || program->language == GPUC_CUDA_CPP;
    if (result == GPUC_CU_UNSUPPORTED_PTX_VERSION && program->language != GPUC_OPENCL_C) {
        log->print(log, "%s is too new for the driver, which is for CUDA %s\n",
                   compiled ? "NVRTC" : "the PTX", driver->version);
        return GPUC_ABSENT;
    }
    /* Compilers leave some faults of a source, such as an undefined function, for the driver to find in PTX.
     */
    const bool invalid = result == GPUC_CU_INVALID_IMAGE || result == GPUC_CU_INVALID_SOURCE;
    return result == GPUC_CU_INVALID_PTX || (invalid && !compiled) ? GPUC_REJECTED : GPUC_BROKEN;
}

gpuc_status gpuc_cu_load_module(const gpuc_cu_program *program, gpuc_cu_module *module, gpuc_log *log)
{
    if (module->image.kernels.count > 0 || gpuc_read_code_object(&module->code, &module->image))
        return gpuc_cu_load_code(program, module, &module->handle, log);
    log->print(log, "the code is cut short or damaged, or is not %s\n",
               program->context->driver->hip ? "a code object" : "PTX or a cubin");
    return GPUC_REJECTED;
}

void gpuc_cu_free_module(gpuc_cu_module *module)
{
    gpuc_text_free(&module->code);
    gpuc_code_info_free(&module->image);
}

gpuc_status gpuc_cu_bind_program(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (gpuc_cu_bind_kernel(program->kernels.items[i], log)) return GPUC_BROKEN;
    /* A look-up that fails would take the place of the test's own last error on HIP. */
    if (program->language != GPUC_OPENCL_C || (driver->hip && !program->module.image.has_range))
        return GPUC_OK;

    size_t size = 0;
    memset(&program->range, 0, sizeof program->range);
    const int result =
        gpuc_cu_forget(driver, driver->calls.variable(&program->range_address, &size, program->module.handle,
                                                      GPUC_RANGE_VARIABLE));
    if (result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
    program->range_address = NULL;
    return GPUC_OK;
}

static gpuc_status gpuc_cu_unload_all(gpuc_cu_program *program, gpuc_log *log)
{
    gpuc_status status = GPUC_OK;
    if (program->module.handle) *GPUC_PUSH(void *, program->retired) = program->module.handle;
    for (size_t i = 0; i < program->retired.count; i++)
        if (GPUC_CU_CALL(program->context->driver, unload, (program->retired.items[i]), log))
            status = GPUC_BROKEN;
    program->retired.count = 0;
    program->module.handle = NULL;
    return status;
}

gpuc_status gpuc_cu_release_program(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_unload_all(program, log);
    gpuc_cu_free_module(&program->module);
    gpuc_names_free(&program->instances);
    gpuc_names_free(&program->instance_symbols);
    free(program->retired.items);
    free(program->kernels.items);
    free(program->source);
    free(program->options);
    free(program->folder);
    free(program);
    return status;
}

static gpuc_status gpuc_cu_make_code(gpuc_cu_program *program, const gpuc_program_desc *desc, gpuc_log *log)
{
    gpuc_cu_device *device = program->context->device;
    gpuc_text *code = &program->module.code;
    const bool hip = device->driver->hip;
    if (desc->language == GPUC_OPENCL_C) return gpuc_cu_compile_opencl(device, desc, code, log);
    if (desc->language == GPUC_CUDA_CPP) {
        program->source = gpuc_copy_bytes(desc->code, desc->size);
        program->options = gpuc_copy_string(desc->options);
        program->folder = desc->folder ? gpuc_copy_string(desc->folder) : NULL;
        return gpuc_cu_compile_cpp(device, desc, &program->instances, &program->instance_symbols, code, log);
    }
    if (hip ? desc->language != GPUC_HSACO : desc->language != GPUC_PTX && desc->language != GPUC_CUBIN) {
        log->print(log, "%s\n",
                   hip ? "HIP runs no binary but AMD code objects"
                       : "CUDA runs no binary but PTX and cubins");
        return GPUC_ABSENT;
    }
    if (desc->language == GPUC_PTX && strlen(desc->code) + 1 >= desc->size)
        gpuc_cu_put_marked_ptx(desc, code);
    else
        gpuc_text_append(code, desc->code, desc->size);
    return GPUC_OK;
}

gpuc_status gpuc_cu_build_program(gpuc_cu_context *context, const gpuc_program_desc *desc, void **program,
                                  gpuc_log *log)
{
    gpuc_cu_program *made = GPUC_NEW(gpuc_cu_program, 1);
    made->context = context;
    made->language = desc->language;
    gpuc_status status = gpuc_cu_make_code(made, desc, log);
    if (!status) status = gpuc_cu_load_module(made, &made->module, log);
    if (!status) status = gpuc_cu_bind_program(made, log);
    if (status) return gpuc_cu_release_program(made, log) ? GPUC_BROKEN : status;
    *program = made;
    return GPUC_OK;
}

gpuc_status gpuc_cu_reset_program(void *queue, void *program, gpuc_log *log)
{
    (void)queue;
    gpuc_cu_program *used = (gpuc_cu_program *)program;
    used->last_queue = NULL;
    used->is_given_out = false;
    if (!used->is_changed) return GPUC_OK;
    used->is_changed = false;
    if (gpuc_cu_unload_all(used, log) || gpuc_cu_load_code(used, &used->module, &used->module.handle, log))
        return GPUC_BROKEN;
    return gpuc_cu_bind_program(used, log);
}

static gpuc_status gpuc_cu_find_variable(gpuc_cu_program *program, const char *name, void **address,
                                         size_t *size, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const gpuc_names *variables = &program->module.image.variables;
    const char *symbol = program->module.image.is_opaque ? name : NULL;
    for (size_t i = 0; i < variables->count && !symbol; i++)
        if (gpuc_symbol_has_name(variables->items[i], name)) symbol = variables->items[i];
    if (!symbol && program->language == GPUC_CUDA_CPP) {
        const gpuc_status status = gpuc_cu_instantiate(program, name, false, &symbol, log);
        if (status == GPUC_BROKEN) return status;
    }
    const int result = symbol ? driver->calls.variable(address, size, program->module.handle, symbol)
                              : (int)GPUC_CU_NOT_FOUND;
    if (result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
    log->print(log, "the program has no variable named %s that the host can reach\n", name);
    return GPUC_REJECTED;
}

gpuc_status gpuc_cu_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                gpuc_region region, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    gpuc_cu_program *owner = (gpuc_cu_program *)program;
    void *variable = NULL, *memory = (char *)region.memory + region.offset;
    size_t size = 0;
    const gpuc_status status = gpuc_cu_find_variable(owner, name, &variable, &size, log);
    if (status) return status;
    if (size != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, size, region.bytes);
        return GPUC_REJECTED;
    }
    const bool writes = direction == GPUC_FROM_REGION;
    owner->is_changed |= writes;
    return GPUC_CU_CALL(on->driver, copy,
                        (writes ? variable : memory, writes ? memory : variable, size, on->stream), log);
}
