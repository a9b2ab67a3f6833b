#include "src/runner/protocol.h"
#include "src/base/hash.h"
#include "src/base/memory.h"

#include <string.h>

gpuc_job gpuc_job_for(const gpuc_run *run, const gpuc_test_result *result, uint32_t conditions)
{
    const uint32_t id = (uint32_t)(result - run->results.items), index = (uint32_t)result->test->case_index;
    const gpuc_job job = {id, index, result->seed, (uint8_t)conditions, GPUC_ZEROED, result->shape};
    return job;
}

#define GPUC_DEVICE_STRINGS(of) \
    &(of).name, &(of).vendor, &(of).platform, &(of).driver_version, &(of).api_version

gpuc_text gpuc_pack_device(const gpuc_device_info *info)
{
    const char *const *strings[] = {GPUC_DEVICE_STRINGS(*info)};
    gpuc_text packed = GPUC_ZEROED;
    gpuc_text_append(&packed, info, sizeof *info);
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++)
        gpuc_text_printf(&packed, "%s%c", *strings[i] ? *strings[i] : "", '\0');
    return packed;
}

gpuc_device_info gpuc_unpack_device(const gpuc_text *packed)
{
    gpuc_device_info info = GPUC_ZEROED;
    size_t at = GPUC_MIN(sizeof info, packed->size);
    memcpy(&info, gpuc_text_string(packed), at);
    info.id = info.backend = info.extensions = info.platform_extensions = info.opencl_c_features = "";
    const char **strings[] = {GPUC_DEVICE_STRINGS(info)};
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++) {
        *strings[i] = gpuc_copy_string(at < packed->size ? packed->data + at : "");
        at += strlen(*strings[i]) + 1;
    }
    return info;
}

uint64_t gpuc_device_identity(const gpuc_device_info *info)
{
    const char *const *strings[] = {GPUC_DEVICE_STRINGS(*info)};
    uint64_t hash = 0;
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++)
        hash = gpuc_hash_string(hash, *strings[i] ? *strings[i] : "");
    return hash;
}

uint64_t gpuc_hash_of_cases(void)
{
    static uint64_t hash;
    const gpuc_cases cases = gpuc_all_cases();
    if (hash) return hash;
    for (size_t i = 0; i < cases.count; i++)
        hash = gpuc_hash_string(hash + cases.items[i].test->host_only, cases.items[i].name);
    return hash;
}
