/* Finds a program's kernels and variables by their names. */
#include "backends/cuda/program.h"
#include "src/compile/options.h"

#include <stdlib.h>
#include <string.h>

void gpuc_cu_release_kernel(gpuc_cu_kernel *kernel)
{
    gpuc_cu_program *program = kernel->program;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (program->kernels.items[i] == kernel)
            program->kernels.items[i] = program->kernels.items[--program->kernels.count];
    gpuc_code_free_parameters(&kernel->declared);
    free(kernel->symbol);
    free(kernel);
}

/* A library may have hundreds of instances, so only kernels of the wanted name are given in full. */
static void gpuc_cu_list_kernels(const gpuc_code_info *code_info, const char *wanted, gpuc_log *log)
{
    enum { GPUC_CU_MOST_INSTANCES_LISTED = 8 };
    gpuc_names listed = GPUC_ZEROED;
    gpuc_text names = GPUC_ZEROED;
    for (size_t i = 0, namesakes = 0; i < code_info->kernels.count; i++) {
        const char *symbol = code_info->kernels.items[i].symbol;
        if (strstr(symbol, "gpuc_probe") || gpuc_starts_with(symbol, "gpuc_")) continue;
        gpuc_text name = GPUC_ZEROED;
        const bool is_mangled = gpuc_demangle(symbol, &name, NULL);
        const size_t stem = strcspn(name.data, "<");
        if (stem == strcspn(wanted, "<") && strncmp(name.data, wanted, stem) == 0 &&
            namesakes++ < GPUC_CU_MOST_INSTANCES_LISTED) {
            /* A symbol tells overloads apart, and a template needs its arguments first. */
            if (is_mangled && (stem == name.size || wanted[stem])) gpuc_text_printf(&name, " (%s)", symbol);
        } else if (stem < name.size) {
            gpuc_text_truncate(&name, stem);
            gpuc_text_put(&name, "<...>");
        }
        if (!gpuc_is_listed(&listed, name.data))
            gpuc_text_printf(&names, "%s%s", names.size ? ", " : "", gpuc_add_word(&listed, name.data));
        gpuc_text_free(&name);
    }
    gpuc_names_free(&listed);
    log->print(log, "%s does not name one kernel; the program has %s\n", wanted,
               names.size ? names.data : "none");
    gpuc_text_free(&names);
}

/* `entry` stays NULL for code that only the driver can read. `owner` may become one of the program's parts.
 */
static gpuc_status gpuc_cu_choose_entry(gpuc_cu_program **owner, const char *name,
                                        const gpuc_code_kernel **entry, gpuc_log *log)
{
    gpuc_cu_program *program = *owner;
    const gpuc_code_info *code_info = &program->module.info;
    gpuc_status status = GPUC_OK;
    if (program->language == GPUC_CUDA_CPP) {
        const char *symbol = NULL;
        status = gpuc_cu_instantiate(program, name, true, &symbol, log);
        if (!status && !gpuc_code_find_symbol(code_info, symbol))
            *owner = (gpuc_cu_program *)program->next_part;
        if (!status) *entry = gpuc_code_find_symbol(&(*owner)->module.info, symbol);
    } else if (!code_info->is_opaque) {
        *entry = gpuc_code_find_name(code_info, name);
        if (!*entry) status = GPUC_REJECTED;
    }
    if (status == GPUC_REJECTED) gpuc_cu_list_kernels(code_info, name, log);
    return status;
}

/* From CUDA 12.4 on, the driver reports the sizes of a cubin's parameters, and "invalid value" after them. */
static gpuc_status gpuc_cu_ask_parameters(gpuc_cu_kernel *kernel, gpuc_log *log)
{
    const gpuc_cu_driver *driver = kernel->program->context->driver;
    gpuc_code_kernel *declared = &kernel->declared;
    declared->has_parameters = driver->calls.parameter_info != NULL;
    for (size_t offset, size; declared->has_parameters;) {
        const int result =
            driver->calls.parameter_info(kernel->function, declared->parameters.count, &offset, &size);
        if (result == GPUC_CU_INVALID_VALUE) break;
        if (GPUC_CU_CHECK(driver, parameter_info, result, log)) return GPUC_BROKEN;
        const gpuc_parameter parameter = {GPUC_PARAMETER_UNKNOWN, size, NULL, NULL};
        const gpuc_pointee unknown = GPUC_ZEROED;
        gpuc_code_add_parameter(declared, parameter, unknown);
    }
    return GPUC_OK;
}

gpuc_status gpuc_cu_describe_kernel(gpuc_cu_kernel *kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    static const int attributes[] = {GPUC_CU_FUNCTION_GROUP_ITEMS, GPUC_CU_FUNCTION_LOCAL_BYTES,
                                     GPUC_CU_FUNCTION_PRIVATE_BYTES, GPUC_CU_FUNCTION_REGISTERS};
    const gpuc_cu_context *context = kernel->program->context;
    int values[GPUC_COUNT_OF(attributes)];
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(context->driver, function_attribute, (&values[i], attributes[i], kernel->function),
                         log))
            return GPUC_BROKEN;
    if (!kernel->declared.has_parameters && gpuc_cu_ask_parameters(kernel, log)) return GPUC_BROKEN;

    gpuc_text types = GPUC_ZEROED;
    if (!kernel->declared.is_declared && gpuc_demangle(kernel->symbol, NULL, &types))
        gpuc_cu_set_types(&kernel->declared, gpuc_text_string(&types));
    gpuc_text_free(&types);
    gpuc_code_describe(&kernel->declared, info);
    info->max_group_items = (uint32_t)values[0];
    if (kernel->declared.max_group_items)
        info->max_group_items = GPUC_MIN(info->max_group_items, kernel->declared.max_group_items);
    info->local_bytes = kernel->static_bytes = (uint32_t)values[1];
    info->private_bytes = (uint32_t)values[2];
    info->registers = (uint32_t)values[3];
    info->group_multiple = (uint32_t)context->device->limits[GPUC_CU_WARP];
    return GPUC_OK;
}

gpuc_status gpuc_cu_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_cu_program *owner = (gpuc_cu_program *)program;
    const gpuc_code_kernel *entry = NULL;
    gpuc_status status = gpuc_cu_choose_entry(&owner, name, &entry, log);
    if (status) return status;
    const bool has_locals = entry && gpuc_code_has_parameter(entry, GPUC_PARAMETER_LOCAL);
    if ((entry && gpuc_code_takes_images(entry)) || (has_locals && owner->language != GPUC_OPENCL_C)) {
        log->print(log, "%s takes images, samplers or a binary's local memory, which only OpenCL can pass\n",
                   name);
        return GPUC_ABSENT;
    }

    const bool is_wrapped = has_locals && owner->context->driver->vendor->quirks & GPUC_CU_WRAPS_LOCALS;
    gpuc_cu_kernel *made = *GPUC_PUSH(gpuc_cu_kernel *, owner->kernels) = GPUC_NEW(gpuc_cu_kernel, 1);
    made->program = owner;
    made->symbol =
        gpuc_new_text("%s%s", is_wrapped ? GPUC_CU_WRAPPER : "", entry ? entry->symbol : name).data;
    if (entry) {
        made->declared = *entry;
        memset(&made->declared.parameters, 0, sizeof made->declared.parameters);
        memset(&made->declared.pointees, 0, sizeof made->declared.pointees);
        gpuc_cu_copy_parameters(&made->declared, entry);
    }
    status = gpuc_cu_bind_kernel(made, log);
    if (!status) status = gpuc_cu_describe_kernel(made, info, log);
    if (status)
        gpuc_cu_release_kernel(made);
    else
        *kernel = made;
    return status;
}

static gpuc_status gpuc_cu_find_variable(gpuc_cu_program *program, const char *name, void **address,
                                         size_t *size, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const gpuc_names *variables = &program->module.info.variables;
    const char *symbol = program->module.info.is_opaque ? name : NULL;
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
