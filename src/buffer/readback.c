#include "src/buffer/readback.h"
#include "src/buffer/inspect.h"
#include "src/buffer/recorder.h"
#include "src/buffer/reuse.h"
#include "src/buffer/save.h"
#include "src/buffer/views.h"
#include "src/verify/number.h"
#include "src/verify/screen.h"
#include "src/verify/whole.h"

#include <stdlib.h>
#include <string.h>

gpuc_readback gpuc_readback_of(gpuc_running *test, const gpuc_buffer *buffer, const char *name,
                               const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_readback readback = GPUC_ZEROED;
    readback.span = gpuc_find_span(test, buffer, name);
    readback.name = readback.span ? gpuc_span_name(readback.span, name) : name;
    readback.want_text = want_text;
    readback.tolerance = tolerance;
    return readback;
}

static bool gpuc_may_hold_poison(const gpuc_span *span)
{
    return span && span->storage->poisoned && span->element.type == span->storage->element.type;
}

static void gpuc_describe_readback(const gpuc_running *test, gpuc_readback *readback, gpuc_element want)
{
    const gpuc_span *span = readback->span;
    gpuc_recheck *recheck = readback->recheck;
    gpuc_comparison_desc *desc = &readback->desc;
    *desc = gpuc_describe_comparison(span->element, want.size ? want : span->element, readback->tolerance,
                                     span->count);
    desc->want_nothing = !readback->want_text;
    desc->columns = gpuc_span_columns(span);
    if (desc->columns && span->layout.rank) desc->layout = &span->layout;
    desc->got_was_poisoned = gpuc_may_hold_poison(span);
    desc->want_was_poisoned = gpuc_may_hold_poison(readback->want_span);
    desc->flipped = test->run.flipped;
    desc->suspects = recheck ? &recheck->suspects : &readback->suspects;
    /* An element that has matched five bytes of poison over its runs is unwritten: a coincidence is too
     * unlikely. With fewer it stays a suspect, since the test's data may differ from run to run. */
    if (recheck && (test->run.trial + 1) * span->element.size < 5) desc->still_suspect = &readback->suspects;
    desc->sees_all = readback->want_text && (GPUC_NEEDS_WHOLE(desc->tolerance) ||
                                             test->execution->save_folder || test->execution->recorder);
    if (readback->want_text) gpuc_put_argument(&readback->want_name, readback->want_text, 0);
    desc->got_name = readback->name;
    desc->want_name = gpuc_text_string(&readback->want_name);
    desc->picture = &readback->picture;
}

/* Makes the span's block hold its current values, once the guards have been inspected. */
static bool gpuc_ready_to_read(gpuc_running *test, const gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    if (storage->timing_checked) *storage->timing_checked = true;
    if (!gpuc_prepare(test, storage)) return false;
    storage->keeps_snapshot =
        gpuc_is_small(storage) && !GPUC_IS_ON_HOST(storage) && test->run.reason != GPUC_RUN_WITHOUT_POISON;
    if (storage->keeps_snapshot || storage->native) gpuc_expose(test, storage);
    return !(storage->image || storage->global) ||
           (gpuc_wait_for_all(test, &storage->block->context->queue) && gpuc_mirror(storage, GPUC_TO_REGION));
}

static bool gpuc_open_readback(gpuc_running *test, gpuc_readback *readback, gpuc_element want)
{
    const gpuc_span *span = readback->span, *want_span = readback->want_span;
    const gpuc_comparison_desc *desc = &readback->desc;
    const gpuc_tolerance tolerance = readback->tolerance;
    gpuc_storage *storage = span->storage;
    const char *flaw = gpuc_tolerance_flaw(&tolerance);
    if (flaw) return gpuc_stop(test, "%s", flaw);
    readback->key = (uint64_t)storage->ordinal << 32 | storage->readbacks++;
    readback->recheck = gpuc_find_recheck(test, GPUC_RUN_FOR_POISON, readback->key);
    readback->counts_nans = (!readback->want_text || want_span) && gpuc_type_is_real(span->element.type) &&
                            (storage->last_use.launch.number || storage->native || storage->global);
    readback->extremes.ruled_out = test->run.is_rerun; /* they serve only a note */
    gpuc_describe_readback(test, readback, want);
    gpuc_text why = GPUC_ZEROED;
    readback->comparison = gpuc_comparison_begin(desc, &why);
    if (!readback->comparison) gpuc_stop(test, "%s", gpuc_text_string(&why));
    gpuc_text_free(&why);
    if (!readback->comparison) return false;
    if (desc->sees_all && (!(readback->kept[0] = (char *)calloc((size_t)desc->count, desc->got.size)) ||
                           !(readback->kept[1] = (char *)calloc((size_t)desc->count, desc->want.size))))
        return gpuc_stop(test, "there is no host memory for a copy of %s and its expected values",
                         readback->name);

    /* A read has no tolerance of its own, and two right results may differ in their rounding. */
    const bool is_bare = !readback->want_text && tolerance.kind == GPUC_WITHIN_EQUAL;
    return gpuc_judge_reuse(test, span, readback->name, is_bare ? gpuc_nmse(1e-10) : tolerance) &&
           (!want_span || gpuc_judge_reuse(test, want_span, desc->want_name, tolerance));
}

/* Host buffers are read as they are, with no wait, so a callback can check one. */
static bool gpuc_open_reader(gpuc_running *test, gpuc_readback *readback)
{
    const gpuc_span *span = readback->span, *want_span = readback->want_span;
    const bool on_host =
        GPUC_IS_ON_HOST(span->storage) && (!want_span || GPUC_IS_ON_HOST(want_span->storage));
    if (!gpuc_ready_to_read(test, span) || (want_span && !gpuc_ready_to_read(test, want_span)) ||
        !(on_host || gpuc_inspect(test)))
        return false;
    readback->reader = gpuc_start_reading_span(test, span);
    return !test->stopped;
}

/* A view of another type is first read as its storage's type. False if that finds poison. */
static bool gpuc_search_under_view(gpuc_running *test, const gpuc_span *span, const char *name)
{
    gpuc_span searched;
    if (!span || !gpuc_span_for_poison(span, &searched) || test->run.reason == GPUC_RUN_ADVERSE) return true;
    gpuc_readback search = GPUC_ZEROED;
    search.span = &searched;
    search.name = name;
    const bool opened =
        gpuc_open_readback(test, &search, searched.element) && gpuc_open_reader(test, &search);
    const uint64_t failures = test->failures;
    while (opened && gpuc_next_to_judge(&search, NULL, SIZE_MAX)) {
    }
    if (opened && search.reader.next == search.reader.end) gpuc_judge_readback(test, &search);
    gpuc_close_readback(&search);
    return opened && test->failures == failures;
}

bool gpuc_start_readback(gpuc_running *test, gpuc_readback *readback, gpuc_element want)
{
    return gpuc_open_readback(test, readback, want) &&
           gpuc_search_under_view(test, readback->span, readback->name) &&
           gpuc_search_under_view(test, readback->want_span, readback->desc.want_name) &&
           gpuc_open_reader(test, readback);
}

size_t gpuc_next_to_judge(gpuc_readback *readback, const void *want, size_t most)
{
    enum { GPUC_LEAST_BYTES_FOR_THREADS = 4 << 20 };
    const gpuc_comparison_desc *desc = &readback->desc;
    const int64_t index = readback->reader.next - readback->span->first;
    const size_t count = gpuc_next_to_read(&readback->reader, most);
    const char *got = readback->reader.piece;
    if (count == 0) return 0;
    if (readback->counts_nans) gpuc_find_nans(&readback->nans, desc->got, got, index, count);
    gpuc_extremes_add(&readback->extremes, desc, want ? want : got, count);
    if (want && desc->sees_all) {
        memcpy(readback->kept[0] + readback->kept_count * desc->got.size, got, count * desc->got.size);
        memcpy(readback->kept[1] + readback->kept_count * desc->want.size, want, count * desc->want.size);
        readback->kept_count += count;
        if (GPUC_NEEDS_WHOLE(desc->tolerance)) return count;
    }
    const bool screens = !readback->screen_failed && count * desc->got.size >= GPUC_LEAST_BYTES_FOR_THREADS;
    if (screens && gpuc_screen_on_threads(desc, got, want, count)) {
        gpuc_comparison_skip(readback->comparison, (int64_t)count);
    } else {
        readback->screen_failed |= screens; /* what stopped the screen is likely to come again */
        gpuc_comparison_feed(readback->comparison, got, want, count);
    }
    return count;
}

bool gpuc_compare_with(gpuc_readback *readback, const void *want, size_t count)
{
    for (size_t done = 0, piece; done < count; done += piece) {
        piece =
            gpuc_next_to_judge(readback, (const char *)want + done * readback->desc.want.size, count - done);
        if (piece == 0) return false;
    }
    return true;
}

gpuc_comparison_result gpuc_end_readback(gpuc_readback *readback, gpuc_text *report)
{
    /* Under a tolerance that needs all the elements at once, the comparator has been fed nothing. */
    const bool is_kept =
        GPUC_NEEDS_WHOLE(readback->tolerance) && (int64_t)readback->kept_count == readback->desc.count;
    const gpuc_comparison_result result = gpuc_comparison_end(readback->comparison, is_kept ? NULL : report);
    readback->comparison = NULL;
    return is_kept ? gpuc_compare_whole(&readback->desc, readback->kept[0], readback->kept[1], report)
                   : result;
}

/* A GPU's arithmetic drops a NaN's payload, so the comparator cannot always see that it came from poison. */
static void gpuc_put_nan_hint(gpuc_text *report, const gpuc_running *test)
{
    enum { GPUC_MOST_NAMED = 4 };
    int named = 0;
    gpuc_text_put(report, "\na kernel gets NaN if it reads past a buffer or a row");
    for (size_t i = 0; i < test->storages.count && named < GPUC_MOST_NAMED; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        if (storage->poisoned && storage->last_use.launch.number &&
            gpuc_type_is_real(storage->element.type)) {
            gpuc_text_put(report, named++ ? ", " : ", or from an unfilled buffer (here: ");
            gpuc_put_storage_name(report, storage);
        }
    }
    gpuc_text_printf(report, "%s, or after an overflow, from inf - inf or inf / inf", named ? ")" : "");
}

static void gpuc_report_mismatch(gpuc_running *test, const gpuc_readback *readback,
                                 gpuc_comparison_result result, gpuc_text *report)
{
    const gpuc_launch_record *last = &readback->span->storage->last_use.launch;
    const bool may_guess = test->run.reason != GPUC_RUN_ADVERSE; /* such a run names the cause */
    if (may_guess && result.unexpected_nans) gpuc_put_nan_hint(report, test);
    if (test->run.number_byte)
        gpuc_text_put(report, "\nit passed while guards and poison were NaN, and not now that they are "
                              "numbers: a kernel reads past a buffer or a row, or from an unfilled buffer");
    if (may_guess && result.is_scrambled && last->shares_local_memory)
        gpuc_text_printf(report,
                         "\nthe errors are large and in no known pattern, and %s uses local memory: if its "
                         "indices are right, look for a missing barrier, or for a read before a write",
                         last->kernel);
    if (readback->kept_count && test->execution->save_folder) gpuc_save_failure(test, readback, report);
    if (test->execution->recorder && !GPUC_IS_ON_HOST(readback->span->storage))
        test->execution->recorder->mismatch(test, readback, result.unwritten, report->data);
    const bool confirms = readback->recheck && result.unwritten;
    if (confirms)
        gpuc_confirm_recheck(test, report);
    else
        gpuc_fail(test, "%s", report->data);
    if ((confirms || !test->muted) && readback->picture.size && !test->has_picture) {
        gpuc_emit(GPUC_EVENT_PICTURE, readback->picture.data);
        test->has_picture = true;
    }
}

void gpuc_judge_readback(gpuc_running *test, gpuc_readback *readback)
{
    gpuc_text report = GPUC_ZEROED;
    const gpuc_comparison_result result = gpuc_end_readback(readback, &report);
    test->checked |= readback->want_text != NULL;
    if (!result.mismatches) {
        const char *note =
            result.note ? result.note : gpuc_extremes_note(&readback->extremes, &readback->desc);
        if (note) gpuc_note(test, "%s", note);
        gpuc_judge_nans(test, readback->key, &readback->nans, &readback->desc);
    } else if (test->run.reason != GPUC_RUN_FOR_REUSE) { /* probes may spoil any result */
        gpuc_report_mismatch(test, readback, result, &report);
    }
    gpuc_text_free(&report);

    /* The elements that equal their poison go on to the next run. */
    gpuc_recheck *recheck = readback->recheck;
    if (recheck)
        recheck->trials++;
    else if (readback->suspects.count && !result.mismatches && test->run.reason == GPUC_RUN_AS_WRITTEN)
        recheck = gpuc_raise_recheck(test, GPUC_RUN_FOR_POISON, readback->key);
    if (!recheck) return;
    const gpuc_suspects earlier = recheck->suspects;
    recheck->suspects = readback->suspects;
    recheck->is_read = !readback->want_text;
    readback->suspects = earlier;
}

void gpuc_close_readback(gpuc_readback *readback)
{
    if (readback->comparison) gpuc_comparison_end(readback->comparison, NULL);
    gpuc_text_free(&readback->want_name);
    gpuc_text_free(&readback->picture);
    gpuc_close_cursor(&readback->reader);
    free(readback->suspects.items);
    free(readback->kept[0]);
    free(readback->kept[1]);
}
