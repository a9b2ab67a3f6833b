/* A recorded launch, in piglit's format. */
#include "src/parts/capture/recording.h"
#include "src/parts/files/keywords.h"
#include "src/verify/exact.h"
#include "src/verify/npy.h"
#include "src/verify/number.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { GPUC_MOST_VALUES_IN_TEXT = 4096, GPUC_CAPTURE_COLUMNS = 100, GPUC_WIDEST_VECTOR = 128 };

typedef struct {
    gpuc_recording *recording;
    const char *stem;
    gpuc_text text;
    gpuc_names *written;
    gpuc_text *refusal; /* empty unless a file could not be written */
    bool taken;         /* another file has one of the names */
} gpuc_capture_file;

bool gpuc_same_text(const gpuc_text *a, const gpuc_text *b)
{
    return a->size == b->size && memcmp(gpuc_text_string(a), gpuc_text_string(b), a->size) == 0;
}

void gpuc_withdraw_files(gpuc_names *written)
{
    for (size_t i = 0; i < written->count; i++)
        gpuc_os_remove_file(written->items[i]);
    gpuc_names_free(written);
}

/* No file is ever replaced, since users edit captures. One that has the same contents is used as it is. */
static void gpuc_place_file(gpuc_capture_file *file, const char *path, const gpuc_text *contents)
{
    if (file->taken || file->refusal->size) return;
    const gpuc_path_kind kind = gpuc_os_path_kind(path);
    gpuc_text there = GPUC_ZEROED;
    if (kind != GPUC_PATH_MISSING)
        file->taken = kind != GPUC_PATH_FILE || !gpuc_os_read_file(path, contents->size, &there) ||
                      !gpuc_same_text(&there, contents);
    else if (gpuc_os_publish_file(path, contents->data, contents->size))
        *GPUC_PUSH(char *, *file->written) = gpuc_copy_string(path);
    else
        gpuc_text_printf(file->refusal, GPUC_NOT_CAPTURED "%s cannot be written: %s", path, strerror(errno));
    gpuc_text_free(&there);
}

static void gpuc_put_nth_word(gpuc_text *to, const char *before, const char *words, int place)
{
    for (; place > 0; place--)
        words = strchr(words, ' ') + 1;
    gpuc_text_printf(to, "%s%.*s", before, (int)strcspn(words, " "), words);
}

static void gpuc_put_lane_type(gpuc_text *to, gpuc_type type, size_t lanes)
{
    gpuc_put_nth_word(to, " ", GPUC_CLF_TYPES,
                      type <= GPUC_TYPE_HALF ? (int)type - GPUC_TYPE_I8 : 9 + (type == GPUC_TYPE_DOUBLE));
    if (lanes > 1) gpuc_text_printf(to, "%zu", lanes);
}

/* The type to write input as: its own if gpucheck and piglit both read its digits back exactly, and else its
 * bits. Digits would lose a NaN's payload. */
static gpuc_type gpuc_input_type(gpuc_element element, const char *values, size_t bytes)
{
    const gpuc_type type = element.type;
    bool spelled = type != GPUC_TYPE_BYTES && (!gpuc_type_is_real(type) || type >= GPUC_TYPE_FLOAT);
    for (size_t at = 0; spelled && gpuc_type_is_real(type) && at < bytes; at += element.size)
        spelled = gpuc_exact_from(type, values + at).kind != GPUC_EXACT_NAN;
    return spelled ? type : gpuc_bits_type(element.size);
}

static void gpuc_put_values(gpuc_text *to, gpuc_type type, bool as_bits, const char *values, size_t count)
{
    const size_t size = gpuc_type_size(type);
    for (size_t i = 0, line = to->size - GPUC_CAPTURE_COLUMNS / 4; i < count; i++) {
        if (to->size - line > GPUC_CAPTURE_COLUMNS) {
            gpuc_text_put(to, " \\\n ");
            line = to->size;
        }
        gpuc_text_put(to, " ");
        if (as_bits)
            gpuc_text_printf(to, "0x%" PRIx64, gpuc_load_bits(values + i * size, size));
        else
            gpuc_number_spell(to, type, values + i * size);
    }
}

static void gpuc_put_data(gpuc_capture_file *file, size_t index, bool output, gpuc_type type,
                          const char *values)
{
    const gpuc_recorded_argument *argument = &file->recording->arguments[index];
    const gpuc_element lane = {type, gpuc_type_size(type)};
    const size_t count = argument->bytes / lane.size;
    const bool alike = count > 1 && memcmp(values, values + lane.size, argument->bytes - lane.size) == 0;
    if (alike) gpuc_text_put(&file->text, " repeat");
    if (alike || count <= GPUC_MOST_VALUES_IN_TEXT) {
        gpuc_put_values(&file->text, type, type != argument->span->element.type, values, alike ? 1 : count);
        return;
    }
    gpuc_text array = gpuc_npy_format(lane, values, (int64_t)count, 0);
    gpuc_text path = gpuc_new_text("%s.%s%zu.npy", file->stem, output ? "out" : "in", index);
    gpuc_text_printf(&file->text, " npy %s", gpuc_path_name(path.data));
    gpuc_place_file(file, path.data, &array);
    gpuc_text_free(&array);
    gpuc_text_free(&path);
    file->recording->beyond_piglit = "its data is in .npy files";
}

static bool gpuc_is_vector(size_t lanes)
{
    return lanes && lanes <= 16 && (lanes & (lanes - 1)) == 0;
}

static const char *gpuc_put_buffer(gpuc_capture_file *file, size_t index, bool output)
{
    const gpuc_recorded_argument *argument = &file->recording->arguments[index];
    const gpuc_storage *storage = argument->span->storage;
    const gpuc_image_desc *image = &storage->image_desc;
    const char *values = (output ? argument->want.data : argument->before.data) + argument->start;
    const gpuc_type type =
        output ? argument->lane : gpuc_input_type(storage->element, values, argument->bytes);
    const size_t count = argument->bytes / gpuc_type_size(type);
    const size_t lanes = storage->image ? count / image->width / image->height : 1;
    if (!gpuc_is_vector(lanes)) return "the format has no type for an image's pixel";
    gpuc_text *to = &file->text;
    gpuc_text_printf(to, "arg_%s: %zu %s", output ? "out" : "in", index, storage->image ? "image" : "buffer");
    gpuc_put_lane_type(to, type, lanes);
    if (!storage->image) gpuc_text_printf(to, "[%zu]", count);
    gpuc_put_data(file, index, output, type, values);
    if (storage->image) {
        gpuc_text_printf(to, " image_type 2d image_width %zu image_height %zu", image->width, image->height);
        gpuc_put_nth_word(to, " image_channel_order ", GPUC_CLF_CHANNELS,
                          (int)image->channels - GPUC_CHANNELS_R);
        gpuc_put_nth_word(to, " image_channel_data_type ", GPUC_CLF_CHANNEL_TYPES,
                          (int)image->channel_type - GPUC_SNORM_INT8);
    }
    const gpuc_tolerance *tolerance = &argument->tolerance;
    if (output && tolerance->kind == GPUC_WITHIN_ULP) {
        gpuc_text_printf(to, " tolerance %" PRId64 " ulp", (int64_t)tolerance->ulp);
    } else if (output && tolerance->kind == GPUC_WITHIN_ABS && gpuc_type_is_real(type)) {
        gpuc_text_put(to, " tolerance ");
        gpuc_number_spell(to, GPUC_TYPE_DOUBLE, &tolerance->abs);
    } else if (output && tolerance->kind == GPUC_WITHIN_ABS) {
        gpuc_text_printf(to, " tolerance %" PRId64, (int64_t)tolerance->abs);
    }
    gpuc_text_put(to, "\n");
    return NULL;
}

/* Writes an argument that is no buffer. */
static const char *gpuc_put_plain(gpuc_capture_file *file, size_t index)
{
    const gpuc_recorded_argument *argument = &file->recording->arguments[index];
    const gpuc_arg *given = &argument->given;
    const size_t size = given->element.size;
    gpuc_text *to = &file->text;
    gpuc_text_printf(to, "arg_in: %zu", index);
    if (given->kind == GPUC_ARG_SAMPLER) {
        gpuc_text_printf(to, " sampler normalized_coords %d", given->sampler.normalized);
        gpuc_put_nth_word(to, " addressing_mode ", GPUC_CLF_ADDRESSING,
                          (int)given->sampler.addressing - GPUC_ADDRESS_NONE);
        gpuc_text_put(to, given->sampler.filtering == GPUC_FILTER_LINEAR ? " filter_mode linear"
                                                                         : " filter_mode nearest");
        if (given->sampler.addressing >= GPUC_ADDRESS_REPEAT)
            file->recording->beyond_piglit = "piglit refuses its sampler";
    } else if (given->kind == GPUC_ARG_VALUE) {
        const gpuc_type type = gpuc_input_type(given->element, argument->before.data, size);
        const size_t lanes = size / gpuc_type_size(type);
        if (!gpuc_is_vector(lanes)) return "the format has no value of a struct argument's size";
        gpuc_put_lane_type(to, type, lanes);
        gpuc_put_values(to, type, type != given->element.type, argument->before.data, lanes);
    } else if (given->kind != GPUC_ARG_LOCAL) {
        gpuc_text_put(to, " buffer uchar[1] NULL");
    } else if (size <= GPUC_WIDEST_VECTOR) {
        gpuc_put_lane_type(to, GPUC_TYPE_U64, gpuc_power_of_two_above(size) / 8);
        gpuc_text_put(to, " NULL");
    } else {
        gpuc_text_printf(to, " buffer uchar[%zu] NULL", size);
        file->recording->beyond_piglit = "piglit gives a local argument at most 128 bytes";
    }
    gpuc_text_put(to, "\n");
    return NULL;
}

static const char *gpuc_put_test_section(gpuc_capture_file *file)
{
    const gpuc_recording *recording = file->recording;
    const gpuc_launch_desc *range = &recording->range;
    const gpuc_kernel_info *info = &recording->kernel->info;
    static const char *const keys[] = {"global_size", "local_size", "global_offset"};
    const uint64_t *const triples[] = {range->size, range->group, range->offset};
    gpuc_text *to = &file->text;
    gpuc_text_printf(to, "\n[test]\nname: captured\nkernel_name: %s\ndimensions: %u\n",
                     recording->kernel->name, (unsigned)range->dimensions);
    for (size_t i = 0; i < 3; i++) {
        const uint64_t *three = triples[i];
        if (three[0] || (three == range->offset && three[1] + three[2]))
            gpuc_text_printf(to, "%s: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", keys[i], three[0], three[1],
                             three[2]);
        else
            gpuc_text_printf(to, "%s: NULL\n", keys[i]);
    }
    const char *obstacle = NULL;
    for (size_t i = 0; i < recording->count && !obstacle; i++) {
        const gpuc_recorded_argument *argument = &recording->arguments[i];
        const bool output = argument->want.size > 0;
        if (info->parameters && info->parameters[i].name)
            gpuc_text_printf(to, "# %s\n", info->parameters[i].name);
        if (!argument->span)
            obstacle = gpuc_put_plain(file, i);
        else if (!output || !(argument->unfilled || argument->span->storage->image))
            obstacle = gpuc_put_buffer(file, i, false);
        if (output && !obstacle) obstacle = gpuc_put_buffer(file, i, true);
    }
    return obstacle;
}

/* Writes the text as // lines, changed so that none opens or closes a block, or joins the next line. */
static void gpuc_put_as_comment(gpuc_text *to, const char *text)
{
    gpuc_text_put(to, "// ");
    for (; *text; text++) {
        const char letter = (char)(*text == '\\' ? '/' : (unsigned char)*text < ' ' ? ' ' : *text);
        const char last = to->data[to->size - 1];
        if (letter == '/' ? last == '*' || last == '?' : letter == '*' && last == '/') gpuc_text_put(to, " ");
        if (*text == '\n')
            gpuc_text_put(to, text[1] == '\n' ? "\n//" : "\n// ");
        else
            gpuc_text_append(to, &letter, 1);
    }
    gpuc_text_put(to, "\n");
}

static void gpuc_put_caveats(gpuc_text *to, const gpuc_recording *recording)
{
    if (recording->beyond_piglit)
        gpuc_text_printf(to, "\nThe file needs gpucheck: %s.", recording->beyond_piglit);
    for (size_t i = 0; i < recording->count; i++) {
        if (recording->arguments[i].start)
            gpuc_text_printf(
                to,
                "\nArgument %zu was a slice, %zu bytes into its buffer: the file lacks its alignment "
                "and its neighbours.",
                i, recording->arguments[i].start);
        if (recording->arguments[i].came_from)
            gpuc_text_printf(
                to, "\nArgument %zu is as launch %" PRIu64 " left it, unchecked: the fault may lie there.", i,
                recording->arguments[i].came_from);
        if (recording->arguments[i].as_left)
            gpuc_text_printf(
                to, "\nThe rows of argument %zu expect what the device gave: a mended kernel may differ.", i);
    }
}

static void gpuc_put_preface(gpuc_text *to, const gpuc_running *test, const gpuc_recording *recording,
                             const char *failure)
{
    const gpuc_device_info *device = &test->session->info;
    gpuc_text text = gpuc_new_text(GPUC_CLF_CAPTURED " from %s, seed %" PRIu64 ": ",
                                   test->execution->test_case->name, test->execution->seed);
    gpuc_put_launch(&text, &recording->record);
    gpuc_text_printf(&text, "\nDevice: %s (%s, %s)\nDriver: %s, %s\n\n%s\n", device->name, device->backend,
                     device->platform, device->driver_version, device->api_version, failure ? failure : "");
    gpuc_put_caveats(&text, recording);
    gpuc_text_printf(&text, "\nRun it with: gpucheck FILE%s",
                     recording->beyond_piglit ? "" : ", or piglit's cl-program-tester FILE");
    gpuc_put_as_comment(to, text.data);
    gpuc_text_free(&text);
}

bool gpuc_write_capture(const gpuc_running *test, gpuc_recording *recording, const char *stem,
                        const char *failure, gpuc_names *written, gpuc_text *message)
{
    gpuc_text source = GPUC_ZEROED, options = GPUC_ZEROED;
    const char *obstacle = gpuc_gather_source(recording->kernel->program, &source, &options);
    /* Where other files have the names, the next number is tried. */
    bool is_written = false;
    for (unsigned number = 1; !obstacle && !message->size; number++) {
        gpuc_withdraw_files(written);
        gpuc_text path = gpuc_new_text(number > 1 ? "%s.%u" : "%s", stem, number), whole = GPUC_ZEROED;
        gpuc_capture_file file = {recording, path.data, {NULL, 0, 0}, written, message, false};
        obstacle = gpuc_put_test_section(&file);
        gpuc_put_preface(&whole, test, recording, failure);
        gpuc_text_printf(&whole, "\n/*!\n[config]\n%s%s%s%s!*/\n\n%s", options.size ? "build_options:" : "",
                         gpuc_text_string(&options), options.size ? "\n" : "", file.text.data, source.data);
        gpuc_text_put(&path, ".cl");
        if (!obstacle) gpuc_place_file(&file, path.data, &whole);
        is_written = !obstacle && !file.taken && !message->size;
        if (is_written) gpuc_text_printf(message, "captured as %s", path.data);
        gpuc_text_free(&file.text);
        gpuc_text_free(&whole);
        gpuc_text_free(&path);
    }
    if (is_written) gpuc_put_caveats(message, recording);
    if (obstacle && !message->size) gpuc_text_printf(message, GPUC_NOT_CAPTURED "%s", obstacle);
    gpuc_text_free(&source);
    gpuc_text_free(&options);
    return is_written;
}
