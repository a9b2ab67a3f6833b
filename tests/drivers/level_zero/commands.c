/* Immediate command lists. Only the two kinds that keep their order are on offer. */
#include "stand_in.h"

#include <time.h>

/* From Level Zero 1.7, which is later than Debian's header. */
enum { QUEUE_FLAG_IN_ORDER = 2 };

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *desc, ze_command_list_handle_t *handle)
{
    MAY_FAIL(zeCommandListCreateImmediate);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, COMMAND_QUEUE_DESC);
    REQUIRE(desc->ordinal == COMPUTE_GROUP && desc->index == 0);
    const bool synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
               in_order = desc->flags & QUEUE_FLAG_IN_ORDER;
    if (in_order && is_bare()) return ZE_RESULT_ERROR_INVALID_ENUMERATION;
    if (!synchronous && !in_order) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    command_list *list = create(LIST, live(CONTEXT, context), sizeof *list);
    list->synchronous = synchronous;
    list->queue = clCreateCommandQueueWithProperties(context_of(&list->base), cpu, NULL, NULL);
    REQUIRE(list->queue);
    *handle = (void *)list;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_list(ze_command_list_handle_t handle)
{
    command_list *list = live(LIST, handle);
    REQUIRE(!list->gate);
    CL(clReleaseCommandQueue(list->queue));
    destroy(&list->base);
    MAY_FAIL(zeCommandListDestroy);
    return ZE_RESULT_SUCCESS;
}

static void run_commands(command_list *list)
{
    if (list->gate) {
        CL(clSetUserEventStatus(list->gate, CL_COMPLETE));
        CL(clReleaseEvent(list->gate));
        list->gate = NULL;
    }
    CL(clFinish(list->queue));
    for (object *thing = live_objects; thing; thing = thing->next)
        if (thing->used_by == &list->base) thing->used_by = NULL;
}

static ze_result_t synchronize(ze_command_list_handle_t handle, uint64_t timeout)
{
    REQUIRE(timeout == UINT64_MAX && !is_bare());
    run_commands(live(LIST, handle));
    MAY_FAIL(zeCommandListHostSynchronize);
    return ZE_RESULT_SUCCESS;
}

command_list *begin_command(ze_command_list_handle_t handle)
{
    command_list *list = live(LIST, handle);
    if (list->synchronous || list->gate) return list;
    list->gate = clCreateUserEvent(context_of(&list->base), NULL);
    CL(clEnqueueBarrierWithWaitList(list->queue, 1, &list->gate, NULL));
    return list;
}

void use(command_list *list, object *thing)
{
    REQUIRE(context_of(thing) == context_of(&list->base));
    thing->used_by = &list->base;
}

ze_result_t end_command(command_list *list)
{
    if (list->synchronous) run_commands(list);
    return ZE_RESULT_SUCCESS;
}

/* An address that the driver does not know is taken for the host's own memory. */
static void use_range(command_list *list, const void *start, size_t size)
{
    REQUIRE(start && size);
    allocation *memory = allocation_at(start);
    REQUIRE(memory == allocation_at((const char *)start + size - 1));
    if (memory) use(list, &memory->base);
}

static ze_result_t append_copy(ze_command_list_handle_t handle, void *to, const void *from, size_t size,
                               ze_event_handle_t signal, uint32_t count, ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendMemoryCopy);
    REQUIRE_NO_EVENTS(signal, count, waits);
    command_list *list = begin_command(handle);
    use_range(list, to, size);
    use_range(list, from, size);
    CL(clEnqueueMemcpyINTEL(list->queue, CL_FALSE, to, from, size, 0, NULL, NULL));
    return end_command(list);
}

static ze_result_t append_fill(ze_command_list_handle_t handle, void *to, const void *pattern,
                               size_t pattern_size, size_t size, ze_event_handle_t signal, uint32_t count,
                               ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendMemoryFill);
    REQUIRE_NO_EVENTS(signal, count, waits);
    REQUIRE(allocation_at(to) && (pattern_size == 1 || !is_bare()));
    command_list *list = begin_command(handle);
    use_range(list, to, size);
    CL(clEnqueueMemFillINTEL(list->queue, to, pattern, pattern_size, size, 0, NULL, NULL));
    return end_command(list);
}

static const size_t origin[3];

static ze_result_t append_image_to_memory(ze_command_list_handle_t handle, void *to, ze_image_handle_t from,
                                          const ze_image_region_t *region, ze_event_handle_t signal,
                                          uint32_t count, ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendImageCopyToMemory);
    REQUIRE_NO_EVENTS(signal, count, waits);
    REQUIRE(!region);
    command_list *list = begin_command(handle);
    image *source = live(IMAGE, from);
    use(list, &source->base);
    use_range(list, to, source->bytes);
    CL(clEnqueueReadImage(list->queue, source->image, CL_FALSE, origin, source->size, 0, 0, to, 0, NULL,
                          NULL));
    return end_command(list);
}

static ze_result_t append_memory_to_image(ze_command_list_handle_t handle, ze_image_handle_t to,
                                          const void *from, const ze_image_region_t *region,
                                          ze_event_handle_t signal, uint32_t count, ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendImageCopyFromMemory);
    REQUIRE_NO_EVENTS(signal, count, waits);
    REQUIRE(!region);
    command_list *list = begin_command(handle);
    image *target = live(IMAGE, to);
    use(list, &target->base);
    use_range(list, from, target->bytes);
    CL(clEnqueueWriteImage(list->queue, target->image, CL_FALSE, origin, target->size, 0, 0, from, 0, NULL,
                           NULL));
    return end_command(list);
}

static ze_result_t append_barrier(ze_command_list_handle_t handle, ze_event_handle_t signal, uint32_t count,
                                  ze_event_handle_t *waits)
{
    REQUIRE_NO_EVENTS(signal, count, waits);
    return end_command(begin_command(handle));
}

/* Runs what came before, where a device would only queue the reading. */
static ze_result_t append_timestamp(ze_command_list_handle_t handle, uint64_t *to, ze_event_handle_t signal,
                                    uint32_t count, ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendWriteGlobalTimestamp);
    REQUIRE_NO_EVENTS(signal, count, waits);
    REQUIRE(allocation_at(to));
    run_commands(live(LIST, handle));
    struct timespec now;
    REQUIRE(timespec_get(&now, TIME_UTC));
    *to = ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) / TICK_NANOSECONDS %
          (UINT64_C(1) << TICK_BITS);
    return ZE_RESULT_SUCCESS;
}

TABLE(CommandList, command_list)
{
    table->pfnCreateImmediate = create_list;
    table->pfnDestroy = destroy_list;
    table->pfnAppendBarrier = append_barrier;
    table->pfnAppendWriteGlobalTimestamp = append_timestamp;
    table->pfnAppendMemoryCopy = append_copy;
    table->pfnAppendMemoryFill = append_fill;
    table->pfnAppendImageCopyToMemory = append_image_to_memory;
    table->pfnAppendImageCopyFromMemory = append_memory_to_image;
    table->pfnAppendLaunchKernel = append_launch;
    /* Later loaders have this in the slot after the last that Debian's header knows. */
    ze_result_t (*const host_synchronize)(ze_command_list_handle_t, uint64_t) = synchronize;
    if (version >= ZE_MAKE_VERSION(1, 6))
        memcpy(&table->pfnAppendImageCopyFromMemoryExt + 1, &host_synchronize, sizeof host_synchronize);
    return ZE_RESULT_SUCCESS;
}
