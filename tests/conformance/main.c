/* The backend conformance suite: what include/backend.h promises, tried through the public interface.
 *
 *     make conformance ARGS="--device=hip"
 *     make conformance ARGS="--plugin=./my_backend.so --device=mine"
 *
 * A test skips only for a language or a capability that the device does not claim. */
#define GPUCHECK_MAIN
#include "conformance.h"

const dialect opencl_c = {GPUC_OPENCL_C, gpuc_source_of_core_cl, gpuc_source_of_pointers_cl,
                          gpuc_source_of_globals_cl, gpuc_source_of_options_cl};
const dialect cuda_cpp = {GPUC_CUDA_CPP, gpuc_source_of_core_cu, gpuc_source_of_core_cu,
                          gpuc_source_of_globals_cu, gpuc_source_of_options_cu};

gpuc_buffer *counting(int64_t count)
{
    gpuc_buffer *buffer = GPUC_BUFFER(int32_t, count);
    GPUC_FILL(buffer, i, i);
    return buffer;
}

gpuc_buffer *zeros(int64_t count)
{
    gpuc_buffer *buffer = GPUC_BUFFER(int32_t, count);
    GPUC_FILL(buffer, i, 0);
    return buffer;
}
