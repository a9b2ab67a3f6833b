/* The library's half of GPUC_FILL and GPUC_EXPECT_EACH. The test's expression runs between calls, with the
 * lock free, so it may use gpucheck too. */
#include "src/buffer/fill.h"
#include "src/buffer/readback.h"

#include <stdlib.h>

enum { GPUC_STREAM_BYTES = 64 << 10, GPUC_STREAM_ALIGNMENT = 128 };

typedef struct {
    gpuc_place place;
    gpuc_readback readback; /* it has no `want_text` in a fill */
    gpuc_filling filling;
    char *memory;
} gpuc_stream_state;

static void gpuc_drop_stream(void *object)
{
    gpuc_stream_state *state = (gpuc_stream_state *)object;
    gpuc_close_cursor(&state->filling.writer);
    gpuc_close_readback(&state->readback);
    free(state->memory);
    free(state);
}

gpuc_impl_stream gpuc_impl_open_stream(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                       const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_impl_stream stream = GPUC_ZEROED;
    gpuc_running *test =
        gpuc_enter_buffer(file, line, buffer, want_text ? "checking a buffer" : "filling a buffer");
    const gpuc_readback readback = gpuc_readback_of(test, buffer, text, want_text, tolerance);
    if (readback.span) {
        gpuc_stream_state *state = GPUC_NEW(gpuc_stream_state, 1);
        state->place = test->place;
        state->readback = readback;
        state->filling.span = readback.span;
        state->filling.name = text;
        stream.buffer = buffer;
        stream.state = gpuc_own(test, GPUC_OWNED_STREAM, state, gpuc_drop_stream);
    }
    gpuc_leave();
    return stream;
}

static bool gpuc_step_stream(gpuc_running *test, gpuc_stream_state *state, gpuc_impl_stream *stream,
                             gpuc_element element)
{
    gpuc_readback *readback = &state->readback;
    const bool fills = !readback->want_text;
    const int64_t count = readback->span->count;
    const int64_t piece = GPUC_MIN((int64_t)GPUC_MAX(GPUC_STREAM_BYTES / element.size, 1), count);
    const size_t done = (size_t)(stream->end - stream->first);
    test->place = state->place;
    if (test->stopped) return false;
    if (!GPUC_IS_ON_HOST(readback->span->storage))
        test->doing = fills ? "filling a buffer" : "checking a buffer";
    if (readback->span->storage->freed) return gpuc_stop(test, "%s has been freed", state->filling.name);
    if (!state->memory) {
        if (!(fills ? gpuc_start_filling(test, &state->filling, element)
                    : gpuc_start_readback(test, readback, element)))
            return false;
        state->memory = (char *)gpuc_allocate((size_t)piece * element.size + GPUC_STREAM_ALIGNMENT, 1);
        stream->values = state->memory + (0 - (uintptr_t)state->memory) % GPUC_STREAM_ALIGNMENT;
    } else if (!(fills ? gpuc_fill_with(test, &state->filling, stream->values, done)
                       : gpuc_compare_with(readback, stream->values, done))) {
        return false;
    }
    stream->first = stream->end;
    stream->end += GPUC_MIN(piece, count - stream->first);
    if (stream->first == count && !fills) gpuc_judge_readback(test, readback);
    return stream->first < count;
}

bool gpuc_impl_stream_next(gpuc_impl_stream *stream, gpuc_element element)
{
    if (!stream->state) return false;
    gpuc_running *test = gpuc_enter_for(NULL, 0, stream->buffer);
    gpuc_stream_state *state =
        test ? (gpuc_stream_state *)gpuc_find_owned(test, GPUC_OWNED_STREAM, stream->state,
                                                    "a thread's GPUC_FILL or GPUC_EXPECT_EACH")
             : NULL;
    const bool more = state && gpuc_step_stream(test, state, stream, element);
    if (state && !more) gpuc_drop_owned(test, stream->state);
    gpuc_leave();
    return more;
}
