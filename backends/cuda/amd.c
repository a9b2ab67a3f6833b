/* What is particular to HIP. */
#include "backends/cuda/cuda.h"
#include "backends/cuda/program.h"
#include "src/compile/options.h"
#include "src/os/system.h"

#include <string.h>

/* A loaded runtime comes first, since a program that is linked with HIP must share it with gpucheck. */
static void gpuc_cu_add_hip_places(gpuc_cu_search *search)
{
    enum { GPUC_CU_NEWEST_ROCM = 15 };
    gpuc_text files = GPUC_ZEROED;
    for (int major = GPUC_CU_NEWEST_ROCM; major > 5; major--)
        gpuc_text_printf(&files, GPUC_OS_PICK("libamdhip64.so.%d ", "amdhip64_%d.dll "), major);
    gpuc_text_put(&files, GPUC_OS_PICK("libamdhip64.so.5 libamdhip64.so", "amdhip64.dll"));
    gpuc_cu_add_loaded(search, GPUC_OS_PICK("libamdhip64", "amdhip64"));
    gpuc_cu_add_places(search, &gpuc_cu_amd()->toolkit, &files, NULL);
}

/* hipGetErrorName is not in the table of calls, since it does not return an int. */
static const char *gpuc_cu_amd_error_name(const gpuc_cu_driver *driver, int code)
{
    const char *(*get)(int) = (const char *(*)(int))gpuc_os_symbol(driver->library, "hipGetErrorName");
    return get ? get(code) : NULL;
}

static gpuc_status gpuc_cu_name_amd_target(gpuc_cu_device *device, gpuc_log *log)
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

static void gpuc_cu_add_hiprtc_places(const gpuc_cu_driver *driver, gpuc_cu_search *search)
{
    gpuc_text files = gpuc_new_text(GPUC_OS_PICK("libhiprtc.so.%d", "hiprtc%04d.dll"),
                                    GPUC_OS_PICK(driver->major, driver->major * 100 + driver->minor));
    gpuc_cu_put_sdk_names(&files, "hiprtc", driver->major);
    gpuc_cu_add_places(search, &driver->vendor->toolkit, &files, (gpuc_function)driver->calls.init);
    /* Early in ROCm 5, hipRTC is part of the runtime. */
    const char *runtime = gpuc_os_library_file((gpuc_function)driver->calls.init);
    if (runtime) gpuc_add_word(&search->places, runtime);
}

static void gpuc_cu_put_hipcc_options(const gpuc_cu_rtc *rtc GPUC_IMPL_MAYBE_UNUSED,
                                      const gpuc_program_desc *desc GPUC_IMPL_MAYBE_UNUSED,
                                      const char *scratch GPUC_IMPL_MAYBE_UNUSED, gpuc_text *options)
{
    gpuc_text_put(options, "-x hip --cuda-device-only --no-gpu-bundle-output -c -O3 -fno-crash-diagnostics "
                           "-include hip/hip_runtime.h @");
}

static gpuc_status gpuc_cu_load_hiprtc(const gpuc_cu_device *device, gpuc_cu_search *search, gpuc_cu_rtc *rtc)
{
    static const char *const names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_HIP_NAME)};
    static const gpuc_cu_offline hipcc = {
        "hipcc amdclang++ clang++", "hipcc, which comes with ROCm: install it, or set ROCM_PATH",
        "ROCm's headers (rocm-hip-sdk from AMD, or libamdhip64-dev on Debian)", gpuc_cu_put_hipcc_options};
    rtc->offline = &hipcc;
    gpuc_text_printf(&rtc->target, "--offload-arch=%s", device->target);
    return gpuc_cu_load_next(search, names, &rtc->calls, sizeof rtc->calls);
}

const gpuc_cu_vendor *gpuc_cu_amd(void)
{
    static const char *const call_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_HIP_NAME)};
    static const gpuc_cu_route_kind comgr = {
        "comgr", gpuc_cu_find_comgr, GPUC_CU_EXTENSIONS GPUC_CU_INT64_ATOMICS " cl_khr_fp16",
        20,      GPUC_FP16,          false};
    /* clang-format off */
    static const gpuc_cu_vendor vendor = {
        "HIP", "AMD",
        GPUC_CU_KEEPS_LAST_ERROR | GPUC_CU_GRID_COUNTS_ITEMS | GPUC_CU_WRAPS_LOCALS |
            GPUC_CU_RTC_CRASHES_ON_TARGET,
        {{"HIP_PATH", "ROCM_PATH", "CONDA_PREFIX"}, "rocm"},
        /* The driver. With no hardware, HIP 5.2 says "invalid device". */
        GPUC_OS_PICK("libamdhip64.so", "amdhip64.dll"), call_names, 1, 10000000, 100000,
        GPUC_CU_INVALID_DEVICE, gpuc_cu_add_hip_places, gpuc_cu_amd_error_name, gpuc_cu_name_amd_target,
        /* Binaries */
        1 << GPUC_HSACO, "AMD code objects", "a code object",
        /* CUDA C++ */
        "hipRTC", "hipRTC, which comes with ROCm: install it, or set ROCM_PATH", "hip", NULL,
        gpuc_cu_add_hiprtc_places, gpuc_cu_load_hiprtc,
        /* OpenCL C */
        "comgr, which comes with ROCm", {&comgr, NULL}, NULL};
    /* clang-format on */
    return &vendor;
}

static gpuc_status gpuc_cu_open_hip(const gpuc_driver_desc *desc, void **driver, uint32_t *count,
                                    gpuc_log *log)
{
    return gpuc_cu_open(gpuc_cu_amd(), desc, driver, count, log);
}

const gpuc_backend *gpuc_hip_backend(void)
{
    static gpuc_backend backend;
    backend.name = "hip";
    backend.open = gpuc_cu_open_hip;
    return gpuc_cu_complete_backend(&backend);
}
