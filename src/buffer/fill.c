#include "src/buffer/fill.h"
#include "src/base/hash.h"
#include "src/buffer/inspect.h"
#include "src/buffer/offload.h"
#include "src/buffer/reuse.h"
#include "src/verify/number.h"
#include "src/verify/random.h"

#include <inttypes.h>
#include <string.h>

gpuc_element gpuc_element_or(gpuc_element given, gpuc_element otherwise)
{
    return given.size ? given : otherwise;
}

bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from)
{
    const gpuc_span *span = filling->span;
    gpuc_storage *storage = span->storage;
    const gpuc_element to = span->element;
    if ((to.type == GPUC_TYPE_BYTES || from.type == GPUC_TYPE_BYTES) &&
        (to.type != from.type || to.size != from.size))
        return gpuc_stop(test, "%s holds %s (%zu bytes each), and cannot be filled with %s (%zu bytes each)",
                         filling->name, gpuc_type_name(to.type), to.size, gpuc_type_name(from.type),
                         from.size);
    storage->timing_checked = NULL;
    /* A fill writes the padding anew, which would hide a stray write there. */
    if (storage->exposed && storage->pitch != storage->columns && !gpuc_inspect(test)) return false;
    if (!gpuc_wait_for_all(test, &storage->block->context->queue)) return false;
    if (!gpuc_is_whole(span) && !gpuc_mirror(storage, GPUC_TO_REGION)) return false;
    gpuc_forget_reuse(storage);
    memset(&storage->history, 0, sizeof storage->history);
    storage->history.filled = true;
    filling->writer = gpuc_start_writing(test, storage, span->first, span->count);
    filling->writer.keeps_head = gpuc_is_whole(span);
    return test->session->status == GPUC_OK;
}

static bool gpuc_end_filling(gpuc_running *test, const gpuc_filling *filling)
{
    gpuc_storage *storage = filling->span->storage;
    if (gpuc_is_whole(filling->span)) storage->poisoned = false;
    return gpuc_mirror(storage, GPUC_FROM_REGION) &&
           (!test->native || gpuc_finish(&storage->block->context->queue));
}

bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, gpuc_element from, const void *values,
                    size_t count)
{
    gpuc_cursor *writer = &filling->writer;
    const gpuc_type type = filling->span->element.type;
    for (size_t done = 0; done < count;) {
        void *to = NULL;
        const size_t room = gpuc_writer_room(writer, &to), piece = GPUC_MIN(room, count - done);
        if (piece == 0) return false;
        const char *next = (const char *)values + done * from.size;
        size_t converted = piece;
        if (type == GPUC_TYPE_BYTES)
            memcpy(to, next, piece * from.size);
        else
            converted = gpuc_convert(type, to, from.type, next, piece);
        if (converted < piece) {
            gpuc_text value = GPUC_ZEROED;
            gpuc_number_spell(&value, from.type, next + converted * from.size);
            gpuc_stop(test, "%s holds %s, and element %" PRId64 " cannot be %s", filling->name,
                      gpuc_type_name(type), writer->next + (int64_t)converted - filling->span->first,
                      value.data);
            gpuc_text_free(&value);
            return false;
        }
        gpuc_writer_advance(writer, piece);
        done += piece;
    }
    return test->session->status == GPUC_OK &&
           (writer->next < writer->end || gpuc_end_filling(test, filling));
}

static void gpuc_fill_array(gpuc_running *test, gpuc_filling *filling, gpuc_element from, const void *values,
                            int64_t count)
{
    if (count != filling->span->count)
        gpuc_stop(test, "%s has %" PRId64 " elements, and cannot be filled with %" PRId64, filling->name,
                  filling->span->count, count);
    else if (!values)
        gpuc_stop(test, "%s cannot be filled from NULL", filling->name);
    else if (gpuc_start_filling(test, filling, from))
        gpuc_fill_with(test, filling, from, values, (size_t)count);
}

void gpuc_impl_fill_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                          gpuc_element from, const void *values, int64_t count)
{
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span)
        gpuc_fill_array(test, &filling, gpuc_element_or(from, filling.span->element), values, count);
    gpuc_close_cursor(&filling.writer);
    gpuc_leave();
}

void gpuc_impl_poison(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_device(file, line, "poisoning a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    gpuc_storage *storage = filling.span ? filling.span->storage : NULL;
    /* New poison comes with new guards, which would hide a stray write. */
    if (storage && !storage->fresh) gpuc_expose(test, storage);
    if (storage && gpuc_inspect(test) && gpuc_start_filling(test, &filling, storage->element)) {
        if (gpuc_is_whole(filling.span)) {
            storage->history.filled = false;
            storage->fresh = true;
            gpuc_prepare(test, storage);
        } else {
            gpuc_write_poison(test, &filling.writer);
        }
        gpuc_end_filling(test, &filling);
        storage->poisoned = true;
    }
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
    void *to = NULL;
    for (size_t room; (room = gpuc_writer_room(writer, &to)) != 0; gpuc_writer_advance(writer, room))
        gpuc_uniform_fill(uniform, writer->next - filling->span->first, room, to);
    gpuc_end_filling(test, filling);
}

void gpuc_impl_fill_random(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_number low,
                           gpuc_number high)
{
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span) {
        const gpuc_uniform uniform = {filling.span->element.type, gpuc_mix(test->seed + test->random_fills++),
                                      low, high};
        gpuc_fill_uniform(test, &filling, &uniform);
    }
    gpuc_leave();
}
