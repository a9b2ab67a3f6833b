#include "src/parts/files/run.h"
#include "include/device.h"
#include "include/tests.h"
#include "src/os/regex.h"
#include "src/parts/files/load.h"
#include "src/parts/files/numbers.h"
#include "src/running/running.h"
#include "src/verify/exact.h"
#include "src/verify/npy.h"
#include "src/verify/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The skips below belong to the whole file, so they point at its [config]. */
#define GPUC_CLF_CONFIG(file) (file)->path.data, (file)->defaults.line

static void gpuc_clf_need_match(const gpuc_clf_file *file, const char *pattern, const char *name)
{
    gpuc_text why = GPUC_ZEROED;
    bool found = true;
    if (pattern && !gpuc_os_regex_search_each(pattern, &name, 1, &found, &why))
        gpuc_stop_at(GPUC_CLF_CONFIG(file), "%s: %s", pattern, why.data);
    else if (!found)
        gpuc_impl_skip(GPUC_CLF_CONFIG(file), "\"%s\" does not match %s", name, pattern);
    gpuc_text_free(&why);
}

static void gpuc_clf_need_words(const gpuc_clf_file *file, const char *needed, const char *prefix,
                                const char *present)
{
    gpuc_text word = GPUC_ZEROED;
    for (gpuc_clf_reader reader = gpuc_clf_read(needed ? needed : "", NULL); reader.size && !gpuc_stopped();
         gpuc_clf_advance(&reader)) {
        gpuc_text_truncate(&word, 0);
        gpuc_text_put(&word, gpuc_starts_with(reader.word, prefix) ? "" : prefix);
        gpuc_text_append(&word, reader.word, reader.size);
        if (!gpuc_has_word(present, word.data)) gpuc_impl_skip(GPUC_CLF_CONFIG(file), "needs %s", word.data);
    }
    gpuc_text_free(&word);
}

static void gpuc_clf_check_gates(const gpuc_clf_file *file, const gpuc_device_info *device)
{
    gpuc_clf_need_match(file, file->platform_regex, device->platform);
    gpuc_clf_need_match(file, file->device_regex, device->name);
    gpuc_clf_need_words(file, file->platform_extensions, "", device->platform_extensions);
    gpuc_clf_need_words(file, file->device_extensions, "", device->extensions);
    if (*device->opencl_c_features || gpuc_starts_with(device->api_version, "OpenCL 3"))
        gpuc_clf_need_words(file, file->device_features, "__opencl_c_", device->opencl_c_features);
    if (file->needs_images) gpuc_impl_needs(GPUC_CLF_CONFIG(file), GPUC_IMAGES);
}

/* The file's options, and the language version that piglit would choose. */
static void gpuc_clf_choose_options(const gpuc_clf_file *file, const gpuc_device_info *device,
                                    gpuc_text *options)
{
    gpuc_text_put(options, file->build_options ? file->build_options : "");
    /* A device with no compiler has no version. The build then skips the test, and says what to install. */
    if (file->source.language != GPUC_OPENCL_C || !device->opencl_c_version) return;
    uint64_t most = GPUC_MAX(file->version_min, GPUC_CLF_USUAL_VERSION);
    if (file->version_max) most = GPUC_MIN(most, file->version_max);
    const unsigned version = (unsigned)GPUC_MIN(most, device->opencl_c_version),
                   least = (unsigned)file->version_min;
    if (version < least)
        gpuc_impl_skip(GPUC_CLF_CONFIG(file), "needs OpenCL C %u.%u, not %u.%u", least / 10, least % 10,
                       version / 10, version % 10);
    /* OpenCL 2.1 and 2.2 have no OpenCL C of their own. */
    if (version > 10 && !strstr(options->data, "-cl-std"))
        gpuc_text_printf(options, "%s-cl-std=CL%u.%u", options->size ? " " : "", version / 10,
                         version / 10 == 2 ? 0 : version % 10);
}

static bool gpuc_clf_group_fits(const gpuc_range *range, const gpuc_device_info *device)
{
    uint64_t room = device->max_group_items;
    for (int axis = 0; axis < 3 && range->has_group; axis++) {
        const uint64_t size = (uint64_t)GPUC_MAX(range->group[axis], 1);
        if (size > device->max_group_size[axis] || size > room) return false;
        room /= size;
    }
    return true;
}

/* What a test gives for one parameter. */
typedef struct {
    const gpuc_clf_argument *in, *out;
    gpuc_buffer *buffer;
    size_t stride; /* how many of the buffer's elements make one of the argument's */
    char name[24];
} gpuc_clf_slot;

/* Reads the argument's .npy file, whose values the test then owns. False if the test has stopped. */
static bool gpuc_clf_load_npy(const char *path, const gpuc_clf_argument *argument, gpuc_npy *array)
{
    if (gpuc_stopped()) return false;
    gpuc_text file = gpuc_clf_path_beside(path, argument->values, argument->value_count), why = GPUC_ZEROED;
    const size_t count = argument->count * argument->lanes;
    if (!gpuc_npy_read(file.data, array, &why))
        gpuc_stop_at(path, argument->line, "%s", why.data);
    else if (array->element.type == GPUC_TYPE_BYTES || (uint64_t)array->count != count)
        gpuc_stop_at(path, argument->line, "%s should hold %zu numbers, not %lld of %s", file.data, count,
                     (long long)array->count, gpuc_type_name(array->element.type));
    gpuc_defer(free, array->values.data);
    gpuc_text_free(&file);
    gpuc_text_free(&why);
    return !gpuc_stopped();
}

/* Converts the argument's .npy file to its type. An integer type must hold each value exactly. */
static void gpuc_clf_convert_npy(const char *path, const gpuc_clf_argument *argument, char *to)
{
    gpuc_npy array = GPUC_ZEROED;
    if (!gpuc_clf_load_npy(path, argument, &array)) return;
    const gpuc_element from = array.element, lane = argument->lane;
    const bool may_change =
        !gpuc_type_is_real(lane.type) && (gpuc_type_is_real(from.type) || from.size > lane.size);
    size_t good = gpuc_convert(lane.type, to, from.type, array.values.data, (size_t)array.count);
    for (size_t i = 0; may_change && i < good; i++) {
        const gpuc_exact before = gpuc_exact_from(from.type, array.values.data + i * from.size),
                         after = gpuc_exact_from(lane.type, to + i * lane.size);
        if (gpuc_exact_difference(&before, &after).high) good = i;
    }
    if (good < (size_t)array.count)
        gpuc_stop_at(path, argument->line, "element %zu of the file does not fit %s", good,
                     gpuc_type_name(lane.type));
}

/* Returns the argument's elements, `stride` lanes apart. The test owns them. NULL if it has stopped. */
static char *gpuc_clf_values(const char *path, const gpuc_clf_argument *argument, size_t stride)
{
    if (gpuc_stopped()) return NULL;
    char *values = (char *)malloc(gpuc_clf_bytes(argument));
    if (!values) {
        gpuc_impl_check(path, argument->line, true, false, "the host has memory for these values");
        return NULL;
    }
    gpuc_defer(free, values);
    if (argument->note) gpuc_impl_note(path, argument->line, "%s", argument->note);
    if (argument->data == GPUC_CLF_NPY)
        gpuc_clf_convert_npy(path, argument, values);
    else
        gpuc_clf_convert(argument, gpuc_seed() + argument->index, values);
    if (gpuc_stopped()) return NULL;
    /* Vectors of three lanes move apart, and the fourth lane of each becomes 0. */
    const size_t size = argument->lane.size, lanes = argument->lanes;
    for (size_t element = argument->count; stride != lanes && element-- > 0;) {
        memmove(values + element * stride * size, values + element * lanes * size, lanes * size);
        memset(values + (element * stride + lanes) * size, 0, size);
    }
    return values;
}

/* `shape` gives its type. That is the arg_out if there is one, and the arg_in then gives only bytes. */
static void gpuc_clf_make_buffer(const char *path, gpuc_clf_slot *slot, const gpuc_clf_argument *shape)
{
    const gpuc_image_desc *image = &shape->image;
    const bool filled = slot->in && slot->in->data != GPUC_CLF_NULL;
    const int64_t count = (int64_t)shape->count, stored = (int64_t)shape->stored_lanes;
    slot->stride = shape->stored_lanes;
    if (shape->kind == GPUC_CLF_IMAGE) {
        slot->buffer =
            gpuc_impl_image_of(path, shape->line, shape->lane, image->channels, image->channel_type,
                               GPUC_SHAPE_2D, (int64_t)image->width, (int64_t)image->height, 1);
    } else if (shape->lanes > 1 && !(filled && shape->lanes == 3)) {
        slot->stride = shape->lanes;
        slot->buffer = gpuc_impl_matrix(path, shape->line, shape->lane, count, (int64_t)shape->lanes, stored,
                                        GPUC_IMPL_LOOSE_PADDING);
    } else {
        slot->buffer = gpuc_impl_buffer(path, shape->line, shape->lane, count * stored, GPUC_IMPL_GUARDED);
    }
    snprintf(slot->name, sizeof slot->name, "argument %u", (unsigned)shape->index);
    gpuc_name_buffer(slot->buffer, slot->name);
    const char *values = filled ? gpuc_clf_values(path, slot->in, slot->in->stored_lanes) : NULL;
    if (values)
        gpuc_impl_fill_array(path, slot->in->line, slot->buffer, slot->name, shape->lane, values,
                             count * stored);
}

/* A launch takes any bytes of the right size, so `int 3` would reach a float as 4.2e-45. */
static void gpuc_clf_check_value(const char *path, const gpuc_clf_argument *given,
                                 const gpuc_parameter *parameter)
{
    gpuc_clf_argument declared = GPUC_ZEROED;
    gpuc_clf_reader type = gpuc_clf_read(parameter->type ? parameter->type : "", NULL);
    const bool real = gpuc_type_is_real(given->lane.type);
    bool fits = true;
    if (parameter->kind == GPUC_PARAMETER_INTEGER || parameter->kind == GPUC_PARAMETER_REAL)
        fits = given->lanes == 1 && real == (parameter->kind == GPUC_PARAMETER_REAL);
    else if (parameter->kind == GPUC_PARAMETER_BYTES && gpuc_clf_parse_type(&type, &declared) && !type.size)
        fits = given->stored_lanes == declared.stored_lanes && real == gpuc_type_is_real(declared.lane.type);
    if (fits || given->as_bits) return;
    const char *kind = real ? "integer" : "real";
    gpuc_stop_at(path, given->line,
                 "parameter %zu is of type %s: give it that type, or its bits as unsigned hex", given->index,
                 parameter->type ? parameter->type : kind);
}

static gpuc_arg gpuc_clf_make_argument(const char *path, gpuc_clf_slot *slot, const gpuc_parameter *parameter)
{
    const gpuc_clf_argument *in = slot->in;
    if (slot->out ||
        (in->data != GPUC_CLF_NULL && (in->kind == GPUC_CLF_BUFFER || in->kind == GPUC_CLF_IMAGE))) {
        gpuc_clf_make_buffer(path, slot, slot->out ? slot->out : in);
        return gpuc_arg_of(GPUC_ARG_BUFFER, gpuc_impl_element_of(GPUC_TYPE_BYTES, sizeof(void *)),
                           &slot->buffer);
    }
    if (in->kind == GPUC_CLF_SAMPLER)
        return gpuc_sampler(in->sampler.normalized, in->sampler.addressing, in->sampler.filtering);
    const size_t bytes = gpuc_clf_bytes(in);
    if (in->data != GPUC_CLF_NULL && parameter) gpuc_clf_check_value(path, in, parameter);
    if (in->data != GPUC_CLF_NULL) return gpuc_bytes(gpuc_clf_values(path, in, in->stored_lanes), bytes);
    if (in->kind == GPUC_CLF_VALUE) return gpuc_local(bytes);
    /* piglit gives every local buffer 8 bytes, so files may count on that many. */
    return parameter && parameter->kind == GPUC_PARAMETER_LOCAL ? gpuc_local(GPUC_MAX(bytes, 8))
                                                                : gpuc_native_arg(NULL);
}

static void gpuc_clf_check_output(const char *path, const gpuc_clf_slot *slot, bool expect_fail)
{
    const gpuc_clf_argument *out = slot->out;
    gpuc_npy array = GPUC_ZEROED;
    gpuc_element wanted = out->lane;
    char *want = NULL;
    if (out->data != GPUC_CLF_NPY || slot->stride != out->lanes) {
        want = gpuc_clf_values(path, out, slot->stride);
    } else if (gpuc_clf_load_npy(path, out, &array)) { /* expected values keep their precision */
        want = array.values.data;
        wanted = array.element;
    }
    if (!want) return;
    if (slot->stride != out->lanes) {
        /* The fourth lane of three is never compared. */
        const size_t size = out->lane.size;
        const char *got = (const char *)gpuc_impl_read(path, out->line, slot->buffer, slot->name, out->lane);
        for (size_t element = 0; element < out->count && !gpuc_stopped(); element++)
            memcpy(want + (4 * element + 3) * size, got + (4 * element + 3) * size, size);
    }
    (expect_fail ? gpuc_impl_expect_mismatch
                 : gpuc_impl_expect_array)(path, out->line, slot->buffer, slot->name, wanted, want, "arg_out",
                                           (int64_t)(out->count * slot->stride), out->tolerance);
}

static gpuc_range gpuc_clf_range_of(const gpuc_clf_test *test)
{
    const int64_t *size = test->range.size, *group = test->range.group, *offset = test->range.offset;
    const uint32_t dimensions = test->range.dimensions;
    if ((dimensions < 2 && size[1] > 1) || (dimensions < 3 && size[2] > 1))
        gpuc_impl_note(test->file->path.data, test->key_lines[GPUC_CLF_GLOBAL_SIZE],
                       "the sizes past `dimensions` are unused");
    gpuc_range range =
        gpuc_impl_range_of(dimensions, size[0], dimensions > 1 ? size[1] : 1, dimensions > 2 ? size[2] : 1);
    range = gpuc_impl_range_with_offset(range, offset[0], offset[1], offset[2]);
    return test->range.has_group ? gpuc_impl_range_with_group(range, group[0], group[1], group[2]) : range;
}

static void gpuc_clf_run_kernel(const gpuc_clf_test *test, gpuc_kernel *kernel)
{
    const char *path = test->file->path.data;
    const gpuc_kernel_info *info = gpuc_kernel_attributes(kernel);
    const gpuc_clf_argument *given = test->file->arguments.items;
    const size_t end = test->first_argument + test->argument_count;
    size_t count = info->parameter_count;
    for (size_t i = test->first_argument; i < end; i++)
        count = GPUC_MAX(count, given[i].index + 1);
    gpuc_clf_slot *slots = GPUC_NEW(gpuc_clf_slot, count);
    gpuc_arg *arguments = GPUC_NEW(gpuc_arg, count);
    gpuc_defer(free, slots);
    gpuc_defer(free, arguments);
    for (size_t i = test->first_argument; i < end; i++)
        *(given[i].output ? &slots[given[i].index].out : &slots[given[i].index].in) = &given[i];
    for (size_t i = 0; i < count; i++) {
        const gpuc_parameter *parameter =
            info->parameters && i < info->parameter_count ? &info->parameters[i] : NULL;
        if (!slots[i].in && !slots[i].out) {
            const char *name = parameter && parameter->name ? parameter->name : "unnamed";
            gpuc_stop_at(path, test->line, "no arg_in or arg_out gives parameter %zu (%s) of %s", i, name,
                         test->kernel);
            return;
        }
        arguments[i] = gpuc_clf_make_argument(path, &slots[i], parameter);
    }
    gpuc_launch_at(path, test->line, kernel, NULL, gpuc_clf_range_of(test), arguments, count);

    size_t outputs = 0;
    for (size_t i = 0; i < count; i++) {
        if (slots[i].out) gpuc_clf_check_output(path, &slots[i], test->expect_fail);
        outputs += slots[i].out != NULL;
    }
    if (!outputs && test->expect_fail)
        gpuc_stop_at(path, test->line, "expect_test_fail needs an arg_out to differ");
    if (!outputs) gpuc_impl_note(path, test->line, "this test has no arg_out, so no output was checked");
}

static void gpuc_clf_build_and_run(const gpuc_clf_test *test, const gpuc_device_info *device,
                                   const char *options)
{
    const gpuc_clf_file *file = test->file;
    const char *path = file->path.data;
    if (file->expect_build_fail)
        gpuc_impl_expect_build_error(path, test->line, &file->source, options, "");
    else if (test == &file->defaults)
        gpuc_impl_expect_build(path, test->line, &file->source, options);
    gpuc_kernel *kernel =
        test->kernel ? gpuc_impl_kernel(path, test->line, &file->source, test->kernel, options) : NULL;
    if (test == &file->defaults || gpuc_stopped()) return;
    if (gpuc_clf_group_fits(&test->range, device))
        gpuc_clf_run_kernel(test, kernel);
    else
        gpuc_impl_skip(path, test->line, GPUC_CLF_GROUP_TOO_LARGE);
}

void gpuc_clf_run(const void *data, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    const gpuc_clf_test *test = (const gpuc_clf_test *)data;
    const gpuc_device_info *device = gpuc_device();
    gpuc_text options = GPUC_ZEROED;
    gpuc_enter(NULL, 0)->mixes_types = true;
    gpuc_leave();
    if (test->repeat_line)
        gpuc_impl_note(test->file->path.data, test->repeat_line,
                       "this key replaces an earlier one in its section");
    gpuc_clf_check_gates(test->file, device);
    gpuc_clf_choose_options(test->file, device, &options);
    if (!gpuc_stopped()) gpuc_clf_build_and_run(test, device, options.data);
    gpuc_text_free(&options);
}
