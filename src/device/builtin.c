#include "src/device/builtin.h"

#include "backends/cuda/cuda.h"
#include "backends/level_zero/level_zero.h"
#include "backends/opencl/opencl.h"

typedef const gpuc_backend *(*gpuc_backend_getter)(void);

/* In this order: opencl, cuda, hip, level-zero. */
static const gpuc_backend_getter gpuc_builtin_getters[] = {
    gpuc_opencl_backend, gpuc_cuda_backend, gpuc_hip_backend, gpuc_level_zero_backend, NULL,
};

GPUC_INTERNAL const gpuc_backend *gpuc_builtin_backend(size_t index)
{
    return index + 1 < GPUC_COUNT_OF(gpuc_builtin_getters) ? gpuc_builtin_getters[index]() : NULL;
}
