#include "src/device/drivers.h"
#include "backends/cuda/cuda.h"
#include "backends/level_zero/level_zero.h"
#include "backends/opencl/opencl.h"
#include "src/base/log.h"
#include "src/base/memory.h"
#include "src/compile/workarounds.h"
#include "src/os/file.h"
#include "src/os/system.h"

#include <string.h>

/* In the order in which devices are listed. */
static const struct {
    const char *name;
    const gpuc_backend *(*get)(void); /* NULL if the backend is left out, */
    const char *macro;                /* by this macro */
} gpuc_builtins[] = {
#ifdef GPUCHECK_NO_OPENCL
    {"opencl", NULL, "GPUCHECK_NO_OPENCL"},
#else
    {"opencl", gpuc_opencl_backend, NULL},
#endif
#ifdef GPUCHECK_NO_CUDA
    {"cuda", NULL, "GPUCHECK_NO_CUDA"},
#else
    {"cuda", gpuc_cuda_backend, NULL},
#endif
#ifdef GPUCHECK_NO_HIP
    {"hip", NULL, "GPUCHECK_NO_HIP"},
#else
    {"hip", gpuc_hip_backend, NULL},
#endif
#ifdef GPUCHECK_NO_LEVEL_ZERO
    {"level-zero", NULL, "GPUCHECK_NO_LEVEL_ZERO"},
#else
    {"level-zero", gpuc_level_zero_backend, NULL},
#endif
};

static GPUC_LIST(const gpuc_backend *) gpuc_added_backends;

void gpuc_add_backend(const gpuc_backend *backend)
{
    /* NULL would end the list; this is refused when it is checked. */
    static const gpuc_backend empty = GPUC_ZEROED;
    *GPUC_PUSH(const gpuc_backend *, gpuc_added_backends) = backend ? backend : &empty;
}

const gpuc_backend *gpuc_linked_backend(size_t index)
{
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_builtins); i++)
        if (gpuc_builtins[i].get && index-- == 0) return gpuc_builtins[i].get();
    return index < gpuc_added_backends.count ? gpuc_added_backends.items[index] : NULL;
}

const char *gpuc_macro_leaving_out(const char *name)
{
    const size_t length = strcspn(name, ":=@");
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_builtins); i++)
        if (strlen(gpuc_builtins[i].name) == length && gpuc_starts_with(name, gpuc_builtins[i].name))
            return gpuc_builtins[i].macro;
    return NULL;
}

// clang-format off
#define GPUC_REQUIRED_SLOTS(X) \
    X(open) X(describe) X(create_context) X(create_queue) X(finish) X(allocate) X(write) X(read) X(copy) \
    X(build) X(reset_program) X(create_kernel) X(launch) X(release) X(native) X(symbol) X(error_name)
// clang-format on

bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why)
{
    if (backend->version < 1 || backend->version > GPUC_BACKEND_VERSION) {
        gpuc_text_printf(why,
                         "it is for version %u of the backend interface, and this program has version %d",
                         (unsigned)backend->version, GPUC_BACKEND_VERSION);
        return false;
    }
    const char *name = backend->name;
    if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")]) {
        gpuc_text_put(why, "its name must be made of lower-case letters, digits, - and _");
        return false;
    }
    size_t missing = 0;
#define GPUC_CHECK_SLOT(slot) \
    if (!backend->slot) gpuc_text_printf(why, "%s " #slot, missing++ ? "," : "it lacks required slots:");
    GPUC_REQUIRED_SLOTS(GPUC_CHECK_SLOT)
    return missing == 0;
}

const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why)
{
    /* A bare name means the file here, if there is one: the system's search would pass it by. */
    gpuc_text real = GPUC_ZEROED;
    void *library = gpuc_os_library(gpuc_os_real_path(path, &real) ? real.data : path, why);
    gpuc_text_free(&real);
    if (!library) return NULL;
    const gpuc_function entry = gpuc_os_symbol(library, "gpuc_plugin_backend");
    const gpuc_backend *backend = entry ? ((const gpuc_backend *(*)(void))entry)() : NULL;
    if (!backend)
        gpuc_text_put(why, entry ? "its gpuc_plugin_backend returned NULL" : "it has no gpuc_plugin_backend");
    return backend && gpuc_check_backend(backend, why) ? backend : NULL;
}

void gpuc_list_drivers(const gpuc_backend *backend, void (*found)(void *listener, const char *driver),
                       void *listener)
{
    if (backend->list_drivers) backend->list_drivers(found, listener);
}

static void gpuc_put_reason(gpuc_text *why, const gpuc_text_log *log)
{
    gpuc_text_put(why, log->text.size ? log->text.data : "the backend gave no reason");
}

gpuc_status gpuc_driver_open(gpuc_driver *driver, const gpuc_backend *backend, const gpuc_driver_desc *desc,
                             gpuc_text *why)
{
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_driver_desc whole = *desc;
    whole.verbatim = gpuc_is_verbatim();
    const gpuc_status status = backend->open(&whole, &driver->handle, &driver->device_count, &log.log);
    if (status == GPUC_OK) {
        driver->backend = backend;
        gpuc_digest_put(&driver->origin, desc->driver ? desc->driver : "");
        gpuc_digest_put(&driver->origin, desc->library ? desc->library : "");
        gpuc_digest_put(&driver->origin, desc->validate ? "validated" : "");
        if (desc->driver && log.text.size) gpuc_text_put(&driver->left_out, log.text.data);
    } else {
        gpuc_put_reason(why, &log);
    }
    gpuc_text_free(&log.text);
    return status;
}

gpuc_device_info gpuc_blank_device_info(void)
{
    gpuc_device_info info = GPUC_ZEROED;
    info.id = info.backend = info.name = info.vendor = info.platform = info.driver_version =
        info.api_version = "";
    info.extensions = info.platform_extensions = info.opencl_c_features = "";
    return info;
}

bool gpuc_driver_describe(const gpuc_driver *driver, uint32_t device, gpuc_device_info *info, gpuc_text *why)
{
    *info = gpuc_blank_device_info();
    if (device >= driver->device_count) {
        gpuc_text_put(why, "the device is gone");
        return false;
    }
    gpuc_text_log log = gpuc_new_text_log();
    const bool described = driver->backend->describe(driver->handle, device, info, &log.log) == GPUC_OK;
    if (!described) {
        gpuc_put_reason(why, &log);
        *info = gpuc_blank_device_info();
    }
    gpuc_text_free(&log.text);
    return described;
}
