/* Finds a program's kernels, and the kind and size of their parameters. Drivers cannot be left to check
 * those: some take a value of any size for a typedef or a struct, and none tells an int from a float. */
#include "backends/opencl/program.h"
#include "src/compile/options.h"
#include "src/compile/ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void gpuc_cl_resolve_built_in(gpuc_parameter *parameter)
{
    gpuc_text pointer = gpuc_new_text("%s*", parameter->type);
    const gpuc_pointee number = gpuc_pointee_of_type(pointer.data, false);
    const size_t width = strtoul(pointer.data + strcspn(pointer.data, "0123456789"), NULL, 10);
    gpuc_text_free(&pointer);
    if (!number.size) return;
    parameter->kind = width ? GPUC_PARAMETER_BYTES : number.kind;
    parameter->size = number.size * (width == 3 ? 4 : GPUC_MAX(width, 1));
}

static bool gpuc_cl_can_ask_arguments(const gpuc_cl_program *program)
{
    return !program->source.is_binary && program->device->api.GetKernelArgInfo;
}

static gpuc_parameter_kind gpuc_cl_ask_kind(gpuc_cl_query *query, const char *type)
{
    const uint32_t space = gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (gpuc_starts_with(type, "image") &&
        gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ACCESS_QUALIFIER) != GPUC_CL_KERNEL_ARG_ACCESS_NONE)
        return GPUC_PARAMETER_IMAGE;
    if (strcmp(type, "sampler_t") == 0) return GPUC_PARAMETER_SAMPLER;
    if (space == GPUC_CL_KERNEL_ARG_ADDRESS_LOCAL) return GPUC_PARAMETER_LOCAL;
    return space == GPUC_CL_KERNEL_ARG_ADDRESS_PRIVATE ? GPUC_PARAMETER_UNKNOWN : GPUC_PARAMETER_BUFFER;
}

static bool gpuc_cl_ask_is_const(gpuc_cl_query *query)
{
    return gpuc_cl_ask_ulong(query, GPUC_CL_KERNEL_ARG_TYPE_QUALIFIER) & GPUC_CL_KERNEL_ARG_TYPE_CONST ||
           gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
               GPUC_CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

/* Adds a cl_kernel to the program's `signatures`. `entry` is its PTX, or NULL. */
static gpuc_status gpuc_cl_add_signature(gpuc_cl_program *program, void *kernel, const char *name,
                                         const gpuc_code_kernel *entry, gpuc_log *log)
{
    gpuc_cl_query query = {program->device, GPUC_CL_OF_KERNEL, kernel, 0, GPUC_OK, log};
    const uint32_t count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    const gpuc_parameter *declared =
        entry && entry->parameters.count == count ? entry->parameters.items : NULL;
    /* A program may be built without names: as written, or for GPUC_CL_UNREADABLE_NAMES, where PTX still has
     * the kinds. */
    size_t size = 0;
    const bool named = !(declared || program->is_as_written) ||
                       program->device->api.GetKernelArgInfo(kernel, 0, GPUC_CL_KERNEL_ARG_NAME, 0, NULL,
                                                             &size) == GPUC_CL_SUCCESS;
    query.subject = GPUC_CL_OF_ARGUMENT;
    for (; query.argument < count && query.status == GPUC_OK; query.argument++) {
        char *parameter = named ? gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_NAME, NULL) : gpuc_copy_string("");
        char *type = named ? gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_TYPE_NAME, NULL) : gpuc_copy_string("");
        const gpuc_parameter_kind kind = declared ? declared[query.argument].kind
                                         : named  ? gpuc_cl_ask_kind(&query, type)
                                                  : GPUC_PARAMETER_UNKNOWN;
        const size_t bytes = declared ? declared[query.argument].size : 0;
        const bool is_const = named && kind == GPUC_PARAMETER_BUFFER && gpuc_cl_ask_is_const(&query);
        gpuc_add_word(&program->signatures, name);
        *GPUC_PUSH(char *, program->signatures) = gpuc_new_text("%d %zu %d", (int)kind, bytes, is_const).data;
        *GPUC_PUSH(char *, program->signatures) = parameter;
        *GPUC_PUSH(char *, program->signatures) = type;
    }
    return query.status;
}

gpuc_status gpuc_cl_find_kernels(gpuc_cl_program *program, const char *ptx, gpuc_log *log)
{
    const gpuc_cl_device *device = program->device;
    uint32_t count = 0;
    GPUC_CL_TRY(GPUC_CL_CALL(device, log, CreateKernelsInProgram, program->source.native, 0, NULL, &count));
    if (count == 0) return GPUC_OK;
    void **kernels = GPUC_NEW(void *, count);
    const int32_t error = device->api.CreateKernelsInProgram(program->source.native, count, kernels, NULL);
    gpuc_status status = gpuc_cl_check_made(kernels[count - 1], error, "clCreateKernelsInProgram", log);
    if (status != GPUC_OK) count = 0;
    gpuc_code_info image = GPUC_ZEROED;
    if (*ptx) gpuc_ptx_read(ptx, &image);
    for (uint32_t i = 0; i < count; i++) {
        gpuc_cl_query query = {device, GPUC_CL_OF_KERNEL, kernels[i], 0, status, log};
        char *name = *GPUC_PUSH(char *, program->kernel_names) =
            gpuc_cl_ask(&query, GPUC_CL_KERNEL_FUNCTION_NAME, NULL);
        if (query.status == GPUC_OK && gpuc_cl_can_ask_arguments(program) && !program->is_as_written)
            query.status =
                gpuc_cl_add_signature(program, kernels[i], name, gpuc_code_find_symbol(&image, name), log);
        status = gpuc_cl_drop_kernel(device, &kernels[i], query.status, log);
    }
    gpuc_code_info_free(&image);
    free(kernels);
    return status;
}

static bool gpuc_cl_is_unresolved(const gpuc_parameter *parameter)
{
    return parameter->kind == GPUC_PARAMETER_UNKNOWN && !parameter->size && parameter->type;
}

static gpuc_status gpuc_cl_read_signature(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_names *signatures = &kernel->program->signatures;
    size_t count = 0;
    for (size_t i = 0; i < signatures->count && count < kernel->parameter_count; i += 4) {
        char **fields = signatures->items + i, *rest = NULL;
        if (strcmp(fields[0], kernel->name) != 0) continue;
        gpuc_parameter *parameter = &kernel->parameters[count];
        parameter->kind = (gpuc_parameter_kind)strtoul(fields[1], &rest, 10);
        parameter->size = strtoul(rest, &rest, 10);
        if (parameter->kind == GPUC_PARAMETER_BUFFER)
            kernel->pointees[count] = gpuc_pointee_of_type(fields[3], strtoul(rest, NULL, 10) != 0);
        count++;
        parameter->name = *fields[2] ? fields[2] : NULL;
        parameter->type = *fields[3] ? fields[3] : NULL;
        if (gpuc_cl_is_unresolved(parameter)) gpuc_cl_resolve_built_in(parameter);
    }
    if (count == kernel->parameter_count) return GPUC_OK;
    log->print(log, "the driver did not list %s with parameter %zu\n", kernel->name, count + 1);
    return GPUC_BROKEN;
}

/* Builds a kernel for each type, whose required group size is the compiler's answer, so that nothing has to
 * run. The first side is the type's size, and the second is 1 for an integer or enum, 2 for a real and 3 for
 * the rest. Appends the three sides to `answers`. */
static gpuc_status gpuc_cl_probe_types(const gpuc_cl_program *program, const gpuc_parameter *types,
                                       size_t count, gpuc_text *answers, gpuc_log *log)
{
    gpuc_cl_device *device = program->device;
    gpuc_text refusal = GPUC_ZEROED;
    gpuc_text probes =
        gpuc_new_text("#define GPUC_CLASS(type) __builtin_classify_type(*(__global type *)0)\n");
    for (size_t i = 0; i < count; i++) {
        const char *type = types[i].type;
        gpuc_text_printf(
            &probes,
            "__kernel __attribute__((reqd_work_group_size(sizeof(%s), GPUC_CLASS(%s) == 8 ? 2 : "
            "GPUC_CLASS(%s) >= 1 && GPUC_CLASS(%s) <= 3 ? 1 : 3, 1))) void gpuc_probe_%zu(void) {}\n",
            type, type, type, type, i);
    }
    void *native = NULL;
    gpuc_status status = gpuc_cl_compile(&program->source, "", probes.data, &native, &refusal, log);
    gpuc_text_free(&probes);
    gpuc_text_free(&refusal);
    for (size_t i = 0; status == GPUC_OK && i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "gpuc_probe_%zu", i);
        gpuc_cl_query query = {device, GPUC_CL_OF_GROUP, NULL, 0, GPUC_OK, log};
        query.status = GPUC_CL_CREATE(device, log, query.object, CreateKernel, native, name);
        size_t sides[3] = {0, 0, 0};
        gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sides, sizeof sides);
        gpuc_text_append(answers, sides, sizeof sides);
        if (gpuc_cl_drop_kernel(device, &query.object, query.status, log)) status = GPUC_BROKEN;
    }
    return gpuc_cl_drop_program(device, &native, status, log);
}

/* Sets the kind and size of each type, through the cache. GPUC_REJECTED if one of them cannot be probed. */
static gpuc_status gpuc_cl_resolve_types(const gpuc_cl_program *program, gpuc_parameter *types, size_t count,
                                         gpuc_log *log)
{
    static const gpuc_parameter_kind kinds[] = {GPUC_PARAMETER_UNKNOWN, GPUC_PARAMETER_INTEGER,
                                                GPUC_PARAMETER_REAL, GPUC_PARAMETER_BYTES};
    gpuc_text what = gpuc_new_text("types\n%s", program->source.standard);
    for (size_t i = 0; i < count; i++)
        gpuc_text_printf(&what, "\n%s", types[i].type);
    gpuc_cache_entry entry;
    gpuc_status status = GPUC_OK;
    if (!gpuc_cache_lookup(&entry, &program->device->cache, &program->source.desc, what.data)) {
        status = gpuc_cl_probe_types(program, types, count, &entry.code, log);
        if (status == GPUC_OK) gpuc_cache_save(&entry);
    }
    for (size_t i = 0; status == GPUC_OK && i < count; i++) {
        size_t sides[3];
        memcpy(sides, entry.code.data + i * sizeof sides, sizeof sides);
        types[i].size = sides[0];
        types[i].kind = kinds[GPUC_MIN(sides[1], 3U)];
    }
    gpuc_cache_close(&entry, NULL, NULL);
    gpuc_text_free(&what);
    return status;
}

/* Whether a type is built in, or the source shows that it is a struct, so that a probe would tell nothing. */
static bool gpuc_cl_is_no_number(const char *code, const char *type)
{
    if (strchr(type, ' ') || gpuc_has_word("void bool", type) || gpuc_starts_with(type, "atomic_"))
        return true;
    for (const char *end = code; (end = strchr(end, '}')) != NULL;) {
        end += 1 + strspn(end + 1, " \t\r\n");
        if (gpuc_skip_prefix(&end, type) && *end == ';') return true;
    }
    return false;
}

/* The program's entry for a parameter's type, or for the one that it points to, which is added unresolved the
 * first time. NULL if there is nothing to find out. */
static const gpuc_parameter *gpuc_cl_type_of(const gpuc_cl_kernel *kernel, size_t index)
{
    gpuc_cl_program *program = kernel->program;
    const gpuc_parameter *parameter = &kernel->parameters[index];
    const bool is_pointer = parameter->kind == GPUC_PARAMETER_BUFFER && parameter->type &&
                            gpuc_ends_with(parameter->type, "*") && !kernel->pointees[index].size;
    if (!is_pointer && !gpuc_cl_is_unresolved(parameter)) return NULL;
    gpuc_parameter type = GPUC_ZEROED;
    type.type = *GPUC_PUSH(char *, program->source.strings) =
        gpuc_copy_bytes(parameter->type, strcspn(parameter->type, "*"));
    if (is_pointer && gpuc_cl_is_no_number(program->source.desc.code, type.type)) return NULL;
    for (size_t i = 0; i < program->types.count; i++)
        if (strcmp(program->types.items[i].type, type.type) == 0) return &program->types.items[i];
    *GPUC_PUSH(gpuc_parameter, program->types) = type;
    return &program->types.items[program->types.count - 1];
}

static gpuc_status gpuc_cl_resolve_named_types(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    const size_t first = program->types.count;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        gpuc_cl_type_of(kernel, i);
    const size_t added = program->types.count - first;
    const gpuc_status together =
        added ? gpuc_cl_resolve_types(program, program->types.items + first, added, log) : GPUC_OK;
    if (together == GPUC_BROKEN) return GPUC_BROKEN;
    /* A type that cannot be probed, such as a sampler's typedef, must not spoil the others. */
    for (size_t i = 0; together != GPUC_OK && added > 1 && i < added; i++)
        if (gpuc_cl_resolve_types(program, program->types.items + first + i, 1, log) == GPUC_BROKEN)
            return GPUC_BROKEN;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        gpuc_parameter *parameter = &kernel->parameters[i];
        const gpuc_parameter *type = gpuc_cl_type_of(kernel, i);
        if (type && parameter->kind != GPUC_PARAMETER_BUFFER) {
            parameter->kind = type->kind;
            parameter->size = type->size;
        } else if (type && type->kind != GPUC_PARAMETER_BYTES) {
            kernel->pointees[i].kind = type->kind;
            kernel->pointees[i].size = type->size;
        }
    }
    return GPUC_OK;
}

gpuc_status gpuc_cl_find_pointees(void *kernel, gpuc_log *log)
{
    gpuc_cl_kernel *own = (gpuc_cl_kernel *)kernel;
    if (!own->may_probe) return GPUC_OK;
    own->may_probe = false;
    return gpuc_cl_resolve_named_types(own, log);
}

/* OpenCL 1.1 has no query for this, but what clSetKernelArg refuses tells pointers from values, and sizes. */
static void gpuc_cl_try_parameter(const gpuc_cl_kernel *kernel, uint32_t index)
{
    const gpuc_clSetKernelArg set = kernel->program->device->api.SetKernelArg;
    const size_t limit = kernel->program->device->max_parameter_bytes;
    gpuc_parameter *parameter = &kernel->parameters[index];
    if (set(kernel->native, index, 1, NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_LOCAL;
    else if (set(kernel->native, index, sizeof(void *), NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_BUFFER;
    /* A binary may be for a later driver, and some of those take a struct of any size. */
    if (parameter->kind != GPUC_PARAMETER_UNKNOWN || kernel->program->source.is_binary) return;
    char *zeros = GPUC_NEW(char, limit);
    int32_t error = GPUC_CL_INVALID_ARG_SIZE;
    size_t size = 0;
    while (error == GPUC_CL_INVALID_ARG_SIZE && size < limit)
        error = set(kernel->native, index, ++size, zeros);
    free(zeros);
    if (error == GPUC_CL_SUCCESS) parameter->size = size;
    if (error == GPUC_CL_INVALID_MEM_OBJECT) parameter->kind = GPUC_PARAMETER_IMAGE;
    if (error == GPUC_CL_INVALID_SAMPLER) parameter->kind = GPUC_PARAMETER_SAMPLER;
}

static gpuc_status gpuc_cl_reflect_parameters(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_code_kernel *declared = gpuc_spirv_find_kernel(&kernel->program->spirv, kernel->name, log);
    if (!declared) return GPUC_REJECTED;
    for (size_t i = 0; i < declared->parameters.count && i < kernel->parameter_count; i++) {
        kernel->parameters[i] = declared->parameters.items[i];
        kernel->pointees[i] = declared->pointees.items[i];
    }
    return GPUC_OK;
}

/* Tells the driver that the kernel may follow pointers that it finds in a buffer or a struct. */
static gpuc_status gpuc_cl_declare_usm(const gpuc_cl_kernel *kernel, gpuc_log *log)
{
    static const uint32_t kinds[] = {GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                     GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                     GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
    const gpuc_cl_device *device = kernel->program->device;
    const uint32_t yes = 1;
    for (size_t i = 0; device->has_usm && device->api.SetKernelExecInfo && i < GPUC_COUNT_OF(kinds); i++)
        GPUC_CL_TRY(GPUC_CL_CALL(device, log, SetKernelExecInfo, kernel->native, kinds[i], sizeof yes, &yes));
    return GPUC_OK;
}

gpuc_status gpuc_cl_renew_kernel(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_device *device = kernel->program->device;
    void *native = NULL;
    GPUC_CL_TRY(
        GPUC_CL_CREATE(device, log, native, CreateKernel, kernel->program->source.native, kernel->name));
    const gpuc_status dropped = gpuc_cl_drop_kernel(device, &kernel->native, GPUC_OK, log);
    kernel->native = native;
    kernel->is_stale = false;
    return gpuc_cl_worse(dropped, gpuc_cl_declare_usm(kernel, log));
}

gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    if (program->source.desc.language == GPUC_SPIRV) return gpuc_cl_reflect_parameters(kernel, log);
    if (gpuc_cl_can_ask_arguments(program)) {
        if (program->is_as_written)
            GPUC_CL_TRY(gpuc_cl_add_signature(program, kernel->native, kernel->name, NULL, log));
        GPUC_CL_TRY(gpuc_cl_read_signature(kernel, log));
        kernel->may_probe = !program->is_as_written;
        /* A value's type is needed in any case, and one probe finds the pointees too. */
        for (size_t i = 0; i < kernel->parameter_count; i++)
            if (gpuc_cl_is_unresolved(&kernel->parameters[i])) return gpuc_cl_find_pointees(kernel, log);
        return GPUC_OK;
    }
    kernel->is_stale = !program->is_as_written;
    for (uint32_t i = 0; kernel->is_stale && i < kernel->parameter_count; i++)
        gpuc_cl_try_parameter(kernel, i);
    return GPUC_OK;
}
