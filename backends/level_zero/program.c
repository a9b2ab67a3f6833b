#include "backends/level_zero/program.h"
#include "src/compile/options.h"

#include <stdlib.h>
#include <string.h>

static gpuc_status gpuc_ze_print_build_log(gpuc_ze_module_build_log_handle build_log, gpuc_log *log)
{
    size_t size = 0;
    if (GPUC_ZE_MUST(log, zeModuleBuildLogGetString, build_log, &size, NULL)) return GPUC_BROKEN;
    char *text = GPUC_NEW(char, size + 1);
    const gpuc_status status = GPUC_ZE_MUST(log, zeModuleBuildLogGetString, build_log, &size, text);
    if (*text) log->print(log, "%s\n", text);
    free(text);
    return status;
}

/* Drivers have several codes for a module or flag that they refuse. This also destroys the build's log. */
static gpuc_status gpuc_ze_check_build(gpuc_ze_result result, const char *call,
                                       gpuc_ze_module_build_log_handle build_log, gpuc_log *log)
{
    gpuc_status status = gpuc_ze_check(result, call, log);
    if (result == GPUC_ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
        result == GPUC_ZE_RESULT_ERROR_MODULE_LINK_FAILURE ||
        result == GPUC_ZE_RESULT_ERROR_INVALID_ARGUMENT ||
        result == GPUC_ZE_RESULT_ERROR_INVALID_NATIVE_BINARY ||
        result == GPUC_ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED)
        status = GPUC_REJECTED;
    if (!build_log) return status;
    if (status && gpuc_ze_print_build_log(build_log, log)) status = GPUC_BROKEN;
    return GPUC_ZE_MUST(log, zeModuleBuildLogDestroy, build_log) ? GPUC_BROKEN : status;
}

/* A module in SPIR-V has `flags`. With NULL for those, it is in the driver's own form. */
static gpuc_status gpuc_ze_create_module(gpuc_ze_program *program, const void *bytes, size_t size,
                                         const char *flags, gpuc_log *log)
{
    const gpuc_ze_context *context = program->context;
    const uint32_t format = flags ? GPUC_ZE_MODULE_FORMAT_IL_SPIRV : GPUC_ZE_MODULE_FORMAT_NATIVE;
    gpuc_text salted = gpuc_new_text("%s", flags ? flags : "");
    if (flags && context->device->quirks & GPUC_ZE_TAKES_SALT && !gpuc_is_verbatim())
        gpuc_text_printf(&salted, " %s", gpuc_new_salt().option);
    const uint32_t count = flags ? (uint32_t)program->constants.count : 0;
    uint32_t *ids = GPUC_NEW(uint32_t, count + 1);
    const void **values = GPUC_NEW(const void *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = program->constants.items[i].id;
        values[i] = &program->constants.items[i].bits;
    }
    const gpuc_ze_module_constants constants = {count, ids, values};
    const gpuc_ze_module_desc desc = {
        GPUC_ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, format, size, (const uint8_t *)bytes, salted.data,
        count ? &constants : NULL};
    gpuc_ze_module_handle module = NULL;
    gpuc_ze_module_build_log_handle build_log = NULL, link_log = NULL;
    gpuc_ze_result result =
        GPUC_ZE_TRAILED(zeModuleCreate, context->handle, context->device->handle, &desc, &module, &build_log);
    gpuc_text_free(&salted);
    free(ids);
    free(values);
    if (result == 0) program->module = module;
    const gpuc_status status = gpuc_ze_check_build(result, "zeModuleCreate", build_log, log);
    if (status) return status;
    /* A module that calls an undefined function is made all the same. Only linking refuses it. */
    result = GPUC_ZE_TRAILED(zeModuleDynamicLink, 1, &module, &link_log);
    return gpuc_ze_check_build(result, "zeModuleDynamicLink", link_log, log);
}

static gpuc_status gpuc_ze_destroy_module(gpuc_ze_program *program, gpuc_log *log)
{
    gpuc_ze_module_handle module = program->module;
    program->module = NULL;
    return module ? GPUC_ZE_MUST(log, zeModuleDestroy, module) : GPUC_OK;
}

/* A module is to blame for a refusal only if the driver takes a faultless one, which no cache has seen. */
static gpuc_status gpuc_ze_prove_driver(gpuc_ze_context *context, gpuc_log *log)
{
    gpuc_ze_program trial = GPUC_ZEROED;
    trial.context = context;
    size_t size;
    const uint32_t *words = gpuc_spirv_empty_kernel(&size);
    const gpuc_status status = gpuc_ze_create_module(&trial, words, size, "", log);
    if (status) log->print(log, "the driver cannot build even an empty kernel\n");
    return gpuc_ze_destroy_module(&trial, log) || status ? GPUC_BROKEN : GPUC_OK;
}

static void gpuc_ze_module_flags(const gpuc_ze_device *device, const gpuc_program_desc *desc,
                                 gpuc_text *flags)
{
    if (device->quirks & GPUC_ZE_HIDES_VARIABLES && !gpuc_is_verbatim())
        gpuc_text_put(flags, " -ze-take-global-address");
    if (desc->language != GPUC_OPENCL_C || !(device->quirks & GPUC_ZE_TAKES_CL_OPTIONS)) return;
    gpuc_names words = GPUC_ZEROED;
    gpuc_parse_options(desc->options, &words, NULL);
    for (size_t i = 0; i < words.count; i++)
        if (gpuc_starts_with(words.items[i], "-cl-") && !strchr(words.items[i], '='))
            gpuc_text_printf(flags, " %s", words.items[i]);
    gpuc_names_free(&words);
}

static gpuc_status gpuc_ze_keep_binary(gpuc_ze_program *program, gpuc_log *log)
{
    size_t size = 0;
    if (program->binary.data) return GPUC_OK;
    if (GPUC_ZE_MUST(log, zeModuleGetNativeBinary, program->module, &size, NULL)) return GPUC_BROKEN;
    uint8_t *bytes = GPUC_NEW(uint8_t, size);
    const gpuc_status status = GPUC_ZE_MUST(log, zeModuleGetNativeBinary, program->module, &size, bytes);
    if (!status) gpuc_text_append(&program->binary, bytes, size);
    free(bytes);
    return status;
}

/* The driver made the binary, so a refusal is its own fault. */
static gpuc_status gpuc_ze_load_binary(gpuc_ze_program *program, gpuc_log *log)
{
    return gpuc_ze_create_module(program, program->binary.data, program->binary.size, NULL, log) ? GPUC_BROKEN
                                                                                                 : GPUC_OK;
}

/* `options` are all that the module's flags and constants came from. */
static gpuc_status gpuc_ze_load_spirv(gpuc_ze_program *program, const gpuc_text *spirv, const char *options,
                                      gpuc_log *log)
{
    const gpuc_program_desc desc = {GPUC_SPIRV, spirv->data, spirv->size, options, NULL};
    gpuc_cache_entry entry;
    if (gpuc_cache_lookup(&entry, &program->context->device->cache, &desc, "module")) {
        gpuc_cache_close(&entry, &program->binary, NULL);
        return gpuc_ze_load_binary(program, log);
    }
    gpuc_status status =
        gpuc_ze_create_module(program, spirv->data, spirv->size, gpuc_text_string(&program->flags), log);
    if (status == GPUC_REJECTED && gpuc_ze_prove_driver(program->context, log)) status = GPUC_BROKEN;
    if (!status && entry.may_save && (status = gpuc_ze_keep_binary(program, log)) == GPUC_OK) {
        gpuc_text_append(&entry.code, program->binary.data, program->binary.size);
        gpuc_cache_save(&entry);
    }
    gpuc_cache_close(&entry, NULL, NULL);
    return status;
}

/* Appends the program's SPIR-V, and reads it. */
static gpuc_status gpuc_ze_make_spirv(gpuc_ze_program *program, const gpuc_program_desc *desc,
                                      gpuc_text *spirv, gpuc_log *log)
{
    gpuc_ze_device *device = program->context->device;
    if (desc->language == GPUC_OPENCL_C) {
        /* Its version is not checked: the driver must take what its own compiler makes. */
        const gpuc_status status = gpuc_ze_compile(device, desc, spirv, log);
        return status                                                            ? status
               : gpuc_spirv_read(spirv->data, spirv->size, &program->spirv, log) ? GPUC_BROKEN
                                                                                 : GPUC_OK;
    }
    gpuc_text_append(spirv, desc->code, desc->size);
    if (gpuc_take_spec_constants(desc->options, &program->constants, &program->flags, log) ||
        gpuc_spirv_read(desc->code, desc->size, &program->spirv, log))
        return GPUC_REJECTED;
    return gpuc_spirv_check_version(&program->spirv, device->spirv_version >> 16,
                                    device->spirv_version & 0xffff, log);
}

static gpuc_status gpuc_ze_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_ze_context *self = (gpuc_ze_context *)context;
    if (!self->device->spirv_version || (desc->language != GPUC_OPENCL_C && desc->language != GPUC_SPIRV)) {
        log->print(log, self->device->spirv_version ? "Level Zero takes only OpenCL C and SPIR-V\n"
                                                    : "this device takes no SPIR-V\n");
        return GPUC_ABSENT;
    }
    gpuc_ze_program *made = GPUC_NEW(gpuc_ze_program, 1);
    made->context = self;
    gpuc_text spirv = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_make_spirv(made, desc, &spirv, log);
    gpuc_ze_module_flags(self->device, desc, &made->flags);
    const char *options = desc->language == GPUC_SPIRV ? desc->options : gpuc_text_string(&made->flags);
    if (!status) status = gpuc_ze_load_spirv(made, &spirv, options, log);
    gpuc_text_free(&spirv);
    if (status) return gpuc_ze_release_program(made, log) ? GPUC_BROKEN : status;
    *program = made;
    return GPUC_OK;
}

gpuc_status gpuc_ze_release_program(gpuc_ze_program *program, gpuc_log *log)
{
    const gpuc_status status = gpuc_ze_destroy_module(program, log);
    gpuc_code_info_free(&program->spirv);
    gpuc_text_free(&program->flags);
    gpuc_text_free(&program->binary);
    free(program->constants.items);
    free(program);
    return status;
}

static gpuc_status gpuc_ze_open_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    const gpuc_ze_kernel_desc desc = {GPUC_ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, kernel->spirv->symbol};
    gpuc_ze_kernel_handle handle = NULL;
    const gpuc_status status = GPUC_ZE_ASK(log, zeKernelCreate, kernel->program->module, &desc, &handle);
    if (status) return status;
    kernel->handle = handle;
    kernel->is_stale = false;
    /* Without this, memory that the kernel reaches through a stored pointer need not be resident. */
    return GPUC_ZE_MUST(log, zeKernelSetIndirectAccess, handle,
                        GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                            GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                            GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
}

static gpuc_status gpuc_ze_close_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    gpuc_ze_kernel_handle handle = kernel->handle;
    kernel->handle = NULL;
    return handle && kernel->program->module ? GPUC_ZE_MUST(log, zeKernelDestroy, handle) : GPUC_OK;
}

gpuc_status gpuc_ze_freshen_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    const bool failed =
        kernel->is_stale && (gpuc_ze_close_kernel(kernel, log) || gpuc_ze_open_kernel(kernel, log));
    return failed ? GPUC_BROKEN : GPUC_OK;
}

gpuc_status gpuc_ze_release_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    gpuc_ze_kernel **link = &kernel->program->kernels;
    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    const gpuc_status status = gpuc_ze_close_kernel(kernel, log);
    free(kernel);
    return status;
}

/* Takes a test's own handle, or with NULL makes one. */
static gpuc_status gpuc_ze_wrap_kernel(gpuc_ze_program *self, const gpuc_code_kernel *spirv, void *native,
                                       void **kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_ze_kernel *made = GPUC_NEW(gpuc_ze_kernel, 1);
    made->program = self;
    made->spirv = spirv;
    made->handle = native;
    made->next = self->kernels;
    self->kernels = made;
    gpuc_ze_kernel_properties properties = GPUC_ZEROED;
    properties.stype = GPUC_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES;
    gpuc_status status = native ? GPUC_OK : gpuc_ze_open_kernel(made, log);
    if (!status) status = GPUC_ZE_MUST(log, zeKernelGetProperties, made->handle, &properties);
    if (status) return gpuc_ze_release_kernel(made, log) ? GPUC_BROKEN : status;

    const uint64_t on_device = self->context->device->compute.maxTotalGroupSize;
    const uint64_t in_sub_groups = (uint64_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    gpuc_code_describe(spirv, info);
    info->max_group_items = in_sub_groups ? GPUC_MIN(in_sub_groups, on_device) : on_device;
    info->group_multiple = properties.maxSubgroupSize;
    info->local_bytes = properties.localMemSize;
    info->private_bytes = (uint64_t)properties.privateMemSize + properties.spillMemSize;
    *kernel = made;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_create_kernel(void *program, const char *name, void **kernel,
                                         gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_ze_program *self = (gpuc_ze_program *)program;
    const gpuc_code_kernel *spirv = gpuc_spirv_find_kernel(&self->spirv, name, log);
    return spirv ? gpuc_ze_wrap_kernel(self, spirv, NULL, kernel, info, log) : GPUC_REJECTED;
}

/* The driver tells only how many parameters it has, and not its module or its context. */
static gpuc_status gpuc_ze_adopt_kernel(void *context, void *native, gpuc_adopted_kernel *adopted,
                                        gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_ze_kernel_properties properties = GPUC_ZEROED;
    properties.stype = GPUC_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES;
    size_t size = 0;
    if (GPUC_ZE_MUST(log, zeKernelGetProperties, native, &properties) ||
        GPUC_ZE_MUST(log, zeKernelGetName, native, &size, NULL))
        return GPUC_BROKEN;
    gpuc_ze_program *made = GPUC_NEW(gpuc_ze_program, 1);
    made->context = (gpuc_ze_context *)context;
    char *name = *GPUC_PUSH(char *, made->spirv.strings) = GPUC_NEW(char, size + 1);
    gpuc_code_kernel *declared = GPUC_PUSH(gpuc_code_kernel, made->spirv.kernels);
    declared->has_parameters = true;
    const gpuc_parameter unknown = GPUC_ZEROED;
    for (uint32_t i = 0; i < properties.numKernelArgs; i++)
        gpuc_code_add_parameter(declared, unknown, gpuc_pointee_of_type(NULL, false));
    const uint64_t group[3] = {properties.requiredGroupSizeX, properties.requiredGroupSizeY,
                               properties.requiredGroupSizeZ};
    memcpy(declared->required_group, group, sizeof group);
    adopted->program = made;
    adopted->name = name;
    adopted->language = GPUC_SPIRV;
    if (!GPUC_ZE_MUST(log, zeKernelGetName, native, &size, name) &&
        !gpuc_ze_wrap_kernel(made, declared, native, &adopted->kernel, info, log))
        return GPUC_OK;
    gpuc_ze_release_program(made, log);
    return GPUC_BROKEN;
}

/* Static variables have no name to write them by, so the module is loaded again, with no compiling. */
static gpuc_status gpuc_ze_reset_program(void *queue GPUC_IMPL_MAYBE_UNUSED, void *program, gpuc_log *log)
{
    gpuc_ze_program *self = (gpuc_ze_program *)program;
    for (gpuc_ze_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        kernel->is_stale = true;
    if (!self->spirv.is_writable) return GPUC_OK;
    if (gpuc_ze_keep_binary(self, log)) return GPUC_BROKEN;
    for (gpuc_ze_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        if (gpuc_ze_close_kernel(kernel, log)) return GPUC_BROKEN;
    if (gpuc_ze_destroy_module(self, log) || gpuc_ze_load_binary(self, log)) return GPUC_BROKEN;
    for (gpuc_ze_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        if (gpuc_ze_open_kernel(kernel, log)) return GPUC_BROKEN;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                       gpuc_region region, gpuc_log *log)
{
    void *variable = NULL, *memory = (char *)region.memory + region.offset;
    const gpuc_ze_program *self = (gpuc_ze_program *)program;
    if (self->context->device->quirks & GPUC_ZE_HIDES_VARIABLES &&
        !strstr(gpuc_text_string(&self->flags), "-ze-take-global-address")) {
        log->print(log,
                   "under --verbatim, GPUC_GLOBAL needs SPIR-V that is built with -ze-take-global-address\n");
        return GPUC_ABSENT;
    }
    size_t size = 0;
    const gpuc_status status =
        GPUC_ZE_ASK(log, zeModuleGetGlobalPointer, self->module, name, &size, &variable);
    if (status == GPUC_REJECTED) log->print(log, "the program exports no variable named %s\n", name);
    if (status) return status;
    if (size != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, size, region.bytes);
        return GPUC_REJECTED;
    }
    const bool writes = direction == GPUC_FROM_REGION;
    return GPUC_ZE_MUST(log, zeCommandListAppendMemoryCopy, ((gpuc_ze_queue *)queue)->list,
                        writes ? variable : memory, writes ? memory : variable, size, GPUC_ZE_NO_EVENTS);
}

static gpuc_status gpuc_ze_set_cache_preference(void *kernel, gpuc_cache_preference preference, gpuc_log *log)
{
    if (gpuc_ze_freshen_kernel((gpuc_ze_kernel *)kernel, log)) return GPUC_BROKEN;
    /* With no flag, the driver uses its default, an even split. */
    uint32_t flags = 0;
    if (preference == GPUC_PREFER_LOCAL) flags = GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_SLM;
    if (preference == GPUC_PREFER_L1) flags = GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_DATA;
    const gpuc_ze_result result =
        gpuc_ze()->zeKernelSetCacheConfig(((gpuc_ze_kernel *)kernel)->handle, flags);
    /* Older loaders answer "uninitialized" for a call that the driver lacks. */
    const bool lacking = result == GPUC_ZE_RESULT_ERROR_UNSUPPORTED_FEATURE ||
                         result == GPUC_ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION ||
                         result == GPUC_ZE_RESULT_ERROR_UNINITIALIZED;
    if (lacking) log->print(log, "this driver takes no cache preference: ");
    const gpuc_status status = gpuc_ze_check_request(result, "zeKernelSetCacheConfig", log);
    return lacking ? GPUC_ABSENT : status;
}

static gpuc_status gpuc_ze_set_arguments(void *kernel, const gpuc_launch_argument *arguments, size_t count,
                                         gpuc_log *log)
{
    gpuc_ze_kernel *self = (gpuc_ze_kernel *)kernel;
    if (gpuc_ze_freshen_kernel(self, log)) return GPUC_BROKEN;
    for (uint32_t i = 0; i < count; i++) {
        const gpuc_launch_argument *argument = &arguments[i];
        const bool sized = argument->passing == GPUC_PASS_VALUE || argument->passing == GPUC_PASS_LOCAL;
        const void *value = !sized && argument->handle ? &argument->handle : NULL;
        if (argument->passing == GPUC_PASS_VALUE) value = argument->value;
        const gpuc_status status = GPUC_ZE_ASK(log, zeKernelSetArgumentValue, self->handle, i,
                                               sized ? argument->size : sizeof(void *), value);
        if (!status) continue;
        log->print(log, "for argument %u\n", (unsigned)i + 1);
        return status;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_check_range(const gpuc_ze_kernel *kernel, const gpuc_launch_desc *desc,
                                       gpuc_log *log)
{
    for (int axis = 0; axis < 3; axis++) {
        if (desc->size[axis] <= UINT32_MAX && desc->offset[axis] <= UINT32_MAX - desc->size[axis] + 1)
            continue;
        log->print(log, "Level Zero counts work-items in 32 bits, and this range goes past that\n");
        return GPUC_REJECTED;
    }
    if ((desc->offset[0] || desc->offset[1] || desc->offset[2]) &&
        !kernel->program->context->device->has_offsets) {
        log->print(log, "a range with an offset needs a driver with " GPUC_ZE_GLOBAL_OFFSET_EXP_NAME "\n");
        return GPUC_ABSENT;
    }
    if (kernel->program->spirv.asks_dimensions && desc->dimensions > 1 &&
        desc->size[desc->dimensions - 1] == 1) {
        log->print(
            log, "the program calls get_work_dim, and Level Zero cannot count a last dimension of size 1\n");
        return GPUC_ABSENT;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_set_groups(const gpuc_ze_kernel *kernel, const gpuc_launch_desc *desc,
                                      gpuc_ze_group_count *groups, gpuc_log *log)
{
    const gpuc_ze_device_compute_properties *limits = &kernel->program->context->device->compute;
    const uint32_t most[3] = {limits->maxGroupCountX, limits->maxGroupCountY, limits->maxGroupCountZ};

    uint32_t size[3], group[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (uint32_t)desc->size[axis];
        group[axis] = (uint32_t)desc->group[axis];
    }
    if (!group[0] && GPUC_ZE_MUST(log, zeKernelSuggestGroupSize, kernel->handle, size[0], size[1], size[2],
                                  &group[0], &group[1], &group[2]))
        return GPUC_BROKEN;
    for (int axis = 0; axis < 3; axis++) {
        if (group[axis] && size[axis] % group[axis] == 0 && size[axis] / group[axis] <= most[axis]) continue;
        log->print(log, "%u work-items do not make whole groups of %u, or make more than %u\n",
                   (unsigned)size[axis], (unsigned)group[axis], (unsigned)most[axis]);
        return GPUC_REJECTED;
    }
    groups->groupCountX = size[0] / group[0];
    groups->groupCountY = size[1] / group[1];
    groups->groupCountZ = size[2] / group[2];
    return GPUC_ZE_ASK(log, zeKernelSetGroupSize, kernel->handle, group[0], group[1], group[2]);
}

static gpuc_status gpuc_ze_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_ze_kernel *self = (gpuc_ze_kernel *)kernel;
    self->is_stale = false; /* all that it holds is set here */
    const bool has_offsets = self->program->context->device->has_offsets;
    gpuc_ze_group_count groups = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_check_range(self, desc, log);
    if (!status) status = gpuc_ze_set_groups(self, desc, &groups, log);
    if (!status) status = gpuc_ze_set_arguments(self, desc->arguments, desc->argument_count, log);
    if (!status && has_offsets)
        status = GPUC_ZE_MUST(log, zeKernelSetGlobalOffsetExp, self->handle, (uint32_t)desc->offset[0],
                              (uint32_t)desc->offset[1], (uint32_t)desc->offset[2]);
    if (status) return status;
    status = GPUC_ZE_ASK(log, zeCommandListAppendLaunchKernel, ((gpuc_ze_queue *)queue)->list, self->handle,
                         &groups, GPUC_ZE_NO_EVENTS);
    /* The kernel would keep its offset for a launch through the native handle. */
    if (has_offsets && GPUC_ZE_MUST(log, zeKernelSetGlobalOffsetExp, self->handle, 0, 0, 0))
        return GPUC_BROKEN;
    return status;
}

void gpuc_ze_set_program_slots(gpuc_backend *backend)
{
    backend->build = gpuc_ze_build;
    backend->reset_program = gpuc_ze_reset_program;
    backend->create_kernel = gpuc_ze_create_kernel;
    backend->copy_global = gpuc_ze_copy_global;
    backend->set_cache_preference = gpuc_ze_set_cache_preference;
    backend->launch = gpuc_ze_launch;
    backend->adopt_kernel = gpuc_ze_adopt_kernel;
    backend->set_arguments = gpuc_ze_set_arguments;
}
