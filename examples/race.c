/* Build it with -DFORGET_BARRIER. The kernel still gives the right answer, as --quick shows, because each
 * work-item happens to run after the one that it reads from. A plain run fails it. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#ifndef FORGET_BARRIER
#define FORGET_BARRIER 0
#endif

GPUC_SOURCE(steps, "kernel void differences(global const int *x, global int *y) {\n"
                   "    local int tile[64];\n"
                   "    const int i = get_local_id(0);\n"
                   "    tile[i] = x[i];\n"
                   "    if (SOUND) barrier(CLK_LOCAL_MEM_FENCE);\n"
                   "    y[i] = tile[i] - (i ? tile[i - 1] : 0);\n"
                   "}\n");

GPUC_TEST(race, differences)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 64), *y = GPUC_BUFFER(int, 64);
    GPUC_FILL(x, i, (i + 1) * (i + 1));
    gpuc_kernel *differences = GPUC_KERNEL(steps, "differences", FORGET_BARRIER ? "-DSOUND=0" : "-DSOUND=1");
    if (gpuc_kernel_attributes(differences)->max_group_items < 64) GPUC_SKIP("needs groups of 64");
    GPUC_LAUNCH(differences, gpuc_group(gpuc_1d(64), 64, 1, 1), x, y);
    GPUC_EXPECT_EACH(y, i, 2 * i + 1);
}
