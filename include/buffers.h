/* Buffers: making, filling, reading and verifying them. */
#ifndef GPUC_INCLUDE_BUFFERS_H
#define GPUC_INCLUDE_BUFFERS_H

#include "include/kernels.h"
#include "include/slips.h"

typedef struct gpuc_buffer gpuc_buffer;

typedef enum {
    GPUC_IMPL_GUARDED = 0,
    GPUC_IMPL_NO_GUARDS = 1 << 0,
    GPUC_IMPL_HOST_VISIBLE = 1 << 1, /* in shared memory */
    GPUC_IMPL_LOOSE_PADDING = 1 << 2 /* a kernel may write between the rows, as storing a float3 does */
} gpuc_impl_buffer_flag;

GPUC_API gpuc_buffer *gpuc_impl_buffer(const char *file, int line, gpuc_element element, int64_t count,
                                       uint32_t flags);
GPUC_API gpuc_buffer *gpuc_impl_matrix(const char *file, int line, gpuc_element element, int64_t rows,
                                       int64_t columns, int64_t pitch, uint32_t flags);
GPUC_API gpuc_buffer *gpuc_impl_buffer_from(const char *file, int line, gpuc_element element,
                                            gpuc_element from, const void *values, int64_t count);
GPUC_API gpuc_buffer *gpuc_impl_slice(const char *file, int line, gpuc_buffer *buffer, int64_t first,
                                      int64_t count);
GPUC_API gpuc_buffer *gpuc_impl_global(const char *file, int line, const gpuc_source *source,
                                       const char *name, gpuc_element element, int64_t count);
GPUC_API gpuc_buffer *gpuc_impl_image(const char *file, int line, gpuc_element element,
                                      gpuc_channels channels, gpuc_channel_type channel_type, int64_t width,
                                      int64_t height);

GPUC_API int64_t gpuc_count(gpuc_buffer *buffer);
/* What reports call it, in place of the text that the test passed it by. The name is copied. */
GPUC_API void gpuc_name_buffer(gpuc_buffer *buffer, const char *name);
GPUC_API void gpuc_impl_poison(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API void gpuc_impl_free(const char *file, int line, gpuc_buffer *buffer, const char *text);

/* `text` is the buffer as the test spelled it. */
GPUC_API void gpuc_impl_fill_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                   gpuc_element from, const void *values, int64_t count);
GPUC_API void gpuc_impl_fill_random(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                    gpuc_number low, gpuc_number high);
GPUC_API const void *gpuc_impl_read(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                    gpuc_element as);
GPUC_API void gpuc_impl_expect_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                     gpuc_element want, const void *values, const char *values_text,
                                     int64_t count, gpuc_tolerance tolerance);
/* The opposite: it fails if every element matches, or if one was never written. */
GPUC_API void gpuc_impl_expect_mismatch(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                        gpuc_element want, const void *values, const char *values_text,
                                        int64_t count, gpuc_tolerance tolerance);
GPUC_API void gpuc_impl_expect_buffer(const char *file, int line, gpuc_buffer *got, const char *got_text,
                                      gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance);
/* `arguments` are the macro's, as text. */
GPUC_API void gpuc_impl_expect_agree(const char *file, int line, gpuc_buffer *buffer, const char *arguments,
                                     gpuc_tolerance tolerance);

/* Carries the values of an expression to a buffer or a comparison, a piece at a time. */
typedef struct {
    int64_t first, end; /* the indices to work out next */
    void *values;       /* where they go */
    void *state;
} gpuc_impl_stream;

GPUC_API gpuc_impl_stream gpuc_impl_fill_stream(const char *file, int line, gpuc_buffer *buffer,
                                                const char *text);
GPUC_API gpuc_impl_stream gpuc_impl_expect_stream(const char *file, int line, gpuc_buffer *buffer,
                                                  const char *text, const char *want_text,
                                                  gpuc_tolerance tolerance);
/* Takes the last piece, and returns whether it wants another. */
GPUC_API bool gpuc_impl_stream_next(gpuc_impl_stream *stream, gpuc_element element);

#ifdef __cplusplus
extern "C++" {
template <class Expression> void gpuc_impl_stream_all(gpuc_impl_stream stream, Expression expression)
{
    using Value = decltype(expression(0));
    while (gpuc_impl_stream_next(&stream, gpuc_impl_element_for<Value>())) {
        Value *to = static_cast<Value *>(stream.values);
        for (int64_t index = stream.first, end = stream.end; index < end; index++)
            *to++ = expression(index);
    }
}
}
/* clang-format off */
#define GPUC_IMPL_STREAM(stream, i, expression)                                                 \
    do {                                                                                   \
        GPUC_IMPL_ALLOW_CONVERSIONS                                                             \
        gpuc_impl_stream_all(stream, [&]([[maybe_unused]] int64_t i) { return (expression); }); \
        GPUC_IMPL_END_ALLOWANCE                                                                 \
    } while (0)
#else
/* Tests are built at -O0, where `register` still keeps the loop out of memory. */
#define GPUC_IMPL_STREAM(stream, i, expression)                                  \
    do {                                                                    \
        GPUC_IMPL_ALLOW_CONVERSIONS                                              \
        gpuc_impl_stream gpuc_piece = stream;                                    \
        register int64_t i = 0;                                             \
        typedef GPUC_IMPL_TYPEOF(expression) gpuc_given;                         \
        typedef GPUC_IMPL_PLAIN_TYPE(gpuc_given) gpuc_value;                     \
        while (gpuc_impl_stream_next(&gpuc_piece, GPUC_ELEMENT(gpuc_value))) {   \
            register gpuc_value *gpuc_to = (gpuc_value *)gpuc_piece.values; \
            register const int64_t gpuc_end = gpuc_piece.end;               \
            for (i = gpuc_piece.first; i < gpuc_end; i++)                   \
                *gpuc_to++ = (expression);                                  \
            if (i != gpuc_end || gpuc_to - (gpuc_value *)gpuc_piece.values  \
                                     != gpuc_end - gpuc_piece.first)        \
                break;                                                      \
        }                                                                   \
        GPUC_IMPL_END_ALLOWANCE                                                  \
    } while (0)
/* clang-format on */
#endif

#define GPUC_IMPL_TOLERANCE_AFTER(...) GPUC_IMPL_OPTIONAL(gpuc_equal(), __VA_ARGS__)

#define GPUC_BUFFER(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_GUARDED)
/* No guards, so on OpenCL it is no sub-buffer and can be divided. */
#define GPUC_BUFFER_PLAIN(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_NO_GUARDS)
/* gpuc_native_buffer gives an address that the host can use too, after gpuc_sync. */
#define GPUC_BUFFER_SHARED(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_HOST_VISIBLE)
#define GPUC_BUFFER_FROM(type, pointer, count)                                                       \
    gpuc_impl_buffer_from(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, \
                          GPUC_IMPL_COUNT_IN(pointer, count))
/* Row-major, with rows `pitch` elements apart. The padding is guard, and indices leave it out. */
#define GPUC_MATRIX(type, rows, columns, pitch)                                                      \
    gpuc_impl_matrix(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(rows), GPUC_IMPL_WHOLE(columns), \
                     GPUC_IMPL_WHOLE(pitch), GPUC_IMPL_GUARDED)
/* A program-scope variable, by its name in the source. */
#define GPUC_GLOBAL(id, name, type, count) \
    gpuc_impl_global(GPUC_HERE, gpuc_source_of_##id, name, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count))
/* A 2-D image, filled and checked as a buffer of its stored channels. */
#define GPUC_IMAGE(type, channels, channel_type, width, height)                                    \
    gpuc_impl_image(GPUC_HERE, GPUC_ELEMENT(type), channels, channel_type, GPUC_IMPL_WHOLE(width), \
                    GPUC_IMPL_WHOLE(height))
/* The same memory, not a copy. */
#define gpuc_slice(buffer, first, count) \
    gpuc_impl_slice(GPUC_HERE, buffer, GPUC_IMPL_WHOLE(first), GPUC_IMPL_WHOLE(count))
/* Makes a buffer or a slice unwritten again, so that an earlier result cannot pass for the next. */
#define gpuc_poison(buffer) gpuc_impl_poison(GPUC_HERE, buffer, #buffer)
/* Checks its guards and gives its memory back. A later use of it, or of a slice of it, fails the test. */
#define gpuc_free(buffer) gpuc_impl_free(GPUC_HERE, buffer, #buffer)

#define GPUC_FILL(buffer, i, ...) \
    GPUC_IMPL_STREAM(gpuc_impl_fill_stream(GPUC_HERE, buffer, #buffer), i, GPUC_IMPL_ONE(__VA_ARGS__))
#define GPUC_FILL_ARRAY(buffer, pointer, count)                                                  \
    gpuc_impl_fill_array(GPUC_HERE, buffer, #buffer, GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, \
                         GPUC_IMPL_COUNT_IN(pointer, count))
#define GPUC_FILL_RANDOM(buffer, low, high) \
    gpuc_impl_fill_random(GPUC_HERE, buffer, #buffer, GPUC_IMPL_NUMBER(low), GPUC_IMPL_NUMBER(high))
/* A snapshot that the test owns. Never NULL. */
#define GPUC_READ(type, buffer) \
    GPUC_IMPL_CAST(type const *, gpuc_impl_read(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT(type)))

/* Each takes a tolerance as an optional last argument. */
#define GPUC_EXPECT_EACH(buffer, i, ...)                                               \
    GPUC_IMPL_STREAM(gpuc_impl_expect_stream(GPUC_HERE, buffer, #buffer, #__VA_ARGS__, \
                                             GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__)),  \
                     i, GPUC_IMPL_FIRST(__VA_ARGS__, 0))
#define GPUC_EXPECT_ARRAY(buffer, pointer, ...)                                                              \
    gpuc_impl_expect_array(GPUC_HERE, buffer, #buffer, GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, #pointer, \
                           GPUC_IMPL_COUNT_IN(pointer, GPUC_IMPL_FIRST(__VA_ARGS__, 0)),                     \
                           GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
#define GPUC_EXPECT_BUFFER(got, ...)                                                             \
    gpuc_impl_expect_buffer(GPUC_HERE, got, #got, GPUC_IMPL_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                            GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
/* Compares it with the same buffer on the other devices, once the test has ended on them all. */
#define GPUC_EXPECT_AGREE(...)                                                       \
    gpuc_impl_expect_agree(GPUC_HERE, GPUC_IMPL_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                           GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))

#endif
