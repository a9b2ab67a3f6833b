#include "src/device/block.h"
#include "src/device/staging.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_REUSED_BLOCK = 16 << 20, GPUC_MOST_SPARE_BLOCKS = 128 };

gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes)
{
    gpuc_session *session = context->session;
    const bool reusable = kind == GPUC_BLOCK_ROOMY && bytes <= GPUC_LARGEST_REUSED_BLOCK;
    const size_t capacity = reusable ? gpuc_power_of_two_above(bytes) : bytes;
    for (size_t i = context->spare_blocks.count; reusable && i-- > 0;) {
        gpuc_block *spare = context->spare_blocks.items[i];
        if (spare->capacity != capacity) continue;
        GPUC_REMOVE(gpuc_block *, context->spare_blocks, i, 1);
        return spare;
    }

    void *memory = NULL, *address = NULL;
    const bool shared = kind == GPUC_BLOCK_SHARED, addressed = kind == GPUC_BLOCK_ADDRESSED;
    if ((addressed && !GPUC_LATER_SLOT(session, allocate_addressed)) ||
        !gpuc_about_to(context, "allocate %zu bytes%s", capacity, shared ? " of shared memory" : ""))
        return NULL;
    const gpuc_backend *backend = session->backend;
    const gpuc_status status =
        addressed
            ? backend->allocate_addressed(context->handle, capacity, &memory, &address, &session->log.log)
            : backend->allocate(context->handle, shared ? GPUC_MEMORY_SHARED : GPUC_MEMORY_DEVICE, capacity,
                                &memory, &session->log.log);
    if (addressed && status == GPUC_ABSENT) return NULL;
    if (!(shared ? gpuc_may(session, status) : gpuc_must(session, status))) return NULL;
    context->allocated_bytes += capacity;
    gpuc_block *block = GPUC_NEW(gpuc_block, 1);
    block->context = context;
    block->memory = memory;
    block->address = shared ? memory : address;
    block->capacity = capacity;
    block->shared = shared;
    block->reusable = reusable;
    return block;
}

static void gpuc_destroy_block(gpuc_block *block)
{
    gpuc_release(block->context, GPUC_HANDLE_VIEW, block->view);
    gpuc_release(block->context, block->shared ? GPUC_HANDLE_SHARED_MEMORY : GPUC_HANDLE_MEMORY,
                 block->memory);
    block->context->allocated_bytes -= block->capacity;
    free(block);
}

void gpuc_return_block(gpuc_block *block)
{
    if (!block) return;
    if (block->reusable)
        *GPUC_PUSH(gpuc_block *, block->context->spare_blocks) = block;
    else
        gpuc_destroy_block(block);
}

void gpuc_empty_block(gpuc_block *block)
{
    gpuc_context *context = block->context;
    gpuc_return_block((gpuc_block *)(void *)gpuc_copy_bytes(block, sizeof *block));
    memset(block, 0, sizeof *block);
    block->context = context;
}

void gpuc_trim_blocks(gpuc_context *context, size_t kept_bytes)
{
    size_t dropped = context->spare_blocks.count;
    for (size_t kept = 0; dropped && kept < GPUC_MOST_SPARE_BLOCKS; dropped--, kept++) {
        const size_t capacity = context->spare_blocks.items[dropped - 1]->capacity;
        if (capacity > kept_bytes) break;
        kept_bytes -= capacity;
    }
    for (size_t i = 0; i < dropped; i++)
        gpuc_destroy_block(context->spare_blocks.items[i]);
    GPUC_REMOVE(gpuc_block *, context->spare_blocks, 0, dropped);
}

gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes)
{
    const gpuc_region region = {block->memory, offset, bytes};
    return region;
}

static bool gpuc_is_address(const gpuc_block *block)
{
    return block->shared || !block->context->session->backend->create_view;
}

bool gpuc_can_view(const gpuc_block *block, size_t offset)
{
    return gpuc_is_address(block) || offset % GPUC_MAX(block->context->session->info.view_alignment, 1) == 0;
}

void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned)
{
    gpuc_session *session = block->context->session;
    if (gpuc_is_address(block) || bytes == block->capacity)
        return (void *)((uintptr_t)block->memory + offset);
    void *view = NULL;
    if (!gpuc_about_to(block->context, "view %zu bytes at %zu of %p", bytes, offset, block->memory) ||
        !gpuc_must(session,
                   session->backend->create_view(block->context->handle, gpuc_region_of(block, offset, bytes),
                                                 &view, &session->log.log)))
        return NULL;
    return *owned = view;
}

void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes)
{
    if (block->view && block->viewed.offset == offset && block->viewed.bytes == bytes) return block->view;
    gpuc_release(block->context, GPUC_HANDLE_VIEW, block->view);
    block->view = NULL;
    block->viewed = gpuc_region_of(block, offset, bytes);
    return gpuc_new_view(block, offset, bytes, &block->view);
}

bool gpuc_copy_region(gpuc_context *context, gpuc_region to, gpuc_region from)
{
    gpuc_session *session = context->session;
    if (to.bytes == 0) return true;
    if (!gpuc_about_to(context, "copy %zu bytes from %p to %p", to.bytes, from.memory, to.memory))
        return false;
    return gpuc_must(session,
                     session->backend->copy(gpuc_transfer_queue(context), to, from, &session->log.log));
}

bool gpuc_copy_block(gpuc_block *to, size_t to_offset, gpuc_block *from, size_t from_offset, size_t bytes)
{
    enum { GPUC_COPIED_AT_ONCE = 4 << 20 };
    if (!to->shared && !from->shared)
        return gpuc_copy_region(to->context, gpuc_region_of(to, to_offset, bytes),
                                gpuc_region_of(from, from_offset, bytes));
    for (size_t done = 0; done < bytes; done += GPUC_COPIED_AT_ONCE) {
        gpuc_staging *staging =
            gpuc_download(from, from_offset + done, GPUC_MIN(bytes - done, (size_t)GPUC_COPIED_AT_ONCE), 0);
        if (!staging || !gpuc_queue_upload(staging, to, to_offset + done)) return false;
    }
    return true;
}

bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    if (block->shared || !session->backend->fill) return false;
    if (!gpuc_about_to(context, "fill %zu bytes at %zu of %p", bytes, offset, block->memory)) return false;
    const gpuc_status status = session->backend->fill(
        gpuc_transfer_queue(context), gpuc_region_of(block, offset, bytes), pattern, &session->log.log);
    if (status != GPUC_ABSENT) return gpuc_must(session, status);
    gpuc_clear_status(session);
    return false;
}
