/* Faults that only an exact tool finds, and sound tests that a simulator cannot run. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>
#include <string.h>

GPUC_SOURCE(code, "kernel void turn(global const int *x, global int *y, int n) {\n"
                  "    local int ring[32];\n"
                  "    const int i = get_local_id(0);\n"
                  "    ring[i] = ((volatile global const int *)x)[FAULT == 1 ? i + 1 : i] == 77777 * n;\n"
                  "    barrier(FAULT == 2 ? 0 : CLK_LOCAL_MEM_FENCE);\n"
                  "    y[i] = ring[(i + 1) % n] + i;\n"
                  "}\n");
GPUC_SOURCE(other, "kernel void one(global int *y) { y[0] = VALUE; }\n");

static void turn(const char *options)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 32), *y = GPUC_BUFFER(int, 32);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(code, "turn", options), gpuc_group(gpuc_1d(32), 32, 1, 1), x, y, 32);
    GPUC_EXPECT_EACH(y, i, i);
}

static bool is_simulated(void)
{
    return strcmp(gpuc_device()->platform, "Oclgrind") == 0;
}

static gpuc_buffer *one(const char *options)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(other, "one", options), gpuc_1d(1), y);
    return y;
}

GPUC_TEST(found, stray_read)
{
    turn("-DFAULT=1");
}

GPUC_TEST(found, race)
{
    turn("-DFAULT=2");
}

GPUC_TEST(sound, twin)
{
    turn("-DFAULT=0");
}

GPUC_TEST(unfit, no_build)
{
    GPUC_EXPECT_EACH(one(is_simulated() ? "-DVALUE=missing()" : "-DVALUE=1"), i, 1);
}

GPUC_TEST(unfit, crash)
{
    if (is_simulated()) abort();
    turn("-DFAULT=0");
}

GPUC_TEST(other, agreement)
{
    GPUC_EXPECT_AGREE(one(is_simulated() ? "-DVALUE=2" : "-DVALUE=1"));
}
