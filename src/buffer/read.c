/* GPUC_READ and GPUC_READ_DOUBLES. A line that reads the same values again gets the same copy, so that one in
 * a loop, or in a GPUC_EXPECT_EACH, takes the memory once. */
#include "include/data.h"
#include "src/buffer/readback.h"
#include "src/buffer/save.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

struct gpuc_host_copy {
    gpuc_host_copy *earlier; /* of the same storage */
    gpuc_span span;
    int line;         /* no other line gets it, in case the test casts the const away and sorts it */
    uint64_t version; /* when the span was last seen to hold the values */
    const char *values;
    void *doubles; /* the same, if they have been asked for */
};

/* Bits may be read as an integer of their size, unsigned if they are a real's; and a vector as its parts. */
static bool gpuc_can_read_as(gpuc_element held, gpuc_element as, int64_t count)
{
    if (held.type == GPUC_TYPE_BYTES || as.type == GPUC_TYPE_BYTES)
        return (uint64_t)count * held.size % as.size == 0;
    if (held.size != as.size || gpuc_type_is_real(as.type)) return held.type == as.type;
    return !gpuc_type_is_real(held.type) || (as.type - GPUC_TYPE_I8) % 2 == 1;
}

static void gpuc_read_into(gpuc_running *test, const gpuc_buffer *buffer, const char *text, char *to)
{
    gpuc_readback readback = gpuc_readback_of(test, buffer, text, NULL, gpuc_equal());
    if (gpuc_start_readback(test, &readback, readback.span->element)) {
        const size_t size = readback.span->element.size;
        for (size_t count; (count = gpuc_next_to_judge(&readback, NULL, SIZE_MAX)) != 0; to += count * size)
            memcpy(to, readback.reader.piece, count * size);
        if (readback.reader.next == readback.reader.end) gpuc_judge_readback(test, &readback);
    }
    gpuc_close_readback(&readback);
}

/* A failed read returns this, and the test goes on to index it. It is huge, because a bad handle has no known
 * length; but pages that nothing writes take no memory. */
static const void *gpuc_many_zeros(void)
{
    static const void *zeros;
    for (size_t bytes = (size_t)1 << (sizeof(size_t) > 4 ? 32 : 28); !zeros && bytes; bytes /= 2)
        zeros = calloc(bytes, 1);
    return zeros;
}

static gpuc_host_copy *gpuc_find_host_copy(const gpuc_running *test, const gpuc_span *span)
{
    enum { GPUC_MOST_SEARCHED = 16 };
    gpuc_host_copy *copy = test->stopped ? NULL : span->storage->host_copies;
    for (int left = GPUC_MOST_SEARCHED; copy && left > 0; copy = copy->earlier, left--) {
        const gpuc_span *was = &copy->span;
        if (copy->line == test->place.line && was->first == span->first && was->count == span->count &&
            was->element.type == span->element.type && was->element.size == span->element.size &&
            memcmp(&was->layout, &span->layout, sizeof was->layout) == 0)
            return copy;
    }
    return NULL;
}

/* It grows with every change to the storage. 0 if the test can change that unseen. */
static uint64_t gpuc_version_of(const gpuc_running *test, const gpuc_storage *storage)
{
    const gpuc_block_kind kind = storage->block->kind;
    return storage->native || storage->global || storage->image || kind == GPUC_BLOCK_SHARED ||
                   kind == GPUC_BLOCK_ADOPTED || kind == GPUC_BLOCK_HOST
               ? 0
               : 1 + storage->changes + test->last_launch.number;
}

/* NULL if there is no memory for it. A stopped test gets zeros, `size` bytes for each element. */
static gpuc_host_copy *gpuc_copy_to_host(gpuc_running *test, const gpuc_buffer *buffer, const char *text,
                                         const gpuc_span *span, size_t size)
{
    enum { GPUC_COPY_ALIGNMENT = 128 }; /* that of the widest OpenCL vector */
    gpuc_host_copy *last = gpuc_find_host_copy(test, span), *copy = NULL;
    if (last && last->version && last->version == gpuc_version_of(test, span->storage)) return last;
    const size_t bytes = (size_t)span->count * size;
    if ((uint64_t)span->count < SIZE_MAX / 2 / size)
        copy = (gpuc_host_copy *)calloc(sizeof *copy + GPUC_COPY_ALIGNMENT + bytes, 1);
    if (!copy) {
        gpuc_stop(test, "there is no host memory for a copy of %s", text);
        return NULL;
    }
    char *values = (char *)(copy + 1) + (0 - (uintptr_t)(copy + 1)) % GPUC_COPY_ALIGNMENT;
    copy->values = values;
    copy->span = *span;
    copy->line = test->place.line;
    if (!test->stopped && !GPUC_IS_ON_HOST(span->storage)) test->doing = "reading a buffer";
    if (!test->stopped && span->count) gpuc_read_into(test, buffer, text, values);
    if (last && memcmp(last->values, values, bytes) == 0) {
        free(copy);
        copy = last;
    } else {
        gpuc_own(test, GPUC_OWNED_OTHER, copy, free);
    }
    if (test->stopped) return copy;
    copy->version = gpuc_version_of(test, span->storage);
    if (copy != last) {
        copy->earlier = span->storage->host_copies;
        span->storage->host_copies = copy;
    }
    return copy;
}

const void *gpuc_impl_read(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_element as)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    const gpuc_span *span = gpuc_find_any_span(test, buffer, text);
    const gpuc_host_copy *copy = NULL;
    if (span) {
        const bool readable = gpuc_can_read_as(span->element, as, span->count);
        if (!readable)
            gpuc_stop(test, "%s holds %s, and cannot be read as %s", text, gpuc_type_name(span->element.type),
                      gpuc_type_name(as.type));
        copy = gpuc_copy_to_host(test, buffer, text, span,
                                 readable ? span->element.size : GPUC_MAX(span->element.size, as.size));
    }
    const void *values = copy ? copy->values : gpuc_many_zeros();
    gpuc_leave();
    return values;
}

const double *gpuc_impl_read_doubles(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    const gpuc_span *span = gpuc_find_any_span(test, buffer, text);
    if (span && span->element.type == GPUC_TYPE_BYTES) gpuc_stop(test, "%s does not hold numbers", text);
    gpuc_host_copy *copy = span ? gpuc_copy_to_host(test, buffer, text, span, span->element.size) : NULL;
    if (copy && !copy->doubles) {
        copy->doubles = gpuc_converted(GPUC_TYPE_DOUBLE, span->element.type,
                                       test->stopped ? NULL : copy->values, span->count);
        gpuc_own(test, GPUC_OWNED_OTHER, copy->doubles, free);
        if (!copy->doubles) gpuc_stop(test, "there is no host memory for a copy of %s", text);
    }
    const void *doubles = copy && copy->doubles ? copy->doubles : gpuc_many_zeros();
    gpuc_leave();
    return (const double *)doubles;
}
