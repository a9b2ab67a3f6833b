/* What the keys of [config] and [test] mean. */
#include "src/os/regex.h"
#include "src/parts/files/numbers.h"
#include "src/verify/number.h"

#include <string.h>

/* In the order of gpuc_clf_key. */
static const char gpuc_clf_keys[] =
    "arg_in arg_out name kernel_name dimensions global_size local_size global_offset expect_test_fail "
    "clc_version_min clc_version_max platform_regex device_regex require_platform_extensions "
    "require_device_extensions require_device_features need_image_support expect_build_fail build_options "
    "program_source_file program_binary_file";

bool gpuc_clf_is_key(const char *word, size_t size)
{
    return gpuc_clf_find(word, size, gpuc_clf_keys) >= 0;
}

static bool gpuc_clf_take_rest(gpuc_clf_reader *reader, const char **text)
{
    *text = reader->word;
    *reader = gpuc_clf_read(*text + strlen(*text), reader->why);
    return true;
}

static bool gpuc_clf_take_regex(gpuc_clf_reader *reader, const char **pattern)
{
    const char *const empty = "";
    bool found;
    if (!gpuc_os_regex_search_each(reader->word, &empty, 1, &found, reader->why))
        return gpuc_clf_refuse(reader, " in this regular expression");
    return gpuc_clf_take_rest(reader, pattern);
}

/* No extension has quotes or a semicolon in its name, so a file that asked for one would skip everywhere. */
static bool gpuc_clf_take_names(gpuc_clf_reader *reader, const char **names)
{
    for (*names = reader->word; reader->size; gpuc_clf_advance(reader))
        for (size_t i = 0; i < reader->size; i++)
            if (!GPUC_IS_NAME_CHAR(reader->word[i])) return gpuc_clf_expected(reader, "a name");
    return true;
}

static bool gpuc_clf_take_version(gpuc_clf_reader *reader, uint64_t *version)
{
    *version = 0;
    return gpuc_clf_accept(reader, "0") || gpuc_clf_whole(reader, "a version times ten", 10, 99, version);
}

static bool gpuc_clf_take_three(gpuc_clf_reader *reader, int64_t numbers[3])
{
    for (int axis = 0; axis < 3; axis++) {
        uint64_t number;
        if (!gpuc_clf_whole(reader, "three numbers", 0, INT64_MAX, &number)) return false;
        numbers[axis] = (int64_t)number;
    }
    return true;
}

/* An index may come twice only as a buffer that is filled and then checked. */
static bool gpuc_clf_check_pair(gpuc_clf_reader *reader, const gpuc_clf_argument *first,
                                const gpuc_clf_argument *second)
{
    const char *fault = first->output == second->output ? "is given twice"
                        : first->kind != GPUC_CLF_BUFFER || second->kind != GPUC_CLF_BUFFER
                            ? "is both in and out, as only a buffer can be"
                        : gpuc_clf_bytes(first) != gpuc_clf_bytes(second)
                            ? "has another size in arg_in than in arg_out"
                            : NULL;
    return !fault ||
           gpuc_clf_refuse(reader, "argument %zu %s: see line %d", first->index, fault, first->line);
}

static bool gpuc_clf_take_argument(gpuc_clf_file *file, gpuc_clf_test *test, gpuc_clf_reader *reader,
                                   bool output, int line)
{
    gpuc_clf_argument *argument = GPUC_PUSH(gpuc_clf_argument, file->arguments);
    argument->line = line;
    argument->output = output;
    test->argument_count++;
    if (!gpuc_clf_parse_argument(reader, argument)) return false;
    for (const gpuc_clf_argument *other = &file->arguments.items[test->first_argument]; other < argument;
         other++)
        if (other->index == argument->index && !gpuc_clf_check_pair(reader, other, argument)) return false;
    /* A capture keeps whatever type its C test had for the image. */
    const bool real = argument->image.channel_type >= GPUC_HALF_FLOAT;
    if (argument->kind != GPUC_CLF_IMAGE || argument->as_bits || file->is_capture ||
        real == gpuc_type_is_real(argument->lane.type))
        return true;
    return gpuc_clf_refuse(reader, "this image_channel_data_type stores %s, so its values need such a type",
                           real ? "real numbers" : "integers");
}

static bool gpuc_clf_take_test_key(gpuc_clf_test *test, gpuc_clf_key key, gpuc_clf_reader *reader)
{
    gpuc_range *range = &test->range;
    uint64_t dimensions;
    switch (key) {
    case GPUC_CLF_NAME:
        if (strpbrk(reader->word, "/%")) return gpuc_clf_refuse(reader, "a name cannot hold / or %%");
        return gpuc_clf_take_rest(reader, &test->name);
    case GPUC_CLF_KERNEL_NAME:
        test->kernel = NULL;
        return gpuc_clf_accept(reader, "null") || gpuc_clf_take_rest(reader, &test->kernel);
    case GPUC_CLF_DIMENSIONS:
        if (!gpuc_clf_whole(reader, "dimensions", 1, 3, &dimensions)) return false;
        range->dimensions = (uint32_t)dimensions;
        return true;
    case GPUC_CLF_GLOBAL_SIZE: return gpuc_clf_take_three(reader, range->size);
    case GPUC_CLF_LOCAL_SIZE:
        range->has_group = !gpuc_clf_accept(reader, "null");
        return !range->has_group || gpuc_clf_take_three(reader, range->group);
    case GPUC_CLF_GLOBAL_OFFSET:
        memset(range->offset, 0, sizeof range->offset);
        return gpuc_clf_accept(reader, "null") || gpuc_clf_take_three(reader, range->offset);
    default: return gpuc_clf_boolean(reader, &test->expect_fail);
    }
}

static bool gpuc_clf_take_file_key(gpuc_clf_file *file, gpuc_clf_key key, gpuc_clf_reader *reader, int line)
{
    switch (key) {
    case GPUC_CLF_VERSION_MIN: return gpuc_clf_take_version(reader, &file->version_min);
    case GPUC_CLF_VERSION_MAX: return gpuc_clf_take_version(reader, &file->version_max);
    case GPUC_CLF_PLATFORM_REGEX: return gpuc_clf_take_regex(reader, &file->platform_regex);
    case GPUC_CLF_DEVICE_REGEX: return gpuc_clf_take_regex(reader, &file->device_regex);
    case GPUC_CLF_PLATFORM_EXTENSIONS: return gpuc_clf_take_names(reader, &file->platform_extensions);
    case GPUC_CLF_DEVICE_EXTENSIONS: return gpuc_clf_take_names(reader, &file->device_extensions);
    case GPUC_CLF_DEVICE_FEATURES: return gpuc_clf_take_names(reader, &file->device_features);
    case GPUC_CLF_NEED_IMAGES: return gpuc_clf_boolean(reader, &file->needs_images);
    case GPUC_CLF_EXPECT_BUILD_FAIL: return gpuc_clf_boolean(reader, &file->expect_build_fail);
    case GPUC_CLF_BUILD_OPTIONS: return gpuc_clf_take_rest(reader, &file->build_options);
    default:
        if (file->program_line &&
            (!file->program_name || file->program_is_binary != (key == GPUC_CLF_BINARY_FILE)))
            return gpuc_clf_refuse(reader, "line %d gave the program already", file->program_line);
        file->program_line = line;
        file->program_is_binary = key == GPUC_CLF_BINARY_FILE;
        return gpuc_clf_take_rest(reader, &file->program_name);
    }
}

bool gpuc_clf_apply_key(gpuc_clf_file *file, gpuc_clf_reader *reader, const char *value, int line)
{
    const int place = gpuc_clf_find(reader->word, reader->size, gpuc_clf_keys);
    if (place < 0) return gpuc_clf_unknown(reader, "key", gpuc_clf_keys);
    const gpuc_clf_key key = (gpuc_clf_key)place;
    const bool in_test = file->tests.count > 0;
    if (in_test ? key >= GPUC_CLF_VERSION_MIN : key <= GPUC_CLF_ARG_OUT)
        return gpuc_clf_refuse(reader, "%.*s belongs in %s", (int)reader->size, reader->word,
                               in_test ? "[config]" : "a [test]");
    *reader = gpuc_clf_read(value, reader->why);
    if (!reader->size) return gpuc_clf_expected(reader, "a value");

    gpuc_clf_test *test = in_test ? &file->tests.items[file->tests.count - 1] : &file->defaults;
    if (key > GPUC_CLF_ARG_OUT && test->key_lines[key] >= test->line) test->repeat_line = line;
    test->key_lines[key] = line;
    const bool taken = key <= GPUC_CLF_ARG_OUT
                           ? gpuc_clf_take_argument(file, test, reader, key == GPUC_CLF_ARG_OUT, line)
                       : key < GPUC_CLF_VERSION_MIN ? gpuc_clf_take_test_key(test, key, reader)
                                                    : gpuc_clf_take_file_key(file, key, reader, line);
    if (!taken) return false;
    if (file->version_max && file->version_max < file->version_min)
        return gpuc_clf_refuse(reader, "clc_version_max is below clc_version_min");
    return !reader->size || gpuc_clf_expected(reader, "the end of the line");
}
