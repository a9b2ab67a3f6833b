#include "src/buffer/storage.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    GPUC_SMALL_STORAGE = 32 << 10,
    GPUC_NARROW_GUARD = 4 << 10,
    GPUC_WIDE_GUARD = 64 << 10,
    GPUC_LARGEST_STEP = 16 << 20 /* an element, or a row's padding, must fit in a transfer */
};

static void gpuc_drop_storage(void *object)
{
    gpuc_storage *storage = (gpuc_storage *)object;
    gpuc_end_watch(storage);
    gpuc_release_staging(storage->snapshot);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_return_block(storage->block);
    free(storage->global);
    free(storage->name);
    free(storage);
}

static void gpuc_release_view(gpuc_span *span)
{
    if (span->owned_view) gpuc_release(span->storage->block->context, GPUC_HANDLE_VIEW, span->owned_view);
    gpuc_return_block(span->aligned_copy);
    span->view = span->owned_view = NULL;
    span->aligned_copy = NULL;
}

void gpuc_release_views(gpuc_running *test, const gpuc_storage *storage)
{
    for (size_t i = test->owned.count; i-- > 0 && test->owned.items[i].object != storage;) {
        gpuc_span *span = (gpuc_span *)test->owned.items[i].object;
        if (test->owned.items[i].kind == GPUC_OWNED_BUFFER && span->storage == storage)
            gpuc_release_view(span);
    }
}

void gpuc_empty_storage(gpuc_running *test, gpuc_storage *storage)
{
    gpuc_end_watch(storage);
    gpuc_release_views(test, storage);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_empty_block(storage->block);
    free(storage->global);
    storage->image = NULL;
    storage->global = NULL;
    storage->bytes = 0;
    storage->fresh = false;
}

static bool gpuc_check_shape(gpuc_running *test, const gpuc_storage_desc *desc)
{
    const size_t size = desc->element.size;
    if (size == 0 || size > GPUC_LARGEST_STEP || desc->element.type == GPUC_TYPE_LONG_DOUBLE)
        return gpuc_stop(test, "a buffer's elements must be of 1 byte to 16 MiB, and not long double");
    if (!desc->is_matrix && desc->columns < 1)
        return gpuc_stop(test, "a buffer needs at least one element, not %" PRId64, desc->columns);
    if (desc->rows < 1 || desc->columns < 1 || desc->pitch < desc->columns ||
        (uint64_t)(desc->pitch - desc->columns) > GPUC_LARGEST_STEP / size)
        return gpuc_stop(test,
                         "a matrix of %" PRId64 " x %" PRId64 " with rows %" PRId64
                         " apart cannot be: it needs a row and a column, and "
                         "rows at least their length apart, with at most 16 MiB between them",
                         desc->rows, desc->columns, desc->pitch);
    return true;
}

static size_t gpuc_guard_bytes(const gpuc_running *test, const gpuc_storage_desc *desc)
{
    const bool is_small =
        (uint64_t)desc->pitch <= GPUC_SMALL_STORAGE / desc->element.size / (uint64_t)desc->rows;
    const size_t usual = is_small ? GPUC_NARROW_GUARD : GPUC_WIDE_GUARD;
    return desc->flags & GPUC_IMPL_NO_GUARDS ? 0 : GPUC_MAX(usual, test->session->info.view_alignment);
}

static bool gpuc_check_size(gpuc_running *test, const gpuc_storage_desc *desc, size_t guards)
{
    const size_t size = desc->element.size;
    const uint64_t device_limit = test->session->info.max_buffer_bytes, pitch = (uint64_t)desc->pitch;
    const uint64_t limit = GPUC_MIN(device_limit ? device_limit : UINT64_MAX, (uint64_t)SIZE_MAX / 2);
    if (pitch <= (limit - GPUC_MIN(guards, limit)) / size / (uint64_t)desc->rows) return true;
    const bool fits_plain = pitch <= limit / size / (uint64_t)desc->rows;
    gpuc_fail(test,
              "%" PRId64 " x %" PRId64 " elements of %zu bytes, and %zu bytes of guards, are more than the "
              "device's largest buffer, %" PRIu64 " bytes%s",
              desc->rows, desc->pitch, size, guards, limit,
              fits_plain ? "; GPUC_BUFFER_PLAIN has no guards, and would fit" : "");
    test->stopped = true;
    return false;
}

gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context, const gpuc_storage_desc *desc)
{
    if (!gpuc_check_shape(test, desc)) return NULL;
    const size_t guard_bytes = gpuc_guard_bytes(test, desc);
    if (!gpuc_check_size(test, desc, 2 * guard_bytes)) return NULL;
    const size_t bytes = (size_t)(desc->rows * desc->pitch) * desc->element.size;
    const gpuc_block_kind kind = desc->flags & GPUC_IMPL_HOST_VISIBLE ? GPUC_BLOCK_SHARED
                                 : guard_bytes                        ? GPUC_BLOCK_ROOMY
                                                                      : GPUC_BLOCK_EXACT;
    gpuc_block *block = gpuc_take_block(context, kind, bytes + 2 * guard_bytes);
    if (!block) return NULL;

    gpuc_storage *storage = GPUC_NEW(gpuc_storage, 1);
    storage->element = desc->element;
    storage->count = desc->rows * desc->columns;
    storage->columns = desc->columns;
    storage->pitch = desc->pitch;
    storage->is_matrix = desc->is_matrix;
    storage->loose_padding = (desc->flags & GPUC_IMPL_LOOSE_PADDING) != 0;
    storage->guard_bytes = guard_bytes;
    storage->bytes = bytes;
    storage->ordinal = (uint32_t)test->storages.count;
    storage->guard.type = desc->element.type;
    storage->guard.phase = (uint16_t)test->seed + storage->ordinal + test->run.flipped;
    storage->poison = gpuc_poison_pattern(desc->element.type, test->run.flipped);
    if (gpuc_type_is_real(desc->element.type)) storage->guard.byte = test->run.number_byte;
    if (storage->guard.byte) storage->poison = storage->guard.byte * 0x01010101u;
    storage->block = block;
    storage->made = test->place;
    storage->fresh = storage->poisoned = true;
    *GPUC_PUSH(gpuc_storage *, test->storages) = storage;
    gpuc_own(test, GPUC_OWNED_OTHER, storage, gpuc_drop_storage);
    return storage;
}

static void gpuc_drop_span(void *object)
{
    gpuc_release_view((gpuc_span *)object);
    free(object);
}

gpuc_buffer *gpuc_own_span(gpuc_running *test, gpuc_storage *storage, gpuc_element element, int64_t first,
                           int64_t count)
{
    if (!test) return NULL;
    gpuc_span *span = GPUC_NEW(gpuc_span, 1);
    span->storage = storage;
    span->element = element;
    span->first = first;
    span->count = GPUC_MAX(count, 0);
    return (gpuc_buffer *)gpuc_own(test, GPUC_OWNED_BUFFER, span, gpuc_drop_span);
}

gpuc_span *gpuc_find_any_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    gpuc_span *span = test ? (gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer, text) : NULL;
    if (span && span->storage && span->storage->freed) gpuc_stop(test, "%s has been freed", text);
    return span;
}

gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    gpuc_span *span = gpuc_find_any_span(test, buffer, text);
    return span && !test->stopped ? span : NULL;
}

bool gpuc_is_small(const gpuc_storage *storage)
{
    return storage->bytes <= GPUC_SMALL_STORAGE;
}

size_t gpuc_offset_of(const gpuc_storage *storage, int64_t index)
{
    return (size_t)(index / storage->columns * storage->pitch + index % storage->columns) *
           storage->element.size;
}

bool gpuc_is_whole(const gpuc_span *span)
{
    return span->count == span->storage->count;
}

gpuc_region gpuc_span_region(const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    const size_t start = gpuc_offset_of(storage, span->first);
    const size_t end = gpuc_is_whole(span)
                           ? storage->bytes
                           : gpuc_offset_of(storage, span->first + span->count - 1) + storage->element.size;
    return gpuc_region_of(storage->block, storage->guard_bytes + start, end - start);
}

void *gpuc_span_view(gpuc_span *span)
{
    if (span->view) return span->view;
    const gpuc_region region = gpuc_span_region(span);
    gpuc_block *block = span->storage->block;
    span->view = gpuc_is_whole(span) ? gpuc_main_view(block, region.offset, region.bytes)
                                     : gpuc_new_view(block, region.offset, region.bytes, &span->owned_view);
    return span->view;
}

int64_t gpuc_span_columns(const gpuc_span *span)
{
    return span->storage->is_matrix && gpuc_is_whole(span) ? span->storage->columns : 0;
}

const char *gpuc_span_name(const gpuc_span *span, const char *text)
{
    return span->storage->name && gpuc_is_whole(span) ? span->storage->name : text;
}

bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction)
{
    const gpuc_region region = gpuc_region_of(storage->block, storage->guard_bytes, storage->bytes);
    if (storage->global) return gpuc_copy_global(storage->program, storage->global, direction, region);
    return !storage->image ||
           gpuc_copy_image(storage->block->context, storage->image, &storage->image_desc, direction, region);
}

bool gpuc_add_copy(gpuc_storage_copies *copies, gpuc_storage *storage, gpuc_block *block)
{
    const gpuc_storage_copy copy = {storage, block, false};
    *GPUC_PUSH(gpuc_storage_copy, *copies) = copy;
    return gpuc_mirror(storage, GPUC_TO_REGION) &&
           gpuc_copy_block(block, 0, storage->block, storage->guard_bytes, storage->bytes);
}

bool gpuc_restore_copy(const gpuc_storage_copy *copy)
{
    gpuc_storage *storage = copy->storage;
    return gpuc_copy_block(storage->block, storage->guard_bytes, copy->block, 0, storage->bytes) &&
           gpuc_mirror(storage, GPUC_FROM_REGION);
}

void gpuc_drop_copies(gpuc_storage_copies *copies)
{
    while (copies->count) {
        gpuc_block *block = copies->items[--copies->count].block;
        gpuc_finish(&block->context->queue);
        gpuc_return_block(block);
    }
    free(copies->items);
    memset(copies, 0, sizeof *copies);
}

void gpuc_end_watch(gpuc_storage *storage)
{
    gpuc_drop_copies(&storage->watch.copies);
    memset(&storage->watch, 0, sizeof storage->watch);
}
