/* Memory, images and samplers. */
#include "stand_in.h"

static ze_result_t check_size(size_t size)
{
    return size == 0 || size > MAX_ALLOCATION ? ZE_RESULT_ERROR_UNSUPPORTED_SIZE : ZE_RESULT_SUCCESS;
}

static ze_result_t hand_out(ze_context_handle_t context, void *start, size_t size, void **address)
{
    if (!start) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    add_allocation(context, start, size);
    *address = start;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                                   size_t size, size_t alignment, ze_device_handle_t device, void **address)
{
    MAY_FAIL(zeMemAllocDevice);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, DEVICE_MEM_ALLOC_DESC);
    if (check_size(size)) return check_size(size);
    void *start =
        clDeviceMemAllocINTEL(context_of(live(CONTEXT, context)), cpu, NULL, size, (cl_uint)alignment, NULL);
    return hand_out(context, start, size, address);
}

static ze_result_t allocate_shared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                                   const ze_host_mem_alloc_desc_t *host, size_t size, size_t alignment,
                                   ze_device_handle_t device, void **address)
{
    MAY_FAIL(zeMemAllocShared);
    REQUIRE(!is_bare());
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, DEVICE_MEM_ALLOC_DESC);
    REQUIRE_TAG(host, HOST_MEM_ALLOC_DESC);
    if (check_size(size)) return check_size(size);
    void *start =
        clSharedMemAllocINTEL(context_of(live(CONTEXT, context)), cpu, NULL, size, (cl_uint)alignment, NULL);
    return hand_out(context, start, size, address);
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                                 size_t size, size_t alignment, void **address)
{
    MAY_FAIL(zeMemAllocHost);
    REQUIRE_TAG(desc, HOST_MEM_ALLOC_DESC);
    if (check_size(size)) return check_size(size);
    void *start =
        clHostMemAllocINTEL(context_of(live(CONTEXT, context)), NULL, size, (cl_uint)alignment, NULL);
    return hand_out(context, start, size, address);
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    allocation *memory = allocation_at(address);
    REQUIRE(memory && memory->start == address && memory->base.parent == live(CONTEXT, context));
    destroy(&memory->base);
    CL(clMemFreeINTEL(context_of((object *)context), address));
    MAY_FAIL(zeMemFree);
    return ZE_RESULT_SUCCESS;
}

/* Returns the size of a pixel, or 0. */
static size_t translate_format(ze_image_format_t from, cl_image_format *to)
{
    /* By the layouts' numbers, and then by ze_image_format_type_t and half a channel's size. */
    static const size_t channels[] = {1, 1, 1, 2, 4, 2, 4, 2, 4}, bytes[] = {1, 2, 4, 1, 1, 2, 2, 4, 4};
    static const cl_channel_type types[][3] = {{CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
                                               {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
                                               {CL_UNORM_INT8, CL_UNORM_INT16, 0},
                                               {CL_SNORM_INT8, CL_SNORM_INT16, 0},
                                               {0, CL_HALF_FLOAT, CL_FLOAT}};
    static const struct {
        const char *swizzle;
        size_t channels;
        cl_channel_order order;
    } orders[] = {{"R001", 1, CL_R}, {"RG01", 2, CL_RG}, {"RGBA", 4, CL_RGBA}, {"BGRA", 4, CL_BGRA}};
    if (from.layout > ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32) return 0;
    const char *letters = "RGBA01X";
    const char swizzle[] = {letters[from.x], letters[from.y], letters[from.z], letters[from.w], '\0'};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        if (strcmp(orders[i].swizzle, swizzle) != 0 || orders[i].channels != channels[from.layout]) continue;
        *to = (cl_image_format){orders[i].order, types[from.type][bytes[from.layout] / 2]};
        return channels[from.layout] * bytes[from.layout];
    }
    return 0;
}

static ze_result_t create_image(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_image_desc_t *desc, ze_image_handle_t *handle)
{
    MAY_FAIL(zeImageCreate);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, IMAGE_DESC);
    REQUIRE(!is_bare() && desc->type <= ZE_IMAGE_TYPE_3D && desc->miplevels == 0);
    static const cl_mem_object_type types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                               CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                               CL_MEM_OBJECT_IMAGE3D};
    const size_t rows = desc->type == ZE_IMAGE_TYPE_1DARRAY ? desc->arraylevels : desc->height;
    const size_t slices = desc->type == ZE_IMAGE_TYPE_2DARRAY ? desc->arraylevels : desc->depth;
    REQUIRE(rows > 0 && slices > 0);
    REQUIRE(desc->width - 1 < MAX_IMAGE_SIZE && desc->height - 1 < MAX_IMAGE_SIZE);
    cl_image_format format;
    const size_t pixel = translate_format(desc->format, &format);
    const cl_image_desc shape = {.image_type = types[desc->type],
                                 .image_width = desc->width,
                                 .image_height = desc->height,
                                 .image_depth = desc->depth,
                                 .image_array_size = desc->arraylevels};
    const cl_mem_flags access =
        desc->flags & ZE_IMAGE_FLAG_KERNEL_WRITE ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem made =
        pixel ? clCreateImage(context_of(live(CONTEXT, context)), access, &format, &shape, NULL, NULL) : NULL;
    if (!made) return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    image *self = create(IMAGE, context, sizeof *self);
    *self = (image){self->base, made, {desc->width, rows, slices}, desc->width * rows * slices * pixel};
    *handle = (void *)self;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_image(ze_image_handle_t handle)
{
    image *self = live(IMAGE, handle);
    CL(clReleaseMemObject(self->image));
    destroy(&self->base);
    MAY_FAIL(zeImageDestroy);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_sampler(ze_context_handle_t context, ze_device_handle_t device,
                                  const ze_sampler_desc_t *desc, ze_sampler_handle_t *handle)
{
    static const cl_addressing_mode modes[] = {[ZE_SAMPLER_ADDRESS_MODE_NONE] = CL_ADDRESS_NONE,
                                               [ZE_SAMPLER_ADDRESS_MODE_REPEAT] = CL_ADDRESS_REPEAT,
                                               [ZE_SAMPLER_ADDRESS_MODE_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = CL_ADDRESS_CLAMP,
                                               [ZE_SAMPLER_ADDRESS_MODE_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT};
    MAY_FAIL(zeSamplerCreate);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(desc, SAMPLER_DESC);
    const cl_sampler_properties properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS,
        desc->isNormalized,
        CL_SAMPLER_ADDRESSING_MODE,
        modes[desc->addressMode],
        CL_SAMPLER_FILTER_MODE,
        desc->filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
        0};
    cl_sampler made = clCreateSamplerWithProperties(context_of(live(CONTEXT, context)), properties, NULL);
    if (!made) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    sampler *self = create(SAMPLER, context, sizeof *self);
    self->sampler = made;
    *handle = (void *)self;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_sampler(ze_sampler_handle_t handle)
{
    sampler *self = live(SAMPLER, handle);
    CL(clReleaseSampler(self->sampler));
    destroy(&self->base);
    MAY_FAIL(zeSamplerDestroy);
    return ZE_RESULT_SUCCESS;
}

TABLE(Mem, mem)
{
    table->pfnAllocDevice = allocate_device;
    table->pfnAllocShared = allocate_shared;
    table->pfnAllocHost = allocate_host;
    table->pfnFree = free_memory;
    return ZE_RESULT_SUCCESS;
}

TABLE(Image, image)
{
    table->pfnCreate = create_image;
    table->pfnDestroy = destroy_image;
    return ZE_RESULT_SUCCESS;
}

TABLE(Sampler, sampler)
{
    table->pfnCreate = create_sampler;
    table->pfnDestroy = destroy_sampler;
    return ZE_RESULT_SUCCESS;
}
