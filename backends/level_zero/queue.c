/* Level Zero queues, and the memory and images that they move. */
#include "backends/level_zero/driver.h"

/* A plain command list may overlap its commands. An in-order or a synchronous one keeps their order with no
 * barriers, so the user's own commands on the native handle keep theirs too. */
static gpuc_status gpuc_ze_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_ze_queue made = {(gpuc_ze_context *)context, NULL, NULL};
    const gpuc_ze_device *device = made.context->device;
    const bool synchronous = device->quirks & GPUC_ZE_SYNCHRONOUS;
    gpuc_ze_command_queue_desc desc = GPUC_ZEROED;
    desc.stype = GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
    desc.ordinal = device->queue_group;
    desc.flags = synchronous ? 0 : GPUC_ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
    desc.mode =
        synchronous ? GPUC_ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS : GPUC_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
    if (GPUC_ZE_MUST(log, zeCommandListCreateImmediate, made.context->handle, device->handle, &desc,
                     &made.list))
        return GPUC_BROKEN;
    *queue = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

static gpuc_status gpuc_ze_finish(void *queue, gpuc_log *log)
{
    const gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    if (self->context->device->quirks & GPUC_ZE_SYNCHRONOUS)
        return GPUC_ZE_MUST(log, zeContextGetStatus, self->context->handle);
    return GPUC_ZE_MUST(log, zeCommandListHostSynchronize, self->list, UINT64_MAX);
}

static gpuc_status gpuc_ze_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                    gpuc_log *log)
{
    const size_t alignment = 128; /* that of long16 */
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    const gpuc_ze_device_mem_alloc_desc device = {GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, NULL, 0, 0};
    const gpuc_ze_host_mem_alloc_desc host = {GPUC_ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, NULL, 0};
    if (kind == GPUC_MEMORY_STAGING)
        return GPUC_ZE_ASK(log, zeMemAllocHost, self->handle, &host, bytes, alignment, memory);
    if (kind == GPUC_MEMORY_SHARED)
        return GPUC_ZE_ASK(log, zeMemAllocShared, self->handle, &device, &host, bytes, alignment,
                           self->device->handle, memory);
    return GPUC_ZE_ASK(log, zeMemAllocDevice, self->handle, &device, bytes, alignment, self->device->handle,
                       memory);
}

static gpuc_status gpuc_ze_start_clock(void *queue, bool native GPUC_IMPL_MAYBE_UNUSED, gpuc_log *log)
{
    gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    void *stamps = NULL;
    if (gpuc_ze_allocate(self->context, GPUC_MEMORY_STAGING, 2 * sizeof *self->stamps, &stamps, log))
        return GPUC_BROKEN;
    self->stamps = (uint64_t *)stamps;
    return GPUC_ZE_MUST(log, zeCommandListAppendWriteGlobalTimestamp, self->list, self->stamps,
                        GPUC_ZE_NO_EVENTS);
}

/* For the properties that gpucheck asks for, the resolution is in nanoseconds. The counter wraps. */
static gpuc_status gpuc_ze_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log)
{
    const gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    const gpuc_ze_device_properties *device = &self->context->device->properties;
    if (GPUC_ZE_MUST(log, zeCommandListAppendWriteGlobalTimestamp, self->list, self->stamps + 1,
                     GPUC_ZE_NO_EVENTS) ||
        gpuc_ze_finish(queue, log))
        return GPUC_BROKEN;
    uint64_t ticks = self->stamps[1] - self->stamps[0];
    if (device->timestampValidBits < 64) ticks %= UINT64_C(1) << device->timestampValidBits;
    *nanoseconds = (int64_t)(ticks * device->timerResolution);
    return GPUC_ZE_MUST(log, zeMemFree, self->context->handle, self->stamps);
}

static void *gpuc_ze_address(gpuc_region region)
{
    return (char *)region.memory + region.offset;
}

static gpuc_status gpuc_ze_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    return GPUC_ZE_MUST(log, zeCommandListAppendMemoryCopy, ((gpuc_ze_queue *)queue)->list,
                        gpuc_ze_address(to), host, to.bytes, GPUC_ZE_NO_EVENTS);
}

static gpuc_status gpuc_ze_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    return gpuc_ze_write(queue, to, gpuc_ze_address(from), log);
}

static gpuc_status gpuc_ze_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    const gpuc_region to = {host, 0, from.bytes};
    return gpuc_ze_copy(queue, to, from, log);
}

static gpuc_status gpuc_ze_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    const gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    if (!self->context->device->has_fills) return GPUC_ABSENT;
    return GPUC_ZE_MUST(log, zeCommandListAppendMemoryFill, self->list, gpuc_ze_address(to), &pattern,
                        sizeof pattern, to.bytes, GPUC_ZE_NO_EVENTS);
}

/* False for a format that the specification's layouts and swizzles do not clearly describe. */
static bool gpuc_ze_find_format(const gpuc_image_desc *desc, gpuc_ze_image_format *format)
{
    static const struct {
        gpuc_channel_type channel_type;
        uint32_t type, width; /* 0, 1 and 2 stand for 8, 16 and 32 bits */
    } types[] = {{GPUC_SNORM_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM, 0},
                 {GPUC_SNORM_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM, 1},
                 {GPUC_UNORM_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM, 0},
                 {GPUC_UNORM_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM, 1},
                 {GPUC_SIGNED_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 0},
                 {GPUC_SIGNED_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 1},
                 {GPUC_SIGNED_INT32, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 2},
                 {GPUC_UNSIGNED_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 0},
                 {GPUC_UNSIGNED_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 1},
                 {GPUC_UNSIGNED_INT32, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 2},
                 {GPUC_HALF_FLOAT, GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT, 1},
                 {GPUC_FLOAT, GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT, 2}};
    static const uint32_t layouts[3][3] = {
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_8, GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8, GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8},
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_16, GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16,
         GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16},
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_32, GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32,
         GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32}};
    const bool reversed = desc->channels == GPUC_CHANNELS_BGRA;
    const bool four = reversed || desc->channels == GPUC_CHANNELS_RGBA;
    const bool two = desc->channels == GPUC_CHANNELS_RG;
    if (!four && !two && desc->channels != GPUC_CHANNELS_R) return false;
    format->x = reversed ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R;
    format->y = four || two ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_G : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0;
    format->z = reversed ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R
                : four   ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B
                         : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0;
    format->w = four ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_A : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_1;
    for (size_t i = 0; i < GPUC_COUNT_OF(types); i++) {
        if (types[i].channel_type != desc->channel_type) continue;
        format->type = types[i].type;
        format->layout = layouts[types[i].width][four ? 2 : two];
        return true;
    }
    return false;
}

static gpuc_status gpuc_ze_create_image(void *context, const gpuc_image_desc *desc, void **image,
                                        gpuc_log *log)
{
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    gpuc_ze_image_desc native = GPUC_ZEROED;
    if (!gpuc_ze_find_format(desc, &native.format)) {
        log->print(log, "Level Zero images are R, RG, RGBA or BGRA, with channels of 8, 16 or 32 bits\n");
        return GPUC_ABSENT;
    }
    if (desc->shape == GPUC_SHAPE_BUFFER) {
        log->print(log, "Level Zero has no image that lies in a buffer\n");
        return GPUC_ABSENT;
    }
    const gpuc_ze_device_image_properties *most = &self->device->images;
    /* In the order of gpuc_image_shape. */
    const struct {
        uint32_t type, sides[3];
    } shapes[] = {{GPUC_ZE_IMAGE_TYPE_2D, {most->maxImageDims2D, most->maxImageDims2D, 1}},
                  {GPUC_ZE_IMAGE_TYPE_1D, {most->maxImageDims1D, 1, 1}},
                  {GPUC_ZE_IMAGE_TYPE_3D, {most->maxImageDims3D, most->maxImageDims3D, most->maxImageDims3D}},
                  {GPUC_ZE_IMAGE_TYPE_1DARRAY, {most->maxImageDims1D, most->maxImageArraySlices, 1}},
                  {GPUC_ZE_IMAGE_TYPE_2DARRAY,
                   {most->maxImageDims2D, most->maxImageDims2D, most->maxImageArraySlices}}};
    const size_t sides[3] = {desc->width, desc->height, GPUC_MAX(desc->depth, 1)};
    for (size_t i = 0; i < 3; i++) {
        const uint32_t limit = shapes[desc->shape].sides[i];
        if (sides[i] <= limit) continue;
        log->print(log, "such an image has at most %u pixels a side on this device\n", (unsigned)limit);
        return limit ? GPUC_REJECTED : GPUC_ABSENT;
    }
    native.stype = GPUC_ZE_STRUCTURE_TYPE_IMAGE_DESC;
    native.flags = GPUC_ZE_IMAGE_FLAG_KERNEL_WRITE;
    native.type = shapes[desc->shape].type;
    native.width = desc->width;
    native.height = desc->shape == GPUC_SHAPE_1D_ARRAY ? 1 : (uint32_t)sides[1];
    native.depth = desc->shape == GPUC_SHAPE_3D ? (uint32_t)sides[2] : 1;
    if (desc->shape == GPUC_SHAPE_1D_ARRAY) native.arraylevels = (uint32_t)sides[1];
    if (desc->shape == GPUC_SHAPE_2D_ARRAY) native.arraylevels = (uint32_t)sides[2];
    const gpuc_ze_result result =
        GPUC_ZE_TRAILED(zeImageCreate, self->handle, self->device->handle, &native, image);
    const gpuc_status status = gpuc_ze_check_request(result, "zeImageCreate", log);
    return result == GPUC_ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT ? GPUC_ABSENT : status;
}

static gpuc_status gpuc_ze_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                          gpuc_log *log)
{
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    /* In the order of gpuc_addressing. The two APIs mean different things by "clamp". */
    static const uint32_t modes[] = {GPUC_ZE_SAMPLER_ADDRESS_MODE_NONE, GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP,
                                     GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                     GPUC_ZE_SAMPLER_ADDRESS_MODE_REPEAT,
                                     GPUC_ZE_SAMPLER_ADDRESS_MODE_MIRROR};
    const size_t mode = (size_t)desc->addressing - GPUC_ADDRESS_NONE;
    gpuc_ze_sampler_desc native = {GPUC_ZE_STRUCTURE_TYPE_SAMPLER_DESC, NULL,
                                   modes[mode < GPUC_COUNT_OF(modes) ? mode : 0], 0, desc->normalized};
    if (desc->filtering == GPUC_FILTER_LINEAR) native.filterMode = GPUC_ZE_SAMPLER_FILTER_MODE_LINEAR;
    return GPUC_ZE_ASK(log, zeSamplerCreate, self->handle, self->device->handle, &native, sampler);
}

static gpuc_status gpuc_ze_copy_image(void *queue, void *image,
                                      const gpuc_image_desc *desc GPUC_IMPL_MAYBE_UNUSED,
                                      gpuc_direction direction, gpuc_region region, gpuc_log *log)
{
    gpuc_ze_command_list_handle list = ((gpuc_ze_queue *)queue)->list;
    void *memory = gpuc_ze_address(region);
    return direction == GPUC_TO_REGION ? GPUC_ZE_MUST(log, zeCommandListAppendImageCopyToMemory, list, memory,
                                                      image, NULL, GPUC_ZE_NO_EVENTS)
                                       : GPUC_ZE_MUST(log, zeCommandListAppendImageCopyFromMemory, list,
                                                      image, memory, NULL, GPUC_ZE_NO_EVENTS);
}

void gpuc_ze_set_queue_slots(gpuc_backend *backend)
{
    backend->create_queue = gpuc_ze_create_queue;
    backend->finish = gpuc_ze_finish;
    backend->allocate = gpuc_ze_allocate;
    backend->start_clock = gpuc_ze_start_clock;
    backend->stop_clock = gpuc_ze_stop_clock;
    backend->write = gpuc_ze_write;
    backend->copy = gpuc_ze_copy;
    backend->read = gpuc_ze_read;
    backend->fill = gpuc_ze_fill;
    backend->create_image = gpuc_ze_create_image;
    backend->create_sampler = gpuc_ze_create_sampler;
    backend->copy_image = gpuc_ze_copy_image;
}
