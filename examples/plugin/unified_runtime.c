/* A backend for oneAPI's Unified Runtime, as a plug-in. docs/backends/plugins.md says how to build it.
 * It leaves out what include/backend.h calls optional: images, cache preferences and adopted kernels. */
#include "gpucheck.h"
#include "to_spirv.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <ur_api.h>

enum { MOST = 64 }; /* of adapters, platforms and devices */

typedef struct {
    ur_device_handle_t handle;
    char name[256], vendor[256], version[256], driver_version[256];
} ur_device;

typedef struct {
    ur_device_handle_t device;
    ur_context_handle_t handle;
    ur_platform_handle_t platform;
} ur_context;

typedef struct ur_kernel ur_kernel;

typedef struct {
    ur_context *context;
    ur_program_handle_t handle;
    char *spirv;
    size_t size;
    char *options; /* of a module that came as SPIR-V */
    bool has_variables;
    ur_kernel *kernels;
} ur_program;

struct ur_kernel {
    ur_kernel_handle_t handle;
    ur_program *program;
    ur_kernel *next;
    char *name;
    gpuc_parameter *parameters;
};

static ur_device devices[MOST];

/* From ur_print.h, which the runtime's package leaves out. */
extern ur_result_t urPrintResult(ur_result_t value, char *buffer, size_t size, size_t *needed);

static const char *error_name(void *context, int64_t code)
{
    (void)context;
    static char name[128];
    return urPrintResult((ur_result_t)code, name, sizeof name, NULL) == UR_RESULT_SUCCESS ? name : NULL;
}

static gpuc_status check(ur_result_t result, const char *call, gpuc_status failure, gpuc_log *log)
{
    if (result == UR_RESULT_SUCCESS) return GPUC_OK;
    const char *name = error_name(NULL, result);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "an error", (int)result);
    return result == UR_RESULT_ERROR_DEVICE_LOST ? GPUC_BROKEN : failure;
}

/* A call that has no reason to fail, and one that passes on a test's request. */
#define MUST(call, ...) check(call(__VA_ARGS__), #call, GPUC_BROKEN, log)
#define ASK(call, ...) check(call(__VA_ARGS__), #call, GPUC_REJECTED, log)
#define DEVICE_INFO(name, value) \
    MUST(urDeviceGetInfo, device->handle, UR_DEVICE_INFO_##name, sizeof(value), &(value), NULL)
#define GROUP_INFO(name, value)                                                                              \
    MUST(urKernelGetGroupInfo, kernel->handle, device, UR_KERNEL_GROUP_INFO_##name, sizeof(value), &(value), \
         NULL)
#define NO_EVENTS 0, NULL, NULL
/* Logs the answer to a query for text, which wants to be given its exact size. */
#define PRINT_TEXT(query, ...)                                                                  \
    do {                                                                                        \
        size_t size = 0;                                                                        \
        char *text = MUST(query, __VA_ARGS__, 0, NULL, &size) ? NULL : calloc(size + 1, 1);     \
        if (text && !MUST(query, __VA_ARGS__, size, text, NULL)) log->print(log, "%s\n", text); \
        free(text);                                                                             \
    } while (0)

/* gpucheck reports a worker that aborts. */
static void *copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size + 1);
    if (!copy) abort();
    return memcpy(copy, bytes, size);
}

/* Devices */

static gpuc_status add_devices(ur_adapter_handle_t adapter, uint32_t *total, gpuc_log *log)
{
    ur_platform_handle_t platforms[MOST];
    uint32_t platform_count = 0;
    if (MUST(urPlatformGet, adapter, MOST, platforms, &platform_count)) return GPUC_BROKEN;
    for (uint32_t i = 0; i < platform_count && i < MOST; i++) {
        ur_device_handle_t found[MOST];
        uint32_t count = 0;
        if (MUST(urDeviceGet, platforms[i], UR_DEVICE_TYPE_ALL, MOST, found, &count)) return GPUC_BROKEN;
        for (uint32_t at = 0; at < count && *total < MOST; at++)
            devices[(*total)++].handle = found[at];
    }
    return GPUC_OK;
}

static gpuc_status open_driver(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                               gpuc_log *log)
{
    ur_loader_config_handle_t config;
    ur_adapter_handle_t adapters[MOST];
    uint32_t count = 0;
    if (desc->library) {
        log->print(log, "choose an adapter with UR_ADAPTERS_FORCE_LOAD, not with --library\n");
        return GPUC_BROKEN;
    }
    if (MUST(urLoaderConfigCreate, &config) ||
        (desc->validate && MUST(urLoaderConfigEnableLayer, config, "UR_LAYER_PARAMETER_VALIDATION")) ||
        MUST(urLoaderInit, 0, config) || MUST(urLoaderConfigRelease, config) ||
        MUST(urAdapterGet, MOST, adapters, &count))
        return GPUC_BROKEN;
    *driver = devices;
    *device_count = 0;
    for (uint32_t i = 0; i < count && i < MOST; i++)
        if (add_devices(adapters[i], device_count, log)) return GPUC_BROKEN;
    if (*device_count > 0) return GPUC_OK;
    log->print(log, "no Unified Runtime adapter found a device\n");
    return GPUC_ABSENT;
}

static gpuc_status describe(void *driver, uint32_t index, gpuc_device_info *info, gpuc_log *log)
{
    ur_device *device = (ur_device *)driver + index;
    ur_device_type_t type;
    uint32_t doubles, floats, shared;
    if (DEVICE_INFO(NAME, device->name) || DEVICE_INFO(VENDOR, device->vendor) ||
        DEVICE_INFO(VERSION, device->version) || DEVICE_INFO(DRIVER_VERSION, device->driver_version) ||
        DEVICE_INFO(TYPE, type) || DEVICE_INFO(MAX_COMPUTE_UNITS, info->compute_units) ||
        DEVICE_INFO(GLOBAL_MEM_SIZE, info->memory_bytes) ||
        DEVICE_INFO(MAX_MEM_ALLOC_SIZE, info->max_buffer_bytes) ||
        DEVICE_INFO(LOCAL_MEM_SIZE, info->local_memory_bytes) ||
        DEVICE_INFO(MAX_WORK_GROUP_SIZE, info->max_group_items) ||
        DEVICE_INFO(MAX_WORK_ITEM_SIZES, info->max_group_size) || DEVICE_INFO(DOUBLE_FP_CONFIG, doubles) ||
        DEVICE_INFO(SINGLE_FP_CONFIG, floats) || DEVICE_INFO(USM_SINGLE_SHARED_SUPPORT, shared))
        return GPUC_BROKEN;
    info->name = device->name;
    info->vendor = device->vendor;
    info->platform = "Unified Runtime";
    info->api_version = device->version;
    info->driver_version = device->driver_version;
    if (type == UR_DEVICE_TYPE_CPU) info->kind = GPUC_DEVICE_CPU;
    if (type == UR_DEVICE_TYPE_GPU) info->kind = GPUC_DEVICE_GPU;
    info->view_alignment = 1;
    info->opencl_c_version = 30;
    info->extensions = doubles ? "cl_khr_fp64" : "";
    info->opencl_c_features = doubles ? "__opencl_c_int64 __opencl_c_fp64" : "__opencl_c_int64";
    info->capabilities = GPUC_INT64 | GPUC_LINEAR_IDS | GPUC_DEVICE_GLOBALS;
    if (doubles) info->capabilities |= GPUC_FP64;
    if (floats & UR_DEVICE_FP_CAPABILITY_FLAG_DENORM) info->capabilities |= GPUC_DENORMALS;
    if (shared) info->capabilities |= GPUC_SHARED_MEMORY;
    return GPUC_OK;
}

static gpuc_status create_context(void *driver, uint32_t index, bool primary, void **context, gpuc_log *log)
{
    (void)primary;
    ur_context made = {.device = ((ur_device *)driver)[index].handle};
    if (MUST(urDeviceGetInfo, made.device, UR_DEVICE_INFO_PLATFORM, sizeof(void *), &made.platform, NULL) ||
        MUST(urContextCreate, 1, &made.device, NULL, &made.handle))
        return GPUC_BROKEN;
    *context = copy_of(&made, sizeof made);
    return GPUC_OK;
}

/* Queues and memory. Both use the runtime's own handles. */

static gpuc_status create_queue(void *context, void **queue, gpuc_log *log)
{
    const ur_context *self = context;
    return MUST(urQueueCreate, self->handle, self->device, NULL, (ur_queue_handle_t *)queue);
}

static gpuc_status finish(void *queue, gpuc_log *log)
{
    return MUST(urQueueFinish, queue);
}

static gpuc_status allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log)
{
    const ur_context *self = context;
    if (kind == GPUC_MEMORY_STAGING) return GPUC_ABSENT;
    if (kind == GPUC_MEMORY_SHARED)
        return ASK(urUSMSharedAlloc, self->handle, self->device, NULL, NULL, bytes, memory);
    return ASK(urUSMDeviceAlloc, self->handle, self->device, NULL, NULL, bytes, memory);
}

static void *address(gpuc_region region)
{
    return (char *)region.memory + region.offset;
}

static gpuc_status write_memory(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    return MUST(urEnqueueUSMMemcpy, queue, false, address(to), host, to.bytes, NO_EVENTS);
}

static gpuc_status read_memory(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    return MUST(urEnqueueUSMMemcpy, queue, false, host, address(from), from.bytes, NO_EVENTS);
}

static gpuc_status copy_memory(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    return write_memory(queue, to, address(from), log);
}

static gpuc_status fill_memory(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    return MUST(urEnqueueUSMFill, queue, address(to), sizeof pattern, &pattern, to.bytes, NO_EVENTS);
}

/* Programs and kernels */

/* Sets each --spec-const=ID:TYPE:VALUE among the options, and blanks it out. */
static gpuc_status specialize(ur_program_handle_t program, char *options, gpuc_log *log)
{
    for (char *word; (word = strstr(options, "--spec-const=")) != NULL;
         memset(word, ' ', strcspn(word, " "))) {
        char *at = strchr(word, '=') + 1, *end = NULL;
        union {
            uint64_t integer;
            float f32;
            double f64;
        } value = {0};
        ur_specialization_constant_info_t constant = {.id = (uint32_t)strtoul(at, &at, 10), .pValue = &value};
        const bool is_real = strncmp(at, ":f", 2) == 0;
        if (is_real || strncmp(at, ":i", 2) == 0) constant.size = (strtoul(at + 2, &at, 10) + 7) / 8;
        if (constant.size - 1 < sizeof value && *at++ == ':') {
            if (!is_real)
                value.integer = strtoull(at, &end, 0);
            else if (constant.size == sizeof(float))
                value.f32 = strtof(at, &end);
            else
                value.f64 = strtod(at, &end);
        }
        if (!end || end == at || (*end && *end != ' ')) {
            log->print(log, "%.*s is not --spec-const=ID:TYPE:VALUE\n", (int)strcspn(word, " "), word);
            return GPUC_REJECTED;
        }
        const gpuc_status status = ASK(urProgramSetSpecializationConstants, program, 1, &constant);
        if (status) return status;
    }
    return GPUC_OK;
}

/* Changes the program's handle only on success. */
static gpuc_status load(ur_program *program, gpuc_log *log)
{
    const ur_context *context = program->context;
    ur_program_handle_t handle;
    if (MUST(urProgramCreateWithIL, context->handle, program->spirv, program->size, NULL, &handle))
        return GPUC_BROKEN;
    char *options = copy_of(program->options, strlen(program->options) + 1);
    gpuc_status status = specialize(handle, options, log);
    const ur_result_t result = status ? UR_RESULT_SUCCESS : urProgramBuild(context->handle, handle, options);
    free(options);
    /* Any other error, such as a missing compiler, must not pass for the build error that a test expects. */
    if (result)
        status = check(result, "urProgramBuild",
                       result == UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE ? GPUC_REJECTED : GPUC_BROKEN, log);
    if (!status) {
        program->handle = handle;
        return GPUC_OK;
    }
    if (result) PRINT_TEXT(urProgramGetBuildInfo, handle, context->device, UR_PROGRAM_BUILD_INFO_LOG);
    return MUST(urProgramRelease, handle) ? GPUC_BROKEN : status;
}

static gpuc_status build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    const char *options = desc->language == GPUC_SPIRV ? desc->options : "";
    ur_program made = {
        .context = context, .size = desc->size, .options = copy_of(options, strlen(options) + 1)};
    gpuc_status status = GPUC_OK;
    if (desc->language == GPUC_SPIRV) {
        made.spirv = copy_of(desc->code, desc->size);
    } else if (desc->language == GPUC_OPENCL_C) {
        status = to_spirv(desc, &made.spirv, &made.size, log);
    } else {
        log->print(log, "this plug-in takes only OpenCL C and SPIR-V\n");
        status = GPUC_ABSENT;
    }
    if (!status) status = load(&made, log);
    if (status) {
        free(made.spirv);
        free(made.options);
        return status;
    }
    made.has_variables = has_variables(made.spirv, made.size);
    *program = copy_of(&made, sizeof made);
    return GPUC_OK;
}

/* A new program has new variables, and a new kernel no arguments. gpucheck holds our kernel structs, so the
 * handles in them may change. */
static gpuc_status reset_program(void *queue, void *program, gpuc_log *log)
{
    (void)queue;
    ur_program *self = program;
    ur_program_handle_t stale = self->handle;
    if (self->has_variables && load(self, log)) return GPUC_BROKEN;
    for (ur_kernel *kernel = self->kernels; kernel; kernel = kernel->next) {
        ur_kernel_handle_t old = kernel->handle;
        if (MUST(urKernelCreate, self->handle, kernel->name, &kernel->handle) || MUST(urKernelRelease, old))
            return GPUC_BROKEN;
    }
    return self->has_variables ? MUST(urProgramRelease, stale) : GPUC_OK;
}

static gpuc_status copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                               gpuc_region region, gpuc_log *log)
{
    const ur_program *self = program;
    gpuc_region variable = {NULL, 0, 0};
    const ur_result_t result = urProgramGetGlobalVariablePointer(self->context->device, self->handle, name,
                                                                 &variable.bytes, &variable.memory);
    if (result) {
        const bool is_lacking = result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
        log->print(log,
                   is_lacking ? "the driver cannot find %s, or any variable: "
                              : "the program exports no variable named %s: ",
                   name);
        return check(result, "urProgramGetGlobalVariablePointer", is_lacking ? GPUC_ABSENT : GPUC_REJECTED,
                     log);
    }
    if (variable.bytes != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, variable.bytes, region.bytes);
        return GPUC_REJECTED;
    }
    return direction == GPUC_FROM_REGION ? copy_memory(queue, variable, region, log)
                                         : copy_memory(queue, region, variable, log);
}

/* The runtime tells only the number of parameters, so each stays GPUC_PARAMETER_UNKNOWN. */
static gpuc_status describe_kernel(ur_kernel *kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    ur_device_handle_t device = kernel->program->context->device;
    uint32_t count = 0;
    if (MUST(urKernelGetInfo, kernel->handle, UR_KERNEL_INFO_NUM_ARGS, sizeof count, &count, NULL) ||
        GROUP_INFO(WORK_GROUP_SIZE, info->max_group_items) ||
        GROUP_INFO(COMPILE_WORK_GROUP_SIZE, info->required_group) ||
        GROUP_INFO(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, info->group_multiple) ||
        GROUP_INFO(LOCAL_MEM_SIZE, info->local_bytes) || GROUP_INFO(PRIVATE_MEM_SIZE, info->private_bytes))
        return GPUC_BROKEN;
    info->parameter_count = count;
    info->parameters = kernel->parameters = calloc(count + 1, sizeof(gpuc_parameter));
    return GPUC_OK;
}

static gpuc_status create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                 gpuc_log *log)
{
    ur_program *self = program;
    ur_kernel made = {.program = self, .next = self->kernels};
    const gpuc_status status = ASK(urKernelCreate, self->handle, name, &made.handle);
    if (status) {
        log->print(log, "there is no kernel named %s; the program has ", name);
        PRINT_TEXT(urProgramGetInfo, self->handle, UR_PROGRAM_INFO_KERNEL_NAMES);
        return status;
    }
    if (describe_kernel(&made, info, log)) {
        MUST(urKernelRelease, made.handle);
        return GPUC_BROKEN;
    }
    made.name = copy_of(name, strlen(name) + 1);
    *kernel = self->kernels = copy_of(&made, sizeof made);
    return GPUC_OK;
}

static gpuc_status set_argument(ur_kernel_handle_t kernel, uint32_t index,
                                const gpuc_launch_argument *argument, gpuc_log *log)
{
    if (argument->passing == GPUC_PASS_VALUE)
        return ASK(urKernelSetArgValue, kernel, index, argument->size, NULL, argument->value);
    if (argument->passing == GPUC_PASS_LOCAL)
        return ASK(urKernelSetArgLocal, kernel, index, argument->size, NULL);
    return ASK(urKernelSetArgPointer, kernel, index, NULL, argument->handle);
}

static gpuc_status set_arguments(void *kernel, const gpuc_launch_argument *arguments, size_t count,
                                 gpuc_log *log)
{
    gpuc_status status = GPUC_OK;
    for (uint32_t i = 0; !status && i < count; i++)
        status = set_argument(((ur_kernel *)kernel)->handle, i, &arguments[i], log);
    return status;
}

static gpuc_status launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    const gpuc_status status = set_arguments(kernel, desc->arguments, desc->argument_count, log);
    if (status) return status;
    return ASK(urEnqueueKernelLaunch, queue, ((ur_kernel *)kernel)->handle, desc->dimensions, desc->offset,
               desc->size, desc->group[0] ? desc->group : NULL, 0, NULL, NO_EVENTS);
}

/* Handles */

static void *native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return ((ur_context *)handle)->device;
    if (kind == GPUC_HANDLE_CONTEXT) return ((ur_context *)handle)->handle;
    if (kind == GPUC_HANDLE_PLATFORM) return ((ur_context *)handle)->platform;
    if (kind == GPUC_HANDLE_PROGRAM) return ((ur_program *)handle)->handle;
    return kind == GPUC_HANDLE_KERNEL ? ((ur_kernel *)handle)->handle : handle;
}

static gpuc_status release_kernel(ur_kernel *kernel, gpuc_log *log)
{
    ur_kernel **link = &kernel->program->kernels;
    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    free(kernel->name);
    free(kernel->parameters);
    return MUST(urKernelRelease, kernel->handle);
}

static gpuc_status release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    gpuc_status status;
    switch (kind) {
    case GPUC_HANDLE_CONTEXT: status = MUST(urContextRelease, ((ur_context *)handle)->handle); break;
    case GPUC_HANDLE_KERNEL: status = release_kernel(handle, log); break;
    case GPUC_HANDLE_PROGRAM:
        status = MUST(urProgramRelease, ((ur_program *)handle)->handle);
        free(((ur_program *)handle)->spirv);
        free(((ur_program *)handle)->options);
        break;
    case GPUC_HANDLE_QUEUE: return MUST(urQueueRelease, handle);
    default: return MUST(urUSMFree, ((ur_context *)context)->handle, handle);
    }
    free(handle);
    return status;
}

static gpuc_function symbol(void *context, const char *name)
{
    (void)context;
    void *found = dlsym(dlopen("libur_loader.so.0", RTLD_LAZY), name);
    gpuc_function function;
    memcpy(&function, &found, sizeof function);
    return function;
}

const gpuc_backend *gpuc_plugin_backend(void)
{
    static const gpuc_backend backend = {
        .version = GPUC_BACKEND_VERSION,
        .name = "ur",
        .chooses_groups = true,
        .open = open_driver,
        .describe = describe,
        .create_context = create_context,
        .create_queue = create_queue,
        .finish = finish,
        .allocate = allocate,
        .write = write_memory,
        .read = read_memory,
        .copy = copy_memory,
        .fill = fill_memory,
        .build = build,
        .reset_program = reset_program,
        .create_kernel = create_kernel,
        .copy_global = copy_global,
        .launch = launch,
        .release = release,
        .native = native,
        .symbol = symbol,
        .error_name = error_name,
        .set_arguments = set_arguments,
    };
    return &backend;
}
