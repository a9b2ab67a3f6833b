/* Makes, fills, reads and checks buffers. */
#ifndef GPUC_INCLUDE_BUFFERS_H
#define GPUC_INCLUDE_BUFFERS_H

#include "include/kernels.h"
#include "include/slips.h"

/* Typed elements in device memory, or a slice of them. The running test owns it. */
typedef struct gpuc_buffer gpuc_buffer;

/* Makes a buffer. Its elements are poisoned, so a check notices one that was never written, and it lies
 * between two guards, which show a write out of bounds. */
#define GPUC_BUFFER(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_GUARDED)
/* The same, filled from an array. */
#define GPUC_BUFFER_FROM(type, pointer, count)                                                       \
    gpuc_impl_buffer_from(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, \
                          GPUC_IMPL_COUNT_IN(pointer, count))
/* Makes a buffer with no guards. On OpenCL it is then no sub-buffer, so the test can divide it. */
#define GPUC_BUFFER_PLAIN(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_NO_GUARDS)
/* Makes a buffer that the host can use too, at the address that gpuc_native_buffer gives, after gpuc_sync. */
#define GPUC_BUFFER_SHARED(type, count) \
    gpuc_impl_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count), GPUC_IMPL_HOST_VISIBLE)
/* Makes a row-major matrix whose rows start `pitch` elements apart. The padding is guard, with no index. */
#define GPUC_MATRIX(type, rows, columns, pitch)                                                      \
    gpuc_impl_matrix(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(rows), GPUC_IMPL_WHOLE(columns), \
                     GPUC_IMPL_WHOLE(pitch), GPUC_IMPL_GUARDED)
/* Gives a program-scope variable of the source `id` as a buffer. Each test starts with its initial value. */
#define GPUC_GLOBAL(id, name, type, count) \
    gpuc_impl_global(GPUC_HERE, gpuc_source_of_##id, name, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(count))
/* Makes a 2-D image, which is filled and checked as a buffer of its stored channels. */
#define GPUC_IMAGE(type, channels, channel_type, width, height) \
    GPUC_IMPL_IMAGE(2D, type, channels, channel_type, width, height, 1)
/* These make the other shapes. An image buffer's pixels lie in a buffer, which fills and checks use. */
#define GPUC_IMAGE_1D(type, channels, channel_type, width) \
    GPUC_IMPL_IMAGE(1D, type, channels, channel_type, width, 1, 1)
#define GPUC_IMAGE_3D(type, channels, channel_type, width, height, depth) \
    GPUC_IMPL_IMAGE(3D, type, channels, channel_type, width, height, depth)
#define GPUC_IMAGE_1D_ARRAY(type, channels, channel_type, width, layers) \
    GPUC_IMPL_IMAGE(1D_ARRAY, type, channels, channel_type, width, layers, 1)
#define GPUC_IMAGE_2D_ARRAY(type, channels, channel_type, width, height, layers) \
    GPUC_IMPL_IMAGE(2D_ARRAY, type, channels, channel_type, width, height, layers)
#define GPUC_IMAGE_BUFFER(type, channels, channel_type, width) \
    GPUC_IMPL_IMAGE(BUFFER, type, channels, channel_type, width, 1, 1)
/* Gives a part of a buffer as a buffer. It is the same memory, not a copy. */
#define gpuc_slice(buffer, first, count) \
    gpuc_impl_slice(GPUC_HERE, buffer, GPUC_IMPL_WHOLE(first), GPUC_IMPL_WHOLE(count))

/* Gives the number of elements. */
GPUC_API int64_t gpuc_count(gpuc_buffer *buffer);
/* Sets what reports call the buffer, in place of the text that the test passed it by. The name is copied. */
GPUC_API void gpuc_name_buffer(gpuc_buffer *buffer, const char *name);
/* Makes a buffer or a slice unwritten again, so that an earlier result cannot pass for the next. */
#define gpuc_poison(buffer) gpuc_impl_poison(GPUC_HERE, buffer, #buffer)
/* Lets kernels read so many bytes past the buffer's end or, if that is negative, before its start. */
#define gpuc_allow_overread(buffer, bytes) \
    gpuc_impl_allow_overread(GPUC_HERE, buffer, #buffer, GPUC_IMPL_WHOLE(bytes))
/* Checks a buffer's guards and gives its memory back. Using it or its slices then fails the test. */
#define gpuc_free(buffer) gpuc_impl_free(GPUC_HERE, buffer, #buffer)

/* GPUC_FILL(buffer, i, expression) sets each element to the expression, in which `i` is its int64_t index. */
#define GPUC_FILL(buffer, i, ...)                                                                        \
    GPUC_IMPL_STREAM(gpuc_impl_open_stream(GPUC_HERE, buffer, #buffer, GPUC_IMPL_NULL, gpuc_equal()), i, \
                     GPUC_IMPL_ONE(__VA_ARGS__))
/* Sets the elements from an array, converting as C does. */
#define GPUC_FILL_ARRAY(buffer, pointer, count)                                                  \
    gpuc_impl_fill_array(GPUC_HERE, buffer, #buffer, GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, \
                         GPUC_IMPL_COUNT_IN(pointer, count))
/* Fills with uniform values from `low` to `high` inclusive. They depend only on --seed, the test's name and
 * the order of its fills. */
#define GPUC_FILL_RANDOM(buffer, low, high) \
    gpuc_impl_fill_random(GPUC_HERE, buffer, #buffer, GPUC_IMPL_NUMBER(low), GPUC_IMPL_NUMBER(high))
/* Gives a copy of the elements, owned by the test and never NULL. An unwritten element fails the test. */
#define GPUC_READ(type, buffer) \
    GPUC_IMPL_CAST(type const *, gpuc_impl_read(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT(type)))

/* The four checks take a gpuc_tolerance as an optional last argument.
 * GPUC_EXPECT_EACH(buffer, i, expression) compares each element with the expression. */
#define GPUC_EXPECT_EACH(buffer, i, ...)                                             \
    GPUC_IMPL_STREAM(gpuc_impl_open_stream(GPUC_HERE, buffer, #buffer, #__VA_ARGS__, \
                                           GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__)),  \
                     i, GPUC_IMPL_FIRST(__VA_ARGS__, 0))
/* GPUC_EXPECT_ARRAY(buffer, pointer, count) compares the elements with an array. */
#define GPUC_EXPECT_ARRAY(buffer, pointer, ...)                                                              \
    gpuc_impl_expect_array(GPUC_HERE, buffer, #buffer, GPUC_IMPL_ELEMENT_BEHIND(pointer), pointer, #pointer, \
                           GPUC_IMPL_COUNT_IN(pointer, GPUC_IMPL_FIRST(__VA_ARGS__, 0)),                     \
                           GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
/* GPUC_EXPECT_BUFFER(got, want) compares two buffers. */
#define GPUC_EXPECT_BUFFER(got, ...)                                                             \
    gpuc_impl_expect_buffer(GPUC_HERE, got, #got, GPUC_IMPL_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                            GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
/* GPUC_EXPECT_AGREE(buffer) compares it with the same buffer on the other devices, at the end. */
#define GPUC_EXPECT_AGREE(...)                                                       \
    gpuc_impl_expect_agree(GPUC_HERE, GPUC_IMPL_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                           GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))

/* ---- What the macros above are made of. Tests need none of these names. ---- */

typedef enum {
    GPUC_IMPL_GUARDED = 0,
    GPUC_IMPL_NO_GUARDS = 1 << 0,
    GPUC_IMPL_HOST_VISIBLE = 1 << 1,  /* in shared memory */
    GPUC_IMPL_LOOSE_PADDING = 1 << 2, /* a kernel may write between the rows, as storing a float3 does */
    GPUC_IMPL_STAGED = 1 << 3         /* an image, a global, or the test's own: gpucheck does not place it */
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
GPUC_API gpuc_buffer *gpuc_impl_image_of(const char *file, int line, gpuc_element element,
                                         gpuc_channels channels, gpuc_channel_type channel_type,
                                         gpuc_image_shape shape, int64_t width, int64_t height,
                                         int64_t depth);
#define GPUC_IMPL_IMAGE(shape, type, channels, channel_type, width, height, depth)                \
    gpuc_impl_image_of(GPUC_HERE, GPUC_ELEMENT(type), channels, channel_type, GPUC_SHAPE_##shape, \
                       GPUC_IMPL_WHOLE(width), GPUC_IMPL_WHOLE(height), GPUC_IMPL_WHOLE(depth))

/* `text` is the buffer as the test spelled it. */
GPUC_API void gpuc_impl_poison(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API void gpuc_impl_free(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API void gpuc_impl_allow_overread(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                       int64_t bytes);
GPUC_API void gpuc_impl_fill_array(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                   gpuc_element from, const void *values, int64_t count);
GPUC_API void gpuc_impl_fill_random(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                    gpuc_impl_number low, gpuc_impl_number high);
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
    gpuc_buffer *buffer;
} gpuc_impl_stream;

/* With no `want_text`, it fills the buffer. */
GPUC_API gpuc_impl_stream gpuc_impl_open_stream(const char *file, int line, gpuc_buffer *buffer,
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
    do {                                                                                        \
        GPUC_IMPL_ALLOW_CONVERSIONS                                                             \
        gpuc_impl_stream_all(stream, [&]([[maybe_unused]] int64_t i) { return (expression); }); \
        GPUC_IMPL_END_ALLOWANCE                                                                 \
    } while (0)
#else
/* Tests are often built at -O0, where `register` still keeps the loop's variables out of memory. The last
 * `if` notices an expression that has changed `i`, and leaves the stream unfinished. */
#define GPUC_IMPL_STREAM(stream, i, expression)                                \
    do {                                                                       \
        GPUC_IMPL_ALLOW_CONVERSIONS                                            \
        gpuc_impl_stream gpuc_piece = stream;                                  \
        register int64_t i = 0;                                                \
        typedef GPUC_IMPL_TYPEOF(expression) gpuc_given;                       \
        typedef GPUC_IMPL_PLAIN_TYPE(gpuc_given) gpuc_value;                   \
        while (gpuc_impl_stream_next(&gpuc_piece, GPUC_ELEMENT(gpuc_value))) { \
            register gpuc_value *gpuc_to = (gpuc_value *)gpuc_piece.values;    \
            register const int64_t gpuc_end = gpuc_piece.end;                  \
            for (i = gpuc_piece.first; i < gpuc_end; i++)                      \
                *gpuc_to++ = (expression);                                     \
            if (i != gpuc_end || gpuc_to - (gpuc_value *)gpuc_piece.values     \
                                     != gpuc_end - gpuc_piece.first)           \
                break;                                                         \
        }                                                                      \
        GPUC_IMPL_END_ALLOWANCE                                                \
    } while (0)
/* clang-format on */
#endif

#define GPUC_IMPL_TOLERANCE_AFTER(...) GPUC_IMPL_OPTIONAL(gpuc_equal(), __VA_ARGS__)

#endif
