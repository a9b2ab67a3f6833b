/* Checking a buffer against an array or another buffer. */
#include "src/buffer/offload.h"
#include "src/buffer/readback.h"
#include "src/buffer/views.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool gpuc_same_length(gpuc_running *test, const gpuc_readback *readback, int64_t count)
{
    if (count == readback->span->count) return true;
    gpuc_text want = GPUC_ZEROED;
    gpuc_put_argument(&want, readback->want_text, 0);
    gpuc_fail(test, "%s has %" PRId64 " elements and %s has %" PRId64 "; gpuc_slice gives a part",
              readback->name, readback->span->count, gpuc_text_string(&want), count);
    gpuc_text_free(&want);
    return false;
}

static bool gpuc_compare_array(gpuc_running *test, gpuc_readback *readback, gpuc_element want,
                               const void *values, int64_t count)
{
    if (!readback->span || !gpuc_same_length(test, readback, count)) return false;
    if (!values && count) return gpuc_stop(test, "%s is NULL", readback->want_text);
    return gpuc_start_readback(test, readback, want) && gpuc_compare_with(readback, values, (size_t)count);
}

void gpuc_impl_expect_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                            gpuc_element want, const void *values, const char *values_text, int64_t count,
                            gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "checking a buffer");
    gpuc_readback readback = gpuc_readback_of(test, buffer, text, values_text, tolerance);
    if (gpuc_compare_array(test, &readback, want, values, count)) gpuc_judge_readback(test, &readback);
    gpuc_close_readback(&readback);
    gpuc_leave();
}

void gpuc_impl_expect_mismatch(const char *file, int line, gpuc_buffer *buffer, const char *text,
                               gpuc_element want, const void *values, const char *values_text, int64_t count,
                               gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "checking a buffer");
    gpuc_readback readback = gpuc_readback_of(test, buffer, text, values_text, tolerance);
    if (gpuc_compare_array(test, &readback, want, values, count)) {
        gpuc_text report = GPUC_ZEROED;
        const gpuc_comparison_result result = gpuc_end_readback(&readback, &report);
        test->checked = true;
        if (result.unwritten) gpuc_fail(test, "%s", report.data);
        if (result.mismatches == 0)
            gpuc_fail(test, "%s matches %s, and was expected not to", readback.name, values_text);
        gpuc_text_free(&report);
    }
    gpuc_close_readback(&readback);
    gpuc_leave();
}

static bool gpuc_compare_stretch(gpuc_running *test, gpuc_readback *readback, gpuc_index_run stretch)
{
    const gpuc_span *got = readback->span;
    gpuc_span want = *readback->want_span;
    want.first += stretch.first;
    want.count = stretch.count;
    if (stretch.count < got->count) {
        gpuc_close_cursor(&readback->reader);
        readback->reader = gpuc_start_reading(got->storage, got->first + stretch.first, stretch.count);
    }
    gpuc_cursor reader = gpuc_start_reading_span(test, &want);
    for (size_t count; (count = gpuc_next_to_read(&reader, SIZE_MAX)) != 0;)
        if (!gpuc_compare_with(readback, reader.piece, count)) break;
    gpuc_close_cursor(&reader);
    return readback->reader.next == readback->reader.end;
}

static void gpuc_compare_buffers(gpuc_running *test, gpuc_readback *readback)
{
    const gpuc_index_runs open = gpuc_screen_on_device(test, readback);
    int64_t done = 0;
    bool compared = true;
    for (size_t i = 0; compared && i < open.count; i++) {
        gpuc_comparison_skip(readback->comparison, open.items[i].first - done);
        compared = gpuc_compare_stretch(test, readback, open.items[i]);
        done = open.items[i].first + open.items[i].count;
    }
    gpuc_comparison_skip(readback->comparison, readback->span->count - done);
    if (compared) gpuc_judge_readback(test, readback);
    free(open.items);
}

static bool gpuc_is_same_memory(const gpuc_span *a, const gpuc_span *b)
{
    const int64_t size = (int64_t)a->element.size;
    if (a->storage->block->memory != b->storage->block->memory || a->element.size != b->element.size)
        return false;
    if (!gpuc_is_dense(a) || !gpuc_is_dense(b))
        return a->first == b->first && memcmp(&a->layout, &b->layout, sizeof a->layout) == 0;
    return a->layout.start + a->first * size == b->layout.start + b->first * size;
}

void gpuc_impl_expect_buffer(const char *file, int line, gpuc_buffer *got, const char *got_text,
                             gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, want, "checking a buffer");
    const gpuc_span *first = gpuc_find_span(test, got, got_text);
    if (first && !GPUC_IS_ON_HOST(first->storage)) {
        gpuc_leave();
        test = gpuc_enter_buffer(file, line, got, "checking a buffer");
    }
    gpuc_readback readback = gpuc_readback_of(test, got, got_text, want_text, tolerance);
    const gpuc_span *other = readback.want_span = gpuc_find_span(test, want, want_text);
    if (readback.span && other && gpuc_same_length(test, &readback, other->count)) {
        if (gpuc_is_same_memory(other, readback.span))
            gpuc_stop(test, "%s is compared with itself", got_text);
        else if (gpuc_start_readback(test, &readback, other->element))
            gpuc_compare_buffers(test, &readback);
    }
    gpuc_close_readback(&readback);
    gpuc_leave();
}
