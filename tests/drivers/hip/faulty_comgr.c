/* Stands before the real comgr. With COMGR_FAULT=no-2.0 it refuses all OpenCL C 2.0. With
 * COMGR_FAULT=no-printf it fails to link a call of printf, in the words of ROCm 5.7. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include <amd_comgr.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

static const char *refusal(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                           amd_comgr_data_set_t input)
{
    static char source[1 << 16];
    amd_comgr_language_t language;
    amd_comgr_data_t data;
    size_t size = 0;
    if (kind == AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS) {
        amd_comgr_action_data_get_data(input, AMD_COMGR_DATA_KIND_SOURCE, 0, &data);
        amd_comgr_get_data(data, &size, NULL);
        if (size >= sizeof source) abort();
        amd_comgr_get_data(data, &size, source);
        source[size] = '\0';
        amd_comgr_release_data(data);
    }
    amd_comgr_action_info_get_language(info, &language);
    const char *fault = getenv("COMGR_FAULT");
    if (fault && strcmp(fault, "no-2.0") == 0)
        return language == AMD_COMGR_LANGUAGE_OPENCL_2_0 ? "error: no OpenCL C 2.0 today\n" : NULL;
    return kind == AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE && strstr(source, "printf(")
               ? "ld.lld: error: undefined symbol: __printf_alloc\n"
               : NULL;
}

amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                                       amd_comgr_data_set_t input, amd_comgr_data_set_t result)
{
    const char *words = refusal(kind, info, input);
    if (!words) return REAL(amd_comgr_do_action)(kind, info, input, result);
    amd_comgr_data_t log;
    amd_comgr_create_data(AMD_COMGR_DATA_KIND_LOG, &log);
    amd_comgr_set_data(log, strlen(words), words);
    amd_comgr_set_data_name(log, "comgr.log");
    amd_comgr_data_set_add(result, log);
    amd_comgr_release_data(log);
    return AMD_COMGR_STATUS_ERROR;
}
