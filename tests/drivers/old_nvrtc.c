/* An NVRTC that knows nothing after sm_80. Its other functions are those of the real one, which it links. */
#include <nvrtc.h>

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs)
{
    *numArchs = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs)
{
    *supportedArchs = 80;
    return NVRTC_SUCCESS;
}
