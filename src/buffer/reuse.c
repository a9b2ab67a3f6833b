#include "src/buffer/reuse.h"
#include "src/base/hash.h"
#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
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
/* Three more probes follow: the least real, infinity, and a signalling NaN, which any arithmetic changes. For
 * other types they are 1, 2 and 3. */
enum { GPUC_PROBE_TRIALS = sizeof gpuc_probes + 3 };

static uint64_t gpuc_reuse_key(const gpuc_storage *storage, const gpuc_launch_record *launch)
{
    return (uint64_t)storage->ordinal << 32 | (uint32_t)launch->number;
}

static gpuc_recheck *gpuc_find_reuse(const gpuc_running *test, const gpuc_storage *storage,
                                     const gpuc_launch_record *launch)
{
    return gpuc_find_recheck(test, GPUC_RUN_FOR_REUSE, gpuc_reuse_key(storage, launch));
}

/* False if there is no room for it. */
static bool gpuc_keep_copy(gpuc_watch *watch, gpuc_storage *storage)
{
    for (size_t i = 0; i < watch->copies.count; i++)
        if (watch->copies.items[i].storage == storage) return true;
    gpuc_block *block = gpuc_take_spare_block(storage->block->context, storage->bytes);
    return block && gpuc_add_copy(&watch->copies, storage, block);
}

/* A probe never equals what the element held. */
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

static void gpuc_plant_probes(gpuc_running *test, gpuc_storage *storage, gpuc_index_run elements)
{
    const size_t size = storage->element.size;
    gpuc_cursor held =
                    gpuc_start_reading_copy(&storage->watch.copies.items[0], elements.first, elements.count),
                writer = gpuc_start_writing(test, storage, elements.first, elements.count);
    for (size_t count; (count = gpuc_next_to_write(&writer, gpuc_next_to_read(&held, SIZE_MAX))) != 0;)
        for (size_t i = 0; i < count; i++)
            gpuc_make_probe(test->run.trial, writer.next - (int64_t)(count - i), held.piece + i * size,
                            storage->element, writer.piece + i * size);
    gpuc_close_cursor(&held);
    gpuc_mirror(storage, GPUC_FROM_REGION);
    storage->watch.probed = elements;
    test->muted = true; /* a kernel that reads the probes may do anything */
    test->reruns->risked_memory |= test->run.trial > 1 && !gpuc_type_is_real(storage->element.type);
}

/* Whether the fill gave every element one value, as poison does. */
static bool gpuc_was_blank(const gpuc_storage *storage)
{
    const gpuc_history *history = &storage->history;
    const size_t size = GPUC_MIN(storage->element.size, history->head_bytes);
    return memcmp(history->head, history->head + size, history->head_bytes - size) == 0;
}

/* Whether a launch may be meant to make the storage's checked result anew. It is not if the same kernel has
 * worked in place there, and may find nothing left to do. Nor is it if only one of the two kernels gets other
 * buffers: the later is then a further step, not another way to the same result. */
static bool gpuc_is_reused(const gpuc_storage *storage, const gpuc_built_kernel *kernel, bool has_company)
{
    const gpuc_history *history = &storage->history;
    if (!history->checked || history->is_input) return false;
    if (!history->last_kernel) return storage->native && !history->filled;
    return has_company == history->had_company &&
           (kernel != history->last_kernel || kernel == history->producer);
}

/* Copies in each round of a long loop can make its time grow with its square. So once many rounds have shown
 * nothing, the watch is light: it copies no other buffer. If it then cannot clear a round, the test starts
 * over with full watches. */
static bool gpuc_may_watch_lightly(const gpuc_running *test, const gpuc_storage *storage)
{
    enum { GPUC_MOST_FULL_WATCHES = 16 };
    return storage->history.clear_rounds > GPUC_MOST_FULL_WATCHES && !test->run.is_rerun &&
           !test->reruns->runs_once;
}

/* A light watch copies nothing if each round so far has checked a new part of a large buffer. */
static bool gpuc_goes_by_parts(const gpuc_storage *storage)
{
    return storage->history.seen.count < storage->count && !gpuc_is_small(storage) && !storage->native;
}

/* Copies every storage that the launch can reach. False if some of its effects could go unseen. */
static bool gpuc_copy_reach(gpuc_running *test, const gpuc_call *call, gpuc_storage *storage)
{
    const bool is_light = storage->watch.is_light, reaches_all = test->native || test->has_globals;
    bool kept = !test->is_timing && gpuc_is_in_order(test) && gpuc_keep_copy(&storage->watch, storage);
    for (size_t i = 0; kept && i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        kept = span ? is_light || gpuc_keep_copy(&storage->watch, span->storage)
                    : call->arguments[i].kind != GPUC_ARG_NATIVE;
    }
    for (size_t i = 0; kept && reaches_all && !is_light && i < test->storages.count; i++) {
        gpuc_storage *other = test->storages.items[i];
        /* The test may have freed memory of its own. */
        if ((other->native || other->global) && !other->freed && other->block->kind != GPUC_BLOCK_ADOPTED &&
            other->block->context == storage->block->context)
            kept = gpuc_keep_copy(&storage->watch, other);
    }
    return kept;
}

/* Starts or continues the watch on a span that a launch is about to get. */
static void gpuc_watch_span(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *launch,
                            const gpuc_span *span, bool has_company)
{
    gpuc_storage *storage = span->storage;
    gpuc_history *history = &storage->history;
    history->round = gpuc_mix(history->round + (uintptr_t)call->kernel) + (uint64_t)launch->place.line;
    if (history->checked) gpuc_end_watch(storage);
    if (test->run.reason == GPUC_RUN_AS_WRITTEN ? gpuc_is_reused(storage, call->kernel, has_company)
                                                : gpuc_find_reuse(test, storage, launch) != NULL) {
        storage->watch.is_light = gpuc_may_watch_lightly(test, storage);
        if (!storage->watch.is_light || !gpuc_goes_by_parts(storage)) storage->watch.since = *launch;
        storage->watch.may_idle = history->filled && call->kernel == history->last_kernel;
    }
    history->checked = false;
    if (!storage->watch.since.number) return;
    gpuc_widen(&storage->watch.passed, gpuc_span_reach(span));
    if (!gpuc_copy_reach(test, call, storage)) gpuc_end_watch(storage);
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
        has_new_output |= !span->storage->history.filled && !span->storage->history.last_kernel;
        gpuc_watch_span(test, call, launch, span, buffers > 1);
    }
    /* The probes go in once every copy has been made. */
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        if (!span || span->storage->history.last_launch == launch->number) continue;
        gpuc_storage *storage = span->storage;
        gpuc_history *history = &storage->history;
        /* Zeroed reals are taken for an output. Zeroed integers are as often counters, to which a later
         * launch may add nothing. */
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

static bool gpuc_are_alike(gpuc_element element, gpuc_tolerance tolerance, const void *now,
                           const void *before, size_t count)
{
    /* Two right results may each be off by the tolerance. */
    tolerance.ulp *= 2, tolerance.rel *= 2, tolerance.abs *= 2;
    const gpuc_comparison_desc desc = gpuc_describe_comparison(element, element, tolerance, (int64_t)count);
    return gpuc_type_is_real(element.type) && gpuc_can_compare(&desc, NULL) &&
           gpuc_compare_whole(&desc, now, before, NULL).mismatches == 0;
}

/* Gives each element of `now` that still has its probe the value that it had before. It counts as unwritten,
 * unless that value is the fill's: then the earlier launch did not write it either. */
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

bool gpuc_is_unchanged(const gpuc_running *test, const gpuc_storage_copy *copy,
                       const gpuc_tolerance *tolerance)
{
    gpuc_storage *storage = copy->storage;
    if (storage->freed || !gpuc_mirror(storage, GPUC_TO_REGION)) return false;
    storage->watch.unwritten.count = 0;
    gpuc_cursor now = gpuc_start_reading(storage, 0, storage->count),
                before = gpuc_start_reading_copy(copy, 0, storage->count);
    bool alike = true;
    for (size_t count;
         alike && (count = gpuc_next_to_read(&before, gpuc_next_to_read(&now, SIZE_MAX))) != 0;) {
        gpuc_remove_probes(test->run.trial, storage, now.next - (int64_t)count, count, now.piece,
                           before.piece);
        alike = memcmp(now.piece, before.piece, count * storage->element.size) == 0 ||
                (tolerance && gpuc_are_alike(storage->element, *tolerance, now.piece, before.piece, count));
    }
    gpuc_close_cursor(&now);
    gpuc_close_cursor(&before);
    return alike && before.next == before.end;
}

/* Whether the watched launches changed no other buffer but workspaces, which nothing else has used or
 * checked since. It adds what those hold to the digest. */
static bool gpuc_changed_no_result(const gpuc_running *test, const gpuc_storage *storage,
                                   gpuc_tolerance tolerance, gpuc_digest *workspaces)
{
    for (size_t i = 1; i < storage->watch.copies.count; i++) {
        gpuc_storage_copy *copy = &storage->watch.copies.items[i];
        gpuc_storage *other = copy->storage;
        if (gpuc_is_unchanged(test, copy, &tolerance)) continue;
        if (other->freed || other->native || other->history.checked ||
            other->history.last_launch < storage->watch.since.number ||
            other->history.last_launch > storage->history.last_launch)
            return false;
        copy->is_workspace = true;
        gpuc_cursor reader = gpuc_start_reading(other, 0, other->count);
        for (size_t count; (count = gpuc_next_to_read(&reader, SIZE_MAX)) != 0;)
            gpuc_digest_add(workspaces, reader.piece, count * other->element.size);
    }
    return true;
}

/* Whether the storage held a launch's result, and not just what the host had put there. */
static bool gpuc_held_a_result(gpuc_storage *storage)
{
    const gpuc_history *history = &storage->history;
    if (!history->filled) return true;
    gpuc_cursor reader = gpuc_start_reading_copy(&storage->watch.copies.items[0], 0,
                                                 GPUC_MIN(storage->count, (int64_t)GPUC_HEAD_BYTES));
    const size_t bytes = gpuc_next_to_read(&reader, SIZE_MAX) * storage->element.size;
    const bool differs =
        bytes && memcmp(reader.piece, history->head, GPUC_MIN(bytes, history->head_bytes)) != 0;
    gpuc_close_cursor(&reader);
    return differs;
}

static void gpuc_report_reuse(gpuc_running *test, const gpuc_storage *storage, const char *name)
{
    const gpuc_watch *watch = &storage->watch;
    gpuc_text report =
        gpuc_new_text("%s: %" PRId64 " of %" PRId64 " elements hold an earlier launch's result\n", name,
                      watch->unwritten.count, watch->probed.count);
    gpuc_put_launch(&report, &watch->since);
    gpuc_text_put(&report, ", did not write them; the first is at ");
    if (storage->is_matrix || storage->rank)
        gpuc_put_offset(&report, storage, (int64_t)gpuc_offset_of(storage, watch->unwritten.first));
    else
        gpuc_text_printf(&report, "%" PRId64, watch->unwritten.first);
    gpuc_text_printf(&report,
                     "\ncall gpuc_poison(%s) before that launch; if it should leave them as they are, fill "
                     "the buffer there",
                     name);
    gpuc_confirm_recheck(test, &report);
}

static void gpuc_judge_probes(gpuc_running *test, gpuc_storage *storage, const char *name,
                              gpuc_tolerance tolerance)
{
    gpuc_watch *watch = &storage->watch;
    gpuc_digest workspaces = GPUC_ZEROED;
    gpuc_recheck *recheck = gpuc_find_reuse(test, storage, &watch->since);
    const bool unchanged = gpuc_is_unchanged(test, watch->copies.items, &tolerance) &&
                           gpuc_changed_no_result(test, storage, tolerance, &workspaces) &&
                           workspaces.low == recheck->fingerprint;
    /* Only a blank fill shows which elements the earlier launch did not write either. */
    recheck->trials += unchanged && watch->unwritten.count &&
                       (watch->some_written ? gpuc_was_blank(storage) : !watch->may_idle);
    if (recheck->trials == GPUC_PROBE_TRIALS) gpuc_report_reuse(test, storage, name);

    /* The rest of the test gets the values that it had in the first run. */
    for (size_t i = 0; i < (unchanged ? 1 : watch->copies.count); i++) {
        gpuc_restore_copy(&watch->copies.items[i]);
        watch->copies.items[i].storage->watch.probed.count = 0;
    }
}

/* Integers may be indices, and a kernel may then crash on probes. That is tolerable only in a supervised
 * worker, and with no memory checker, which would blame the test. */
static bool gpuc_can_probe(const gpuc_running *test, const gpuc_storage *storage)
{
    return gpuc_type_is_real(storage->element.type) ||
           !(test->execution->conditions & GPUC_UNSUPERVISED || gpuc_under_compute_sanitizer() ||
             gpuc_os_has_sanitizer() || gpuc_os_valgrind_errors() >= 0);
}

static void gpuc_recheck_reuse(gpuc_running *test, gpuc_storage *storage, gpuc_tolerance tolerance)
{
    gpuc_watch *watch = &storage->watch;
    gpuc_digest workspaces = GPUC_ZEROED;
    if (!gpuc_changed_no_result(test, storage, tolerance, &workspaces)) return;
    if (!gpuc_can_probe(test, storage)) {
        gpuc_note(test, GPUC_UNSETTLED_REUSE);
        return;
    }
    gpuc_raise_recheck(test, GPUC_RUN_FOR_REUSE, gpuc_reuse_key(storage, &watch->since))->fingerprint =
        workspaces.low;
    watch->recheck_number = test->reruns->open.count;
    storage->history.is_input = false;
    storage->history.producer = storage->history.last_kernel;
    for (size_t i = 0; i < watch->copies.count; i++)
        if (watch->copies.items[i].is_workspace)
            watch->copies.items[i].storage->history.workspace_of = watch->recheck_number;
}

/* At the first check after some launches. They are `idle` if a copy shows that they left it as it was. */
static void gpuc_end_round(gpuc_running *test, gpuc_storage *storage, gpuc_index_run checked, bool idle)
{
    gpuc_history *history = &storage->history;
    const gpuc_index_run all = {0, storage->count}, seen = history->seen;
    const bool is_new_part =
        (checked.first >= seen.first + seen.count || checked.first + checked.count <= seen.first) &&
        (!history->last_round || history->round == history->last_round);
    test->reruns->must_start_over |=
        storage->watch.is_light && (storage->watch.since.number ? idle : !is_new_part);
    if (idle || !is_new_part) history->seen = all;
    history->clear_rounds = idle ? 0 : history->clear_rounds + 1;
    history->last_round = history->round;
    history->round = 0;
}

bool gpuc_judge_reuse(gpuc_running *test, const gpuc_span *span, const char *name, gpuc_tolerance tolerance)
{
    gpuc_storage *storage = span->storage;
    gpuc_watch *watch = &storage->watch;
    storage->history.checked = true;
    /* If this was taken for a workspace, it is a result after all, and the reused buffer was its input. */
    if (storage->history.workspace_of) {
        gpuc_recheck *mistaken = &test->reruns->open.items[storage->history.workspace_of - 1];
        mistaken->trials = UINT32_MAX; /* which clears it */
        test->storages.items[mistaken->key >> 32]->history.is_input = true;
    }
    bool idle = false;
    if (watch->copies.count) {
        if (!gpuc_wait_for_all(test, NULL)) return false;
        if (watch->probed.count) gpuc_judge_probes(test, storage, name, tolerance);
        idle = test->run.reason == GPUC_RUN_AS_WRITTEN && gpuc_held_a_result(storage) &&
               gpuc_is_unchanged(test, watch->copies.items, &tolerance);
        if (idle && !watch->is_light) gpuc_recheck_reuse(test, storage, tolerance);
        gpuc_drop_copies(&watch->copies);
    }
    const gpuc_index_run reach = gpuc_span_reach(span), passed = watch->passed;
    if (storage->history.round) gpuc_end_round(test, storage, reach, idle);
    gpuc_widen(&storage->history.seen, reach);
    const int64_t first = GPUC_MAX(reach.first, passed.first);
    const gpuc_index_run checked = {first,
                                    GPUC_MIN(reach.first + reach.count, passed.first + passed.count) - first};
    if (watch->recheck_number)
        gpuc_widen(&test->reruns->open.items[watch->recheck_number - 1].elements, checked);
    return GPUC_DEVICE_IS_WELL(test);
}
