/* For the drivers that run no kernel: their events are always 1.5 ms apart. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_TEST(timed, by_events)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 4);
    GPUC_FILL(x, i, i);
    gpuc_native_buffer(x);
    GPUC_TIMED("idle", 3e6, 0) GPUC_FILL(x, i, -i);
    GPUC_EXPECT_EACH(x, i, -i);
}
