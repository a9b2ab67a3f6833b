#include "backends/opencl/driver.h"

#include "backends/library.h"
#include "src/compile/store.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

/* Every driver that was opened: they stay for the rest of the process. */
static gpuc_cl_driver *gpuc_cl_last_driver;

static gpuc_function gpuc_cl_as_function(void *address)
{
    gpuc_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name)
{
    const gpuc_cl_api *api = device->api;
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

/* A loader reads these variables once, at its first call: ocl-icd the first, Khronos's both. What it returns
 * is of no use, since it hides a driver's errors and may have been started before with other drivers. */
static void gpuc_cl_start_loader(const gpuc_cl_api *api, const char *icd)
{
    char *vendors = gpuc_cl_swap_variable("OCL_ICD_VENDORS", icd);
    char *filenames = gpuc_cl_swap_variable("OCL_ICD_FILENAMES", icd);
    uint32_t count = 0;
    api->GetPlatformIDs(0, NULL, &count);
    gpuc_cl_restore_variable("OCL_ICD_VENDORS", vendors);
    gpuc_cl_restore_variable("OCL_ICD_FILENAMES", filenames);
}

static gpuc_status gpuc_cl_check_count(uint32_t count, int32_t error, const char *call, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_check(error, call, log));
    if (count != UINT32_MAX) return GPUC_OK;
    log->print(log, "%s reported success and gave no count\n", call);
    return GPUC_BROKEN;
}

static gpuc_status gpuc_cl_add_devices(gpuc_cl_driver *driver, void *library, void *platform, gpuc_log *log)
{
    const gpuc_cl_api *api = &driver->api;
    uint32_t count = UINT32_MAX;
    int32_t error = api->GetDeviceIDs(platform, GPUC_CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (error == GPUC_CL_DEVICE_NOT_FOUND || (error == GPUC_CL_SUCCESS && count == 0)) return GPUC_OK;
    GPUC_CL_TRY(gpuc_cl_check_count(count, error, "clGetDeviceIDs", log));
    void **ids = GPUC_NEW(void *, count);
    error = api->GetDeviceIDs(platform, GPUC_CL_DEVICE_TYPE_ALL, count, ids, NULL);
    gpuc_status status = gpuc_cl_check_made(ids[count - 1], error, "clGetDeviceIDs", log);
    for (uint32_t i = 0; status == GPUC_OK && i < count; i++) {
        gpuc_cl_query query = {api, GPUC_CL_OF_DEVICE, ids[i], NULL, 0, GPUC_OK, log};
        if (!gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_AVAILABLE)) {
            char *name = gpuc_cl_ask(&query, GPUC_CL_DEVICE_NAME, NULL);
            status = query.status;
            if (status == GPUC_OK) log->print(log, "the driver reports that %s is not available\n", name);
            free(name);
            continue;
        }
        gpuc_cl_device *device = GPUC_PUSH(gpuc_cl_device, driver->devices);
        device->api = api;
        device->library = library;
        device->platform = platform;
        device->id = ids[i];
    }
    free(ids);
    return status;
}

static gpuc_status gpuc_cl_add_platforms(gpuc_cl_driver *driver, void *library, gpuc_clGetPlatformIDs list,
                                         gpuc_log *log)
{
    uint32_t count = UINT32_MAX;
    int32_t error = list(0, NULL, &count);
    if (error == GPUC_CL_PLATFORM_NOT_FOUND_KHR || (error == GPUC_CL_SUCCESS && count == 0)) return GPUC_OK;
    GPUC_CL_TRY(gpuc_cl_check_count(count, error, "clGetPlatformIDs", log));
    void **platforms = GPUC_NEW(void *, count);
    error = list(count, platforms, NULL);
    gpuc_status status = gpuc_cl_check_made(platforms[count - 1], error, "clGetPlatformIDs", log);
    for (uint32_t i = 0; status == GPUC_OK && i < count; i++)
        status = gpuc_cl_add_devices(driver, library, platforms[i], log);
    free(platforms);
    return status == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

/* The user's own library takes the place of the ICD or of the loader, whichever it is. */
static gpuc_status gpuc_cl_load_driver(gpuc_cl_driver *driver, const gpuc_driver_desc *desc, gpuc_log *log)
{
    const char *icd = desc->driver;
    void *loader = NULL;
    if (desc->library) {
        void *own = NULL;
        if (gpuc_load_library(desc->library, &own, log)) return GPUC_BROKEN;
        if (gpuc_cl_icd_entry(own))
            icd = desc->library;
        else
            loader = own;
    }
    void *library = NULL;
    gpuc_clGetPlatformIDs list = NULL;
    if (icd && !loader) {
        /* Loaded here first, since a loader drops a driver without saying why. */
        GPUC_CL_TRY(gpuc_load_library(icd, &library, log));
        list = gpuc_cl_icd_entry(library);
        if (!list) {
            log->print(log, "%s is no OpenCL ICD: it lacks clIcdGetPlatformIDsKHR\n", icd);
            return GPUC_BROKEN;
        }
    }
    const gpuc_status loaded =
        loader ? GPUC_OK : gpuc_load_library(GPUC_OS_PICK("libOpenCL.so.1", "OpenCL.dll"), &loader, log);
    if (loaded == GPUC_ABSENT) log->print(log, "install an OpenCL loader, such as ocl-icd-libopencl1\n");
    GPUC_CL_TRY(loaded);
    GPUC_CL_TRY(gpuc_cl_bind(&driver->api, loader, log));
    if (list) {
        gpuc_cl_start_loader(&driver->api, icd);
        /* The loader cannot tell which OpenCL 1.1 driver a KHR function is wanted from. */
        driver->api.GetExtensionFunctionAddress = gpuc_cl_function_finder(library);
    }
    GPUC_CL_TRY(gpuc_cl_add_platforms(driver, loader, list ? list : driver->api.GetPlatformIDs, log));
    if (driver->devices.count > 0) return GPUC_OK;
    if (list)
        log->print(log, "%s has no device\n", icd);
    else
        log->print(log, "the OpenCL loader found no device; pocl-opencl-icd gives one that needs no GPU\n");
    return GPUC_ABSENT;
}

/* Each build has a new salt, so a driver's own cache grows with every one. That cache is therefore put in
 * gpucheck's, or else turned off. Mesa reads its variables at the first build, so they stay set. */
static void gpuc_cl_direct_caches(void)
{
    static const struct {
        const char *folder, *on_or_off, *off;
    } caches[] = {{"POCL_CACHE_DIR", "POCL_KERNEL_CACHE", "0"},
                  {"MESA_SHADER_CACHE_DIR", "MESA_SHADER_CACHE_DISABLE", "true"},
                  {"CUDA_CACHE_PATH", "CUDA_CACHE_DISABLE", "1"},
                  {"NEO_CACHE_DIR", "NEO_CACHE_PERSISTENT", "0"}};
    const char *folder = gpuc_store_driver_folder();
    for (size_t i = 0; i < GPUC_COUNT_OF(caches); i++)
        gpuc_os_set_variable(folder ? caches[i].folder : caches[i].on_or_off,
                             folder ? folder : caches[i].off);
}

gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log)
{
    gpuc_cl_driver *opened = GPUC_NEW(gpuc_cl_driver, 1);
    gpuc_cl_direct_caches();
    const gpuc_status status = gpuc_cl_load_driver(opened, desc, log);
    if (status != GPUC_OK) {
        free(opened->devices.items);
        free(opened);
        return status;
    }
    opened->previous = gpuc_cl_last_driver;
    gpuc_cl_last_driver = opened;
    *driver = opened;
    *device_count = (uint32_t)opened->devices.count;
    return GPUC_OK;
}
