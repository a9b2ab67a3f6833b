#include "backends/cuda/program.h"
#include "src/compile/workarounds.h"

#include <stdlib.h>
#include <string.h>

/* Whether the driver refused the code because the user built it for another device. */
static bool gpuc_cu_is_for_other_device(const gpuc_cu_program *program, const gpuc_code_info *code_info,
                                        int result)
{
    const gpuc_cu_device *device = program->context->device;
    const int own = device->architecture, target = code_info->ptx_target;
    if (result == GPUC_CU_INVALID_PTX && device->driver->vendor->quirks & GPUC_CU_COMPILES_PTX)
        return target > own || (code_info->ptx_variant == 'a' && target != own) ||
               (code_info->ptx_variant == 'f' && target / 10 != own / 10);
    if (result != GPUC_CU_NO_BINARY_FOR_GPU || program->language == GPUC_OPENCL_C) return false;
    if (program->language != GPUC_CUDA_CPP) return true;
    const gpuc_cu_value named = GPUC_CU_NAMED_TARGET(program->options);
    return *named.text && strcmp(named.text, device->target) != 0;
}

static gpuc_status gpuc_cu_load_code(const gpuc_cu_program *program, const gpuc_cu_module *module,
                                     void **handle, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const bool adapts = program->language == GPUC_OPENCL_C && driver->vendor->adapt;
    gpuc_text adapted = GPUC_ZEROED;
    if (adapts && !driver->vendor->adapt(module->code.data, &adapted, log)) {
        gpuc_text_free(&adapted);
        return GPUC_ABSENT;
    }
    char errors[4096] = "";
    int options[] = {GPUC_CU_JIT_ERRORS, GPUC_CU_JIT_ERRORS_SIZE};
    void *values[] = {errors, (void *)(sizeof errors - 1)};
    gpuc_note_call(GPUC_CU_NAME(driver->calls, load));
    const int result =
        driver->calls.load(handle, adapts ? adapted.data : module->code.data,
                           driver->vendor->quirks & GPUC_CU_COMPILES_PTX ? 2 : 0, options, values);
    gpuc_text_free(&adapted);
    if (!GPUC_CU_CHECK(driver, load, result, log)) return GPUC_OK;
    if (*errors) log->print(log, "%s\n", errors);

    if (gpuc_cu_is_for_other_device(program, &module->info, result)) {
        log->print(log, "the code is for another device than %s\n", program->context->device->target);
        return GPUC_ABSENT;
    }
    const bool compiled = program->language == GPUC_OPENCL_C || program->language == GPUC_CUDA_CPP;
    if (result == GPUC_CU_UNSUPPORTED_PTX_VERSION && program->language != GPUC_OPENCL_C) {
        log->print(log, "%s is too new for the driver, which is for CUDA %s\n",
                   compiled ? "NVRTC" : "the PTX", driver->version);
        return GPUC_ABSENT;
    }
    /* Only the driver finds some faults of a source in PTX, such as an undefined function. */
    const bool invalid = result == GPUC_CU_INVALID_IMAGE || result == GPUC_CU_INVALID_SOURCE;
    return result == GPUC_CU_INVALID_PTX || (invalid && !compiled) ? GPUC_REJECTED : GPUC_BROKEN;
}

gpuc_status gpuc_cu_load_module(const gpuc_cu_program *program, gpuc_cu_module *module, gpuc_log *log)
{
    if (module->info.kernels.count > 0 || gpuc_read_code_object(&module->code, &module->info))
        return gpuc_cu_load_code(program, module, &module->handle, log);
    log->print(log, "the code is cut short or damaged, or is not %s\n",
               program->context->driver->vendor->one_binary);
    return GPUC_REJECTED;
}

void gpuc_cu_free_module(gpuc_cu_module *module)
{
    gpuc_text_free(&module->code);
    gpuc_code_info_free(&module->info);
}

gpuc_status gpuc_cu_set_cache_preference(void *kernel, gpuc_cache_preference preference, gpuc_log *log)
{
    gpuc_cu_kernel *chosen = (gpuc_cu_kernel *)kernel;
    chosen->preference = preference;
    /* Undoing it later may reach only the twin. */
    chosen->program->is_changed |= preference != GPUC_PREFER_NONE;
    return GPUC_CU_CALL(chosen->program->context->driver, prefer_cache, (chosen->function, (int)preference),
                        log);
}

gpuc_status gpuc_cu_bind_kernel(gpuc_cu_kernel *kernel, gpuc_log *log)
{
    const gpuc_cu_driver *driver = kernel->program->context->driver;
    const int result =
        driver->calls.function(&kernel->function, kernel->program->module.handle, kernel->symbol);
    kernel->allowed_dynamic_bytes = 0;
    if (GPUC_CU_CHECK(driver, function, result, log)) {
        if (result != GPUC_CU_NOT_FOUND) return GPUC_BROKEN;
        log->print(log, "the driver finds no %s, as when -rdc leaves a function that it calls undefined\n",
                   kernel->symbol);
        return GPUC_REJECTED;
    }
    /* A cluster of more than eight groups must be allowed first. */
    const uint64_t *cluster = kernel->declared.cluster;
    if (cluster[0] * cluster[1] * cluster[2] > 8 &&
        GPUC_CU_CALL(driver, set_function_attribute, (kernel->function, GPUC_CU_FUNCTION_LARGE_CLUSTERS, 1),
                     log))
        return GPUC_BROKEN;
    return kernel->preference ? gpuc_cu_set_cache_preference(kernel, kernel->preference, log) : GPUC_OK;
}

static gpuc_status gpuc_cu_bind_module(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (gpuc_cu_bind_kernel(program->kernels.items[i], log)) return GPUC_BROKEN;
    /* A look-up that fails would take the place of the test's own last error. */
    const bool must_find = driver->vendor->quirks & GPUC_CU_KEEPS_LAST_ERROR;
    if (program->language != GPUC_OPENCL_C || (must_find && !program->module.info.has_range)) return GPUC_OK;

    size_t size = 0;
    const int result =
        gpuc_cu_forget(driver, driver->calls.variable(&program->range_address, &size, program->module.handle,
                                                      GPUC_RANGE_VARIABLE));
    if (result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
    program->range_address = NULL;
    return GPUC_OK;
}

void gpuc_cu_retire_twin(gpuc_cu_program *program)
{
    if (program->twin.handle) *GPUC_PUSH(void *, program->retired) = program->twin.handle;
    memset(&program->twin, 0, sizeof program->twin);
    for (size_t i = 0; i < program->kernels.count; i++)
        program->kernels.items[i]->is_in_twin = false;
}

gpuc_status gpuc_cu_bind_program(gpuc_cu_program *program, gpuc_log *log)
{
    gpuc_cu_retire_twin(program);
    memset(&program->range, 0, sizeof program->range);
    return gpuc_cu_bind_module(program, log);
}

static void gpuc_cu_swap_modules(gpuc_cu_program *program)
{
    void *other = program->twin.handle;
    const gpuc_cu_range other_range = program->twin.range;
    program->twin.handle = program->module.handle;
    program->twin.range = program->range;
    program->module.handle = other;
    program->range = other_range;
    program->twin.is_in_use = !program->twin.is_in_use;
}

gpuc_status gpuc_cu_use_twin(gpuc_cu_program *program, bool is_wanted, gpuc_log *log)
{
    if (program->twin.is_in_use == is_wanted) return GPUC_OK;
    const bool may_differ =
        (program->is_changed || program->was_ever_changed) && program->module.info.variables.count;
    const gpuc_status status =
        may_differ ? gpuc_cu_move_variables(program, program->twin.handle, log) : GPUC_OK;
    if (status) return status;
    gpuc_cu_swap_modules(program);
    if (may_differ) memset(&program->range, 0, sizeof program->range); /* it may have been among them */
    return gpuc_cu_bind_module(program, log);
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
    gpuc_cu_retire_twin(program);
    gpuc_status status = gpuc_cu_unload_all(program, log);
    if (program->next_part && gpuc_cu_release_program((gpuc_cu_program *)program->next_part, log))
        status = GPUC_BROKEN;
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
    const gpuc_cu_vendor *vendor = device->driver->vendor;
    if (desc->language == GPUC_OPENCL_C) return gpuc_cu_compile_opencl(device, desc, code, log);
    if (desc->language == GPUC_CUDA_CPP) {
        program->source = gpuc_copy_bytes(desc->code, desc->size);
        program->options = gpuc_copy_string(desc->options);
        program->folder = desc->folder ? gpuc_copy_string(desc->folder) : NULL;
        return gpuc_cu_compile_cpp(device, desc, &program->instances, NULL, code, log);
    }
    if (!(vendor->binaries >> desc->language & 1)) {
        log->print(log, "%s runs no binary but %s\n", vendor->api, vendor->any_binary);
        return GPUC_ABSENT;
    }
    if (desc->language == GPUC_PTX && !gpuc_is_verbatim() && strlen(desc->code) + 1 >= desc->size)
        gpuc_cu_put_marked_ptx(device, desc, code);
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
    gpuc_cu_program *used = (gpuc_cu_program *)program;
    if (used->next_part && gpuc_cu_reset_program(queue, used->next_part, log)) return GPUC_BROKEN;
    used->runs++;
    used->last_queue = NULL;
    used->is_given_out = false;
    if (!used->is_changed) return GPUC_OK;
    used->is_changed = false;
    used->was_ever_changed = true; /* the twin is kept, and gets the values when it is next used */
    if (used->twin.is_in_use) gpuc_cu_swap_modules(used);
    if (gpuc_cu_unload_all(used, log) || gpuc_cu_load_code(used, &used->module, &used->module.handle, log))
        return GPUC_BROKEN;
    memset(&used->range, 0, sizeof used->range);
    return gpuc_cu_bind_module(used, log);
}
