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

/* Where a driver runs no commands, every guard is wrong with no kernel at fault. Drivers choose a way to
 * transfer by its size, so this tries as many bytes as the guard came back in. */
static bool gpuc_check_transfers(const gpuc_storage *storage, size_t bytes)
{
    gpuc_context *context = storage->block->context;
    gpuc_session *session = context->session;
    const gpuc_guard pattern = {GPUC_TYPE_BYTES, (uint32_t)session->transfer_number, 0};
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_block *block = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes);
    gpuc_staging *staging = block ? gpuc_acquire_staging(context, bytes) : NULL;
    if (staging) gpuc_guard_fill(pattern, 0, staging->data, bytes);
    staging =
        staging && gpuc_queue_upload(staging, block, 0) ? gpuc_queue_download(block, 0, bytes, 0) : NULL;
    if (staging && gpuc_finish_download(staging))
        gpuc_guard_inspect(pattern, 0, staging->data, bytes, &damage);
    gpuc_release_staging(staging);
    gpuc_return_block(block);
    if (damage.bytes == 0) return true;
    gpuc_text_put(&session->log.text, "the driver reports its commands as done, but does not run them: what "
                                      "is written to its memory does not read back");
    return gpuc_must(session, GPUC_BROKEN);
}

/* `found` holds the zone's bytes, from offset `zone` on; NULL for padding. */
static void gpuc_report_damage(gpuc_running *test, gpuc_storage *storage, const char *where,
                               const gpuc_guard_damage *damage, const char *found, int64_t zone)
{
    if (damage->bytes == 0) return;
    if (found && 2 * (size_t)damage->bytes > storage->guard_bytes &&
        !gpuc_check_transfers(storage, storage->snapshot->bytes))
        return;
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
    test->outcome.spent_worker =
        true; /* on a CPU the stray write may have gone further, into our own memory */
}

static void gpuc_order_guards(gpuc_storage *storage)
{
    const size_t guard = storage->guard_bytes;
    if (storage->freed) return;
    if (gpuc_is_small(storage)) {
        storage->snapshot =
            gpuc_queue_download(storage->block, 0, storage->bytes + 2 * guard, storage->poison);
    } else if (guard) {
        storage->snapshot = gpuc_queue_download(storage->block, 0, guard, 0);
        storage->back_guard = gpuc_queue_download(storage->block, guard + storage->bytes, guard, 0);
    }
}

static void gpuc_inspect_zone(gpuc_running *test, gpuc_storage *storage, const char *where, const char *found,
                              int64_t zone)
{
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_guard_inspect(storage->guard, zone, found, storage->guard_bytes, &damage);
    gpuc_report_damage(test, storage, where, &damage, found, zone);
}

static void gpuc_inspect_all_padding(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->pitch == storage->columns || storage->loose_padding) return;
    gpuc_guard_damage damage = GPUC_ZEROED;
    if (gpuc_is_small(storage) && storage->snapshot) {
        gpuc_inspect_padding(storage, storage->snapshot->data + storage->guard_bytes, &damage);
    } else {
        gpuc_cursor reader = gpuc_start_reading(storage, 0, storage->count);
        reader.padding = &damage;
        const void *unused = NULL;
        for (size_t count; (count = gpuc_reader_peek(&reader, &unused)) != 0;)
            reader.next += (int64_t)count;
        gpuc_close_cursor(&reader);
    }
    gpuc_report_damage(test, storage, "between its rows", &damage, NULL, 0);
}

static bool gpuc_inspect_storage(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->snapshot && !gpuc_finish_download(storage->snapshot)) return false;
    if (storage->back_guard && !gpuc_finish_download(storage->back_guard)) return false;
    if (!storage->damaged && !storage->freed) {
        if (storage->snapshot) {
            const char *front = storage->snapshot->data;
            const char *back = storage->back_guard ? storage->back_guard->data
                                                   : front + storage->guard_bytes + storage->bytes;
            gpuc_inspect_zone(test, storage, "before its start", front, -(int64_t)storage->guard_bytes);
            if (test->session->broken) return false;
            gpuc_inspect_zone(test, storage, "past its end", back, (int64_t)storage->bytes);
        }
        gpuc_inspect_all_padding(test, storage);
    }
    storage->sound_after = test->last_launch.number;
    gpuc_release_staging(storage->back_guard);
    storage->back_guard = NULL;
    if (!storage->keeps_snapshot) {
        gpuc_release_staging(storage->snapshot);
        storage->snapshot = NULL;
    }
    return test->session->status == GPUC_OK;
}

bool gpuc_inspect(gpuc_running *test)
{
    enum { GPUC_INSPECTED_AT_ONCE = 64 };
    gpuc_session *session = test->session;
    const gpuc_device_queue *transfers =
        session->contexts.count == 1 ? &session->contexts.items[0]->queue : NULL;
    if (!gpuc_wait_for_all(test, transfers)) return false;

    gpuc_storage **exposed = test->exposed.items;
    size_t still_exposed = 0;
    for (size_t first = 0; first < test->exposed.count; first += GPUC_INSPECTED_AT_ONCE) {
        const size_t end = GPUC_MIN(first + GPUC_INSPECTED_AT_ONCE, test->exposed.count);
        for (size_t i = first; i < end; i++)
            gpuc_order_guards(exposed[i]);
        if (!gpuc_finish_others(session, NULL)) return false;
        test->launches_waited_for = test->last_launch.number;
        for (size_t i = first; i < end; i++) {
            if (!gpuc_inspect_storage(test, exposed[i])) return false;
            exposed[i]->exposed = exposed[i]->native && !exposed[i]->freed;
            if (exposed[i]->exposed) exposed[still_exposed++] = exposed[i];
        }
    }
    test->exposed.count = still_exposed;
    if (!gpuc_finish_others(session, NULL)) return false;
    test->launches_waited_for = test->last_launch.number;
    return true;
}

void gpuc_inspect_last(gpuc_running *test)
{
    gpuc_session *session = test->session;
    test->doing = "waiting for the device";
    /* A library can use the primary context with no handle from us, and its fault must not reach the next
     * test. */
    if (session->backend->finish_context && !test->native && !gpuc_finish_device(session)) return;
    test->exposed.count = 0;
    for (size_t i = 0; i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        gpuc_release_staging(storage->snapshot);
        gpuc_release_staging(storage->back_guard);
        storage->snapshot = storage->back_guard = NULL;
        storage->exposed = storage->keeps_snapshot = false;
        if (!storage->fresh && (test->native || storage->sound_after < test->last_launch.number))
            gpuc_expose(test, storage);
    }
    /* What the test owns is about to be freed, so the queues must be idle even after a refusal. */
    if (!gpuc_inspect(test) && !session->broken) gpuc_must(session, GPUC_BROKEN);
}
