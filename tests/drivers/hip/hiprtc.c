/* hipRTC over NVRTC, for the stand-in's "gfx90", which is sm_90. */
#include <hip/hiprtc.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

#define FORWARD(call) ((hiprtcResult)(call))

hiprtcResult hiprtcCompileProgram(hiprtcProgram prog, int numOptions, const char **options)
{
    static const char amd[] = "--offload-arch=gfx";
    const char *translated[64];
    char target[64];
    if (numOptions > 64) return HIPRTC_ERROR_INVALID_OPTION;
    for (int i = 0; i < numOptions; i++) {
        translated[i] = options[i];
        if (strncmp(options[i], amd, strlen(amd)) != 0) continue;
        snprintf(target, sizeof target, "--gpu-architecture=sm_%s", options[i] + strlen(amd));
        translated[i] = target;
    }
    return FORWARD(nvrtcCompileProgram((nvrtcProgram)prog, numOptions, translated));
}

/* clang-format off */
hiprtcResult hiprtcCreateProgram(hiprtcProgram *prog, const char *src, const char *name, int numHeaders,
                                 const char **headers, const char **includeNames)
{ return FORWARD(nvrtcCreateProgram((nvrtcProgram *)prog, src, name, numHeaders, headers, includeNames)); }
hiprtcResult hiprtcDestroyProgram(hiprtcProgram *prog) { return FORWARD(nvrtcDestroyProgram((nvrtcProgram *)prog)); }
hiprtcResult hiprtcAddNameExpression(hiprtcProgram prog, const char *name_expression)
{ return FORWARD(nvrtcAddNameExpression((nvrtcProgram)prog, name_expression)); }
hiprtcResult hiprtcGetLoweredName(hiprtcProgram prog, const char *name_expression, const char **lowered_name)
{ return FORWARD(nvrtcGetLoweredName((nvrtcProgram)prog, name_expression, lowered_name)); }
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram prog, size_t *logSizeRet)
{ return FORWARD(nvrtcGetProgramLogSize((nvrtcProgram)prog, logSizeRet)); }
hiprtcResult hiprtcGetProgramLog(hiprtcProgram prog, char *log)
{ return FORWARD(nvrtcGetProgramLog((nvrtcProgram)prog, log)); }
hiprtcResult hiprtcGetCodeSize(hiprtcProgram prog, size_t *codeSizeRet)
{ return FORWARD(nvrtcGetCUBINSize((nvrtcProgram)prog, codeSizeRet)); }
hiprtcResult hiprtcGetCode(hiprtcProgram prog, char *code) { return FORWARD(nvrtcGetCUBIN((nvrtcProgram)prog, code)); }
/* clang-format on */
