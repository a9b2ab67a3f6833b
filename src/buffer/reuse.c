#include "src/buffer/reuse.h"
#include "src/base/hash.h"
#include "src/buffer/expect.h"
#include "src/buffer/inspect.h"
#include "src/os/process.h"
#include "src/os/valgrind.h"
#include "src/running/rechecks.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"
#include "src/verify/whole.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Repeated, these bytes give 0, unsorted values, a negative one, huge ones of each sign, and NaN. A kernel
 * that stores only under some condition, as a clamp does, meets it in one of them. The mildest come first. */
static const unsigned char gpuc_probes[] = {0x00, 0x40, 0xc0, 0x7a, 0xfa, 0xff};
/* Three more follow: the least real, infinity and a signalling NaN, which any arithmetic changes; or 1 to 3.
 */
enum { GPUC_PROBE_TRIALS = sizeof gpuc_probes + 3 };

static void gpuc_drop_copies(gpuc_storage *storage)
{
    gpuc_watch *watch = &storage->watch;
    if (watch->copies.count) gpuc_finish(&storage->block->context->queue);
    while (watch->copies.count)
        gpuc_return_block(watch->copies.items[--watch->copies.count].block);
}

void gpuc_forget_reuse(gpuc_storage *storage)
{
    gpuc_drop_copies(storage);
    free(storage->watch.copies.items);
    memset(&storage->watch, 0, sizeof storage->watch);
}

static uint64_t gpuc_reuse_key(const gpuc_storage *storage, const gpuc_launch_record *launch)
{
    return (uint64_t)storage->ordinal << 32 | (uint32_t)launch->number;
}

static gpuc_recheck *gpuc_find_reuse(const gpuc_running *test, const gpuc_storage *storage,
                                     const gpuc_launch_record *launch)
{
    return gpuc_find_recheck(test, GPUC_RECHECK_REUSE, gpuc_reuse_key(storage, launch));
}

/* The storage as it was, for a reader. */
static gpuc_storage gpuc_storage_in(const gpuc_storage_copy *copy)
{
    gpuc_storage earlier = *copy->storage;
    earlier.block = copy->block;
    earlier.keeps_snapshot = false;
    return earlier;
}

/* False if there is no room for it. */
static bool gpuc_keep_copy(gpuc_watch *watch, gpuc_storage *storage)
{
    for (size_t i = 0; i < watch->copies.count; i++)
        if (watch->copies.items[i].storage == storage) return true;
    gpuc_context *context = storage->block->context;
    const size_t bytes = storage->guard_bytes + storage->bytes;
    const uint64_t memory = context->session->info.memory_bytes;
    if (memory && context->allocated_bytes + bytes > memory / 2) return false;
    const gpuc_storage_copy copy = {storage, gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes), false};
    if (!gpuc_unless_refused(context->session, copy.block != NULL)) return false;
    *GPUC_PUSH(gpuc_storage_copy, watch->copies) = copy;
    return gpuc_mirror(storage, GPUC_TO_REGION) && gpuc_copy_block(copy.block, 0, storage->block, 0, bytes);
}

/* It never equals what the element held. */
static void gpuc_make_probe(uint32_t trial, int64_t index, const char *held, gpuc_element element, char *to)
{
    const size_t size = element.size;
    if (trial <= sizeof gpuc_probes) {
        memset(to, gpuc_probes[trial - 1] + (trial == 2 ? (int)(gpuc_mix((uint64_t)index) % 3) : 0), size);
    } else {
        const uint64_t infinity =
            gpuc_type_is_real(element.type) ? gpuc_infinity_bits(gpuc_format_of(element.type)) : 2;
        const uint64_t bits[] = {1, infinity, infinity + 1};
        memset(to, 0, size);
        memcpy(to, &bits[trial - sizeof gpuc_probes - 1], GPUC_MIN(size, sizeof *bits));
    }
    if (memcmp(to, held, size) == 0) to[0] ^= 1;
}

static bool gpuc_plant_probes(gpuc_running *test, gpuc_storage *storage, gpuc_index_run elements)
{
    const size_t size = storage->element.size;
    gpuc_storage earlier = gpuc_storage_in(&storage->watch.copies.items[0]);
    gpuc_cursor reader = gpuc_start_reading(&earlier, elements.first, elements.count),
                writer = gpuc_start_writing(test, storage, elements.first, elements.count);
    const void *from = NULL;
    void *to = NULL;
    for (size_t count; (count = gpuc_reader_peek(&reader, &from)) != 0; reader.next += (int64_t)count) {
        const size_t room = gpuc_writer_room(&writer, &to);
        if (room == 0) break;
        count = GPUC_MIN(count, room);
        for (size_t i = 0; i < count; i++)
            gpuc_make_probe(test->rechecks->trial, reader.next + (int64_t)i, (const char *)from + i * size,
                            storage->element, (char *)to + i * size);
        gpuc_writer_advance(&writer, count);
    }
    gpuc_close_cursor(&reader);
    gpuc_close_cursor(&writer);
    storage->watch.probed = elements;
    test->muted = true; /* a kernel that reads the probes may do anything */
    test->rechecks->risked_memory |= test->rechecks->trial > 1 && !gpuc_type_is_real(storage->element.type);
    return gpuc_mirror(storage, GPUC_FROM_REGION);
}

/* Whether the fill gave every element one value, as poison does. */
static bool gpuc_was_blank(const gpuc_storage *storage)
{
    const gpuc_history *history = &storage->history;
    const size_t size = GPUC_MIN(storage->element.size, history->head_bytes);
    return memcmp(history->head, history->head + size, history->head_bytes - size) == 0;
}

/* A kernel that has worked in place on a buffer may well find nothing to do the next time. So may a further
 * step, as opposed to another way to the same result: one that has inputs where the earlier had none, or the
 * reverse. */
static bool gpuc_is_reused(const gpuc_storage *storage, const gpuc_built_kernel *kernel, bool has_company)
{
    const gpuc_history *history = &storage->history;
    if (!history->checked || history->is_input) return false;
    if (!history->last_kernel) return storage->native && !history->filled;
    return has_company == history->had_company &&
           (kernel != history->last_kernel || kernel == history->producer);
}

static void gpuc_widen(gpuc_index_run *run, int64_t first, int64_t end)
{
    if (run->count) {
        end = GPUC_MAX(end, run->first + run->count);
        first = GPUC_MIN(first, run->first);
    }
    run->first = first;
    run->count = end - first;
}

/* Copies all that a launch can reach. False if its effects are not all in sight. */
static bool gpuc_copy_reach(gpuc_running *test, const gpuc_call *call, gpuc_storage *storage)
{
    /* A copy must not make one queue wait for another. */
    const bool in_order =
        !test->queue->context->more_queues.count || test->launches_waited_for == test->last_launch.number;
    bool kept = !test->is_timing && in_order && gpuc_keep_copy(&storage->watch, storage);
    for (size_t i = 0; kept && i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        kept = span ? gpuc_keep_copy(&storage->watch, span->storage)
                    : call->arguments[i].kind != GPUC_ARG_NATIVE;
    }
    for (size_t i = 0; kept && (test->native || test->has_globals) && i < test->storages.count; i++) {
        gpuc_storage *other = test->storages.items[i];
        if ((other->native || other->global) && !other->freed &&
            other->block->context == storage->block->context)
            kept = gpuc_keep_copy(&storage->watch, other);
    }
    return kept;
}

bool gpuc_watch_reuse(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *launch)
{
    bool has_new_output = false;
    size_t buffers = 0;
    for (size_t i = 0; i < call->count; i++)
        buffers += call->arguments[i].kind == GPUC_ARG_BUFFER;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (!span) continue;
        gpuc_storage *storage = span->storage;
        gpuc_history *history = &storage->history;
        has_new_output |= !history->filled && !history->last_kernel;
        if (history->checked) gpuc_forget_reuse(storage);
        if (gpuc_gathers_rechecks(test) ? gpuc_is_reused(storage, call->kernel, buffers > 1)
                                        : gpuc_find_reuse(test, storage, launch) != NULL)
            storage->watch.since = *launch;
        history->checked = false;
        if (storage->watch.since.number == launch->number)
            storage->watch.may_idle = history->filled && call->kernel == history->last_kernel;
        if (!storage->watch.since.number) continue;
        gpuc_widen(&storage->watch.passed, span->first, span->first + span->count);
        if (!gpuc_copy_reach(test, call, storage)) gpuc_forget_reuse(storage);
    }
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (!span || span->storage->history.last_launch == launch->number) continue;
        gpuc_storage *storage = span->storage;
        gpuc_history *history = &storage->history;
        /* Zeroed integers are as often counts, to which a later launch may add nothing. */
        if (!history->last_kernel &&
            (!history->filled ||
             (history->head_bytes && gpuc_type_is_real(storage->element.type) && gpuc_was_blank(storage))))
            history->producer = call->kernel;
        else
            history->is_input |= has_new_output;
        history->had_company |= buffers > 1;
        history->last_kernel = call->kernel;
        history->last_launch = launch->number;
        const gpuc_recheck *recheck =
            storage->watch.since.number ? gpuc_find_reuse(test, storage, launch) : NULL;
        if (recheck && recheck->elements.first + recheck->elements.count <= storage->count)
            gpuc_plant_probes(test, storage, recheck->elements);
    }
    return test->session->status == GPUC_OK;
}

/* Two right results may each be off by the tolerance. */
static bool gpuc_are_alike(gpuc_element element, gpuc_tolerance tolerance, const void *now,
                           const void *before, size_t count)
{
    if (memcmp(now, before, count * element.size) == 0) return true;
    if (!gpuc_type_is_real(element.type)) return false;
    gpuc_suspects suspects = GPUC_ZEROED;
    gpuc_text unused = GPUC_ZEROED;
    gpuc_comparison_desc desc = GPUC_ZEROED;
    desc.got = desc.want = element;
    desc.tolerance = tolerance;
    desc.tolerance.ulp *= 2, desc.tolerance.rel *= 2, desc.tolerance.abs *= 2;
    desc.count = (int64_t)count;
    desc.suspects = &suspects;
    desc.got_name = desc.want_name = "";
    const bool alike =
        gpuc_can_compare(&desc, &unused) && gpuc_compare_whole(&desc, now, before, &unused).mismatches == 0;
    gpuc_text_free(&unused);
    free(suspects.items);
    return alike;
}

/* Puts back what each element held that still has its probe, and counts it unless no launch had written it.
 */
static void gpuc_remove_probes(uint32_t trial, gpuc_storage *storage, int64_t first, size_t count, char *now,
                               const char *before)
{
    gpuc_watch *watch = &storage->watch;
    const size_t size = storage->element.size;
    char *probe = GPUC_NEW(char, size);
    const int64_t end = GPUC_MIN(first + (int64_t)count, watch->probed.first + watch->probed.count);
    for (int64_t index = GPUC_MAX(first, watch->probed.first); index < end; index++) {
        const size_t at = (size_t)(index - first) * size;
        gpuc_make_probe(trial, index, before + at, storage->element, probe);
        if (memcmp(now + at, probe, size) != 0) {
            watch->some_written = true;
            continue;
        }
        memcpy(now + at, before + at, size);
        if (memcmp(before + at, storage->history.head, GPUC_MIN(size, storage->history.head_bytes)) == 0)
            continue;
        if (watch->unwritten.count++ == 0) watch->unwritten.first = index;
    }
    free(probe);
}

static bool gpuc_is_unchanged(const gpuc_running *test, const gpuc_storage_copy *copy,
                              gpuc_tolerance tolerance)
{
    gpuc_storage *storage = copy->storage, earlier = gpuc_storage_in(copy);
    if (storage->freed || !gpuc_mirror(storage, GPUC_TO_REGION)) return false;
    storage->watch.unwritten.count = 0;
    gpuc_cursor now = gpuc_start_reading(storage, 0, storage->count),
                before = gpuc_start_reading(&earlier, 0, storage->count);
    const void *values = NULL, *held = NULL;
    for (size_t count; (count = gpuc_reader_peek(&now, &values)) != 0; before.next = now.next) {
        const size_t ready = gpuc_reader_peek(&before, &held);
        count = GPUC_MIN(count, ready);
        if (storage->watch.probed.count)
            gpuc_remove_probes(test->rechecks->trial, storage, now.next, count, (char *)(uintptr_t)values,
                               (const char *)held);
        if (!count || !gpuc_are_alike(storage->element, tolerance, values, held, count)) break;
        now.next += (int64_t)count;
    }
    gpuc_close_cursor(&now);
    gpuc_close_cursor(&before);
    return now.next == now.end;
}

/* Whether the launches changed no buffer but workspaces: those that nothing else has used or checked since.
 */
static bool gpuc_changed_no_result(const gpuc_running *test, const gpuc_storage *storage,
                                   gpuc_tolerance tolerance, gpuc_digest *workspaces)
{
    for (size_t i = 0; i < storage->watch.copies.count; i++) {
        gpuc_storage_copy *copy = &storage->watch.copies.items[i];
        gpuc_storage *other = copy->storage;
        if (gpuc_is_unchanged(test, copy, tolerance)) continue;
        if (other == storage || other->freed || other->native || other->history.checked ||
            other->history.last_launch < storage->watch.since.number ||
            other->history.last_launch > storage->history.last_launch)
            return false;
        copy->is_workspace = true;
        gpuc_cursor reader = gpuc_start_reading(other, 0, other->count);
        const void *values = NULL;
        for (size_t count; (count = gpuc_reader_peek(&reader, &values)) != 0; reader.next += (int64_t)count)
            gpuc_digest_add(workspaces, values, count * other->element.size);
        gpuc_close_cursor(&reader);
    }
    return true;
}

/* Whether the storage held a launch's result, and not just what the host had put there. */
static bool gpuc_held_a_result(gpuc_storage *storage)
{
    const gpuc_history *history = &storage->history;
    if (!history->filled) return true;
    gpuc_storage earlier = gpuc_storage_in(&storage->watch.copies.items[0]);
    gpuc_cursor reader = gpuc_start_reading(&earlier, 0, GPUC_MIN(storage->count, (int64_t)GPUC_HEAD_BYTES));
    const void *held = NULL;
    const size_t bytes = gpuc_reader_peek(&reader, &held) * storage->element.size;
    const bool differs = bytes && memcmp(held, history->head, GPUC_MIN(bytes, history->head_bytes)) != 0;
    gpuc_close_cursor(&reader);
    return differs;
}

static void gpuc_report_reuse(gpuc_running *test, const gpuc_storage *storage, const char *name)
{
    const gpuc_watch *watch = &storage->watch;
    gpuc_text report = GPUC_ZEROED;
    gpuc_text_printf(&report, "%s: %" PRId64 " of %" PRId64 " elements hold an earlier launch's result\n",
                     name, watch->unwritten.count, watch->probed.count);
    gpuc_put_launch(&report, &watch->since);
    gpuc_text_put(&report, ", did not write them; the first is at ");
    gpuc_put_index(&report, storage->is_matrix ? storage->columns : 0, watch->unwritten.first);
    gpuc_text_printf(&report,
                     "\ncall gpuc_poison(%s) before that launch; if it should leave them as they are, fill "
                     "the buffer there",
                     name);
    gpuc_confirm_recheck(test, report.data);
    gpuc_text_free(&report);
}

static void gpuc_judge_probes(gpuc_running *test, gpuc_storage *storage, const char *name,
                              gpuc_tolerance tolerance)
{
    gpuc_watch *watch = &storage->watch;
    gpuc_digest workspaces = GPUC_ZEROED;
    gpuc_recheck *recheck = gpuc_find_reuse(test, storage, &watch->since);
    const bool unchanged = gpuc_changed_no_result(test, storage, tolerance, &workspaces) &&
                           workspaces.low == recheck->fingerprint;
    /* Only a blank fill shows which elements the earlier launch did not write either. */
    recheck->runs += unchanged && watch->unwritten.count &&
                     (watch->some_written ? gpuc_was_blank(storage) : !watch->may_idle);
    if (recheck->runs == GPUC_PROBE_TRIALS) gpuc_report_reuse(test, storage, name);

    /* The rest of the test gets the values that it had in the first run. */
    for (size_t i = 0; i < (unchanged ? 1 : watch->copies.count); i++) {
        const gpuc_storage_copy *copy = &watch->copies.items[i];
        gpuc_copy_block(copy->storage->block, copy->storage->guard_bytes, copy->block,
                        copy->storage->guard_bytes, copy->storage->bytes);
        gpuc_mirror(copy->storage, GPUC_FROM_REGION);
        copy->storage->watch.probed.count = 0;
    }
}

/* Integers may be indices, which probes would send astray. Only a supervised worker can be lost for that, and
 * a memory checker would blame the test. */
static bool gpuc_can_probe(const gpuc_running *test, const gpuc_storage *storage)
{
    return gpuc_type_is_real(storage->element.type) ||
           !(test->execution->conditions & GPUC_UNSUPERVISED || gpuc_os_has_sanitizer() ||
             gpuc_os_valgrind_errors() >= 0);
}

static void gpuc_recheck_reuse(gpuc_running *test, gpuc_storage *storage, gpuc_tolerance tolerance)
{
    gpuc_watch *watch = &storage->watch;
    gpuc_digest workspaces = GPUC_ZEROED;
    if (!gpuc_held_a_result(storage) || !gpuc_changed_no_result(test, storage, tolerance, &workspaces))
        return;
    if (!gpuc_can_probe(test, storage)) {
        gpuc_note(test, GPUC_UNSETTLED_REUSE);
        return;
    }
    gpuc_raise_recheck(test, GPUC_RECHECK_REUSE, gpuc_reuse_key(storage, &watch->since))->fingerprint =
        workspaces.low;
    watch->recheck_number = test->rechecks->open[GPUC_RECHECK_REUSE].count;
    storage->history.is_input = false;
    storage->history.producer = storage->history.last_kernel;
    for (size_t i = 0; i < watch->copies.count; i++)
        if (watch->copies.items[i].is_workspace)
            watch->copies.items[i].storage->history.workspace_of = watch->recheck_number;
}

bool gpuc_judge_reuse(gpuc_running *test, const gpuc_span *span, const char *name, gpuc_tolerance tolerance)
{
    gpuc_storage *storage = span->storage;
    gpuc_watch *watch = &storage->watch;
    const gpuc_recheck_list *open = &test->rechecks->open[GPUC_RECHECK_REUSE];
    storage->history.checked = true;
    /* What was taken for a workspace is a result, and the doubted buffer was its input. */
    if (storage->history.workspace_of) {
        gpuc_recheck *mistaken = &open->items[storage->history.workspace_of - 1];
        mistaken->runs = UINT32_MAX;
        test->storages.items[mistaken->key >> 32]->history.is_input = true;
    }
    if (watch->copies.count) {
        if (!gpuc_wait_for_all(test, NULL)) return false;
        if (watch->probed.count) gpuc_judge_probes(test, storage, name, tolerance);
        if (gpuc_gathers_rechecks(test)) gpuc_recheck_reuse(test, storage, tolerance);
        gpuc_drop_copies(storage);
    }
    const int64_t first = GPUC_MAX(span->first, watch->passed.first),
                  end = GPUC_MIN(span->first + span->count, watch->passed.first + watch->passed.count);
    if (watch->recheck_number && first < end)
        gpuc_widen(&open->items[watch->recheck_number - 1].elements, first, end);
    return test->session->status == GPUC_OK;
}
