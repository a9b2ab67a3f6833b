#include "src/compile/specialize.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* An integer may be signed or not. Every host that gpucheck runs on has its low bytes first. */
static bool gpuc_read_spec_value(const char *text, bool is_real, uint64_t width, uint64_t *bits)
{
    char *end = NULL;
    errno = 0;
    if (!is_real) {
        const bool is_negative = *text == '-';
        const uint64_t magnitude = strtoull(text + is_negative, &end, strchr(text, 'x') ? 16 : 10);
        const uint64_t most = UINT64_MAX >> (64 - width);
        *bits = is_negative ? 0 - magnitude : magnitude;
        return GPUC_IS_DIGIT(text[is_negative]) && !errno &&
               magnitude <= (is_negative ? most / 2 + 1 : most) && !*end;
    }
    const float narrow = strtof(text, NULL);
    const double wide = strtod(text, &end);
    memcpy(bits, width == 32 ? (const void *)&narrow : &wide, (size_t)width / 8);
    return *text && !*end;
}

static bool gpuc_read_spec_constant(const char *at, const char *end, gpuc_spec_constant *constant)
{
    static const char *const types[] = {":i1:", ":i8:", ":i16:", ":i32:", ":i64:", ":f32:", ":f64:"};
    uint64_t id = 0;
    if (!gpuc_read_decimal(&at, UINT32_MAX, &id)) return false;
    for (size_t i = 0; i < GPUC_COUNT_OF(types); i++) {
        if (!gpuc_skip_prefix(&at, types[i])) continue;
        const uint64_t width = strtoul(types[i] + 2, NULL, 10);
        gpuc_text value = GPUC_ZEROED;
        gpuc_text_localize(&value, at, (size_t)(end - at));
        constant->id = (uint32_t)id;
        constant->size = (size_t)(width + 7) / 8;
        constant->bits = 0;
        const bool is_read =
            gpuc_read_spec_value(gpuc_text_string(&value), types[i][1] == 'f', width, &constant->bits);
        gpuc_text_free(&value);
        return is_read;
    }
    return false;
}

gpuc_status gpuc_take_spec_constants(const char *options, gpuc_spec_constants *constants, gpuc_text *rest,
                                     gpuc_log *log)
{
    while (*options) {
        const char *word = options + strspn(options, " \t\r\n"), *end = word + strcspn(word, " \t\r\n");
        const char *fields = word;
        if (!gpuc_skip_prefix(&fields, "--spec-const=")) {
            gpuc_text_append(rest, options, (size_t)(end - options));
        } else if (!gpuc_read_spec_constant(fields, end, GPUC_PUSH(gpuc_spec_constant, *constants))) {
            log->print(log,
                       "%.*s is not --spec-const=ID:TYPE:VALUE, "
                       "with a value that fits i1, i8, i16, i32, i64, f32 or f64\n",
                       (int)(end - word), word);
            return GPUC_REJECTED;
        }
        options = end;
    }
    return GPUC_OK;
}
