#include "src/device/staging.h"
#include "src/base/hash.h"
#include "src/device/block.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_SMALLEST_STAGING = 16 << 10, GPUC_MOST_TRAVELLING_BYTES = 16 << 20 };

static gpuc_staging *gpuc_new_staging(gpuc_context *context, size_t capacity)
{
    gpuc_session *session = context->session;
    void *memory = NULL;
    if (!gpuc_about_to(context, "allocate %zu bytes of staging memory", capacity)) return NULL;
    const gpuc_status status = session->backend->allocate(context->handle, GPUC_MEMORY_STAGING, capacity,
                                                          &memory, &session->log.log);
    if (!gpuc_must(session, status == GPUC_ABSENT ? GPUC_OK : status)) return NULL;
    gpuc_staging *staging = GPUC_NEW(gpuc_staging, 1);
    staging->context = context;
    staging->staging = status == GPUC_OK;
    staging->data = staging->staging ? (char *)memory : GPUC_NEW(char, capacity);
    staging->capacity = capacity;
    return staging;
}

gpuc_staging *gpuc_acquire_staging(gpuc_context *context, size_t bytes)
{
    if (context->pending_bytes >= GPUC_MOST_TRAVELLING_BYTES && !gpuc_finish(&context->queue)) return NULL;
    const size_t capacity = gpuc_power_of_two_above(GPUC_MAX(bytes, (size_t)GPUC_SMALLEST_STAGING));
    gpuc_staging *staging = NULL;
    for (size_t i = context->spare_staging.count; !staging && i-- > 0;) {
        if (context->spare_staging.items[i]->capacity != capacity) continue;
        staging = context->spare_staging.items[i];
        GPUC_REMOVE(gpuc_staging *, context->spare_staging, i, 1);
    }
    if (!staging) staging = gpuc_new_staging(context, capacity);
    if (staging) {
        staging->bytes = bytes;
        staging->travelling = false;
    }
    return staging;
}

void gpuc_release_staging(gpuc_staging *staging)
{
    if (!staging) return;
    gpuc_context *context = staging->context;
    if (staging->travelling && context->queue.busy) {
        *GPUC_PUSH(gpuc_staging *, context->pending_staging) = staging;
        context->pending_bytes += staging->capacity;
    } else {
        *GPUC_PUSH(gpuc_staging *, context->spare_staging) = staging;
    }
}

void gpuc_transfers_finished(gpuc_context *context)
{
    while (context->pending_staging.count)
        *GPUC_PUSH(gpuc_staging *, context->spare_staging) =
            context->pending_staging.items[--context->pending_staging.count];
    context->pending_bytes = 0;
}

void gpuc_trim_staging(gpuc_context *context, size_t kept_bytes)
{
    size_t kept = 0;
    for (size_t i = 0; i < context->spare_staging.count; i++) {
        gpuc_staging *staging = context->spare_staging.items[i];
        if (staging->capacity <= kept_bytes) {
            kept_bytes -= staging->capacity;
            context->spare_staging.items[kept++] = staging;
            continue;
        }
        if (staging->staging)
            gpuc_release(context, GPUC_HANDLE_STAGING_MEMORY, staging->data);
        else
            free(staging->data);
        free(staging);
    }
    context->spare_staging.count = kept;
}

static bool gpuc_transfer(gpuc_staging *staging, gpuc_direction direction, gpuc_block *block, size_t offset)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    const bool writes = direction == GPUC_TO_REGION;
    if (block->shared) {
        if (!gpuc_finish_others(session, NULL)) return false;
        char *shared = (char *)block->memory + offset;
        memcpy(writes ? shared : staging->data, writes ? staging->data : shared, staging->bytes);
        return true;
    }
    if (!gpuc_about_to(context, "%s %zu bytes at %zu of %p", writes ? "write" : "read", staging->bytes,
                       offset, block->memory))
        return false;
    staging->travelling = true;
    void *queue = gpuc_transfer_queue(context);
    const gpuc_region region = gpuc_region_of(block, offset, staging->bytes);
    return gpuc_must(session, writes
                                  ? session->backend->write(queue, region, staging->data, &session->log.log)
                                  : session->backend->read(queue, region, staging->data, &session->log.log));
}

bool gpuc_queue_upload(gpuc_staging *staging, gpuc_block *to, size_t offset)
{
    const bool sent = gpuc_transfer(staging, GPUC_TO_REGION, to, offset);
    gpuc_release_staging(staging);
    return sent;
}

gpuc_staging *gpuc_queue_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_staging *staging = gpuc_acquire_staging(from->context, bytes);
    if (!staging) return NULL;
    const size_t size = sizeof staging->receipt;
    if (bytes >= 2 * size) {
        staging->receipt = gpuc_mix(~from->context->session->transfer_number++);
        memcpy(staging->data, &staging->receipt, size);
        memcpy(staging->data + bytes - size, &staging->receipt, size);
    } else {
        const uint32_t fillers[] = {filler, filler, filler, filler};
        memcpy(staging->data, fillers, sizeof fillers);
    }
    if (gpuc_transfer(staging, GPUC_FROM_REGION, from, offset)) return staging;
    gpuc_release_staging(staging);
    return NULL;
}

bool gpuc_finish_download(gpuc_staging *staging)
{
    gpuc_session *session = staging->context->session;
    if (!gpuc_finish(&staging->context->queue)) return false;
    const size_t size = sizeof staging->receipt;
    if (staging->bytes < 2 * size ||
        (memcmp(staging->data, &staging->receipt, size) != 0 &&
         memcmp(staging->data + staging->bytes - size, &staging->receipt, size) != 0)) {
        staging->travelling = false;
        return true;
    }
    gpuc_text_printf(&session->log.text,
                     "the driver reported a read of %zu bytes as done, but did not deliver them",
                     staging->bytes);
    staging->context->queue.busy = true;
    return gpuc_must(session, GPUC_BROKEN);
}

gpuc_staging *gpuc_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_staging *staging = gpuc_queue_download(from, offset, bytes, filler);
    if (staging && gpuc_finish_download(staging)) return staging;
    gpuc_release_staging(staging);
    return NULL;
}
