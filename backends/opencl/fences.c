/* Fenced buffers. A runtime for CPUs uses host memory in place, so a stray access by a kernel is a fault in
 * this process. One that copies it instead is sound too, and only hides the fault. */
#include "backends/opencl/context.h"

#include "src/os/pages.h"
#include "src/os/valgrind.h"

/* Each mapping takes three of the 65,530 entries that Linux gives a process. */
enum { GPUC_CL_MOST_FENCED = 1024, GPUC_CL_MOST_SPARE_FENCED = 32, GPUC_CL_LARGEST_SPARE_FENCED = 1 << 20 };

/* A fence of 16 GiB is past any 32-bit index of a float. Where addresses are scarce, as under `ulimit -v`,
 * fences get narrower, so that the driver is always left several times what they take. */
static bool gpuc_cl_map_fenced(gpuc_cl_fenced *made)
{
    const bool is_roomy = sizeof(size_t) == 8 && gpuc_os_valgrind_errors() < 0;
    for (unsigned bits = is_roomy ? 34 : 18; bits >= 18; bits -= 8) {
        made->fence_bytes = (size_t)1 << bits;
        const size_t whole = made->bytes + 2 * made->fence_bytes;
        const size_t margin = GPUC_MAX(whole, (size_t)64 << 20) * 4;
        char *probe = made->bytes < SIZE_MAX / 8 ? gpuc_os_reserve(margin) : NULL;
        gpuc_os_unreserve(probe, margin);
        made->start = probe ? gpuc_os_reserve(whole) : NULL;
        if (!made->start) continue;
        if (gpuc_os_commit(made->start + made->fence_bytes, made->bytes)) return true;
        gpuc_os_unreserve(made->start, whole);
    }
    return false;
}

gpuc_status gpuc_cl_allocate_fenced(void *context, size_t bytes, gpuc_fence fence, void **memory,
                                    void **address, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    gpuc_cl_device *device = owner->device;
    if (device->info.kind != GPUC_DEVICE_CPU || device->runtime.quirks & GPUC_CL_SIMULATES)
        return GPUC_ABSENT;
    const size_t page = gpuc_os_page_bytes();
    gpuc_cl_fenced wanted = {NULL, 0, (bytes + page - 1) / page * page, NULL};
    size_t at = 0;
    while (at < owner->fenced.count &&
           (owner->fenced.items[at].buffer || owner->fenced.items[at].bytes != wanted.bytes))
        at++;
    if (at == owner->fenced.count) {
        if (at == GPUC_CL_MOST_FENCED || !gpuc_cl_map_fenced(&wanted)) return GPUC_ABSENT;
        *GPUC_PUSH(gpuc_cl_fenced, owner->fenced) = wanted;
    }
    gpuc_cl_fenced *taken = &owner->fenced.items[at];
    *address = taken->start + taken->fence_bytes + (fence == GPUC_FENCE_AFTER ? taken->bytes - bytes : 0);
    GPUC_CL_TRY(GPUC_CL_CREATE(device, log, *memory, CreateBuffer, owner->native,
                               GPUC_CL_MEM_READ_WRITE | GPUC_CL_MEM_USE_HOST_PTR, bytes, *address));
    taken->buffer = *memory;
    return GPUC_OK;
}

void gpuc_cl_release_fenced(gpuc_cl_context *context, const void *buffer)
{
    size_t room = buffer ? GPUC_CL_MOST_SPARE_FENCED : 0;
    for (size_t i = context->fenced.count; i-- > 0;) {
        gpuc_cl_fenced *each = &context->fenced.items[i];
        if (each->buffer == buffer) each->buffer = NULL;
        if (each->buffer) continue;
        if (room > 0 && each->bytes <= GPUC_CL_LARGEST_SPARE_FENCED) {
            room--;
            continue;
        }
        gpuc_os_unreserve(each->start, each->bytes + 2 * each->fence_bytes);
        GPUC_REMOVE(gpuc_cl_fenced, context->fenced, i, 1);
    }
}
