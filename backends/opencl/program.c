/* Builds a program, with its options and under a language version that suits it. */
#include "backends/opencl/program.h"

#include "backends/opencl/variables.h"
#include "src/compile/options.h"
#include "src/compile/standards.h"

#include <stdlib.h>
#include <string.h>

gpuc_status gpuc_cl_drop_program(const gpuc_cl_api *api, void **native, gpuc_log *log)
{
    void *program = *native;
    *native = NULL;
    return program ? gpuc_cl_check(api->ReleaseProgram(program), "clReleaseProgram", log) : GPUC_OK;
}

/* Each driver reads quotes in its own way, and rusticl 22.3 crashes on a quoted space. */
static bool gpuc_cl_is_plain_word(const char *word)
{
    return !strpbrk(word, " \t\"'\\");
}

/* A missing folder gets no alias, and a compiler would pass over it too. */
static void gpuc_cl_add_folder(gpuc_cl_program *program, const char *path)
{
    gpuc_aliased_path folder;
    if (gpuc_cl_is_plain_word(path)) {
        gpuc_text_printf(&program->options, " -I %s", path);
    } else if (gpuc_os_alias_folder(path, &folder.alias)) {
        folder.path = gpuc_copy_string(path);
        *GPUC_PUSH(gpuc_aliased_path, program->folders) = folder;
        gpuc_text_printf(&program->options, " -I %s", folder.alias.path);
    }
}

static bool gpuc_cl_withhold_option(gpuc_cl_program *program, const char *word)
{
    if (!(program->context->device->quirks & GPUC_CL_STICKY_WARNINGS) || !gpuc_has_word("-w -Werror", word))
        return false;
    *(word[1] == 'w' ? &program->quiet : &program->strict) = true;
    return true;
}

static gpuc_status gpuc_cl_take_options(gpuc_cl_program *program, const gpuc_program_desc *desc,
                                        gpuc_log *log)
{
    gpuc_names words = GPUC_ZEROED;
    const bool closed = gpuc_parse_options(desc->options, &words, log) == GPUC_OK;
    if (!program->is_binary && desc->folder) gpuc_cl_add_folder(program, desc->folder);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (gpuc_starts_with(word, "-cl-std=")) {
            free(program->user_standard);
            program->user_standard = gpuc_copy_string(word);
        } else if (gpuc_value_after(word, "-I")) {
            gpuc_cl_add_folder(program, word + 2);
        } else if (gpuc_value_after(word, "-D") && !gpuc_cl_is_plain_word(word)) {
            if (!program->is_binary) gpuc_put_macro_line(&program->code, word);
        } else if (!gpuc_cl_withhold_option(program, word)) {
            gpuc_text_printf(&program->options, " %s", word);
        }
    }
    gpuc_names_free(&words);
    return closed ? GPUC_OK : GPUC_REJECTED;
}

static gpuc_status gpuc_cl_make_program(const gpuc_cl_program *program, const gpuc_text *code, void **native,
                                        gpuc_log *log)
{
    const gpuc_cl_context *context = program->context;
    const char *text = code->data;
    int32_t error = GPUC_CL_SUCCESS;
    if (program->desc.language == GPUC_OPENCL_BINARY) {
        const unsigned char *bytes = (const unsigned char *)text;
        *native = program->api->CreateProgramWithBinary(context->native, 1, &context->device->id, &code->size,
                                                        &bytes, NULL, &error);
        return gpuc_cl_check_made(*native, error, "clCreateProgramWithBinary", log);
    }
    if (program->is_binary) {
        *native = context->device->load_spirv(context->native, text, code->size, &error);
        return gpuc_cl_check_made(*native, error, "clCreateProgramWithIL", log);
    }
    gpuc_text quotable = GPUC_ZEROED;
    if (context->device->quirks & GPUC_CL_LOGS_FAULTS) {
        gpuc_cl_put_quotable(&quotable, text);
        code = &quotable;
        text = quotable.data;
    }
    *native = program->api->CreateProgramWithSource(context->native, 1, &text, &code->size, &error);
    gpuc_text_free(&quotable);
    return gpuc_cl_check_made(*native, error, "clCreateProgramWithSource", log) == GPUC_OK ? GPUC_OK
                                                                                           : GPUC_BROKEN;
}

int32_t gpuc_cl_call_build(const gpuc_cl_program *program, void *native, bool with_names)
{
    gpuc_text options = GPUC_ZEROED;
    gpuc_text_printf(&options, "%s %s%s%s", program->salt.option, program->standard,
                     with_names ? " -cl-kernel-arg-info" : "", gpuc_text_string(&program->options));
    const int32_t error =
        program->api->BuildProgram(native, 1, &program->context->device->id, options.data, NULL, NULL);
    gpuc_text_free(&options);
    return error;
}

/* AMD's driver gives the third for a bad option, and Intel's for GPUs the fourth for an undefined function.
 */
static bool gpuc_cl_is_refusal(int32_t error)
{
    return error == GPUC_CL_BUILD_PROGRAM_FAILURE || error == GPUC_CL_INVALID_BUILD_OPTIONS ||
           error == GPUC_CL_INVALID_COMPILER_OPTIONS || error == GPUC_CL_INVALID_BINARY ||
           error == GPUC_CL_INVALID_LINKER_OPTIONS || error == GPUC_CL_COMPILE_PROGRAM_FAILURE ||
           error == GPUC_CL_LINK_PROGRAM_FAILURE;
}

static gpuc_status gpuc_cl_compile_whole(const gpuc_cl_program *program, const gpuc_text *code,
                                         bool with_names, void **native, gpuc_text *refusal, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_make_program(program, code, native, log));
    const int32_t error = gpuc_cl_call_build(program, *native, with_names);
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;

    gpuc_status status =
        gpuc_cl_is_refusal(error) ? GPUC_REJECTED : gpuc_cl_check(error, "clBuildProgram", log);
    gpuc_text_truncate(refusal, 0);
    if (status == GPUC_REJECTED) {
        status = gpuc_cl_worse(status, gpuc_cl_read_build_log(program, *native, code->data, refusal, log));
        if (error != GPUC_CL_BUILD_PROGRAM_FAILURE || !refusal->size)
            gpuc_text_printf(refusal, "%sclBuildProgram: %s\n",
                             refusal->size && !gpuc_ends_with(refusal->data, "\n") ? "\n" : "",
                             gpuc_cl_error_name(NULL, error));
    }
    return gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, native, log));
}

gpuc_status gpuc_cl_compile(const gpuc_cl_program *program, const char *prefix, const char *suffix,
                            void **native, gpuc_text *refusal, gpuc_log *log)
{
    if (program->is_binary)
        return gpuc_cl_compile_whole(program, &program->code, false, native, refusal, log);
    gpuc_text source = GPUC_ZEROED;
    gpuc_text_printf(&source, "%s%s", prefix, gpuc_text_string(&program->code));
    /* The second line end stops a final backslash from joining the suffix on. */
    if (*suffix) gpuc_text_printf(&source, "\n\n%s", suffix);
    /* For a driver whose cache goes by the text alone. */
    gpuc_text_printf(&source, "\n\n// %s\n", program->salt.option);
    const gpuc_cl_device *device = program->context->device;
    gpuc_status status = gpuc_cl_compile_whole(program, &source, device->version >= 12, native, refusal, log);
    if (status == GPUC_REJECTED && device->quirks & GPUC_CL_UNREADABLE_NAMES &&
        strstr(gpuc_text_string(refusal), "Parsing error near '}'"))
        status = gpuc_cl_compile_whole(program, &source, false, native, refusal, log);
    gpuc_text_free(&source);
    return status;
}

/* A compiler that cannot write its cache, or lacks its headers, refuses everything in the same words. So a
 * refusal counts only if the compiler takes this program. */
static gpuc_status gpuc_cl_build_trial(gpuc_cl_context *context, const char *standard,
                                       const gpuc_program_desc *desc, gpuc_log *log)
{
    gpuc_cl_program trial = GPUC_ZEROED;
    trial.is_binary = desc->language != GPUC_OPENCL_C;
    const bool is_usual = !trial.is_binary && strcmp(standard, context->device->first_standard) == 0;
    if (is_usual && context->compiler_works) return GPUC_OK;
    trial.api = context->api;
    trial.context = context;
    trial.standard = standard;
    trial.desc = *desc;
    gpuc_text_append(&trial.code, desc->code, desc->size);
    /* It is built each time, but an unchanged driver may use its own cache: PoCL needs 0.4 s without. */
    gpuc_cache_ticket ticket;
    gpuc_text salt = GPUC_ZEROED, refusal = GPUC_ZEROED;
    const bool known = gpuc_cache_find(&ticket, "trial", NULL, &salt);
    if (!known) gpuc_text_put(&salt, gpuc_new_salt().option);
    trial.salt = gpuc_salt_of(salt.data);
    const gpuc_status status = gpuc_cl_compile(&trial, "", "", &trial.native, &refusal, log);
    if (status == GPUC_OK && !known) gpuc_cache_keep(&ticket, &salt);
    if (status == GPUC_REJECTED) log->print(log, "%s", gpuc_text_string(&refusal));
    context->compiler_works |= is_usual && status == GPUC_OK;
    gpuc_text_free(&salt);
    gpuc_text_free(&refusal);
    gpuc_text_free(&trial.code);
    return gpuc_cl_worse(status, gpuc_cl_drop_program(trial.api, &trial.native, log));
}

/* Does the work of a withheld -Werror on a program that has built. */
static gpuc_status gpuc_cl_refuse_warnings(gpuc_cl_program *program, gpuc_text *refusal, gpuc_log *log)
{
    gpuc_text_truncate(refusal, 0);
    gpuc_status status = gpuc_cl_read_build_log(program, program->native, program->code.data, refusal, log);
    if (status == GPUC_OK && !strstr(gpuc_text_string(refusal), ": warning: ")) return GPUC_OK;
    gpuc_text_put(refusal, "-Werror makes each warning an error\n");
    status = gpuc_cl_worse(status, GPUC_REJECTED);
    return gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &program->native, log));
}

static gpuc_status gpuc_cl_build_as(const void *self, const char *standard, const gpuc_program_desc *desc,
                                    gpuc_text *code GPUC_IMPL_MAYBE_UNUSED, gpuc_log *log)
{
    gpuc_cl_program *program = *(gpuc_cl_program *const *)self;
    if (desc == gpuc_trial_program()) return gpuc_cl_build_trial(program->context, standard, desc, log);
    gpuc_text refusal = GPUC_ZEROED;
    program->standard = program->user_standard ? program->user_standard : standard;
    gpuc_status status = gpuc_cl_compile(program, "", "", &program->native, &refusal, log);
    if (status == GPUC_OK && program->strict && !program->quiet)
        status = gpuc_cl_refuse_warnings(program, &refusal, log);
    if (status == GPUC_REJECTED) log->print(log, "%s", gpuc_text_string(&refusal));
    gpuc_text_free(&refusal);
    return status;
}

static gpuc_status gpuc_cl_build_binary(gpuc_cl_program *program, gpuc_log *log)
{
    const gpuc_status status = gpuc_cl_build_as(&program, "", &program->desc, NULL, log);
    if (status != GPUC_REJECTED || program->desc.language != GPUC_SPIRV) return status;
    gpuc_program_desc trial = {GPUC_SPIRV, NULL, 0, "", NULL};
    trial.code = (const char *)gpuc_spirv_empty_kernel(&trial.size);
    if (gpuc_cl_build_trial(program->context, "", &trial, log) == GPUC_OK) return status;
    log->print(log, "the driver cannot build even an empty kernel from SPIR-V\n");
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_compile_user_code(gpuc_cl_program *program, gpuc_log *log)
{
    if (program->is_binary) return gpuc_cl_build_binary(program, log);
    const gpuc_cl_device *device = program->context->device;
    gpuc_compiler compiler = {gpuc_cl_build_as, &program, device->first_standard, device->second_standard};
    /* The user's version must take the trial program too, unless it is one that the device may lack. */
    const char *own = program->user_standard;
    if (own) {
        const bool is_claimed = strcmp(own, compiler.first) == 0 ||
                                (device->info.opencl_c_version >= 12 && strcmp(own, "-cl-std=CL1.2") == 0);
        compiler.first = is_claimed ? own : "";
        compiler.second = NULL;
    }
    const gpuc_status status = gpuc_build_opencl_c(&compiler, &program->desc, NULL, log);
    return status == GPUC_ABSENT ? GPUC_BROKEN : status;
}

static void gpuc_cl_close_aliases(gpuc_aliases *aliases)
{
    for (size_t i = 0; i < aliases->count; i++) {
        gpuc_os_close_alias(&aliases->items[i].alias);
        free(aliases->items[i].path);
    }
    free(aliases->items);
}

gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_status status = gpuc_cl_release_variables(program, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &program->native, log));
    gpuc_cl_close_aliases(&program->folders);
    gpuc_cl_close_aliases(&program->headers);
    for (size_t i = 0; i < program->types.count; i++)
        free(program->types.items[i].name);
    free(program->types.items);
    free(program->kernels.items);
    free(program->user_standard);
    free(program->kept_standard);
    gpuc_code_info_free(&program->spirv);
    gpuc_code_info_free(&program->ptx);
    gpuc_text_free(&program->code);
    gpuc_text_free(&program->options);
    gpuc_text_free(&program->given);
    gpuc_text_free(&program->arguments);
    free(program);
    return status;
}

static const char *gpuc_cl_why_no_compiler(const gpuc_cl_device *device, gpuc_language language)
{
    if (language == GPUC_OPENCL_C) return device->has_compiler ? NULL : "the driver has no OpenCL C compiler";
    if (language == GPUC_SPIRV) return device->load_spirv ? NULL : "the driver does not run SPIR-V";
    return language == GPUC_OPENCL_BINARY ? NULL : "OpenCL runs only OpenCL C, SPIR-V and its own binaries";
}

static gpuc_status gpuc_cl_read_spirv(gpuc_cl_program *program, gpuc_log *log)
{
    const uint32_t latest = program->context->device->spirv_version;
    GPUC_CL_TRY(gpuc_spirv_read(program->desc.code, program->desc.size, &program->spirv, log));
    return gpuc_spirv_check_version(&program->spirv, latest / 10, latest % 10, log);
}

gpuc_status gpuc_cl_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    const char *lack = gpuc_cl_why_no_compiler(owner->device, desc->language);
    if (lack) {
        log->print(log, "%s\n", lack);
        return GPUC_ABSENT;
    }
    gpuc_cl_program *made = GPUC_NEW(gpuc_cl_program, 1);
    made->api = owner->api;
    made->context = owner;
    made->is_binary = desc->language != GPUC_OPENCL_C;
    made->desc = gpuc_copy_desc(desc, &made->given);
    made->salt = gpuc_new_salt();
    gpuc_status status = gpuc_cl_take_options(made, desc, log);
    gpuc_text_append(&made->code, desc->code, desc->size);
    if (status == GPUC_OK && desc->language == GPUC_SPIRV) status = gpuc_cl_read_spirv(made, log);
    if (status == GPUC_OK && !gpuc_pin_headers(desc, &made->code, &made->options, &made->headers, log))
        status = GPUC_BROKEN;
    if (status == GPUC_OK) status = gpuc_cl_recall_user_code(made, log);
    if (status == GPUC_OK) status = gpuc_cl_prepare_variables(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_program(made, log));
    *program = made;
    return GPUC_OK;
}
