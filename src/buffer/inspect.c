#include "src/buffer/inspect.h"
#include "src/buffer/constants.h"
#include "src/buffer/transfer.h"
#include "src/running/rechecks.h"
#include "src/verify/number.h"

#include <inttypes.h>

enum { GPUC_PROMPT_INSPECTIONS = 16, GPUC_MOST_NATIVES_DUE = 8 };

bool gpuc_wait_for_all(gpuc_running *test, const gpuc_device_queue *except)
{
    return test->native ? gpuc_finish_device(test->session) : gpuc_finish_others(test->session, except);
}

void gpuc_expose(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->exposed || storage->freed || GPUC_IS_ON_HOST(storage)) return;
    storage->exposed = true;
    *GPUC_PUSH(gpuc_storage *, test->exposed) = storage;
}

void gpuc_expose_fully(gpuc_running *test, gpuc_storage *storage)
{
    storage->inspections = 0;
    if (!storage->fresh) gpuc_expose(test, storage);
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
        gpuc_put_writers(to, first, last);
        if (storage->native) gpuc_text_put(to, ", or through the native handle");
    } else if (storage->native) {
        gpuc_text_put(to, "\nwritten through the native handle");
        if (test->last_launch.number > storage->sound_after) {
            gpuc_text_put(to, "; the last was ");
            gpuc_put_launch(to, &test->last_launch);
        }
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
    const gpuc_guard pattern = {GPUC_TYPE_BYTES, (uint32_t)session->transfer_number, false, 0};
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
    if ((storage->is_matrix || storage->rank) && first >= 0) {
        gpuc_text_put(&report, "\nthe first is at ");
        gpuc_put_offset(&report, storage, damage->first);
        if (storage->is_matrix)
            gpuc_text_printf(&report, " of %" PRId64 " x %" PRId64 ", with rows %" PRId64 " apart",
                             storage->count / storage->columns, storage->columns, storage->pitch);
    }
    if (found && storage->element.type != GPUC_TYPE_BYTES &&
        (first < 0 || (size_t)(first + 1) * storage->element.size <= storage->bytes + storage->guard_after)) {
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
    const size_t before = storage->guard_bytes, after = storage->guard_after;
    gpuc_guard_downloads downloads = {NULL, NULL};
    if (storage->freed) return downloads;
    if (!gpuc_is_small(storage)) {
        if (before) downloads.front = gpuc_queue_download(storage->block, 0, before, storage->poison);
        if (after)
            downloads.back =
                gpuc_queue_download(storage->block, before + storage->bytes, after, storage->poison);
    } else if (before || after || GPUC_HAS_GAPS(storage) || storage->keeps_snapshot ||
               storage->promise.elements.count) {
        downloads.front =
            gpuc_queue_download(storage->block, 0, before + storage->bytes + after, storage->poison);
    }
    return downloads;
}

/* Returns false if the driver is at fault. */
static bool gpuc_inspect_guard(gpuc_running *test, gpuc_storage *storage, const gpuc_staging *download,
                               bool is_back)
{
    const size_t bytes = is_back ? storage->guard_after : storage->guard_bytes;
    if (!download || bytes == 0) return true;
    const char *found = download->data + (is_back ? download->bytes - bytes : 0);
    const int64_t zone = is_back ? (int64_t)storage->bytes : -(int64_t)bytes;
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_guard_inspect(storage->guard, zone, found, bytes, &damage);
    if (2 * (size_t)damage.bytes > bytes && !gpuc_check_transfers(storage, download->bytes)) return false;
    gpuc_report_damage(test, storage, is_back ? "past its end" : "before its start", &damage, found, zone);
    return true;
}

/* `elements` is all of a small storage, whose rows this closes up; or NULL to read the run. */
static void gpuc_inspect_gaps(gpuc_running *test, gpuc_storage *storage, char *elements, gpuc_index_run run,
                              bool was_whole)
{
    gpuc_guard_damage damage = GPUC_ZEROED, *padding = was_whole && !storage->loose_padding ? &damage : NULL;
    if (elements) {
        gpuc_pack_rows(storage, elements, 0, storage->count, padding);
    } else if (padding && GPUC_HAS_GAPS(storage)) {
        gpuc_cursor reader = gpuc_start_reading(storage, run.first, run.count);
        reader.padding = padding;
        while (gpuc_next_to_read(&reader, SIZE_MAX)) {
        }
    }
    gpuc_report_damage(test, storage, storage->rank ? "between its elements" : "between its rows", &damage,
                       NULL, 0);
}

/* A test may check a large matrix row by row. So after the first few times its padding waits for ever later
 * inspections, and until then the storage stays due. */
static bool gpuc_gaps_wait(const gpuc_storage *storage)
{
    return storage->inspections > GPUC_PROMPT_INSPECTIONS &&
           storage->inspections & (storage->inspections - 1);
}

static bool gpuc_inspect_storage(gpuc_running *test, gpuc_storage *storage, gpuc_guard_downloads *downloads)
{
    gpuc_staging *front = downloads->front, *back = downloads->back ? downloads->back : front;
    if ((front && !gpuc_finish_download(front)) || (back && !gpuc_finish_download(back))) return false;
    const bool was_whole = !storage->damaged && !storage->freed;
    if (was_whole &&
        !(gpuc_inspect_guard(test, storage, front, false) && gpuc_inspect_guard(test, storage, back, true)))
        return false;

    const gpuc_index_run all = {0, storage->count};
    char *elements = front && gpuc_is_small(storage) ? front->data + storage->guard_bytes : NULL;
    storage->inspections += !gpuc_is_small(storage) && GPUC_HAS_GAPS(storage);
    if (!gpuc_gaps_wait(storage)) gpuc_inspect_gaps(test, storage, elements, all, was_whole);
    if (!gpuc_judge_promise(test, storage, elements)) return false;
    if (!gpuc_gaps_wait(storage)) storage->sound_after = test->last_launch.number;
    if (elements) {
        gpuc_learn_contents(storage, elements);
        storage->known_after = test->last_launch.number;
    }
    if (storage->keeps_snapshot) {
        storage->snapshot = front;
        storage->keeps_snapshot = false;
        downloads->front = NULL;
    }
    return true;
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
            /* Native work can reach its buffers at any time, so the latest stay due. The others are
             * inspected when they are next used, or as the test ends. */
            const bool is_late = done + i + GPUC_MOST_NATIVES_DUE >= test->exposed.count;
            batch[i]->exposed =
                !batch[i]->freed && ((batch[i]->native && is_late) || gpuc_gaps_wait(batch[i]));
            if (batch[i]->exposed) test->exposed.items[still_exposed++] = batch[i];
        }
    }
    if (!ok || !gpuc_finish_others(session, NULL)) return false;
    test->exposed.count = still_exposed;
    test->launches_waited_for = test->last_launch.number;
    return true;
}

bool gpuc_inspect_before_fill(gpuc_running *test, const gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    if (!GPUC_HAS_GAPS(storage) || !(storage->exposed || storage->native)) return true;
    gpuc_expose(test, storage);
    if (!gpuc_inspect(test)) return false;
    if (gpuc_gaps_wait(storage))
        gpuc_inspect_gaps(test, storage, NULL, gpuc_span_reach(span), !storage->damaged);
    return GPUC_DEVICE_IS_WELL(test);
}

bool gpuc_move_storage(gpuc_running *test, gpuc_storage *storage, bool addressed)
{
    gpuc_storage moved = *storage;
    gpuc_block *old = storage->block;
    if (!gpuc_place_storage(test, old->context, &moved, addressed)) return GPUC_DEVICE_IS_WELL(test);
    /* New guards would hide a stray write. */
    if (!storage->fresh) gpuc_expose(test, storage);
    if (storage->fresh ||
        (gpuc_inspect(test) && gpuc_send_guards(&moved) &&
         gpuc_copy_block(moved.block, moved.guard_bytes, old, storage->guard_bytes, storage->bytes) &&
         gpuc_finish(&old->context->queue))) {
        gpuc_release_views(test, storage);
        storage->block = moved.block;
        storage->guard_bytes = moved.guard_bytes;
        storage->guard_after = moved.guard_after;
        storage->is_fenced = moved.is_fenced;
        storage->fenced_at = moved.fenced_at;
    }
    gpuc_return_block(storage->block == old ? moved.block : old);
    return GPUC_DEVICE_IS_WELL(test);
}

/* Says which further runs could show something in the buffers that kernels could reach. */
static void gpuc_suggest_reruns(gpuc_running *test)
{
    gpuc_session *session = test->session;
    uint32_t useful = 0;
    bool has_poison = false, reads_poison = false;
    for (size_t i = 0; i < test->storages.count; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        reads_poison |= storage->has_fields && storage->poisoned;
        if (!storage->last_use.launch.number && !storage->native) continue;
        has_poison |= storage->poisoned;
        if (storage->block->kind == GPUC_BLOCK_ADOPTED && !storage->poisoned) continue;
        useful |= GPUC_ADVERSE_VALUES;
        if (gpuc_may_fence(session) && !(storage->flags & GPUC_NEVER_FENCED)) useful |= GPUC_ADVERSE_FENCES;
    }
    for (size_t round = 0; round < GPUC_ROUND_COUNT; round++)
        session->found.useful[round] |= useful;

    /* A tool that looks for reads of unwritten memory takes poison for a write. It would also blame the test
     * for gpucheck's own reads, of whole structs for one field, or of all buffers for a timer. */
    if (!has_poison || test->run.reason != GPUC_RUN_AS_WRITTEN || test->reruns->runs_once ||
        !gpuc_tool_seeks_unwritten(&session->info))
        return;
    for (size_t i = 0; i < test->owned.count; i++)
        reads_poison |= test->owned.items[i].kind == GPUC_OWNED_TIMER;
    if (!reads_poison) gpuc_raise_recheck(test, GPUC_RUN_WITHOUT_POISON, 0);
}

void gpuc_inspect_last(gpuc_running *test)
{
    gpuc_suggest_reruns(test);
    gpuc_session *session = test->session;
    test->doing = "waiting for the device";
    /* A library may have used the primary context unseen, and its fault must not reach the next test. */
    if (gpuc_can_finish_contexts(session) && !test->native && !gpuc_finish_device(session)) return;
    test->exposed.count = 0;
    for (size_t i = 0; i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        storage->exposed = storage->keeps_snapshot = false;
        if (test->native || storage->sound_after < test->last_launch.number || gpuc_gaps_wait(storage))
            gpuc_expose_fully(test, storage);
    }
    /* What the test owns is about to be freed, so the queues must be idle even after a refusal. */
    if (!gpuc_inspect(test) && !session->broken) gpuc_require_success(session, GPUC_BROKEN);
}
