/* A comgr whose code is PTX from NVIDIA's OpenCL compiler. As on AMD, that code knows nothing of an offset or
 * of the other parts of a launch, so ids are right only through what the backend adds to the source. */
#include "backends/cuda/compile.h"
#include "src/base/log.h"
#include "src/compile/ptx.h"

#include <amd_comgr.h>
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* Data, a set of data and an action are all one of these. */
typedef struct {
    gpuc_text contents; /* of an action: its options */
    gpuc_text log;
    amd_comgr_data_kind_t kind;
} object;

#define OF(any) ((object *)(uintptr_t)(any).handle)
#define OK AMD_COMGR_STATUS_SUCCESS

static amd_comgr_status_t create(uint64_t *handle, amd_comgr_data_kind_t kind, const gpuc_text *contents)
{
    object *made = GPUC_NEW(object, 1);
    made->kind = kind;
    if (contents) gpuc_text_put(&made->contents, gpuc_text_string(contents));
    *handle = (uintptr_t)made;
    return OK;
}

static amd_comgr_status_t destroy(object *old)
{
    gpuc_text_free(&old->contents);
    gpuc_text_free(&old->log);
    free(old);
    return OK;
}

/* AMD's code names each parameter's type. NVIDIA's compiler names none if some kernel has no parameters. */
static void name_scalar_types(gpuc_text *code)
{
    static const char *const integers[9] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    gpuc_code_info image = {0};
    gpuc_read_code_object(code, &image);
    for (size_t k = 0; k < image.kernels.count; k++) {
        const gpuc_code_kernel *entry = &image.kernels.items[k];
        for (size_t i = 0; i < entry->parameters.count; i++) {
            const gpuc_parameter *parameter = &entry->parameters.items[i];
            const bool real = parameter->kind == GPUC_PARAMETER_REAL;
            if (parameter->type || (!real && parameter->kind != GPUC_PARAMETER_INTEGER)) continue;
            const char *type = !real ? integers[parameter->size] : parameter->size == 4 ? "float" : "double";
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %s %zu value %s\n", entry->symbol, i, type);
        }
    }
    gpuc_code_info_free(&image);
}

static amd_comgr_status_t compile(gpuc_text *source, const char *options, object *result)
{
    static gpuc_cu_route route;
    static gpuc_cu_device device = {.route = &route};
    const gpuc_program_desc desc = {GPUC_OPENCL_C, source->data, source->size, options, NULL};
    gpuc_text_log log = gpuc_new_text_log();
    /* NVIDIA's compiler takes the value of a constant for granted, even a weak one's. */
    char *range = strstr(source->data, "__constant ulong " GPUC_RANGE_VARIABLE);
    for (size_t i = 0; range && i < strlen("__constant"); i++)
        range[i] = "__global  "[i];
    const bool found =
        route.compile || (cuDeviceGetName(device.name, sizeof device.name, 0) == CUDA_SUCCESS &&
                          gpuc_cu_find_nvidia_opencl(&device, &route, &log.log) == GPUC_OK);
    const bool built = found && route.compile(&device, &desc, &result->contents, &log.log) == GPUC_OK;
    result->log = log.text;
    if (built) name_scalar_types(&result->contents);
    for (char *at = result->contents.data; at && (at = strstr(at, "%envreg")) != NULL; at[7] = '0')
        memset(at, ' ', 7);
    return built ? OK : AMD_COMGR_STATUS_ERROR;
}

amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                                       amd_comgr_data_set_t input, amd_comgr_data_set_t result)
{
    static const struct {
        amd_comgr_action_kind_t action;
        amd_comgr_data_kind_t from, to;
    } steps[] = {
        {AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS, AMD_COMGR_DATA_KIND_SOURCE,
         AMD_COMGR_DATA_KIND_PRECOMPILED_HEADER},
        {AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, AMD_COMGR_DATA_KIND_PRECOMPILED_HEADER,
         AMD_COMGR_DATA_KIND_BC},
        {AMD_COMGR_ACTION_LINK_BC_TO_BC, AMD_COMGR_DATA_KIND_BC, AMD_COMGR_DATA_KIND_BC},
        {AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, AMD_COMGR_DATA_KIND_BC, AMD_COMGR_DATA_KIND_RELOCATABLE},
        {AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, AMD_COMGR_DATA_KIND_RELOCATABLE,
         AMD_COMGR_DATA_KIND_EXECUTABLE}};
    for (size_t i = 0; i < GPUC_COUNT_OF(steps); i++) {
        if (steps[i].action != kind || steps[i].from != OF(input)->kind) continue;
        OF(result)->kind = steps[i].to;
        if (i == 1) return compile(&OF(input)->contents, gpuc_text_string(&OF(info)->contents), OF(result));
        gpuc_text_put(&OF(result)->contents, OF(input)->contents.data);
        return OK;
    }
    return AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT;
}

amd_comgr_status_t amd_comgr_action_info_set_option_list(amd_comgr_action_info_t action_info,
                                                         const char *options[], size_t count)
{
    gpuc_text *kept = &OF(action_info)->contents;
    gpuc_text_truncate(kept, 0);
    for (size_t i = 0; i < count; i++) {
        /* NVIDIA's compiler has generic pointers under 3.0, and defines that macro itself. */
        if (strcmp(options[i], "-cl-std=CL2.0") == 0) gpuc_text_put(kept, " -cl-std=CL3.0");
        if (gpuc_has_word("-O3 -fvisibility=protected -cl-kernel-arg-info -cl-uniform-work-group-size "
                          "-cl-std=CL2.0 -D__OPENCL_VERSION__=200",
                          options[i]))
            continue;
        gpuc_text_put(kept, " \"");
        for (const char *at = options[i]; *at; at++)
            gpuc_text_printf(kept, "%s%c", *at == '"' ? "\\" : "", *at);
        gpuc_text_put(kept, "\"");
    }
    return OK;
}

amd_comgr_status_t amd_comgr_action_data_get_data(amd_comgr_data_set_t data_set,
                                                  amd_comgr_data_kind_t data_kind, size_t index,
                                                  amd_comgr_data_t *data)
{
    const bool log = data_kind == AMD_COMGR_DATA_KIND_LOG;
    if (index != 0 || (!log && data_kind != OF(data_set)->kind))
        return AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT;
    return create(&data->handle, data_kind, log ? &OF(data_set)->log : &OF(data_set)->contents);
}

amd_comgr_status_t amd_comgr_get_data(amd_comgr_data_t data, size_t *size, char *bytes)
{
    if (bytes) memcpy(bytes, gpuc_text_string(&OF(data)->contents), *size);
    *size = OF(data)->contents.size;
    return OK;
}

amd_comgr_status_t amd_comgr_set_data(amd_comgr_data_t data, size_t size, const char *bytes)
{
    gpuc_text_append(&OF(data)->contents, bytes, size);
    return OK;
}

amd_comgr_status_t amd_comgr_data_set_add(amd_comgr_data_set_t data_set, amd_comgr_data_t data)
{
    OF(data_set)->kind = OF(data)->kind;
    gpuc_text_put(&OF(data_set)->contents, OF(data)->contents.data);
    return OK;
}

/* clang-format off */
#define REQUIRE(condition) ((condition) ? OK : AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT)
amd_comgr_status_t amd_comgr_create_data(amd_comgr_data_kind_t kind, amd_comgr_data_t *data)
{ return create(&data->handle, kind, NULL); }
amd_comgr_status_t amd_comgr_create_data_set(amd_comgr_data_set_t *data_set)
{ return create(&data_set->handle, AMD_COMGR_DATA_KIND_UNDEF, NULL); }
amd_comgr_status_t amd_comgr_create_action_info(amd_comgr_action_info_t *action_info)
{ return create(&action_info->handle, AMD_COMGR_DATA_KIND_UNDEF, NULL); }
amd_comgr_status_t amd_comgr_release_data(amd_comgr_data_t data) { return destroy(OF(data)); }
amd_comgr_status_t amd_comgr_destroy_data_set(amd_comgr_data_set_t data_set) { return destroy(OF(data_set)); }
amd_comgr_status_t amd_comgr_destroy_action_info(amd_comgr_action_info_t action_info)
{ return destroy(OF(action_info)); }
amd_comgr_status_t amd_comgr_set_data_name(amd_comgr_data_t data, const char *name)
{ return REQUIRE(data.handle && name); }
amd_comgr_status_t amd_comgr_action_info_set_isa_name(amd_comgr_action_info_t action_info, const char *isa_name)
{ return REQUIRE(action_info.handle && gpuc_starts_with(isa_name, "amdgcn-amd-amdhsa--gfx")); }
amd_comgr_status_t amd_comgr_action_info_set_language(amd_comgr_action_info_t action_info, amd_comgr_language_t language)
{ return REQUIRE(action_info.handle && language <= AMD_COMGR_LANGUAGE_OPENCL_2_0); }
amd_comgr_status_t amd_comgr_action_info_set_logging(amd_comgr_action_info_t action_info, bool logging)
{ return REQUIRE(action_info.handle && logging); }
/* clang-format on */
