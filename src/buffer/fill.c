#include "src/buffer/fill.h"
#include "include/data.h"
#include "src/base/hash.h"
#include "src/buffer/constants.h"
#include "src/buffer/inspect.h"
#include "src/buffer/offload.h"
#include "src/buffer/views.h"
#include "src/os/float_mode.h"
#include "src/verify/draws.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <inttypes.h>
#include <string.h>

static gpuc_filling gpuc_filling_of(gpuc_running *test, const gpuc_buffer *buffer, const char *name)
{
    const gpuc_filling filling = {
        gpuc_find_span(test, buffer, name), name, {GPUC_TYPE_BYTES, 0}, GPUC_ZEROED};
    return filling;
}

bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from)
{
    const gpuc_span *span = filling->span;
    gpuc_storage *storage = span->storage;
    const gpuc_element to = span->element;
    filling->from = from = from.size ? from : to;
    if ((to.type == GPUC_TYPE_BYTES || from.type == GPUC_TYPE_BYTES) &&
        (to.type != from.type || to.size != from.size))
        return gpuc_stop(test, "%s holds %s (%zu bytes each), and cannot be filled with %s (%zu bytes each)",
                         filling->name, gpuc_type_name(to.type), to.size, gpuc_type_name(from.type),
                         from.size);
    storage->timing_checked = NULL;
    if (!gpuc_inspect_before_fill(test, span)) return false;
    if (!GPUC_IS_ON_HOST(storage) &&
        !(gpuc_wait_for_all(test, &storage->block->context->queue) && gpuc_settle_promise(test, storage)))
        return false;
    if (!gpuc_is_whole(span) && !gpuc_mirror(storage, GPUC_TO_REGION)) return false;
    gpuc_end_watch(storage);
    memset(&storage->history, 0, sizeof storage->history);
    storage->history.filled = true;
    filling->writer = gpuc_start_writing_span(test, span);
    return !test->stopped && GPUC_DEVICE_IS_WELL(test);
}

static bool gpuc_end_filling(gpuc_running *test, gpuc_filling *filling)
{
    gpuc_storage *storage = filling->span->storage;
    if (!gpuc_end_writing_span(test, filling->span, &filling->writer)) return false;
    if (gpuc_is_whole(filling->span)) storage->poisoned = false;
    return gpuc_mirror(storage, GPUC_FROM_REGION) &&
           (!test->native || GPUC_IS_ON_HOST(storage) || gpuc_finish(&storage->block->context->queue));
}

bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, const void *values, size_t count)
{
    gpuc_cursor *writer = &filling->writer;
    const gpuc_element from = filling->from;
    const gpuc_type type = filling->span->element.type;
    for (size_t done = 0, piece; (piece = gpuc_next_to_write(writer, count - done)) != 0; done += piece) {
        const char *next = (const char *)values + done * from.size;
        size_t converted = piece;
        if (type == GPUC_TYPE_BYTES)
            memcpy(writer->piece, next, piece * from.size);
        else
            converted = gpuc_convert(type, writer->piece, from.type, next, piece);
        if (converted == piece) continue;
        gpuc_text value = GPUC_ZEROED;
        gpuc_number_spell(&value, from.type, next + converted * from.size);
        gpuc_stop(test, "%s holds %s, and element %" PRId64 " cannot be %s", filling->name,
                  gpuc_type_name(type), writer->next - (int64_t)(piece - converted) - filling->span->first,
                  value.data);
        gpuc_text_free(&value);
        return false;
    }
    return GPUC_DEVICE_IS_WELL(test) && (writer->next < writer->end || gpuc_end_filling(test, filling));
}

void gpuc_impl_fill_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                          gpuc_element from, const void *values, int64_t count)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "filling a buffer");
    gpuc_filling filling = gpuc_filling_of(test, buffer, text);
    if (filling.span && count != filling.span->count)
        gpuc_stop(test, "%s has %" PRId64 " elements, and cannot be filled with %" PRId64, text,
                  filling.span->count, count);
    else if (filling.span && !values && count)
        gpuc_stop(test, "%s cannot be filled from NULL", text);
    else if (filling.span && gpuc_start_filling(test, &filling, from))
        gpuc_fill_with(test, &filling, values, (size_t)count);
    gpuc_close_cursor(&filling.writer);
    gpuc_leave();
}

void gpuc_impl_poison(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "poisoning a buffer");
    gpuc_filling filling = gpuc_filling_of(test, buffer, text);
    gpuc_storage *storage = filling.span ? filling.span->storage : NULL;
    /* New poison comes with new guards, which would hide a stray write. */
    if (storage && !storage->fresh) gpuc_expose(test, storage);
    if (storage && (GPUC_IS_ON_HOST(storage) || gpuc_inspect(test)) &&
        gpuc_start_filling(test, &filling, filling.span->element)) {
        storage->history.filled = !gpuc_is_whole(filling.span);
        if (gpuc_is_whole(filling.span) && !filling.writer.is_direct) {
            storage->fresh = true;
            gpuc_prepare(test, storage);
        } else {
            gpuc_write_poison(test, &filling.writer);
        }
        gpuc_end_filling(test, &filling);
        storage->poisoned = true;
    }
    gpuc_close_cursor(&filling.writer);
    gpuc_leave();
}

static void gpuc_fill_uniform(gpuc_running *test, gpuc_filling *filling, const gpuc_uniform *uniform)
{
    gpuc_text why = GPUC_ZEROED;
    if (uniform->type == GPUC_TYPE_BYTES || uniform->low.type == GPUC_TYPE_BYTES ||
        uniform->high.type == GPUC_TYPE_BYTES)
        gpuc_stop(test, "%s cannot be filled at random: its elements and the bounds must be numbers",
                  filling->name);
    else if (!gpuc_uniform_check(uniform, &why))
        gpuc_stop(test, "%s cannot be filled at random: %s", filling->name, gpuc_text_string(&why));
    gpuc_text_free(&why);
    if (test->stopped || !gpuc_start_filling(test, filling, filling->span->element)) return;

    gpuc_cursor *writer = &filling->writer;
    if (gpuc_draw_on_device(test, filling->span, uniform)) writer->next = writer->end;
    for (size_t count; (count = gpuc_next_to_write(writer, SIZE_MAX)) != 0;)
        gpuc_uniform_fill(uniform, writer->next - (int64_t)count - filling->span->first, count,
                          writer->piece);
    gpuc_end_filling(test, filling);
}

void gpuc_impl_fill_random(const char *file, int line, gpuc_buffer *buffer, const char *text,
                           gpuc_impl_number low, gpuc_impl_number high)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "filling a buffer");
    gpuc_filling filling = gpuc_filling_of(test, buffer, text);
    if (filling.span) {
        const gpuc_uniform uniform = {filling.span->element.type, gpuc_mix(test->seed + test->random_fills++),
                                      low, high};
        gpuc_fill_uniform(test, &filling, &uniform);
        gpuc_close_cursor(&filling.writer);
    }
    gpuc_leave();
}

/* `normal` is the mean and deviation, or NULL for edge values. */
static void gpuc_fill_drawn(gpuc_running *test, gpuc_filling *filling, const double *normal)
{
    const gpuc_element held = filling->span->element, drawn = normal ? GPUC_ELEMENT(double) : held;
    const uint64_t stream = gpuc_mix(test->seed + test->random_fills++),
                   count = (uint64_t)filling->span->count;
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    bool filled = gpuc_start_filling(test, filling, drawn);
    for (uint64_t at = 0; filled && at < count; at += GPUC_MOST_CONVERTED) {
        double values[GPUC_MOST_CONVERTED];
        const size_t part = (size_t)GPUC_MIN(count - at, (uint64_t)GPUC_MOST_CONVERTED);
        for (size_t i = 0; i < part; i++) {
            if (normal) {
                values[i] = gpuc_draw_normal(stream + at + i, normal[0], normal[1]);
            } else {
                const uint64_t bits = gpuc_draw_edge(stream + at + i, held.type);
                memcpy((char *)values + i * held.size, &bits, sizeof bits);
            }
        }
        filled = gpuc_fill_with(test, filling, values, part);
    }
    gpuc_close_cursor(&filling->writer);
    gpuc_os_restore_float_mode(mode);
}

void gpuc_impl_fill_normal(const char *file, int line, gpuc_buffer *buffer, const char *text, double mean,
                           double deviation)
{
    const double normal[] = {mean, deviation};
    const gpuc_exact centre = gpuc_exact_from(GPUC_TYPE_DOUBLE, &mean),
                     width = gpuc_exact_from(GPUC_TYPE_DOUBLE, &deviation);
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "filling a buffer");
    gpuc_filling filling = gpuc_filling_of(test, buffer, text);
    if (filling.span && (!gpuc_type_is_real(filling.span->element.type) || centre.kind != GPUC_EXACT_FINITE ||
                         width.kind != GPUC_EXACT_FINITE || width.negative || !width.high))
        gpuc_stop(
            test,
            "%s cannot be filled normally: that needs reals, a finite mean, and a finite deviation above 0",
            text);
    else if (filling.span)
        gpuc_fill_drawn(test, &filling, normal);
    gpuc_leave();
}

void gpuc_impl_fill_edges(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "filling a buffer");
    gpuc_filling filling = gpuc_filling_of(test, buffer, text);
    if (filling.span && filling.span->element.type == GPUC_TYPE_BYTES)
        gpuc_stop(test, "%s cannot be filled with edge values: its elements must be numbers", text);
    else if (filling.span)
        gpuc_fill_drawn(test, &filling, NULL);
    gpuc_leave();
}
