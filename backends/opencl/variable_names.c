/* Learns from the compiler which writable variables a program has, whatever macro or file declared them. */
#include "backends/opencl/program.h"
#include "src/compile/options.h"

#include <stdlib.h>
#include <string.h>

static void gpuc_cl_add_variable(gpuc_cl_variables *variables, const char *name, size_t size)
{
    char *copy = gpuc_copy_bytes(name, size);
    if (gpuc_is_listed(&variables->names, copy))
        variables->all_named = false; /* one of the two belongs to a function */
    else
        gpuc_add_word(&variables->names, copy);
    free(copy);
}

/* Puts every variable in one read-only section, so that Clang objects to each writable one by name. It
 * objects to gpuc_last after all others, so without that name the list was cut short, or the compiler is no
 * Clang. */
static gpuc_status gpuc_cl_names_from_errors(gpuc_cl_program *program, gpuc_log *log)
{
    static const char prefix[] =
        "#define constant const __constant\n#define __constant const __constant\n"
        "#pragma clang attribute push(__attribute__((section(\"gpuc\"))), apply_to = variable(is_global))\n"
        "constant int gpuc_first = 0;\n";
    static const char suffix[] = "__global int gpuc_last;\n#pragma clang attribute pop\n";
    static const char objection[] = "' causes a section type conflict";
    gpuc_cl_variables *variables = &program->variables;
    gpuc_text refusal = GPUC_ZEROED;
    void *native = NULL;
    const gpuc_status status = gpuc_cl_compile(&program->source, prefix, suffix, &native, &refusal, log);
    const char *text = gpuc_text_string(&refusal);
    variables->all_named = strstr(text, "'gpuc_last' causes") != NULL;
    for (const char *end = text; (end = strstr(end, objection)) != NULL; end++) {
        const char *name = end;
        while (name > text && name[-1] != '\'')
            name--;
        if (!gpuc_starts_with(name, "gpuc_last'"))
            gpuc_cl_add_variable(variables, name, (size_t)(end - name));
    }
    gpuc_text_free(&refusal);
    return status == GPUC_BROKEN ? status : gpuc_cl_drop_program(program->device, &native, GPUC_OK, log);
}

/* A variable is a line such as ".visible .global .align 4 .b8 table[16] = {1, 2};". */
static void gpuc_cl_read_ptx_line(gpuc_cl_variables *variables, const char *line)
{
    bool is_global = false;
    for (line += strspn(line, " \t"); *line == '.' || GPUC_IS_DIGIT(*line); line += strspn(line, " \t")) {
        if (gpuc_starts_with(line, ".param") || gpuc_starts_with(line, ".samplerref")) return;
        is_global = is_global || gpuc_starts_with(line, ".global");
        line += strcspn(line, " \t\n");
    }
    const size_t size = strcspn(line, " \t\n[=;");
    /* The compiler's own strings and tables never change. */
    if (!is_global || *line == '$' || gpuc_starts_with(line, "_$") || gpuc_starts_with(line, "__")) return;
    if (memchr(line, '$', size))
        variables->all_named = false;
    else
        gpuc_cl_add_variable(variables, line, size);
}

gpuc_status gpuc_cl_find_variables(gpuc_cl_program *program, const char *ptx, gpuc_log *log)
{
    const gpuc_cl_device *device = program->device;
    const gpuc_cl_source *source = &program->source;
    gpuc_cl_variables *variables = &program->variables;
    variables->all_named = !program->spirv.is_writable && source->desc.language != GPUC_OPENCL_BINARY;
    if (source->is_binary) return GPUC_OK;
    const bool standard_allows =
        strstr(source->standard, "CL2.") || strstr(source->standard, "program_scope_global_variables");
    if (!(device->info.capabilities & GPUC_DEVICE_GLOBALS)) {
        /* A driver may take the user's -cl-std=CL2.0, and variables with it, and report neither. */
        variables->all_named = !standard_allows;
        return GPUC_OK;
    }
    if (device->runtime.quirks & GPUC_CL_PTX_BINARIES) {
        for (const char *line = ptx; (line = strchr(line, '\n')) != NULL;)
            gpuc_cl_read_ptx_line(variables, ++line);
        return GPUC_OK;
    }
    gpuc_cl_query query = {device, GPUC_CL_OF_BUILD, source->native, 0, GPUC_OK, log};
    const bool may_have_some =
        device->runtime.quirks & GPUC_CL_UNREPORTED_VARIABLES
            ? standard_allows
            : !strstr(source->standard, "CL1.") &&
                  gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) > 0;
    return may_have_some ? gpuc_cl_names_from_errors(program, log) : query.status;
}
