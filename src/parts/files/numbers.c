#include "src/parts/files/numbers.h"
#include "src/base/hash.h"
#include "src/os/float_mode.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <stdlib.h>
#include <string.h>

/* 16 or more if it is none. */
static unsigned gpuc_clf_digit(char letter)
{
    if (letter >= '0' && letter <= '9') return (unsigned)(letter - '0');
    return (unsigned char)(letter | 0x20) >= 'a' ? (unsigned char)(letter | 0x20) - 'a' + 10u : 16;
}

static const char *gpuc_clf_after_sign(const char *at)
{
    return at + (*at == '-' || *at == '+');
}

static bool gpuc_clf_is_hex(const char *at)
{
    return at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
}

/* Gives two's complement. False also if the magnitude needs more than 64 bits. */
static bool gpuc_clf_integer(const gpuc_clf_reader *reader, uint64_t *bits)
{
    const char *at = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size;
    const unsigned base = gpuc_clf_is_hex(at) ? 16 : *at == '0' ? 8 : 10;
    if (base == 16) at += 2;
    *bits = 0;
    if (at == end) return false;
    for (; at < end; at++) {
        const unsigned digit = gpuc_clf_digit(*at);
        if (digit >= base || (*bits >> 59 && *bits > (UINT64_MAX - digit) / base)) return false;
        *bits = *bits * base + digit;
    }
    if (*reader->word == '-') *bits = 0 - *bits;
    return true;
}

static size_t gpuc_clf_pass_digits(const char **at, unsigned base)
{
    const char *start = *at;
    while (gpuc_clf_digit(**at) < base)
        ++*at;
    return (size_t)(*at - start);
}

/* Where the real number that starts the word ends, before any suffix; NULL if there is none. */
static const char *gpuc_clf_real_end(const gpuc_clf_reader *reader)
{
    const char *at = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size;
    if (*at > '9') return gpuc_clf_find(at, (size_t)(end - at), "inf infinity nan") < 0 ? NULL : end;
    const unsigned base = gpuc_clf_is_hex(at) ? 16 : 10;
    if (base == 16) at += 2;
    size_t digits = gpuc_clf_pass_digits(&at, base);
    if (*at == '.') {
        at++;
        digits += gpuc_clf_pass_digits(&at, base);
    }
    if (!digits) return NULL;
    if (gpuc_lower(*at) != (base == 16 ? 'p' : 'e')) return at;
    at = gpuc_clf_after_sign(at + 1);
    return gpuc_clf_pass_digits(&at, 10) ? at : NULL;
}

bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type)
{
    if (gpuc_type_is_real(type)) {
        const char *end = gpuc_clf_real_end(reader);
        return end && end + (gpuc_lower(*end) == 'f') == reader->word + reader->size;
    }
    uint64_t bits;
    const bool is_unsigned = (type - GPUC_TYPE_I8) % 2 == 1;
    return gpuc_clf_integer(reader, &bits) && !(is_unsigned && *reader->word == '-');
}

double gpuc_clf_real(const gpuc_clf_reader *reader)
{
    const char *end = gpuc_clf_real_end(reader);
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

/* It converts few values, since that is slow: a short decimal with a small exponent fits a float. */
static bool gpuc_clf_real_fits(const gpuc_clf_reader *reader, gpuc_clf_argument *argument, bool lenient)
{
    const char *digits = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size,
               *mark = digits;
    const gpuc_type type = argument->lane.type;
    const bool hex = gpuc_clf_is_hex(digits);
    if (*digits > '9') return true; /* inf or nan */
    bool zero = true;
    for (mark += hex ? 2 : 0; mark < end && gpuc_lower(*mark) != (hex ? 'p' : 'e'); mark++)
        zero &= *mark == '0' || gpuc_clf_digit(*mark) >= (hex ? 16 : 10);
    const long power = mark < end ? strtol(gpuc_clf_after_sign(mark + 1), NULL, 10) : 0;
    if (zero || (!hex && type != GPUC_TYPE_HALF && power < 38 - (mark - digits))) return true;

    const double value = gpuc_clf_real(reader);
    uint64_t stored;
    gpuc_convert(type, &stored, GPUC_TYPE_DOUBLE, &value, 1);
    const uint64_t size =
        gpuc_load_bits(&stored, argument->lane.size) & UINT64_MAX >> (65 - 8 * argument->lane.size);
    if (hex && mark == end) argument->note = "a real in hex is read as that number, and not as its bits";
    if (size == 0) argument->note = "a value is too small for its type, and is read as 0";
    if (size < gpuc_infinity_bits(gpuc_format_of(type))) return true;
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
    gpuc_text wanted = GPUC_ZEROED;
    gpuc_text_printf(&wanted, "%s from %llu", what, (unsigned long long)least);
    gpuc_text_printf(&wanted, most < INT64_MAX ? " to %llu" : " up", (unsigned long long)most);
    gpuc_clf_expected(reader, wanted.data);
    gpuc_text_free(&wanted);
    return false;
}

/* A random real lies from -1 to 1; a random integer is any. */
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

void gpuc_clf_spread(const gpuc_clf_argument *argument, size_t stride, char *values)
{
    const size_t size = argument->lane.size, lanes = argument->lanes;
    for (size_t element = argument->count; stride != lanes && element-- > 0;) {
        memmove(values + element * stride * size, values + element * lanes * size, lanes * size);
        memset(values + (element * stride + lanes) * size, 0, size);
    }
}

void gpuc_clf_convert(const gpuc_clf_argument *argument, size_t stride, uint64_t seed, void *to)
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
    gpuc_clf_spread(argument, stride, bytes);
}
