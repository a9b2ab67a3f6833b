#include "src/api/storage.h"
#include "src/verify/poison.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    GPUC_SMALL_STORAGE = 32 << 10,
    GPUC_NARROW_GUARD = 4 << 10,
    GPUC_WIDE_GUARD = 64 << 10,
    GPUC_LARGEST_STEP = 16 << 20 /* an element, or a row's padding, must fit in a transfer */
};

static void gpuc_drop_storage(void *object)
{
    gpuc_storage *storage = (gpuc_storage *)object;
    gpuc_return_parcel(storage->snapshot);
    gpuc_return_parcel(storage->back_guard);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_return_block(storage->block);
    free(storage->global);
    free(storage->name);
    free(storage);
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
    const uint64_t device_limit = test->session->info.max_buffer_bytes;
    const uint64_t limit = GPUC_MIN(device_limit ? device_limit : UINT64_MAX, (uint64_t)SIZE_MAX / 2);
    if ((uint64_t)desc->pitch > limit / size / (uint64_t)desc->rows)
        return gpuc_stop(test,
                         "%" PRId64 " x %" PRId64
                         " elements of %zu bytes are more than the device's largest buffer, %" PRIu64
                         " bytes",
                         desc->rows, desc->pitch, size, limit);
    return true;
}

gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context, const gpuc_storage_desc *desc)
{
    if (!gpuc_check_shape(test, desc)) return NULL;
    const size_t bytes = (size_t)(desc->rows * desc->pitch) * desc->element.size;
    const size_t usual_guard = bytes <= GPUC_SMALL_STORAGE ? GPUC_NARROW_GUARD : GPUC_WIDE_GUARD;
    const size_t guard_bytes =
        desc->flags & GPUC_NO_GUARDS ? 0 : GPUC_MAX(usual_guard, test->session->info.view_alignment);
    const gpuc_block_kind kind = desc->flags & GPUC_HOST_VISIBLE ? GPUC_BLOCK_SHARED
                                 : guard_bytes                   ? GPUC_BLOCK_ROOMY
                                                                 : GPUC_BLOCK_EXACT;
    gpuc_block *block = gpuc_take_block(context, kind, bytes + 2 * guard_bytes);
    if (!block) return NULL;

    gpuc_storage *storage = GPUC_NEW(gpuc_storage, 1);
    storage->element = desc->element;
    storage->count = desc->rows * desc->columns;
    storage->columns = desc->columns;
    storage->pitch = desc->pitch;
    storage->is_matrix = desc->is_matrix;
    storage->loose_padding = (desc->flags & GPUC_LOOSE_PADDING) != 0;
    storage->guard_bytes = guard_bytes;
    storage->bytes = bytes;
    storage->ordinal = (uint32_t)test->storages.count;
    storage->guard.type = desc->element.type;
    storage->guard.phase = (uint16_t)test->seed + storage->ordinal + test->flipped;
    storage->poison = gpuc_poison_pattern(desc->element.type, test->flipped);
    storage->block = block;
    storage->made = test->place;
    storage->fresh = storage->poisoned = true;
    *GPUC_PUSH(gpuc_storage *, test->storages) = storage;
    gpuc_own(test, GPUC_OWNED_OTHER, storage, gpuc_drop_storage);
    return storage;
}

gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    return test && !test->stopped ? (gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer, text)
                                  : NULL;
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

const char *gpuc_span_name(const gpuc_span *span, const char *text)
{
    return span->storage->name && gpuc_is_whole(span) ? span->storage->name : text;
}

bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction)
{
    if (!storage->image && !storage->global) return true;
    gpuc_context *context = storage->block->context;
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "copy %s %s", direction == GPUC_TO_REGION ? "from" : "to",
                       storage->image ? "an image" : storage->global))
        return false;
    const gpuc_region region = gpuc_region_of(storage->block, storage->guard_bytes, storage->bytes);
    void *queue = gpuc_transfer_queue(context);
    return gpuc_may(session,
                    storage->image
                        ? session->backend->copy_image(queue, storage->image, &storage->image_desc, direction,
                                                       region, &session->log.log)
                        : session->backend->copy_global(queue, storage->program->handle, storage->global,
                                                        direction, region, &session->log.log));
}
