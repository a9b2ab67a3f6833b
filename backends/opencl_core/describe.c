/* Finds out what a device is, and what works on it under the language versions that are picked here. */
#include "backends/opencl_core/driver.h"

#include <stdlib.h>
#include <string.h>

/* 12 for "OpenCL C 1.2 vendor"; 0 if there is no number. */
static uint32_t gpuc_cl_version_in(const char *text)
{
    text += strcspn(text, "0123456789");
    if (!text[0] || text[1] != '.' || !GPUC_IS_DIGIT(text[2])) return 0;
    return (uint32_t)((text[0] - '0') * 10 + (text[2] - '0'));
}

/* Some drivers pad their names with spaces. */
static char *gpuc_cl_ask_trimmed(gpuc_cl_query *query, uint32_t name)
{
    char *text = gpuc_cl_ask(query, name, NULL);
    const size_t start = strspn(text, " ");
    size_t size = strlen(text + start);
    while (size > 0 && text[start + size - 1] == ' ')
        size--;
    memmove(text, text + start, size);
    text[size] = '\0';
    return text;
}

static uint32_t gpuc_cl_ask_version(gpuc_cl_query *query, uint32_t name)
{
    char *text = gpuc_cl_ask(query, name, NULL);
    const uint32_t version = gpuc_cl_version_in(text);
    free(text);
    return version;
}

static char *gpuc_cl_ask_features(gpuc_cl_query *query)
{
    size_t size = 0;
    char *list = gpuc_cl_ask(query, GPUC_CL_DEVICE_OPENCL_C_FEATURES, &size);
    gpuc_text words = GPUC_ZEROED;
    for (size_t at = 0; at + sizeof(gpuc_cl_name_version) <= size; at += sizeof(gpuc_cl_name_version))
        gpuc_text_printf(&words, "%s%.64s", at > 0 ? " " : "",
                         list + at + offsetof(gpuc_cl_name_version, name));
    free(list);
    return words.data ? words.data : gpuc_copy_string("");
}

static void gpuc_cl_ask_limits(gpuc_cl_query *query, gpuc_device_info *info)
{
    /* A device that claims every type at once is a simulator, and runs on the CPU. */
    const uint64_t type = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_TYPE);
    if (type & GPUC_CL_DEVICE_TYPE_GPU) info->kind = GPUC_DEVICE_GPU;
    if (type & GPUC_CL_DEVICE_TYPE_CPU) info->kind = GPUC_DEVICE_CPU;
    info->compute_units = gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_MAX_COMPUTE_UNITS);
    info->memory_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_memory_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_LOCAL_MEM_SIZE);
    info->max_group_items = gpuc_cl_ask_size(query, GPUC_CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const uint32_t alignment_bits = gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_MEM_BASE_ADDR_ALIGN);
    info->view_alignment = GPUC_MAX(alignment_bits / 8, 1U);

    size_t size = 0, sides[3] = {1, 1, 1};
    char *reported = gpuc_cl_ask(query, GPUC_CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
    memcpy(sides, reported, GPUC_MIN(size, sizeof sides));
    free(reported);
    for (size_t i = 0; i < 3; i++)
        info->max_group_size[i] = sides[i];
}

static void gpuc_cl_choose_standards(gpuc_cl_device *device)
{
    device->first_standard = "";
    device->second_standard = device->runtime.later_standard;
    if (device->second_standard || (device->version < 30 && device->info.opencl_c_version < 20)) return;
    device->first_standard = device->version >= 30 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    device->second_standard = "-cl-std=CL1.2";
}

static bool gpuc_cl_find_shared_memory(gpuc_cl_query *query, gpuc_cl_device *device)
{
    gpuc_cl_api *api = &device->api;
    if (gpuc_has_word(device->info.extensions, "cl_intel_unified_shared_memory")) {
        api->SharedMemAllocINTEL = GPUC_CL_EXTENSION(device, SharedMemAllocINTEL);
        api->MemBlockingFreeINTEL = GPUC_CL_EXTENSION(device, MemBlockingFreeINTEL);
        api->EnqueueMemcpyINTEL = GPUC_CL_EXTENSION(device, EnqueueMemcpyINTEL);
        api->SetKernelArgMemPointerINTEL = GPUC_CL_EXTENSION(device, SetKernelArgMemPointerINTEL);
    }
    if (api->SharedMemAllocINTEL && api->MemBlockingFreeINTEL && api->EnqueueMemcpyINTEL &&
        api->SetKernelArgMemPointerINTEL)
        api->GetMemAllocInfoINTEL = GPUC_CL_EXTENSION(device, GetMemAllocInfoINTEL);
    device->has_usm =
        api->GetMemAllocInfoINTEL &&
        gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) != 0;
    return device->has_usm || (api->SVMAlloc && gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SVM_CAPABILITIES) &
                                                    GPUC_CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
}

static void gpuc_cl_find_spirv(gpuc_cl_query *query, gpuc_cl_device *device)
{
    const bool in_core = device->version >= 21;
    if (device->runtime.quirks & GPUC_CL_NO_SPIRV ||
        !(in_core || gpuc_has_word(device->info.extensions, "cl_khr_il_program")))
        return;
    if (!in_core) device->api.CreateProgramWithIL = GPUC_CL_EXTENSION(device, CreateProgramWithILKHR);
    char *versions = gpuc_cl_ask(query, GPUC_CL_DEVICE_IL_VERSION, NULL);
    for (const char *at = versions; device->api.CreateProgramWithIL && (at = strstr(at, "SPIR-V")) != NULL;
         at++)
        device->spirv_version = GPUC_MAX(device->spirv_version, gpuc_cl_version_in(at));
    free(versions);
}

static uint32_t gpuc_cl_ask_capabilities(gpuc_cl_query *query, gpuc_cl_device *device, uint32_t language)
{
    const char *extensions = device->info.extensions, *features = device->info.opencl_c_features;
    const bool is_3 = device->version >= 30, is_2 = !is_3 && device->version >= 20 && language >= 20;
    const bool variables =
        (is_2 || is_3) && gpuc_cl_ask_size(query, GPUC_CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE) > 0;
    device->runtime = gpuc_cl_runtime_of(&device->info, variables);
    /* Oclgrind takes a sub-buffer at any offset, and a copy would hide misaligned accesses from it. */
    if (device->runtime.quirks & GPUC_CL_SIMULATES) device->info.view_alignment = 1;
    gpuc_cl_choose_standards(device);
    const bool builds_2 = device->second_standard != NULL;

    uint32_t found = 0;
    if (gpuc_has_word(extensions, "cl_khr_fp16")) found |= GPUC_FP16;
    if (gpuc_has_word(extensions, "cl_khr_fp64")) found |= GPUC_FP64;
    char *profile = gpuc_cl_ask(query, GPUC_CL_DEVICE_PROFILE, NULL);
    if (strstr(profile, "FULL") || gpuc_has_word(extensions, "cles_khr_int64") ||
        gpuc_has_word(features, "__opencl_c_int64"))
        found |= GPUC_INT64;
    free(profile);
    if (gpuc_has_word(extensions, "cl_khr_int64_base_atomics")) found |= GPUC_INT64_ATOMICS;
    if (gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SINGLE_FP_CONFIG) & GPUC_CL_FP_DENORM)
        found |= GPUC_DENORMALS;
    if (gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_IMAGE_SUPPORT) &&
        !(device->runtime.quirks & GPUC_CL_NO_IMAGES))
        found |= GPUC_IMAGES;
    if (variables || (builds_2 && device->runtime.quirks & GPUC_CL_UNREPORTED_VARIABLES))
        found |= GPUC_DEVICE_GLOBALS;
    if (builds_2) found |= GPUC_LINEAR_IDS;
    if (gpuc_has_word(extensions, "cl_intel_subgroups") || gpuc_has_word(features, "__opencl_c_subgroups") ||
        ((is_2 || is_3) && gpuc_has_word(extensions, "cl_khr_subgroups")))
        found |= GPUC_SUB_GROUPS;
    if (is_2 || (is_3 && gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)))
        found |= GPUC_UNEVEN_GROUPS;
    if (gpuc_cl_find_shared_memory(query, device)) found |= GPUC_SHARED_MEMORY;
    return found;
}

gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log)
{
    if (device->examined) return GPUC_OK;
    gpuc_device_info *info = &device->info;
    gpuc_cl_query query = {device, GPUC_CL_OF_PLATFORM, device->platform, 0, GPUC_OK, log};
    info->platform = gpuc_cl_ask_trimmed(&query, GPUC_CL_PLATFORM_NAME);
    info->platform_extensions = gpuc_cl_ask_trimmed(&query, GPUC_CL_PLATFORM_EXTENSIONS);
    const uint32_t platform_version = gpuc_cl_ask_version(&query, GPUC_CL_PLATFORM_VERSION);

    query.subject = GPUC_CL_OF_DEVICE;
    query.object = device->id;
    info->name = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_NAME);
    info->vendor = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_VENDOR);
    info->driver_version = gpuc_cl_ask_trimmed(&query, GPUC_CL_DRIVER_VERSION);
    info->api_version = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_VERSION);
    info->extensions = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_EXTENSIONS);
    device->version = GPUC_MIN(platform_version, gpuc_cl_version_in(info->api_version));
    /* A loader exports the later calls whatever the device's version. */
    if (device->version < 22) device->api.SetProgramSpecializationConstant = NULL;
    if (device->version < 20) device->api.SVMAlloc = NULL;
    if (device->version < 12) device->api.CreateImage = NULL;
    if (device->version < 12) device->api.GetKernelArgInfo = NULL;
    if (device->version < 12) device->api.EnqueueFillBuffer = NULL;
    info->opencl_c_features = device->version >= 30 ? gpuc_cl_ask_features(&query) : "";
    gpuc_cl_ask_limits(&query, info);

    const uint32_t language = gpuc_cl_ask_version(&query, GPUC_CL_DEVICE_OPENCL_C_VERSION);
    device->has_compiler = gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_COMPILER_AVAILABLE) != 0;
    info->opencl_c_version = device->has_compiler ? GPUC_MIN(language, device->version) : 0;
    info->capabilities = gpuc_cl_ask_capabilities(&query, device, language);
    device->max_parameter_bytes = gpuc_cl_ask_size(&query, GPUC_CL_DEVICE_MAX_PARAMETER_SIZE);
    device->is_discrete = !gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_HOST_UNIFIED_MEMORY);
    gpuc_cl_find_spirv(&query, device);
    device->examined = query.status == GPUC_OK;
    return query.status;
}
