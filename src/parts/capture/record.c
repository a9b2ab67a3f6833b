/* Records the last launch of each buffer, and chooses the launch that a failure is captured from. */
#include "src/base/hash.h"
#include "src/buffer/inspect.h"
#include "src/parts/capture/capture.h"
#include "src/parts/capture/recording.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_CAPTURED = 256 << 20, GPUC_RECORDING_WINDOW = 8 << 20, GPUC_LONGEST_CAPTURE_NAME = 120 };

static struct {
    gpuc_text stem;
    gpuc_names written;
    bool captured, explained; /* a file has been written; a GPUC_EVENT_CAPTURE has been sent */
    gpuc_recording *under_way;
    GPUC_LIST(gpuc_recording *) last; /* each storage's last launch, by its ordinal */
} gpuc_capture;

void gpuc_put_capture_stem(gpuc_text *to, const char *folder, const char *test, const char *device,
                           uint64_t seed)
{
    gpuc_text_printf(to, "%s%s", folder, *gpuc_path_name(folder) ? "/" : "");
    const size_t start = to->size;
    /* The hash tells apart names that differ only in what is cut or replaced here. */
    gpuc_text_printf(to, "%.*s.%s.%08x", GPUC_LONGEST_CAPTURE_NAME, test, device,
                     (unsigned)gpuc_hash_string(seed, test));
    for (char *at = to->data + start; *at; at++)
        if (!GPUC_IS_NAME_CHAR(*at) && (*at != '.' || at == to->data + start)) *at = '_';
}

static void gpuc_release_recording(gpuc_recording *recording)
{
    if (!recording || --recording->users) return;
    for (size_t i = 0; i < recording->count; i++) {
        gpuc_text_free(&recording->arguments[i].before);
        gpuc_text_free(&recording->arguments[i].after);
        gpuc_text_free(&recording->arguments[i].want);
    }
    free(recording->arguments);
    free(recording);
}

static void gpuc_forget_launches(void *unused GPUC_IMPL_MAYBE_UNUSED)
{
    for (; gpuc_capture.last.count; gpuc_capture.last.items[gpuc_capture.last.count] = NULL)
        gpuc_release_recording(gpuc_capture.last.items[--gpuc_capture.last.count]);
}

/* Writes the file, unless there is an obstacle. Of a test's obstacles, only the first is reported. */
static void gpuc_try_capture(const gpuc_running *test, gpuc_recording *recording, const char *obstacle,
                             const char *failure)
{
    gpuc_text message = GPUC_ZEROED;
    if (recording && recording->obstacle) obstacle = recording->obstacle;
    if (obstacle) gpuc_text_printf(&message, GPUC_NOT_CAPTURED "%s", obstacle);
    gpuc_capture.captured = !obstacle && gpuc_write_capture(test, recording, gpuc_capture.stem.data, failure,
                                                            &gpuc_capture.written, &message);
    if (!gpuc_capture.captured) gpuc_withdraw_files(&gpuc_capture.written);
    if (gpuc_capture.captured || !gpuc_capture.explained) gpuc_emit(GPUC_EVENT_CAPTURE, message.data);
    gpuc_capture.explained = true;
    gpuc_text_free(&message);
}

static bool gpuc_read_storage(gpuc_running *test, gpuc_storage *storage, size_t window, gpuc_text *to)
{
    bool read = gpuc_wait_for_all(test, NULL) && gpuc_mirror(storage, GPUC_TO_REGION);
    while (read && to->size < storage->bytes) {
        const size_t piece = GPUC_MIN(window, storage->bytes - to->size);
        gpuc_staging *staging =
            gpuc_queue_download(storage->block, storage->guard_bytes + to->size, piece, 0);
        read = staging && gpuc_finish_download(staging);
        if (read) gpuc_text_append(to, staging->data, piece);
        gpuc_release_staging(staging);
    }
    return read;
}

/* The first argument that lies in the storage, or the next one after `from`. NULL if there is none. */
static gpuc_recorded_argument *gpuc_argument_in(const gpuc_recording *recording, const gpuc_storage *storage,
                                                gpuc_recorded_argument *from)
{
    for (size_t i = from ? (size_t)(from - recording->arguments) + 1 : 0; recording && i < recording->count;
         i++)
        if (recording->arguments[i].span && recording->arguments[i].span->storage == storage)
            return &recording->arguments[i];
    return NULL;
}

static gpuc_recording **gpuc_last_launch_of(gpuc_running *test, const gpuc_storage *storage)
{
    if (!gpuc_capture.last.count) gpuc_own(test, GPUC_OWNED_OTHER, NULL, gpuc_forget_launches);
    while (gpuc_capture.last.count <= storage->ordinal)
        *GPUC_PUSH(gpuc_recording *, gpuc_capture.last) = NULL;
    return &gpuc_capture.last.items[storage->ordinal];
}

/* Keeps what the buffer holds before the launch. Returns an obstacle, or NULL. */
static const char *gpuc_record_buffer(gpuc_running *test, const gpuc_recording *recording,
                                      gpuc_recorded_argument *argument)
{
    gpuc_storage *storage = argument->span->storage;
    if (argument->span->layout.rank || argument->span->count == 0)
        return "the format has no views, and no empty buffers";
    if (storage->image && storage->image_desc.shape != GPUC_SHAPE_2D) return "the format has only 2-D images";
    const gpuc_region region = gpuc_span_region(argument->span);
    argument->start = region.offset - storage->guard_bytes;
    argument->bytes = region.bytes;
    argument->readbacks = storage->readbacks;
    for (gpuc_recorded_argument *other = NULL;
         (other = gpuc_argument_in(recording, storage, other)) != argument;)
        if (other->start < argument->start + argument->bytes && argument->start < other->start + other->bytes)
            return "two of the launch's arguments share memory";
    if (storage->bytes > GPUC_LARGEST_CAPTURED) return "one of the launch's buffers is larger than 256 MiB";
    if (!gpuc_read_storage(test, storage, GPUC_RECORDING_WINDOW, &argument->before))
        return "the launch's input could not be read";

    const gpuc_recording *earlier = *gpuc_last_launch_of(test, storage);
    const gpuc_recorded_argument *then = gpuc_argument_in(earlier, storage, NULL);
    if (then && then->readbacks == storage->readbacks && gpuc_same_text(&then->after, &argument->before))
        argument->came_from =
            gpuc_same_text(&then->before, &then->after) ? then->came_from : earlier->record.number;
    return NULL;
}

static void gpuc_record_launching(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *record,
                                  const gpuc_launch_desc *desc)
{
    if (gpuc_capture.captured) return;
    gpuc_recording *recording = gpuc_capture.under_way = GPUC_NEW(gpuc_recording, 1);
    recording->record = *record;
    recording->kernel = call->kernel;
    recording->range = *desc;
    recording->arguments = GPUC_NEW(gpuc_recorded_argument, call->count);
    recording->count = call->count;
    recording->users = 1;
    if (call->kernel->program->code.language != GPUC_OPENCL_C)
        recording->obstacle = "the kernel is not OpenCL C";
    if (test->has_globals) recording->obstacle = "the format cannot fill or check a device global";
    for (size_t i = 0; i < call->count; i++) {
        gpuc_recorded_argument *argument = &recording->arguments[i];
        const gpuc_arg given = argument->given = call->arguments[i];
        argument->span = gpuc_argument_span(test, &given);
        if (given.kind == GPUC_ARG_VALUE)
            gpuc_text_append(&argument->before, given.pointer, given.element.size);
        if (given.kind == GPUC_ARG_NATIVE && given.pointer)
            recording->obstacle = "the launch has a native handle";
        if (argument->span && !recording->obstacle)
            recording->obstacle = gpuc_record_buffer(test, recording, argument);
    }
    /* The launch may crash or hang, so its file is written first. */
    if (test->execution->conditions & GPUC_RECORDING_AHEAD)
        gpuc_try_capture(test, recording, NULL,
                         "The process crashed, or the test ran out of time, during this launch.");
}

static void gpuc_record_launched(gpuc_running *test)
{
    gpuc_recording *recording = gpuc_capture.under_way;
    if (!recording) return;
    gpuc_capture.under_way = NULL;
    const uint64_t failures = test->failures;
    const bool ran = gpuc_inspect(test), strayed = test->failures > failures;
    if (test->execution->conditions & GPUC_RECORDING_AHEAD) {
        gpuc_withdraw_files(&gpuc_capture.written);
        gpuc_emit(GPUC_EVENT_CAPTURE, "");
        gpuc_capture.captured = gpuc_capture.explained = false;
    }
    for (size_t i = 0; ran && i < recording->count; i++) {
        gpuc_recorded_argument *argument = &recording->arguments[i];
        if (!argument->span) continue;
        gpuc_storage *storage = argument->span->storage;
        gpuc_recording **last = gpuc_last_launch_of(test, storage);
        recording->users++;
        gpuc_release_recording(*last);
        *last = recording;
        if (!recording->obstacle &&
            !gpuc_read_storage(test, storage, GPUC_RECORDING_WINDOW, &argument->after))
            recording->obstacle = "the launch's output could not be read";
        if (recording->obstacle || !storage->damaged || storage->pitch == storage->columns) continue;
        gpuc_expect_as_left(argument);
        argument->as_left = !gpuc_same_text(&argument->want, &argument->after);
        if (!argument->as_left) gpuc_text_free(&argument->want);
    }
    if (strayed) recording->beyond_piglit = "piglit has no guards";
    if (strayed || test->session->status > GPUC_ABSENT)
        gpuc_try_capture(test, recording,
                         test->native ? "the fault may lie in the test's native calls" : NULL,
                         strayed ? "The launch wrote outside a buffer's elements, or through a const pointer."
                                 : test->session->log.text.data);
    gpuc_release_recording(recording);
}

/* Turns a failed comparison into an arg_out of the last launch. Returns an obstacle, or NULL. */
static const char *gpuc_expect_of_launch(gpuc_running *test, gpuc_recording *recording,
                                         const gpuc_readback *readback, bool unwritten)
{
    gpuc_storage *storage = readback->span->storage;
    gpuc_recorded_argument *argument = gpuc_argument_in(recording, storage, NULL);
    if (!argument) return "no GPUC_LAUNCH was given that buffer";
    if (recording->obstacle) return recording->obstacle;
    if (readback->span->layout.rank) return "the format cannot check a view";
    if (!readback->want_text) return "a read has no expected values";
    if (argument->came_from && gpuc_same_text(&argument->before, &argument->after))
        return "the buffer's last launch left it as an earlier one wrote it: check it between the two";
    /* A second read, in pieces of another size, keeps a faulty read from being blamed on the kernel. */
    gpuc_text now = GPUC_ZEROED;
    const bool same =
        gpuc_read_storage(test, storage, GPUC_MIN(storage->bytes / 2 + 1, GPUC_RECORDING_WINDOW / 2), &now) &&
        gpuc_same_text(&now, &argument->after);
    gpuc_text_free(&now);
    if (!same) return "the buffer changed after its last launch, or does not read back the same twice";
    const char *obstacle = NULL;
    for (; argument; argument = gpuc_argument_in(recording, storage, argument)) {
        obstacle = gpuc_expect_as_checked(recording, argument, readback, unwritten);
        if (!obstacle) break;
        gpuc_text_free(&argument->want);
    }
    return obstacle;
}

static void gpuc_record_mismatch(gpuc_running *test, const gpuc_readback *readback, bool unwritten,
                                 const char *report)
{
    gpuc_recording *recording = *gpuc_last_launch_of(test, readback->span->storage);
    /* A launch that wrote between rows is captured already. It is written again, now with expected values. */
    gpuc_recorded_argument *strayed = gpuc_argument_in(recording, readback->span->storage, NULL);
    if (gpuc_capture.captured && !(strayed && strayed->as_left)) return;
    const char *obstacle = gpuc_expect_of_launch(test, recording, readback, unwritten);
    if (gpuc_capture.captured && obstacle) return;
    if (strayed) strayed->as_left = false;
    if (gpuc_capture.captured) gpuc_capture.explained = false;
    gpuc_try_capture(test, recording, obstacle, report);
}

gpuc_outcome gpuc_execute_or_record(const gpuc_execution *execution, const char *folder)
{
    if (!(execution->conditions & GPUC_RECORDING)) return gpuc_execute(execution);
    gpuc_recorder recorder = {
        gpuc_record_launching, gpuc_record_launched, gpuc_record_mismatch, {NULL, 0, 0}};
    gpuc_execution recorded = *execution;
    recorded.recorder = &recorder;
    recorded.save_folder = NULL;
    gpuc_text *stem = &gpuc_capture.stem;
    gpuc_put_capture_stem(stem, folder, execution->test_case->name, execution->session->id, execution->seed);
    gpuc_text_put(stem, GPUC_MAJORITY_ENDING);
    if (!gpuc_os_read_file(stem->data, SIZE_MAX, &recorder.majority)) gpuc_text_free(&recorder.majority);
    gpuc_text_truncate(stem, stem->size - strlen(GPUC_MAJORITY_ENDING));
    gpuc_capture.captured = gpuc_capture.explained = false;
    /* A file cannot describe adverse conditions, so only the run as written is recorded. */
    const bool was_quick = execution->session->quick;
    execution->session->quick = true;
    const gpuc_outcome outcome = gpuc_execute(&recorded);
    execution->session->quick = was_quick;
    gpuc_names_free(&gpuc_capture.written);
    gpuc_text_free(stem);
    gpuc_text_free(&recorder.majority);
    return outcome;
}
