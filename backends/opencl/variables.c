/* Saves, resets and copies a program's variables, by a generated kernel. */
#include "backends/opencl/program.h"
#include "src/compile/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_ALL_VARIABLES = -1, GPUC_CL_ACCESSOR_ITEMS = 64 };

static bool gpuc_cl_needs_wrappers(const gpuc_cl_program *program)
{
    return program->device->runtime.quirks & GPUC_CL_PRIVATE_VARIABLES;
}

/* gpuc_move measures, loads or stores one variable, with each work-item taking a share. */
static void gpuc_cl_write_mover(gpuc_text *code)
{
    gpuc_text_printf(
        code,
        "__global uchar *gpuc_move(__global uchar *gpuc_at, __global uchar *gpuc_own, ulong gpuc_size,\n"
        "                          int gpuc_step) {\n"
        "size_t gpuc_i = get_global_linear_id();\n"
        "const size_t gpuc_items = get_global_size(0) * get_global_size(1) * get_global_size(2);\n"
        "if (gpuc_step == %d) {\n"
        "  if (gpuc_i == 0) *(__global ulong *)gpuc_at = gpuc_size;\n"
        "  return gpuc_at + 8;\n"
        "}\n"
        "#ifdef GPUC_REBASE\n"
        "typedef __global struct __attribute__((packed)) { ulong gpuc_bits; } *gpuc_words;\n"
        "const bool gpuc_in = gpuc_step == %d;\n"
        "gpuc_words gpuc_from = (gpuc_words)(gpuc_in ? gpuc_at : gpuc_own);\n"
        "gpuc_words gpuc_to = (gpuc_words)(gpuc_in ? gpuc_own : gpuc_at);\n"
        "if (gpuc_size %% 8 == 0) for (; gpuc_i < gpuc_size / 8; gpuc_i += gpuc_items) {\n"
        "  gpuc_to[gpuc_i].gpuc_bits = GPUC_REBASE(gpuc_from[gpuc_i].gpuc_bits, gpuc_in);\n"
        "} else\n"
        "#endif\n"
        "for (; gpuc_i < gpuc_size; gpuc_i += gpuc_items) {\n"
        "  if (gpuc_step == %d) gpuc_own[gpuc_i] = gpuc_at[gpuc_i];\n"
        "  else gpuc_at[gpuc_i] = gpuc_own[gpuc_i];\n"
        "}\n"
        "return gpuc_at + (gpuc_size + 7) / 8 * 8;\n"
        "}\n",
        GPUC_CL_MEASURE, GPUC_CL_LOAD, GPUC_CL_LOAD);
}

/* Variable i is on line i + 1 of "gpuc_variable", so that an error tells which one is out of reach. */
static void gpuc_cl_write_accessor(gpuc_cl_variables *variables)
{
    gpuc_text *code = &variables->suffix;
    gpuc_cl_write_mover(code);
    gpuc_text_put(code, "void gpuc_move_all(__global uchar *gpuc_at, int gpuc_only, int gpuc_step) {\n"
                        "#line 1 \"gpuc_variable\"\n");
    for (size_t i = 0; i < variables->names.count; i++)
        gpuc_text_printf(code,
                         "if (gpuc_only < 0 || gpuc_only == %zu) "
                         "gpuc_at = gpuc_move(gpuc_at, (__global uchar *)&%s, sizeof %s, gpuc_step);\n",
                         i, variables->names.items[i], variables->names.items[i]);
    gpuc_text_put(code,
                  "#line 1 \"gpuc_generated\"\n}\n"
                  "__kernel void gpuc_access(__global uchar *gpuc_at, ulong gpuc_offset, int gpuc_only,\n"
                  "                          int gpuc_step) {\n"
                  "gpuc_move_all(gpuc_at + gpuc_offset, gpuc_only, gpuc_step);\n}\n");
}

/* Drops the names that the accessor could not reach, which are functions' static variables. Returns whether
 * there were any. */
static bool gpuc_cl_forget_refused(gpuc_cl_variables *variables, const char *refusal)
{
    const size_t count = variables->names.count;
    variables->names.count = 0;
    for (size_t i = 0; i < count; i++) {
        char place[48];
        snprintf(place, sizeof place, "gpuc_variable:%zu:", i + 1);
        if (strstr(refusal, place))
            free(variables->names.items[i]);
        else
            variables->names.items[variables->names.count++] = variables->names.items[i];
    }
    if (variables->names.count == count) return false;
    variables->all_named = false;
    return true;
}

/* The user's code has built already, so a refusal here must not satisfy a test that expects a build error. */
static gpuc_status gpuc_cl_blame_generated(gpuc_status status, gpuc_text *refusal, gpuc_log *log)
{
    if (status == GPUC_REJECTED)
        log->print(log, "the code that reaches the program's variables did not build:\n%s",
                   gpuc_text_string(refusal));
    gpuc_text_free(refusal);
    return status == GPUC_REJECTED ? GPUC_BROKEN : status;
}

static gpuc_status gpuc_cl_build_accessor(gpuc_cl_program *program, void **native, gpuc_log *log)
{
    gpuc_cl_variables *variables = &program->variables;
    gpuc_text refusal = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    do {
        if (gpuc_cl_needs_wrappers(program) && !variables->all_named) {
            log->print(log, "this PoCL cannot keep a function's static variable: move it to program scope, "
                            "or use a newer PoCL\n");
            status = GPUC_ABSENT;
            break;
        }
        gpuc_text_truncate(&variables->suffix, 0);
        if (gpuc_cl_needs_wrappers(program)) gpuc_cl_write_rebase(variables);
        gpuc_cl_write_accessor(variables);
        status = gpuc_cl_needs_wrappers(program) ? gpuc_cl_write_wrappers(program, log) : GPUC_OK;
        if (status == GPUC_OK) status = gpuc_cl_compile_generated(program, native, &refusal, log);
    } while (status == GPUC_REJECTED && gpuc_cl_forget_refused(variables, gpuc_text_string(&refusal)));
    return gpuc_cl_blame_generated(status, &refusal, log);
}

static gpuc_status gpuc_cl_access(gpuc_cl_queue *queue, const gpuc_cl_program *program, gpuc_cl_step step,
                                  int32_t only, void *memory, uint64_t offset, gpuc_log *log)
{
    void *accessor = program->variables.accessor;
    const int32_t step_number = (int32_t)step;
    const size_t items = GPUC_CL_ACCESSOR_ITEMS;
    const gpuc_launch_argument arguments[] = {{GPUC_PASS_MEMORY, memory, NULL, 0},
                                              {GPUC_PASS_VALUE, NULL, &offset, sizeof offset},
                                              {GPUC_PASS_VALUE, NULL, &only, sizeof only},
                                              {GPUC_PASS_VALUE, NULL, &step_number, sizeof step_number}};
    GPUC_CL_TRY(gpuc_cl_pass(program->context, accessor, 0, arguments, GPUC_COUNT_OF(arguments), log));
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, accessor, 1, NULL, &items, NULL);
}

static gpuc_status gpuc_cl_access_state(gpuc_cl_queue *queue, const gpuc_cl_program *program,
                                        gpuc_cl_step step, gpuc_cl_part part, gpuc_log *log)
{
    const gpuc_cl_variables *variables = &program->variables;
    GPUC_CL_TRY(gpuc_cl_access(queue, program, step, GPUC_CL_ALL_VARIABLES, variables->state,
                               (uint64_t)part * variables->part_bytes, log));
    return gpuc_cl_finish(queue, log);
}

/* Where variable `index` starts in a part of the state; for their count, a part's size. */
static size_t gpuc_cl_state_offset(const gpuc_cl_variables *variables, size_t index)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < index; i++)
        offset += (variables->sizes[i] + 7) / 8 * 8;
    return (size_t)offset;
}

/* Nothing ever changes the accessor's own copy, so it has the initial values. */
static gpuc_status gpuc_cl_reset_wrappers(gpuc_cl_queue *queue, gpuc_cl_program *program, gpuc_log *log)
{
    static uint64_t turns;
    program->variables.turn = ++turns;
    return gpuc_cl_access_state(queue, program, GPUC_CL_STORE, GPUC_CL_CURRENT, log);
}

static gpuc_status gpuc_cl_save_variables(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_context *context = program->context;
    gpuc_cl_variables *variables = &program->variables;
    const size_t count = variables->names.count;
    GPUC_CL_TRY(gpuc_cl_need_own_queue(context, log));
    variables->sizes = GPUC_NEW(uint64_t, count);
    gpuc_region sizes = {NULL, 0, count * sizeof(uint64_t)};
    GPUC_CL_TRY(gpuc_cl_allocate(context, GPUC_MEMORY_DEVICE, sizes.bytes, &sizes.memory, log));
    gpuc_status status = gpuc_cl_access(context->own_queue, program, GPUC_CL_MEASURE, GPUC_CL_ALL_VARIABLES,
                                        sizes.memory, 0, log);
    if (status == GPUC_OK) status = gpuc_cl_read(context->own_queue, sizes, variables->sizes, log);
    status = gpuc_cl_worse(status, gpuc_cl_finish(context->own_queue, log));
    GPUC_CL_TRY(gpuc_cl_worse(status, GPUC_CL_CALL(program->device, log, ReleaseMemObject, sizes.memory)));

    const size_t part_bytes = gpuc_cl_state_offset(variables, count);
    variables->part_bytes = part_bytes;
    gpuc_region state = {NULL, 0, part_bytes * (variables->wrapped ? GPUC_CL_PART_COUNT : 1)};
    GPUC_CL_TRY(gpuc_cl_allocate(context, GPUC_MEMORY_DEVICE, state.bytes, &state.memory, log));
    variables->state = state.memory;
    if (variables->wrapped) {
        /* The padding after a variable must not look like a change. */
        GPUC_CL_TRY(gpuc_cl_fill(context->own_queue, state, 0, log));
        GPUC_CL_TRY(gpuc_cl_reset_wrappers(context->own_queue, program, log));
    }
    return gpuc_cl_access_state(context->own_queue, program, GPUC_CL_STORE, GPUC_CL_INITIAL, log);
}

/* Moves the program and its kernels over to a new build, which it takes. */
static gpuc_status gpuc_cl_adopt_build(gpuc_cl_program *program, void *native, gpuc_log *log)
{
    gpuc_cl_device *device = program->device;
    gpuc_cl_variables *variables = &program->variables;
    void **slot = gpuc_cl_needs_wrappers(program) ? &variables->wrapped : &program->source.native;
    const gpuc_status dropped = gpuc_cl_drop_program(device, slot, GPUC_OK, log);
    *slot = native;
    GPUC_CL_TRY(gpuc_cl_drop_kernel(device, &variables->accessor, dropped, log));
    for (size_t i = 0; i < program->kernels.count; i++)
        GPUC_CL_TRY(gpuc_cl_renew_kernel(program->kernels.items[i], log));
    if (variables->names.count == 0) return GPUC_OK;
    return GPUC_CL_CREATE(device, log, variables->accessor, CreateKernel, native, "gpuc_access");
}

gpuc_status gpuc_cl_prepare_variables(gpuc_cl_program *program, gpuc_log *log)
{
    if (program->variables.names.count == 0) return GPUC_OK;
    void *native = NULL;
    GPUC_CL_TRY(gpuc_cl_build_accessor(program, &native, log));
    gpuc_status status = gpuc_cl_adopt_build(program, native, log);
    if (status == GPUC_OK && program->variables.names.count > 0)
        status = gpuc_cl_save_variables(program, log);
    return status == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

gpuc_status gpuc_cl_release_variables(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_variables *variables = &program->variables;
    gpuc_status status = gpuc_cl_drop_kernel(program->device, &variables->accessor, GPUC_OK, log);
    status = gpuc_cl_drop_program(program->device, &variables->wrapped, status, log);
    if (variables->state && GPUC_CL_CALL(program->device, log, ReleaseMemObject, variables->state))
        status = GPUC_BROKEN;
    gpuc_names_free(&variables->names);
    gpuc_text_free(&variables->prefix);
    gpuc_text_free(&variables->suffix);
    free(variables->sizes);
    return status;
}

gpuc_status gpuc_cl_reset_program(void *queue, void *program, gpuc_log *log)
{
    gpuc_cl_program *own = (gpuc_cl_program *)program;
    for (size_t i = 0; i < own->kernels.count; i++)
        own->kernels.items[i]->is_stale = true;
    if (own->variables.all_named) {
        if (!own->variables.state) return GPUC_OK;
        if (own->variables.wrapped) return gpuc_cl_reset_wrappers((gpuc_cl_queue *)queue, own, log);
        return gpuc_cl_access_state((gpuc_cl_queue *)queue, own, GPUC_CL_LOAD, GPUC_CL_INITIAL, log);
    }
    void *native = NULL;
    gpuc_text refusal = GPUC_ZEROED;
    GPUC_CL_TRY(
        gpuc_cl_blame_generated(gpuc_cl_compile_generated(own, &native, &refusal, log), &refusal, log));
    return gpuc_cl_adopt_build(own, native, log) == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

static gpuc_status gpuc_cl_refuse_variable(const gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    const gpuc_names *names = &program->variables.names;
    if (!(program->device->info.capabilities & GPUC_DEVICE_GLOBALS)) {
        log->print(log, "the device has no program-scope variables\n");
        return GPUC_ABSENT;
    }
    log->print(log, "there is no writable program-scope variable named %s; the program has:", name);
    for (size_t i = 0; i < names->count; i++)
        log->print(log, " %s", names->items[i]);
    log->print(log, "%s\n", names->count > 0 ? "" : " none");
    return GPUC_REJECTED;
}

static gpuc_status gpuc_cl_check_variable(const char *name, size_t bytes, gpuc_region region, gpuc_log *log)
{
    if (bytes == region.bytes) return GPUC_OK;
    log->print(log, "%s has %zu bytes, not %zu\n", name, bytes, region.bytes);
    return GPUC_REJECTED;
}

/* Where no accessor can be added, only a driver that gives out a variable's address will do. */
static gpuc_status gpuc_cl_copy_symbol(void *queue, const gpuc_cl_program *program, const char *name,
                                       bool inward, gpuc_region region, gpuc_log *log)
{
    const gpuc_cl_device *device = program->device;
    const gpuc_clGetDeviceGlobalVariablePointerINTEL find =
        GPUC_CL_EXTENSION(device, GetDeviceGlobalVariablePointerINTEL);
    if (!find || !device->api.SVMAlloc) {
        log->print(log, "%s, GPUC_GLOBAL needs a driver with clGetDeviceGlobalVariablePointerINTEL\n",
                   program->source.is_binary ? "for SPIR-V or a binary" : "under --verbatim");
        return GPUC_ABSENT;
    }
    gpuc_region variable = {NULL, 0, 0};
    const int32_t error = find(device->id, program->source.native, name, &variable.bytes, &variable.memory);
    if (error == GPUC_CL_INVALID_ARG_VALUE)
        log->print(log, "the program exports no variable named %s\n", name);
    GPUC_CL_TRY(gpuc_cl_check_made(variable.memory, error, "clGetDeviceGlobalVariablePointerINTEL", log));
    GPUC_CL_TRY(gpuc_cl_check_variable(name, variable.bytes, region, log));
    *GPUC_PUSH(void *, program->context->adopted) = variable.memory;
    const gpuc_status status =
        gpuc_cl_copy(queue, inward ? variable : region, inward ? region : variable, log);
    program->context->adopted.count--;
    return status;
}

gpuc_status gpuc_cl_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                gpuc_region region, gpuc_log *log)
{
    const gpuc_cl_program *own = (const gpuc_cl_program *)program;
    const gpuc_cl_variables *variables = &own->variables;
    const bool inward = direction == GPUC_FROM_REGION;
    if (own->source.is_binary || own->is_as_written)
        return gpuc_cl_copy_symbol(queue, own, name, inward, region, log);
    const size_t index = gpuc_word_index(&variables->names, name);
    if (index == variables->names.count) return gpuc_cl_refuse_variable(own, name, log);
    GPUC_CL_TRY(gpuc_cl_check_variable(name, (size_t)variables->sizes[index], region, log));
    if (!variables->wrapped)
        return gpuc_cl_access((gpuc_cl_queue *)queue, own, inward ? GPUC_CL_LOAD : GPUC_CL_STORE,
                              (int32_t)index, region.memory, region.offset, log);
    if (!own->device->shares_variables)
        log->print(log, "this PoCL gives each kernel its own copy of a program's variables. For GPUC_GLOBAL, "
                        "gpucheck emulates shared ones from here on, which an application would not have\n");
    own->device->shares_variables = true;
    const size_t current = GPUC_CL_CURRENT * (size_t)variables->part_bytes;
    const gpuc_region kept = {variables->state, current + gpuc_cl_state_offset(variables, index),
                              region.bytes};
    return gpuc_cl_copy(queue, inward ? kept : region, inward ? region : kept, log);
}
