#include "src/device/program.h"
#include "src/compile/headers.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b)
{
    return a->size == b->size && a->language == b->language && strcmp(a->name, b->name) == 0 &&
           strcmp(a->folder, b->folder) == 0 && memcmp(a->code, b->code, a->size) == 0;
}

/* Source text gets a first line that names it, so that the compiler's messages do too. */
static gpuc_status gpuc_build(gpuc_context *context, const char *name, gpuc_program_desc desc, void **handle)
{
    gpuc_text text = GPUC_ZEROED;
    if ((desc.language == GPUC_OPENCL_C || desc.language == GPUC_CUDA_CPP) && !context->session->verbatim) {
        gpuc_text_put(&text, "#line 1 \"");
        for (const char *letter = name; *letter; letter++)
            gpuc_text_append(&text, strchr("\"\\\r\n", *letter) ? "_" : letter, 1);
        gpuc_text_put(&text, "\"\n");
    }
    gpuc_text_append(&text, desc.code, desc.size);
    desc.code = text.data;
    desc.size = text.size;
    const gpuc_status status = GPUC_CALL_SLOT(context, build, context->handle, &desc, handle);
    if (status != GPUC_OK) *handle = NULL;
    gpuc_text_free(&text);
    return status;
}

/* Undoes what an earlier test did to the program. */
static bool gpuc_reset_program(gpuc_program *program)
{
    gpuc_context *context = program->context;
    if (program->test_number == context->session->test_number || !program->handle) return true;
    program->twin.program = NULL;
    gpuc_text_truncate(&program->notes, 0);
    gpuc_text_put(&program->notes, program->log);
    for (size_t i = 0; i < program->kernels.count; i++) {
        gpuc_built_kernel *kernel = program->kernels.items[i];
        kernel->held_launches = 0;
        if (kernel->has_preference && !gpuc_set_cache_preference(kernel, GPUC_PREFER_NONE)) return false;
    }
    return gpuc_begin_call(context, "reset program %s", program->code.name) &&
           GPUC_CALL_OR_FAIL(context, reset_program, gpuc_transfer_queue(context), program->handle);
}

static gpuc_program *gpuc_add_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    gpuc_program *program = GPUC_NEW(gpuc_program, 1);
    const gpuc_code copy = {gpuc_copy_string(code->name), code->language,
                            gpuc_copy_bytes(code->code, code->size), code->size,
                            gpuc_copy_string(code->folder)};
    program->context = context;
    program->code = copy;
    program->options = gpuc_copy_string(options);
    program->test_number = context->session->test_number;
    return *GPUC_PUSH(gpuc_program *, context->programs) = program;
}

gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    gpuc_session *session = context->session;
    const gpuc_program_desc desc = {code->language, code->code, code->size, options,
                                    *code->folder ? code->folder : NULL};
    const gpuc_digest headers = gpuc_digest_headers(&desc);
    for (size_t i = context->programs.count; i-- > 0;) {
        gpuc_program *program = context->programs.items[i];
        if (strcmp(program->options, options) != 0 || !gpuc_digest_equal(program->headers, headers) ||
            !gpuc_same_code(&program->code, code))
            continue;
        if (!gpuc_reset_program(program)) return NULL;
        program->test_number = session->test_number;
        GPUC_REMOVE(gpuc_program *, context->programs, i, 1);
        return *GPUC_PUSH(gpuc_program *, context->programs) = program;
    }

    if (!gpuc_begin_call(context, "build %s with \"%s\"", code->name, options)) return NULL;
    gpuc_program *program = gpuc_add_program(context, code, options);
    program->headers = headers;
    program->status = gpuc_build(context, code->name, desc, &program->handle);
    program->log = gpuc_copy_string(gpuc_text_string(&session->log.text));
    if (gpuc_record_status(session, program->status)) gpuc_text_put(&program->notes, program->log);
    if (session->broken) return NULL;
    gpuc_clear_status(session);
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

bool gpuc_copy_global(gpuc_program *program, const char *name, gpuc_direction direction, gpuc_region region)
{
    gpuc_context *context = program->context;
    program->twin.possible = 0; /* it would have its own copy of the variable */
    program->twin.is_examined = true;
    if (!gpuc_begin_call(context, "copy %s %s", direction == GPUC_TO_REGION ? "from" : "to", name))
        return false;
    const gpuc_status status = GPUC_CALL_SLOT(context, copy_global, gpuc_transfer_queue(context),
                                              program->handle, name, direction, region);
    if (status == GPUC_OK) gpuc_text_put(&program->notes, gpuc_text_string(&context->session->log.text));
    return gpuc_record_status(context->session, status);
}

static void gpuc_destroy_program(gpuc_program *program)
{
    for (size_t i = 0; i < program->kernels.count; i++) {
        gpuc_release(program->context, GPUC_HANDLE_KERNEL, program->kernels.items[i]->handle);
        free(program->kernels.items[i]->name);
        free(program->kernels.items[i]);
    }
    gpuc_release(program->context, GPUC_HANDLE_PROGRAM, program->handle);
    gpuc_text_free(&program->notes);
    gpuc_text_free(&program->twin.text);
    gpuc_text_free(&program->twin.code);
    free((void *)(uintptr_t)program->code.name);
    free((void *)(uintptr_t)program->code.code);
    free((void *)(uintptr_t)program->code.folder);
    free(program->options);
    free(program->kernels.items);
    free(program->log);
    free(program);
}

void gpuc_trim_programs(gpuc_context *context, size_t kept)
{
    const size_t count = context->programs.count;
    context->programs.count = 0;
    for (size_t i = 0; i < count; i++) {
        gpuc_program *program = context->programs.items[i];
        if (count - i <= kept && !program->given_out && !context->session->verbatim)
            context->programs.items[context->programs.count++] = program;
        else
            gpuc_destroy_program(program);
    }
}

gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name)
{
    for (size_t i = program->kernels.count; i-- > 0;)
        if (strcmp(program->kernels.items[i]->name, name) == 0) return program->kernels.items[i];
    gpuc_built_kernel *kernel = GPUC_NEW(gpuc_built_kernel, 1);
    if (!gpuc_begin_call(program->context, "create kernel %s", name) ||
        !GPUC_CALL_OR_SKIP(program->context, create_kernel, program->handle, name, &kernel->handle,
                           &kernel->info)) {
        free(kernel);
        return NULL;
    }
    kernel->program = program;
    kernel->name = gpuc_copy_string(name);
    return *GPUC_PUSH(gpuc_built_kernel *, program->kernels) = kernel;
}

gpuc_built_kernel *gpuc_add_native_kernel(gpuc_context *context, void *native)
{
    gpuc_session *session = context->session;
    gpuc_adopted_kernel adopted = GPUC_ZEROED;
    gpuc_kernel_info info = GPUC_ZEROED;
    if (!gpuc_begin_call(context, "adopt kernel %p", native) ||
        !gpuc_require_slot(session, GPUC_HAS_LATER_SLOT(session, adopt_kernel), "adopt a kernel") ||
        !GPUC_CALL_OR_SKIP(context, adopt_kernel, context->handle, native, &adopted, &info))
        return NULL;
    const gpuc_code none = {adopted.name ? adopted.name : "the adopted kernel", adopted.language, "", 0, ""};
    gpuc_program *program = gpuc_add_program(context, &none, "");
    program->handle = adopted.program;
    program->given_out = true;
    gpuc_built_kernel *kernel = GPUC_NEW(gpuc_built_kernel, 1);
    kernel->program = program;
    kernel->name = gpuc_copy_string(none.name);
    kernel->handle = adopted.kernel;
    kernel->info = info;
    return *GPUC_PUSH(gpuc_built_kernel *, program->kernels) = kernel;
}

bool gpuc_find_pointees(const gpuc_built_kernel *kernel)
{
    gpuc_context *context = kernel->program->context;
    return !GPUC_HAS_LATER_SLOT(context->session, find_pointees) ||
           GPUC_CALL_OR_FAIL(context, find_pointees, kernel->handle);
}

bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_context *context = kernel->program->context;
    if (!gpuc_begin_call(context, "set cache preference %d on %s", (int)preference, kernel->name) ||
        !GPUC_CALL_OR_SKIP(context, set_cache_preference, kernel->handle, preference))
        return false;
    kernel->has_preference = preference != GPUC_PREFER_NONE;
    return true;
}
