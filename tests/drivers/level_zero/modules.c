/* Modules, their logs and their variables. */
#include "src/base/log.h"
#include "stand_in.h"

#include <stdio.h>

typedef struct {
    object base;
    gpuc_text_log text;
} build_log;

/* Intel's runtime exports this, and no header declares it. */
extern cl_int clGetDeviceGlobalVariablePointerINTEL(cl_device_id device, cl_program program, const char *name,
                                                    size_t *size, void **address);

/* As in Intel's driver, variables have no names without this. */
static const char address_flag[] = "-ze-take-global-address";

static cl_program build(cl_context context, const module *self, gpuc_log *log)
{
    char options[sizeof self->flags];
    memcpy(options, self->flags, sizeof options);
    char *flag = strstr(options, address_flag);
    if (flag) memset(flag, ' ', strlen(address_flag));
    const uint32_t version = self->spirv.spirv_words[1];
    cl_program program = NULL;
    if (ZE_MAKE_VERSION(version >> 16, (version >> 8 & 0xff)) <= spirv_version() &&
        !getenv("STAND_IN_NO_COMPILER"))
        program = clCreateProgramWithIL(context, self->spirv.spirv_words, self->spirv_size, NULL);
    if (program && clBuildProgram(program, 1, &cpu, options, NULL, NULL) == CL_SUCCESS) return program;
    char text[16384] = "the stand-in cannot load this module";
    if (program) clGetProgramBuildInfo(program, cpu, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    if (program) CL(clReleaseProgram(program));
    log->print(log, "%s", text);
    return NULL;
}

/* Writes a number over its default in the module, so that the native binary has it too. */
static void specialize(const module *self, uint32_t id, const void *value)
{
    enum { HEADER_WORDS = 5, OP_SPEC_CONSTANT = 50, OP_DECORATE = 71, SPEC_ID = 1 };
    uint32_t *const words = (uint32_t *)(uintptr_t)self->spirv.spirv_words, target = 0;
    for (uint32_t *at = words + HEADER_WORDS; at < words + self->spirv_size / 4; at += *at >> 16) {
        if ((*at & 0xffff) == OP_DECORATE && at[2] == SPEC_ID && at[3] == id) target = at[1];
        if ((*at & 0xffff) == OP_SPEC_CONSTANT && at[2] == target)
            memcpy(at + 3, value, (size_t)((*at >> 16) - 3) * 4);
    }
}

/* A native binary is the flags, then the SPIR-V. */
static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *handle,
                                 ze_module_build_log_handle_t *log_handle)
{
    MAY_FAIL(zeModuleCreate);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, MODULE_DESC);
    REQUIRE(log_handle && (!desc->pConstants || desc->format != ZE_MODULE_FORMAT_NATIVE));
    build_log *log = create(BUILD_LOG, live(CONTEXT, context), sizeof *log);
    log->text = gpuc_new_text_log();
    *log_handle = (void *)log;

    module *self = create(MODULE, context, sizeof *self);
    const size_t skipped = desc->format == ZE_MODULE_FORMAT_NATIVE ? sizeof self->flags : 0;
    const char *flags = skipped ? (const char *)desc->pInputModule : desc->pBuildFlags;
    snprintf(self->flags, sizeof self->flags, "%s", flags ? flags : "");
    self->spirv_size = desc->inputSize - skipped;
    if (gpuc_spirv_read(desc->pInputModule + skipped, self->spirv_size, &self->spirv, &log->text.log) ==
        GPUC_OK) {
        for (uint32_t i = 0; desc->pConstants && i < desc->pConstants->numConstants; i++)
            specialize(self, desc->pConstants->pConstantIds[i], desc->pConstants->pConstantValues[i]);
        self->program = build(context_of(&self->base), self, &log->text.log);
    }
    if (!self->program) {
        gpuc_code_info_free(&self->spirv);
        destroy(&self->base);
        const char *code = getenv("STAND_IN_REFUSAL");
        return code ? (ze_result_t)strtoul(code, NULL, 16) : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    *handle = (void *)self;
    return ZE_RESULT_SUCCESS;
}

/* OpenCL has linked it already. */
static ze_result_t link_modules(uint32_t count, ze_module_handle_t *modules,
                                ze_module_build_log_handle_t *log_handle)
{
    MAY_FAIL(zeModuleDynamicLink);
    REQUIRE(count == 1 && log_handle);
    const object *self = live(MODULE, *modules);
    *log_handle = create(BUILD_LOG, self->parent, sizeof(build_log));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_native_binary(ze_module_handle_t handle, size_t *size, uint8_t *binary)
{
    MAY_FAIL(zeModuleGetNativeBinary);
    const module *self = live(MODULE, handle);
    const size_t needed = sizeof self->flags + self->spirv_size;
    if (binary) {
        REQUIRE(*size >= needed);
        memcpy(binary, self->flags, sizeof self->flags);
        memcpy(binary + sizeof self->flags, self->spirv.spirv_words, self->spirv_size);
    }
    *size = needed;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_global_pointer(ze_module_handle_t handle, const char *name, size_t *size,
                                      void **address)
{
    MAY_FAIL(zeModuleGetGlobalPointer);
    module *self = live(MODULE, handle);
    if (!strstr(self->flags, address_flag) ||
        clGetDeviceGlobalVariablePointerINTEL(cpu, self->program, name, size, address))
        return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
    if (!allocation_at(*address)) add_allocation(self, *address, *size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_module(ze_module_handle_t handle)
{
    module *self = live(MODULE, handle);
    for (object *thing = live_objects, *next; thing; thing = next) {
        next = thing->next;
        if (thing->kind == MEMORY && thing->parent == &self->base) destroy(thing);
    }
    CL(clReleaseProgram(self->program));
    gpuc_code_info_free(&self->spirv);
    destroy(&self->base);
    MAY_FAIL(zeModuleDestroy);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_log_string(ze_module_build_log_handle_t handle, size_t *size, char *text)
{
    MAY_FAIL(zeModuleBuildLogGetString);
    const build_log *log = live(BUILD_LOG, handle);
    if (text) snprintf(text, *size, "%s", gpuc_text_string(&log->text.text));
    *size = log->text.text.size + 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_log(ze_module_build_log_handle_t handle)
{
    build_log *log = live(BUILD_LOG, handle);
    gpuc_text_free(&log->text.text);
    destroy(&log->base);
    MAY_FAIL(zeModuleBuildLogDestroy);
    return ZE_RESULT_SUCCESS;
}

TABLE(Module, module)
{
    table->pfnCreate = create_module;
    table->pfnDynamicLink = link_modules;
    table->pfnGetNativeBinary = get_native_binary;
    table->pfnGetGlobalPointer = get_global_pointer;
    table->pfnDestroy = destroy_module;
    return ZE_RESULT_SUCCESS;
}

TABLE(ModuleBuildLog, module_build_log)
{
    table->pfnGetString = get_log_string;
    table->pfnDestroy = destroy_log;
    return ZE_RESULT_SUCCESS;
}
