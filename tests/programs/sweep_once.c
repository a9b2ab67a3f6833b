/* An accuracy sweep takes no part in adverse runs. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(reads, "kernel void peek(volatile global int *v, int at) { v[0] = 0 * v[at]; }\n");

static _Atomic int calls;

static double same(double x)
{
    calls++;
    return x;
}

static void sweep(void)
{
    gpuc_accuracy identity = GPUC_ACCURACY(float, "x", same, gpuc_equal());
    identity.inputs = 100;
    GPUC_EXPECT_ACCURATE(identity);
}

GPUC_TEST(sweep, alone)
{
    static int runs;
    calls = 0;
    sweep();
    if ((calls > 0) != (++runs == 1)) GPUC_FAIL("run %d made %d calls", runs, (int)calls);
}

GPUC_TEST(sweep, beside_a_stray_read)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(reads, "peek"), gpuc_1d(1), v, 4);
    sweep();
}
