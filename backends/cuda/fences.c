/* Fences by CUDA's virtual memory management: a mapping in the middle of a wide reservation. */
#include "backends/cuda/device.h"

enum { GPUC_CU_MOST_MAPPINGS = 128, GPUC_CU_MOST_SPARE_BYTES = 64 << 20 };
/* On each side. No 32-bit index into an array of floats gets across it. */
#define GPUC_CU_HOLE ((size_t)(UINT64_C(16) << 30))

/* With `is_mapped` false, there is only the reservation. */
static gpuc_status gpuc_cu_unmap(const gpuc_cu_driver *driver, gpuc_cu_mapping mapping, bool is_mapped,
                                 gpuc_log *log)
{
    if (is_mapped && GPUC_CU_CALL(driver, unmap, (mapping.start, mapping.size), log)) return GPUC_BROKEN;
    return GPUC_CU_CALL(driver, unreserve, (mapping.start - GPUC_CU_HOLE, mapping.size + 2 * GPUC_CU_HOLE),
                        log);
}

/* Any refusal only leaves a buffer without a fence. If the context is broken, the next call will say so. */
static gpuc_status gpuc_cu_map(const gpuc_cu_driver *driver, const gpuc_cu_memory_properties *properties,
                               gpuc_cu_mapping *mapping, gpuc_log *log)
{
    const gpuc_cu_calls *calls = &driver->calls;
    const int access[] = {properties->place, properties->device, GPUC_CU_READ_WRITE};
    void *reserved = NULL;
    uint64_t memory = 0;
    if (calls->reserve(&reserved, mapping->size + 2 * GPUC_CU_HOLE, 0, NULL, 0)) return GPUC_ABSENT;
    mapping->start = (char *)reserved + GPUC_CU_HOLE;
    const bool is_made = calls->create_memory(&memory, mapping->size, properties, 0) == 0;
    const bool is_mapped = is_made && calls->map(mapping->start, mapping->size, 0, memory, 0) == 0;
    /* The mapping keeps the memory alive. */
    if (is_made && GPUC_CU_CALL(driver, release_memory, (memory), log)) return GPUC_BROKEN;
    if (is_mapped && calls->set_access(mapping->start, mapping->size, access, 1) == 0) return GPUC_OK;
    return gpuc_cu_unmap(driver, *mapping, is_mapped, log) ? GPUC_BROKEN : GPUC_ABSENT;
}

gpuc_status gpuc_cu_allocate_fenced(void *context, size_t bytes, gpuc_fence fence, void **memory,
                                    void **address, gpuc_log *log)
{
    gpuc_cu_context *owner = (gpuc_cu_context *)context;
    const gpuc_cu_calls *calls = &owner->driver->calls;
    const gpuc_cu_memory_properties properties = {
        GPUC_CU_PINNED, 0, GPUC_CU_ON_DEVICE, owner->device->handle, {0}};
    size_t unit = 0, index = 0;
    if (calls->granularity(&unit, &properties, 0) || !unit) return GPUC_ABSENT;
    gpuc_cu_mapping wanted = {NULL, (bytes + unit - 1) / unit * unit, NULL};
    while (index < owner->mappings.count &&
           (owner->mappings.items[index].lent || owner->mappings.items[index].size != wanted.size))
        index++;
    if (index == GPUC_CU_MOST_MAPPINGS) return GPUC_ABSENT;
    if (index == owner->mappings.count) {
        const gpuc_status status = gpuc_cu_map(owner->driver, &properties, &wanted, log);
        if (status) return status;
        *GPUC_PUSH(gpuc_cu_mapping, owner->mappings) = wanted;
    }
    gpuc_cu_mapping *mapping = &owner->mappings.items[index];
    *memory = *address = mapping->lent =
        mapping->start + (fence == GPUC_FENCE_AFTER ? mapping->size - bytes : 0);
    return GPUC_OK;
}

bool gpuc_cu_return_fenced(gpuc_cu_context *context, const void *memory)
{
    for (size_t i = 0; i < context->mappings.count; i++) {
        if (context->mappings.items[i].lent != memory) continue;
        context->mappings.items[i].lent = NULL;
        return true;
    }
    return false;
}

gpuc_status gpuc_cu_trim_mappings(gpuc_cu_context *context, bool keeps_some, gpuc_log *log)
{
    size_t spare = 0;
    for (size_t i = context->mappings.count; i-- > 0;) {
        const gpuc_cu_mapping mapping = context->mappings.items[i];
        if (mapping.lent) continue;
        if (keeps_some && spare + mapping.size <= GPUC_CU_MOST_SPARE_BYTES) {
            spare += mapping.size;
            continue;
        }
        GPUC_REMOVE(gpuc_cu_mapping, context->mappings, i, 1);
        if (gpuc_cu_unmap(context->driver, mapping, true, log)) return GPUC_BROKEN;
    }
    return GPUC_OK;
}

/* A kernel's fault stays with the context, so one more wait tells it. */
gpuc_fault_kind gpuc_cu_fault_kind(void *context)
{
    const int result = ((gpuc_cu_context *)context)->driver->calls.wait_for_device();
    return result == GPUC_CU_ILLEGAL_ADDRESS      ? GPUC_FAULT_UNMAPPED
           : result == GPUC_CU_MISALIGNED_ADDRESS ? GPUC_FAULT_MISALIGNED
                                                  : GPUC_FAULT_UNKNOWN;
}
