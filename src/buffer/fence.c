#include "src/buffer/fence.h"

#include <inttypes.h>

/* In bytes: negative before the start, and from 0 at the end. */
static int64_t gpuc_distance_outside(const gpuc_storage *storage, const void *address)
{
    const int64_t offset = (int64_t)((uint64_t)(uintptr_t)address - storage->fenced_at);
    return offset < 0 ? offset : GPUC_MAX(offset - (int64_t)storage->bytes, 0);
}

bool gpuc_put_fence_hit(gpuc_text *to, const gpuc_running *test, const void *address)
{
    /* No backend's fences are wider. The nearest buffer is the likeliest, even in another's fence. */
    uint64_t nearest = sizeof address > 4 ? UINT64_C(1) << 34 : 1 << 18;
    const gpuc_storage *hit = NULL;
    for (size_t i = 0; i < test->storages.count; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        const int64_t distance = gpuc_distance_outside(storage, address);
        const uint64_t size = distance < 0 ? 0 - (uint64_t)distance : (uint64_t)distance;
        if (!storage->is_fenced || size > nearest) continue;
        nearest = size;
        hit = storage;
    }
    if (!hit) return false;
    gpuc_put_storage_name(to, hit);
    const int64_t distance = gpuc_distance_outside(hit, address), size = (int64_t)hit->element.size;
    /* Past the end, the count takes in the element that was touched. */
    const int64_t bytes = distance < 0 ? -distance : (distance / size + 1) * size;
    gpuc_text_printf(to, " was read or written %" PRId64 " byte%s %s", bytes, bytes == 1 ? "" : "s",
                     distance < 0 ? "before its start" : "past its end");
    return true;
}
