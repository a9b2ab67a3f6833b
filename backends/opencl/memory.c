/* Buffers, images and samplers, and the commands that move their contents. */
#include "backends/opencl/context.h"

#include "src/os/system.h"

#include <stdlib.h>

static gpuc_status gpuc_cl_make_buffer(const gpuc_cl_context *context, uint64_t flags, size_t bytes,
                                       void *host, void **buffer, gpuc_log *log)
{
    return GPUC_CL_CREATE(context->device, log, *buffer, CreateBuffer, context->native,
                          GPUC_CL_MEM_READ_WRITE | flags, bytes, host);
}

static gpuc_status gpuc_cl_allocate_svm(const gpuc_cl_context *context, uint64_t flags, size_t bytes,
                                        void **address, gpuc_log *log)
{
    *address = context->device->api.SVMAlloc(context->native, GPUC_CL_MEM_READ_WRITE | flags, bytes, 0);
    if (*address) return GPUC_OK;
    log->print(log, "clSVMAlloc refused %zu bytes\n", bytes);
    return GPUC_REJECTED;
}

/* The buffer is made over SVM, so that it has an address and every command on buffers still works. */
gpuc_status gpuc_cl_allocate_addressed(void *context, size_t bytes, void **memory, void **address,
                                       gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    if (!owner->device->api.SVMAlloc) return GPUC_ABSENT;
    gpuc_cl_query query = {owner->device, GPUC_CL_OF_DEVICE, owner->device->id, 0, GPUC_OK, log};
    const uint64_t kinds = gpuc_cl_ask_ulong(&query, GPUC_CL_DEVICE_SVM_CAPABILITIES);
    GPUC_CL_TRY(query.status);
    if (!(kinds & GPUC_CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_allocate_svm(owner, 0, bytes, address, log));
    const gpuc_status status =
        gpuc_cl_make_buffer(owner, GPUC_CL_MEM_USE_HOST_PTR, bytes, *address, memory, log);
    const gpuc_cl_mapping made = {*address, *memory, bytes};
    if (status == GPUC_OK)
        *GPUC_PUSH(gpuc_cl_mapping, owner->addressed) = made;
    else
        owner->device->api.SVMFree(owner->native, *address);
    return status;
}

static gpuc_status gpuc_cl_allocate_shared(gpuc_cl_context *context, size_t bytes, void **memory,
                                           gpuc_log *log)
{
    gpuc_cl_device *device = context->device;
    if (!(device->info.capabilities & GPUC_SHARED_MEMORY)) {
        log->print(log, "the device has neither fine-grained SVM nor unified shared memory\n");
        return GPUC_ABSENT;
    }
    if (device->has_usm)
        return GPUC_CL_CREATE(device, log, *memory, SharedMemAllocINTEL, context->native, device->id, NULL,
                              bytes, 0);
    for (size_t missing = context->shared.count ? 1 : 2; missing; missing--) {
        const size_t size = missing == 2 ? 1 : bytes; /* the list's dummy comes first */
        GPUC_CL_TRY(gpuc_cl_allocate_svm(context, GPUC_CL_MEM_SVM_FINE_GRAIN_BUFFER, size, memory, log));
        *GPUC_PUSH(void *, context->shared) = *memory;
    }
    return GPUC_OK;
}

/* A mapped buffer is how OpenCL hands out pinned memory. */
static gpuc_status gpuc_cl_allocate_staging(gpuc_cl_context *context, size_t bytes, void **memory,
                                            gpuc_log *log)
{
    if (!context->device->is_discrete) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_need_own_queue(context, log));
    gpuc_cl_mapping mapping = {NULL, NULL, bytes};
    GPUC_CL_TRY(gpuc_cl_make_buffer(context, GPUC_CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &mapping.buffer, log));
    const gpuc_status status =
        GPUC_CL_CREATE(context->device, log, mapping.host, EnqueueMapBuffer, context->own_queue->native,
                       mapping.buffer, true, GPUC_CL_MAP_READ | GPUC_CL_MAP_WRITE, 0, bytes, 0, NULL, NULL);
    if (status != GPUC_OK)
        return gpuc_cl_worse(status, GPUC_CL_CALL(context->device, log, ReleaseMemObject, mapping.buffer));
    *GPUC_PUSH(gpuc_cl_mapping, context->staging) = mapping;
    *memory = mapping.host;
    return GPUC_OK;
}

gpuc_status gpuc_cl_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    if (kind == GPUC_MEMORY_SHARED) return gpuc_cl_allocate_shared(owner, bytes, memory, log);
    if (kind == GPUC_MEMORY_STAGING) return gpuc_cl_allocate_staging(owner, bytes, memory, log);
    return gpuc_cl_make_buffer(owner, 0, bytes, NULL, memory, log);
}

static gpuc_status gpuc_cl_release_shared(gpuc_cl_context *context, void *memory, gpuc_log *log)
{
    if (context->device->has_usm)
        return GPUC_CL_CALL(context->device, log, MemBlockingFreeINTEL, context->native, memory);
    for (size_t i = context->shared.count; i-- > 0;)
        if (context->shared.items[i] == memory) GPUC_REMOVE(void *, context->shared, i, 1);
    context->device->api.SVMFree(context->native, memory);
    return GPUC_OK;
}

static gpuc_status gpuc_cl_release_staging(gpuc_cl_context *context, void *host, gpuc_log *log)
{
    gpuc_cl_mapping *mapping = context->staging.items;
    while (mapping->host != host)
        mapping++;
    void *buffer = mapping->buffer;
    *mapping = context->staging.items[--context->staging.count];
    gpuc_status status = GPUC_CL_ENQUEUE(context->own_queue, log, EnqueueUnmapMemObject, buffer, host);
    if (status == GPUC_OK) status = gpuc_cl_finish(context->own_queue, log);
    return gpuc_cl_worse(status, GPUC_CL_CALL(context->device, log, ReleaseMemObject, buffer));
}

/* If the driver's thread is the last to let go of a sub-buffer, that races with our next command on the
 * parent, and aborts with "PTHREAD ERROR". The wait has a limit since a test may have retained the view. */
static gpuc_status gpuc_cl_wait_for_view(const gpuc_cl_device *device, void *view, gpuc_log *log)
{
    enum { GPUC_CL_LONGEST_HOLD_NANOSECONDS = 200000000 };
    const int64_t deadline = gpuc_os_nanoseconds() + GPUC_CL_LONGEST_HOLD_NANOSECONDS;
    gpuc_cl_query query = {device, GPUC_CL_OF_MEMORY, view, 0, GPUC_OK, log};
    while (gpuc_cl_ask_uint(&query, GPUC_CL_MEM_REFERENCE_COUNT) > 1 && gpuc_os_nanoseconds() < deadline)
        gpuc_os_yield();
    return query.status;
}

gpuc_status gpuc_cl_release_memory(gpuc_cl_context *context, gpuc_handle_kind kind, void *handle,
                                   gpuc_log *log)
{
    const gpuc_cl_device *device = context->device;
    if (kind == GPUC_HANDLE_SHARED_MEMORY) return gpuc_cl_release_shared(context, handle, log);
    if (kind == GPUC_HANDLE_STAGING_MEMORY) return gpuc_cl_release_staging(context, handle, log);
    const size_t adopted = gpuc_cl_adopted_index(context, handle);
    if (adopted < context->adopted.count) {
        GPUC_REMOVE(void *, context->adopted, adopted, 1);
        return GPUC_OK;
    }
    const bool may_be_held = kind == GPUC_HANDLE_VIEW && device->runtime.quirks & GPUC_CL_HOLDS_VIEWS;
    gpuc_status status = may_be_held ? gpuc_cl_wait_for_view(device, handle, log) : GPUC_OK;
    if (GPUC_CL_CALL(device, log, ReleaseMemObject, handle)) status = GPUC_BROKEN;
    gpuc_cl_release_fenced(context, handle);
    for (size_t i = context->addressed.count; i-- > 0;) {
        if (context->addressed.items[i].buffer != handle) continue;
        device->api.SVMFree(context->native, context->addressed.items[i].host);
        GPUC_REMOVE(gpuc_cl_mapping, context->addressed, i, 1);
    }
    return status;
}

gpuc_status gpuc_cl_create_view(void *context, gpuc_region region, void **view, gpuc_log *log)
{
    const gpuc_cl_buffer_region part = {region.offset, region.bytes};
    return GPUC_CL_CREATE(((gpuc_cl_context *)context)->device, log, *view, CreateSubBuffer, region.memory, 0,
                          GPUC_CL_BUFFER_CREATE_TYPE_REGION, &part);
}

/* Where a region starts, if its handle is an address; else NULL. */
static char *gpuc_cl_address_of(const gpuc_cl_queue *queue, gpuc_region region)
{
    if (gpuc_cl_adopted_index(queue->context, region.memory) == queue->context->adopted.count) return NULL;
    return (char *)region.memory + region.offset;
}

gpuc_status gpuc_cl_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    char *address = gpuc_cl_address_of(own, to);
    if (address) return gpuc_cl_copy_by_address(own, to.memory, address, host, to.bytes, log);
    return GPUC_CL_ENQUEUE(own, log, EnqueueWriteBuffer, to.memory, false, to.offset, to.bytes, host);
}

gpuc_status gpuc_cl_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const char *address = gpuc_cl_address_of(own, from);
    if (address) return gpuc_cl_copy_by_address(own, from.memory, host, address, from.bytes, log);
    return GPUC_CL_ENQUEUE(own, log, EnqueueReadBuffer, from.memory, false, from.offset, from.bytes, host);
}

gpuc_status gpuc_cl_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    if (!gpuc_cl_address_of(own, to) && !gpuc_cl_address_of(own, from))
        return GPUC_CL_ENQUEUE(own, log, EnqueueCopyBuffer, from.memory, to.memory, from.offset, to.offset,
                               to.bytes);
    /* No command copies between a buffer and an address. */
    char *host = GPUC_NEW(char, to.bytes);
    gpuc_status status = gpuc_cl_read(own, from, host, log);
    if (status != GPUC_OK) {
        free(host);
        return status;
    }
    status = gpuc_cl_write(own, to, host, log);
    own->pending.items[own->pending.count - 1].host = host;
    return status;
}

gpuc_status gpuc_cl_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    if (!own->device->api.EnqueueFillBuffer || gpuc_cl_address_of(own, to)) return GPUC_ABSENT;
    return GPUC_CL_ENQUEUE(own, log, EnqueueFillBuffer, to.memory, &pattern, sizeof pattern, to.offset,
                           to.bytes);
}

gpuc_status gpuc_cl_create_image(void *context, const gpuc_image_desc *desc, void **image, gpuc_log *log)
{
    const gpuc_cl_context *owner = (const gpuc_cl_context *)context;
    const gpuc_cl_image_format format = {(uint32_t)desc->channels, (uint32_t)desc->channel_type};
    /* In the order of gpuc_image_shape. */
    static const uint32_t types[] = {GPUC_CL_MEM_OBJECT_IMAGE2D,       GPUC_CL_MEM_OBJECT_IMAGE1D,
                                     GPUC_CL_MEM_OBJECT_IMAGE3D,       GPUC_CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                     GPUC_CL_MEM_OBJECT_IMAGE2D_ARRAY, GPUC_CL_MEM_OBJECT_IMAGE1D_BUFFER};
    const size_t depth = GPUC_MAX(desc->depth, 1),
                 layers = desc->shape == GPUC_SHAPE_1D_ARRAY ? desc->height : depth;
    const gpuc_cl_image_desc native = {
        types[desc->shape], desc->width, desc->height, depth, layers, 0, 0, 0, 0, desc->memory};
    if (desc->shape != GPUC_SHAPE_2D && !owner->device->api.CreateImage) {
        log->print(log, "an image of this shape needs OpenCL 1.2\n");
        return GPUC_ABSENT;
    }
    const gpuc_status status =
        desc->shape == GPUC_SHAPE_2D
            ? GPUC_CL_CREATE(owner->device, log, *image, CreateImage2D, owner->native, GPUC_CL_MEM_READ_WRITE,
                             &format, desc->width, desc->height, 0, NULL)
            : GPUC_CL_CREATE(owner->device, log, *image, CreateImage, owner->native, GPUC_CL_MEM_READ_WRITE,
                             &format, &native, NULL);
    return owner->device->error == GPUC_CL_IMAGE_FORMAT_NOT_SUPPORTED ? GPUC_ABSENT : status;
}

gpuc_status gpuc_cl_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                   gpuc_log *log)
{
    const gpuc_cl_context *owner = (const gpuc_cl_context *)context;
    return GPUC_CL_CREATE(owner->device, log, *sampler, CreateSampler, owner->native, desc->normalized,
                          (uint32_t)desc->addressing, (uint32_t)desc->filtering);
}

gpuc_status gpuc_cl_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                               gpuc_direction direction, gpuc_region region, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const size_t origin[3] = {0, 0, 0}, extent[3] = {desc->width, desc->height, GPUC_MAX(desc->depth, 1)};
    if (direction == GPUC_FROM_REGION)
        return GPUC_CL_ENQUEUE(own, log, EnqueueCopyBufferToImage, region.memory, image, region.offset,
                               origin, extent);
    return GPUC_CL_ENQUEUE(own, log, EnqueueCopyImageToBuffer, image, region.memory, origin, extent,
                           region.offset);
}
