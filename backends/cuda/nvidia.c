/* What is particular to CUDA, and the choice of an NVRTC. */
#include "backends/cuda/cuda.h"
#include "backends/cuda/program.h"
#include "src/os/linked.h"
#include "src/os/system.h"

#include <stdio.h>
#include <string.h>

static const char *gpuc_cu_nvidia_error_name(const gpuc_cu_driver *driver, int code)
{
#define GPUC_CU_AS_CASE(name, number) \
    case number: return #name;
    const char *name = NULL;
    switch (code) {
        GPUC_CU_RUNTIME_ERRORS(GPUC_CU_AS_CASE)
    default: return driver->calls.error_string(code, &name) == 0 ? name : NULL;
    }
}

static gpuc_status gpuc_cu_name_nvidia_target(gpuc_cu_device *device, gpuc_log *log GPUC_IMPL_MAYBE_UNUSED)
{
    snprintf(device->target, sizeof device->target, "sm_%d", device->architecture);
    return GPUC_OK;
}

static void gpuc_cu_add_nvrtc_versions(const gpuc_cu_driver *driver, gpuc_cu_search *search, int newest,
                                       int oldest)
{
    gpuc_text files = GPUC_ZEROED;
    /* All of 11.2 to 11.8 are named 11.2. */
    for (int major = newest; major >= oldest; major--)
        gpuc_text_printf(&files, GPUC_OS_PICK("libnvrtc.so.%d%s ", "nvrtc64_%d%s_0.dll "), major,
                         major == 11 ? GPUC_OS_PICK(".2", "2") : GPUC_OS_PICK("", "0"));
    gpuc_cu_add_places(search, &driver->vendor->toolkit, &files, NULL);
}

/* A driver cannot load the output of a later major version. */
static void gpuc_cu_add_nvrtc_places(const gpuc_cu_driver *driver, gpuc_cu_search *search)
{
    gpuc_cu_add_nvrtc_versions(driver, search, driver->major, 11);
}

/* The newest architecture that this NVRTC knows and that is not after `wanted`, or 0. */
static int gpuc_cu_nearest_target(const gpuc_cu_rtc_calls *calls, int wanted)
{
    int known[256], count = 0, best = 0;
    if (calls->target_count(&count) || count > (int)GPUC_COUNT_OF(known) || calls->targets(known)) count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted) best = GPUC_MAX(best, known[i]);
    return best;
}

/* NVRTC opens its built-ins by their bare name, which fails in pip's layout and under ASan. */
static void gpuc_cu_load_nvrtc_built_ins(const gpuc_cu_rtc_calls *calls)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_names files = GPUC_ZEROED;
    if (gpuc_cu_library_folder((gpuc_function)calls->compile, &path)) gpuc_os_list_folder(path.data, &files);
    for (size_t i = 0, folder_size = path.size; i < files.count; i++) {
        if (!gpuc_starts_with(files.items[i], GPUC_OS_PICK("libnvrtc-builtins.so.", "nvrtc-builtins64_")))
            continue;
        gpuc_text_truncate(&path, folder_size);
        gpuc_text_put(&path, files.items[i]);
        gpuc_os_library(path.data, NULL);
    }
    gpuc_text_free(&path);
    gpuc_names_free(&files);
}

static void gpuc_cu_put_nvcc_options(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                     const char *scratch, gpuc_text *options)
{
    const gpuc_cu_value named = GPUC_CU_NAMED_TARGET(desc->options);
    const bool is_virtual = strstr(*named.text ? named.text : rtc->target.data, "compute_") != NULL;
    /* Relocatable code must be linked before it can call the device runtime, as to launch a kernel. */
    const gpuc_cu_value relocatable = gpuc_cu_option_value(desc->options, "-rdc --relocatable-device-code");
    const char *cubin = strcmp(relocatable.text, "true") == 0 ? "-cubin -dlink" : "-cubin";
    gpuc_text_printf(options, "-x cu %s --keep --keep-dir %s -Xcompiler=@", is_virtual ? "-ptx" : cubin,
                     scratch);
}

/* An NVRTC that a variable names wins, and else the one that comes nearest to the device. If it does not know
 * the device, it makes PTX for an older one, which the driver compiles. */
static gpuc_status gpuc_cu_load_nvrtc(const gpuc_cu_device *device, gpuc_cu_search *search, gpuc_cu_rtc *rtc)
{
    static const char *const names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const gpuc_cu_offline nvcc = {
        "nvcc", "nvcc, with a host C++ compiler: install it, or set CUDA_HOME",
        "the toolkit's headers (cuda-toolkit from NVIDIA or conda-forge, or nvidia-cuda-toolkit on Debian)",
        gpuc_cu_put_nvcc_options};
    rtc->offline = &nvcc;
    const gpuc_cu_driver *driver = device->driver;
    const int wanted = device->architecture;
    gpuc_cu_rtc_calls calls;
    gpuc_status status = GPUC_OK;
    int best = 0;
    bool is_named = false;
    while (best != wanted && !is_named &&
           (status = gpuc_cu_load_next(search, names, &calls, sizeof calls)) == GPUC_OK) {
        const int target = gpuc_cu_nearest_target(&calls, wanted);
        if (!target)
            gpuc_text_printf(&search->tried, "%s cannot build for %s\n",
                             search->places.items[search->next - 1], device->target);
        if (target <= best) continue;
        best = target;
        rtc->calls = calls;
        is_named = search->next <= search->named;
    }
    gpuc_text_printf(&rtc->target, "--gpu-architecture=%s_%d", best && best != wanted ? "compute" : "sm",
                     best ? best : wanted);
    if (best) gpuc_cu_load_nvrtc_built_ins(&rtc->calls);
    if (is_named) return GPUC_OK;

    gpuc_cu_search later = GPUC_ZEROED;
    gpuc_cu_add_nvrtc_versions(driver, &later, driver->major + 4, driver->major + 1);
    if (later.named || (!best && gpuc_cu_load_next(&later, names, &calls, sizeof calls) == GPUC_OK))
        gpuc_text_printf(&search->tried, "%s is too new for the driver, which is for CUDA %s\n",
                         later.places.items[later.named ? 0 : later.next - 1], driver->version);
    if (best && search->named + later.named > 0)
        gpuc_text_printf(&rtc->remarks, "built by %s, since %s",
                         gpuc_os_library_file((gpuc_function)rtc->calls.compile), search->tried.data);
    gpuc_cu_end_search(&later);
    return best ? GPUC_OK : status;
}

const gpuc_cu_vendor *gpuc_cu_nvidia(void)
{
    static const char *const call_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const gpuc_cu_route_kind opencl = {"NVIDIA's OpenCL compiler",
                                              gpuc_cu_find_nvidia_opencl,
                                              GPUC_CU_EXTENSIONS GPUC_CU_INT64_ATOMICS,
                                              12,
                                              0,
                                              true};
    static const gpuc_cu_route_kind libclc = {
        "clang and libclc", gpuc_cu_find_libclc, GPUC_CU_EXTENSIONS, 12, 0, false};
    /* clang-format off */
    static const gpuc_cu_vendor vendor = {
        "CUDA", "NVIDIA", GPUC_CU_COMPILES_PTX, {{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}, "cuda"},
        /* The driver. With no hardware, the toolkit's own libcuda says that it is a stub. */
        GPUC_OS_PICK("libcuda.so.1", "nvcuda.dll"), call_names, 0, 1000, 10, GPUC_CU_STUB_LIBRARY,
        NULL, gpuc_cu_nvidia_error_name, gpuc_cu_name_nvidia_target,
        /* Binaries */
        1 << GPUC_PTX | 1 << GPUC_CUBIN, "PTX and cubins", "PTX or a cubin",
        /* CUDA C++ */
        "NVRTC", "NVRTC, from CUDA 11.2 or later: install it, or set CUDA_HOME", "cuda_fp16.h", "cccl",
        gpuc_cu_add_nvrtc_places, gpuc_cu_load_nvrtc,
        /* OpenCL C */
        "NVIDIA's OpenCL driver, or else clang and libclc", {&opencl, &libclc}, gpuc_cu_adapt_ptx};
    /* clang-format on */
    return &vendor;
}

GPUC_IF_LINKED(gpuc_cu_linked_last_error, "cudaGetLastError");

/* CUDA's driver keeps no last error, but the runtime that a test may use beside it does. That runtime is a
 * shared library, or is linked into the program. */
static gpuc_status gpuc_cu_open_cuda(const gpuc_driver_desc *desc, void **driver, uint32_t *count,
                                     gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_open(gpuc_cu_nvidia(), desc, driver, count, log);
    if (status) return status;
    gpuc_cu_driver *opened = (gpuc_cu_driver *)*driver;
    gpuc_cu_search search = GPUC_ZEROED;
    gpuc_cu_add_loaded(&search, GPUC_OS_PICK("libcudart", "cudart64_"));
    void *shared = search.places.count ? gpuc_os_library(search.places.items[0], NULL) : NULL;
    if (shared) opened->calls.take_last_error = (int (*)(void))gpuc_os_symbol(shared, "cudaGetLastError");
    opened->take_linked_last_error = gpuc_cu_linked_last_error;
    gpuc_cu_end_search(&search);
    return GPUC_OK;
}

const gpuc_backend *gpuc_cuda_backend(void)
{
    static gpuc_backend backend;
    backend.name = "cuda";
    backend.open = gpuc_cu_open_cuda;
    return gpuc_cu_complete_backend(&backend);
}
