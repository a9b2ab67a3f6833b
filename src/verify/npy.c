#include "src/verify/npy.h"
#include "src/os/file.h"
#include "src/verify/exact.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define GPUC_NPY_MAGIC "\x93NUMPY"

/* NumPy's letter for the kind of a type. */
static char gpuc_npy_kind(gpuc_type type)
{
    if (type == GPUC_TYPE_HALF || type == GPUC_TYPE_FLOAT || type == GPUC_TYPE_DOUBLE) return 'f';
    if (type == GPUC_TYPE_BYTES || type > GPUC_TYPE_U64) return 'V';
    return gpuc_format_of(type)->is_signed ? 'i' : 'u';
}

/* The header is a Python literal. These functions each move past some blanks and one part of it. */
static bool gpuc_npy_take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    return gpuc_skip_prefix(at, token);
}

static bool gpuc_npy_take_string(const char **at, char string[16])
{
    if (!gpuc_npy_take(at, "'") && !gpuc_npy_take(at, "\"")) return false;
    const size_t length = strcspn(*at, "'\"");
    if (!(*at)[length]) return false;
    snprintf(string, 16, "%.*s", (int)GPUC_MIN(length, 15), *at);
    *at += length + 1;
    return true;
}

static bool gpuc_npy_take_shape(const char **at, gpuc_npy *array)
{
    if (!gpuc_npy_take(at, "(")) return false;
    for (array->rank = 0; !gpuc_npy_take(at, ")");) {
        uint64_t extent;
        if (array->rank == GPUC_NPY_MOST_AXES || !gpuc_read_decimal(at, INT64_MAX / 2, &extent)) return false;
        array->shape[array->rank++] = (int64_t)extent;
        gpuc_npy_take(at, "L"); /* from Python 2 */
        if (!gpuc_npy_take(at, ",")) return gpuc_npy_take(at, ")");
    }
    return true;
}

typedef struct {
    char type[16]; /* "<f4" */
    bool fortran_order;
    size_t parts; /* 2 in a complex number */
} gpuc_npy_layout;

/* This function and the next return what is wrong, or NULL. */
static const char *gpuc_npy_take_header(const char *at, gpuc_npy *array, gpuc_npy_layout *layout)
{
    static const char malformed[] = "its header is not NumPy's descr, fortran_order and shape";
    unsigned seen = 0;
    if (!gpuc_npy_take(&at, "{")) return malformed;
    for (char key[16]; gpuc_npy_take_string(&at, key) && gpuc_npy_take(&at, ":"); gpuc_npy_take(&at, ",")) {
        if (strcmp(key, "descr") == 0 && gpuc_npy_take(&at, "["))
            return "it holds records with named fields; save each field as an array";
        if (strcmp(key, "descr") == 0 && gpuc_npy_take_string(&at, layout->type))
            seen |= 1;
        else if (strcmp(key, "shape") == 0 && gpuc_npy_take_shape(&at, array))
            seen |= 2;
        else if (strcmp(key, "fortran_order") == 0 &&
                 ((layout->fortran_order = gpuc_npy_take(&at, "True")) || gpuc_npy_take(&at, "False")))
            seen |= 4;
        else
            return malformed;
    }
    return seen == 7 && gpuc_npy_take(&at, "}") ? NULL : malformed;
}

static const char *gpuc_npy_take_type(gpuc_npy *array, gpuc_npy_layout *layout)
{
    const char *at = layout->type + strspn(layout->type, "<>|=");
    const int kind = *at ? *at++ : 0;
    uint64_t size = 0;
    if (kind == 'O') return "it holds pickled Python objects, not numbers";
    layout->parts = kind == 'c' ? 2 : 1;
    if (gpuc_read_decimal(&at, 16 << 20, &size) && !*at && size > 0) {
        array->element.size = (size_t)size / layout->parts;
        /* ml_dtypes writes float8_e5m2 as f1, and its other types as void. */
        if (kind == 'V' || (kind == 'f' && size == 1)) return NULL;
        for (int type = GPUC_TYPE_I8; type <= GPUC_TYPE_DOUBLE; type++) {
            array->element.type = (gpuc_type)type;
            if (gpuc_format_of(array->element.type)->size * layout->parts == (size_t)size &&
                gpuc_npy_kind(array->element.type) == (kind == 'c'   ? 'f'
                                                       : kind == 'b' ? 'u'
                                                                     : kind))
                return NULL;
        }
    }
    return "its type is not a bool, an integer, or a real or complex number with parts of up to 64 bits";
}

static void gpuc_npy_swap_bytes(gpuc_npy *array)
{
    const size_t size = array->element.size;
    for (char *item = array->values.data; item < array->values.data + array->values.size; item += size) {
        for (char *low = item, *high = item + size - 1; low < high; low++, high--) {
            const char kept = *low;
            *low = *high;
            *high = kept;
        }
    }
}

/* Turns Fortran order, in which the first index runs fastest, into row-major order. */
static void gpuc_npy_transpose(gpuc_npy *array, size_t size)
{
    gpuc_text from = array->values, to = GPUC_ZEROED;
    gpuc_text_append(&to, from.data, from.size);
    int64_t index[GPUC_NPY_MOST_AXES] = {0};
    size_t place = 0;
    for (size_t at = 0; at < from.size; at += size) {
        memcpy(to.data + place, from.data + at, size);
        for (size_t axis = 0, step = from.size; axis < array->rank; axis++) {
            step /= (size_t)array->shape[axis];
            place += step;
            if (++index[axis] < array->shape[axis]) break;
            place -= step * (size_t)index[axis];
            index[axis] = 0;
        }
    }
    gpuc_text_free(&from);
    array->values = to;
}

static bool gpuc_npy_take_values(gpuc_npy *array, const gpuc_npy_layout *layout, size_t start, gpuc_text *why)
{
    gpuc_text *file = &array->values;
    const size_t size = array->element.size * layout->parts, present = file->size - start;
    uint64_t needed = size;
    for (size_t axis = 0; axis < array->rank; axis++) {
        const uint64_t extent = (uint64_t)array->shape[axis];
        needed = extent && needed > UINT64_MAX / extent ? UINT64_MAX : needed * extent;
    }
    if (needed != present) {
        gpuc_text_printf(why, "it is %s: its shape needs %llu bytes of data, and it has %zu",
                         needed > present ? "truncated" : "too long", (unsigned long long)needed, present);
        return false;
    }
    memmove(file->data, file->data + start, present);
    gpuc_text_truncate(file, present);
    if (layout->type[0] == '>' && array->element.type != GPUC_TYPE_BYTES) gpuc_npy_swap_bytes(array);
    if (layout->fortran_order) gpuc_npy_transpose(array, size);
    if (!array->rank) array->shape[array->rank++] = 1;
    array->shape[array->rank - 1] *= (int64_t)layout->parts;
    array->count = (int64_t)(present / array->element.size);
    return true;
}

bool gpuc_npy_parse(gpuc_npy *array, gpuc_text *why)
{
    const char *file = gpuc_text_string(&array->values), *fault = NULL;
    const size_t size = array->values.size, header = size > 6 && file[6] == 1 ? 10 : 12;
    const uint64_t start = header + (size < header ? 0 : gpuc_load_bits(file + 8, header - 8));
    gpuc_npy_layout layout = GPUC_ZEROED;
    if (strncmp(file, GPUC_NPY_MAGIC, GPUC_MIN(size, 6)) != 0) {
        fault = gpuc_starts_with(file, "PK")
                    ? "it is an archive, such as .npz; save one array with numpy.save"
                    : "it is not a .npy file";
    } else if (size > 7 && (file[6] < 1 || file[6] > 3 || file[7])) {
        fault = "its format version is not 1.0, 2.0 or 3.0";
    } else if (start > size) {
        fault = "it is truncated within its header";
    } else {
        gpuc_text text = gpuc_new_text("%.*s", (int)GPUC_MIN(start - header, INT32_MAX), file + header);
        fault = gpuc_npy_take_header(gpuc_text_string(&text), array, &layout);
        gpuc_text_free(&text);
    }
    if (!fault) fault = gpuc_npy_take_type(array, &layout);
    if (fault) gpuc_text_put(why, fault);
    return !fault && gpuc_npy_take_values(array, &layout, (size_t)start, why);
}

bool gpuc_npy_read(const char *path, gpuc_npy *array, gpuc_text *why)
{
    const size_t before = why->size;
    gpuc_text_printf(why, "%s cannot be read: ", path);
    if (gpuc_os_path_kind(path) > GPUC_PATH_FILE) {
        gpuc_text_put(why, "it is not a plain file");
    } else if (!gpuc_os_read_file(path, UINT32_MAX, &array->values)) {
        gpuc_text_put(why, errno == EFBIG ? "it is larger than 4 GiB" : strerror(errno));
    } else if (gpuc_npy_parse(array, why)) {
        gpuc_text_truncate(why, before);
        return true;
    }
    return false;
}

gpuc_text gpuc_npy_format(gpuc_element element, const void *values, int64_t count, int64_t columns)
{
    /* The header's length, 118, puts the data at a multiple of 64. */
    static const char opening[] = GPUC_NPY_MAGIC "\1\0\166\0";
    const char kind = gpuc_npy_kind(element.type);
    gpuc_text file = GPUC_ZEROED;
    gpuc_text_append(&file, opening, sizeof opening - 1);
    gpuc_text_printf(&file, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%lld,",
                     kind == 'V' || element.size == 1 ? '|' : '<', kind, element.size,
                     (long long)(columns ? count / columns : count));
    if (columns) gpuc_text_printf(&file, " %lld", (long long)columns);
    gpuc_text_printf(&file, "%-*s\n", 127 - (int)file.size, "), }");
    gpuc_text_append(&file, values, (size_t)count * element.size);
    return file;
}

bool gpuc_npy_write(const char *path, gpuc_element element, const void *values, int64_t count,
                    int64_t columns, gpuc_text *why)
{
    gpuc_text file = gpuc_npy_format(element, values, count, columns);
    const char *trouble = gpuc_os_save_file(path, GPUC_NPY_MAGIC, &file);
    if (trouble) gpuc_text_printf(why, "%s cannot be written: %s", path, trouble);
    gpuc_text_free(&file);
    return !trouble;
}
