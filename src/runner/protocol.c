#include "src/runner/protocol.h"
#include "src/base/hash.h"
#include "src/base/memory.h"

#include <string.h>

#define GPUC_DEVICE_STRINGS(info)                                                                   \
    {                                                                                               \
        &(info).name, &(info).vendor, &(info).platform, &(info).driver_version, &(info).api_version \
    }

void gpuc_pack_device(const gpuc_device_info *info, gpuc_text *packed)
{
    const char *const *strings[] = GPUC_DEVICE_STRINGS(*info);
    gpuc_text_append(packed, info, sizeof *info);
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++) {
        if (*strings[i]) gpuc_text_put(packed, *strings[i]);
        gpuc_text_append(packed, "", 1);
    }
}

gpuc_device_info gpuc_unpack_device(const gpuc_text *packed)
{
    gpuc_device_info info = GPUC_ZEROED;
    size_t at = GPUC_MIN(sizeof info, packed->size);
    memcpy(&info, gpuc_text_string(packed), at);
    info.id = info.backend = info.extensions = info.platform_extensions = info.opencl_c_features = "";
    const char **strings[] = GPUC_DEVICE_STRINGS(info);
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++) {
        *strings[i] = gpuc_copy_string(at < packed->size ? packed->data + at : "");
        at += strlen(*strings[i]) + 1;
    }
    return info;
}

uint64_t gpuc_device_identity(const gpuc_device_info *info)
{
    const char *const *strings[] = GPUC_DEVICE_STRINGS(*info);
    uint64_t hash = 0;
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++)
        hash = gpuc_hash_string(hash, *strings[i] ? *strings[i] : "");
    return hash;
}
