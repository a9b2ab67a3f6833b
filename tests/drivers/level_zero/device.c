/* The driver, its one device, and contexts. */
#include "stand_in.h"

cl_device_id cpu;
static int the_driver;

bool is_bare(void)
{
    return getenv("STAND_IN_BARE") != NULL;
}

static uint32_t device_id(void)
{
    const char *id = getenv("STAND_IN_DEVICE_ID");
    return id ? (uint32_t)strtoul(id, NULL, 16) : 0;
}

/* libocloc writes 1.4 whatever the device claims. */
uint32_t spirv_version(void)
{
    return device_id() ? ZE_MAKE_VERSION(1, 4) : ZE_MAKE_VERSION(1, 2);
}

/* How many items of a list to write: none if the caller only asks for their number. */
static uint32_t room_for(uint32_t *count, const void *items, uint32_t total)
{
    const bool asks = *count == 0;
    REQUIRE(*count <= total); /* More is allowed, but crashes Intel's driver (22.43). */
    if (asks) *count = total;
    return asks || !items ? 0 : *count;
}

static ze_result_t init(ze_init_flags_t flags)
{
    MAY_FAIL(zeInit);
    (void)flags;
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    MAY_FAIL(zeDriverGet);
    if (room_for(count, drivers, 1)) *drivers = (void *)&the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_api_version(ze_driver_handle_t driver, ze_api_version_t *version)
{
    MAY_FAIL(zeDriverGetApiVersion);
    REQUIRE((void *)driver == &the_driver);
    *version = is_bare() ? ZE_API_VERSION_1_0 : ZE_MAKE_VERSION(1, 7);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    MAY_FAIL(zeDriverGetProperties);
    REQUIRE((void *)driver == &the_driver);
    REQUIRE_TAG(properties, DRIVER_PROPERTIES);
    properties->driverVersion = 0x01020003;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *extensions)
{
    MAY_FAIL(zeDriverGetExtensionProperties);
    REQUIRE((void *)driver == &the_driver);
    if (room_for(count, extensions, is_bare() ? 0 : 1))
        *extensions = (ze_driver_extension_properties_t){ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extension_function(ze_driver_handle_t driver, const char *name, void **function)
{
    REQUIRE((void *)driver == &the_driver && name && function);
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices)
{
    MAY_FAIL(zeDeviceGet);
    REQUIRE((void *)driver == &the_driver);
    if (room_for(count, devices, 1)) *devices = (void *)&cpu;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetProperties);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(properties, DEVICE_PROPERTIES);
    *properties = (ze_device_properties_t){.stype = properties->stype,
                                           .type = ZE_DEVICE_TYPE_CPU,
                                           .vendorId = 0x8086,
                                           .deviceId = device_id(),
                                           .maxMemAllocSize = MAX_ALLOCATION,
                                           .numSubslicesPerSlice = 1,
                                           .numSlices = 1,
                                           .timerResolution = TICK_NANOSECONDS,
                                           .timestampValidBits = TICK_BITS,
                                           .name = "Level Zero stand-in"};
    CL(clGetDeviceInfo(cpu, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &properties->numEUsPerSubslice,
                       NULL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute_properties(ze_device_handle_t device,
                                          ze_device_compute_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetComputeProperties);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(properties, DEVICE_COMPUTE_PROPERTIES);
    properties->maxTotalGroupSize = MAX_GROUP_ITEMS;
    properties->maxGroupSizeX = properties->maxGroupSizeY = properties->maxGroupSizeZ = MAX_GROUP_ITEMS;
    properties->maxGroupCountX = properties->maxGroupCountY = properties->maxGroupCountZ = UINT32_MAX;
    properties->maxSharedLocalMemory = MAX_LOCAL_BYTES;
    properties->numSubGroupSizes = is_bare() ? 0 : 3;
    for (uint32_t i = 0; i < properties->numSubGroupSizes; i++)
        properties->subGroupSizes[i] = 4U << i;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module_properties(ze_device_handle_t device, ze_device_module_properties_t *properties)
{
    MAY_FAIL(zeDeviceGetModuleProperties);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(properties, DEVICE_MODULE_PROPERTIES);
    properties->spirvVersionSupported = spirv_version();
    properties->flags = is_bare() ? 0
                                  : ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
                                        ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    properties->fp32flags = ZE_DEVICE_FP_FLAG_INF_NAN | (is_bare() ? 0 : ZE_DEVICE_FP_FLAG_DENORM);
    return ZE_RESULT_SUCCESS;
}

/* The group that only copies comes first, to catch a caller that takes group 0 on trust. */
static ze_result_t get_queue_groups(ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *groups)
{
    MAY_FAIL(zeDeviceGetCommandQueueGroupProperties);
    REQUIRE_DEVICE(device);
    for (uint32_t i = 0, written = room_for(count, groups, 2); i < written; i++) {
        REQUIRE_TAG(&groups[i], COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        if (i == COMPUTE_GROUP) groups[i].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        groups[i].maxMemoryFillPatternSize = is_bare() ? 1 : 128;
        groups[i].numQueues = 1;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memories(ze_device_handle_t device, uint32_t *count,
                                ze_device_memory_properties_t *memories)
{
    MAY_FAIL(zeDeviceGetMemoryProperties);
    REQUIRE_DEVICE(device);
    if (!room_for(count, memories, 1)) return ZE_RESULT_SUCCESS;
    REQUIRE_TAG(memories, DEVICE_MEMORY_PROPERTIES);
    CL(clGetDeviceInfo(cpu, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &memories->totalSize, NULL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_access(ze_device_handle_t device, ze_device_memory_access_properties_t *access)
{
    MAY_FAIL(zeDeviceGetMemoryAccessProperties);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(access, DEVICE_MEMORY_ACCESS_PROPERTIES);
    access->hostAllocCapabilities = access->deviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    access->sharedSingleDeviceAllocCapabilities = is_bare() ? 0 : ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_image_properties(ze_device_handle_t device, ze_device_image_properties_t *images)
{
    MAY_FAIL(zeDeviceGetImageProperties);
    REQUIRE_DEVICE(device);
    REQUIRE_TAG(images, DEVICE_IMAGE_PROPERTIES);
    images->maxImageDims1D = images->maxImageDims2D = is_bare() ? 0 : MAX_IMAGE_SIZE;
    images->maxImageDims3D = images->maxImageArraySlices = is_bare() ? 0 : 256;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *handle)
{
    MAY_FAIL(zeContextCreate);
    REQUIRE((void *)driver == &the_driver);
    REQUIRE_TAG(desc, CONTEXT_DESC);
    device_context *context = create(CONTEXT, NULL, sizeof *context);
    context->context = clCreateContext(NULL, 1, &cpu, NULL, NULL, NULL);
    REQUIRE(context->context);
    *handle = (void *)context;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_context_status(ze_context_handle_t handle)
{
    MAY_FAIL(zeContextGetStatus);
    live(CONTEXT, handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_context(ze_context_handle_t handle)
{
    device_context *context = live(CONTEXT, handle);
    CL(clReleaseContext(context->context));
    destroy(&context->base);
    MAY_FAIL(zeContextDestroy);
    return ZE_RESULT_SUCCESS;
}

TABLE(Global, global)
{
    table->pfnInit = init;
    return ZE_RESULT_SUCCESS;
}

TABLE(Driver, driver)
{
    table->pfnGet = get_drivers;
    table->pfnGetApiVersion = get_api_version;
    table->pfnGetProperties = get_driver_properties;
    table->pfnGetExtensionProperties = get_extensions;
    table->pfnGetExtensionFunctionAddress = get_extension_function;
    return ZE_RESULT_SUCCESS;
}

TABLE(Device, device)
{
    table->pfnGet = get_devices;
    table->pfnGetProperties = get_properties;
    table->pfnGetComputeProperties = get_compute_properties;
    table->pfnGetModuleProperties = get_module_properties;
    table->pfnGetCommandQueueGroupProperties = get_queue_groups;
    table->pfnGetMemoryProperties = get_memories;
    table->pfnGetMemoryAccessProperties = get_memory_access;
    table->pfnGetImageProperties = get_image_properties;
    return ZE_RESULT_SUCCESS;
}

TABLE(Context, context)
{
    table->pfnCreate = create_context;
    table->pfnGetStatus = get_context_status;
    table->pfnDestroy = destroy_context;
    return ZE_RESULT_SUCCESS;
}
