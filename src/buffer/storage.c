#include "src/buffer/storage.h"
#include "src/os/process.h"
#include "src/os/valgrind.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_SMALL_STORAGE = 32 << 10, GPUC_NARROW_GUARD = 4 << 10, GPUC_WIDE_GUARD = 64 << 10 };

static void gpuc_drop_storage(void *object)
{
    gpuc_storage *storage = (gpuc_storage *)object;
    gpuc_end_watch(storage);
    gpuc_release_staging(storage->snapshot);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_return_block(storage->block);
    gpuc_return_block(storage->promise.copy);
    free(storage->known);
    free(storage->global);
    free(storage->name);
    free(storage);
}

static void gpuc_release_view(gpuc_span *span)
{
    if (span->owned_view) gpuc_release(span->storage->block->context, GPUC_HANDLE_VIEW, span->owned_view);
    gpuc_return_block(span->aligned_copy);
    span->view = span->owned_view = NULL;
    span->aligned_copy = NULL;
}

void gpuc_release_views(gpuc_running *test, const gpuc_storage *storage)
{
    for (size_t i = test->owned.count; i-- > 0 && test->owned.items[i].object != storage;) {
        gpuc_span *span = (gpuc_span *)test->owned.items[i].object;
        if (test->owned.items[i].kind == GPUC_OWNED_BUFFER && span->storage == storage)
            gpuc_release_view(span);
    }
}

void gpuc_empty_storage(gpuc_running *test, gpuc_storage *storage)
{
    gpuc_end_watch(storage);
    gpuc_release_views(test, storage);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_empty_block(storage->block);
    free(storage->global);
    storage->image = NULL;
    storage->global = NULL;
    storage->bytes = 0;
    storage->is_fenced = false;
    storage->fresh = false;
}

static bool gpuc_check_shape(gpuc_running *test, const gpuc_storage_desc *desc)
{
    const size_t size = desc->element.size;
    if (size == 0 || size > GPUC_LARGEST_STEP || desc->element.type == GPUC_TYPE_LONG_DOUBLE)
        return gpuc_stop(test, "a buffer's elements must be of 1 byte to 16 MiB, and not long double");
    if (!desc->is_matrix)
        return desc->columns >= 0 ||
               gpuc_stop(test, "a buffer cannot have %" PRId64 " elements", desc->columns);
    if (desc->rows < 1 || desc->columns < 1 || desc->pitch < desc->columns ||
        (uint64_t)(desc->pitch - desc->columns) > GPUC_LARGEST_STEP / size)
        return gpuc_stop(test,
                         "a matrix of %" PRId64 " x %" PRId64 " with rows %" PRId64
                         " apart cannot be: it needs a row and a column, and "
                         "rows at least their length apart, with at most 16 MiB between them",
                         desc->rows, desc->columns, desc->pitch);
    return true;
}

/* Guards and pooled memory are valid to an exact tool. Under --verbatim, and where the test expects a
 * refusal, the driver is asked for just the test's size. */
static bool gpuc_allocates_exactly(const gpuc_running *test)
{
    return test->session->verbatim || test->session->expects_refusal ||
           gpuc_tool_watching(&test->session->info);
}

static size_t gpuc_usual_guard(const gpuc_running *test, uint32_t flags, bool is_small)
{
    const size_t usual = is_small ? GPUC_NARROW_GUARD : GPUC_WIDE_GUARD;
    return flags & GPUC_IMPL_NO_GUARDS || gpuc_allocates_exactly(test)
               ? 0
               : GPUC_MAX(usual, test->session->info.view_alignment);
}

static bool gpuc_check_size(gpuc_running *test, const gpuc_storage_desc *desc, bool is_adopted)
{
    const size_t size = desc->element.size;
    const uint64_t pitch = (uint64_t)desc->pitch, rows = (uint64_t)desc->rows;
    const size_t guards =
        is_adopted ? 0 : 2 * gpuc_usual_guard(test, desc->flags, pitch <= GPUC_SMALL_STORAGE / size / rows);
    const uint64_t device_limit =
        is_adopted || test->session->expects_refusal ? 0 : test->session->info.max_buffer_bytes;
    const uint64_t limit = GPUC_MIN(device_limit ? device_limit : UINT64_MAX, (uint64_t)SIZE_MAX / 2);
    if (pitch <= (limit - GPUC_MIN(guards, limit)) / size / rows) return true;
    gpuc_fail(test,
              "%" PRId64 " x %" PRId64 " elements of %zu bytes, and %zu bytes of guards, are more than the "
              "device's largest buffer, %" PRIu64 " bytes%s",
              desc->rows, desc->pitch, size, guards, limit,
              pitch <= limit / size / rows ? "; GPUC_BUFFER_PLAIN has no guards, and would fit" : "");
    test->stopped = true;
    return false;
}

#define GPUC_ROUND_UP_TO(bytes, unit) (((bytes) + (unit)-1) / (unit) * (unit))

/* What may be overread before the start, in steps that leave the first element aligned. */
static size_t gpuc_room_before(const gpuc_running *test, const gpuc_storage *storage)
{
    const size_t step = GPUC_MAX(test->session->info.view_alignment, 128);
    return GPUC_ROUND_UP_TO(storage->overread[0], step);
}

/* A fenced storage has guards only where it may be overread, or where its alignment needs them. */
static gpuc_block *gpuc_place_at_fence(gpuc_running *test, gpuc_context *context, gpuc_storage *storage)
{
    gpuc_session *session = test->session;
    const gpuc_adversity *adversity = &session->adversity;
    if (!(adversity->conditions & GPUC_ADVERSE_FENCES) || storage->flags & GPUC_NEVER_FENCED ||
        (adversity->only_fenced && adversity->only_fenced != storage->ordinal + 1))
        return NULL;
    const size_t alignment = GPUC_MAX(session->info.view_alignment, 1), size = storage->element.size;
    const bool is_high = adversity->round == GPUC_ROUND_HIGH;
    /* A memory checker would blame the test for a misaligned access, before it could be retried. */
    const bool is_aligned = adversity->alignment == GPUC_ALIGNED_AS_USUAL || gpuc_os_has_sanitizer() ||
                            gpuc_os_valgrind_errors() >= 0;
    /* Elements stay as aligned as their size, in any case. */
    const size_t least = GPUC_MAX(size & (0 - size), is_high && adversity->alignment ? 16U : 1U);
    const size_t unit = is_high && is_aligned ? alignment : GPUC_MIN(least, alignment);
    size_t before = gpuc_room_before(test, storage),
           after = GPUC_ROUND_UP_TO(storage->bytes + storage->overread[1], unit) - storage->bytes;
    /* An empty buffer's address is the fence itself, unless kernels need a view, which takes a byte. */
    if (storage->bytes + after == 0 && is_high && !gpuc_makes_views(session))
        before += alignment;
    else if (storage->bytes + after == 0)
        after = 1;
    if (storage->flags & GPUC_IMPL_NO_GUARDS && before + after) return NULL;
    gpuc_block *block = gpuc_take_block(context, is_high ? GPUC_BLOCK_FENCE_AFTER : GPUC_BLOCK_FENCE_BEFORE,
                                        before + storage->bytes + after);
    if (!block) return NULL;
    storage->guard_bytes = before;
    storage->guard_after = after;
    storage->fenced_at = (uintptr_t)block->fenced + before;
    session->found.misaligned |= storage->fenced_at % alignment != 0;
    return block;
}

bool gpuc_place_storage(gpuc_running *test, gpuc_context *context, gpuc_storage *storage, bool addressed)
{
    storage->fenced_at = 0;
    storage->block = addressed ? NULL : gpuc_place_at_fence(test, context, storage);
    storage->is_fenced = storage->block != NULL;
    if (storage->is_fenced) return true;

    const size_t usual = gpuc_usual_guard(test, storage->flags, gpuc_is_small(storage));
    const size_t before = gpuc_room_before(test, storage);
    const bool is_bare = storage->flags & GPUC_IMPL_NO_GUARDS || test->session->verbatim;
    storage->guard_bytes = is_bare ? 0 : GPUC_MAX(usual, before);
    storage->guard_after = is_bare ? 0 : GPUC_MAX(usual, storage->overread[1]);
    if (storage->bytes + storage->guard_after == 0 && !test->session->expects_refusal)
        storage->guard_after = 1;
    const gpuc_block_kind kind = storage->flags & GPUC_IMPL_HOST_VISIBLE ? GPUC_BLOCK_SHARED
                                 : addressed                             ? GPUC_BLOCK_ADDRESSED
                                 : usual                                 ? GPUC_BLOCK_ROOMY
                                                                         : GPUC_BLOCK_EXACT;
    storage->block =
        gpuc_take_block(context, kind, storage->guard_bytes + storage->bytes + storage->guard_after);
    return storage->block != NULL;
}

static void gpuc_choose_patterns(const gpuc_running *test, gpuc_storage *storage)
{
    const gpuc_type type = storage->guard.type = storage->element.type;
    gpuc_guard *guard = &storage->guard;
    guard->phase = (uint16_t)test->seed + storage->ordinal + test->run.flipped;
    if (test->session && test->session->adversity.conditions & GPUC_ADVERSE_VALUES) {
        guard->is_plain = true;
        guard->byte = gpuc_extreme_byte(type, test->session->adversity.round == GPUC_ROUND_HIGH);
    } else if (test->run.number_byte && gpuc_type_is_real(type)) {
        guard->is_plain = true;
        guard->byte = test->run.number_byte;
    }
    storage->poison =
        guard->is_plain ? guard->byte * 0x01010101u : gpuc_poison_pattern(type, test->run.flipped);
}

static gpuc_storage *gpuc_make_storage(gpuc_running *test, gpuc_context *context,
                                       const gpuc_storage_desc *desc, void *adopted)
{
    if (!gpuc_check_shape(test, desc) || !gpuc_check_size(test, desc, adopted != NULL)) return NULL;
    gpuc_storage *storage = GPUC_NEW(gpuc_storage, 1);
    const int64_t size = (int64_t)desc->element.size;
    storage->element = desc->element;
    storage->count = desc->rows * desc->columns;
    storage->columns = desc->columns;
    storage->pitch = desc->pitch;
    if (desc->is_matrix) gpuc_add_axis(&storage->layout, desc->rows, desc->pitch * size);
    gpuc_add_axis(&storage->layout, desc->columns, size);
    storage->is_matrix = desc->is_matrix;
    storage->loose_padding = (desc->flags & GPUC_IMPL_LOOSE_PADDING) != 0;
    storage->flags = desc->flags;
    storage->bytes = (size_t)(desc->rows * desc->pitch * size);
    storage->ordinal = context ? (uint32_t)test->storages.count : UINT32_MAX - (uint32_t)test->owned.count;
    if (adopted)
        storage->block = gpuc_adopt_block(context, adopted, storage->bytes);
    else
        gpuc_place_storage(test, context, storage, false);
    if (!storage->block) {
        free(storage);
        return NULL;
    }
    gpuc_choose_patterns(test, storage);
    storage->made = test->place;
    storage->fresh = storage->poisoned = !adopted;
    storage->history.filled = adopted != NULL;
    if (context) *GPUC_PUSH(gpuc_storage *, test->storages) = storage;
    gpuc_own(test, GPUC_OWNED_OTHER, storage, gpuc_drop_storage);
    return storage;
}

gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context, const gpuc_storage_desc *desc)
{
    return gpuc_make_storage(test, context, desc, NULL);
}

gpuc_storage *gpuc_adopt_storage(gpuc_running *test, gpuc_context *context, gpuc_element element,
                                 const void *memory, int64_t count)
{
    const gpuc_storage_desc desc = {element, 1, count, count, false, GPUC_IMPL_NO_GUARDS | GPUC_IMPL_STAGED};
    if (!memory) gpuc_stop(test, "a buffer cannot be made over NULL");
    return memory ? gpuc_make_storage(test, context, &desc, (void *)(uintptr_t)memory) : NULL;
}

static void gpuc_drop_span(void *object)
{
    gpuc_release_view((gpuc_span *)object);
    free(object);
}

gpuc_buffer *gpuc_own_span(gpuc_running *test, gpuc_storage *storage, gpuc_element element, int64_t first,
                           int64_t count)
{
    if (!test) return NULL;
    gpuc_span *span = GPUC_NEW(gpuc_span, 1);
    span->storage = storage;
    span->element = element;
    span->first = first;
    span->count = GPUC_MAX(count, 0);
    return (gpuc_buffer *)gpuc_own(test, GPUC_OWNED_BUFFER, span, gpuc_drop_span);
}

gpuc_span *gpuc_find_any_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    gpuc_span *span = test ? (gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer, text) : NULL;
    if (span && !span->storage) gpuc_stop(test, "%s was refused, and has no memory", text);
    if (span && span->storage && span->storage->freed) gpuc_stop(test, "%s has been freed", text);
    return span;
}

gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    gpuc_span *span = gpuc_find_any_span(test, buffer, text);
    return span && !test->stopped ? span : NULL;
}

gpuc_running *gpuc_enter_for(const char *file, int line, const gpuc_buffer *buffer)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    const gpuc_span *span = test ? (const gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, buffer) : NULL;
    if (!test || (span && (!span->storage || GPUC_IS_ON_HOST(span->storage)))) return test;
    gpuc_leave();
    return gpuc_enter(file, line);
}

gpuc_running *gpuc_enter_buffer(const char *file, int line, const gpuc_buffer *buffer, const char *doing)
{
    gpuc_running *test = gpuc_enter_for(file, line, buffer);
    if (!test || test->stopped) return NULL;
    const gpuc_span *span = (const gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, buffer);
    if (span && span->storage && !GPUC_IS_ON_HOST(span->storage)) test->doing = doing;
    return test;
}

bool gpuc_is_small(const gpuc_storage *storage)
{
    return storage->bytes <= GPUC_SMALL_STORAGE;
}

size_t gpuc_offset_of(const gpuc_storage *storage, int64_t index)
{
    return index == storage->count ? storage->bytes : (size_t)gpuc_place_in(&storage->layout, index);
}

int64_t gpuc_index_at(const gpuc_storage *storage, int64_t offset)
{
    const gpuc_layout *layout = &storage->layout;
    int64_t index = 0;
    for (size_t axis = 0; axis < layout->rank; axis++) {
        const int64_t step = GPUC_MIN(offset / layout->strides[axis], layout->sizes[axis] - 1);
        offset -= step * layout->strides[axis];
        index = index * layout->sizes[axis] + step;
    }
    return index;
}

bool gpuc_is_whole(const gpuc_span *span)
{
    return (size_t)span->count * span->element.size ==
           (size_t)span->storage->count * span->storage->element.size;
}

bool gpuc_is_dense(const gpuc_span *span)
{
    return !span->layout.rank ||
           gpuc_run_in(&span->layout, span->element.size) == gpuc_count_in(&span->layout);
}

gpuc_index_run gpuc_span_reach(const gpuc_span *span)
{
    const gpuc_layout *layout = &span->layout;
    gpuc_index_run reach = {span->first, span->count};
    if (!layout->rank) return reach;
    const int64_t size = (int64_t)span->storage->element.size, own = (int64_t)span->element.size;
    const bool is_dense = gpuc_is_dense(span);
    /* Only where the places ascend does a slice lie between its first and its last element. */
    bool ascends = span->count > 0;
    for (size_t axis = 1; axis < layout->rank; axis++)
        ascends &= layout->strides[axis - 1] >= layout->strides[axis] * layout->sizes[axis];
    const int64_t last = (ascends ? span->first + span->count : gpuc_count_in(layout)) - 1;
    const int64_t start = is_dense ? layout->start + span->first * own
                                   : gpuc_place_in(layout, ascends ? span->first : 0),
                  end = is_dense ? start + span->count * own : gpuc_place_in(layout, last) + own;
    reach.first = start / size;
    reach.count = span->count ? (end + size - 1) / size - reach.first : 0;
    return reach;
}

/* Where a byte of a dense span lies, from the storage's first element. */
static size_t gpuc_offset_in_span(const gpuc_span *span, int64_t place)
{
    const int64_t size = (int64_t)span->storage->element.size;
    place += span->layout.start + span->first * (int64_t)span->element.size;
    return gpuc_offset_of(span->storage, place / size) + (size_t)(place % size);
}

gpuc_region gpuc_span_region(const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    if (gpuc_is_whole(span))
        return gpuc_region_of(storage->block, storage->guard_bytes, GPUC_MAX(storage->bytes, 1));
    const size_t start = gpuc_offset_in_span(span, 0),
                 last = span->count ? gpuc_offset_in_span(span, span->count * (int64_t)span->element.size - 1)
                                    : start;
    return gpuc_region_of(storage->block, storage->guard_bytes + start, last + 1 - start);
}

void *gpuc_span_view(gpuc_span *span)
{
    if (span->view) return span->view;
    gpuc_region region = gpuc_span_region(span);
    gpuc_block *block = span->storage->block;
    /* An empty slice at the very end has no byte there for a view. */
    if (region.offset == block->capacity && !gpuc_is_address(block)) region.offset = 0;
    span->view = gpuc_is_whole(span) ? gpuc_main_view(block, region.offset, region.bytes)
                                     : gpuc_new_view(block, region.offset, region.bytes, &span->owned_view);
    return span->view;
}

int64_t gpuc_span_columns(const gpuc_span *span)
{
    const gpuc_layout *layout = &span->layout;
    if (!layout->rank) return span->storage->is_matrix && gpuc_is_whole(span) ? span->storage->columns : 0;
    return layout->rank > 1 && span->count == gpuc_count_in(layout) ? layout->sizes[layout->rank - 1] : 0;
}

const char *gpuc_span_name(const gpuc_span *span, const char *text)
{
    return span->storage->name && gpuc_is_whole(span) ? span->storage->name : text;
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

void gpuc_put_offset(gpuc_text *to, const gpuc_storage *storage, int64_t offset)
{
    const gpuc_layout *layout = &storage->layout;
    int64_t coordinates[GPUC_MOST_STRIDED_AXES] = {0};
    for (size_t axis = 0; axis < layout->rank; offset %= layout->strides[axis++])
        coordinates[storage->rank ? storage->axes[axis] : axis] = offset / layout->strides[axis];
    if (storage->rank) {
        if (offset >= (int64_t)storage->element.size) gpuc_text_put(to, "the gap after ");
        gpuc_put_coordinates(to, coordinates, storage->rank);
    } else if (storage->is_matrix) {
        gpuc_text_printf(to, "row %" PRId64 ", column %" PRId64, coordinates[0], coordinates[1]);
    } else {
        gpuc_text_printf(to, "element %" PRId64, coordinates[0]);
    }
}

void gpuc_put_writers(gpuc_text *to, const gpuc_launch_record *first, const gpuc_launch_record *last)
{
    gpuc_text_put(to, first->number == last->number ? "\nwritten by " : "\nwritten by one of those from ");
    gpuc_put_launch(to, first);
    if (first->number == last->number) return;
    gpuc_text_put(to, " to ");
    gpuc_put_launch(to, last);
}

void gpuc_learn_contents(gpuc_storage *storage, const void *elements)
{
    const size_t bytes = (size_t)storage->count * storage->element.size;
    if (storage->native || bytes == 0) return;
    if (!storage->known) storage->known = (char *)gpuc_allocate(bytes, 1);
    memcpy(storage->known, elements, bytes);
    storage->is_known = true;
}

void gpuc_forget_contents(gpuc_storage *storage)
{
    storage->changes++;
    storage->is_known = false;
    storage->promise.elements.count = 0;
}

bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction)
{
    const gpuc_region region = gpuc_region_of(storage->block, storage->guard_bytes, storage->bytes);
    if (storage->global) return gpuc_copy_global(storage->program, storage->global, direction, region);
    return !storage->image || storage->image_desc.memory ||
           gpuc_copy_image(storage->block->context, storage->image, &storage->image_desc, direction, region);
}

bool gpuc_add_copy(gpuc_storage_copies *copies, gpuc_storage *storage, gpuc_block *block)
{
    const gpuc_storage_copy copy = {storage, block, false};
    *GPUC_PUSH(gpuc_storage_copy, *copies) = copy;
    return gpuc_mirror(storage, GPUC_TO_REGION) &&
           gpuc_copy_block(block, 0, storage->block, storage->guard_bytes, storage->bytes);
}

bool gpuc_restore_copy(const gpuc_storage_copy *copy)
{
    gpuc_storage *storage = copy->storage;
    gpuc_forget_contents(storage);
    return gpuc_copy_block(storage->block, storage->guard_bytes, copy->block, 0, storage->bytes) &&
           gpuc_mirror(storage, GPUC_FROM_REGION);
}

void gpuc_drop_copies(gpuc_storage_copies *copies)
{
    while (copies->count) {
        gpuc_block *block = copies->items[--copies->count].block;
        gpuc_finish(&block->context->queue);
        gpuc_return_block(block);
    }
    free(copies->items);
    memset(copies, 0, sizeof *copies);
}

void gpuc_end_watch(gpuc_storage *storage)
{
    gpuc_drop_copies(&storage->watch.copies);
    memset(&storage->watch, 0, sizeof storage->watch);
}
