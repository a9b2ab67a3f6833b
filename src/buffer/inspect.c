#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
#include "src/verify/number.h"

#include <inttypes.h>

bool gpuc_wait_for_all(gpuc_running *test, const gpuc_device_queue *except)
{
    return test->native ? gpuc_finish_device(test->session) : gpuc_finish_others(test->session, except);
}

void gpuc_expose(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->exposed || storage->freed) return;
    storage->exposed = true;
    *GPUC_PUSH(gpuc_storage *, test->exposed) = storage;
}

void gpuc_put_storage_name(gpuc_text *to, const gpuc_storage *storage)
{
    if (storage->name)
        gpuc_text_put(to, storage->name);
    else if (storage->last_use.arguments)
        gpuc_put_argument(to, storage->last_use.arguments, storage->last_use.index + 1);
    else
        gpuc_text_printf(to, "the buffer made at %s:%d", storage->made.file, storage->made.line);
}

static int64_t gpuc_element_at(const gpuc_storage *storage, int64_t offset)
{
    const int64_t size = (int64_t)storage->element.size;
    return offset >= 0 ? offset / size : -((size - 1 - offset) / size);
}

static void gpuc_put_culprit(gpuc_text *to, const gpuc_running *test, const gpuc_storage *storage)
{
    const gpuc_launch_record *first = &storage->first_use.launch, *last = &storage->last_use.launch;
    if (first->number > storage->sound_after) {
        gpuc_text_put(to,
                      first->number == last->number ? "\nwritten by " : "\nwritten by one of those from ");
        gpuc_put_launch(to, first);
        if (first->number != last->number) {
            gpuc_text_put(to, " to ");
            gpuc_put_launch(to, last);
        }
        if (storage->native) gpuc_text_put(to, ", or through the native handle");
    } else if (storage->native) {
        gpuc_text_put(to, "\nwritten through the native handle");
    } else if (test->last_launch.number) {
        gpuc_text_put(to, "\nno launch was given it since it was last whole; the last was ");
        gpuc_put_launch(to, &test->last_launch);
    } else {
        gpuc_text_put(to, "\nnothing was launched, so the driver's transfers are at fault");
    }
}

/* If a driver runs no commands, every guard is wrong with no kernel at fault. This tests a round trip of as
 * many bytes as the guard came back in, since drivers choose how to transfer by the size. */
static bool gpuc_check_transfers(const gpuc_storage *storage, size_t bytes)
{
    gpuc_context *context = storage->block->context;
    gpuc_session *session = context->session;
    const gpuc_guard pattern = {GPUC_TYPE_BYTES, (uint32_t)session->transfer_number, 0};
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_block *block = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes);
    gpuc_staging *staging = block ? gpuc_acquire_staging(context, bytes) : NULL;
    if (staging) gpuc_guard_fill(pattern, 0, staging->data, bytes);
    staging = staging && gpuc_queue_upload(staging, block, 0) ? gpuc_download(block, 0, bytes, 0) : NULL;
    if (staging) gpuc_guard_inspect(pattern, 0, staging->data, bytes, &damage);
    gpuc_release_staging(staging);
    gpuc_return_block(block);
    if (damage.bytes == 0) return true;
    gpuc_text_put(&session->log.text, "the driver reports its commands as done, but does not run them: what "
                                      "is written to its memory does not read back");
    return gpuc_require_success(session, GPUC_BROKEN);
}

/* `found` holds a guard's bytes, which start at offset `zone` from the first element. NULL for padding. */
static void gpuc_report_damage(gpuc_running *test, gpuc_storage *storage, const char *where,
                               const gpuc_guard_damage *damage, const char *found, int64_t zone)
{
    if (damage->bytes == 0) return;
    const int64_t first = gpuc_element_at(storage, damage->first),
                  last = gpuc_element_at(storage, damage->last);
    gpuc_text report = GPUC_ZEROED;
    gpuc_put_storage_name(&report, storage);
    gpuc_text_printf(&report, ": written %s, at element%s %" PRId64, where, first == last ? "" : "s", first);
    if (first != last) gpuc_text_printf(&report, "..%" PRId64, last);
    gpuc_text_printf(&report, " of %zu (%" PRId64 " guard bytes changed, from byte offset %" PRId64 ")",
                     storage->bytes / storage->element.size, damage->bytes, damage->first);
    if (storage->is_matrix && first >= 0)
        gpuc_text_printf(&report,
                         "\nthe first is at row %" PRId64 ", column %" PRId64 " of %" PRId64 " x %" PRId64
                         ", with rows %" PRId64 " apart",
                         first / storage->pitch, first % storage->pitch, storage->count / storage->columns,
                         storage->columns, storage->pitch);
    if (found && storage->element.type != GPUC_TYPE_BYTES) {
        gpuc_text_printf(&report, "\nat %" PRId64 ": found ", first);
        gpuc_number_spell(&report, storage->element.type,
                          found + (first * (int64_t)storage->element.size - zone));
    }
    gpuc_put_culprit(&report, test, storage);
    gpuc_text_printf(&report, "\nthe buffer was made at %s:%d", storage->made.file, storage->made.line);

    const gpuc_place operation = test->place;
    if (storage->first_use.launch.number > storage->sound_after)
        test->place = storage->first_use.launch.place;
    gpuc_fail(test, "%s", report.data);
    test->place = operation;
    gpuc_text_free(&report);
    storage->damaged = true;
    /* On a CPU device, the stray write may have gone on into gpucheck's own memory. */
    test->outcome.spent_worker = true;
}

/* The downloads that hold a storage's guards. A small storage comes whole, in `front`. */
typedef struct {
    gpuc_staging *front, *back;
} gpuc_guard_downloads;

static gpuc_guard_downloads gpuc_queue_guards(const gpuc_storage *storage)
{
    const size_t guard = storage->guard_bytes;
    gpuc_guard_downloads downloads = {NULL, NULL};
    if (!storage->freed && gpuc_is_small(storage)) {
        downloads.front = gpuc_queue_download(storage->block, 0, storage->bytes + 2 * guard, storage->poison);
    } else if (!storage->freed && guard) {
        downloads.front = gpuc_queue_download(storage->block, 0, guard, 0);
        downloads.back = gpuc_queue_download(storage->block, guard + storage->bytes, guard, 0);
    }
    return downloads;
}

/* Returns false if the driver is at fault. */
static bool gpuc_inspect_guard(gpuc_running *test, gpuc_storage *storage, const gpuc_staging *download,
                               bool is_back)
{
    const char *found = download->data + (is_back ? download->bytes - storage->guard_bytes : 0);
    const int64_t zone = is_back ? (int64_t)storage->bytes : -(int64_t)storage->guard_bytes;
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_guard_inspect(storage->guard, zone, found, storage->guard_bytes, &damage);
    if (2 * (size_t)damage.bytes > storage->guard_bytes && !gpuc_check_transfers(storage, download->bytes))
        return false;
    gpuc_report_damage(test, storage, is_back ? "past its end" : "before its start", &damage, found, zone);
    return true;
}

static bool gpuc_inspect_storage(gpuc_running *test, gpuc_storage *storage, gpuc_guard_downloads *downloads)
{
    gpuc_staging *front = downloads->front, *back = downloads->back ? downloads->back : front;
    if (front && !(gpuc_finish_download(front) && gpuc_finish_download(back))) return false;
    const bool was_whole = !storage->damaged && !storage->freed;
    if (front && was_whole &&
        !(gpuc_inspect_guard(test, storage, front, false) && gpuc_inspect_guard(test, storage, back, true)))
        return false;

    gpuc_guard_damage damage = GPUC_ZEROED, *padding = was_whole && !storage->loose_padding ? &damage : NULL;
    if (front && gpuc_is_small(storage)) {
        gpuc_pack_rows(storage, front->data + storage->guard_bytes, 0, storage->count, padding);
    } else if (padding && storage->pitch != storage->columns) {
        gpuc_cursor reader = gpuc_start_reading(storage, 0, storage->count);
        reader.padding = padding;
        while (gpuc_next_to_read(&reader, SIZE_MAX)) {
        }
    }
    gpuc_report_damage(test, storage, "between its rows", &damage, NULL, 0);
    storage->sound_after = test->last_launch.number;
    if (storage->keeps_snapshot) {
        storage->snapshot = front;
        storage->keeps_snapshot = false;
        downloads->front = NULL;
    }
    return test->session->status == GPUC_OK;
}

bool gpuc_inspect(gpuc_running *test)
{
    enum { GPUC_INSPECTED_AT_ONCE = 64 };
    gpuc_session *session = test->session;
    bool ok =
        gpuc_wait_for_all(test, session->contexts.count == 1 ? &session->contexts.items[0]->queue : NULL);
    size_t still_exposed = 0;
    for (size_t done = 0; ok && done < test->exposed.count; done += GPUC_INSPECTED_AT_ONCE) {
        gpuc_storage **batch = test->exposed.items + done;
        const size_t count = GPUC_MIN(test->exposed.count - done, (size_t)GPUC_INSPECTED_AT_ONCE);
        gpuc_guard_downloads downloads[GPUC_INSPECTED_AT_ONCE];
        for (size_t i = 0; i < count; i++)
            downloads[i] = gpuc_queue_guards(batch[i]);
        ok = gpuc_finish_others(session, NULL);
        if (ok) test->launches_waited_for = test->last_launch.number;
        for (size_t i = 0; i < count; i++) {
            ok = ok && gpuc_inspect_storage(test, batch[i], &downloads[i]);
            gpuc_release_staging(downloads[i].front);
            gpuc_release_staging(downloads[i].back);
            /* Native work can reach its buffers at any time, so they stay due. */
            batch[i]->exposed = batch[i]->native && !batch[i]->freed;
            if (batch[i]->exposed) test->exposed.items[still_exposed++] = batch[i];
        }
    }
    if (!ok || !gpuc_finish_others(session, NULL)) return false;
    test->exposed.count = still_exposed;
    test->launches_waited_for = test->last_launch.number;
    return true;
}

void gpuc_inspect_last(gpuc_running *test)
{
    gpuc_session *session = test->session;
    test->doing = "waiting for the device";
    /* A library may have used the primary context unseen, and its fault must not reach the next test. */
    if (gpuc_can_finish_contexts(session) && !test->native && !gpuc_finish_device(session)) return;
    test->exposed.count = 0;
    for (size_t i = 0; i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        storage->exposed = storage->keeps_snapshot = false;
        if (!storage->fresh && (test->native || storage->sound_after < test->last_launch.number))
            gpuc_expose(test, storage);
    }
    /* What the test owns is about to be freed, so the queues must be idle even after a refusal. */
    if (!gpuc_inspect(test) && !session->broken) gpuc_require_success(session, GPUC_BROKEN);
}
