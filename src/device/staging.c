#include "src/device/staging.h"
#include "src/base/hash.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_SMALLEST_STAGING = 16 << 10, GPUC_MOST_PENDING_BYTES = 16 << 20 };

gpuc_staging *gpuc_acquire_staging(gpuc_context *context, size_t bytes)
{
    if (context->pending_bytes >= GPUC_MOST_PENDING_BYTES && !gpuc_finish(&context->queue)) return NULL;
    gpuc_block *block =
        gpuc_take_block(context, GPUC_BLOCK_STAGING, GPUC_MAX(bytes, (size_t)GPUC_SMALLEST_STAGING));
    if (!block) return NULL;
    gpuc_staging *staging = GPUC_NEW(gpuc_staging, 1);
    staging->block = block;
    staging->data = (char *)block->memory;
    staging->bytes = bytes;
    return staging;
}

void gpuc_release_staging(gpuc_staging *staging)
{
    if (!staging) return;
    gpuc_context *context = staging->block->context;
    if (staging->in_flight && context->queue.busy) {
        *GPUC_PUSH(gpuc_block *, context->pending_staging) = staging->block;
        context->pending_bytes += staging->block->capacity;
    } else {
        gpuc_return_block(staging->block);
    }
    free(staging);
}

static bool gpuc_transfer(gpuc_staging *staging, gpuc_direction direction, gpuc_block *block, size_t offset)
{
    gpuc_context *context = block->context;
    const bool writes = direction == GPUC_TO_REGION;
    if (block->kind == GPUC_BLOCK_SHARED) {
        if (!gpuc_finish_others(context->session, NULL)) return false;
        char *shared = (char *)block->memory + offset;
        memcpy(writes ? shared : staging->data, writes ? staging->data : shared, staging->bytes);
        return true;
    }
    if (!gpuc_begin_call(context, "%s %zu bytes at %zu of %p", writes ? "write" : "read", staging->bytes,
                         offset, block->memory))
        return false;
    staging->in_flight = true;
    void *queue = gpuc_transfer_queue(context);
    const gpuc_region region = gpuc_region_of(block, offset, staging->bytes);
    return writes ? GPUC_CALL_OR_FAIL(context, write, queue, region, staging->data)
                  : GPUC_CALL_OR_FAIL(context, read, queue, region, staging->data);
}

bool gpuc_queue_upload(gpuc_staging *staging, gpuc_block *to, size_t offset)
{
    gpuc_device_queue *bypass = &to->context->bypass;
    const bool queued = gpuc_transfer(staging, GPUC_TO_REGION, to, offset);
    if (bypass->handle && gpuc_finish(bypass)) staging->in_flight = false;
    gpuc_release_staging(staging);
    return queued;
}

gpuc_staging *gpuc_queue_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_staging *staging = gpuc_acquire_staging(from->context, bytes);
    if (!staging) return NULL;
    const size_t size = sizeof staging->marker;
    if (bytes >= 2 * size) {
        staging->marker = gpuc_mix(~from->context->session->transfer_number++);
        memcpy(staging->data, &staging->marker, size);
        memcpy(staging->data + bytes - size, &staging->marker, size);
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
    gpuc_context *context = staging->block->context;
    if (!gpuc_finish(&context->queue)) return false;
    const size_t size = sizeof staging->marker;
    if (staging->bytes < 2 * size ||
        (memcmp(staging->data, &staging->marker, size) != 0 &&
         memcmp(staging->data + staging->bytes - size, &staging->marker, size) != 0)) {
        staging->in_flight = false;
        return true;
    }
    gpuc_text_printf(&context->session->log.text,
                     "the driver reported a read of %zu bytes as done, but did not deliver them",
                     staging->bytes);
    context->queue.busy = true; /* the bytes may yet come, so their memory must not be reused */
    return gpuc_require_success(context->session, GPUC_BROKEN);
}

gpuc_staging *gpuc_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_staging *staging = gpuc_queue_download(from, offset, bytes, filler);
    if (staging && gpuc_finish_download(staging)) return staging;
    gpuc_release_staging(staging);
    return NULL;
}

bool gpuc_copy_block(gpuc_block *to, size_t to_offset, gpuc_block *from, size_t from_offset, size_t bytes)
{
    enum { GPUC_COPIED_AT_ONCE = 4 << 20 };
    gpuc_context *context = to->context;
    if (bytes && to->kind != GPUC_BLOCK_SHARED && from->kind != GPUC_BLOCK_SHARED)
        return gpuc_begin_call(context, "copy %zu bytes from %p to %p", bytes, from->memory, to->memory) &&
               GPUC_CALL_OR_FAIL(context, copy, gpuc_transfer_queue(context),
                                 gpuc_region_of(to, to_offset, bytes),
                                 gpuc_region_of(from, from_offset, bytes));
    for (size_t done = 0; done < bytes; done += GPUC_COPIED_AT_ONCE) {
        gpuc_staging *staging =
            gpuc_download(from, from_offset + done, GPUC_MIN(bytes - done, (size_t)GPUC_COPIED_AT_ONCE), 0);
        if (!staging || !gpuc_queue_upload(staging, to, to_offset + done)) return false;
    }
    return true;
}
