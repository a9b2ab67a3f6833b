/* Finds the kind and size of a kernel's parameters. Drivers cannot be left to check them: PoCL takes a value
 * of any size for a typedef or a struct, and none tells an int from a float. */
#include "backends/opencl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool gpuc_cl_resolve_built_in(gpuc_parameter *parameter)
{
    static const struct {
        const char *name;
        gpuc_parameter_kind kind;
        size_t size;
    } scalars[] = {{"char", GPUC_PARAMETER_INTEGER, 1}, {"short", GPUC_PARAMETER_INTEGER, 2},
                   {"int", GPUC_PARAMETER_INTEGER, 4},  {"long", GPUC_PARAMETER_INTEGER, 8},
                   {"half", GPUC_PARAMETER_REAL, 2},    {"float", GPUC_PARAMETER_REAL, 4},
                   {"double", GPUC_PARAMETER_REAL, 8}};
    for (size_t i = 0; i < GPUC_COUNT_OF(scalars); i++) {
        const char *type = parameter->type;
        if (scalars[i].kind == GPUC_PARAMETER_INTEGER)
            type += gpuc_starts_with(type, "unsigned ") ? strlen("unsigned ") : *type == 'u';
        if (!gpuc_starts_with(type, scalars[i].name)) continue;
        const char *suffix = type + strlen(scalars[i].name);
        if (*suffix && !gpuc_has_word("2 3 4 8 16", suffix)) continue;
        const size_t lanes = *suffix ? strtoul(suffix, NULL, 10) : 1;
        parameter->kind = lanes == 1 ? scalars[i].kind : GPUC_PARAMETER_BYTES;
        parameter->size = scalars[i].size * (lanes == 3 ? 4 : lanes);
        return true;
    }
    return false;
}

static bool gpuc_cl_can_ask_arguments(const gpuc_cl_program *program)
{
    return !program->is_binary && program->context->device->version >= 12 && program->api->GetKernelArgInfo;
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

/* A line for each kernel, with fields that end in tabs: its name, then three for each parameter. The first is
 * a digit for the kind and then the size, if PTX gave one; the others are the name and the type. */
gpuc_status gpuc_cl_note_arguments(gpuc_cl_program *program, const char *kernel, gpuc_log *log)
{
    if (!gpuc_cl_can_ask_arguments(program)) return GPUC_OK;
    gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_KERNEL, NULL, log);
    if (gpuc_cl_make_kernel(program->api, program->native, kernel, &query.object, log)) return GPUC_BROKEN;
    const uint32_t count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    const gpuc_code_kernel *entry = gpuc_code_find_symbol(&program->ptx, kernel);
    const gpuc_parameter *declared =
        entry && entry->parameters.count == count ? entry->parameters.items : NULL;
    /* NVIDIA's driver has names only if it could build with them. */
    size_t size = 0;
    const bool named = !declared || program->api->GetKernelArgInfo(query.object, 0, GPUC_CL_KERNEL_ARG_NAME,
                                                                   0, NULL, &size) == GPUC_CL_SUCCESS;
    query.subject = GPUC_CL_OF_ARGUMENT;
    gpuc_text_printf(&program->arguments, "\n%s\t", kernel);
    for (; query.argument < count && query.status == GPUC_OK; query.argument++) {
        char *name = named ? gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_NAME, NULL) : gpuc_copy_string("");
        char *type = named ? gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_TYPE_NAME, NULL) : gpuc_copy_string("");
        const gpuc_parameter_kind kind =
            declared ? declared[query.argument].kind : gpuc_cl_ask_kind(&query, type);
        gpuc_text_printf(&program->arguments, "%d%zu\t%s\t%s\t", (int)kind,
                         declared ? declared[query.argument].size : 0, name, type);
        free(name);
        free(type);
    }
    return gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(program->api, &query.object, log));
}

static bool gpuc_cl_is_unresolved(const gpuc_parameter *parameter)
{
    return parameter->kind == GPUC_PARAMETER_UNKNOWN && !parameter->size && parameter->type;
}

/* NULL for an empty one. */
static const char *gpuc_cl_take_field(gpuc_cl_kernel *kernel, const char **at)
{
    const size_t size = strcspn(*at, "\t\n");
    char *field = *GPUC_PUSH(char *, kernel->strings) = gpuc_copy_bytes(*at, size);
    *at += size + ((*at)[size] == '\t');
    return size ? field : NULL;
}

static gpuc_status gpuc_cl_read_arguments(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_text head = GPUC_ZEROED;
    gpuc_text_printf(&head, "\n%s\t", kernel->name);
    const char *at = strstr(gpuc_text_string(&kernel->program->arguments), head.data);
    at = at ? at + head.size : "";
    gpuc_text_free(&head);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        gpuc_parameter *parameter = &kernel->parameters[i];
        if (*at < '0' || *at > '7') {
            log->print(log, "the driver did not list %s with parameter %zu\n", kernel->name, i + 1);
            return GPUC_BROKEN;
        }
        parameter->kind = (gpuc_parameter_kind)(*at++ - '0');
        parameter->size = strtoul(at, NULL, 10);
        gpuc_cl_take_field(kernel, &at);
        parameter->name = gpuc_cl_take_field(kernel, &at);
        parameter->type = gpuc_cl_take_field(kernel, &at);
        if (gpuc_cl_is_unresolved(parameter)) gpuc_cl_resolve_built_in(parameter);
    }
    return GPUC_OK;
}

/* The compiler answers in a kernel's required group size, so nothing has to run: the first side is the size,
 * and the second is 1 for an integer or enum, 2 for a real and 3 for the rest. */
static gpuc_status gpuc_cl_probe_types(gpuc_cl_program *program, size_t first, size_t end, gpuc_log *log)
{
    gpuc_text probes = GPUC_ZEROED, refusal = GPUC_ZEROED;
    gpuc_text_put(&probes, "#define GPUC_CLASS(type) __builtin_classify_type(*(__global type *)0)\n");
    for (size_t i = first; i < end; i++) {
        const char *type = program->types.items[i].name;
        gpuc_text_printf(
            &probes,
            "__kernel __attribute__((reqd_work_group_size(sizeof(%s), GPUC_CLASS(%s) == 8 ? 2 : "
            "GPUC_CLASS(%s) >= 1 && GPUC_CLASS(%s) <= 3 ? 1 : 3, 1))) void gpuc_probe_%zu(void) {}\n",
            type, type, type, type, i);
    }
    void *native = NULL;
    gpuc_status status = gpuc_cl_compile(program, "", probes.data, &native, &refusal, log);
    gpuc_text_free(&probes);
    gpuc_text_free(&refusal);
    for (size_t i = first; status == GPUC_OK && i < end; i++) {
        char name[32];
        snprintf(name, sizeof name, "gpuc_probe_%zu", i);
        gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_GROUP, NULL, log);
        query.status = gpuc_cl_make_kernel(program->api, native, name, &query.object, log);
        size_t sides[3] = {0, 0, 0};
        gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sides, sizeof sides);
        gpuc_cl_type *type = &program->types.items[i];
        type->size = sides[0];
        if (sides[1] > 0)
            type->kind = sides[1] == 1   ? GPUC_PARAMETER_INTEGER
                         : sides[1] == 2 ? GPUC_PARAMETER_REAL
                                         : GPUC_PARAMETER_BYTES;
        if (gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(program->api, &query.object, log)) != GPUC_OK)
            status = GPUC_BROKEN;
    }
    return gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &native, log));
}

static gpuc_status gpuc_cl_recall_types(gpuc_cl_program *program, size_t first, size_t end, gpuc_log *log)
{
    gpuc_cl_type *types = program->types.items;
    gpuc_text what = GPUC_ZEROED;
    gpuc_text_printf(&what, "types\n%s", program->standard);
    for (size_t i = first; i < end; i++)
        gpuc_text_printf(&what, "\n%s", types[i].name);
    gpuc_cache_entry entry;
    const bool known = gpuc_cache_lookup(&entry, gpuc_entered_scope(), &program->desc, what.data);
    const gpuc_status status = known ? GPUC_OK : gpuc_cl_probe_types(program, first, end, log);
    char *at = entry.code.data;
    for (size_t i = first; i < end; i++) {
        if (known) types[i].kind = (gpuc_parameter_kind)strtoul(at, &at, 10);
        if (known) types[i].size = strtoul(at, &at, 10);
        if (!known) gpuc_text_printf(&entry.code, "%d %zu ", (int)types[i].kind, types[i].size);
    }
    if (!known && status == GPUC_OK) gpuc_cache_save(&entry);
    gpuc_cache_close(&entry, NULL, NULL);
    gpuc_text_free(&what);
    return status;
}

/* Adds it, unresolved, the first time. */
static const gpuc_cl_type *gpuc_cl_named_type(gpuc_cl_program *program, const char *name)
{
    for (size_t i = 0; i < program->types.count; i++)
        if (strcmp(program->types.items[i].name, name) == 0) return &program->types.items[i];
    gpuc_cl_type *type = GPUC_PUSH(gpuc_cl_type, program->types);
    type->name = gpuc_copy_string(name);
    return type;
}

static gpuc_status gpuc_cl_resolve_named_types(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    const size_t first = program->types.count;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (gpuc_cl_is_unresolved(&kernel->parameters[i]))
            gpuc_cl_named_type(program, kernel->parameters[i].type);
    const size_t end = program->types.count;
    const gpuc_status together = end > first ? gpuc_cl_recall_types(program, first, end, log) : GPUC_OK;
    if (together == GPUC_BROKEN) return GPUC_BROKEN;
    /* A type that cannot be probed, such as a sampler's typedef, stays unknown and must not hide the others.
     */
    for (size_t i = first; together != GPUC_OK && end - first > 1 && i < end; i++)
        if (gpuc_cl_recall_types(program, i, i + 1, log) == GPUC_BROKEN) return GPUC_BROKEN;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        gpuc_parameter *parameter = &kernel->parameters[i];
        if (!gpuc_cl_is_unresolved(parameter)) continue;
        const gpuc_cl_type *type = gpuc_cl_named_type(program, parameter->type);
        parameter->kind = type->kind;
        parameter->size = type->size;
    }
    return GPUC_OK;
}

/* OpenCL 1.1 has no query for this, but what clSetKernelArg refuses tells pointers from values, and sizes. */
static void gpuc_cl_try_parameter(const gpuc_cl_kernel *kernel, uint32_t index)
{
    const gpuc_clSetKernelArg set = kernel->program->api->SetKernelArg;
    const size_t limit = kernel->program->context->device->max_parameter_bytes;
    gpuc_parameter *parameter = &kernel->parameters[index];
    if (set(kernel->native, index, 1, NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_LOCAL;
    else if (set(kernel->native, index, sizeof(void *), NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_BUFFER;
    /* Any driver may have made a binary, and PoCL takes a struct of any size. */
    if (parameter->kind != GPUC_PARAMETER_UNKNOWN || kernel->program->is_binary) return;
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
    if (declared->parameters.count)
        memcpy(kernel->parameters, declared->parameters.items,
               GPUC_MIN(declared->parameters.count, kernel->parameter_count) * sizeof(gpuc_parameter));
    return GPUC_OK;
}

gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_cl_program *program = kernel->program;
    if (program->desc.language == GPUC_SPIRV) return gpuc_cl_reflect_parameters(kernel, log);
    if (gpuc_cl_can_ask_arguments(program)) {
        GPUC_CL_TRY(gpuc_cl_read_arguments(kernel, log));
        return gpuc_cl_resolve_named_types(kernel, log);
    }
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        gpuc_cl_try_parameter(kernel, i);
    return GPUC_OK;
}
