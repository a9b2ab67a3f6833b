/* The smallest test that a working device passes. */
#include "include/checks.h"
#include "include/launch.h"
#include "src/test/execute.h"

GPUC_SOURCE(gpuc_health, "kernel void next(global int *v) { v[get_global_id(0)] += 1; }\n");

static void gpuc_health_body(const void *row GPUC_IMPL_MAYBE_UNUSED, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    GPUC_RUN_ONCE();
    const int32_t before[] = {1, 2, 3, 4}, after[] = {2, 3, 4, 5};
    gpuc_buffer *v = GPUC_BUFFER_FROM(int32_t, before, 4);
    GPUC_EXPECT_ARRAY(v, before, 4);
    GPUC_LAUNCH(GPUC_KERNEL(gpuc_health, "next"), gpuc_1d(4), v);
    GPUC_EXPECT_ARRAY(v, after, 4);
}

gpuc_outcome gpuc_execute_health_check(gpuc_session *session)
{
    const gpuc_test test = gpuc_test_of("gpucheck", "health", gpuc_health_body, NULL);
    const gpuc_case test_case = {"gpucheck.health", sizeof "gpucheck" - 1, &test, 0};
    const gpuc_execution execution = {&test_case, session, 0, 0, NULL, NULL, GPUC_ZEROED, 0};
    return gpuc_execute(&execution);
}
