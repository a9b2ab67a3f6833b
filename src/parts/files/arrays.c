#include "src/parts/files/arrays.h"
#include "src/os/file.h"
#include "src/parts/files/numbers.h"
#include "src/running/running.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <stdlib.h>

bool gpuc_clf_load_npy(const char *path, const gpuc_clf_argument *argument, gpuc_npy *array)
{
    gpuc_text file = GPUC_ZEROED, why = GPUC_ZEROED;
    if (!gpuc_path_is_absolute(argument->values))
        gpuc_text_append(&file, path, (size_t)(gpuc_path_name(path) - path));
    gpuc_text_append(&file, argument->values, argument->value_count);
    const size_t count = argument->count * argument->lanes;
    gpuc_running *test = gpuc_enter_device(path, argument->line, "reading a .npy file");
    if (test && !gpuc_npy_read(file.data, array, &why))
        gpuc_stop(test, "%s", why.data);
    else if (test && (array->element.type == GPUC_TYPE_BYTES || (uint64_t)array->count != count))
        gpuc_stop(test, "%s should hold %zu numbers, not %lld of %s", file.data, count,
                  (long long)array->count, gpuc_type_name(array->element.type));
    if (test) gpuc_own(test, GPUC_OWNED_OTHER, array->values.data, free);
    const bool loaded = test && !test->stopped;
    gpuc_leave();
    gpuc_text_free(&file);
    gpuc_text_free(&why);
    return loaded;
}

/* Converts, and counts the elements before the first that an integer type wraps or cuts the fraction from. */
static size_t gpuc_clf_convert_array(gpuc_element lane, char *to, const gpuc_npy *array)
{
    const gpuc_element from = array->element;
    const size_t count = gpuc_convert(lane.type, to, from.type, array->values.data, (size_t)array->count);
    if (gpuc_type_is_real(lane.type) || (!gpuc_type_is_real(from.type) && from.size <= lane.size))
        return count;
    for (size_t i = 0; i < count; i++) {
        const gpuc_exact before = gpuc_exact_from(from.type, array->values.data + i * from.size),
                         after = gpuc_exact_from(lane.type, to + i * lane.size);
        if (gpuc_exact_difference(&before, &after).high) return i;
    }
    return count;
}

bool gpuc_clf_convert_npy(const char *path, const gpuc_clf_argument *argument, size_t stride, char *to)
{
    gpuc_npy array = GPUC_ZEROED;
    if (!gpuc_clf_load_npy(path, argument, &array)) return false;
    const size_t converted = gpuc_clf_convert_array(argument->lane, to, &array);
    if (converted < (size_t)array.count) {
        gpuc_running *test = gpuc_enter(path, argument->line);
        if (test)
            gpuc_stop(test, "element %zu of the file does not fit %s", converted,
                      gpuc_type_name(argument->lane.type));
        gpuc_leave();
        return false;
    }
    gpuc_clf_spread(argument, stride, to);
    return true;
}
