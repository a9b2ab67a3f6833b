#include "backends/level_zero/driver.h"
#include "backends/library.h"
#include "src/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef GPUC_LIST(gpuc_ze_device) gpuc_ze_devices;

/* The most drivers that are listed, and the most devices of each. */
#define GPUC_ZE_MOST_LISTED 256U

gpuc_ze_loader *gpuc_ze(void)
{
    static gpuc_ze_loader loader;
    return &loader;
}

static const char *gpuc_ze_error_name(void *context GPUC_IMPL_MAYBE_UNUSED, int64_t code)
{
#define GPUC_ZE_AS_CASE(name, value) \
    case value: return "ZE_RESULT_ERROR_" #name;
    switch (code) {
        GPUC_ZE_ERRORS(GPUC_ZE_AS_CASE)
    case 0: return "ZE_RESULT_SUCCESS";
    case GPUC_ZE_RESULT_NOT_READY: return "ZE_RESULT_NOT_READY";
    default: return NULL;
    }
}

gpuc_status gpuc_ze_check(gpuc_ze_result result, const char *call, gpuc_log *log)
{
    if (result == 0) return GPUC_OK;
    const char *name = gpuc_ze_error_name(NULL, result);
    log->print(log, "%s: %s (0x%x)\n", call, name ? name : "an unknown error", (unsigned)result);
    return GPUC_BROKEN;
}

gpuc_status gpuc_ze_check_request(gpuc_ze_result result, const char *call, gpuc_log *log)
{
    const gpuc_status status = gpuc_ze_check(result, call, log);
    const bool too_large = result == GPUC_ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
                           result == GPUC_ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    const bool invalid =
        result >= GPUC_ZE_RESULT_ERROR_INVALID_ARGUMENT && result <= GPUC_ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    return too_large || invalid ? GPUC_REJECTED : status;
}

/* The user's library is either a loader, or a driver to put under the usual loader. */
static gpuc_status gpuc_ze_find_loader(const char *own, gpuc_log *log)
{
    void **library = &gpuc_ze()->library;
    if (own) {
        if (gpuc_load_library(own, library, log)) return GPUC_BROKEN;
        if (gpuc_os_symbol(*library, "zelLoaderGetVersions")) return GPUC_OK;
        if (!gpuc_os_symbol(*library, "zeGetGlobalProcAddrTable") || strchr(own, ',')) {
            log->print(log, "%s is not a Level Zero loader, or a driver with no comma in its path\n", own);
            return GPUC_BROKEN;
        }
        gpuc_os_set_variable("ZE_ENABLE_ALT_DRIVERS", own);
    }
    const gpuc_status status =
        gpuc_load_library(GPUC_OS_PICK("libze_loader.so.1", "ze_loader.dll"), library, log);
    if (status == GPUC_ABSENT) log->print(log, "install the Level Zero loader and a driver\n");
    return status;
}

/* Reports a driver that is installed and does not load, which the loader would pass over in silence. */
static gpuc_status gpuc_ze_check_drivers(gpuc_log *log)
{
    const char *list = gpuc_os_variable("ZE_ENABLE_ALT_DRIVERS");
    if (!list) list = GPUC_OS_PICK("libze_intel_gpu.so.1,libze_intel_gpu_legacy1.so.1", "");
    bool broken = false;
    for (; !broken && *(list += strspn(list, ",")); list += strcspn(list, ",")) {
        char *name = gpuc_copy_bytes(list, strcspn(list, ","));
        gpuc_text_log why = gpuc_new_text_log();
        void *library;
        broken = gpuc_load_library(name, &library, &why.log) == GPUC_BROKEN;
        if (broken) log->print(log, "%s", why.text.data);
        gpuc_text_free(&why.text);
        free(name);
    }
    return broken ? GPUC_BROKEN : GPUC_OK;
}

static gpuc_status gpuc_ze_load_calls(gpuc_log *log)
{
#define GPUC_ZE_AS_ROW(name, required, parameters) {#name, required, offsetof(gpuc_ze_loader, name)},
    static const struct {
        const char *name;
        bool required;
        size_t offset;
    } calls[] = {GPUC_ZE_CALLS(GPUC_ZE_AS_ROW)};
    for (size_t i = 0; i < GPUC_COUNT_OF(calls); i++) {
        const gpuc_function function = gpuc_os_symbol(gpuc_ze()->library, calls[i].name);
        memcpy((char *)gpuc_ze() + calls[i].offset, &function, sizeof function);
        if (function || !calls[i].required) continue;
        log->print(log, "the Level Zero loader lacks %s\n", calls[i].name);
        return GPUC_BROKEN;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_add_devices(gpuc_ze_driver_handle driver, gpuc_ze_devices *devices, gpuc_log *log)
{
    gpuc_ze_device_handle handles[GPUC_ZE_MOST_LISTED];
    uint32_t count = 0;
    /* Intel's driver (22.43) crashes if asked for more devices than it has. */
    if (GPUC_ZE_MUST(log, zeDeviceGet, driver, &count, NULL)) return GPUC_BROKEN;
    count = GPUC_MIN(count, GPUC_ZE_MOST_LISTED);
    if (GPUC_ZE_MUST(log, zeDeviceGet, driver, &count, handles)) return GPUC_BROKEN;
    for (uint32_t i = 0; i < count; i++) {
        gpuc_ze_device device = GPUC_ZEROED;
        device.driver = driver;
        device.handle = handles[i];
        device.properties.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
        if (GPUC_ZE_MUST(log, zeDeviceGetProperties, device.handle, &device.properties)) return GPUC_BROKEN;
        /* A neural processor runs graphs, not kernels. */
        if (device.properties.type != GPUC_ZE_DEVICE_TYPE_VPU) *GPUC_PUSH(gpuc_ze_device, *devices) = device;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_find_devices(gpuc_ze_devices *devices, gpuc_log *log)
{
    gpuc_ze_driver_handle drivers[GPUC_ZE_MOST_LISTED];
    uint32_t count = 0;
    const gpuc_ze_result result = gpuc_ze()->zeInit(0);
    if (result != GPUC_ZE_RESULT_ERROR_UNINITIALIZED) {
        if (gpuc_ze_check(result, "zeInit", log) || GPUC_ZE_MUST(log, zeDriverGet, &count, NULL))
            return GPUC_BROKEN;
        count = GPUC_MIN(count, GPUC_ZE_MOST_LISTED);
        if (GPUC_ZE_MUST(log, zeDriverGet, &count, drivers)) return GPUC_BROKEN;
        for (uint32_t i = 0; i < count; i++)
            if (gpuc_ze_add_devices(drivers[i], devices, log)) return GPUC_BROKEN;
    }
    if (devices->count) return GPUC_OK;
    if (gpuc_ze_check_drivers(log)) return GPUC_BROKEN;
    log->print(log, "the Level Zero loader found no driver with a device\n");
    return GPUC_ABSENT;
}

static gpuc_status gpuc_ze_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                gpuc_log *log)
{
    if (desc->validate) {
        /* Not ZE_ENABLE_HANDLE_LIFETIME: with it, loader 1.33 refuses every launch on an immediate list. */
        gpuc_os_set_variable("ZE_ENABLE_VALIDATION_LAYER", "1");
        gpuc_os_set_variable("ZE_ENABLE_PARAMETER_VALIDATION", "1");
    }
    gpuc_ze_devices devices = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_find_loader(desc->library, log);
    if (!status) status = gpuc_ze_load_calls(log);
    if (!status) status = gpuc_ze_find_devices(&devices, log);
    if (status) {
        free(devices.items);
        return status;
    }
    *driver = devices.items;
    *device_count = (uint32_t)devices.count;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_query_driver(gpuc_ze_device *device, gpuc_log *log)
{
    gpuc_ze_driver_properties properties = GPUC_ZEROED;
    properties.stype = GPUC_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES;
    uint32_t count = 0;
    if (GPUC_ZE_MUST(log, zeDriverGetProperties, device->driver, &properties) ||
        GPUC_ZE_MUST(log, zeDriverGetApiVersion, device->driver, &device->api_version) ||
        GPUC_ZE_MUST(log, zeDriverGetExtensionProperties, device->driver, &count, NULL))
        return GPUC_BROKEN;
    /* The number is opaque, but this is how Intel packs it. */
    const unsigned version = properties.driverVersion, api = device->api_version;
    snprintf(device->driver_version, sizeof device->driver_version, "%u.%u.%u", version >> 24,
             version >> 16 & 0xff, version & 0xffff);
    snprintf(device->api_name, sizeof device->api_name, "Level Zero %u.%u", api >> 16, api & 0xffff);

    gpuc_ze_driver_extension_properties *extensions = GPUC_NEW(gpuc_ze_driver_extension_properties, count);
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDriverGetExtensionProperties, device->driver, &count, extensions);
    for (uint32_t i = 0; !status && i < count; i++)
        if (strcmp(extensions[i].name, GPUC_ZE_GLOBAL_OFFSET_EXP_NAME) == 0)
            device->has_offsets = gpuc_ze()->zeKernelSetGlobalOffsetExp != NULL;
    free(extensions);
    return status;
}

static gpuc_status gpuc_ze_query_memory(gpuc_ze_device *device, gpuc_log *log)
{
    uint32_t count = 0;
    if (GPUC_ZE_MUST(log, zeDeviceGetMemoryProperties, device->handle, &count, NULL)) return GPUC_BROKEN;
    gpuc_ze_device_memory_properties *memories = GPUC_NEW(gpuc_ze_device_memory_properties, count);
    for (uint32_t i = 0; i < count; i++)
        memories[i].stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDeviceGetMemoryProperties, device->handle, &count, memories);
    device->memory_bytes = 0;
    for (uint32_t i = 0; !status && i < count; i++)
        device->memory_bytes += memories[i].totalSize;
    free(memories);
    return status;
}

static gpuc_status gpuc_ze_query_queues(gpuc_ze_device *device, gpuc_log *log)
{
    uint32_t count = 0, at = 0;
    if (GPUC_ZE_MUST(log, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, NULL))
        return GPUC_BROKEN;
    gpuc_ze_command_queue_group_properties *groups = GPUC_NEW(gpuc_ze_command_queue_group_properties, count);
    for (uint32_t i = 0; i < count; i++)
        groups[i].stype = GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups);
    while (at < count && !(groups[at].flags & GPUC_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
        at++;
    device->queue_group = at;
    device->has_fills = at < count && groups[at].maxMemoryFillPatternSize >= sizeof(uint32_t);
    free(groups);
    if (status || at < count) return status;
    log->print(log, "%s has no queue that runs kernels\n", device->properties.name);
    return GPUC_BROKEN;
}

static gpuc_status gpuc_ze_query_capabilities(gpuc_ze_device *device, gpuc_log *log)
{
    gpuc_ze_device_module_properties module = GPUC_ZEROED;
    gpuc_ze_device_memory_access_properties access = GPUC_ZEROED;
    gpuc_ze_device_image_properties images = GPUC_ZEROED;
    module.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES;
    access.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES;
    images.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES;
    device->compute.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES;
    if (GPUC_ZE_MUST(log, zeDeviceGetComputeProperties, device->handle, &device->compute) ||
        GPUC_ZE_MUST(log, zeDeviceGetModuleProperties, device->handle, &module) ||
        GPUC_ZE_MUST(log, zeDeviceGetMemoryAccessProperties, device->handle, &access) ||
        GPUC_ZE_MUST(log, zeDeviceGetImageProperties, device->handle, &images))
        return GPUC_BROKEN;
    device->spirv_version = module.spirvVersionSupported;
    device->images = images;

    uint32_t found = GPUC_INT64 | GPUC_DEVICE_GLOBALS | GPUC_LINEAR_IDS | GPUC_CACHE_PREFERENCE;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_FP16) found |= GPUC_FP16;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_FP64) found |= GPUC_FP64;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) found |= GPUC_INT64_ATOMICS;
    if (module.fp32flags & GPUC_ZE_DEVICE_FP_FLAG_DENORM) found |= GPUC_DENORMALS;
    if (images.maxImageDims2D) found |= GPUC_IMAGES;
    if (device->compute.numSubGroupSizes) found |= GPUC_SUB_GROUPS;
    if (access.sharedSingleDeviceAllocCapabilities & GPUC_ZE_MEMORY_ACCESS_CAP_FLAG_RW)
        found |= GPUC_SHARED_MEMORY;
    device->capabilities = found;
    return GPUC_OK;
}

/* Intel's quirks were seen in its driver 22.43. In-order lists came with Level Zero 1.7. */
static void gpuc_ze_find_quirks(gpuc_ze_device *device)
{
    static const struct {
        uint32_t vendor_id; /* 0 for every vendor */
        const char *vendor;
        uint32_t api_before; /* the first API version that does not have them */
        uint32_t quirks;
    } rows[] = {{0x8086, "Intel", UINT32_MAX,
                 GPUC_ZE_HAS_OCLOC | GPUC_ZE_TAKES_SALT | GPUC_ZE_TAKES_CL_OPTIONS | GPUC_ZE_HIDES_VARIABLES},
                {0, NULL, 1 << 16 | 7, GPUC_ZE_SYNCHRONOUS}};
    snprintf(device->vendor, sizeof device->vendor, "0x%04x", (unsigned)device->properties.vendorId);
    for (size_t i = 0; i < GPUC_COUNT_OF(rows); i++) {
        if (rows[i].vendor_id && rows[i].vendor_id != device->properties.vendorId) continue;
        if (rows[i].vendor) snprintf(device->vendor, sizeof device->vendor, "%s", rows[i].vendor);
        if (device->api_version < rows[i].api_before) device->quirks |= rows[i].quirks;
    }
    if (!gpuc_ze()->zeCommandListHostSynchronize) device->quirks |= GPUC_ZE_SYNCHRONOUS;
}

static gpuc_status gpuc_ze_query(gpuc_ze_device *device, gpuc_log *log)
{
    if (device->capabilities) return GPUC_OK;
    if (gpuc_ze_query_driver(device, log) || gpuc_ze_query_memory(device, log) ||
        gpuc_ze_query_queues(device, log))
        return GPUC_BROKEN;
    gpuc_ze_find_quirks(device);
    return gpuc_ze_query_capabilities(device, log);
}

static gpuc_status gpuc_ze_describe(void *driver, uint32_t index, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_ze_device *device = (gpuc_ze_device *)driver + index;
    if (gpuc_ze_query(device, log)) return GPUC_BROKEN;
    const gpuc_ze_device_properties *properties = &device->properties;
    info->name = properties->name;
    info->vendor = device->vendor;
    info->platform = "Level Zero";
    info->driver_version = device->driver_version;
    info->api_version = device->api_name;
    if (properties->type == GPUC_ZE_DEVICE_TYPE_GPU) info->kind = GPUC_DEVICE_GPU;
    if (properties->type == GPUC_ZE_DEVICE_TYPE_CPU) info->kind = GPUC_DEVICE_CPU;
    info->compute_units =
        properties->numSlices * properties->numSubslicesPerSlice * properties->numEUsPerSubslice;
    info->memory_bytes = device->memory_bytes;
    info->max_buffer_bytes = properties->maxMemAllocSize;
    info->local_memory_bytes = device->compute.maxSharedLocalMemory;
    info->max_group_items = device->compute.maxTotalGroupSize;
    info->max_group_size[0] = device->compute.maxGroupSizeX;
    info->max_group_size[1] = device->compute.maxGroupSizeY;
    info->max_group_size[2] = device->compute.maxGroupSizeZ;
    info->view_alignment = 1;
    info->capabilities = device->capabilities;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_create_context(void *driver, uint32_t index, bool primary GPUC_IMPL_MAYBE_UNUSED,
                                          void **context, gpuc_log *log)
{
    const gpuc_ze_context_desc desc = {GPUC_ZE_STRUCTURE_TYPE_CONTEXT_DESC, NULL, 0};
    gpuc_ze_context made = {(gpuc_ze_device *)driver + index, NULL};
    if (gpuc_ze_query(made.device, log) ||
        GPUC_ZE_MUST(log, zeContextCreate, made.device->driver, &desc, &made.handle))
        return GPUC_BROKEN;
    *context = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

static gpuc_function gpuc_ze_symbol(void *context, const char *name)
{
    gpuc_function function = gpuc_os_symbol(gpuc_ze()->library, name);
    gpuc_ze_driver_handle driver = ((gpuc_ze_context *)context)->device->driver;
    void *address = NULL;
    if (!function && gpuc_ze()->zeDriverGetExtensionFunctionAddress(driver, name, &address) == 0)
        memcpy(&function, &address, sizeof function);
    return function;
}

static void gpuc_ze_use_cache(void *driver, uint32_t index, const gpuc_cache_scope *scope)
{
    ((gpuc_ze_device *)driver)[index].cache = *scope;
}

void gpuc_ze_set_driver_slots(gpuc_backend *backend)
{
    backend->open = gpuc_ze_open;
    backend->describe = gpuc_ze_describe;
    backend->create_context = gpuc_ze_create_context;
    backend->symbol = gpuc_ze_symbol;
    backend->error_name = gpuc_ze_error_name;
    backend->use_cache = gpuc_ze_use_cache;
}
