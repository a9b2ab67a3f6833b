#include "backends/cuda/compile.h"
#include "backends/cuda/program.h"

#include <stdlib.h>
#include <string.h>

gpuc_status gpuc_cu_set_cache_preference(void *kernel, gpuc_cache_preference preference, gpuc_log *log)
{
    gpuc_cu_kernel *chosen = (gpuc_cu_kernel *)kernel;
    chosen->preference = preference;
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
    /* Past eight groups in a cluster, CUDA wants to be asked first. */
    if (kernel->cluster[0] * kernel->cluster[1] * kernel->cluster[2] > 8 &&
        GPUC_CU_CALL(driver, set_function_attribute, (kernel->function, GPUC_CU_FUNCTION_LARGE_CLUSTERS, 1),
                     log))
        return GPUC_BROKEN;
    return kernel->preference ? gpuc_cu_set_cache_preference(kernel, kernel->preference, log) : GPUC_OK;
}

void gpuc_cu_release_kernel(gpuc_cu_kernel *kernel)
{
    gpuc_cu_program *program = kernel->program;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (program->kernels.items[i] == kernel)
            program->kernels.items[i] = program->kernels.items[--program->kernels.count];
    free(kernel->parameters.items);
    free(kernel->symbol);
    free(kernel);
}

static void gpuc_cu_list_kernels(const gpuc_code_info *image, const char *wanted, gpuc_log *log)
{
    gpuc_text names = GPUC_ZEROED;
    for (size_t i = 0; i < image->kernels.count; i++) {
        const char *symbol = image->kernels.items[i].symbol;
        if (strstr(symbol, "gpuc_probe") || gpuc_starts_with(symbol, "gpuc_")) continue;
        gpuc_text_put(&names, names.size ? ", " : "");
        if (!gpuc_demangle_name(symbol, &names)) gpuc_text_put(&names, "<...>");
        if (gpuc_starts_with(symbol, "_Z")) gpuc_text_printf(&names, " (%s)", symbol);
    }
    log->print(log, "%s does not name one kernel; the program has %s\n", wanted,
               names.size ? names.data : "none");
    gpuc_text_free(&names);
}

/* `entry` stays NULL for code that only the driver can read. */
static gpuc_status gpuc_cu_choose_entry(gpuc_cu_program *program, const char *name,
                                        const gpuc_code_kernel **entry, gpuc_log *log)
{
    const gpuc_code_info *image = &program->module.image;
    gpuc_status status = GPUC_OK;
    if (program->language == GPUC_CUDA_CPP) {
        const char *symbol = NULL;
        status = gpuc_cu_instantiate(program, name, true, &symbol, log);
        if (!status) *entry = gpuc_code_find_symbol(image, symbol);
    } else if (!image->is_opaque) {
        *entry = gpuc_code_find_name(image, name);
        if (!*entry) status = GPUC_REJECTED;
    }
    if (status == GPUC_REJECTED) gpuc_cu_list_kernels(image, name, log);
    return status;
}

/* From CUDA 12.4 on, the driver tells a cubin's sizes. It ends the list with "invalid value". */
static gpuc_status gpuc_cu_ask_parameters(gpuc_cu_kernel *kernel, gpuc_log *log)
{
    const gpuc_cu_driver *driver = kernel->program->context->driver;
    kernel->has_parameters = driver->calls.parameter_info != NULL;
    for (size_t offset, size; kernel->has_parameters;) {
        const int result =
            driver->calls.parameter_info(kernel->function, kernel->parameters.count, &offset, &size);
        if (result == GPUC_CU_INVALID_VALUE) break;
        if (GPUC_CU_CHECK(driver, parameter_info, result, log)) return GPUC_BROKEN;
        GPUC_PUSH(gpuc_parameter, kernel->parameters)->size = size;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_cu_describe_kernel(gpuc_cu_kernel *kernel, const gpuc_code_kernel *entry,
                                           gpuc_kernel_info *info, gpuc_log *log)
{
    static const int attributes[] = {GPUC_CU_FUNCTION_GROUP_ITEMS, GPUC_CU_FUNCTION_LOCAL_BYTES,
                                     GPUC_CU_FUNCTION_PRIVATE_BYTES, GPUC_CU_FUNCTION_REGISTERS};
    static const gpuc_parameter none = GPUC_ZEROED;
    const gpuc_cu_context *context = kernel->program->context;
    int values[GPUC_COUNT_OF(attributes)];
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(context->driver, function_attribute, (&values[i], attributes[i], kernel->function),
                         log))
            return GPUC_BROKEN;
    kernel->has_parameters = entry && entry->has_parameters;
    for (size_t i = 0; entry && i < entry->parameters.count; i++)
        *GPUC_PUSH(gpuc_parameter, kernel->parameters) = entry->parameters.items[i];
    if (!kernel->has_parameters && gpuc_cu_ask_parameters(kernel, log)) return GPUC_BROKEN;

    info->parameter_count = kernel->parameters.count;
    if (kernel->has_parameters)
        info->parameters = kernel->parameters.count ? kernel->parameters.items : &none;
    if (entry) memcpy(info->required_group, entry->required_group, sizeof info->required_group);
    if (entry) memcpy(info->cluster, entry->cluster, sizeof info->cluster);
    info->max_group_items = (uint32_t)values[0];
    if (entry && entry->max_group_items)
        info->max_group_items = GPUC_MIN(info->max_group_items, entry->max_group_items);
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
    gpuc_status status = gpuc_cu_choose_entry(owner, name, &entry, log);
    if (status) return status;
    const bool has_locals = entry && gpuc_code_has_parameter(entry, GPUC_PARAMETER_LOCAL);
    if ((entry && gpuc_code_takes_images(entry)) || (has_locals && owner->language != GPUC_OPENCL_C)) {
        log->print(log, "%s takes images, samplers or a binary's local memory, which only OpenCL can pass\n",
                   name);
        return GPUC_ABSENT;
    }

    gpuc_text symbol = GPUC_ZEROED;
    gpuc_text_printf(&symbol, "%s%s", has_locals && owner->context->driver->hip ? GPUC_CU_WRAPPER : "",
                     entry ? entry->symbol : name);
    gpuc_cu_kernel *made = *GPUC_PUSH(gpuc_cu_kernel *, owner->kernels) = GPUC_NEW(gpuc_cu_kernel, 1);
    made->program = owner;
    made->symbol = symbol.data;
    made->grid_counts_clusters = entry && entry->grid_counts_clusters;
    for (size_t d = 0; d < 3; d++)
        made->cluster[d] = entry && entry->cluster[d] ? entry->cluster[d] : 1;
    status = gpuc_cu_bind_kernel(made, log);
    if (!status) status = gpuc_cu_describe_kernel(made, entry, info, log);
    if (status)
        gpuc_cu_release_kernel(made);
    else
        *kernel = made;
    return status;
}
