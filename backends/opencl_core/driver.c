#include "backends/opencl_core/driver.h"

#include "backends/library.h"
#include "src/compile/store.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

static gpuc_function gpuc_cl_as_function(void *address)
{
    gpuc_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name)
{
    const gpuc_cl_api *api = &device->api;
    return gpuc_cl_as_function(device->version >= 12 && api->GetExtensionFunctionAddressForPlatform
                                   ? api->GetExtensionFunctionAddressForPlatform(device->platform, name)
                                   : api->GetExtensionFunctionAddress(name));
}

static gpuc_status gpuc_cl_bind(gpuc_cl_api *api, void *library, gpuc_log *log)
{
#define GPUC_CL_AS_NAME(result, name, parameters) "cl" #name,
    static const char *const core[] = {GPUC_CL_CORE_CALLS(GPUC_CL_AS_NAME)};
    for (size_t i = 0; i < GPUC_COUNT_OF(core); i++) {
        if (gpuc_os_symbol(library, core[i])) continue;
        log->print(log, "the library is neither an ICD nor a whole OpenCL 1.1: it lacks %s\n", core[i]);
        return GPUC_BROKEN;
    }
#define GPUC_CL_AS_BINDING(result, name, parameters) \
    api->name = (gpuc_cl##name)gpuc_os_symbol(library, "cl" #name);
    GPUC_CL_CORE_CALLS(GPUC_CL_AS_BINDING)
    GPUC_CL_LATER_CALLS(GPUC_CL_AS_BINDING)
    return GPUC_OK;
}

static gpuc_clGetExtensionFunctionAddress gpuc_cl_function_finder(void *library)
{
    return (gpuc_clGetExtensionFunctionAddress)gpuc_os_symbol(library, "clGetExtensionFunctionAddress");
}

/* NULL if the library is no ICD. */
static gpuc_clIcdGetPlatformIDsKHR gpuc_cl_icd_entry(void *library)
{
    const gpuc_clGetExtensionFunctionAddress find = gpuc_cl_function_finder(library);
    return find ? (gpuc_clIcdGetPlatformIDsKHR)gpuc_cl_as_function(find("clIcdGetPlatformIDsKHR")) : NULL;
}

char *gpuc_cl_swap_variable(const char *name, const char *value)
{
    const char *current = gpuc_os_variable(name);
    char *saved = current ? gpuc_copy_string(current) : NULL;
    gpuc_os_set_variable(name, value);
    return saved;
}

void gpuc_cl_restore_variable(const char *name, char *saved)
{
    gpuc_os_set_variable(name, saved);
    free(saved);
}

/* Makes the loader, which reads these variables at its first call, know only this driver. Its answer is
 * ignored, since it hides a driver's errors and may have been started earlier with other drivers. */
static void gpuc_cl_start_loader(const gpuc_cl_api *api, const char *icd)
{
    char *vendors = gpuc_cl_swap_variable("OCL_ICD_VENDORS", icd);
    char *filenames = gpuc_cl_swap_variable("OCL_ICD_FILENAMES", icd);
    uint32_t count = 0;
    api->GetPlatformIDs(0, NULL, &count);
    gpuc_cl_restore_variable("OCL_ICD_VENDORS", vendors);
    gpuc_cl_restore_variable("OCL_ICD_FILENAMES", filenames);
}

/* Lists the devices of `*platform`, or the platforms if `platform` is NULL. The caller frees `ids`. */
static gpuc_status gpuc_cl_list_ids(const gpuc_cl_api *api, void *const *platform, void ***ids,
                                    uint32_t *count, gpuc_log *log)
{
    const char *call = platform ? "clGetDeviceIDs" : "clGetPlatformIDs";
    *count = UINT32_MAX;
    int32_t error = platform ? api->GetDeviceIDs(*platform, GPUC_CL_DEVICE_TYPE_ALL, 0, NULL, count)
                             : api->GetPlatformIDs(0, NULL, count);
    if (error == (platform ? GPUC_CL_DEVICE_NOT_FOUND : GPUC_CL_PLATFORM_NOT_FOUND_KHR))
        *count = 0;
    else
        GPUC_CL_TRY(gpuc_cl_check(error, call, log));
    if (*count == 0) return GPUC_OK;
    if (*count == UINT32_MAX) {
        log->print(log, "%s reported success and gave no count\n", call);
        return GPUC_BROKEN;
    }
    *ids = GPUC_NEW(void *, *count);
    error = platform ? api->GetDeviceIDs(*platform, GPUC_CL_DEVICE_TYPE_ALL, *count, *ids, NULL)
                     : api->GetPlatformIDs(*count, *ids, NULL);
    return gpuc_cl_check_made((*ids)[*count - 1], error, call, log) ? GPUC_BROKEN : GPUC_OK;
}

/* `device` has the calls and the platform, and is copied for each device that is available. */
static gpuc_status gpuc_cl_add_devices(gpuc_cl_driver *driver, gpuc_cl_device *device, gpuc_log *log)
{
    void **ids = NULL;
    uint32_t count = 0;
    gpuc_cl_query query = {device, GPUC_CL_OF_DEVICE, NULL, 0, GPUC_OK, log};
    query.status = gpuc_cl_list_ids(&device->api, &device->platform, &ids, &count, log);
    for (uint32_t i = 0; query.status == GPUC_OK && i < count; i++) {
        query.object = device->id = ids[i];
        if (gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_AVAILABLE)) {
            *GPUC_PUSH(gpuc_cl_device, *driver) = *device;
            continue;
        }
        char *name = gpuc_cl_ask(&query, GPUC_CL_DEVICE_NAME, NULL);
        if (query.status == GPUC_OK) log->print(log, "the driver reports that %s is not available\n", name);
        free(name);
    }
    free(ids);
    return query.status;
}

static gpuc_status gpuc_cl_add_platforms(gpuc_cl_driver *driver, gpuc_cl_device *device, gpuc_log *log)
{
    void **ids = NULL;
    uint32_t count = 0;
    gpuc_status status = gpuc_cl_list_ids(&device->api, NULL, &ids, &count, log);
    for (uint32_t i = 0; status == GPUC_OK && i < count; i++) {
        device->platform = ids[i];
        status = gpuc_cl_add_devices(driver, device, log);
    }
    free(ids);
    return status;
}

/* The user's own library takes the place of the ICD or of the loader, whichever it is. */
static gpuc_status gpuc_cl_load_driver(gpuc_cl_driver *driver, const gpuc_driver_desc *desc, gpuc_log *log)
{
    gpuc_cl_device device = GPUC_ZEROED;
    const char *icd = desc->driver;
    void *library = NULL;
    if (desc->library) {
        if (gpuc_load_library(desc->library, &library, log)) return GPUC_BROKEN;
        icd = gpuc_cl_icd_entry(library) ? desc->library : NULL;
        if (!icd) device.library = library;
    } else if (icd) {
        /* It is loaded here first, since a loader drops a driver without saying why. */
        GPUC_CL_TRY(gpuc_load_library(icd, &library, log));
        if (!gpuc_cl_icd_entry(library)) {
            log->print(log, "%s is no OpenCL ICD: it lacks clIcdGetPlatformIDsKHR\n", icd);
            return GPUC_BROKEN;
        }
    }
    const gpuc_status loaded =
        device.library
            ? GPUC_OK
            : gpuc_load_library(GPUC_OS_PICK("libOpenCL.so.1", "OpenCL.dll"), &device.library, log);
    if (loaded == GPUC_ABSENT) log->print(log, "install an OpenCL loader, such as ocl-icd-libopencl1\n");
    GPUC_CL_TRY(loaded);
    GPUC_CL_TRY(gpuc_cl_bind(&device.api, device.library, log));
    if (icd) {
        gpuc_cl_start_loader(&device.api, icd);
        device.api.GetPlatformIDs = gpuc_cl_icd_entry(library);
        /* The loader cannot tell which OpenCL 1.1 driver a KHR function is wanted from. */
        device.api.GetExtensionFunctionAddress = gpuc_cl_function_finder(library);
    }
    GPUC_CL_TRY(gpuc_cl_add_platforms(driver, &device, log));
    if (driver->count > 0) return GPUC_OK;
    if (icd)
        log->print(log, "%s has no device\n", icd);
    else
        log->print(log, "the OpenCL loader found no device; pocl-opencl-icd gives one that needs no GPU\n");
    return GPUC_ABSENT;
}

gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log)
{
    /* Drivers stay for the rest of the process, and this list keeps them known to leak checkers. */
    static GPUC_LIST(gpuc_cl_driver *) drivers;
    gpuc_cl_driver *opened = *GPUC_PUSH(gpuc_cl_driver *, drivers) = GPUC_NEW(gpuc_cl_driver, 1);
    /* Each build has a new salt, so a driver's own cache keeps growing unless it is trimmed with ours. */
    if (!gpuc_is_verbatim()) gpuc_cl_direct_caches(gpuc_store_driver_folder());
    GPUC_CL_TRY(gpuc_cl_load_driver(opened, desc, log));
    *driver = opened;
    *device_count = (uint32_t)opened->count;
    return GPUC_OK;
}

gpuc_status gpuc_cl_make_context(gpuc_cl_device *device, void **context, gpuc_log *log)
{
    /* No platform is named, since the loader does not know it if it was started with other drivers. */
    if (!GPUC_CL_CREATE(device, log, *context, CreateContext, NULL, 1, &device->id, NULL, NULL))
        return GPUC_OK;
    if (device->error != GPUC_CL_DEVICE_NOT_AVAILABLE) return GPUC_BROKEN;
    log->print(log, "another process may hold the device in exclusive mode\n");
    return GPUC_REJECTED;
}
