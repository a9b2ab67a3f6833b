#include "src/buffer/data.h"
#include "include/data.h"
#include "src/kernel/sources.h"
#include "src/verify/npy.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

/* 0 unless it is a whole matrix. */
static int64_t gpuc_columns_of(const gpuc_span *span)
{
    return span->storage->is_matrix && gpuc_is_whole(span) ? span->storage->columns : 0;
}

static void gpuc_fit_npy(gpuc_running *test, const gpuc_span *span, const char *text, const char *path,
                         gpuc_npy *array)
{
    const long long columns = gpuc_columns_of(span), last = array->shape[array->rank - 1];
    const gpuc_element held = span->element;
    text = gpuc_span_name(span, text);
    if (array->count != span->count)
        gpuc_stop(test, "%s has %lld elements and %s has %lld", text, (long long)span->count, path,
                  (long long)array->count);
    else if (columns && array->rank > 1 && last != columns)
        gpuc_stop(test, "%s has %lld columns and %s has %lld", text, columns, path, last);
    if (array->element.type == GPUC_TYPE_BYTES && array->element.size == held.size) array->element = held;
}

/* The array must suit the buffer, if `text` names one. False if the test has stopped. */
static bool gpuc_load_npy(const char *file, int line, const char *path, gpuc_buffer *buffer, const char *text,
                          gpuc_npy *array)
{
    gpuc_running *test = gpuc_enter_device(file, line, "reading a .npy file");
    const gpuc_span *span = text ? gpuc_find_span(test, buffer, text) : NULL;
    gpuc_text found = GPUC_ZEROED, why = GPUC_ZEROED;
    path = gpuc_given_string(test, path, "a path");
    if (test && !gpuc_locate(file, path, &found))
        gpuc_stop(test, "%s %s", path, found.data);
    else if (test && !gpuc_npy_read(found.data, array, &why))
        gpuc_stop(test, "%s", why.data);
    else if (span)
        gpuc_fit_npy(test, span, text, path, array);
    const bool loaded = test && !test->stopped;
    gpuc_text_free(&found);
    gpuc_text_free(&why);
    gpuc_leave();
    return loaded;
}

gpuc_buffer *gpuc_impl_buffer_npy(const char *file, int line, const char *path)
{
    gpuc_npy array = GPUC_ZEROED;
    if (!gpuc_load_npy(file, line, path, NULL, NULL, &array)) array.element = GPUC_ELEMENT(uint8_t);
    const int64_t columns = array.count && array.rank > 1 ? array.shape[array.rank - 1] : 0;
    gpuc_buffer *buffer = columns
                              ? gpuc_impl_matrix(file, line, array.element, array.count / columns, columns,
                                                 columns, GPUC_IMPL_GUARDED)
                              : gpuc_impl_buffer(file, line, array.element, array.count, GPUC_IMPL_GUARDED);
    gpuc_impl_fill_array(file, line, buffer, path, array.element, array.values.data, array.count);
    gpuc_text_free(&array.values);
    return buffer;
}

void gpuc_impl_fill_npy(const char *file, int line, gpuc_buffer *buffer, const char *text, const char *path)
{
    gpuc_npy array = GPUC_ZEROED;
    if (gpuc_load_npy(file, line, path, buffer, text, &array))
        gpuc_impl_fill_array(file, line, buffer, text, array.element, array.values.data, array.count);
    gpuc_text_free(&array.values);
}

void gpuc_impl_expect_npy(const char *file, int line, gpuc_buffer *buffer, const char *text, const char *path,
                          gpuc_tolerance tolerance)
{
    gpuc_npy array = GPUC_ZEROED;
    gpuc_text quoted = GPUC_ZEROED;
    gpuc_text_printf(&quoted, "\"%s\"", path ? path : "");
    if (gpuc_load_npy(file, line, path, buffer, text, &array))
        gpuc_impl_expect_array(file, line, buffer, text, array.element, array.values.data, quoted.data,
                               array.count, tolerance);
    gpuc_text_free(&array.values);
    gpuc_text_free(&quoted);
}

/* Free them. NULL if there is no room. */
static void *gpuc_converted(gpuc_type to, gpuc_type from, const void *values, int64_t count)
{
    void *converted = calloc((size_t)count + 1, gpuc_type_size(to));
    if (converted && values) gpuc_convert(to, converted, from, values, (size_t)count);
    return converted;
}

/* In the span's shape. Reals that NumPy lacks are saved as floats or doubles. */
static bool gpuc_save_values(const char *path, const gpuc_span *span, gpuc_element element,
                             const void *values, gpuc_text *why)
{
    void *wide = NULL;
    if (element.type > GPUC_TYPE_HALF && element.type != GPUC_TYPE_FLOAT &&
        element.type != GPUC_TYPE_DOUBLE) {
        const gpuc_element known = element.size < 4 ? GPUC_ELEMENT(float) : GPUC_ELEMENT(double);
        values = wide = gpuc_converted(known.type, element.type, values, span->count);
        element = known;
    }
    if (!values) gpuc_text_printf(why, "there is no host memory for %s", path);
    const bool saved =
        values && gpuc_npy_write(path, element, values, span->count, gpuc_columns_of(span), why);
    free(wide);
    return saved;
}

void gpuc_save_failure(gpuc_running *test, const gpuc_look *look, gpuc_text *report)
{
    enum { GPUC_LONGEST_STEM = 160, GPUC_MOST_SAVED = 20 };
    static const char *const endings[] = {".got.npy", ".want.npy"};
    const char *name = test->execution->test_case->name;
    if (test->muted || test->failures >= GPUC_MOST_SAVED) return;
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%s/", test->execution->save_folder);
    const size_t folder = path.size;
    /* The seed hashes the whole name, so it also parts names that differ only in what is dropped here. */
    gpuc_text_printf(&path, "%.*s.%s.%08x.%d", GPUC_LONGEST_STEM, name, test->session->id,
                     (unsigned)test->seed, (int)test->failures + 1);
    for (char *at = path.data + folder; *at; at++)
        if (*at <= ' ' || strchr("/\\:*?\"<>|", *at)) *at = '_';
    const size_t stem = path.size;
    gpuc_text_put(report, "\n");
    bool saved = true;
    for (int side = 0; saved && side < 2; side++, gpuc_text_truncate(&path, stem)) {
        gpuc_text_put(&path, endings[side]);
        saved = gpuc_save_values(path.data, look->span, side ? look->desc.want : look->desc.got,
                                 look->kept[side], report);
    }
    if (saved) gpuc_text_printf(report, "saved as %s%s and %s", path.data, endings[0], endings[1]);
    gpuc_text_free(&path);
}

void gpuc_impl_save_npy(const char *file, int line, gpuc_buffer *buffer, const char *text, const char *path)
{
    const void *values = gpuc_impl_read(file, line, buffer, text, gpuc_impl_element_of(GPUC_TYPE_BYTES, 1));
    gpuc_running *test = gpuc_enter_device(file, line, "saving a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    gpuc_text why = GPUC_ZEROED;
    path = gpuc_given_string(test, path, "a path");
    if (span && !test->stopped && !gpuc_save_values(path, span, span->element, values, &why))
        gpuc_stop(test, "%s", why.data);
    gpuc_text_free(&why);
    gpuc_leave();
}

const double *gpuc_impl_read_doubles(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    const void *values = gpuc_impl_read(file, line, buffer, text, gpuc_impl_element_of(GPUC_TYPE_BYTES, 1));
    gpuc_running *test = gpuc_enter(file, line);
    const gpuc_span *span = test ? (const gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, buffer) : NULL;
    void *doubles = NULL;
    if (span) {
        if (span->element.type == GPUC_TYPE_BYTES) gpuc_stop(test, "%s does not hold numbers", text);
        doubles =
            gpuc_converted(GPUC_TYPE_DOUBLE, span->element.type, test->stopped ? NULL : values, span->count);
        gpuc_own(test, GPUC_OWNED_OTHER, doubles, free);
        if (!doubles) gpuc_stop(test, "there is no host memory for a copy of %s", text);
    }
    gpuc_leave();
    return (const double *)(doubles ? doubles : values);
}
