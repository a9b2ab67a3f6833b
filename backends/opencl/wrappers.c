/* Handles GPUC_CL_PRIVATE_VARIABLES. PoCL 3.1 compiles a kernel into a library of its own for each group
 * size, with a private copy of the program's variables that outlives the program. Only code in that library
 * can reach the copy. So the kernel is called from a generated wrapper, which is also launched over the same
 * range before and after the run, to load and store the copy.
 *
 * At first a test sees what an application would: each copy is only reset, at its first use in the test. What
 * a launch changes is also merged into a buffer. Once the test holds a GPUC_GLOBAL, that buffer stands for
 * the variables, and is loaded before each launch and stored after it. */
#include "backends/opencl/program.h"

#include <stdlib.h>

/* An address in one copy is wrong in the next, so it is stored as an offset from an unlikely number. */
void gpuc_cl_write_rebase(gpuc_cl_variables *variables)
{
    gpuc_text_put(
        &variables->suffix,
        "#define GPUC_REBASE gpuc_rebase\n"
        "#define GPUC_TRY(variable) \\\n"
        "  gpuc_shift = (ulong)&variable - gpuc_tag; \\\n"
        "  if (gpuc_in && gpuc_word - gpuc_tag < sizeof variable) return gpuc_word + gpuc_shift; \\\n"
        "  if (!gpuc_in && gpuc_word - (ulong)&variable < sizeof variable) return gpuc_word - gpuc_shift; "
        "\\\n"
        "  gpuc_tag += sizeof variable;\n"
        "ulong gpuc_rebase(ulong gpuc_word, bool gpuc_in) {\n"
        "ulong gpuc_tag = 0x6D1F9A53C7E20000, gpuc_shift;\n");
    for (size_t i = 0; i < variables->names.count; i++)
        gpuc_text_printf(&variables->suffix, "GPUC_TRY(%s)\n", variables->names.items[i]);
    gpuc_text_put(&variables->suffix, "return gpuc_word;\n}\n");
}

/* gpuc_keep does each step of a wrapper but the run. */
static void gpuc_cl_write_keeper(gpuc_text *code)
{
    gpuc_text_printf(
        code,
        "__global ulong gpuc_last_turn;\n"
        "void gpuc_keep(__global uint *gpuc_at, ulong gpuc_size, ulong gpuc_turn, int gpuc_part, int "
        "gpuc_step) {\n"
        "const size_t gpuc_n = gpuc_size / 4;\n"
        "const size_t gpuc_items = get_global_size(0) * get_global_size(1) * get_global_size(2);\n"
        "if (gpuc_step == %d) {\n"
        "  __global uint *gpuc_before = gpuc_at + %d * gpuc_n, *gpuc_after = gpuc_at + %d * gpuc_n;\n"
        "  gpuc_at += gpuc_part * gpuc_n;\n"
        "  for (size_t gpuc_i = get_global_linear_id(); gpuc_i < gpuc_n; gpuc_i += gpuc_items)\n"
        "    if (gpuc_after[gpuc_i] != gpuc_before[gpuc_i]) gpuc_at[gpuc_i] = gpuc_after[gpuc_i];\n"
        "} else if (gpuc_part != %d || gpuc_last_turn != gpuc_turn) {\n"
        "  gpuc_move_all((__global uchar *)(gpuc_at + gpuc_part * gpuc_n), -1, gpuc_step);\n"
        "  if (gpuc_step == %d) gpuc_last_turn = gpuc_turn;\n"
        "}\n}\n",
        GPUC_CL_MERGE, GPUC_CL_BEFORE, GPUC_CL_AFTER, GPUC_CL_INITIAL, GPUC_CL_STORE);
}

static void gpuc_cl_write_parameter(gpuc_text *code, gpuc_cl_query *query)
{
    const uint32_t space = gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const uint32_t access = gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ACCESS_QUALIFIER);
    char *type = gpuc_cl_ask(query, GPUC_CL_KERNEL_ARG_TYPE_NAME, NULL);
    if (access == GPUC_CL_KERNEL_ARG_ACCESS_WRITE_ONLY) gpuc_text_put(code, "__write_only ");
    if (access == GPUC_CL_KERNEL_ARG_ACCESS_READ_WRITE) gpuc_text_put(code, "__read_write ");
    if (access != GPUC_CL_KERNEL_ARG_ACCESS_NONE || space == GPUC_CL_KERNEL_ARG_ADDRESS_PRIVATE)
        gpuc_text_put(code, type);
    else if (space == GPUC_CL_KERNEL_ARG_ADDRESS_LOCAL)
        gpuc_text_put(code, "__local void *");
    else
        gpuc_text_put(code,
                      space == GPUC_CL_KERNEL_ARG_ADDRESS_CONSTANT ? "__constant void *" : "__global void *");
    gpuc_text_printf(code, " gpuc_%u, ", (unsigned)query->argument);
    free(type);
}

static gpuc_status gpuc_cl_write_wrapper(gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    gpuc_text *code = &program->variables.suffix;
    gpuc_cl_query query = {program->device, GPUC_CL_OF_GROUP, NULL, 0, GPUC_OK, log};
    GPUC_CL_TRY(
        GPUC_CL_CREATE(program->device, log, query.object, CreateKernel, program->source.native, name));
    /* PoCL finds a kernel's local variables by their symbols, which must start with the wrapper's name. */
    if (gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_LOCAL_MEM_SIZE) > 0) {
        gpuc_text_printf(&program->variables.prefix,
                         "#define %s(...) %s(__VA_ARGS__) __asm__(\"" GPUC_CL_WRAPPER_PREFIX
                         "%s.body\"); __kernel void %s(__VA_ARGS__)\n",
                         name, name, name, name);
        gpuc_text_printf(code, "#undef %s\n", name);
    }
    query.subject = GPUC_CL_OF_KERNEL;
    const uint32_t count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    query.subject = GPUC_CL_OF_ARGUMENT;
    gpuc_text_printf(code, "__kernel void " GPUC_CL_WRAPPER_PREFIX "%s(", name);
    for (query.argument = 0; query.argument < count; query.argument++)
        gpuc_cl_write_parameter(code, &query);
    gpuc_text_printf(
        code,
        "__global uint *gpuc_at, ulong gpuc_size, ulong gpuc_turn, int gpuc_part, int gpuc_step) {\n"
        "if (gpuc_step != %d) gpuc_keep(gpuc_at, gpuc_size, gpuc_turn, gpuc_part, gpuc_step);\n"
        "else %s(",
        GPUC_CL_RUN, name);
    for (uint32_t i = 0; i < count; i++)
        gpuc_text_printf(code, "%sgpuc_%u", i > 0 ? ", " : "", (unsigned)i);
    gpuc_text_put(code, ");\n}\n");
    return gpuc_cl_drop_kernel(program->device, &query.object, query.status, log);
}

gpuc_status gpuc_cl_write_wrappers(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_write_keeper(&program->variables.suffix);
    for (size_t i = 0; i < program->kernel_names.count; i++)
        GPUC_CL_TRY(gpuc_cl_write_wrapper(program, program->kernel_names.items[i], log));
    return GPUC_OK;
}

gpuc_status gpuc_cl_run_wrapped(gpuc_cl_queue *queue, const gpuc_cl_kernel *kernel,
                                const gpuc_launch_desc *desc, gpuc_log *log)
{
    typedef struct {
        int32_t step, part;
    } gpuc_cl_move;
    static const gpuc_cl_move shared[] = {
        {GPUC_CL_LOAD, GPUC_CL_CURRENT}, {GPUC_CL_RUN, 0}, {GPUC_CL_STORE, GPUC_CL_CURRENT}};
    static const gpuc_cl_move apart[] = {{GPUC_CL_LOAD, GPUC_CL_INITIAL},
                                         {GPUC_CL_STORE, GPUC_CL_BEFORE},
                                         {GPUC_CL_RUN, 0},
                                         {GPUC_CL_STORE, GPUC_CL_AFTER},
                                         {GPUC_CL_MERGE, GPUC_CL_CURRENT}};
    gpuc_work_around(
        "ran kernels through wrappers, since the driver gives each its own program-scope variables");
    const gpuc_cl_variables *variables = &kernel->program->variables;
    const gpuc_cl_move *moves = queue->device->shares_variables ? shared : apart;
    const size_t count = moves == shared ? GPUC_COUNT_OF(shared) : GPUC_COUNT_OF(apart);
    for (size_t i = 0; i < count; i++) {
        const gpuc_launch_argument extra[] = {
            {GPUC_PASS_MEMORY, variables->state, NULL, 0},
            {GPUC_PASS_VALUE, NULL, &variables->part_bytes, sizeof(uint64_t)},
            {GPUC_PASS_VALUE, NULL, &variables->turn, sizeof(uint64_t)},
            {GPUC_PASS_VALUE, NULL, &moves[i].part, sizeof(int32_t)},
            {GPUC_PASS_VALUE, NULL, &moves[i].step, sizeof(int32_t)}};
        GPUC_CL_TRY(gpuc_cl_pass(queue->context, kernel->wrapper, kernel->parameter_count, extra,
                                 GPUC_COUNT_OF(extra), log));
        GPUC_CL_TRY(gpuc_cl_run(queue, kernel->wrapper, desc, log));
    }
    return GPUC_OK;
}
