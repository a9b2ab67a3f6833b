/* Makes, names and frees buffers. */
#include "include/data.h"
#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
#include "src/running/needs.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t gpuc_product_or_zero(int64_t a, int64_t b)
{
    return a > 0 && b > 0 && a <= INT64_MAX / b ? a * b : 0;
}

static gpuc_buffer *gpuc_new_buffer(const char *file, int line, const gpuc_storage_desc *desc)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = NULL;
    if (test && gpuc_can_use_device(test, "making a buffer") &&
        (!(desc->flags & GPUC_IMPL_HOST_VISIBLE) || gpuc_need(test, GPUC_SHARED_MEMORY)))
        storage = gpuc_new_storage(test, test->queue->context, desc);
    gpuc_buffer *buffer =
        gpuc_own_span(test, storage, desc->element, 0, gpuc_product_or_zero(desc->rows, desc->columns));
    gpuc_leave();
    return buffer;
}

gpuc_buffer *gpuc_impl_buffer(const char *file, int line, gpuc_element element, int64_t count, uint32_t flags)
{
    const gpuc_storage_desc desc = {element, 1, count, count, false, flags};
    return gpuc_new_buffer(file, line, &desc);
}

gpuc_buffer *gpuc_impl_matrix(const char *file, int line, gpuc_element element, int64_t rows, int64_t columns,
                              int64_t pitch, uint32_t flags)
{
    const gpuc_storage_desc desc = {element, rows, columns, pitch, true, flags};
    return gpuc_new_buffer(file, line, &desc);
}

gpuc_buffer *gpuc_impl_buffer_from(const char *file, int line, gpuc_element element, gpuc_element from,
                                   const void *values, int64_t count)
{
    gpuc_buffer *buffer = gpuc_impl_buffer(file, line, element, count, GPUC_IMPL_GUARDED);
    gpuc_impl_fill_array(file, line, buffer, "the new buffer", from, values, count);
    return buffer;
}

gpuc_buffer *gpuc_impl_slice(const char *file, int line, gpuc_buffer *buffer, int64_t first, int64_t count)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    const gpuc_span *whole = gpuc_find_any_span(test, buffer, "what gpuc_slice was given");
    gpuc_buffer *slice = NULL;
    if (whole) {
        const bool fits = first >= 0 && count >= 0 && count <= whole->count - first;
        if (!fits)
            gpuc_stop(test,
                      "a slice of %" PRId64 " elements from %" PRId64
                      " must lie within the buffer's %" PRId64,
                      count, first, whole->count);
        slice = gpuc_own_span(test, fits ? whole->storage : NULL, whole->element,
                              fits ? whole->first + first : 0, count);
        ((gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, slice))->layout = whole->layout;
    }
    gpuc_leave();
    return slice;
}

gpuc_buffer *gpuc_impl_host_buffer(const char *file, int line, gpuc_element element, const void *memory,
                                   int64_t count)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    gpuc_storage *storage =
        test && !test->stopped ? gpuc_adopt_storage(test, NULL, element, memory, count) : NULL;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, count);
    gpuc_leave();
    return buffer;
}

void gpuc_impl_allow_overread(const char *file, int line, gpuc_buffer *buffer, const char *text,
                              int64_t bytes)
{
    gpuc_running *test = gpuc_enter_device(file, line, "allowing an overread");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    gpuc_storage *storage = span ? span->storage : NULL;
    if (storage && (bytes > GPUC_LARGEST_STEP || bytes < -GPUC_LARGEST_STEP)) {
        gpuc_stop(test, "an overread can be of at most 16 MiB, not %" PRId64 " bytes", bytes);
    } else if (storage && storage->flags & GPUC_IMPL_STAGED) {
        gpuc_stop(test, "%s is not memory that gpucheck places for kernels, so it cannot be padded", text);
    } else if (storage && storage->native) {
        gpuc_stop(test, "%s may have to move, so allow the overread before taking its native handle", text);
    } else if (storage) {
        size_t *allowed = &storage->overread[bytes > 0];
        *allowed = GPUC_MAX(*allowed, (size_t)(bytes > 0 ? bytes : -bytes));
        if (*allowed > (bytes > 0 ? storage->guard_after : storage->guard_bytes))
            gpuc_move_storage(test, storage, storage->block->kind == GPUC_BLOCK_ADDRESSED);
    }
    gpuc_leave();
}

/* 0 for an unknown format. */
static int64_t gpuc_pixel_bytes(gpuc_channels channels, gpuc_channel_type type)
{
    static const uint8_t channel_counts[] = {1, 1, 2, 2, 3, 4, 4, 4, 1, 1, 2, 3, 4};
    static const uint8_t type_bytes[] = {1, 2, 1, 2, 2, 2, 4, 1, 2, 4, 1, 2, 4, 2, 4};
    const size_t order = (size_t)channels - GPUC_CHANNELS_R, kind = (size_t)type - GPUC_SNORM_INT8;
    if (order >= sizeof channel_counts || kind >= sizeof type_bytes) return 0;
    const bool packed = type >= GPUC_UNORM_SHORT_565 && type <= GPUC_UNORM_INT_101010;
    return (int64_t)type_bytes[kind] * (packed ? 1 : channel_counts[order]);
}

static gpuc_storage *gpuc_image_storage(gpuc_running *test, gpuc_image_desc image_desc,
                                        const gpuc_storage_desc *desc)
{
    gpuc_context *context = test->queue->context;
    if (desc->rows < 1 || desc->columns < 1)
        gpuc_stop(test,
                  "an image needs sizes of at least 1, a known format, and a type that divides its pixel");
    gpuc_storage *storage =
        !test->stopped && gpuc_need(test, GPUC_IMAGES) ? gpuc_new_storage(test, context, desc) : NULL;
    if (storage && image_desc.shape == GPUC_SHAPE_BUFFER) image_desc.memory = storage->block->memory;
    if (!storage || !(storage->image = gpuc_create_image(context, &image_desc))) return NULL;
    storage->image_desc = image_desc;
    return gpuc_prepare_past_gate(test, storage) ? storage : NULL;
}

gpuc_buffer *gpuc_impl_image_of(const char *file, int line, gpuc_element element, gpuc_channels channels,
                                gpuc_channel_type channel_type, gpuc_image_shape shape, int64_t width,
                                int64_t height, int64_t depth)
{
    const int64_t pixel = gpuc_pixel_bytes(channels, channel_type), size = (int64_t)element.size;
    const int64_t columns = size && pixel % size == 0 ? gpuc_product_or_zero(width, pixel / size) : 0,
                  rows = gpuc_product_or_zero(height, depth);
    const gpuc_image_desc image_desc = {channels,      channel_type, (size_t)width, (size_t)height,
                                        (size_t)depth, shape,        NULL};
    const uint32_t flags = GPUC_IMPL_STAGED | (shape == GPUC_SHAPE_BUFFER ? GPUC_IMPL_NO_GUARDS : 0);
    const gpuc_storage_desc desc = {element, rows, columns, columns, true, flags};
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = test && gpuc_can_use_device(test, "making an image")
                                ? gpuc_image_storage(test, image_desc, &desc)
                                : NULL;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, gpuc_product_or_zero(rows, columns));
    gpuc_leave();
    return buffer;
}

int64_t gpuc_count(gpuc_buffer *buffer)
{
    const gpuc_span *span =
        gpuc_find_any_span(gpuc_enter_for(NULL, 0, buffer), buffer, "what gpuc_count was given");
    const int64_t count = span ? span->count : 0;
    gpuc_leave();
    return count;
}

void gpuc_name_buffer(gpuc_buffer *buffer, const char *name)
{
    gpuc_running *test = gpuc_enter_buffer(NULL, 0, buffer, "naming a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, name ? name : "what gpuc_name_buffer was given");
    if (span && !name) {
        gpuc_stop(test, "gpuc_name_buffer needs a name, not NULL");
    } else if (span) {
        free(span->storage->name);
        span->storage->name = gpuc_copy_string(name);
    }
    gpuc_leave();
}

void gpuc_impl_free(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "freeing a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    if (span && !gpuc_is_whole(span)) {
        gpuc_stop(test, "%s is a slice, and only a whole buffer can be freed", text);
    } else if (span) {
        gpuc_storage *storage = span->storage;
        gpuc_expose_fully(test, storage);
        storage->freed = GPUC_IS_ON_HOST(storage) || gpuc_inspect(test);
        /* A capture may still need a freed input's shape. */
        if (storage->freed && !test->execution->recorder) gpuc_empty_storage(test, storage);
    }
    gpuc_leave();
}
