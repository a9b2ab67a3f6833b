/* Sound kernels at their fixed point, which go astray on any values but their own. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(kernels, "#define I ((int)get_global_id(0))\n"
                     "kernel void roots(global int *parent) { parent[I] = I & ~3; }\n"
                     "kernel void stays(global int *parent) {}\n"
                     "kernel void jumps(global int *parent) {\n"
                     "    long above = parent[I];\n"
                     "    if (above > 63) above <<= 20;\n"
                     "    if (above > 1 && parent[above] != above) parent[I] = parent[above];\n"
                     "}\n"
                     "kernel void waits(volatile global int *parent) { while (parent[I] != (I & ~3)) {} }\n"
                     "kernel void marks(global int *parent) {\n"
                     "    if (parent[I] != (I & ~3)) parent[64] = 0;\n"
                     "}\n");

static void compress(const char *kernel)
{
    gpuc_buffer *parent = GPUC_BUFFER(int, 64);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "roots"), gpuc_1d(64), parent);
    GPUC_EXPECT_EACH(parent, i, i & ~3);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, kernel), gpuc_1d(64), parent);
    GPUC_EXPECT_EACH(parent, i, i & ~3);
}

GPUC_TEST(sound, crashes_on_probes)
{
    compress("jumps");
}

GPUC_TEST(sound, hangs_on_probes)
{
    compress("waits");
}

GPUC_TEST(sound, damages_a_guard_on_probes)
{
    compress("marks");
}

GPUC_TEST(broken, writes_nothing)
{
    compress("stays");
}
