#include "src/device/errand.h"
#include "src/device/parcel.h"

#include <inttypes.h>
#include <string.h>

enum { GPUC_LEAST_ERRAND_BYTES = 16 << 20, GPUC_ERRAND_GROUP = 256 };

bool gpuc_suits_errands(const gpuc_block *block, size_t bytes)
{
    const gpuc_session *session = block->context->session;
    if (block->shared || session->offload == GPUC_OFFLOAD_NEVER) return false;
    return session->offload == GPUC_OFFLOAD_ALWAYS ||
           (session->info.kind == GPUC_DEVICE_GPU && bytes >= GPUC_LEAST_ERRAND_BYTES);
}

static bool gpuc_errand_went(gpuc_errand *errand, gpuc_session *session, bool done)
{
    errand->refused |= session->status == GPUC_REJECTED;
    return gpuc_unless_refused(session, done);
}

bool gpuc_start_errand(gpuc_errand *errand, gpuc_context *context, const char *name, const char *source,
                       const char *options)
{
    const gpuc_code code = {name, GPUC_OPENCL_C, source, strlen(source), ""};
    const uint32_t needed = GPUC_INT64 | GPUC_FP64;
    memset(errand, 0, sizeof *errand);
    if (context->session->status != GPUC_OK) return false;
    gpuc_text quietly = GPUC_ZEROED;
    gpuc_text_printf(&quietly, "-w %s", options);
    gpuc_program *program = gpuc_get_program(context, &code, quietly.data);
    gpuc_text_free(&quietly);
    errand->kernel = program && program->status == GPUC_OK ? gpuc_get_kernel(program, name) : NULL;
    errand->refused = program && program->status == GPUC_REJECTED &&
                      (gpuc_device_features(context->session)->capabilities & needed) == needed;
    return gpuc_errand_went(errand, context->session, errand->kernel != NULL);
}

void gpuc_errand_argument(gpuc_errand *errand, void *handle, const void *value, size_t size)
{
    const gpuc_launch_argument argument = {value ? GPUC_PASS_VALUE : GPUC_PASS_MEMORY, handle, value, size};
    errand->arguments[errand->count++] = argument;
}

bool gpuc_run_errand(gpuc_errand *errand, uint64_t groups)
{
    gpuc_context *context = errand->kernel->program->context;
    gpuc_session *session = context->session;
    const uint64_t most = errand->kernel->info.max_group_items,
                   items = most && most < GPUC_ERRAND_GROUP ? most : (uint64_t)GPUC_ERRAND_GROUP;
    const gpuc_launch_desc desc = {1,         {groups * items, 1, 1}, {items, 1, 1},
                                   {0, 0, 0}, errand->arguments,      errand->count};
    return gpuc_about_to(context, "launch gpucheck's %s in %" PRIu64 " groups", errand->kernel->name,
                         groups) &&
           gpuc_errand_went(
               errand, session,
               gpuc_may(session, session->backend->launch(gpuc_transfer_queue(context),
                                                          errand->kernel->handle, &desc, &session->log.log)));
}

bool gpuc_store_word(gpuc_block *block, size_t offset, size_t bytes, uint64_t word)
{
    gpuc_parcel *parcel = gpuc_take_parcel(block->context, bytes);
    if (parcel) memcpy(parcel->data, &word, bytes);
    return parcel && gpuc_send_parcel(parcel, block, offset);
}

bool gpuc_fetch_words(gpuc_parcel *const *ordered, uint64_t *words, size_t count)
{
    bool fetched = true;
    for (size_t i = 0; i < count; i++) {
        fetched = fetched && ordered[i] && gpuc_receive_parcel(ordered[i]);
        words[i] = 0;
        if (fetched) memcpy(&words[i], ordered[i]->data, ordered[i]->bytes);
        gpuc_return_parcel(ordered[i]);
    }
    return fetched;
}
