#include "backends/cuda/device.h"
#include "src/compile/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int gpuc_cu_forget(const gpuc_cu_driver *driver, int result)
{
    if (result != 0 && driver->vendor->quirks & GPUC_CU_KEEPS_LAST_ERROR) driver->calls.take_last_error();
    return result;
}

gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result, gpuc_log *log)
{
    if (gpuc_cu_forget(driver, result) == 0) return GPUC_OK;
    const char *name = driver->vendor->error_name(driver, result);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "error", result);
    if (result == GPUC_CU_LAUNCH_FAILED)
        log->print(
            log,
            "a kernel has trapped\none that syncs its whole grid does so unless its launch is cooperative: "
            "use gpuc_cooperative(range)\nin an adverse run, so does one that writes just past the end of "
            "its local memory\n");
    return GPUC_BROKEN;
}

static gpuc_status gpuc_cu_load_driver(gpuc_cu_driver *driver, const char *own_library, gpuc_log *log)
{
    const gpuc_cu_vendor *vendor = driver->vendor;
    const char *wanted = own_library ? own_library : vendor->library;
    gpuc_cu_search search = GPUC_ZEROED;
    if (own_library || !vendor->add_driver_places)
        gpuc_add_word(&search.places, wanted);
    else
        vendor->add_driver_places(&search);
    const gpuc_status status =
        gpuc_cu_load_next(&search, vendor->call_names, &driver->calls, sizeof driver->calls);
    driver->library = search.library;
    if (status && !search.tried.size) gpuc_text_printf(&search.tried, "%s was not found\n", wanted);
    if (status) log->print(log, "%s", search.tried.data);
    gpuc_cu_end_search(&search);
    return status && own_library ? GPUC_BROKEN : status;
}

static gpuc_status gpuc_cu_start(gpuc_cu_driver *driver, int *count, gpuc_log *log)
{
    int result = driver->calls.init(0), version = 0;
    gpuc_status status = GPUC_CU_CHECK(driver, init, result, log);
    if (!status)
        status = GPUC_CU_CHECK(driver, device_count, result = driver->calls.device_count(count), log);
    if (result == GPUC_CU_NO_DEVICE || result == driver->vendor->no_hardware) return GPUC_ABSENT;
    if (!status && *count <= 0) {
        log->print(log, "%s found no device\n", GPUC_CU_NAME(driver->calls, device_count));
        return GPUC_ABSENT;
    }
    if (!status) status = GPUC_CU_CALL(driver, version, (&version), log);
    driver->major = version / driver->vendor->major_unit;
    driver->minor = version / driver->vendor->minor_unit % 100;
    snprintf(driver->version, sizeof driver->version, "%d.%d", driver->major, driver->minor);
    return status;
}

gpuc_status gpuc_cu_open(const gpuc_cu_vendor *vendor, const gpuc_driver_desc *desc, void **driver,
                         uint32_t *device_count, gpuc_log *log)
{
    gpuc_cu_driver *opened = GPUC_NEW(gpuc_cu_driver, 1);
    int count = 0;
    opened->vendor = vendor;
    gpuc_status status = gpuc_cu_load_driver(opened, desc->library, log);
    if (!status) status = gpuc_cu_start(opened, &count, log);
    if (status) {
        free(opened);
        return status;
    }
    opened->devices = GPUC_NEW(gpuc_cu_device, (size_t)count);
    for (int i = 0; i < count; i++) {
        opened->devices[i].driver = opened;
        opened->devices[i].ordinal = i;
    }
    *driver = opened;
    *device_count = (uint32_t)count;
    return GPUC_OK;
}

static gpuc_status gpuc_cu_query_device(gpuc_cu_device *device, gpuc_log *log)
{
#define GPUC_CU_AS_NUMBERS(ours, cuda, cuda_name, hip, hip_name) {cuda, hip},
    static const int attributes[][2] = {GPUC_CU_ATTRIBUTES(GPUC_CU_AS_NUMBERS)};
    const gpuc_cu_driver *driver = device->driver;
    const size_t column = driver->vendor->attribute_column;
    int *limits = device->limits;
    if (device->target[0]) return GPUC_OK;
    if (GPUC_CU_CALL(driver, device, (&device->handle, device->ordinal), log) ||
        GPUC_CU_CALL(driver, device_name, (device->name, (int)sizeof device->name - 1, device->handle),
                     log) ||
        GPUC_CU_CALL(driver, device_memory, (&device->memory_bytes, device->handle), log))
        return GPUC_BROKEN;
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(driver, device_attribute, (&limits[i], attributes[i][column], device->handle), log))
            return GPUC_BROKEN;
    limits[GPUC_CU_LOCAL_BYTES] = GPUC_MAX(limits[GPUC_CU_LOCAL_BYTES], limits[GPUC_CU_USUAL_LOCAL_BYTES]);
    device->architecture = limits[GPUC_CU_MAJOR] * 10 + limits[GPUC_CU_MINOR];
    if (driver->vendor->name_target(device, log)) return GPUC_BROKEN;
    snprintf(device->api_version, sizeof device->api_version, "%s %s, %s", driver->vendor->api,
             driver->version, device->target);
    return GPUC_OK;
}

static bool gpuc_cu_can_launch(const gpuc_cu_device *device, int attribute)
{
    const gpuc_cu_calls *calls = &device->driver->calls;
    int can = 0;
    return calls->launch_with_attributes && calls->device_attribute(&can, attribute, device->handle) == 0 &&
           can;
}

gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    gpuc_cu_device *found = &opened->devices[device];
    if (gpuc_cu_query_device(found, log)) return GPUC_BROKEN;
    info->name = found->name;
    info->vendor = opened->vendor->maker;
    info->platform = opened->vendor->api;
    info->driver_version = opened->version;
    info->api_version = found->api_version;
    info->kind = GPUC_DEVICE_GPU;
    info->compute_units = (uint32_t)found->limits[GPUC_CU_UNITS];
    info->memory_bytes = info->max_buffer_bytes = found->memory_bytes;
    info->local_memory_bytes = (uint32_t)found->limits[GPUC_CU_LOCAL_BYTES];
    info->max_group_items = (uint32_t)found->limits[GPUC_CU_GROUP_ITEMS];
    for (int i = 0; i < 3; i++)
        info->max_group_size[i] = (uint32_t)found->limits[GPUC_CU_GROUP_X + i];
    info->view_alignment = 256;
    info->capabilities = GPUC_FP64 | GPUC_INT64 | GPUC_INT64_ATOMICS | GPUC_DENORMALS | GPUC_DEVICE_GLOBALS |
                         GPUC_LINEAR_IDS | GPUC_CACHE_PREFERENCE;
    if (found->limits[GPUC_CU_MANAGED]) info->capabilities |= GPUC_SHARED_MEMORY;
    if (gpuc_cu_can_launch(found, GPUC_CU_CAN_COOPERATE)) info->capabilities |= GPUC_COOPERATIVE;
    if (gpuc_cu_can_launch(found, GPUC_CU_CAN_CLUSTER)) info->capabilities |= GPUC_CLUSTERS;
    return GPUC_OK;
}

/* Gives the status for a context that could not be made. Only CUDA has compute modes. */
static gpuc_status gpuc_cu_explain_refusal(const gpuc_cu_context *context, int result, gpuc_log *log)
{
    const gpuc_cu_driver *driver = context->driver;
    int mode = 0;
    if (driver->calls.create_context)
        driver->calls.device_attribute(&mode, GPUC_CU_COMPUTE_MODE, context->device->handle);
    const bool is_busy = result == GPUC_CU_DEVICE_UNAVAILABLE;
    /* Older drivers say "invalid device" for one that another process holds. */
    if (mode != GPUC_CU_EXCLUSIVE_PROCESS || (!is_busy && result != GPUC_CU_INVALID_DEVICE))
        return is_busy || result == GPUC_CU_OUT_OF_MEMORY ? GPUC_REJECTED : GPUC_BROKEN;
    log->print(log, "the GPU is in exclusive-process mode, and %s\n",
               context->primary ? "another process holds it" : "takes no second context");
    return context->primary ? GPUC_REJECTED : GPUC_ABSENT;
}

gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    gpuc_cu_context made = GPUC_ZEROED;
    made.driver = opened;
    made.device = &opened->devices[device];
    made.primary = primary || !opened->calls.create_context; /* HIP has one context for each device */
    if (gpuc_cu_query_device(made.device, log)) return GPUC_BROKEN;
    const int result = made.primary ? opened->calls.retain_primary(&made.handle, made.device->handle)
                                    : opened->calls.create_context(&made.handle, 0, made.device->handle);
    if (made.primary ? GPUC_CU_CHECK(opened, retain_primary, result, log)
                     : GPUC_CU_CHECK(opened, create_context, result, log))
        return gpuc_cu_explain_refusal(&made, result, log);
    /* A new context starts out current, in place of the caller's. */
    if (!made.primary && GPUC_CU_CALL(opened, pop_context, (&made.handle), log)) return GPUC_BROKEN;
    *context = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

gpuc_status gpuc_cu_activate(void *context, gpuc_log *log)
{
    const gpuc_cu_context *wanted = (const gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = wanted->driver;
    return driver->calls.set_device ? GPUC_CU_CALL(driver, set_device, (wanted->device->ordinal), log)
                                    : GPUC_CU_CALL(driver, set_context, (wanted->handle), log);
}
