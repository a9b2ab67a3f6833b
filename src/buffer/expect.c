#include "src/buffer/expect.h"
#include "src/buffer/data.h"
#include "src/buffer/fill.h"
#include "src/buffer/inspect.h"
#include "src/buffer/offload.h"
#include "src/buffer/recorder.h"
#include "src/buffer/reuse.h"
#include "src/verify/number.h"
#include "src/verify/screen.h"
#include "src/verify/whole.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool gpuc_ready_to_read(gpuc_running *test, gpuc_storage *storage)
{
    if (!gpuc_prepare(test, storage)) return false;
    if (gpuc_is_small(storage)) {
        storage->keeps_snapshot = true;
        gpuc_expose(test, storage);
    }
    return !(storage->image || storage->global) ||
           (gpuc_wait_for_all(test, &storage->block->context->queue) && gpuc_mirror(storage, GPUC_TO_REGION));
}

bool gpuc_start_look(gpuc_running *test, gpuc_look *look, gpuc_element want)
{
    const gpuc_span *span = look->span;
    gpuc_storage *storage = span->storage;
    const char *flaw = gpuc_tolerance_flaw(&look->tolerance);
    if (flaw) return gpuc_stop(test, "%s", flaw);
    look->name = gpuc_span_name(span, look->name);
    look->key = (uint64_t)storage->ordinal << 32 | storage->looks++;
    if (storage->timing_checked) *storage->timing_checked = true;
    if (look->want_span && look->want_span->storage->timing_checked)
        *look->want_span->storage->timing_checked = true;
    if (look->want_text) gpuc_put_argument(&look->want_name, look->want_text, 0);
    gpuc_recheck *recheck = look->recheck = gpuc_find_recheck(test, GPUC_RECHECK_POISON, look->key);
    look->minds_nans = (!look->want_text || look->want_span) && gpuc_type_is_real(span->element.type) &&
                       (storage->last_use.launch.number || storage->native || storage->global);

    gpuc_comparison_desc desc = GPUC_ZEROED;
    desc.got = span->element;
    desc.want = want;
    desc.want_nothing = !look->want_text;
    desc.tolerance = look->tolerance;
    desc.count = span->count;
    desc.columns = storage->is_matrix && gpuc_is_whole(span) ? storage->columns : 0;
    desc.got_was_poisoned = storage->poisoned;
    desc.want_was_poisoned = look->want_span && look->want_span->storage->poisoned;
    desc.flipped = test->flipped;
    desc.suspects = recheck ? &recheck->suspects : &look->suspects;
    desc.still_suspect =
        recheck && gpuc_could_be_chance(recheck, span->element.size) ? &look->suspects : NULL;
    desc.sees_all = look->want_text && (GPUC_NEEDS_WHOLE(desc.tolerance) || test->execution->save_folder ||
                                        test->execution->recorder);
    desc.got_name = look->name;
    desc.want_name = gpuc_text_string(&look->want_name);
    desc.picture = &look->picture;
    gpuc_text why = GPUC_ZEROED;
    look->desc = desc;
    look->comparison = gpuc_comparison_begin(&desc, &why);
    if (!look->comparison) gpuc_stop(test, "%s", gpuc_text_string(&why));
    gpuc_text_free(&why);

    /* A read has no tolerance of its own, and two right results may differ in their rounding. */
    const bool is_bare = !look->want_text && look->tolerance.kind == GPUC_WITHIN_EQUAL;
    if (!look->comparison ||
        !gpuc_judge_reuse(test, span, look->name, is_bare ? gpuc_nmse(1e-10) : look->tolerance) ||
        (look->want_span && !gpuc_judge_reuse(test, look->want_span, desc.want_name, look->tolerance)) ||
        !gpuc_ready_to_read(test, storage))
        return false;
    if (desc.sees_all && (!(look->kept[0] = (char *)calloc((size_t)desc.count, desc.got.size)) ||
                          !(look->kept[1] = (char *)calloc((size_t)desc.count, want.size))))
        return gpuc_stop(test, "there is no host memory for a copy of %s and its expected values",
                         look->name);
    if (look->want_span && !gpuc_ready_to_read(test, look->want_span->storage)) return false;
    if (!gpuc_inspect(test)) return false;
    look->reader = gpuc_start_reading(storage, span->first, span->count);
    return true;
}

void gpuc_feed_look(gpuc_look *look, const void *got, const void *want, size_t count)
{
    enum { GPUC_LEAST_BYTES_FOR_THREADS = 4 << 20 };
    if (look->minds_nans)
        gpuc_find_nans(&look->nans, look->desc.got, got, look->reader.next - look->span->first, count);
    gpuc_extremes_add(&look->extremes, &look->desc, want ? want : got, count);
    if (want && look->desc.sees_all) {
        memcpy(look->kept[0] + look->kept_count * look->desc.got.size, got, count * look->desc.got.size);
        memcpy(look->kept[1] + look->kept_count * look->desc.want.size, want, count * look->desc.want.size);
        look->kept_count += count;
        if (GPUC_NEEDS_WHOLE(look->tolerance)) return;
    }
    if (!look->screen_failed && count * look->desc.got.size >= GPUC_LEAST_BYTES_FOR_THREADS) {
        if (gpuc_screen_on_threads(&look->desc, got, want, count)) {
            gpuc_comparison_skip(look->comparison, (int64_t)count);
            return;
        }
        look->screen_failed = true; /* what stopped it is likely to come again */
    }
    gpuc_comparison_feed(look->comparison, got, want, count);
}

bool gpuc_compare_with(gpuc_look *look, gpuc_element want, const void *values, size_t count)
{
    for (size_t done = 0; done < count;) {
        const void *got = NULL;
        const size_t ready = gpuc_reader_peek(&look->reader, &got), piece = GPUC_MIN(ready, count - done);
        if (piece == 0) return false;
        gpuc_feed_look(look, got, (const char *)values + done * want.size, piece);
        look->reader.next += (int64_t)piece;
        done += piece;
    }
    return true;
}

/* A GPU's arithmetic drops a NaN's payload, so the comparator cannot always see that it came from poison. */
static void gpuc_put_nan_hint(gpuc_text *report, const gpuc_running *test)
{
    enum { GPUC_MOST_NAMED = 4 };
    int named = 0;
    for (size_t i = 0; i < test->storages.count && named < GPUC_MOST_NAMED; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        if (!storage->poisoned || !storage->last_use.launch.number ||
            !gpuc_type_is_real(storage->element.type))
            continue;
        gpuc_text_put(report, named++ ? ", "
                                      : "\na kernel gets NaN if it reads past a buffer or a row, or from an "
                                        "unfilled buffer (here: ");
        gpuc_put_storage_name(report, storage);
    }
    gpuc_text_put(report, named ? ")" : "\na kernel gets NaN if it reads past a buffer or a row");
    gpuc_text_put(report, ", or after an overflow, from inf - inf or inf / inf");
}

static gpuc_comparison_result gpuc_end_comparison(gpuc_look *look, gpuc_text *report)
{
    gpuc_comparison *comparison = look->comparison;
    look->comparison = NULL;
    const gpuc_comparison_result result = gpuc_comparison_end(comparison, report);
    if (!GPUC_NEEDS_WHOLE(look->tolerance) || (int64_t)look->kept_count != look->desc.count) return result;
    gpuc_text_truncate(report, 0); /* that one was fed nothing */
    return gpuc_compare_whole(&look->desc, look->kept[0], look->kept[1], report);
}

static void gpuc_keep_suspects(gpuc_running *test, gpuc_look *look, bool failed)
{
    gpuc_recheck *recheck = look->recheck;
    if (look->suspects.count && !failed && gpuc_gathers_rechecks(test)) {
        recheck = gpuc_raise_recheck(test, GPUC_RECHECK_POISON, look->key);
        recheck->place = test->place;
        recheck->is_read = !look->want_text;
    }
    if (!recheck) return;
    const gpuc_suspects earlier = recheck->suspects;
    recheck->suspects = look->suspects;
    look->suspects = earlier;
    recheck->runs++;
}

void gpuc_judge_look(gpuc_running *test, gpuc_look *look)
{
    const bool is_read = !look->want_text;
    gpuc_text report = GPUC_ZEROED;
    const gpuc_comparison_result result = gpuc_end_comparison(look, &report);
    test->checked |= !is_read;
    const char *note = result.note ? result.note : gpuc_extremes_note(&look->extremes, &look->desc);
    if (note && !result.mismatches && !test->is_rerun) gpuc_emit_at(GPUC_EVENT_NOTE, test->place, note);
    /* A result that probes have spoiled is not one to save or capture. */
    if (result.mismatches && !gpuc_trial_of(test, GPUC_RECHECK_REUSE)) {
        if (result.unexpected_nans) gpuc_put_nan_hint(&report, test);
        if (gpuc_number_byte(test))
            gpuc_text_put(&report,
                          "\nit passed while guards and poison were NaN, and not now that they are "
                          "numbers: a kernel reads past a buffer or a row, or from an unfilled buffer");
        const gpuc_launch_record *last = &look->span->storage->last_use.launch;
        if (result.is_scrambled && last->shares_local_memory)
            gpuc_text_printf(&report,
                             "\nthe errors are large and in no known pattern, and %s uses local memory: if "
                             "its indices are right, look for a missing barrier",
                             last->kernel);
        if (look->kept_count && test->execution->save_folder) gpuc_save_failure(test, look, &report);
        if (test->execution->recorder)
            test->execution->recorder->mismatch(test, look, result.unwritten, report.data);
        const bool muted = test->muted;
        test->muted = muted && !(look->recheck && result.unwritten);
        gpuc_fail(test, "%s", report.data);
        if (!test->muted && look->picture.size && !test->has_picture) {
            gpuc_emit(GPUC_EVENT_PICTURE, look->picture.data);
            test->has_picture = true;
        }
        test->muted = muted;
    }
    if (!result.mismatches) gpuc_judge_nans(test, look->key, &look->nans, &look->desc);
    gpuc_keep_suspects(test, look, result.mismatches > 0);
    gpuc_text_free(&report);
}

void gpuc_close_look(gpuc_look *look)
{
    gpuc_text unused = GPUC_ZEROED;
    if (look->comparison) gpuc_end_comparison(look, &unused);
    gpuc_text_free(&unused);
    gpuc_text_free(&look->want_name);
    gpuc_text_free(&look->picture);
    gpuc_close_cursor(&look->reader);
    free(look->suspects.items);
    free(look->kept[0]);
    free(look->kept[1]);
}

gpuc_look gpuc_look_at(const gpuc_span *span, const char *name, const char *want_text,
                       gpuc_tolerance tolerance)
{
    gpuc_look look = GPUC_ZEROED;
    look.span = span;
    look.name = name;
    look.want_text = want_text;
    look.tolerance = tolerance;
    return look;
}

static bool gpuc_same_length(gpuc_running *test, const gpuc_look *look, int64_t count)
{
    if (count == look->span->count) return true;
    gpuc_text want = GPUC_ZEROED;
    gpuc_put_argument(&want, look->want_text, 0);
    gpuc_fail(test, "%s has %" PRId64 " elements and %s has %" PRId64 "; gpuc_slice gives a part",
              gpuc_span_name(look->span, look->name), look->span->count, gpuc_text_string(&want), count);
    gpuc_text_free(&want);
    return false;
}

static bool gpuc_compare_array(gpuc_running *test, gpuc_look *look, gpuc_element given, const void *values,
                               int64_t count)
{
    if (!look->span || !gpuc_same_length(test, look, count)) return false;
    if (!values) return gpuc_stop(test, "%s is NULL", look->want_text);
    const gpuc_element want = gpuc_element_or(given, look->span->element);
    return gpuc_start_look(test, look, want) && gpuc_compare_with(look, want, values, (size_t)count);
}

void gpuc_impl_expect_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                            gpuc_element want, const void *values, const char *values_text, int64_t count,
                            gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, buffer, text), text, values_text, tolerance);
    if (gpuc_compare_array(test, &look, want, values, count)) gpuc_judge_look(test, &look);
    gpuc_close_look(&look);
    gpuc_leave();
}

void gpuc_impl_expect_mismatch(const char *file, int line, gpuc_buffer *buffer, const char *text,
                               gpuc_element want, const void *values, const char *values_text, int64_t count,
                               gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, buffer, text), text, values_text, tolerance);
    if (gpuc_compare_array(test, &look, want, values, count)) {
        gpuc_text report = GPUC_ZEROED;
        const gpuc_comparison_result result = gpuc_end_comparison(&look, &report);
        test->checked = true;
        if (result.unwritten) gpuc_fail(test, "%s", report.data);
        if (result.mismatches == 0)
            gpuc_fail(test, "%s matches %s, and was expected not to", look.name, values_text);
        gpuc_text_free(&report);
    }
    gpuc_close_look(&look);
    gpuc_leave();
}

static bool gpuc_compare_run(gpuc_look *look, gpuc_index_run run)
{
    const gpuc_span *got = look->span, *want = look->want_span;
    if (run.count < got->count) {
        gpuc_close_cursor(&look->reader);
        look->reader = gpuc_start_reading(got->storage, got->first + run.first, run.count);
    }
    gpuc_cursor reader = gpuc_start_reading(want->storage, want->first + run.first, run.count);
    const void *values = NULL;
    for (size_t count; (count = gpuc_reader_peek(&reader, &values)) != 0 &&
                       gpuc_compare_with(look, want->element, values, count);)
        reader.next += (int64_t)count;
    gpuc_close_cursor(&reader);
    return reader.next == reader.end;
}

static void gpuc_compare_buffers(gpuc_running *test, gpuc_look *look)
{
    const gpuc_span *want = look->want_span;
    if (want->storage == look->span->storage && want->first == look->span->first) {
        gpuc_stop(test, "%s is compared with itself", look->name);
        return;
    }
    if (!gpuc_start_look(test, look, want->element)) return;
    gpuc_index_runs open = GPUC_ZEROED;
    gpuc_screen_on_device(test, &look->desc, look->span, want, &open, &look->extremes);
    int64_t done = 0;
    bool compared = true;
    for (size_t i = 0; compared && i < open.count; i++) {
        gpuc_comparison_skip(look->comparison, open.items[i].first - done);
        compared = gpuc_compare_run(look, open.items[i]);
        done = open.items[i].first + open.items[i].count;
    }
    gpuc_comparison_skip(look->comparison, want->count - done);
    if (compared) gpuc_judge_look(test, look);
    free(open.items);
}

void gpuc_impl_expect_buffer(const char *file, int line, gpuc_buffer *got, const char *got_text,
                             gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, got, got_text), got_text, want_text, tolerance);
    look.want_span = gpuc_find_span(test, want, want_text);
    if (look.span && look.want_span && gpuc_same_length(test, &look, look.want_span->count))
        gpuc_compare_buffers(test, &look);
    gpuc_close_look(&look);
    gpuc_leave();
}

/* Bits may be read as an integer of their size, unsigned if they are a real's; and vectors as what they hold.
 */
static bool gpuc_can_read_as(gpuc_element held, gpuc_element as, int64_t count)
{
    if (held.type == GPUC_TYPE_BYTES || as.type == GPUC_TYPE_BYTES)
        return (uint64_t)count * held.size % as.size == 0;
    if (held.size != as.size || gpuc_type_is_real(as.type)) return held.type == as.type;
    return !gpuc_type_is_real(held.type) || (as.type - GPUC_TYPE_I8) % 2 == 1;
}

static void gpuc_read_into(gpuc_running *test, const gpuc_span *span, const char *text, char *copy)
{
    gpuc_look look = gpuc_look_at(span, text, NULL, gpuc_equal());
    if (gpuc_start_look(test, &look, span->element)) {
        const void *got = NULL;
        for (size_t count; (count = gpuc_reader_peek(&look.reader, &got)) != 0;
             look.reader.next += (int64_t)count) {
            memcpy(copy + (size_t)(look.reader.next - span->first) * span->element.size, got,
                   count * span->element.size);
            gpuc_feed_look(&look, got, NULL, count);
        }
        if (look.reader.next == look.reader.end) gpuc_judge_look(test, &look);
    }
    gpuc_close_look(&look);
}

bool gpuc_read_unjudged(gpuc_running *test, const gpuc_span *span, void *to, size_t count)
{
    gpuc_look look = gpuc_look_at(span, "results", NULL, gpuc_equal());
    size_t done = 0;
    if (look.span && gpuc_start_look(test, &look, look.span->element)) {
        const size_t size = look.span->element.size;
        const void *from = NULL;
        for (size_t ready; done < count && (ready = gpuc_reader_peek(&look.reader, &from)) != 0;
             done += ready) {
            memcpy((char *)to + done * size, from, GPUC_MIN(ready, count - done) * size);
            look.reader.next += (int64_t)ready;
        }
    }
    gpuc_close_look(&look);
    return done >= count;
}

/* What a failed read gives. The test goes on to index it, by a count that a bad handle does not tell. Pages
 * that nothing writes take no memory. */
static const void *gpuc_many_zeros(void)
{
    static const void *zeros;
    for (size_t bytes = (size_t)1 << (sizeof(size_t) > 4 ? 32 : 28); !zeros && bytes; bytes /= 2)
        zeros = calloc(bytes, 1);
    return zeros;
}

const void *gpuc_impl_read(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_element as)
{
    enum { GPUC_COPY_ALIGNMENT = 128 }; /* that of the widest OpenCL vector */
    gpuc_running *test = gpuc_enter(file, line);
    const gpuc_span *span = gpuc_find_any_span(test, buffer, text);
    char *copy = NULL;
    if (span) {
        const bool readable = gpuc_can_read_as(span->element, as, span->count);
        const size_t size = readable ? span->element.size : GPUC_MAX(span->element.size, as.size);
        if ((uint64_t)span->count < SIZE_MAX / 2 / size)
            copy = (char *)calloc((size_t)span->count * size + GPUC_COPY_ALIGNMENT, 1);
        gpuc_own(test, GPUC_OWNED_OTHER, copy, free);
        if (copy) copy += (0 - (uintptr_t)copy) % GPUC_COPY_ALIGNMENT;
        if (!readable)
            gpuc_stop(test, "%s holds %s, and cannot be read as %s", text, gpuc_type_name(span->element.type),
                      gpuc_type_name(as.type));
        else if (!copy)
            gpuc_stop(test, "there is no host memory for a copy of %s", text);
        else if (gpuc_can_use_device(test, "reading a buffer"))
            gpuc_read_into(test, span, text, copy);
    }
    const void *values = copy ? copy : gpuc_many_zeros();
    gpuc_leave();
    return values;
}
