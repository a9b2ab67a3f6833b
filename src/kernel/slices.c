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

/* How much is copied on each side of the slice: as much as the widest guard. */
static size_t gpuc_stand_in_margin(const gpuc_running *test)
{
    return GPUC_MAX((size_t)64 << 10, test->session->info.view_alignment);
}

/* The bytes of the block that the stand-in holds. */
static gpuc_region gpuc_surroundings(const gpuc_running *test, const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    const gpuc_region own = gpuc_span_region(span);
    const size_t margin = gpuc_stand_in_margin(test), start = own.offset - GPUC_MIN(own.offset, margin);
    const size_t end = GPUC_MIN(own.offset + own.bytes + margin, storage->bytes + 2 * storage->guard_bytes);
    return gpuc_region_of(storage->block, start, end - start);
}

static gpuc_region gpuc_in_stand_in(const gpuc_running *test, const gpuc_span *span, gpuc_region part)
{
    return gpuc_region_of(
        span->stand_in, part.offset + gpuc_stand_in_margin(test) - gpuc_span_region(span).offset, part.bytes);
}

/* NULL unless that argument is another span of the same storage. */
static const gpuc_span *gpuc_sibling(const gpuc_running *test, const gpuc_call *call, size_t index,
                                     const gpuc_span *span)
{
    const gpuc_span *other = gpuc_argument_span(test, &call->arguments[index]);
    return other && other != span && other->storage == span->storage ? other : NULL;
}

void *gpuc_fill_stand_in(gpuc_running *test, const gpuc_call *call, gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    gpuc_context *context = storage->block->context;
    gpuc_text why = GPUC_ZEROED;
    gpuc_text_printf(&why, "%s, so a slice must start at a multiple of %" PRIu32 " bytes; ",
                     storage->native ? "the test has this buffer's native handle" : "this device has no SVM",
                     test->session->info.view_alignment);
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_sibling(test, call, i, span);
        if (other && other->first < span->first + span->count && span->first < other->first + other->count)
            gpuc_skip(test, "%sa copy cannot stand in for one that overlaps another argument", why.data);
    }
    gpuc_text_printf(&why, "%s gets an aligned copy, and its handling of this alignment is not tested",
                     call->kernel->name);
    if (!test->stopped && !test->is_rerun && !storage->had_stand_in)
        gpuc_emit_at(GPUC_EVENT_NOTE, test->place, why.data);
    storage->had_stand_in = true;
    gpuc_text_free(&why);
    if (test->stopped) return NULL;

    const size_t margin = gpuc_stand_in_margin(test), bytes = gpuc_span_region(span).bytes;
    if (!span->stand_in) span->stand_in = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes + 2 * margin);
    const gpuc_region around = gpuc_surroundings(test, span);
    return span->stand_in && gpuc_wait_for_all(test, &context->queue) &&
                   gpuc_copy_region(context, gpuc_in_stand_in(test, span, around), around)
               ? gpuc_main_view(span->stand_in, margin, bytes)
               : NULL;
}

/* What lies between two arguments is taken from the first, so that no copy undoes another's writes. */
void gpuc_copy_back(gpuc_running *test, const gpuc_call *call, const gpuc_span *span)
{
    const gpuc_region around = gpuc_surroundings(test, span);
    size_t start = around.offset, end = around.offset + around.bytes;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_sibling(test, call, i, span);
        if (other && other->first < span->first) start = gpuc_span_region(span).offset;
        if (other && other->first > span->first) end = GPUC_MIN(end, gpuc_span_region(other).offset);
    }
    const gpuc_region part = gpuc_region_of(span->storage->block, start, end - start);
    gpuc_copy_region(span->storage->block->context, part, gpuc_in_stand_in(test, span, part));
}
