/* A test for each verdict, as other tools must see them. The failure has a wrong tile and an unwritten edge.
 */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <signal.h>

enum { SIDE = 250 };

GPUC_SOURCE(grid, "kernel void add(global float *c, int side, int flawed) {\n"
                  "    int x = get_global_id(0), y = get_global_id(1);\n"
                  "    int off = flawed && x / 32 == 4 && y / 64 == 1 ? 3 + x % 32 * (y % 8) : 0;\n"
                  "    c[y * side + x] = as_float(as_int((float)(x + y)) + off);\n"
                  "}\n");

static void check_sums(int flawed)
{
    gpuc_buffer *c = GPUC_MATRIX(float, SIDE, SIDE, SIDE);
    GPUC_LAUNCH(GPUC_KERNEL(grid, "add"), gpuc_2d(SIDE - 2 * flawed, SIDE), c, (int)SIDE, flawed);
    GPUC_EXPECT_EACH(c, i, i / SIDE + i % SIDE, gpuc_ulp(2));
}

GPUC_TEST(matrix, passes)
{
    check_sums(0);
}

GPUC_TEST(matrix, fails)
{
    GPUC_NOTE("[  SKIPPED ] is no verdict here");
    check_sums(1);
}

GPUC_TEST(driver, crashes)
{
    raise(SIGSEGV);
}

GPUC_TEST(driver, skips)
{
    GPUC_NEEDS_EXTENSION("cl_no_such_thing");
}
