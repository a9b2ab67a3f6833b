/* Buffers: making, filling, reading and verifying them. */
#ifndef GPUC_API_PUBLIC_BUFFERS_H
#define GPUC_API_PUBLIC_BUFFERS_H

#include "src/api/public/kernels.h"
#include "src/api/public/slips.h"

typedef struct gpuc_buffer gpuc_buffer;

typedef enum {
    GPUC_GUARDED = 0,
    GPUC_NO_GUARDS = 1 << 0,
    GPUC_HOST_VISIBLE = 1 << 1, /* in shared memory */
    GPUC_LOOSE_PADDING = 1 << 2 /* a kernel may write between the rows, as storing a float3 does */
} gpuc_buffer_flag;

GPUC_API gpuc_buffer *gpuc_buffer_at(const char *file, int line, gpuc_element element, int64_t count,
                                     uint32_t flags);
GPUC_API gpuc_buffer *gpuc_matrix_at(const char *file, int line, gpuc_element element, int64_t rows,
                                     int64_t columns, int64_t pitch, uint32_t flags);
GPUC_API gpuc_buffer *gpuc_buffer_from_at(const char *file, int line, gpuc_element element, gpuc_element from,
                                          const void *values, int64_t count);
GPUC_API gpuc_buffer *gpuc_slice_at(const char *file, int line, gpuc_buffer *buffer, int64_t first,
                                    int64_t count);
GPUC_API gpuc_buffer *gpuc_global_at(const char *file, int line, const gpuc_source *source, const char *name,
                                     gpuc_element element, int64_t count);
GPUC_API gpuc_buffer *gpuc_image_at(const char *file, int line, gpuc_element element, gpuc_channels channels,
                                    gpuc_channel_type channel_type, int64_t width, int64_t height);

GPUC_API int64_t gpuc_count(gpuc_buffer *buffer);
/* What reports call it, in place of the text that the test passed it by. The name is copied. */
GPUC_API void gpuc_name_buffer(gpuc_buffer *buffer, const char *name);
GPUC_API void gpuc_poison_at(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API void gpuc_free_at(const char *file, int line, gpuc_buffer *buffer, const char *text);

/* `text` is the buffer as the test spelled it. */
GPUC_API void gpuc_fill_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                 gpuc_element from, const void *values, int64_t count);
GPUC_API void gpuc_fill_random_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  gpuc_number low, gpuc_number high);
GPUC_API const void *gpuc_read_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  gpuc_element as);
GPUC_API void gpuc_expect_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                   gpuc_element want, const void *values, const char *values_text,
                                   int64_t count, gpuc_tolerance tolerance);
/* The opposite: it fails if every element matches, or if one was never written. */
GPUC_API void gpuc_expect_mismatch_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                      gpuc_element want, const void *values, const char *values_text,
                                      int64_t count, gpuc_tolerance tolerance);
GPUC_API void gpuc_expect_buffer_at(const char *file, int line, gpuc_buffer *got, const char *got_text,
                                    gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance);
/* `arguments` are the macro's, as text. */
GPUC_API void gpuc_expect_agree_at(const char *file, int line, gpuc_buffer *buffer, const char *arguments,
                                   gpuc_tolerance tolerance);

/* Carries the values of an expression to a buffer or a comparison, a piece at a time. */
typedef struct {
    int64_t first, end; /* the indices to work out next */
    void *values;       /* where they go */
    void *state;
} gpuc_stream;

GPUC_API gpuc_stream gpuc_fill_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API gpuc_stream gpuc_expect_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                           const char *want_text, gpuc_tolerance tolerance);
/* Takes the last piece, and returns whether it wants another. */
GPUC_API bool gpuc_stream_next(gpuc_stream *stream, gpuc_element element);

#ifdef __cplusplus
extern "C++" {
template <class Expression> void gpuc_stream_all(gpuc_stream stream, Expression expression)
{
    using Value = decltype(expression(0));
    while (gpuc_stream_next(&stream, gpuc_element_for<Value>())) {
        Value *to = static_cast<Value *>(stream.values);
        for (int64_t index = stream.first, end = stream.end; index < end; index++)
            *to++ = expression(index);
    }
}
}
/* clang-format off */
#define GPUC_STREAM(stream, i, expression)                                                 \
    do {                                                                                   \
        GPUC_ALLOW_CONVERSIONS                                                             \
        gpuc_stream_all(stream, [&]([[maybe_unused]] int64_t i) { return (expression); }); \
        GPUC_END_ALLOWANCE                                                                 \
    } while (0)
#else
/* Tests are built at -O0, where `register` still keeps the loop out of memory. */
#define GPUC_STREAM(stream, i, expression)                                  \
    do {                                                                    \
        GPUC_ALLOW_CONVERSIONS                                              \
        gpuc_stream gpuc_piece = stream;                                    \
        register int64_t i = 0;                                             \
        typedef GPUC_TYPEOF(expression) gpuc_given;                         \
        typedef GPUC_PLAIN_TYPE(gpuc_given) gpuc_value;                     \
        while (gpuc_stream_next(&gpuc_piece, GPUC_ELEMENT(gpuc_value))) {   \
            register gpuc_value *gpuc_to = (gpuc_value *)gpuc_piece.values; \
            register const int64_t gpuc_end = gpuc_piece.end;               \
            for (i = gpuc_piece.first; i < gpuc_end; i++)                   \
                *gpuc_to++ = (expression);                                  \
            if (i != gpuc_end || gpuc_to - (gpuc_value *)gpuc_piece.values  \
                                     != gpuc_end - gpuc_piece.first)        \
                break;                                                      \
        }                                                                   \
        GPUC_END_ALLOWANCE                                                  \
    } while (0)
/* clang-format on */
#endif

#define GPUC_TOLERANCE_AFTER(...) GPUC_OPTIONAL(gpuc_equal(), __VA_ARGS__)

#define GPUC_BUFFER(type, count) \
    gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_WHOLE(count), GPUC_GUARDED)
/* No guards, so on OpenCL it is no sub-buffer and can be divided. */
#define GPUC_BUFFER_PLAIN(type, count) \
    gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_WHOLE(count), GPUC_NO_GUARDS)
/* gpuc_native_buffer gives an address that the host can use too, after gpuc_sync. */
#define GPUC_BUFFER_SHARED(type, count) \
    gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_WHOLE(count), GPUC_HOST_VISIBLE)
#define GPUC_BUFFER_FROM(type, pointer, count)                                                \
    gpuc_buffer_from_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_ELEMENT_BEHIND(pointer), pointer, \
                        GPUC_COUNT_IN(pointer, count))
/* Row-major, with rows `pitch` elements apart. The padding is guard, and indices leave it out. */
#define GPUC_MATRIX(type, rows, columns, pitch)                                                             \
    gpuc_matrix_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_WHOLE(rows), GPUC_WHOLE(columns), GPUC_WHOLE(pitch), \
                   GPUC_GUARDED)
/* A program-scope variable, by its name in the source. */
#define GPUC_GLOBAL(id, name, type, count) \
    gpuc_global_at(GPUC_HERE, gpuc_source_of_##id, name, GPUC_ELEMENT(type), GPUC_WHOLE(count))
/* A 2-D image, filled and checked as a buffer of its stored channels. */
#define GPUC_IMAGE(type, channels, channel_type, width, height)                             \
    gpuc_image_at(GPUC_HERE, GPUC_ELEMENT(type), channels, channel_type, GPUC_WHOLE(width), \
                  GPUC_WHOLE(height))
/* The same memory, not a copy. */
#define gpuc_slice(buffer, first, count) \
    gpuc_slice_at(GPUC_HERE, buffer, GPUC_WHOLE(first), GPUC_WHOLE(count))
/* Makes a buffer or a slice unwritten again, so that an earlier result cannot pass for the next. */
#define gpuc_poison(buffer) gpuc_poison_at(GPUC_HERE, buffer, #buffer)
/* Checks its guards and gives its memory back. A later use of it, or of a slice of it, fails the test. */
#define gpuc_free(buffer) gpuc_free_at(GPUC_HERE, buffer, #buffer)

#define GPUC_FILL(buffer, i, ...) \
    GPUC_STREAM(gpuc_fill_stream_at(GPUC_HERE, buffer, #buffer), i, GPUC_ONE(__VA_ARGS__))
#define GPUC_FILL_ARRAY(buffer, pointer, count)                                           \
    gpuc_fill_array_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT_BEHIND(pointer), pointer, \
                       GPUC_COUNT_IN(pointer, count))
#define GPUC_FILL_RANDOM(buffer, low, high) \
    gpuc_fill_random_at(GPUC_HERE, buffer, #buffer, GPUC_NUMBER(low), GPUC_NUMBER(high))
/* A snapshot that the test owns. Never NULL. */
#define GPUC_READ(type, buffer) \
    GPUC_CAST(type const *, gpuc_read_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT(type)))

/* Each takes a tolerance as an optional last argument. */
#define GPUC_EXPECT_EACH(buffer, i, ...)                                                                    \
    GPUC_STREAM(                                                                                            \
        gpuc_expect_stream_at(GPUC_HERE, buffer, #buffer, #__VA_ARGS__, GPUC_TOLERANCE_AFTER(__VA_ARGS__)), \
        i, GPUC_FIRST(__VA_ARGS__, 0))
#define GPUC_EXPECT_ARRAY(buffer, pointer, ...)                                                       \
    gpuc_expect_array_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT_BEHIND(pointer), pointer, #pointer, \
                         GPUC_COUNT_IN(pointer, GPUC_FIRST(__VA_ARGS__, 0)),                          \
                         GPUC_TOLERANCE_AFTER(__VA_ARGS__))
#define GPUC_EXPECT_BUFFER(got, ...)                                                      \
    gpuc_expect_buffer_at(GPUC_HERE, got, #got, GPUC_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                          GPUC_TOLERANCE_AFTER(__VA_ARGS__))
/* Compares it with the same buffer on the other devices, once the test has ended on them all. */
#define GPUC_EXPECT_AGREE(...)                                                \
    gpuc_expect_agree_at(GPUC_HERE, GPUC_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                         GPUC_TOLERANCE_AFTER(__VA_ARGS__))

#endif
