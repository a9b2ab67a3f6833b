/* The small test, ROUNDS times. Build it with -DGPUCHECK_MAIN. */
#include "gpucheck.h"

#include "small.h"

#include <stdio.h>

GPUC_SOURCE(blas, SMALL_KERNEL);

static void scale(const void *row, void *self)
{
    (void)row;
    (void)self;
    gpuc_buffer *x = GPUC_BUFFER(float, SMALL_COUNT);
    gpuc_buffer *y = GPUC_BUFFER(float, SMALL_COUNT);
    GPUC_FILL(x, i, 0.5 * (double)i);
    GPUC_LAUNCH(GPUC_KERNEL(blas, "scale"), gpuc_1d(SMALL_COUNT), 3.0f, x, y);
    GPUC_EXPECT_EACH(y, i, 1.5 * (double)i, gpuc_ulp(1));
}

GPUC_ADD_TESTS(rounds)
{
    for (int round = 0, rounds = small_rounds(); round < rounds; round++) {
        char name[32];
        snprintf(name, sizeof name, "scale_%d", round);
        const gpuc_test test = gpuc_test_of("blas", name, scale, NULL);
        gpuc_add_test(&test);
    }
}
