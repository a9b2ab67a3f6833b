/* The library's half of GPUC_FILL and GPUC_EXPECT_EACH. The test's expression runs between calls, with the
 * lock free, so it may use gpucheck too. */
#include "src/buffer/expect.h"
#include "src/buffer/fill.h"

#include <stdlib.h>

enum { GPUC_STREAM_BYTES = 64 << 10, GPUC_STREAM_ALIGNMENT = 128 };

typedef struct {
    gpuc_place place;
    bool fills;
    gpuc_filling filling;
    gpuc_look look;
    char *memory;
} gpuc_stream_state;

static void gpuc_drop_stream(void *object)
{
    gpuc_stream_state *state = (gpuc_stream_state *)object;
    gpuc_close_cursor(&state->filling.writer);
    gpuc_close_look(&state->look);
    free(state->memory);
    free(state);
}

/* With no `want_text`, it fills. */
static gpuc_impl_stream gpuc_open_stream(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                         const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_impl_stream stream = GPUC_ZEROED;
    gpuc_running *test = gpuc_enter_device(file, line, want_text ? "checking a buffer" : "filling a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    if (span) {
        gpuc_stream_state *state = GPUC_NEW(gpuc_stream_state, 1);
        state->place = test->place;
        state->fills = !want_text;
        state->filling.span = span;
        state->filling.name = text;
        state->look = gpuc_look_at(span, text, want_text, tolerance);
        stream.state = gpuc_own(test, GPUC_OWNED_STREAM, state, gpuc_drop_stream);
    }
    gpuc_leave();
    return stream;
}

gpuc_impl_stream gpuc_impl_fill_stream(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    return gpuc_open_stream(file, line, buffer, text, NULL, gpuc_equal());
}

gpuc_impl_stream gpuc_impl_expect_stream(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                         const char *want_text, gpuc_tolerance tolerance)
{
    return gpuc_open_stream(file, line, buffer, text, want_text, tolerance);
}

static bool gpuc_step_stream(gpuc_running *test, gpuc_stream_state *state, gpuc_impl_stream *stream,
                             gpuc_element element)
{
    const int64_t count = state->look.span->count;
    const int64_t piece = GPUC_MIN((int64_t)GPUC_MAX(GPUC_STREAM_BYTES / element.size, 1), count);
    const size_t done = (size_t)(stream->end - stream->first);
    if (state->look.span->storage->freed) return gpuc_stop(test, "%s has been freed", state->filling.name);
    if (!state->memory) {
        if (!(state->fills ? gpuc_start_filling(test, &state->filling, element)
                           : gpuc_start_look(test, &state->look, element)))
            return false;
        state->memory = GPUC_NEW(char, (size_t)piece *element.size + GPUC_STREAM_ALIGNMENT);
        stream->values = state->memory + (0 - (uintptr_t)state->memory) % GPUC_STREAM_ALIGNMENT;
    } else if (!(state->fills ? gpuc_fill_with(test, &state->filling, element, stream->values, done)
                              : gpuc_compare_with(&state->look, element, stream->values, done))) {
        return false;
    }
    stream->first = stream->end;
    stream->end += GPUC_MIN(piece, count - stream->first);
    if (stream->first == count && !state->fills) gpuc_judge_look(test, &state->look);
    return stream->first < count;
}

bool gpuc_impl_stream_next(gpuc_impl_stream *stream, gpuc_element element)
{
    if (!stream->state) return false;
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_stream_state *state =
        test ? (gpuc_stream_state *)gpuc_find_owned(test, GPUC_OWNED_STREAM, stream->state,
                                                    "a thread's GPUC_FILL or GPUC_EXPECT_EACH")
             : NULL;
    bool more = false;
    if (state) {
        test->place = state->place;
        more = gpuc_can_use_device(test, state->fills ? "filling a buffer" : "checking a buffer") &&
               gpuc_step_stream(test, state, stream, element);
        if (!more) gpuc_drop_owned(test, stream->state);
    }
    gpuc_leave();
    return more;
}
