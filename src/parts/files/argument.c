/* The value of an arg_in or arg_out key. */
#include "src/parts/files/numbers.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <string.h>

size_t gpuc_clf_bytes(const gpuc_clf_argument *argument)
{
    return argument->count * argument->stored_lanes * argument->lane.size;
}

bool gpuc_clf_parse_type(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    static const char names[] = GPUC_CLF_TYPES;
    static const gpuc_type reals[] = {GPUC_TYPE_HALF, GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE};
    static const size_t widths[] = {1, 2, 3, 4, 8, 16};
    if (!reader->size) return gpuc_clf_expected(reader, "a type");
    size_t letters = 0;
    while (letters < reader->size && reader->word[letters] > '9')
        letters++;
    const int name = gpuc_clf_find(reader->word, letters, names);
    const int width = 1 + gpuc_clf_find(reader->word + letters, reader->size - letters, "2 3 4 8 16");
    if (name < 0 && argument->kind != GPUC_CLF_VALUE) return gpuc_clf_unknown(reader, "type", names);
    if (name < 0) return gpuc_clf_expected(reader, "buffer, image, sampler or a type");
    if (width == 0 && letters < reader->size) return gpuc_clf_expected(reader, "a width of 2, 3, 4, 8 or 16");
    argument->lane.type = name < 8 ? (gpuc_type)(GPUC_TYPE_I8 + name) : reals[name - 8];
    argument->lane.size = gpuc_type_size(argument->lane.type);
    argument->lanes = widths[width];
    argument->stored_lanes = argument->lanes == 3 ? 4 : argument->lanes;
    argument->count = 1;
    gpuc_clf_advance(reader);
    return true;
}

/* Reads a length, width or height, and multiplies the count of elements by it. */
static bool gpuc_clf_parse_extent(gpuc_clf_reader *reader, gpuc_clf_argument *argument, size_t *extent)
{
    uint64_t value;
    if (!gpuc_clf_whole(reader, "a count", 1, GPUC_CLF_MAX_BUFFER / gpuc_clf_bytes(argument), &value))
        return gpuc_clf_refuse(reader, " (an argument holds up to %d GiB)", GPUC_CLF_MAX_BUFFER >> 30);
    *extent = (size_t)value;
    argument->count *= *extent;
    return true;
}

/* Double quotes keep blanks in a name. */
static bool gpuc_clf_parse_npy(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    const bool quoted = *reader->word == '"';
    argument->data = GPUC_CLF_NPY;
    argument->values = reader->word + quoted;
    argument->value_count = strcspn(argument->values, quoted ? "\"" : " \t");
    if (!argument->value_count || (quoted && !argument->values[argument->value_count]))
        return gpuc_clf_expected(reader, "a file's name");
    *reader = gpuc_clf_read(argument->values + argument->value_count + quoted, reader->why);
    return true;
}

/* Whether this value and the next may be meant as one number: 1,000, or 1,5 for a real. */
static bool gpuc_clf_may_be_one_number(const gpuc_clf_reader *reader, gpuc_type type)
{
    const char *comma = reader->word + reader->size;
    if (*comma != ',' || memchr(reader->word, '.', reader->size)) return false;
    const size_t count = strspn(comma + 1, GPUC_CLF_DIGITS);
    const char *end = comma + 1 + count;
    const bool in_a_list = reader->word[-1] == ',' || *end == '.' || (*end == ',' && end[1] > ' ');
    return count == 3 || (count && gpuc_type_is_real(type) && !in_a_list);
}

static bool gpuc_clf_parse_values(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    const gpuc_type type = argument->lane.type;
    argument->as_bits = !gpuc_type_is_real(type) && !gpuc_format_of(type)->is_signed;
    for (; gpuc_clf_is_value(reader, type); gpuc_clf_advance(reader), argument->value_count++) {
        if (!gpuc_clf_fits(reader, argument))
            return gpuc_clf_refuse(reader, "%.*s is out of the range of %s", (int)reader->size, reader->word,
                                   gpuc_type_name(type));
        /* Without `repeat`, such a slip shows in the count of values. */
        if (argument->data == GPUC_CLF_REPEAT && gpuc_clf_may_be_one_number(reader, type))
            return gpuc_clf_refuse(reader,
                                   "the comma after %.*s is unclear: put a blank after it, or write "
                                   "one number as 1000.5",
                                   (int)reader->size, reader->word);
    }
    if (!reader->size || gpuc_clf_find(reader->word, reader->size, "tolerance image_type") >= 0) return true;
    gpuc_clf_expected(reader, "a value");
    return gpuc_clf_refuse(reader, " (the type is %s)", gpuc_type_name(type));
}

static bool gpuc_clf_parse_data(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    if (gpuc_clf_accept(reader, "npy")) return gpuc_clf_parse_npy(reader, argument);
    const gpuc_clf_data data =
        (gpuc_clf_data)(1 + gpuc_clf_find(reader->word, reader->size, "repeat random null"));
    const bool listed = data == GPUC_CLF_LISTED || data == GPUC_CLF_REPEAT;
    if ((!listed && argument->output) || (data == GPUC_CLF_NULL && argument->kind == GPUC_CLF_IMAGE) ||
        (data != GPUC_CLF_LISTED && data != GPUC_CLF_NULL && argument->kind == GPUC_CLF_VALUE))
        return gpuc_clf_expected(reader, "values");
    if (data != GPUC_CLF_LISTED) gpuc_clf_advance(reader);
    argument->data = data;
    argument->values = reader->word;
    return !listed || gpuc_clf_parse_values(reader, argument);
}

static bool gpuc_clf_check_count(gpuc_clf_reader *reader, const gpuc_clf_argument *argument)
{
    const size_t given = argument->value_count, room = argument->count * argument->lanes;
    if (argument->data == GPUC_CLF_LISTED && given != room)
        return gpuc_clf_refuse(
            reader, "expected %zu value%s, not %zu%s", room, room == 1 ? "" : "s", given,
            given > room && strchr(argument->values, ',') ? "; a comma separates two values" : "");
    if (argument->data == GPUC_CLF_REPEAT && (given == 0 || given > room))
        return gpuc_clf_refuse(reader, "expected 1 to %zu values to repeat, not %zu", room, given);
    return true;
}

static bool gpuc_clf_parse_field(gpuc_clf_reader *reader, const char *field, const char *choices, int *place)
{
    return gpuc_clf_require(reader, field) && gpuc_clf_choose(reader, field, choices, place);
}

static bool gpuc_clf_parse_image(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    gpuc_image_desc *image = &argument->image;
    int order, type;
    if (!gpuc_clf_require(reader, "image_type") || !gpuc_clf_require(reader, "2d") ||
        !gpuc_clf_require(reader, "image_width") || !gpuc_clf_parse_extent(reader, argument, &image->width) ||
        !gpuc_clf_require(reader, "image_height") ||
        !gpuc_clf_parse_extent(reader, argument, &image->height) ||
        !gpuc_clf_parse_field(reader, "image_channel_order", GPUC_CLF_CHANNELS, &order) ||
        !gpuc_clf_parse_field(reader, "image_channel_data_type", GPUC_CLF_CHANNEL_TYPES, &type))
        return false;
    image->channels = (gpuc_channels)(GPUC_CHANNELS_R + order);
    image->channel_type = (gpuc_channel_type)(GPUC_SNORM_INT8 + type);
    return true;
}

static bool gpuc_clf_parse_sampler(gpuc_clf_reader *reader, gpuc_sampler_desc *sampler)
{
    int addressing, filtering;
    if (!gpuc_clf_require(reader, "normalized_coords") || !gpuc_clf_boolean(reader, &sampler->normalized) ||
        !gpuc_clf_parse_field(reader, "addressing_mode", GPUC_CLF_ADDRESSING, &addressing) ||
        !gpuc_clf_parse_field(reader, "filter_mode", "nearest linear", &filtering))
        return false;
    sampler->addressing = (gpuc_addressing)(GPUC_ADDRESS_NONE + addressing);
    sampler->filtering = (gpuc_filtering)(GPUC_FILTER_NEAREST + filtering);
    return true;
}

static bool gpuc_clf_parse_tolerance(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    const gpuc_type type = argument->lane.type;
    const bool real = gpuc_type_is_real(type);
    gpuc_clf_reader unit = *reader;
    gpuc_clf_advance(&unit);
    const bool in_ulp = gpuc_clf_accept(&unit, "ulp");
    if (in_ulp && !real) return gpuc_clf_refuse(reader, "a tolerance in ulp needs a floating-point type");
    if (real && !in_ulp) {
        const char first = gpuc_lower(reader->word[*reader->word == '+']);
        if (!gpuc_clf_is_value(reader, GPUC_TYPE_DOUBLE) || first == '-' || first == 'n')
            return gpuc_clf_expected(reader, "a tolerance from 0 up");
        argument->tolerance = gpuc_abs(gpuc_clf_real(reader));
    } else {
        uint64_t whole;
        if (!gpuc_clf_whole(reader, "a whole tolerance", 0, UINT64_MAX, &whole)) return false;
        /* The low bits are dropped, since the conversion to double must not round up. */
        const double bound = (double)(whole >> 53 ? whole >> 11 << 11 : whole);
        if (whole) argument->tolerance = in_ulp ? gpuc_ulp(bound) : gpuc_abs(bound);
        /* As many ulp as the significand has values means that accuracy is unspecified: any finite result
         * passes. */
        if (in_ulp && type != GPUC_TYPE_HALF && bound >= (type == GPUC_TYPE_FLOAT ? 0x1p24 : 0x1p53)) {
            const gpuc_clf_reader infinity =
                gpuc_clf_read("inf", NULL); /* -ffast-math forbids the constant */
            argument->tolerance = gpuc_abs(gpuc_clf_real(&infinity));
        }
    }
    *reader = unit;
    return true;
}

bool gpuc_clf_parse_argument(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    uint64_t index;
    if (!gpuc_clf_whole(reader, "a parameter's index", 0, GPUC_CLF_MAX_INDEX, &index)) return false;
    argument->index = (size_t)index;
    argument->tolerance = gpuc_equal();
    const gpuc_clf_kind kind =
        (gpuc_clf_kind)(1 + gpuc_clf_find(reader->word, reader->size, "buffer image sampler"));
    if (argument->output && kind != GPUC_CLF_BUFFER && kind != GPUC_CLF_IMAGE)
        return gpuc_clf_expected(reader, "buffer or image in arg_out");
    argument->kind = kind;
    if (kind != GPUC_CLF_VALUE) gpuc_clf_advance(reader);
    if (kind == GPUC_CLF_SAMPLER) return gpuc_clf_parse_sampler(reader, &argument->sampler);

    size_t length;
    if (!gpuc_clf_parse_type(reader, argument)) return false;
    if (kind == GPUC_CLF_BUFFER &&
        !(gpuc_clf_require(reader, "[") && gpuc_clf_parse_extent(reader, argument, &length) &&
          gpuc_clf_require(reader, "]")))
        return false;
    if (!gpuc_clf_parse_data(reader, argument)) return false;
    if (kind == GPUC_CLF_IMAGE && !gpuc_clf_parse_image(reader, argument)) return false;
    if (!gpuc_clf_check_count(reader, argument)) return false;
    if (argument->output && gpuc_clf_accept(reader, "tolerance") &&
        !gpuc_clf_parse_tolerance(reader, argument))
        return false;
    /* These are set even with no tolerance, since the report of a mismatch gives the error in ulp. */
    argument->tolerance.ulp_away_from_zero = argument->tolerance.from_a_file = true;
    return true;
}
