#include "src/parts/files/numbers.h"
#include "src/base/hash.h"
#include "src/os/float_mode.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *gpuc_clf_after_sign(const char *at)
{
    return at + (*at == '-' || *at == '+');
}

static bool gpuc_clf_is_hex(const char *at)
{
    return at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
}

/* Reads the word as C does, into two's complement. False if it is no integer, or needs more than 64 bits. */
static bool gpuc_clf_integer(const gpuc_clf_reader *reader, uint64_t *bits)
{
    const char *digits = gpuc_clf_after_sign(reader->word);
    char *end;
    errno = 0;
    *bits = strtoull(reader->word, &end, gpuc_clf_is_hex(digits) ? 16 : *digits == '0' ? 8 : 10);
    return reader->size && end == reader->word + reader->size && errno == 0;
}

static const char *gpuc_clf_after_digits(const char *at, bool is_hex)
{
    while (GPUC_IS_DIGIT(*at) || (is_hex && (*at | 0x20) >= 'a' && (*at | 0x20) <= 'f'))
        at++;
    return at;
}

/* A real number as it is spelled: digits with a point among them, an exponent, and the suffix f. */
typedef struct {
    const char *digits;   /* after the sign and any 0x */
    const char *exponent; /* where the digits end */
    const char *end;      /* before the suffix; the word's start if that is no real */
    bool is_hex;
} gpuc_clf_spelling;

static gpuc_clf_spelling gpuc_clf_spelling_of(const gpuc_clf_reader *reader)
{
    const char *at = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size;
    const bool is_hex = gpuc_clf_is_hex(at);
    gpuc_clf_spelling real = {at + (is_hex ? 2 : 0), at, reader->word, is_hex};
    if (*at > '9' && gpuc_clf_find(at, (size_t)(end - at), "inf infinity nan") >= 0) real.end = end;
    at = gpuc_clf_after_digits(real.digits, is_hex);
    const bool has_point = *at == '.';
    if (has_point) at = gpuc_clf_after_digits(at + 1, is_hex);
    if (at == real.digits + has_point) return real;
    real.exponent = real.end = at;
    if (gpuc_lower(*at) != (is_hex ? 'p' : 'e')) return real;
    at = gpuc_clf_after_sign(at + 1);
    real.end = GPUC_IS_DIGIT(*at) ? gpuc_clf_after_digits(at, false) : reader->word;
    return real;
}

bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type)
{
    if (gpuc_type_is_real(type)) {
        const char *end = gpuc_clf_spelling_of(reader).end;
        return end > reader->word && end + (gpuc_lower(*end) == 'f') == reader->word + reader->size;
    }
    uint64_t bits;
    const bool is_unsigned = (type - GPUC_TYPE_I8) % 2 == 1;
    return gpuc_clf_integer(reader, &bits) && !(is_unsigned && *reader->word == '-');
}

double gpuc_clf_real(const gpuc_clf_reader *reader)
{
    const char *end = gpuc_clf_spelling_of(reader).end;
    gpuc_text local = GPUC_ZEROED;
    gpuc_text_localize(&local, reader->word, (size_t)(end - reader->word));
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    double value;
    if (gpuc_lower(*end) == 'f') {
        const float narrow = strtof(local.data, NULL);
        gpuc_convert(GPUC_TYPE_DOUBLE, &value, GPUC_TYPE_FLOAT, &narrow, 1);
    } else {
        value = strtod(local.data, NULL);
    }
    gpuc_os_restore_float_mode(mode);
    gpuc_text_free(&local);
    return value;
}

static bool gpuc_clf_real_fits(const gpuc_clf_reader *reader, gpuc_clf_argument *argument, bool lenient)
{
    const gpuc_type type = argument->lane.type;
    const gpuc_clf_spelling real = gpuc_clf_spelling_of(reader);
    const bool has_exponent = real.exponent < real.end;
    /* Zero, inf and nan fit every type. */
    if (real.digits + strspn(real.digits, "0.") >= real.exponent) return true;
    /* Converting is slow, and a short decimal with a small exponent is sure to fit a float. */
    const long power = has_exponent ? strtol(gpuc_clf_after_sign(real.exponent + 1), NULL, 10) : 0;
    if (!real.is_hex && type != GPUC_TYPE_HALF && power < 38 - (real.exponent - real.digits)) return true;

    const double value = gpuc_clf_real(reader);
    uint64_t stored;
    gpuc_convert(type, &stored, GPUC_TYPE_DOUBLE, &value, 1);
    const uint64_t magnitude =
        gpuc_load_bits(&stored, argument->lane.size) & UINT64_MAX >> (65 - 8 * argument->lane.size);
    if (real.is_hex && !has_exponent)
        argument->note = "a real in hex is read as that number, and not as its bits";
    if (magnitude == 0) argument->note = "a value is too small for its type, and is read as 0";
    if (magnitude < gpuc_infinity_bits(gpuc_format_of(type))) return true;
    argument->note = "a value is too large for its type, and is read as infinity";
    return lenient && type == GPUC_TYPE_HALF && value > 0 && value < 0x1p17;
}

bool gpuc_clf_fits(const gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    /* piglit's own files fill buffers of char with 16-bit values, and buffers of half with 0xdeadp1. */
    const bool lenient = argument->kind == GPUC_CLF_BUFFER;
    const bool is_signed = gpuc_format_of(argument->lane.type)->is_signed;
    const bool hex = gpuc_clf_is_hex(gpuc_clf_after_sign(reader->word));
    if (gpuc_type_is_real(argument->lane.type)) return gpuc_clf_real_fits(reader, argument, lenient);
    uint64_t bits;
    gpuc_clf_integer(reader, &bits);
    argument->as_bits &= hex;
    const uint64_t all = UINT64_MAX >> (64 - 8 * argument->lane.size);
    if (*reader->word == '-') return 0 - bits <= all / 2 + 1;
    if (bits > (is_signed && !hex ? all / 2 : all))
        argument->note = "a value is too large for its type, and wraps around";
    return bits <= all || (lenient && bits <= UINT16_MAX);
}

bool gpuc_clf_whole(gpuc_clf_reader *reader, const char *what, uint64_t least, uint64_t most, uint64_t *value)
{
    if (gpuc_clf_integer(reader, value) && *reader->word != '-' && *value >= least && *value <= most) {
        gpuc_clf_advance(reader);
        return true;
    }
    gpuc_text wanted = gpuc_new_text(most < INT64_MAX ? "%s from %llu to %llu" : "%s from %llu up", what,
                                     (unsigned long long)least, (unsigned long long)most);
    gpuc_clf_expected(reader, wanted.data);
    gpuc_text_free(&wanted);
    return false;
}

/* Converts the reader's word. With no reader it makes any integer, or a real from -1 to 1, of `random`. */
static void gpuc_clf_convert_one(const gpuc_clf_reader *reader, gpuc_type type, uint64_t random, void *to)
{
    if (gpuc_type_is_real(type)) {
        const double value = reader ? gpuc_clf_real(reader) : (double)(random >> 11) * 0x1p-52 - 1;
        gpuc_convert(type, to, GPUC_TYPE_DOUBLE, &value, 1);
    } else {
        uint64_t bits = random;
        if (reader) gpuc_clf_integer(reader, &bits);
        gpuc_convert(type, to, GPUC_TYPE_U64, &bits, 1);
    }
}

void gpuc_clf_convert(const gpuc_clf_argument *argument, uint64_t seed, void *to)
{
    char *bytes = (char *)to;
    const size_t size = argument->lane.size, total = argument->count * argument->lanes;
    const bool random = argument->data == GPUC_CLF_RANDOM;
    size_t done = random ? total : argument->value_count;
    gpuc_clf_reader reader = gpuc_clf_read(argument->values, NULL);
    for (size_t i = 0; i < done; i++, gpuc_clf_advance(&reader))
        gpuc_clf_convert_one(random ? NULL : &reader, argument->lane.type, gpuc_mix(gpuc_mix(seed) + i),
                             bytes + i * size);
    for (; done < total; done *= 2)
        memcpy(bytes + done * size, bytes, GPUC_MIN(done, total - done) * size);
}
