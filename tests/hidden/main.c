/* Faults that leave the right answer behind, each beside a sound twin, and sound kernels that look like
 * faults. */
#define GPUCHECK_MAIN
#include "hidden.h"

#include <string.h>

GPUC_SOURCE_FILE(memory_cl, "kernels/memory.cl");
GPUC_SOURCE_FILE(memory_cu, "kernels/memory.cu");
GPUC_SOURCE_FILE(races_cl, "kernels/races.cl");
GPUC_SOURCE_FILE(races_cu, "kernels/races.cu");
GPUC_SOURCE_FILE(sound_cl, "kernels/sound.cl");
GPUC_SOURCE_FILE(sound_cu, "kernels/sound.cu");

bool in_cuda_cpp(void)
{
    return strcmp(gpuc_axis("in"), "cuda_cpp") == 0;
}

gpuc_kernel *memory_kernel(const char *name)
{
    return in_cuda_cpp() ? GPUC_KERNEL(memory_cu, name) : GPUC_KERNEL(memory_cl, name);
}

gpuc_kernel *race_kernel(const char *name, int bug)
{
    const char *options = bug ? "-DBUG=1" : "-DBUG=0";
    return in_cuda_cpp() ? GPUC_KERNEL(races_cu, name, options) : GPUC_KERNEL(races_cl, name, options);
}

gpuc_kernel *sound_kernel(const char *name)
{
    return in_cuda_cpp() ? GPUC_KERNEL(sound_cu, name) : GPUC_KERNEL(sound_cl, name);
}

gpuc_range in_groups(int items, int group)
{
    return gpuc_round_up(gpuc_group(gpuc_1d(items), group, 1, 1));
}

gpuc_buffer *drawn_ints(int count, int low, int high)
{
    gpuc_buffer *buffer = GPUC_BUFFER(int32_t, count);
    GPUC_FILL_RANDOM(buffer, low, high);
    return buffer;
}
