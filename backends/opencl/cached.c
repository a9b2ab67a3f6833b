/* Builds through the cache. An entry has the build's salt, what was learnt of the program, and the driver's
 * binary. Without a binary the source is built again under that salt, and the driver's own cache answers. */
#include "backends/opencl/variables.h"
#include "src/base/log.h"
#include "src/compile/options.h"
#include "src/compile/toolchain.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

/* In place of a binary. */
#define GPUC_CL_NEVER_EXPORT "no export"

gpuc_status gpuc_cl_export(const gpuc_cl_program *program, void *native, gpuc_text *binary, gpuc_log *log)
{
    gpuc_cl_query query = {program->api, GPUC_CL_OF_PROGRAM, native, NULL, 0, GPUC_OK, log};
    const size_t size = gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BINARY_SIZES);
    char *bytes = GPUC_NEW(char, size + 1);
    if (size) gpuc_cl_ask_into(&query, GPUC_CL_PROGRAM_BINARIES, &bytes, sizeof bytes);
    gpuc_text_append(binary, bytes, size);
    free(bytes);
    return query.status;
}

/* Leaves NULL if the driver turns the binary down. */
static gpuc_status gpuc_cl_import(const gpuc_cl_program *program, const char *binary, size_t size,
                                  void **native, gpuc_log *log)
{
    const gpuc_cl_context *context = program->context;
    const unsigned char *bytes = (const unsigned char *)binary;
    int32_t error = GPUC_CL_SUCCESS;
    *native = program->api->CreateProgramWithBinary(context->native, 1, &context->device->id, &size, &bytes,
                                                    NULL, &error);
    if (error == GPUC_CL_INVALID_BINARY && !*native) return GPUC_OK;
    if (gpuc_cl_check_made(*native, error, "clCreateProgramWithBinary", log)) return GPUC_BROKEN;
    /* Wrappers ask PoCL 3.1 for the parameters, which it tells only under that option. */
    error = gpuc_cl_call_build(program, *native, context->device->quirks & GPUC_CL_PRIVATE_VARIABLES);
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;
    const bool refused = error == GPUC_CL_INVALID_BINARY || error == GPUC_CL_BUILD_PROGRAM_FAILURE;
    return gpuc_cl_worse(refused ? GPUC_OK : gpuc_cl_check(error, "clBuildProgram", log),
                         gpuc_cl_drop_program(program->api, native, log));
}

/* For a binary, PoCL (3.1 and 7.1) compiles each kernel once more, in a form that it never runs. That takes
 * 40 ms a kernel and saves 16 ms a run, so a larger program waits until it comes up again, and the largest do
 * without. */
static gpuc_status gpuc_cl_pocl_may_export(const gpuc_cl_program *program, void *native, bool is_new,
                                           bool *may, gpuc_log *log)
{
    const gpuc_cl_device *device = program->context->device;
    gpuc_cl_query query = {program->api, GPUC_CL_OF_BUILD, native, device->id, 0, GPUC_OK, log};
    size_t kernels = program->spirv.kernels.count;
    for (const char *at = gpuc_text_string(&program->arguments); *at; at++)
        kernels += *at == '\n';
    *may = *may && kernels <= (is_new ? 8U : 12U);
    if (device->quirks & GPUC_CL_EXPORT_SPOILS_VARIABLES && device->info.capabilities & GPUC_DEVICE_GLOBALS)
        *may = *may && gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) == 0;
    return query.status;
}

/* Its built-in functions and their headers. */
static void gpuc_cl_note_pocl_files(const gpuc_cl_device *device)
{
    static const char *const places[] = {"../share/pocl", "../share/pocl/include", "../../share/pocl",
                                         "../../share/pocl/include"};
    const char *library = gpuc_os_library_file(gpuc_cl_extension(device, "clIcdGetPlatformIDsKHR"));
    for (size_t i = 0; i < GPUC_COUNT_OF(places); i++)
        gpuc_toolchain_add(library, places[i]);
}

/* That also compiles kernels that no test launches, and PoCL 3.1 crashes on some, such as a recursive one. */
static gpuc_status gpuc_cl_pocl_export(const gpuc_cl_program *program, const gpuc_cache_ticket *ticket,
                                       gpuc_text *entry, void *native, gpuc_log *log)
{
    const size_t size = entry->size;
    gpuc_text_put(entry, GPUC_CL_NEVER_EXPORT);
    const bool is_marked = gpuc_cache_keep(ticket, entry);
    gpuc_text_truncate(entry, size);
    const gpuc_status status = is_marked ? gpuc_cl_export(program, native, entry, log) : GPUC_OK;
    if (is_marked && status == GPUC_OK) gpuc_cache_keep(ticket, entry);
    return status;
}

static gpuc_status gpuc_cl_keep(const gpuc_cl_program *program, const gpuc_cache_ticket *ticket,
                                gpuc_text *entry, void *native, bool is_new, gpuc_log *log)
{
    const gpuc_cl_device *device = program->context->device;
    if (!ticket->may_keep) return GPUC_OK;
    /* Only a program that is made from source has to answer clGetKernelArgInfo, or has lines to quote. */
    bool exports =
        !strstr(program->desc.options, "-cl-kernel-arg-info") && !(device->quirks & GPUC_CL_LOGS_FAULTS);
    if (device->quirks & GPUC_CL_COMPILES_ON_EXPORT) {
        gpuc_cl_note_pocl_files(device);
        GPUC_CL_TRY(gpuc_cl_pocl_may_export(program, native, is_new, &exports, log));
        if (exports && gpuc_cache_detour(true)) {
            const gpuc_status status = gpuc_cl_pocl_export(program, ticket, entry, native, log);
            gpuc_cache_detour(false);
            return status;
        }
        exports = false;
    }
    if (exports) GPUC_CL_TRY(gpuc_cl_export(program, native, entry, log));
    if (exports || is_new) gpuc_cache_keep(ticket, entry);
    return GPUC_OK;
}

/* Builds what an entry holds, whose binary starts at `binary`. Leaves NULL if it is of no use. */
static gpuc_status gpuc_cl_revive(gpuc_cl_program *program, const gpuc_cache_ticket *ticket, gpuc_text *entry,
                                  const char *binary, const char *prefix, const char *suffix, void **native,
                                  gpuc_log *log)
{
    const gpuc_salt unused = program->salt;
    const size_t size = entry->size - (size_t)(binary - entry->data);
    gpuc_text refusal = GPUC_ZEROED;
    program->salt = gpuc_salt_of(entry->data);
    gpuc_status status = size && strcmp(binary, GPUC_CL_NEVER_EXPORT) != 0
                             ? gpuc_cl_import(program, binary, size, native, log)
                             : gpuc_cl_compile(program, prefix, suffix, native, &refusal, log);
    if (status == GPUC_OK && !size) status = gpuc_cl_keep(program, ticket, entry, *native, false, log);
    if (status != GPUC_BROKEN && !*native)
        log->print(log, "built again from source, since the driver refuses %s that it took or made before\n",
                   size ? "a binary" : "a program");
    program->salt = unused;
    gpuc_text_free(&refusal);
    return status == GPUC_REJECTED ? GPUC_OK : status;
}

gpuc_status gpuc_cl_compile_cached(gpuc_cl_program *program, const char *prefix, const char *suffix,
                                   void **native, gpuc_text *refusal, gpuc_log *log)
{
    gpuc_text what = GPUC_ZEROED, entry = GPUC_ZEROED;
    gpuc_text_printf(&what, "accessor\n%s\n%zu %s%s", program->standard, strlen(prefix), prefix, suffix);
    gpuc_cache_ticket ticket;
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_find(&ticket, what.data, &program->desc, &entry))
        status = gpuc_cl_revive(program, &ticket, &entry, entry.data + strlen(entry.data) + 1, prefix, suffix,
                                native, log);
    if (status == GPUC_OK && !*native) {
        gpuc_text_truncate(&entry, 0);
        gpuc_entry_put(&entry, program->salt.option);
        status = gpuc_cl_compile(program, prefix, suffix, native, refusal, log);
        if (status == GPUC_OK) status = gpuc_cl_keep(program, &ticket, &entry, *native, true, log);
    }
    if (status != GPUC_OK) status = gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, native, log));
    gpuc_text_free(&what);
    gpuc_text_free(&entry);
    return status;
}

static gpuc_status gpuc_cl_revive_user_code(gpuc_cl_program *program, const gpuc_cache_ticket *ticket,
                                            gpuc_text *entry, gpuc_log *log)
{
    const char *at = entry->data;
    gpuc_entry_take(&at);
    program->standard = program->kept_standard = gpuc_copy_string(gpuc_entry_take(&at));
    program->variables.all_named = *gpuc_entry_take(&at) != '\0';
    gpuc_split_options(gpuc_entry_take(&at), &program->variables.names);
    gpuc_text_put(&program->arguments, gpuc_entry_take(&at));
    const size_t notes_at = (size_t)(gpuc_entry_take(&at) - entry->data); /* the entry moves as it grows */
    GPUC_CL_TRY(gpuc_cl_revive(program, ticket, entry, at, "", "", &program->native, log));
    if (program->native) {
        log->print(log, "%s", entry->data + notes_at);
        return GPUC_OK;
    }
    gpuc_names_free(&program->variables.names);
    gpuc_text_truncate(&program->arguments, 0);
    return GPUC_OK;
}

/* `said` gets the compiler's refusal, or its note. */
static gpuc_status gpuc_cl_learn_user_code(gpuc_cl_program *program, const gpuc_cache_ticket *ticket,
                                           gpuc_text *entry, gpuc_text_log *said, gpuc_log *log)
{
    const gpuc_cl_variables *variables = &program->variables;
    GPUC_CL_TRY(gpuc_cl_compile_user_code(program, &said->log));
    GPUC_CL_TRY(gpuc_cl_find_variables(program, log));
    /* Variables need a later version than the driver's default, so taking one hides no fault. */
    if (variables->names.count && !*program->context->device->first_standard) gpuc_text_free(&said->text);
    gpuc_names kernels = GPUC_ZEROED;
    gpuc_status status = gpuc_cl_list_kernels(program, &kernels, log);
    for (size_t i = 0; status == GPUC_OK && i < kernels.count; i++)
        status = gpuc_cl_note_arguments(program, kernels.items[i], log);
    gpuc_names_free(&kernels);
    if (status != GPUC_OK) return GPUC_BROKEN;
    /* The search for variables may have failed for a passing cause. */
    if (program->desc.language != GPUC_SPIRV && !variables->all_named && !variables->names.count)
        return GPUC_OK;

    gpuc_text_truncate(entry, 0);
    gpuc_entry_put(entry, program->salt.option);
    gpuc_entry_put(entry, program->standard);
    gpuc_entry_put(entry, variables->all_named ? "all named" : "");
    for (size_t i = 0; i < variables->names.count; i++)
        gpuc_text_printf(entry, "%s ", variables->names.items[i]);
    gpuc_entry_put(entry, "");
    gpuc_entry_put(entry, gpuc_text_string(&program->arguments));
    gpuc_entry_put(entry, gpuc_text_string(&said->text));
    return gpuc_cl_keep(program, ticket, entry, program->native, true, log);
}

gpuc_status gpuc_cl_recall_user_code(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cache_ticket ticket;
    gpuc_text entry = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_find(&ticket, "program", &program->desc, &entry))
        status = gpuc_cl_revive_user_code(program, &ticket, &entry, log);
    gpuc_text_log said = gpuc_new_text_log();
    if (status == GPUC_OK && !program->native)
        status = gpuc_cl_learn_user_code(program, &ticket, &entry, &said, log);
    log->print(log, "%s", gpuc_text_string(&said.text));
    gpuc_text_free(&said.text);
    gpuc_text_free(&entry);
    return status;
}
