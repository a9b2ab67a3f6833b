#include "src/buffer/fence.h"

#include <inttypes.h>

/* How many bytes lie from the storage to the address, the far end of the element there included. Negative
 * before its start, and 0 within it. */
static int64_t gpuc_distance_outside(const gpuc_storage *storage, const void *address)
{
    const int64_t offset = (int64_t)((uint64_t)(uintptr_t)address - storage->fenced_at),
                  past = offset < 0 ? 0 : offset - (int64_t)storage->bytes,
                  size = (int64_t)storage->element.size;
    return offset < 0 ? offset : past < 0 ? 0 : past - past % size + GPUC_MIN(size, INT64_MAX - past);
}

uint64_t gpuc_put_fence_hit(gpuc_text *to, const gpuc_running *test, const void *address)
{
    /* No backend's fences are wider. The nearest buffer is the likeliest, even in another's fence. */
    uint64_t nearest = UINT64_C(1) << (sizeof address > 4 ? 34 : 18);
    const gpuc_storage *hit = NULL;
    for (size_t i = 0; i < test->storages.count; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        const int64_t distance = storage->is_fenced ? gpuc_distance_outside(storage, address) : INT64_MAX;
        const uint64_t bytes = distance < 0 ? 0 - (uint64_t)distance : (uint64_t)distance;
        if (bytes > nearest) continue;
        nearest = bytes;
        hit = storage;
    }
    if (!hit || nearest == 0) return 0;
    gpuc_put_storage_name(to, hit);
    gpuc_text_printf(to, " was read or written %" PRIu64 " byte%s %s", nearest, nearest == 1 ? "" : "s",
                     (uintptr_t)address < hit->fenced_at ? "before its start" : "past its end");
    return nearest;
}
