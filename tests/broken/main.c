/* Kernels and tests that are broken on purpose, each beside a sound twin. Suite `broken` must fail in every
 * test, on every device, and suite `sound` must pass. */
#define GPUCHECK_MAIN
#include "twins.h"

const gpuc_element number_types[12] = {{GPUC_TYPE_I8, 1},   {GPUC_TYPE_U8, 1},    {GPUC_TYPE_I16, 2},
                                       {GPUC_TYPE_U16, 2},  {GPUC_TYPE_I32, 4},   {GPUC_TYPE_U32, 4},
                                       {GPUC_TYPE_I64, 8},  {GPUC_TYPE_U64, 8},   {GPUC_TYPE_HALF, 2},
                                       {GPUC_TYPE_BF16, 2}, {GPUC_TYPE_FLOAT, 4}, {GPUC_TYPE_DOUBLE, 8}};

gpuc_buffer *counting(int64_t count)
{
    gpuc_buffer *buffer = GPUC_BUFFER(int32_t, count);
    GPUC_FILL(buffer, i, i);
    return buffer;
}
