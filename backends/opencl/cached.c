/* Builds through the cache. An entry has the build's salt, what was found out about the program, and the
 * driver's binary. Without a binary the source is built again under that salt, so that the driver's own cache
 * can answer. */
#include "backends/opencl/program.h"
#include "src/compile/options.h"
#include "src/compile/toolchain.h"
#include "src/os/system.h"

#include <stdio.h>
#include <string.h>

/* An entry's first facts. Each later one is a digit that picks a list of the program, and an item of it. */
enum { GPUC_CL_SALT_FACT, GPUC_CL_STANDARD_FACT, GPUC_CL_ALL_NAMED_FACT, GPUC_CL_FIRST_LISTED_FACT };
/* Stands in place of the binary while a worker exports it, and for good if that worker dies. */
#define GPUC_CL_NEVER_EXPORT "no export"

static void gpuc_cl_add_data_folders(const gpuc_cl_device *device)
{
    gpuc_names folders = GPUC_ZEROED;
    gpuc_split_options(device->runtime.data_folders, &folders);
    const char *library = gpuc_os_library_file(gpuc_cl_extension(device, "clIcdGetPlatformIDsKHR"));
    for (size_t i = 0; i < folders.count; i++)
        gpuc_toolchain_add(library, folders.items[i]);
    gpuc_names_free(&folders);
}

/* An export that compiles covers kernels that no test launches too, and may crash on one, such as a recursive
 * one. So the entry is first saved with a mark, which stays if the worker dies. */
static gpuc_status gpuc_cl_export_on_detour(const gpuc_cl_device *device, gpuc_cache_entry *entry,
                                            void *native, gpuc_log *log)
{
    gpuc_text_put(&entry->code, GPUC_CL_NEVER_EXPORT);
    const bool is_marked = gpuc_cache_save(entry);
    gpuc_text_truncate(&entry->code, 0);
    const gpuc_status status = is_marked ? gpuc_cl_export(device, native, &entry->code, log) : GPUC_OK;
    if (is_marked && status == GPUC_OK) gpuc_cache_save(entry);
    gpuc_cache_detour(false);
    return status;
}

/* Saves an entry that has no binary yet, with the binary of `native` where that is safe and pays. */
static gpuc_status gpuc_cl_save_entry(const gpuc_cl_program *program, gpuc_cache_entry *entry, void *native,
                                      bool is_new, gpuc_log *log)
{
    const gpuc_cl_device *device = program->device;
    if (!entry->may_save) return GPUC_OK;
    if (device->runtime.data_folders) gpuc_cl_add_data_folders(device);
    /* Only a program that is made from source has to answer clGetKernelArgInfo, or has lines to quote. */
    bool exports = !strstr(program->source.desc.options, "-cl-kernel-arg-info") &&
                   !(device->runtime.quirks & GPUC_CL_SIMULATES);
    if (device->runtime.quirks & GPUC_CL_COMPILES_ON_EXPORT) {
        /* That takes 35 ms a kernel, or ten times that with barriers, and saves 16 ms a run. So only the
         * cheapest programs pay it before they are used again, and the largest do without. */
        const size_t most = !is_new ? 12 : strstr(program->source.desc.code, "barrier") ? 0 : 4;
        exports = exports && program->kernel_names.count <= most;
        gpuc_cl_query query = {device, GPUC_CL_OF_BUILD, native, 0, GPUC_OK, log};
        if (device->runtime.quirks & GPUC_CL_EXPORT_SPOILS_VARIABLES &&
            device->info.capabilities & GPUC_DEVICE_GLOBALS)
            exports =
                exports && gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) == 0;
        GPUC_CL_TRY(query.status);
        if (exports && gpuc_cache_detour(true)) return gpuc_cl_export_on_detour(device, entry, native, log);
        exports = false;
    }
    if (exports) GPUC_CL_TRY(gpuc_cl_export(device, native, &entry->code, log));
    if (exports || is_new) gpuc_cache_save(entry);
    return GPUC_OK;
}

/* GPUC_REJECTED, with nothing logged, if the driver turns the binary down. */
static gpuc_status gpuc_cl_build_export(const gpuc_cl_source *source, const gpuc_text *binary, void **native,
                                        gpuc_log *log)
{
    const gpuc_cl_device *device = source->device;
    const unsigned char *bytes = (const unsigned char *)binary->data;
    int32_t error = GPUC_CL_SUCCESS;
    *native = device->api.CreateProgramWithBinary(source->context, 1, &device->id, &binary->size, &bytes,
                                                  NULL, &error);
    if (error == GPUC_CL_INVALID_BINARY && !*native) return GPUC_REJECTED;
    if (gpuc_cl_check_made(*native, error, "clCreateProgramWithBinary", log)) return GPUC_BROKEN;
    /* Wrappers are written from the parameters, which the driver tells only under -cl-kernel-arg-info. */
    error = gpuc_cl_call_build(source, *native, device->runtime.quirks & GPUC_CL_PRIVATE_VARIABLES);
    if (error == GPUC_CL_INVALID_BINARY || error == GPUC_CL_BUILD_PROGRAM_FAILURE)
        return gpuc_cl_drop_program(device, native, GPUC_REJECTED, log);
    return gpuc_cl_check(error, "clBuildProgram", log);
}

/* Builds what an entry holds. If the driver refuses that, this logs a note and leaves `native` NULL. */
static gpuc_status gpuc_cl_build_entry(const gpuc_cl_program *program, gpuc_cache_entry *entry, void **native,
                                       gpuc_log *log)
{
    const gpuc_cl_variables *variables = &program->variables;
    const size_t size = entry->code.size;
    gpuc_cl_source source = program->source;
    snprintf(source.salt.option, sizeof source.salt.option, "%s", entry->facts.items[GPUC_CL_SALT_FACT]);
    gpuc_text refusal = GPUC_ZEROED;
    const bool has_binary = size && strcmp(entry->code.data, GPUC_CL_NEVER_EXPORT) != 0;
    const gpuc_status status =
        has_binary ? gpuc_cl_build_export(&source, &entry->code, native, log)
                   : gpuc_cl_compile(&source, gpuc_text_string(&variables->prefix),
                                     gpuc_text_string(&variables->suffix), native, &refusal, log);
    gpuc_text_free(&refusal);
    if (status == GPUC_OK && !size) return gpuc_cl_save_entry(program, entry, *native, false, log);
    if (status != GPUC_REJECTED) return status;
    gpuc_work_around("built a program from source again, since the driver refused what it had made or taken");
    log->print(log, "built again from source, since the driver refuses %s that it took or made before\n",
               has_binary ? "a binary" : "a program");
    gpuc_cache_close(entry, NULL, NULL);
    return GPUC_OK;
}

gpuc_status gpuc_cl_compile_generated(const gpuc_cl_program *program, void **native, gpuc_text *refusal,
                                      gpuc_log *log)
{
    const gpuc_cl_source *source = &program->source;
    const char *prefix = gpuc_text_string(&program->variables.prefix);
    const char *suffix = gpuc_text_string(&program->variables.suffix);
    gpuc_text what =
        gpuc_new_text("accessor\n%s\n%zu %s%s", source->standard, strlen(prefix), prefix, suffix);
    gpuc_cache_entry entry;
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_lookup(&entry, &program->device->cache, &source->desc, what.data))
        status = gpuc_cl_build_entry(program, &entry, native, log);
    if (status == GPUC_OK && !*native) {
        gpuc_add_word(&entry.facts, source->salt.option);
        status = gpuc_cl_compile(source, prefix, suffix, native, refusal, log);
        if (status == GPUC_OK) status = gpuc_cl_save_entry(program, &entry, *native, true, log);
    }
    gpuc_cache_close(&entry, NULL, NULL);
    gpuc_text_free(&what);
    return status == GPUC_OK ? GPUC_OK : gpuc_cl_drop_program(program->device, native, status, log);
}

static gpuc_status gpuc_cl_build_binary(gpuc_cl_source *source, gpuc_log *log)
{
    const gpuc_status status = gpuc_cl_build_as(source, "", log);
    if (status != GPUC_REJECTED || source->desc.language != GPUC_SPIRV) return status;
    gpuc_program_desc trial = {GPUC_SPIRV, NULL, 0, "", NULL};
    trial.code = (const char *)gpuc_spirv_empty_kernel(&trial.size);
    if (gpuc_cl_build_trial(source, "", &trial, log) == GPUC_OK) return status;
    log->print(log, "the driver cannot build even an empty kernel from SPIR-V\n");
    return GPUC_BROKEN;
}

/* `notes` gets the compiler's refusal, or its note. */
static gpuc_status gpuc_cl_build_anew(gpuc_cl_program *program, gpuc_text_log *notes, gpuc_log *log)
{
    gpuc_cl_source *source = &program->source;
    const gpuc_cl_device *device = program->device;
    GPUC_CL_TRY((source->is_binary ? gpuc_cl_build_binary : gpuc_cl_build_text)(source, &notes->log));
    if (program->is_as_written) return GPUC_OK;
    gpuc_text ptx = GPUC_ZEROED;
    const bool has_ptx = !source->is_binary && device->runtime.quirks & GPUC_CL_PTX_BINARIES &&
                         device->info.capabilities & GPUC_DEVICE_GLOBALS;
    const bool failed = (has_ptx && gpuc_cl_export(device, source->native, &ptx, log)) ||
                        gpuc_cl_find_variables(program, gpuc_text_string(&ptx), log) ||
                        gpuc_cl_find_kernels(program, gpuc_text_string(&ptx), log);
    gpuc_text_free(&ptx);
    /* Variables need a later version than the driver's default, so using that one deserves no note. */
    if (program->variables.names.count && !*device->first_standard) gpuc_text_free(&notes->text);
    return failed ? GPUC_BROKEN : GPUC_OK;
}

gpuc_status gpuc_cl_build_cached(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_source *source = &program->source;
    gpuc_cl_variables *variables = &program->variables;
    gpuc_names *const lists[] = {&program->kernel_names, &program->signatures, &variables->names};
    gpuc_cache_entry entry;
    gpuc_status status = GPUC_OK;
    if (gpuc_cache_lookup(&entry, &program->device->cache, &source->desc, "program")) {
        char *const *facts = entry.facts.items;
        source->standard = gpuc_add_word(&source->strings, facts[GPUC_CL_STANDARD_FACT]);
        variables->all_named = *facts[GPUC_CL_ALL_NAMED_FACT] != '\0';
        for (size_t i = GPUC_CL_FIRST_LISTED_FACT; i < entry.facts.count; i++)
            gpuc_add_word(lists[*facts[i] - '0'], facts[i] + 1);
        status = gpuc_cl_build_entry(program, &entry, &source->native, log);
    }
    if (status == GPUC_OK && !source->native) {
        for (size_t k = 0; k < GPUC_COUNT_OF(lists); k++)
            gpuc_names_free(lists[k]);
        status = gpuc_cl_build_anew(program, &entry.notes, log);
        gpuc_add_word(&entry.facts, source->salt.option);
        gpuc_add_word(&entry.facts, source->standard);
        gpuc_add_word(&entry.facts, variables->all_named ? "all named" : "");
        for (size_t k = 0; k < GPUC_COUNT_OF(lists); k++)
            for (size_t i = 0; i < lists[k]->count; i++)
                *GPUC_PUSH(char *, entry.facts) = gpuc_new_text("%zu%s", k, lists[k]->items[i]).data;
        /* If variables are suspected and none was named, the search may have failed only this time. */
        const bool is_settled =
            source->desc.language == GPUC_SPIRV || variables->all_named || variables->names.count;
        if (status == GPUC_OK && is_settled)
            status = gpuc_cl_save_entry(program, &entry, source->native, true, log);
    }
    gpuc_cache_close(&entry, NULL, log);
    const char *second = program->device->second_standard;
    if (status == GPUC_OK && second && !source->user_standard && strcmp(source->standard, second) == 0)
        gpuc_work_around(
            "built a program under a second -cl-std, since the compiler refused it under the first");
    return status;
}
