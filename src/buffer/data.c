/* Buffers from NumPy's files, and back. */
#include "include/data.h"
#include "src/buffer/save.h"
#include "src/running/locate.h"
#include "src/verify/npy.h"
#include "src/verify/number.h"

#include <stdlib.h>

static void gpuc_fit_npy(gpuc_running *test, const gpuc_span *span, const char *text, const char *path,
                         gpuc_npy *array)
{
    const long long columns = gpuc_span_columns(span), last = array->shape[array->rank - 1];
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
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "reading a .npy file");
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
    gpuc_text quoted = gpuc_new_text("\"%s\"", path ? path : "");
    if (gpuc_load_npy(file, line, path, buffer, text, &array))
        gpuc_impl_expect_array(file, line, buffer, text, array.element, array.values.data, quoted.data,
                               array.count, tolerance);
    gpuc_text_free(&array.values);
    gpuc_text_free(&quoted);
}

void gpuc_impl_save_npy(const char *file, int line, gpuc_buffer *buffer, const char *text, const char *path)
{
    const void *values = gpuc_impl_read(file, line, buffer, text, gpuc_impl_element_of(GPUC_TYPE_BYTES, 1));
    gpuc_running *test = gpuc_enter_buffer(file, line, buffer, "saving a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    gpuc_text why = GPUC_ZEROED;
    path = gpuc_given_string(test, path, "a path");
    if (span && !test->stopped && test->run.reason != GPUC_RUN_ADVERSE &&
        !gpuc_save_values(path, span, span->element, values, &why))
        gpuc_stop(test, "%s", why.data);
    gpuc_text_free(&why);
    gpuc_leave();
}
