#include "src/buffer/views.h"
#include "include/data.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static gpuc_span gpuc_reach_of(const gpuc_span *span)
{
    const gpuc_index_run reach = gpuc_span_reach(span);
    gpuc_span plain = GPUC_ZEROED;
    plain.storage = span->storage;
    plain.element = span->storage->element;
    plain.first = reach.first;
    plain.count = reach.count;
    return plain;
}

/* Fills a direct cursor's memory from the storage. */
static bool gpuc_load_reach(const gpuc_span *reach, gpuc_cursor *loaded)
{
    gpuc_cursor reader = gpuc_start_reading(reach->storage, reach->first, reach->count);
    char *to = loaded->data;
    for (size_t count; (count = gpuc_next_to_read(&reader, SIZE_MAX)) != 0; to += count * reader.size)
        memcpy(to, reader.piece, count * reader.size);
    return reader.next == reader.end;
}

/* Copies between a view's elements and those of the storage that it lies among. */
static void gpuc_copy_view(const gpuc_span *span, char *elements, const gpuc_cursor *reach, bool gathers)
{
    const int64_t run = gpuc_run_in(&span->layout, span->element.size), end = span->first + span->count;
    /* Finding a place takes divisions, so lone elements are reached by steps along the last axis. */
    const int64_t line = run > 1 ? run : span->layout.sizes[span->layout.rank - 1],
                  stride = span->layout.strides[span->layout.rank - 1];
    for (int64_t index = span->first, count; index < end; index += count) {
        count = GPUC_MIN(line - index % line, end - index);
        const int64_t together = run > 1 ? count : 1;
        const size_t bytes = (size_t)together * span->element.size;
        char *stored =
            reach->data + (gpuc_place_in(&span->layout, index) - reach->window_first * (int64_t)reach->size);
        for (int64_t at = 0; at < count; at += together, elements += bytes)
            memcpy(gathers ? elements : stored + at * stride, gathers ? stored + at * stride : elements,
                   bytes);
    }
}

gpuc_cursor gpuc_start_reading_span(gpuc_running *test, const gpuc_span *span)
{
    if (!span->layout.rank) return gpuc_start_reading(span->storage, span->first, span->count);
    const gpuc_span reach = gpuc_reach_of(span);
    gpuc_cursor reader = gpuc_start_in_memory(test, span), loaded = gpuc_start_in_memory(test, &reach);
    if (reader.data && loaded.data && gpuc_load_reach(&reach, &loaded))
        gpuc_copy_view(span, reader.data, &loaded, true);
    else
        reader.window_end = reader.next;
    gpuc_close_cursor(&loaded);
    return reader;
}

gpuc_cursor gpuc_start_writing_span(gpuc_running *test, const gpuc_span *span)
{
    if (span->layout.rank) return gpuc_start_in_memory(test, span);
    gpuc_cursor writer = gpuc_start_writing(test, span->storage, span->first, span->count);
    writer.keeps_head = gpuc_is_whole(span);
    return writer;
}

bool gpuc_end_writing_span(gpuc_running *test, const gpuc_span *span, gpuc_cursor *writer)
{
    if (!span->layout.rank) return true;
    const gpuc_span reach = gpuc_reach_of(span);
    gpuc_cursor loaded = gpuc_start_in_memory(test, &reach);
    const bool covers = (size_t)span->count * span->element.size == (size_t)reach.count * loaded.size;
    const bool ready = writer->owned && loaded.data &&
                       (covers || (gpuc_prepare(test, span->storage) && gpuc_load_reach(&reach, &loaded)));
    if (ready) {
        gpuc_copy_view(span, writer->data, &loaded, false);
        gpuc_cursor sender = gpuc_start_writing_span(test, &reach);
        for (size_t count; (count = gpuc_next_to_read(&loaded, gpuc_next_to_write(&sender, SIZE_MAX))) != 0;)
            memcpy(sender.piece, loaded.piece, count * loaded.size);
    }
    gpuc_close_cursor(&loaded);
    gpuc_close_cursor(writer);
    return ready && GPUC_DEVICE_IS_WELL(test);
}

/* Makes a view of `bytes` of each element, from `offset` on. */
static gpuc_span gpuc_part_of_each(const gpuc_span *whole, size_t offset, size_t bytes, gpuc_element element)
{
    const int64_t size = (int64_t)whole->element.size, parts = (int64_t)(bytes / element.size);
    gpuc_span view = GPUC_ZEROED;
    view.storage = whole->storage;
    view.element = element;
    view.count = whole->count * parts;
    if (gpuc_is_dense(whole) && (whole->layout.rank < 2 || !gpuc_span_columns(whole))) {
        view.layout.start = whole->layout.start + whole->first * size;
        gpuc_add_axis(&view.layout, whole->count, size);
    } else {
        view.layout = whole->layout;
        view.first = whole->first * parts;
    }
    view.layout.start += (int64_t)offset;
    if (parts > 1) gpuc_add_axis(&view.layout, parts, (int64_t)element.size);
    return view;
}

bool gpuc_span_for_poison(const gpuc_span *span, gpuc_span *searched)
{
    const gpuc_element stored = span->storage->element, bytes = {GPUC_TYPE_BYTES, span->element.size};
    if (!span->storage->poisoned || span->element.type == stored.type) return false;
    if (stored.type == GPUC_TYPE_BYTES)
        *searched = gpuc_part_of_each(span, 0, bytes.size, bytes);
    else if (gpuc_is_dense(span))
        *searched = gpuc_reach_of(span);
    else if (bytes.size % stored.size == 0)
        *searched = gpuc_part_of_each(span, 0, bytes.size, stored);
    else
        return false;
    return true;
}

/* Gives the view a handle. A test that has stopped gets one that can only be counted and read. */
static gpuc_buffer *gpuc_own_view(gpuc_running *test, const gpuc_span *view)
{
    gpuc_buffer *buffer =
        gpuc_own_span(test, test->stopped ? NULL : view->storage, view->element, view->first, view->count);
    if (!test->stopped)
        ((gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, buffer))->layout = view->layout;
    return buffer;
}

static bool gpuc_can_view_as(gpuc_running *test, const gpuc_span *whole, gpuc_element element)
{
    if (element.size == 0 || element.size > GPUC_LARGEST_STEP || element.type == GPUC_TYPE_LONG_DOUBLE)
        return gpuc_stop(test, "a view's elements must be of 1 byte to 16 MiB, and not long double");
    if (whole->layout.rank >= GPUC_MOST_AXES - 1) return gpuc_stop(test, "this is a view of too many views");
    return !test->stopped;
}

gpuc_buffer *gpuc_impl_field(const char *file, int line, gpuc_buffer *buffer, const char *text,
                             size_t struct_size, size_t offset, size_t bytes, gpuc_element element)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    const gpuc_span *whole = gpuc_find_any_span(test, buffer, text);
    gpuc_buffer *field = NULL;
    if (whole) {
        gpuc_span view = *whole;
        view.element = element;
        view.count *= (int64_t)(bytes / GPUC_MAX(element.size, 1));
        if (whole->element.size != struct_size)
            gpuc_stop(test,
                      "%s has elements of %zu bytes, and that struct has %zu; GPUC_VIEW_AS changes them",
                      text, whole->element.size, struct_size);
        if (gpuc_can_view_as(test, whole, element)) {
            view = gpuc_part_of_each(whole, offset, bytes, element);
            view.storage->has_fields = true;
        }
        field = gpuc_own_view(test, &view);
    }
    gpuc_leave();
    return field;
}

static void gpuc_retype(gpuc_running *test, const gpuc_span *whole, const char *text, gpuc_span *view)
{
    const gpuc_storage *storage = whole->storage;
    const size_t size = view->element.size, bytes = (size_t)whole->count * whole->element.size;
    const bool divides = whole->element.size % size == 0;
    const size_t start = (size_t)whole->layout.start + (size_t)whole->first * whole->element.size;
    if (divides && (!gpuc_is_dense(whole) || size == whole->element.size)) {
        *view = gpuc_part_of_each(whole, 0, whole->element.size, view->element);
    } else if (!divides && (!gpuc_is_dense(whole) ||
                            (GPUC_HAS_GAPS(storage) &&
                             ((size_t)storage->columns * storage->element.size % size || start % size)))) {
        gpuc_stop(test, "%s cannot be viewed as elements of %zu bytes, as some would span a gap", text, size);
    } else if (bytes % size) {
        gpuc_stop(test, "%s has %zu bytes, which are no whole number of elements of %zu", text, bytes, size);
    } else {
        view->layout.start = (int64_t)start;
        gpuc_add_axis(&view->layout, view->count, (int64_t)size);
    }
}

gpuc_buffer *gpuc_impl_view_as(const char *file, int line, gpuc_element element, gpuc_buffer *buffer,
                               const char *text)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    const gpuc_span *whole = gpuc_find_any_span(test, buffer, text);
    gpuc_buffer *retyped = NULL;
    if (whole) {
        gpuc_span view = GPUC_ZEROED;
        view.storage = whole->storage;
        view.element = element;
        view.count = (int64_t)((uint64_t)whole->count * whole->element.size / GPUC_MAX(element.size, 1));
        if (gpuc_can_view_as(test, whole, element)) gpuc_retype(test, whole, text, &view);
        retyped = gpuc_own_view(test, &view);
    }
    gpuc_leave();
    return retyped;
}

/* Sorts the axes that have several elements into the layout, widest stride first, and notes where each went.
 * Returns how many elements the array spans, gaps included; or 0 with the test stopped. */
static int64_t gpuc_sort_axes(gpuc_running *test, const gpuc_layout *given, gpuc_layout *sorted, size_t *axes,
                              int64_t size)
{
    for (size_t axis = 0; axis < given->rank; axis++) {
        if (given->sizes[axis] == 1) continue;
        size_t at = sorted->rank++;
        for (; at > 0 && given->strides[axes[at - 1]] < given->strides[axis]; at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
    }
    int64_t extent = 1;
    for (size_t at = sorted->rank; at-- > 0;) {
        const int64_t count = given->sizes[axes[at]], stride = given->strides[axes[at]];
        if (count < 1 || stride < extent || stride - extent > GPUC_LARGEST_STEP / size ||
            count > INT64_MAX / 2 / size / stride)
            return gpuc_stop(test,
                             "axis %zu cannot have %" PRId64 " elements %" PRId64
                             " apart: it needs at least one, with no overlap and gaps of at most 16 MiB",
                             axes[at], count, stride);
        extent += (count - 1) * stride;
        sorted->sizes[at] = count;
        sorted->strides[at] = stride * size;
    }
    if (!sorted->rank) gpuc_add_axis(sorted, 1, size);
    return extent;
}

/* The storage holds the elements in the order of their addresses, and the view puts them in the test's. */
static void gpuc_make_strided(gpuc_running *test, gpuc_span *view)
{
    const int64_t size = (int64_t)view->element.size;
    gpuc_layout sorted = GPUC_ZEROED;
    size_t axes[GPUC_MOST_STRIDED_AXES] = {0};
    const int64_t extent = gpuc_sort_axes(test, &view->layout, &sorted, axes, GPUC_MAX(size, 1));
    if (extent == 0) return;
    view->count = gpuc_count_in(&sorted);
    const gpuc_storage_desc desc = {view->element, 1, extent, extent, false, GPUC_IMPL_GUARDED};
    gpuc_storage *storage = view->storage = gpuc_can_use_device(test, "making a buffer")
                                                ? gpuc_new_storage(test, test->queue->context, &desc)
                                                : NULL;
    if (!storage) return;
    storage->count = view->count;
    storage->layout = sorted;
    storage->columns = gpuc_run_in(&sorted, view->element.size);
    storage->rank = view->layout.rank;
    memcpy(storage->axes, axes, sizeof axes);
    for (size_t axis = 0; axis < view->layout.rank; axis++)
        view->layout.strides[axis] = size;
    for (size_t at = sorted.rank - 1; at > 0; at--)
        view->layout.strides[axes[at - 1]] = view->layout.strides[axes[at]] * sorted.sizes[at];
}

gpuc_buffer *gpuc_impl_strided(const char *file, int line, gpuc_element element, int64_t rank,
                               const int64_t *sizes, const int64_t *strides)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_span view = GPUC_ZEROED;
    view.element = element;
    if (test && (rank < 1 || rank > GPUC_MOST_STRIDED_AXES || !sizes || !strides)) {
        gpuc_stop(test, "GPUC_STRIDED needs 1 to %d axes, and their sizes and strides",
                  GPUC_MOST_STRIDED_AXES);
    } else if (test) {
        for (int64_t axis = 0; axis < rank; axis++)
            gpuc_add_axis(&view.layout, sizes[axis], strides[axis]);
        gpuc_make_strided(test, &view);
    }
    gpuc_buffer *buffer = test ? gpuc_own_view(test, &view) : NULL;
    gpuc_leave();
    return buffer;
}
