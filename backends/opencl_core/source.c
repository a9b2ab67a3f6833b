#include "backends/opencl_core/source.h"

#include "src/compile/options.h"
#include "src/compile/standards.h"

#include <stdlib.h>
#include <string.h>

/* Each driver reads quotes in its own way, and rusticl 22.3 crashes on a quoted space. */
static bool gpuc_cl_is_plain_word(const char *word)
{
    return !strpbrk(word, " \t\"'\\");
}

/* A missing folder gets no alias, and a compiler would pass over it too. */
static void gpuc_cl_add_folder(gpuc_cl_source *source, const char *path)
{
    gpuc_aliased_path folder;
    if (gpuc_cl_is_plain_word(path)) {
        gpuc_text_printf(&source->options, " -I %s", path);
    } else if (gpuc_os_alias_folder(path, &folder.alias)) {
        folder.path = gpuc_copy_string(path);
        *GPUC_PUSH(gpuc_aliased_path, source->folders) = folder;
        gpuc_text_printf(&source->options, " -I %s", folder.alias.path);
    }
}

static void gpuc_cl_take_option(gpuc_cl_source *source, const char *word)
{
    if (gpuc_starts_with(word, "-cl-std=")) {
        source->user_standard = word;
    } else if (gpuc_value_after(word, "-I")) {
        gpuc_cl_add_folder(source, word + 2);
    } else if (gpuc_value_after(word, "-D") && !gpuc_cl_is_plain_word(word)) {
        if (!source->is_binary) gpuc_put_macro_line(&source->code, word);
    } else if (source->device->runtime.quirks & GPUC_CL_STICKY_WARNINGS &&
               gpuc_has_word("-w -Werror", word)) {
        if (word[1] == 'W')
            gpuc_work_around("did the work of -Werror, since the driver keeps it for later builds");
        source->refuses_warnings = !gpuc_is_listed(&source->strings, "-w");
    } else {
        gpuc_text_printf(&source->options, " %s", word);
    }
}

gpuc_status gpuc_cl_open_source(gpuc_cl_source *source, gpuc_cl_device *device, void *context,
                                const gpuc_program_desc *desc, gpuc_log *log)
{
    source->device = device;
    source->context = context;
    source->is_binary = desc->language != GPUC_OPENCL_C;
    source->standard = "";
    source->salt = gpuc_new_salt();
    GPUC_CL_TRY(gpuc_parse_options(desc->options, &source->strings, log));
    if (gpuc_is_verbatim()) {
        source->user_standard = gpuc_last_option(&source->strings, "-cl-std=");
        gpuc_text_put(&source->options, desc->options);
    } else {
        if (!source->is_binary && desc->folder) gpuc_cl_add_folder(source, desc->folder);
        for (size_t i = 0; i < source->strings.count; i++)
            gpuc_cl_take_option(source, source->strings.items[i]);
    }
    gpuc_text_append(&source->code, desc->code, desc->size);

    source->desc = *desc;
    source->desc.code = *GPUC_PUSH(char *, source->strings) = gpuc_copy_bytes(desc->code, desc->size);
    source->desc.options = gpuc_add_word(&source->strings, desc->options);
    if (desc->folder) source->desc.folder = gpuc_add_word(&source->strings, desc->folder);
    if (!gpuc_pin_headers(desc, &source->code, &source->options, &source->headers, log)) return GPUC_BROKEN;
    if (source->headers.count)
        gpuc_work_around("gave the driver copies of headers, since it looks in the working folder first");
    return GPUC_OK;
}

static void gpuc_cl_close_aliases(gpuc_aliases *aliases)
{
    for (size_t i = 0; i < aliases->count; i++) {
        gpuc_os_close_alias(&aliases->items[i].alias);
        free(aliases->items[i].path);
    }
    free(aliases->items);
}

gpuc_status gpuc_cl_close_source(gpuc_cl_source *source, gpuc_status so_far, gpuc_log *log)
{
    const gpuc_status status = gpuc_cl_drop_program(source->device, &source->native, so_far, log);
    gpuc_cl_close_aliases(&source->folders);
    gpuc_cl_close_aliases(&source->headers);
    free(source->constants.items);
    gpuc_text_free(&source->code);
    gpuc_text_free(&source->options);
    gpuc_names_free(&source->strings);
    return status;
}

gpuc_status gpuc_cl_export(const gpuc_cl_device *device, void *native, gpuc_text *binary, gpuc_log *log)
{
    gpuc_cl_query query = {device, GPUC_CL_OF_PROGRAM, native, 0, GPUC_OK, log};
    const size_t size = gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BINARY_SIZES);
    char *bytes = GPUC_NEW(char, size + 1);
    if (size) gpuc_cl_ask_into(&query, GPUC_CL_PROGRAM_BINARIES, &bytes, sizeof bytes);
    gpuc_text_append(binary, bytes, size);
    free(bytes);
    return query.status;
}

static gpuc_status gpuc_cl_specialize(const gpuc_cl_source *source, void **native, gpuc_log *log)
{
    for (size_t i = 0; i < source->constants.count; i++) {
        const gpuc_spec_constant *constant = &source->constants.items[i];
        const int32_t error = GPUC_CL_TRAILED(source->device, SetProgramSpecializationConstant, *native,
                                              constant->id, constant->size, &constant->bits);
        if (error == GPUC_CL_SUCCESS) continue;
        log->print(log, "specialization constant %u: ", (unsigned)constant->id);
        return gpuc_cl_drop_program(source->device, native,
                                    gpuc_cl_check_request(error, "clSetProgramSpecializationConstant", log),
                                    log);
    }
    return GPUC_OK;
}

static gpuc_status gpuc_cl_make_program(const gpuc_cl_source *source, const gpuc_text *code, void **native,
                                        gpuc_log *log)
{
    gpuc_cl_device *device = source->device;
    const char *text = code->data;
    const unsigned char *bytes = (const unsigned char *)text;
    if (source->desc.language == GPUC_OPENCL_BINARY)
        return GPUC_CL_CREATE(device, log, *native, CreateProgramWithBinary, source->context, 1, &device->id,
                              &code->size, &bytes, NULL);
    if (source->is_binary) {
        GPUC_CL_TRY(
            GPUC_CL_CREATE(device, log, *native, CreateProgramWithIL, source->context, text, code->size));
        return gpuc_cl_specialize(source, native, log);
    }
    return GPUC_CL_CREATE(device, log, *native, CreateProgramWithSource, source->context, 1, &text,
                          &code->size)
               ? GPUC_BROKEN
               : GPUC_OK;
}

int32_t gpuc_cl_call_build(const gpuc_cl_source *source, void *native, bool with_names)
{
    gpuc_text options = GPUC_ZEROED;
    if (!gpuc_is_verbatim())
        gpuc_text_printf(&options, "%s %s%s", source->salt.option, source->standard,
                         with_names ? " -cl-kernel-arg-info" : "");
    gpuc_text_put(&options, gpuc_text_string(&source->options));
    const int32_t error = GPUC_CL_TRAILED(source->device, BuildProgram, native, 1, &source->device->id,
                                          gpuc_text_string(&options), NULL, NULL);
    gpuc_text_free(&options);
    return error;
}

/* AMD's driver gives the third for a bad option, and Intel's GPU driver the fourth for a missing function. */
static bool gpuc_cl_is_refusal(int32_t error)
{
    return error == GPUC_CL_BUILD_PROGRAM_FAILURE || error == GPUC_CL_INVALID_BUILD_OPTIONS ||
           error == GPUC_CL_INVALID_COMPILER_OPTIONS || error == GPUC_CL_INVALID_BINARY ||
           error == GPUC_CL_INVALID_LINKER_OPTIONS || error == GPUC_CL_COMPILE_PROGRAM_FAILURE ||
           error == GPUC_CL_LINK_PROGRAM_FAILURE;
}

/* Oclgrind numbers a line as #line says, but quotes it by counting line feeds. So the lines up to the first
 * #line are made to end in carriage returns, which only the compiler counts. */
static gpuc_text gpuc_cl_quotable_copy(const char *code)
{
    const char *line = strstr(code, "#line 1 \""), *body = line ? strchr(line, '\n') + 1 : code;
    /* The space keeps the last carriage return from pairing with a line feed. */
    gpuc_text copy = gpuc_new_text("%.*s%s%s", (int)(body - code), code, *body == '\n' ? " " : "", body);
    for (ptrdiff_t i = 0; i < body - code; i++)
        if (code[i] == '\n') copy.data[i] = '\r';
    return copy;
}

static gpuc_status gpuc_cl_compile_whole(const gpuc_cl_source *source, const gpuc_text *code, bool with_names,
                                         void **native, gpuc_text *refusal, gpuc_log *log)
{
    gpuc_text quotable = GPUC_ZEROED;
    if (!source->is_binary && source->device->runtime.quirks & GPUC_CL_SIMULATES && !gpuc_is_verbatim())
        quotable = gpuc_cl_quotable_copy(code->data);
    gpuc_status status = gpuc_cl_make_program(source, quotable.data ? &quotable : code, native, log);
    gpuc_text_free(&quotable);
    GPUC_CL_TRY(status);
    const int32_t error = gpuc_cl_call_build(source, *native, with_names);
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;
    if (!gpuc_cl_is_refusal(error))
        return gpuc_cl_drop_program(source->device, native, gpuc_cl_check(error, "clBuildProgram", log), log);

    gpuc_text_truncate(refusal, 0);
    status = gpuc_cl_read_build_log(source, *native, code->data, refusal, log);
    gpuc_text_printf(refusal, "%sclBuildProgram: %s\n",
                     refusal->size && !gpuc_ends_with(refusal->data, "\n") ? "\n" : "",
                     gpuc_cl_error_name(NULL, error));
    return gpuc_cl_drop_program(source->device, native, gpuc_cl_worse(status, GPUC_REJECTED), log);
}

gpuc_status gpuc_cl_compile(const gpuc_cl_source *source, const char *prefix, const char *suffix,
                            void **native, gpuc_text *refusal, gpuc_log *log)
{
    if (source->is_binary || gpuc_is_verbatim())
        return gpuc_cl_compile_whole(source, &source->code, false, native, refusal, log);
    const gpuc_cl_device *device = source->device;
    /* The blank line keeps a final backslash from joining the suffix on. The salt is repeated in a comment,
     * for a driver whose cache goes by the text alone. */
    gpuc_text code = gpuc_new_text("%s%s%s%s\n\n// %s\n", prefix, gpuc_text_string(&source->code),
                                   *suffix ? "\n\n" : "", suffix, source->salt.option);
    gpuc_status status = gpuc_cl_compile_whole(source, &code, device->version >= 12, native, refusal, log);
    if (status == GPUC_REJECTED && device->runtime.quirks & GPUC_CL_UNREADABLE_NAMES &&
        strstr(gpuc_text_string(refusal), "Parsing error near '}'") &&
        gpuc_work_around("built a program without -cl-kernel-arg-info, which the driver fails on"))
        status = gpuc_cl_compile_whole(source, &code, false, native, refusal, log);
    gpuc_text_free(&code);
    return status;
}

gpuc_status gpuc_cl_build_as(gpuc_cl_source *source, const char *standard, gpuc_log *log)
{
    gpuc_text refusal = GPUC_ZEROED;
    source->standard = source->user_standard ? source->user_standard : standard;
    gpuc_status status = gpuc_cl_compile(source, "", "", &source->native, &refusal, log);
    if (status == GPUC_OK && source->refuses_warnings) {
        gpuc_text_truncate(&refusal, 0);
        status = gpuc_cl_read_build_log(source, source->native, source->code.data, &refusal, log);
        if (status == GPUC_OK && strstr(gpuc_text_string(&refusal), ": warning: "))
            status = gpuc_cl_drop_program(source->device, &source->native, GPUC_REJECTED, log);
        gpuc_text_put(&refusal, "-Werror makes each warning an error\n");
    }
    if (status == GPUC_REJECTED) log->print(log, "%s", gpuc_text_string(&refusal));
    if (gpuc_is_verbatim() && source->desc.folder && strstr(gpuc_text_string(&refusal), "' file not found"))
        log->print(log, "--verbatim adds no option: for a header beside the source, write -I %s\n",
                   source->desc.folder);
    gpuc_text_free(&refusal);
    return status;
}

gpuc_status gpuc_cl_build_trial(const gpuc_cl_source *source, const char *standard,
                                const gpuc_program_desc *trial, gpuc_log *log)
{
    gpuc_cl_device *device = source->device;
    const bool is_usual = trial->language == GPUC_OPENCL_C && strcmp(standard, device->first_standard) == 0;
    if (is_usual && device->compiler_works) return GPUC_OK;
    gpuc_cl_source tried = GPUC_ZEROED;
    gpuc_status status = gpuc_cl_open_source(&tried, device, source->context, trial, log);
    /* Only the salt is cached. With it, an unchanged driver can answer from its own cache, which saves up to
     * 0.4 seconds. */
    gpuc_cache_entry entry;
    const bool is_known = gpuc_cache_lookup(&entry, &device->cache, NULL, "trial");
    if (!is_known) gpuc_text_append(&entry.code, &tried.salt, sizeof tried.salt);
    memcpy(&tried.salt, entry.code.data, sizeof tried.salt);
    if (status == GPUC_OK) status = gpuc_cl_build_as(&tried, standard, log);
    if (status == GPUC_OK && !is_known) gpuc_cache_save(&entry);
    gpuc_cache_close(&entry, NULL, NULL);
    device->compiler_works |= is_usual && status == GPUC_OK;
    return gpuc_cl_close_source(&tried, status, log);
}

/* For gpuc_compiler. `self` points to a pointer, since the source is changed. */
static gpuc_status gpuc_cl_try_standard(const void *self, const char *standard, const gpuc_program_desc *desc,
                                        gpuc_text *code GPUC_IMPL_MAYBE_UNUSED, gpuc_log *log)
{
    gpuc_cl_source *source = *(gpuc_cl_source *const *)self;
    return desc == &source->desc ? gpuc_cl_build_as(source, standard, log)
                                 : gpuc_cl_build_trial(source, standard, desc, log);
}

gpuc_status gpuc_cl_build_text(gpuc_cl_source *source, gpuc_log *log)
{
    const gpuc_cl_device *device = source->device;
    gpuc_compiler compiler = {gpuc_cl_try_standard, &source, device->first_standard, device->second_standard};
    /* The trial program is built under the user's version too, unless the device may lack that version. */
    const char *own = gpuc_is_verbatim() ? "" : source->user_standard;
    if (own) {
        const bool is_claimed = strcmp(own, compiler.first) == 0 ||
                                (device->info.opencl_c_version >= 12 && strcmp(own, "-cl-std=CL1.2") == 0);
        compiler.first = is_claimed ? own : "";
        compiler.second = NULL;
    }
    const gpuc_status status = gpuc_build_opencl_c(&compiler, &source->desc, NULL, log);
    return status == GPUC_ABSENT ? GPUC_BROKEN : status;
}
