/* What the conformance suite leaves out on a backend that cannot name its variables. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(counter, "global int count = 5;\n"
                     "kernel void step(global int *out) { *out = count++; }\n");

static const int twice[] = {0, 1};

GPUC_TEST_EACH(plugin, variables_start_fresh, int, twice)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(counter, "step"), gpuc_1d(1), out);
    GPUC_LAUNCH(GPUC_KERNEL(counter, "step"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 6);
}

/* fails: no kernel named stop ... step */
GPUC_TEST(plugin, misspelt_kernel)
{
    GPUC_LAUNCH(GPUC_KERNEL(counter, "stop"), gpuc_1d(1));
}

/* fails: UR_RESULT_ERROR_INVALID_NULL_HANDLE */
GPUC_TEST(plugin, native_error)
{
    int (*finish)(void *) = (int (*)(void *))gpuc_symbol("urQueueFinish");
    GPUC_CALL(finish(gpuc_native_queue()));
    GPUC_CALL(finish(NULL));
}
