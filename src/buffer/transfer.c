#include "src/buffer/transfer.h"
#include "src/device/helper_kernel.h"
#include "src/device/session.h"
#include "src/verify/poison.h"

#include <stdlib.h>
#include <string.h>

/* Where a window that starts at `first` ends. It takes in the padding after its last element. */
static int64_t gpuc_window_end(const gpuc_cursor *cursor, int64_t first)
{
    const gpuc_storage *storage = cursor->storage;
    /* A CPU device's windows should stay in the cache. A GPU's must be worth starting threads for. */
    const size_t bytes = gpuc_suits_helper_kernels(storage->block, storage->bytes) ? 8 << 20 : 2 << 20;
    const size_t place = gpuc_offset_of(storage, first) + bytes;
    const int64_t reach = place < storage->bytes ? gpuc_index_at(storage, (int64_t)place) : storage->count;
    return GPUC_MIN(GPUC_MAX(reach, first + 1), cursor->end);
}

static size_t gpuc_bytes_between(const gpuc_storage *storage, int64_t first, int64_t end)
{
    return gpuc_offset_of(storage, end) - gpuc_offset_of(storage, first);
}

static gpuc_cursor gpuc_cursor_over(gpuc_storage *storage, int64_t first, int64_t count)
{
    gpuc_cursor cursor = GPUC_ZEROED;
    cursor.storage = storage;
    cursor.next = cursor.window_first = cursor.window_end = first;
    cursor.end = first + count;
    cursor.size = storage->element.size;
    if (!GPUC_IS_ON_HOST(storage)) return cursor;
    cursor.is_direct = true;
    cursor.data = (char *)storage->block->memory + (size_t)first * cursor.size;
    cursor.window_end = cursor.end;
    return cursor;
}

gpuc_cursor gpuc_start_in_memory(gpuc_running *test, const gpuc_span *span)
{
    gpuc_cursor cursor = gpuc_cursor_over(span->storage, span->first, span->count);
    cursor.size = span->element.size;
    cursor.is_direct = true;
    cursor.data = cursor.owned = (char *)malloc((size_t)span->count * cursor.size + 1);
    cursor.window_end = cursor.data ? cursor.end : cursor.next;
    if (!cursor.data) gpuc_stop(test, "there is no host memory for a copy of a view's elements");
    return cursor;
}

static size_t gpuc_take_piece(gpuc_cursor *cursor, size_t most)
{
    const size_t count = GPUC_MIN((size_t)(cursor->window_end - cursor->next), most);
    cursor->piece = cursor->data + (size_t)(cursor->next - cursor->window_first) * cursor->size;
    cursor->next += (int64_t)count;
    return count;
}

void gpuc_close_cursor(gpuc_cursor *cursor)
{
    gpuc_release_staging(cursor->staging);
    gpuc_release_staging(cursor->coming);
    free(cursor->owned);
    cursor->staging = cursor->coming = NULL;
    cursor->owned = NULL;
}

/* The part of one row that lies in a window: its offset there without and with padding, its size, and the
 * size of the padding that follows it. */
typedef struct {
    size_t packed, spread, bytes, padding;
} gpuc_row_part;

static gpuc_row_part gpuc_row_in_window(const gpuc_storage *storage, size_t start, int64_t first, int64_t end,
                                        int64_t row)
{
    const size_t size = storage->element.size;
    const int64_t row_end = (row + 1) * storage->columns;
    const int64_t from = GPUC_MAX(first, row_end - storage->columns), to = GPUC_MIN(end, row_end);
    const size_t offset = gpuc_offset_of(storage, from), bytes = (size_t)(to - from) * size;
    const gpuc_row_part part = {(size_t)(from - first) * size, offset - start, bytes,
                                gpuc_offset_of(storage, to) - offset - bytes};
    return part;
}

static void gpuc_spread_rows(const gpuc_storage *storage, char *data, int64_t first, int64_t end)
{
    if (!GPUC_HAS_GAPS(storage)) return;
    const size_t start = gpuc_offset_of(storage, first);
    for (int64_t row = (end - 1) / storage->columns; row >= first / storage->columns; row--) {
        const gpuc_row_part part = gpuc_row_in_window(storage, start, first, end, row);
        const size_t after = part.spread + part.bytes;
        memmove(data + part.spread, data + part.packed, part.bytes);
        gpuc_guard_fill(storage->guard, (int64_t)(start + after), data + after, part.padding);
    }
}

void gpuc_pack_rows(const gpuc_storage *storage, char *data, int64_t first, int64_t end,
                    gpuc_guard_damage *damage)
{
    if (!GPUC_HAS_GAPS(storage)) return;
    const size_t start = gpuc_offset_of(storage, first);
    for (int64_t row = first / storage->columns; row * storage->columns < end; row++) {
        const gpuc_row_part part = gpuc_row_in_window(storage, start, first, end, row);
        const size_t after = part.spread + part.bytes;
        if (damage)
            gpuc_guard_inspect(storage->guard, (int64_t)(start + after), data + after, part.padding, damage);
        memmove(data + part.packed, data + part.spread, part.bytes);
    }
}

static bool gpuc_send_guard(gpuc_storage *storage, int64_t offset, size_t bytes)
{
    if (bytes == 0) return true;
    gpuc_staging *staging = gpuc_acquire_staging(storage->block->context, bytes);
    if (!staging) return false;
    gpuc_guard_fill(storage->guard, offset, staging->data, bytes);
    return gpuc_queue_upload(staging, storage->block, (size_t)(offset + (int64_t)storage->guard_bytes));
}

bool gpuc_send_guards(gpuc_storage *storage)
{
    storage->fresh = false;
    return gpuc_send_guard(storage, -(int64_t)storage->guard_bytes, storage->guard_bytes) &&
           gpuc_send_guard(storage, (int64_t)storage->bytes, storage->guard_after);
}

gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first, int64_t count)
{
    if (storage->fresh) storage->sound_after = test->last_launch.number;
    if (count < storage->count)
        gpuc_prepare(test, storage);
    else if (storage->fresh && (!gpuc_is_small(storage) || count == 0 || GPUC_IS_ON_HOST(storage)))
        gpuc_send_guards(storage);
    gpuc_forget_contents(storage);
    storage->known_after = test->last_launch.number;
    return gpuc_cursor_over(storage, first, count);
}

static void gpuc_send_window(gpuc_cursor *writer)
{
    gpuc_storage *storage = writer->storage;
    if (writer->keeps_head && writer->window_first == 0) {
        storage->history.head_bytes =
            GPUC_MIN((size_t)writer->next * storage->element.size, (size_t)GPUC_HEAD_BYTES);
        memcpy(storage->history.head, writer->data, storage->history.head_bytes);
    }
    if (gpuc_is_small(storage) && writer->window_end - writer->window_first == storage->count)
        gpuc_learn_contents(storage, writer->data);
    gpuc_spread_rows(storage, writer->data, writer->window_first, writer->window_end);
    const size_t margin = (size_t)(writer->data - writer->staging->data);
    if (storage->fresh) {
        gpuc_guard_fill(storage->guard, -(int64_t)margin, writer->staging->data, margin);
        gpuc_guard_fill(storage->guard, (int64_t)storage->bytes, writer->data + storage->bytes,
                        storage->guard_after);
    }
    gpuc_queue_upload(writer->staging, storage->block,
                      storage->guard_bytes + gpuc_offset_of(storage, writer->window_first) - margin);
    writer->staging = NULL;
    storage->fresh = false;
    storage->changes++;
}

size_t gpuc_next_to_write(gpuc_cursor *writer, size_t most)
{
    const gpuc_storage *storage = writer->storage;
    if (writer->staging && writer->next == writer->window_end) gpuc_send_window(writer);
    if (writer->next == writer->end || most == 0) return 0;
    if (!writer->staging && !writer->is_direct) {
        /* Small fresh storage goes in one write, with its guards. */
        const size_t margin = storage->fresh ? storage->guard_bytes : 0,
                     guards = storage->fresh ? margin + storage->guard_after : 0;
        writer->window_first = writer->next;
        writer->window_end = gpuc_window_end(writer, writer->next);
        const size_t bytes = gpuc_bytes_between(storage, writer->next, writer->window_end);
        writer->staging = gpuc_acquire_staging(storage->block->context, bytes + guards);
        if (!writer->staging) return 0;
        writer->data = writer->staging->data + margin;
    }
    return gpuc_take_piece(writer, most);
}

static void gpuc_put_poison(const gpuc_running *test, const gpuc_storage *storage, void *to, size_t bytes)
{
    if (storage->guard.is_plain)
        memset(to, storage->guard.byte, bytes);
    else
        gpuc_poison_fill(storage->element.type, test->run.flipped, to, bytes);
}

void gpuc_write_poison(const gpuc_running *test, gpuc_cursor *writer)
{
    for (size_t count; (count = gpuc_next_to_write(writer, SIZE_MAX)) != 0;)
        gpuc_put_poison(test, writer->storage, writer->piece, count * writer->size);
}

bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage)
{
    if (!storage->fresh) return true;
    storage->sound_after = test->last_launch.number;
    storage->history.head_bytes = storage->history.filled ? 0 : GPUC_HEAD_BYTES;
    gpuc_put_poison(test, storage, storage->history.head, GPUC_HEAD_BYTES);
    /* Inspecting any guard may read the elements too, and the tool would report that. */
    if (test->run.reason == GPUC_RUN_WITHOUT_POISON && !GPUC_HAS_GAPS(storage) &&
        storage->guard_bytes + storage->guard_after == 0)
        return gpuc_send_guards(storage);
    /* The device fills four bytes at a time. The back guard then covers what that writes past the end. */
    const size_t rounded = (storage->bytes + 3) / 4 * 4;
    if (!gpuc_is_small(storage) && !GPUC_HAS_GAPS(storage) &&
        rounded <= storage->bytes + storage->guard_after &&
        gpuc_fill_block(storage->block, storage->guard_bytes, rounded, storage->poison))
        return gpuc_send_guards(storage);

    gpuc_cursor writer = gpuc_start_writing(test, storage, 0, storage->count);
    gpuc_write_poison(test, &writer);
    return GPUC_DEVICE_IS_WELL(test);
}

bool gpuc_prepare_past_gate(gpuc_running *test, gpuc_storage *storage)
{
    if (!storage->fresh) return true;
    gpuc_context *context = storage->block->context;
    const char *doing = test->doing;
    /* Looking for a gate waits for every queue, which could hide a race. So it is done only where a wait
     * follows anyway: not for an image, nor for shared memory, which the host writes. */
    const bool may_be_gated =
        storage->image ? test->native : storage->block->kind != GPUC_BLOCK_SHARED && gpuc_seems_gated(test);
    const bool bypasses = may_be_gated && gpuc_open_bypass(context);
    test->doing = doing;
    const bool prepared = gpuc_prepare(test, storage) && gpuc_mirror(storage, GPUC_FROM_REGION);
    return (!bypasses || gpuc_close_bypass(context)) && prepared;
}

gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count)
{
    gpuc_cursor reader = gpuc_cursor_over(storage, first, count);
    if (!storage->snapshot) return reader;
    reader.staging = storage->snapshot;
    reader.data = reader.staging->data + storage->guard_bytes + (size_t)first * storage->element.size;
    reader.window_end = reader.end;
    storage->snapshot = NULL;
    return reader;
}

gpuc_cursor gpuc_start_reading_copy(const gpuc_storage_copy *copy, int64_t first, int64_t count)
{
    gpuc_cursor reader = gpuc_cursor_over(copy->storage, first, count);
    reader.copy = copy->block;
    return reader;
}

static gpuc_staging *gpuc_queue_window(const gpuc_cursor *reader, int64_t first)
{
    const gpuc_storage *storage = reader->storage;
    if (first == reader->end || reader->is_direct) return NULL;
    const size_t offset = gpuc_offset_of(storage, first);
    return gpuc_queue_download(reader->copy ? reader->copy : storage->block,
                               reader->copy ? offset - reader->copy_start : offset + storage->guard_bytes,
                               gpuc_bytes_between(storage, first, gpuc_window_end(reader, first)),
                               storage->poison);
}

size_t gpuc_next_to_read(gpuc_cursor *reader, size_t most)
{
    if (most == 0) return 0;
    if (reader->next < reader->window_end) return gpuc_take_piece(reader, most);
    gpuc_release_staging(reader->staging);
    reader->staging = reader->coming ? reader->coming : gpuc_queue_window(reader, reader->next);
    reader->coming = NULL;
    if (!reader->staging || !gpuc_finish_download(reader->staging)) {
        gpuc_close_cursor(reader);
        return 0;
    }
    reader->data = reader->staging->data;
    reader->window_first = reader->next;
    reader->window_end = gpuc_window_end(reader, reader->next);
    reader->coming = gpuc_queue_window(reader, reader->window_end);
    gpuc_pack_rows(reader->storage, reader->data, reader->window_first, reader->window_end, reader->padding);
    return gpuc_take_piece(reader, most);
}
