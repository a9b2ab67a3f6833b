#include "src/device/parcel.h"
#include "src/base/hash.h"
#include "src/device/block.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_SMALLEST_PARCEL = 16 << 10, GPUC_MOST_TRAVELLING_BYTES = 16 << 20 };

static gpuc_parcel *gpuc_new_parcel(gpuc_context *context, size_t capacity)
{
    gpuc_session *session = context->session;
    void *memory = NULL;
    if (!gpuc_about_to(context, "allocate %zu bytes of staging memory", capacity)) return NULL;
    const gpuc_status status = session->backend->allocate(context->handle, GPUC_MEMORY_STAGING, capacity,
                                                          &memory, &session->log.log);
    if (!gpuc_must(session, status == GPUC_ABSENT ? GPUC_OK : status)) return NULL;
    gpuc_parcel *parcel = GPUC_NEW(gpuc_parcel, 1);
    parcel->context = context;
    parcel->staging = status == GPUC_OK;
    parcel->data = parcel->staging ? (char *)memory : GPUC_NEW(char, capacity);
    parcel->capacity = capacity;
    return parcel;
}

gpuc_parcel *gpuc_take_parcel(gpuc_context *context, size_t bytes)
{
    if (context->travelling_bytes >= GPUC_MOST_TRAVELLING_BYTES && !gpuc_finish(&context->queue)) return NULL;
    const size_t capacity = gpuc_power_of_two_above(GPUC_MAX(bytes, (size_t)GPUC_SMALLEST_PARCEL));
    gpuc_parcel *parcel = NULL;
    for (size_t i = context->spare_parcels.count; !parcel && i-- > 0;) {
        if (context->spare_parcels.items[i]->capacity != capacity) continue;
        parcel = context->spare_parcels.items[i];
        GPUC_REMOVE(gpuc_parcel *, context->spare_parcels, i, 1);
    }
    if (!parcel) parcel = gpuc_new_parcel(context, capacity);
    if (parcel) {
        parcel->bytes = bytes;
        parcel->travelling = false;
    }
    return parcel;
}

void gpuc_return_parcel(gpuc_parcel *parcel)
{
    if (!parcel) return;
    gpuc_context *context = parcel->context;
    if (parcel->travelling && context->queue.busy) {
        *GPUC_PUSH(gpuc_parcel *, context->travelling_parcels) = parcel;
        context->travelling_bytes += parcel->capacity;
    } else {
        *GPUC_PUSH(gpuc_parcel *, context->spare_parcels) = parcel;
    }
}

void gpuc_parcels_arrived(gpuc_context *context)
{
    while (context->travelling_parcels.count)
        *GPUC_PUSH(gpuc_parcel *, context->spare_parcels) =
            context->travelling_parcels.items[--context->travelling_parcels.count];
    context->travelling_bytes = 0;
}

void gpuc_trim_parcels(gpuc_context *context, size_t kept_bytes)
{
    size_t kept = 0;
    for (size_t i = 0; i < context->spare_parcels.count; i++) {
        gpuc_parcel *parcel = context->spare_parcels.items[i];
        if (parcel->capacity <= kept_bytes) {
            kept_bytes -= parcel->capacity;
            context->spare_parcels.items[kept++] = parcel;
            continue;
        }
        if (parcel->staging)
            gpuc_release(context, GPUC_HANDLE_STAGING_MEMORY, parcel->data);
        else
            free(parcel->data);
        free(parcel);
    }
    context->spare_parcels.count = kept;
}

static bool gpuc_transfer(gpuc_parcel *parcel, gpuc_direction direction, gpuc_block *block, size_t offset)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    const bool writes = direction == GPUC_TO_REGION;
    if (block->shared) {
        if (!gpuc_finish_others(session, NULL)) return false;
        char *shared = (char *)block->memory + offset;
        memcpy(writes ? shared : parcel->data, writes ? parcel->data : shared, parcel->bytes);
        return true;
    }
    if (!gpuc_about_to(context, "%s %zu bytes at %zu of %p", writes ? "write" : "read", parcel->bytes, offset,
                       block->memory))
        return false;
    parcel->travelling = true;
    void *queue = gpuc_transfer_queue(context);
    const gpuc_region region = gpuc_region_of(block, offset, parcel->bytes);
    return gpuc_must(session, writes
                                  ? session->backend->write(queue, region, parcel->data, &session->log.log)
                                  : session->backend->read(queue, region, parcel->data, &session->log.log));
}

bool gpuc_send_parcel(gpuc_parcel *parcel, gpuc_block *to, size_t offset)
{
    const bool sent = gpuc_transfer(parcel, GPUC_TO_REGION, to, offset);
    gpuc_return_parcel(parcel);
    return sent;
}

gpuc_parcel *gpuc_order_parcel(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_parcel *parcel = gpuc_take_parcel(from->context, bytes);
    if (!parcel) return NULL;
    const size_t size = sizeof parcel->receipt;
    if (bytes >= 2 * size) {
        parcel->receipt = gpuc_mix(~from->context->session->transfer_number++);
        memcpy(parcel->data, &parcel->receipt, size);
        memcpy(parcel->data + bytes - size, &parcel->receipt, size);
    } else {
        const uint32_t fillers[] = {filler, filler, filler, filler};
        memcpy(parcel->data, fillers, sizeof fillers);
    }
    if (gpuc_transfer(parcel, GPUC_FROM_REGION, from, offset)) return parcel;
    gpuc_return_parcel(parcel);
    return NULL;
}

bool gpuc_receive_parcel(gpuc_parcel *parcel)
{
    gpuc_session *session = parcel->context->session;
    if (!gpuc_finish(&parcel->context->queue)) return false;
    const size_t size = sizeof parcel->receipt;
    if (parcel->bytes < 2 * size ||
        (memcmp(parcel->data, &parcel->receipt, size) != 0 &&
         memcmp(parcel->data + parcel->bytes - size, &parcel->receipt, size) != 0)) {
        parcel->travelling = false;
        return true;
    }
    gpuc_text_printf(&session->log.text,
                     "the driver reported a read of %zu bytes as done, but did not deliver them",
                     parcel->bytes);
    parcel->context->queue.busy = true;
    return gpuc_must(session, GPUC_BROKEN);
}
