#include "backends/cuda/device.h"
#include "backends/cuda/library.h"
#include "src/compile/options.h"
#include "src/os/linked.h"
#include "src/os/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *gpuc_cu_name_of_error(const gpuc_cu_driver *driver, int code)
{
    const char *name = NULL;
    if (!driver->hip) return driver->calls.error_string(code, &name) == 0 ? name : NULL;
    /* The one function that does not return an int. */
    const char *(*get)(int) = (const char *(*)(int))gpuc_os_symbol(driver->library, "hipGetErrorName");
    return get ? get(code) : NULL;
}

const char *gpuc_cu_error_name(void *context, int64_t code)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    /* CUDA's runtime shares the driver's numbers, and adds a few. */
#define GPUC_CU_AS_RUNTIME_CASE(name, number) \
    case number: return #name;
    switch (driver->hip ? 0 : code) {
        GPUC_CU_RUNTIME_ERRORS(GPUC_CU_AS_RUNTIME_CASE)
    default: break;
    }
    return code < 0 || code > INT_MAX ? NULL : gpuc_cu_name_of_error(driver, (int)code);
}

int gpuc_cu_forget(const gpuc_cu_driver *driver, int result)
{
    if (result != 0 && driver->hip) driver->calls.take_last_error();
    return result;
}

GPUC_IF_LINKED(gpuc_cu_linked_last_error, "cudaGetLastError");

void gpuc_cu_end_test(void *context)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    if (driver->calls.take_last_error) driver->calls.take_last_error();
    if (!driver->hip && gpuc_cu_linked_last_error) gpuc_cu_linked_last_error();
}

gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result, gpuc_log *log)
{
    if (gpuc_cu_forget(driver, result) == 0) return GPUC_OK;
    const char *name = gpuc_cu_name_of_error(driver, result);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "error", result);
    return GPUC_BROKEN;
}

/* CUDA's driver keeps no last error, but the runtime that a test may use beside it does. */
static void gpuc_cu_find_runtime(gpuc_cu_driver *driver)
{
    gpuc_cu_search search = GPUC_ZEROED;
    gpuc_cu_add_loaded(&search, GPUC_OS_PICK("libcudart", "cudart64_"));
    void *shared = search.places.count ? gpuc_os_library(search.places.items[0], &search.tried) : NULL;
    if (shared) driver->calls.take_last_error = (int (*)(void))gpuc_os_symbol(shared, "cudaGetLastError");
    gpuc_cu_end_search(&search);
}

/* A program that is linked with HIP must share that runtime with us. */
static void gpuc_cu_add_hip_places(gpuc_cu_search *search)
{
    enum { GPUC_CU_NEWEST_ROCM = 15 };
    gpuc_text files = GPUC_ZEROED;
    for (int major = GPUC_CU_NEWEST_ROCM; major > 5; major--)
        gpuc_text_printf(&files, GPUC_OS_PICK("libamdhip64.so.%d ", "amdhip64_%d.dll "), major);
    gpuc_text_put(&files, GPUC_OS_PICK("libamdhip64.so.5 libamdhip64.so", "amdhip64.dll"));
    gpuc_cu_add_loaded(search, GPUC_OS_PICK("libamdhip64", "amdhip64"));
    gpuc_cu_add_places(search, true, files.data, NULL);
    gpuc_text_free(&files);
}

static gpuc_status gpuc_cu_load_driver(gpuc_cu_driver *driver, const char *library, gpuc_log *log)
{
#define GPUC_CU_DRIVER_ROWS(X) GPUC_CU_CALLS(X) GPUC_CU_CUDA_CALLS(X) GPUC_CU_HIP_CALLS(X)
    static const char *const cuda_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const char *const hip_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_HIP_NAME)};
    const char *usual = driver->hip ? GPUC_OS_PICK("libamdhip64.so", "amdhip64.dll")
                                    : GPUC_OS_PICK("libcuda.so.1", "nvcuda.dll");
    const char *wanted = library ? library : usual;
    gpuc_cu_search search = GPUC_ZEROED;
    if (library || !driver->hip)
        gpuc_add_word(&search.places, wanted);
    else
        gpuc_cu_add_hip_places(&search);
    const gpuc_status status = gpuc_cu_load_next(&search, driver->hip ? hip_names : cuda_names,
                                                 "cuFuncGetParamInfo hipGetDevicePropertiesR0600",
                                                 &driver->calls, sizeof driver->calls);
    driver->library = search.library;
    if (status && search.tried.size)
        log->print(log, "%s", search.tried.data);
    else if (status)
        log->print(log, "%s was not found\n", wanted);
    else if (!driver->hip)
        gpuc_cu_find_runtime(driver);
    gpuc_cu_end_search(&search);
    return status && library ? GPUC_BROKEN : status;
}

static gpuc_status gpuc_cu_start(gpuc_cu_driver *driver, int *count, gpuc_log *log)
{
    int result = driver->calls.init(0), version = 0;
    gpuc_status status = GPUC_CU_CHECK(driver, init, result, log);
    if (!status)
        status = GPUC_CU_CHECK(driver, device_count, result = driver->calls.device_count(count), log);
    /* With no hardware, HIP 5.2 says "invalid device", and the toolkit's libcuda that it is a stub. */
    if (result == GPUC_CU_NO_DEVICE ||
        result == (driver->hip ? GPUC_CU_INVALID_DEVICE : GPUC_CU_STUB_LIBRARY))
        return GPUC_ABSENT;
    if (!status && *count <= 0) {
        log->print(log, "%s found no device\n", GPUC_CU_NAME(driver->calls, device_count));
        return GPUC_ABSENT;
    }
    if (!status) status = GPUC_CU_CALL(driver, version, (&version), log);
    driver->major = version / (driver->hip ? 10000000 : 1000);
    driver->minor = version / (driver->hip ? 100000 : 10) % 100;
    snprintf(driver->version, sizeof driver->version, "%d.%d", driver->major, driver->minor);
    return status;
}

gpuc_status gpuc_cu_open(bool hip, const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                         gpuc_log *log)
{
    gpuc_cu_driver *opened = GPUC_NEW(gpuc_cu_driver, 1);
    int count = 0;
    opened->hip = hip;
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

static gpuc_status gpuc_cu_find_amd_target(gpuc_cu_device *device, gpuc_log *log)
{
    const gpuc_cu_driver *driver = device->driver;
    uint64_t properties[GPUC_CU_PROPERTIES_BYTES / 8] = GPUC_ZEROED;
    const bool recent = driver->calls.properties_6 != NULL;
    if (recent ? GPUC_CU_CALL(driver, properties_6, (properties, device->ordinal), log)
               : GPUC_CU_CALL(driver, properties_5, (properties, device->ordinal), log))
        return GPUC_BROKEN;
    const char *target = (const char *)properties + (recent ? GPUC_CU_TARGET_AT_6 : GPUC_CU_TARGET_AT_5);
    if (!gpuc_starts_with(target, "gfx")) {
        log->print(log, "hipGetDeviceProperties gave no gfx name for the device\n");
        return GPUC_BROKEN;
    }
    memcpy(device->target, target, sizeof device->target - 1);
    return GPUC_OK;
}

int gpuc_cu_architecture(const gpuc_cu_device *device)
{
    return device->limits[GPUC_CU_MAJOR] * 10 + device->limits[GPUC_CU_MINOR];
}

static gpuc_status gpuc_cu_query_device(gpuc_cu_device *device, gpuc_log *log)
{
#define GPUC_CU_AS_NUMBERS(ours, cuda, cuda_name, hip, hip_name) {cuda, hip},
    static const int attributes[][2] = {GPUC_CU_ATTRIBUTES(GPUC_CU_AS_NUMBERS)};
    const gpuc_cu_driver *driver = device->driver;
    int *limits = device->limits;
    if (device->target[0]) return GPUC_OK;
    if (GPUC_CU_CALL(driver, device, (&device->handle, device->ordinal), log) ||
        GPUC_CU_CALL(driver, device_name, (device->name, (int)sizeof device->name - 1, device->handle),
                     log) ||
        GPUC_CU_CALL(driver, device_memory, (&device->memory_bytes, device->handle), log))
        return GPUC_BROKEN;
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(driver, device_attribute, (&limits[i], attributes[i][driver->hip], device->handle),
                         log))
            return GPUC_BROKEN;
    limits[GPUC_CU_LOCAL_BYTES] = GPUC_MAX(limits[GPUC_CU_LOCAL_BYTES], limits[GPUC_CU_USUAL_LOCAL_BYTES]);
    if (!driver->hip)
        snprintf(device->target, sizeof device->target, "sm_%d", gpuc_cu_architecture(device));
    else if (gpuc_cu_find_amd_target(device, log))
        return GPUC_BROKEN;
    snprintf(device->api_version, sizeof device->api_version, "%s %s, %s", driver->hip ? "HIP" : "CUDA",
             driver->version, device->target);
    return GPUC_OK;
}

gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    gpuc_cu_device *found = &opened->devices[device];
    if (gpuc_cu_query_device(found, log)) return GPUC_BROKEN;
    info->name = found->name;
    info->vendor = opened->hip ? "AMD" : "NVIDIA";
    info->platform = opened->hip ? "HIP" : "CUDA";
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
    return GPUC_OK;
}

/* For a context that could not be made. */
static gpuc_status gpuc_cu_explain_refusal(const gpuc_cu_context *context, int result, gpuc_log *log)
{
    const gpuc_cu_driver *driver = context->driver;
    int mode = 0;
    if (!driver->hip) driver->calls.device_attribute(&mode, GPUC_CU_COMPUTE_MODE, context->device->handle);
    const bool is_busy = result == GPUC_CU_DEVICE_UNAVAILABLE;
    /* Older drivers call a device that is taken invalid. */
    if (mode != GPUC_CU_EXCLUSIVE_PROCESS || (!is_busy && result != GPUC_CU_INVALID_DEVICE))
        return is_busy || result == GPUC_CU_OUT_OF_MEMORY ? GPUC_REJECTED : GPUC_BROKEN;
    log->print(log, "the GPU is in exclusive-process mode, and %s\n",
               context->primary ? "another process holds it" : "takes no second context");
    return context->primary ? GPUC_REJECTED : GPUC_ABSENT;
}

gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    /* HIP has one context for each device. */
    gpuc_cu_context made = {opened, &opened->devices[device], NULL, primary || opened->hip};
    if (gpuc_cu_query_device(made.device, log)) return GPUC_BROKEN;
    const int result = made.primary ? opened->calls.retain_primary(&made.handle, made.device->handle)
                                    : opened->calls.create_context(&made.handle, 0, made.device->handle);
    if (made.primary ? GPUC_CU_CHECK(opened, retain_primary, result, log)
                     : GPUC_CU_CHECK(opened, create_context, result, log))
        return gpuc_cu_explain_refusal(&made, result, log);
    /* A new context starts out current, in place of the caller's. */
    if (!made.primary && GPUC_CU_CALL(opened, pop_context, (&made.handle), log)) return GPUC_BROKEN;
    *context = memcpy(GPUC_NEW(gpuc_cu_context, 1), &made, sizeof made);
    return GPUC_OK;
}

gpuc_status gpuc_cu_activate(void *context, gpuc_log *log)
{
    const gpuc_cu_context *wanted = (const gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = wanted->driver;
    return driver->hip ? GPUC_CU_CALL(driver, set_device, (wanted->device->ordinal), log)
                       : GPUC_CU_CALL(driver, set_context, (wanted->handle), log);
}
