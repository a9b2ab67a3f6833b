#include "src/buffer/constants.h"
#include "src/buffer/offload.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_PROMISE_COSTS = 8, GPUC_LARGEST_QUICK_PROMISE = 16 << 20, GPUC_QUICK_PROMISE = 1 << 20 };

/* Reads a changed element again, in another transfer, so that the kernel is not blamed for the driver. */
static bool gpuc_was_misread(gpuc_running *test, const gpuc_storage *storage, int64_t index,
                             const char *before)
{
    const size_t offset = gpuc_offset_of(storage, index), size = storage->element.size;
    gpuc_staging *again = gpuc_download(storage->block, storage->guard_bytes + offset,
                                        GPUC_MIN(storage->bytes - offset, size + 64), storage->poison);
    const bool was_misread = again && memcmp(again->data, before, size) == 0;
    gpuc_release_staging(again);
    if (was_misread)
        gpuc_note(test,
                  "the driver gave two values for one element of a const buffer, so that was not checked");
    return was_misread || !again;
}

/* Compares the elements from `first` on, and reports the first that changed. */
static bool gpuc_kept_promise(gpuc_running *test, const gpuc_storage *storage, int64_t first, size_t count,
                              const char *before, const char *now)
{
    const gpuc_promise *promise = &storage->promise;
    const size_t size = storage->element.size;
    if (memcmp(before, now, count * size) == 0) return true;
    for (; memcmp(before, now, size) == 0; before += size, now += size)
        first++;
    if (gpuc_was_misread(test, storage, first, before)) return false;
    gpuc_text report = GPUC_ZEROED;
    gpuc_put_storage_name(&report, storage);
    gpuc_text_put(&report, ": written, though it was passed to a const pointer\nthe first change is at ");
    gpuc_put_offset(&report, storage, (int64_t)gpuc_offset_of(storage, first));
    if (storage->element.type != GPUC_TYPE_BYTES) {
        gpuc_text_put(&report, ": from ");
        gpuc_number_spell(&report, storage->element.type, before);
        gpuc_text_put(&report, " to ");
        gpuc_number_spell(&report, storage->element.type, now);
    }
    gpuc_put_writers(&report, &promise->first, &promise->last);
    const gpuc_place operation = test->place;
    test->place = promise->first.place;
    gpuc_fail(test, "%s", report.data);
    test->place = operation;
    gpuc_text_free(&report);
    return false;
}

static bool gpuc_judge_stretch(gpuc_running *test, gpuc_storage *storage, int64_t first, int64_t count)
{
    const gpuc_storage_copy copy = {storage, storage->promise.copy, false};
    gpuc_cursor now = gpuc_start_reading(storage, first, count),
                before = gpuc_start_reading_copy(&copy, first, count);
    before.copy_start = gpuc_offset_of(storage, storage->promise.elements.first);
    bool kept = true;
    for (size_t piece; kept && (piece = gpuc_next_to_read(&now, SIZE_MAX)) != 0; first += (int64_t)piece) {
        if (copy.block && !gpuc_next_to_read(&before, piece)) break;
        kept = gpuc_kept_promise(test, storage, first, piece,
                                 copy.block ? before.piece : storage->known + (size_t)first * now.size,
                                 now.piece);
    }
    gpuc_close_cursor(&now);
    gpuc_close_cursor(&before);
    return kept;
}

/* A GPU screens a large buffer against its copy, as it would against expected values. */
static void gpuc_judge_against_copy(gpuc_running *test, gpuc_storage *storage)
{
    const gpuc_index_run elements = storage->promise.elements;
    gpuc_storage copied = *storage;
    gpuc_span now = GPUC_ZEROED;
    now.storage = storage;
    now.element = storage->element;
    now.count = copied.count = elements.count;
    gpuc_span before = now;
    now.first = elements.first;
    before.storage = &copied;
    copied.block = storage->promise.copy;
    copied.guard_bytes = 0;
    copied.bytes = (size_t)elements.count * now.element.size;
    gpuc_readback readback = GPUC_ZEROED;
    readback.span = &now;
    readback.want_span = &before;
    readback.desc = gpuc_describe_comparison(now.element, now.element, gpuc_bits(), now.count);
    const gpuc_index_runs open = gpuc_screen_on_device(test, &readback);
    for (size_t i = 0; i < open.count; i++)
        if (!gpuc_judge_stretch(test, storage, elements.first + open.items[i].first, open.items[i].count))
            break;
    free(open.items);
}

bool gpuc_judge_promise(gpuc_running *test, gpuc_storage *storage, const char *now)
{
    gpuc_promise *promise = &storage->promise;
    const gpuc_index_run elements = promise->elements;
    const size_t start = (size_t)elements.first * storage->element.size;
    if (elements.count && promise->copy)
        gpuc_judge_against_copy(test, storage);
    else if (elements.count && now)
        storage->is_known &= gpuc_kept_promise(test, storage, elements.first, (size_t)elements.count,
                                               storage->known + start, now + start);
    else if (elements.count)
        storage->is_known &= gpuc_judge_stretch(test, storage, elements.first, elements.count);
    promise->elements.count = 0;
    if (promise->copy && gpuc_finish(&promise->copy->context->queue)) {
        gpuc_return_block(promise->copy);
        promise->copy = NULL;
    }
    return GPUC_DEVICE_IS_WELL(test);
}

bool gpuc_settle_promise(gpuc_running *test, gpuc_storage *storage)
{
    gpuc_promise *promise = &storage->promise;
    if (promise->elements.count && !test->is_timing && promise->costs++ < GPUC_MOST_PROMISE_COSTS)
        return gpuc_finish_others(test->session, NULL) && gpuc_judge_promise(test, storage, NULL);
    promise->elements.count = 0;
    return true;
}

static bool gpuc_takes_const(const gpuc_call *call, size_t index)
{
    const gpuc_kernel_info *info = &call->kernel->info;
    return info->pointees && index < info->parameter_count && info->pointees[index].is_const;
}

/* The longest part of `elements` that the launch gets through no pointer that may write. */
static gpuc_index_run gpuc_unwritable(const gpuc_running *test, const gpuc_call *call,
                                      const gpuc_storage *storage, gpuc_index_run elements)
{
    for (size_t i = 0; i < call->count && elements.count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (!span || span->storage != storage || gpuc_takes_const(call, i)) continue;
        const gpuc_index_run writable = gpuc_span_reach(span);
        const int64_t end = elements.first + elements.count;
        const int64_t below = GPUC_MIN(writable.first, end) - elements.first,
                      above = end - GPUC_MAX(writable.first + writable.count, elements.first);
        if (above > below) elements.first = end - above;
        elements.count = GPUC_MAX(GPUC_MAX(below, above), 0);
    }
    return elements;
}

/* What the launch promises of a storage: what it gets as const, and all between. */
static gpuc_index_run gpuc_promised_by(const gpuc_running *test, const gpuc_call *call,
                                       const gpuc_storage *storage)
{
    gpuc_index_run elements = {0, 0};
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (span && span->storage == storage && gpuc_takes_const(call, i))
            gpuc_widen(&elements, gpuc_span_reach(span));
    }
    elements = gpuc_unwritable(test, call, storage, elements);
    const int64_t size = (int64_t)storage->element.size;
    if (test->session->quick && elements.count * size > GPUC_LARGEST_QUICK_PROMISE)
        elements.count = GPUC_QUICK_PROMISE / size + 1;
    return elements;
}

/* Copies are left to the first run. One must not make a queue wait for another, nor run on the clock. */
static bool gpuc_copy_promised(gpuc_running *test, gpuc_storage *storage, gpuc_index_run elements)
{
    gpuc_promise *promise = &storage->promise;
    if (test->run.reason != GPUC_RUN_AS_WRITTEN || test->is_timing || !gpuc_is_in_order(test) ||
        promise->costs++ >= GPUC_MOST_PROMISE_COSTS)
        return false;
    const size_t start = gpuc_offset_of(storage, elements.first),
                 bytes = gpuc_offset_of(storage, elements.first + elements.count) - start;
    promise->copy = gpuc_take_spare_block(storage->block->context, bytes);
    return promise->copy &&
           gpuc_copy_block(promise->copy, 0, storage->block, storage->guard_bytes + start, bytes);
}

static void gpuc_watch_constant(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *launch,
                                gpuc_storage *storage)
{
    gpuc_promise *promise = &storage->promise;
    const gpuc_index_run elements = gpuc_promised_by(test, call, storage);
    /* A kernel that could write the storage may have kept its address for a later one. */
    const bool is_known =
        storage->is_known && (!storage->was_writable || storage->known_after + 1 == launch->number);
    gpuc_index_run both = promise->elements;
    gpuc_widen(&both, elements);
    if (promise->elements.count && is_known && !promise->copy) promise->elements = both;
    if (promise->elements.count && (both.count > promise->elements.count ||
                                    gpuc_unwritable(test, call, storage, both).count < both.count)) {
        /* A wait would put two queues in order, or hang on the test's own gate. */
        if (!test->native && !test->queue->context->more_queues.count) gpuc_settle_promise(test, storage);
        promise->elements.count = 0;
    }
    if (!promise->elements.count && elements.count && !promise->copy &&
        ((is_known && storage->is_known) || gpuc_copy_promised(test, storage, elements))) {
        promise->elements = elements;
        promise->first = *launch;
    }
    promise->last = *launch;
}

bool gpuc_watch_constants(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *launch)
{
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (!span) continue;
        gpuc_storage *storage = span->storage;
        /* Work that gpucheck does not see may write through a native handle. */
        if (!storage->native && !storage->image && storage->promise.last.number != launch->number &&
            test->run.reason != GPUC_RUN_WITHOUT_POISON)
            gpuc_watch_constant(test, call, launch, storage);
        if (gpuc_takes_const(call, i)) continue;
        storage->is_known = false;
        storage->was_writable = true;
    }
    return GPUC_DEVICE_IS_WELL(test);
}
