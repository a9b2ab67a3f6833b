#include "src/device/block.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_REUSED_BLOCK = 16 << 20 };

bool gpuc_may_fence(const gpuc_session *session)
{
    return GPUC_HAS_LATER_SLOT(session, allocate_fenced);
}

static bool gpuc_allocate_fenced(gpuc_block *block)
{
    gpuc_context *context = block->context;
    if (!gpuc_may_fence(context->session) ||
        !gpuc_begin_call(context, "allocate %zu bytes at a fence", block->capacity))
        return false;
    const gpuc_fence fence = block->kind == GPUC_BLOCK_FENCE_AFTER ? GPUC_FENCE_AFTER : GPUC_FENCE_BEFORE;
    /* The test has passed in ordinary memory, so a refusal of this kind must not fail it. */
    return gpuc_ignore_refusal(context->session,
                               GPUC_CALL_OR_SKIP(context, allocate_fenced, context->handle, block->capacity,
                                                 fence, &block->memory, &block->fenced));
}

static bool gpuc_allocate_block(gpuc_block *block)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    const size_t bytes = block->capacity;
    if (block->kind == GPUC_BLOCK_FENCE_AFTER || block->kind == GPUC_BLOCK_FENCE_BEFORE)
        return gpuc_allocate_fenced(block);
    if (block->kind == GPUC_BLOCK_SHARED)
        return gpuc_begin_call(context, "allocate %zu bytes of shared memory", bytes) &&
               GPUC_CALL_OR_SKIP(context, allocate, context->handle, GPUC_MEMORY_SHARED, bytes,
                                 &block->memory);
    if (block->kind == GPUC_BLOCK_STAGING) {
        if (!gpuc_begin_call(context, "allocate %zu bytes of staging memory", bytes)) return false;
        const gpuc_status status =
            GPUC_CALL_SLOT(context, allocate, context->handle, GPUC_MEMORY_STAGING, bytes, &block->memory);
        if (status != GPUC_ABSENT) return gpuc_require_success(session, status);
        gpuc_clear_status(session);
        block->kind = GPUC_BLOCK_MALLOC;
        block->memory = gpuc_allocate(bytes, 1);
        return true;
    }
    const bool addressed = block->kind == GPUC_BLOCK_ADDRESSED;
    if (addressed && !GPUC_HAS_LATER_SLOT(session, allocate_addressed)) return false;
    if (!gpuc_begin_call(context, "allocate %zu bytes", bytes)) return false;
    if (!addressed)
        return GPUC_CALL_OR_FAIL(context, allocate, context->handle, GPUC_MEMORY_DEVICE, bytes,
                                 &block->memory);
    const gpuc_status status =
        GPUC_CALL_SLOT(context, allocate_addressed, context->handle, bytes, &block->memory, &block->address);
    return status != GPUC_ABSENT && gpuc_require_success(session, status);
}

gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes)
{
    gpuc_blocks *pool = kind == GPUC_BLOCK_STAGING ? &context->spare_staging : &context->spare_blocks;
    const bool reusable =
        kind == GPUC_BLOCK_STAGING || (kind == GPUC_BLOCK_ROOMY && bytes <= GPUC_LARGEST_REUSED_BLOCK);
    const size_t capacity = reusable ? gpuc_power_of_two_above(bytes) : bytes;
    for (size_t i = pool->count; reusable && i-- > 0;) {
        gpuc_block *spare = pool->items[i];
        if (spare->capacity != capacity) continue;
        GPUC_REMOVE(gpuc_block *, *pool, i, 1);
        return spare;
    }

    if (!reusable) pool = NULL;
    gpuc_block block = {context, kind, NULL, NULL, NULL, capacity, pool, NULL, {NULL, 0, 0}};
    if (!gpuc_allocate_block(&block)) return NULL;
    if (kind == GPUC_BLOCK_SHARED) block.address = block.memory;
    if (kind != GPUC_BLOCK_STAGING) context->allocated_bytes += capacity;
    return (gpuc_block *)(void *)gpuc_copy_bytes(&block, sizeof block);
}

gpuc_block *gpuc_take_spare_block(gpuc_context *context, size_t bytes)
{
    const uint64_t memory = context->session->info.memory_bytes;
    if (memory && context->allocated_bytes + bytes > memory / 2) return NULL;
    gpuc_block *block = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes);
    gpuc_ignore_refusal(context->session, block != NULL);
    return block;
}

gpuc_block *gpuc_adopt_block(gpuc_context *context, void *memory, size_t bytes)
{
    gpuc_block block = GPUC_ZEROED;
    block.context = context;
    block.kind = context ? GPUC_BLOCK_ADOPTED : GPUC_BLOCK_HOST;
    block.memory = memory;
    block.capacity = bytes;
    if (context && GPUC_HAS_LATER_SLOT(context->session, adopt_memory) &&
        !(gpuc_begin_call(context, "adopt %zu bytes of %p", bytes, memory) &&
          GPUC_CALL_OR_SKIP(context, adopt_memory, context->handle, memory, bytes, &block.address)))
        return NULL;
    return (gpuc_block *)(void *)gpuc_copy_bytes(&block, sizeof block);
}

static void gpuc_destroy_block(gpuc_block *block)
{
    gpuc_context *context = block->context;
    if (block->kind == GPUC_BLOCK_MALLOC) {
        free(block->memory);
    } else if (block->kind == GPUC_BLOCK_STAGING) {
        gpuc_release(context, GPUC_HANDLE_STAGING_MEMORY, block->memory);
    } else if (block->kind == GPUC_BLOCK_ADOPTED) {
        gpuc_release(context, GPUC_HANDLE_VIEW, block->view);
        if (GPUC_HAS_LATER_SLOT(context->session, adopt_memory))
            gpuc_release(context, GPUC_HANDLE_MEMORY, block->memory);
    } else if (context) {
        gpuc_release(context, GPUC_HANDLE_VIEW, block->view);
        gpuc_release(context,
                     block->kind == GPUC_BLOCK_SHARED ? GPUC_HANDLE_SHARED_MEMORY : GPUC_HANDLE_MEMORY,
                     block->memory);
        context->allocated_bytes -= block->capacity;
    }
    free(block);
}

void gpuc_return_block(gpuc_block *block)
{
    if (block && block->pool)
        *GPUC_PUSH(gpuc_block *, *block->pool) = block;
    else if (block)
        gpuc_destroy_block(block);
}

void gpuc_empty_block(gpuc_block *block)
{
    gpuc_context *context = block->context;
    gpuc_return_block((gpuc_block *)(void *)gpuc_copy_bytes(block, sizeof *block));
    memset(block, 0, sizeof *block);
    block->context = context;
}

void gpuc_trim_blocks(gpuc_blocks *pool, size_t most_blocks, size_t most_bytes)
{
    size_t first_kept = pool->count;
    for (size_t i = pool->count; i-- > 0;) {
        gpuc_block *block = pool->items[i];
        if (block->capacity <= most_bytes && pool->count - first_kept < most_blocks) {
            most_bytes -= block->capacity;
            pool->items[--first_kept] = block;
        } else {
            gpuc_destroy_block(block);
        }
    }
    GPUC_REMOVE(gpuc_block *, *pool, 0, first_kept);
}

gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes)
{
    const gpuc_region region = {block->memory, offset, bytes};
    return region;
}

bool gpuc_makes_views(const gpuc_session *session)
{
    return session->backend->create_view != NULL;
}

bool gpuc_is_address(const gpuc_block *block)
{
    return block->address == block->memory || block->kind == GPUC_BLOCK_HOST ||
           !gpuc_makes_views(block->context->session);
}

bool gpuc_can_view(const gpuc_block *block, size_t offset)
{
    return gpuc_is_address(block) || offset % GPUC_MAX(block->context->session->info.view_alignment, 1) == 0;
}

void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned)
{
    gpuc_context *context = block->context;
    if (gpuc_is_address(block) || bytes == block->capacity)
        return (void *)((uintptr_t)block->memory + offset);
    void *view = NULL;
    if (!gpuc_begin_call(context, "view %zu bytes at %zu of %p", bytes, offset, block->memory) ||
        !GPUC_CALL_OR_FAIL(context, create_view, context->handle, gpuc_region_of(block, offset, bytes),
                           &view))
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

bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern)
{
    gpuc_context *context = block->context;
    /* The fill's address must be a multiple of four too. */
    if (block->kind == GPUC_BLOCK_SHARED || block->kind >= GPUC_BLOCK_ADOPTED ||
        (uintptr_t)block->fenced % 4 || !context->session->backend->fill)
        return false;
    if (!gpuc_begin_call(context, "fill %zu bytes at %zu of %p", bytes, offset, block->memory)) return false;
    const gpuc_status status = GPUC_CALL_SLOT(context, fill, gpuc_transfer_queue(context),
                                              gpuc_region_of(block, offset, bytes), pattern);
    if (status != GPUC_ABSENT) return gpuc_require_success(context->session, status);
    gpuc_clear_status(context->session);
    return false;
}
