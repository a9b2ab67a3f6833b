/* Builds a program, with its options and under a language version that suits it. */
#include "backends/opencl/program.h"

#include "backends/opencl/variables.h"
#include "src/compile/includes.h"
#include "src/compile/options.h"

#include <errno.h>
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

static void gpuc_cl_add_macro(gpuc_cl_program *program, const char *definition)
{
    const size_t name = strcspn(definition, "=");
    if (gpuc_cl_is_plain_word(definition))
        gpuc_text_printf(&program->options, " -D%s", definition);
    else if (!program->is_binary)
        gpuc_text_printf(&program->code, "#define %.*s %s\n", (int)name, definition,
                         definition[name] ? definition + name + 1 : "1");
}

static void gpuc_cl_add_folder(gpuc_cl_program *program, const char *path)
{
    gpuc_cl_folder folder;
    if (gpuc_cl_is_plain_word(path)) {
        gpuc_text_printf(&program->options, " -I %s", path);
    } else if (gpuc_os_alias_folder(path,
                                    &folder.alias)) { /* a compiler, too, passes over a missing folder */
        folder.path = gpuc_copy_string(path);
        *GPUC_PUSH(gpuc_cl_folder, program->folders) = folder;
        gpuc_text_printf(&program->options, " -I %s", folder.alias.path);
    }
}

/* A compiler passes over a missing folder. */
static void gpuc_cl_add_given_folder(gpuc_cl_program *program, const char *path)
{
    gpuc_text absolute = GPUC_ZEROED;
    if (!program->builds_in_folder || gpuc_path_is_absolute(path))
        gpuc_cl_add_folder(program, path);
    else if (gpuc_os_real_path(path, &absolute))
        gpuc_cl_add_folder(program, absolute.data);
    gpuc_text_free(&absolute);
}

/* NVIDIA 580 keeps -w and -Werror in force for all later builds of the process, so it is never given them. */
static bool gpuc_cl_withhold_option(gpuc_cl_program *program, const char *word)
{
    if (program->context->device->runtime != GPUC_CL_NVIDIA || !gpuc_has_word("-w -Werror", word))
        return false;
    *(word[1] == 'w' ? &program->quiet : &program->strict) = true;
    return true;
}

static gpuc_status gpuc_cl_take_options(gpuc_cl_program *program, const gpuc_program_desc *desc,
                                        gpuc_log *log)
{
    gpuc_names words = GPUC_ZEROED;
    const bool closed = gpuc_split_options(desc->options, &words);
    if (!closed) log->print(log, "a quote is left open in the options: %s\n", desc->options);
    if (!program->is_binary && desc->folder) gpuc_cl_add_folder(program, desc->folder);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (gpuc_starts_with(word, "-cl-std=")) {
            free(program->user_standard);
            program->user_standard = gpuc_copy_string(word);
        } else if (gpuc_starts_with(word, "-I") && (word[2] || i + 1 < words.count)) {
            gpuc_cl_add_given_folder(program, word[2] ? word + 2 : words.items[++i]);
        } else if (gpuc_starts_with(word, "-D") && (word[2] || i + 1 < words.count)) {
            gpuc_cl_add_macro(program, word[2] ? word + 2 : words.items[++i]);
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
    *native = program->api->CreateProgramWithSource(context->native, 1, &text, &code->size, &error);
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

static bool gpuc_cl_enter_folder(const char *path, gpuc_log *log)
{
    const bool entered = gpuc_os_enter_folder(path);
    if (!entered) log->print(log, "cannot enter %s for a build: %s\n", path, strerror(errno));
    return entered;
}

/* Every driver tried looks for a header in the working folder before any -I, and no option stops it. */
static gpuc_status gpuc_cl_build_in_place(const gpuc_cl_program *program, void *native, bool with_names,
                                          int32_t *error, gpuc_log *log)
{
    gpuc_text home = GPUC_ZEROED;
    /* A working folder that has no path has been removed, and hides nothing. */
    const bool moves = program->builds_in_folder && gpuc_os_real_path(".", &home);
    bool sound = !moves || gpuc_cl_enter_folder(program->desc.folder, log);
    if (sound) *error = gpuc_cl_call_build(program, native, with_names);
    if (sound && moves) sound = gpuc_cl_enter_folder(home.data, log);
    gpuc_text_free(&home);
    return sound ? GPUC_OK : GPUC_BROKEN;
}

static gpuc_status gpuc_cl_compile_whole(const gpuc_cl_program *program, const gpuc_text *code,
                                         bool with_names, void **native, gpuc_text *refusal, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_make_program(program, code, native, log));
    int32_t error = GPUC_CL_SUCCESS;
    if (gpuc_cl_build_in_place(program, *native, with_names, &error, log))
        return gpuc_cl_worse(GPUC_BROKEN, gpuc_cl_drop_program(program->api, native, log));
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;

    gpuc_status status = GPUC_REJECTED;
    gpuc_text_truncate(refusal, 0);
    if (error == GPUC_CL_INVALID_BUILD_OPTIONS)
        gpuc_text_put(refusal, "clBuildProgram: CL_INVALID_BUILD_OPTIONS\n");
    if (error == GPUC_CL_BUILD_PROGRAM_FAILURE || error == GPUC_CL_INVALID_BUILD_OPTIONS)
        status = gpuc_cl_worse(status, gpuc_cl_read_build_log(program, *native, code->data, refusal, log));
    else
        status = gpuc_cl_check(error, "clBuildProgram", log);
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
    /* NVIDIA 580 cannot read back the names that it wrote for a kernel with no parameters. */
    if (status == GPUC_REJECTED && device->runtime == GPUC_CL_NVIDIA &&
        strstr(gpuc_text_string(refusal), "Parsing error near '}'"))
        status = gpuc_cl_compile_whole(program, &source, false, native, refusal, log);
    gpuc_text_free(&source);
    return status;
}

/* The -cl-std values to try in turn, up to a NULL. Plain 1.2 code can break under a later version, where
 * pointers are generic; and two runtimes have features under a later one only. */
static const char *const *gpuc_cl_standards(const gpuc_cl_program *program)
{
    static const char *const plain[] = {"", NULL};
    static const char *const from_2[] = {"-cl-std=CL2.0", "-cl-std=CL1.2", NULL};
    static const char *const from_3[] = {"-cl-std=CL3.0", "-cl-std=CL1.2", NULL};
    /* Oclgrind 21.10 builds CL2.0 and cannot run its generic pointers. It takes CL3.0 only with its features.
     */
    static const char *const oclgrind[] = {
        "",
        "-cl-std=CL3.0 -cl-ext=+__opencl_c_program_scope_global_variables,+__opencl_c_fp64,"
        "+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images",
        NULL};
    /* Under CL2.0, PoCL 3.1 has no generic pointers, and without this macro no vload for other pointers. */
    static const char *const old_pocl[] = {"", "-cl-std=CL2.0 -D__opencl_c_named_address_space_builtins=1",
                                           NULL};
    const gpuc_cl_device *device = program->context->device;
    if (program->is_binary) return plain;
    if (device->runtime == GPUC_CL_OCLGRIND) return oclgrind;
    if (device->runtime == GPUC_CL_OLD_POCL) return old_pocl;
    if (device->version >= 30) return from_3;
    return device->info.opencl_c_version >= 20 ? from_2 : plain;
}

static size_t gpuc_cl_count_errors(const gpuc_text *refusal)
{
    size_t count = 0;
    for (const char *at = gpuc_text_string(refusal); (at = strstr(at, "error:")) != NULL; at++)
        count++;
    return count;
}

/* A compiler that cannot write its cache, or lacks its headers, refuses everything in the same words. */
static gpuc_status gpuc_cl_prove_compiler(gpuc_cl_context *context, gpuc_log *log)
{
    if (context->compiler_works) return GPUC_OK;
    gpuc_cl_program trial = GPUC_ZEROED;
    trial.api = context->api;
    trial.context = context;
    trial.standard = "";
    /* It is built each time, but an unchanged driver may use its own cache: PoCL needs 0.4 s without. */
    gpuc_cache_ticket ticket;
    gpuc_text salt = GPUC_ZEROED, refusal = GPUC_ZEROED;
    const bool known = gpuc_cache_find(&ticket, "trial", NULL, &salt);
    if (!known) gpuc_text_put(&salt, gpuc_new_salt().option);
    trial.salt = gpuc_salt_of(salt.data);
    const gpuc_status status =
        gpuc_cl_compile(&trial, "", "__kernel void gpuc_nothing(void) {}\n", &trial.native, &refusal, log);
    if (status == GPUC_OK && !known) gpuc_cache_keep(&ticket, &salt);
    gpuc_text_free(&salt);
    gpuc_text_free(&refusal);
    if (status != GPUC_OK) {
        log->print(log, "the driver cannot build even an empty kernel\n");
        return GPUC_BROKEN;
    }
    context->compiler_works = true;
    return gpuc_cl_drop_program(trial.api, &trial.native, log);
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

/* If every version is refused, the one with the fewest errors is nearest to what the author meant. */
gpuc_status gpuc_cl_compile_user_code(gpuc_cl_program *program, gpuc_log *log)
{
    const char *const chosen[] = {program->user_standard, NULL};
    gpuc_text nearest = GPUC_ZEROED, refusal = GPUC_ZEROED;
    gpuc_status status = GPUC_REJECTED;
    for (const char *const *standard = chosen[0] ? chosen : gpuc_cl_standards(program);
         *standard && status == GPUC_REJECTED; standard++) {
        program->standard = *standard;
        status = gpuc_cl_compile(program, "", "", &program->native, &refusal, log);
        if (status == GPUC_OK && program->strict && !program->quiet)
            status = gpuc_cl_refuse_warnings(program, &refusal, log);
        const size_t errors = gpuc_cl_count_errors(&refusal);
        if (nearest.size > 0 && (errors == 0 || errors >= gpuc_cl_count_errors(&nearest))) continue;
        gpuc_text_truncate(&nearest, 0);
        gpuc_text_put(&nearest, gpuc_text_string(&refusal));
    }
    if (status == GPUC_REJECTED)
        log->print(log, "%s",
                   nearest.size > 0 ? nearest.data : "the driver refused the program and left no log\n");
    gpuc_text_free(&nearest);
    gpuc_text_free(&refusal);
    if (status != GPUC_REJECTED || program->is_binary) return status;
    return gpuc_cl_worse(status, gpuc_cl_prove_compiler(program->context, log));
}

gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_status status = gpuc_cl_release_variables(program, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &program->native, log));
    for (size_t i = 0; i < program->folders.count; i++) {
        gpuc_os_close_alias(&program->folders.items[i].alias);
        free(program->folders.items[i].path);
    }
    for (size_t i = 0; i < program->types.count; i++)
        free(program->types.items[i].name);
    free(program->folders.items);
    free(program->types.items);
    free(program->kernels.items);
    free(program->user_standard);
    free(program->kept_standard);
    gpuc_spirv_free(&program->spirv);
    gpuc_cu_free_image(&program->ptx);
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
    made->builds_in_folder = !made->is_binary && gpuc_includes_may_stray(desc);
    gpuc_status status = gpuc_cl_take_options(made, desc, log);
    gpuc_text_append(&made->code, desc->code, desc->size);
    if (status == GPUC_OK && desc->language == GPUC_SPIRV)
        status = gpuc_spirv_read(desc->code, desc->size, &made->spirv, log);
    if (status == GPUC_OK) status = gpuc_cl_recall_user_code(made, log);
    if (status == GPUC_OK) status = gpuc_cl_prepare_variables(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_program(made, log));
    *program = made;
    return GPUC_OK;
}
