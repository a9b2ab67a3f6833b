#include "src/kernel/slices.h"
#include "src/buffer/constants.h"
#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
#include "src/compile/workarounds.h"

#include <inttypes.h>

const char *gpuc_why_unfit(const gpuc_running *test, const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    if (!storage) return "it was refused, and has no memory";
    if (storage->freed) return "it has been freed";
    if (GPUC_IS_ON_HOST(storage))
        return "it is host memory; GPUC_BUFFER_NATIVE takes memory that kernels can reach";
    if (storage->block->context != test->queue->context) return "the buffer belongs to another context";
    if (storage->global) return "kernels reach a device global by its name";
    if (storage->image && !gpuc_is_whole(span)) return "an image can only be passed whole";
    if (!gpuc_is_dense(span) && !gpuc_is_whole(span))
        return "its elements do not follow one another: pass the buffer that it is a view of";
    return NULL;
}

/* From here on, work that gpucheck does not see may use the storage. */
static bool gpuc_make_native(gpuc_running *test, gpuc_storage *storage)
{
    if (!gpuc_prepare_past_gate(test, storage) || !gpuc_settle_promise(test, storage)) return false;
    gpuc_forget_contents(storage);
    storage->native = true;
    storage->block->pool = NULL; /* the test could keep or alter the handle */
    gpuc_expose(test, storage);
    return true;
}

void *gpuc_give_out(gpuc_running *test, gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    if (storage->global || ((storage->image || !gpuc_is_dense(span)) && !gpuc_is_whole(span))) {
        gpuc_stop(test, "a device global, a field, or a part of an image has no native handle");
        return NULL;
    }
    if (!gpuc_can_view(storage->block, gpuc_span_region(span).offset)) {
        gpuc_stop(test,
                  "on this device, a slice has a native handle only if it starts at a multiple of %u bytes",
                  (unsigned)test->session->info.view_alignment);
        return NULL;
    }
    if (!GPUC_IS_ON_HOST(storage) && !gpuc_make_native(test, storage)) return NULL;
    return storage->image ? storage->image : gpuc_span_view(span);
}

bool gpuc_give_address(gpuc_running *test, const gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    if (storage->block->address || gpuc_can_view(storage->block, gpuc_span_region(span).offset)) return true;
    if (!gpuc_work_around("passed a slice that starts where no sub-buffer can, by SVM or as a copy"))
        return gpuc_skip(test, "under --verbatim, a slice must start at a multiple of %" PRIu32 " bytes here",
                         test->session->info.view_alignment);
    return storage->native || gpuc_move_storage(test, storage, true);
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
    const size_t end = GPUC_MIN(own.offset + own.bytes + margin,
                                storage->guard_bytes + storage->bytes + storage->guard_after);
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
        const gpuc_region own = gpuc_span_region(span), theirs = gpuc_span_region(other ? other : span);
        if (other && theirs.offset < own.offset + own.bytes && own.offset < theirs.offset + theirs.bytes)
            gpuc_skip(test, "%s; a copy cannot stand in for one that overlaps another argument", why.data);
    }
    if (!test->stopped && !storage->had_aligned_copy)
        gpuc_note(test, "%s; %s gets an aligned copy, and its handling of this alignment is not tested",
                  why.data, call->kernel->name);
    storage->had_aligned_copy = true;
    gpuc_text_free(&why);
    if (test->stopped) return NULL;

    const size_t margin = gpuc_copy_margin(test), bytes = gpuc_span_region(span).bytes;
    const gpuc_region around = gpuc_surroundings(test, span);
    /* An exact tool must find the copy's end where the buffer's is. */
    if (!span->aligned_copy && gpuc_tool_watching(&test->session->info))
        span->aligned_copy = gpuc_take_block(
            context, GPUC_BLOCK_EXACT,
            GPUC_MAX(gpuc_offset_in_copy(test, span, around.offset + around.bytes), margin + 1));
    else if (!span->aligned_copy)
        span->aligned_copy = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes + 2 * margin);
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
    const size_t own = gpuc_span_region(span).offset;
    size_t start = around.offset, end = around.offset + around.bytes;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_sibling(test, call, i, span);
        const size_t theirs = other ? gpuc_span_region(other).offset : own;
        if (theirs < own) start = own;
        if (theirs > own) end = GPUC_MIN(end, theirs);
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
