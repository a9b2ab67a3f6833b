#include "src/device/program.h"
#include "src/compile/headers.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b)
{
    return a->size == b->size && a->language == b->language && strcmp(a->name, b->name) == 0 &&
           strcmp(a->folder, b->folder) == 0 && memcmp(a->code, b->code, a->size) == 0;
}

static void gpuc_keep_code(gpuc_program *program, const gpuc_code *code, const char *options)
{
    gpuc_text *strings = &program->strings;
    gpuc_text_printf(strings, "%s%c%s%c%s%c", code->name, 0, code->folder, 0, options, 0);
    gpuc_text_append(strings, code->code, code->size);
    program->code = *code;
    program->code.name = strings->data;
    program->code.folder = program->code.name + strlen(code->name) + 1;
    program->options = program->code.folder + strlen(code->folder) + 1;
    program->code.code = program->options + strlen(options) + 1;
}

void gpuc_note_program(gpuc_program *program)
{
    gpuc_text_put(&program->notes, gpuc_text_string(&program->context->session->log.text));
}

static gpuc_status gpuc_build(gpuc_program *program)
{
    gpuc_session *session = program->context->session;
    const gpuc_code *code = &program->code;
    gpuc_text text = GPUC_ZEROED;
    if (code->language == GPUC_OPENCL_C || code->language == GPUC_CUDA_CPP) {
        gpuc_text_put(&text, "#line 1 \"");
        for (const char *letter = code->name; *letter; letter++)
            gpuc_text_append(&text, strchr("\"\\\r\n", *letter) ? "_" : letter, 1);
        gpuc_text_put(&text, "\"\n");
    }
    gpuc_text_append(&text, code->code, code->size);
    const gpuc_program_desc desc = {code->language, text.data, text.size, program->options,
                                    *code->folder ? code->folder : NULL};
    void *handle = NULL;
    const gpuc_status status =
        session->backend->build(program->context->handle, &desc, &handle, &session->log.log);
    if (status == GPUC_OK) program->handle = handle;
    gpuc_text_free(&text);
    return status;
}

static gpuc_program *gpuc_new_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "build %s with \"%s\"", code->name, options)) return NULL;
    gpuc_program *program = GPUC_NEW(gpuc_program, 1);
    *GPUC_PUSH(gpuc_program *, context->programs) = program;
    program->context = context;
    program->test_number = session->test_number;
    gpuc_keep_code(program, code, options);
    program->status = gpuc_build(program);
    program->log = gpuc_copy_string(gpuc_text_string(&session->log.text));
    if (program->status == GPUC_OK) gpuc_note_program(program);
    gpuc_may(session, program->status);
    if (session->broken) return NULL;
    gpuc_clear_status(session);
    return program;
}

static bool gpuc_reset_program(gpuc_program *program)
{
    gpuc_context *context = program->context;
    gpuc_session *session = context->session;
    if (program->test_number == session->test_number || !program->handle) return true;
    gpuc_text_truncate(&program->notes, 0);
    if (*program->log) gpuc_text_put(&program->notes, program->log);
    for (size_t i = 0; i < program->kernels.count; i++) {
        gpuc_built_kernel *kernel = program->kernels.items[i];
        if (kernel->has_preference && !gpuc_set_cache_preference(kernel, GPUC_PREFER_NONE)) return false;
    }
    if (!gpuc_about_to(context, "reset program %s", program->code.name)) return false;
    return gpuc_must(session, session->backend->reset_program(gpuc_transfer_queue(context), program->handle,
                                                              &session->log.log));
}

gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    const gpuc_program_desc desc = {code->language, code->code, code->size, options,
                                    *code->folder ? code->folder : NULL};
    const gpuc_digest headers = gpuc_digest_headers(&desc);
    for (size_t i = context->programs.count; i-- > 0;) {
        gpuc_program *program = context->programs.items[i];
        if (strcmp(program->options, options) != 0 || !gpuc_digest_equal(program->headers, headers) ||
            !gpuc_same_code(&program->code, code))
            continue;
        if (!gpuc_reset_program(program)) return NULL;
        program->test_number = context->session->test_number;
        GPUC_REMOVE(gpuc_program *, context->programs, i, 1);
        *GPUC_PUSH(gpuc_program *, context->programs) = program;
        return program;
    }
    gpuc_program *program = gpuc_new_program(context, code, options);
    if (program) program->headers = headers;
    return program;
}

gpuc_program *gpuc_program_in_use(gpuc_context *context, const gpuc_code *code)
{
    for (size_t i = context->programs.count; i-- > 0;) {
        gpuc_program *program = context->programs.items[i];
        if (program->test_number != context->session->test_number) break;
        if (program->handle && gpuc_same_code(&program->code, code)) return program;
    }
    return NULL;
}

gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name)
{
    gpuc_session *session = program->context->session;
    for (size_t i = program->kernels.count; i-- > 0;)
        if (strcmp(program->kernels.items[i]->name, name) == 0) return program->kernels.items[i];
    gpuc_built_kernel made = GPUC_ZEROED;
    if (!gpuc_about_to(program->context, "create kernel %s", name) ||
        !gpuc_may(session, session->backend->create_kernel(program->handle, name, &made.handle, &made.info,
                                                           &session->log.log)))
        return NULL;
    gpuc_built_kernel *kernel = GPUC_NEW(gpuc_built_kernel, 1);
    *kernel = made;
    kernel->program = program;
    kernel->name = gpuc_copy_string(name);
    *GPUC_PUSH(gpuc_built_kernel *, program->kernels) = kernel;
    return kernel;
}

bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_session *session = kernel->program->context->session;
    if (!gpuc_about_to(kernel->program->context, "set cache preference %d on %s", (int)preference,
                       kernel->name) ||
        !gpuc_may(session,
                  session->backend->set_cache_preference(kernel->handle, preference, &session->log.log)))
        return false;
    kernel->has_preference = preference != GPUC_PREFER_NONE;
    return true;
}

bool gpuc_copy_global(gpuc_program *program, const char *name, gpuc_direction direction, gpuc_region region)
{
    gpuc_context *context = program->context;
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "copy %s %s", direction == GPUC_TO_REGION ? "from" : "to", name))
        return false;
    const gpuc_status status = session->backend->copy_global(gpuc_transfer_queue(context), program->handle,
                                                             name, direction, region, &session->log.log);
    if (status == GPUC_OK) gpuc_note_program(program);
    return gpuc_may(session, status);
}

void gpuc_trim_programs(gpuc_context *context, size_t kept)
{
    const size_t count = context->programs.count;
    context->programs.count = 0;
    for (size_t i = 0; i < count; i++) {
        gpuc_program *program = context->programs.items[i];
        if (count - i <= kept && !program->given_out) {
            context->programs.items[context->programs.count++] = program;
            continue;
        }
        for (size_t k = 0; k < program->kernels.count; k++) {
            gpuc_release(context, GPUC_HANDLE_KERNEL, program->kernels.items[k]->handle);
            free(program->kernels.items[k]->name);
            free(program->kernels.items[k]);
        }
        gpuc_release(context, GPUC_HANDLE_PROGRAM, program->handle);
        gpuc_text_free(&program->strings);
        gpuc_text_free(&program->notes);
        free(program->kernels.items);
        free(program->log);
        free(program);
    }
}
