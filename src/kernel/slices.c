#include "src/kernel/slices.h"
#include "src/buffer/inspect.h"

#include <inttypes.h>

bool gpuc_give_address(gpuc_running *test, const gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    gpuc_block *old = storage->block;
    if (old->address || storage->native || gpuc_can_view(old, gpuc_span_region(span).offset)) return true;
    const size_t bytes = storage->bytes + 2 * storage->guard_bytes;
    gpuc_block *moved = gpuc_take_block(old->context, GPUC_BLOCK_ADDRESSED, bytes);
    if (moved && gpuc_wait_for_all(test, NULL) && gpuc_copy_block(moved, 0, old, 0, bytes) &&
        gpuc_finish(&old->context->queue)) {
        gpuc_release_views(test, storage);
        storage->block = moved;
    }
    gpuc_return_block(storage->block == moved ? old : moved);
    return test->session->status == GPUC_OK;
}

/* The slice starts this far into its copy. That is aligned, and leaves room for the widest guard. */
static size_t gpuc_copy_margin(const gpuc_running *test)
{
    return GPUC_MAX((size_t)64 << 10, test->session->info.view_alignment);
}

/* The part of the storage's block that the copy holds: the slice, and up to a margin on each side. */
static gpuc_region gpuc_surroundings(const gpuc_running *test, const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    const gpuc_region own = gpuc_span_region(span);
    const size_t margin = gpuc_copy_margin(test), start = own.offset - GPUC_MIN(own.offset, margin);
    const size_t end = GPUC_MIN(own.offset + own.bytes + margin, storage->bytes + 2 * storage->guard_bytes);
    return gpuc_region_of(storage->block, start, end - start);
}

static size_t gpuc_offset_in_copy(const gpuc_running *test, const gpuc_span *span, size_t offset_in_block)
{
    return offset_in_block + gpuc_copy_margin(test) - gpuc_span_region(span).offset;
}

/* NULL unless that argument is another span of the same storage. */
static const gpuc_span *gpuc_sibling(const gpuc_running *test, const gpuc_call *call, size_t index,
                                     const gpuc_span *span)
{
    const gpuc_span *other = gpuc_argument_span(test, &call->arguments[index]);
    return other && other != span && other->storage == span->storage ? other : NULL;
}

void *gpuc_make_aligned_copy(gpuc_running *test, const gpuc_call *call, gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    gpuc_context *context = storage->block->context;
    gpuc_text why =
        gpuc_new_text("%s, so a slice must start at a multiple of %" PRIu32 " bytes",
                      storage->native ? "the test has this buffer's native handle" : "this device has no SVM",
                      test->session->info.view_alignment);
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_sibling(test, call, i, span);
        if (other && other->first < span->first + span->count && span->first < other->first + other->count)
            gpuc_skip(test, "%s; a copy cannot stand in for one that overlaps another argument", why.data);
    }
    if (!test->stopped && !storage->had_aligned_copy)
        gpuc_note(test, "%s; %s gets an aligned copy, and its handling of this alignment is not tested",
                  why.data, call->kernel->name);
    storage->had_aligned_copy = true;
    gpuc_text_free(&why);
    if (test->stopped) return NULL;

    const size_t margin = gpuc_copy_margin(test), bytes = gpuc_span_region(span).bytes;
    if (!span->aligned_copy)
        span->aligned_copy = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes + 2 * margin);
    const gpuc_region around = gpuc_surroundings(test, span);
    if (!span->aligned_copy || !gpuc_wait_for_all(test, &context->queue) ||
        !gpuc_copy_block(span->aligned_copy, gpuc_offset_in_copy(test, span, around.offset), storage->block,
                         around.offset, around.bytes))
        return NULL;
    return gpuc_main_view(span->aligned_copy, margin, bytes);
}

/* The bytes between two arguments are taken only from the earlier one's copy, so that no copy undoes what the
 * kernel wrote through another argument. */
static void gpuc_copy_back(gpuc_running *test, const gpuc_call *call, const gpuc_span *span)
{
    const gpuc_region around = gpuc_surroundings(test, span);
    size_t start = around.offset, end = around.offset + around.bytes;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_sibling(test, call, i, span);
        if (other && other->first < span->first) start = gpuc_span_region(span).offset;
        if (other && other->first > span->first) end = GPUC_MIN(end, gpuc_span_region(other).offset);
    }
    gpuc_copy_block(span->storage->block, start, span->aligned_copy, gpuc_offset_in_copy(test, span, start),
                    end - start);
}

void gpuc_copy_back_slices(gpuc_running *test, const gpuc_call *call)
{
    gpuc_device_queue *queue = test->queue;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        /* Copies go to the context's first queue, so a launch in another must be waited for. */
        if (span && span->aligned_copy && (queue == &queue->context->queue || gpuc_finish(queue)))
            gpuc_copy_back(test, call, span);
    }
}
