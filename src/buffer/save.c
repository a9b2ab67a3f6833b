#include "src/buffer/save.h"
#include "src/verify/npy.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

void *gpuc_converted(gpuc_type to, gpuc_type from, const void *values, int64_t count)
{
    void *converted = calloc((size_t)count + 1, gpuc_type_size(to));
    if (converted && values) gpuc_convert(to, converted, from, values, (size_t)count);
    return converted;
}

bool gpuc_save_values(const char *path, const gpuc_span *span, gpuc_element element, const void *values,
                      gpuc_text *why)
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
        values && gpuc_npy_write(path, element, values, span->count, gpuc_span_columns(span), why);
    free(wide);
    return saved;
}

void gpuc_save_failure(gpuc_running *test, const gpuc_readback *readback, gpuc_text *report)
{
    enum { GPUC_LONGEST_STEM = 160, GPUC_MOST_SAVED = 20 };
    static const char *const endings[] = {".got.npy", ".want.npy"};
    const char *name = test->execution->test_case->name;
    if (test->muted || test->failures >= GPUC_MOST_SAVED) return;
    gpuc_text path = gpuc_new_text("%s/", test->execution->save_folder);
    const size_t folder = path.size;
    /* The seed is a hash of the whole name, so it tells apart names that differ only in what is dropped. */
    gpuc_text_printf(&path, "%.*s.%s.%08x.%d", GPUC_LONGEST_STEM, name, test->session->id,
                     (unsigned)test->seed, (int)test->failures + 1);
    for (char *at = path.data + folder; *at; at++)
        if (*at <= ' ' || strchr("/\\:*?\"<>|", *at)) *at = '_';
    const size_t stem = path.size;
    gpuc_text_put(report, "\n");
    bool saved = true;
    for (int side = 0; saved && side < 2; side++, gpuc_text_truncate(&path, stem)) {
        gpuc_text_put(&path, endings[side]);
        saved = gpuc_save_values(path.data, readback->span, side ? readback->desc.want : readback->desc.got,
                                 readback->kept[side], report);
    }
    if (saved) gpuc_text_printf(report, "saved as %s%s and %s", path.data, endings[0], endings[1]);
    gpuc_text_free(&path);
}
