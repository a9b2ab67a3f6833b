#include "src/device/helper_kernel.h"

#include <inttypes.h>
#include <string.h>

enum { GPUC_LEAST_OFFLOAD_BYTES = 16 << 20, GPUC_HELPER_GROUP = 256 };

bool gpuc_suits_helper_kernels(const gpuc_block *block, size_t bytes)
{
    const gpuc_session *session = block->context->session;
    if (block->kind == GPUC_BLOCK_SHARED || session->offload == GPUC_OFFLOAD_NEVER) return false;
    return session->offload == GPUC_OFFLOAD_ALWAYS ||
           (session->info.kind == GPUC_DEVICE_GPU && bytes >= GPUC_LEAST_OFFLOAD_BYTES);
}

static bool gpuc_end_helper_step(gpuc_helper_kernel *helper, gpuc_session *session, bool done)
{
    helper->refused |= session->status == GPUC_REJECTED;
    return gpuc_ignore_refusal(session, done);
}

bool gpuc_start_helper_kernel(gpuc_helper_kernel *helper, gpuc_context *context, const char *name,
                              const char *source, const char *options)
{
    const gpuc_code code = {name, GPUC_OPENCL_C, source, strlen(source), ""};
    const uint32_t needed = GPUC_INT64 | GPUC_FP64;
    memset(helper, 0, sizeof *helper);
    if (context->session->status != GPUC_OK) return false;
    gpuc_text quietly = gpuc_new_text("-w %s", options);
    gpuc_program *program = gpuc_get_program(context, &code, quietly.data);
    gpuc_text_free(&quietly);
    helper->kernel = program && program->status == GPUC_OK ? gpuc_get_kernel(program, name) : NULL;
    helper->refused = program && program->status == GPUC_REJECTED &&
                      (gpuc_device_features(context->session)->capabilities & needed) == needed;
    return gpuc_end_helper_step(helper, context->session, helper->kernel != NULL);
}

void gpuc_add_helper_argument(gpuc_helper_kernel *helper, void *handle, const void *value, size_t size)
{
    const gpuc_launch_argument argument = {value ? GPUC_PASS_VALUE : GPUC_PASS_MEMORY, handle, value, size};
    helper->arguments[helper->count++] = argument;
}

bool gpuc_run_helper_kernel(gpuc_helper_kernel *helper, uint64_t groups)
{
    gpuc_context *context = helper->kernel->program->context;
    const uint64_t most = helper->kernel->info.max_group_items,
                   items = most && most < GPUC_HELPER_GROUP ? most : (uint64_t)GPUC_HELPER_GROUP;
    gpuc_launch_desc desc = {1, {groups * items, 1, 1}, {items, 1, 1}, {0, 0, 0}, NULL, 0, false, {0, 0, 0}};
    desc.arguments = helper->arguments;
    desc.argument_count = helper->count;
    if (!gpuc_begin_call(context, "launch gpucheck's %s in %" PRIu64 " groups", helper->kernel->name, groups))
        return false;
    void *queue = helper->queue ? helper->queue->handle : gpuc_transfer_queue(context);
    const bool queued = GPUC_CALL_OR_SKIP(context, launch, queue, helper->kernel->handle, &desc);
    return gpuc_end_helper_step(helper, context->session, queued);
}

bool gpuc_store_word(gpuc_block *block, size_t offset, size_t bytes, uint64_t word)
{
    gpuc_staging *staging = gpuc_acquire_staging(block->context, bytes);
    if (staging) memcpy(staging->data, &word, bytes);
    return staging && gpuc_queue_upload(staging, block, offset);
}

bool gpuc_fetch_words(gpuc_staging *const *ordered, uint64_t *words, size_t count)
{
    bool fetched = true;
    for (size_t i = 0; i < count; i++) {
        fetched = fetched && ordered[i] && gpuc_finish_download(ordered[i]);
        words[i] = 0;
        if (fetched) memcpy(&words[i], ordered[i]->data, ordered[i]->bytes);
        gpuc_release_staging(ordered[i]);
    }
    return fetched;
}
