/* A fault for each of compute-sanitizer's tools, none of which changes the answer. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_CUDA(code, "__global__ void turn(const volatile int *x, const volatile int *unset, int *y) {\n"
                       "    __shared__ volatile int ring[32];\n"
                       "    const int i = threadIdx.x;\n"
                       "    ring[i] = (FAULT == 1 ? x[i + 1] : FAULT == 3 ? unset[i] : x[i]) & 0;\n"
                       "    if (FAULT == 4 && i < 17) __syncwarp(0xffff);\n"
                       "    if (FAULT != 2) __syncthreads();\n"
                       "    y[i] = ring[(i + 1) % 32] + i;\n"
                       "}\n");

static void turn(const char *options)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 32), *unset = GPUC_BUFFER(int, 32), *y = GPUC_BUFFER(int, 32);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(code, "turn", options), gpuc_group(gpuc_1d(32), 32, 1, 1), x, unset, y);
    GPUC_EXPECT_EACH(y, i, i);
}

GPUC_TEST(found, by_memcheck)
{
    turn("-DFAULT=1");
}

GPUC_TEST(found, by_racecheck)
{
    turn("-DFAULT=2");
}

GPUC_TEST(found, by_initcheck)
{
    turn("-DFAULT=3");
}

GPUC_TEST(found, by_synccheck)
{
    turn("-DFAULT=4");
}

GPUC_TEST(sound, twin)
{
    turn("-DFAULT=0");
}
