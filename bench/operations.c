/* Times single operations on buffers of MIB mebibytes. Each test notes "TIME name microseconds", the best of
 * a few tries. Those in the suite `wrong` are meant to fail. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>
#include <time.h>

GPUC_SOURCE(nudge, "kernel void nudge(global const uint *x, global uint *y) { y[get_global_id(0)] = "
                   "x[get_global_id(0)] + 1; }\n");

static int64_t bytes(void)
{
    const char *mebibytes = getenv("MIB");
    return (mebibytes ? strtoll(mebibytes, NULL, 10) : 64) << 20;
}

static int64_t microseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define TIME(name, tries, ...)                                         \
    do {                                                               \
        int64_t best = INT64_MAX;                                      \
        for (int try_number = 0; try_number < (tries); try_number++) { \
            gpuc_sync();                                               \
            const int64_t start = microseconds();                      \
            __VA_ARGS__;                                               \
            const int64_t took = microseconds() - start;               \
            best = took < best ? took : best;                          \
        }                                                              \
        GPUC_NOTE("TIME %s %lld", name, (long long)best);              \
    } while (0)

/* Every element of y is 1 ulp above x's. */
GPUC_FIXTURE(floats)
{
    int64_t count;
    gpuc_buffer *x, *y;
};

GPUC_SETUP(floats)
{
    self->count = bytes() / 4;
    self->x = GPUC_BUFFER(float, self->count);
    self->y = GPUC_BUFFER(float, self->count);
    GPUC_FILL_RANDOM(self->x, 1, 1000);
    GPUC_LAUNCH(GPUC_KERNEL(nudge, "nudge"), gpuc_1d(self->count), GPUC_VIEW_AS(uint32_t, self->x),
                GPUC_VIEW_AS(uint32_t, self->y));
}

/* This one is timed as a whole run. */
GPUC_TEST_F(floats, once)
{
    GPUC_EXPECT_BUFFER(self->y, self->x, gpuc_close(1.3e-6, 1e-5));
}

GPUC_TEST_F(floats, expect_buffer)
{
    TIME("expect_buffer", 8, GPUC_EXPECT_BUFFER(self->y, self->x, gpuc_close(1.3e-6, 1e-5)));
    TIME("expect_buffer_ulp", 4, GPUC_EXPECT_BUFFER(self->y, self->x, gpuc_ulp(2)));
}

static int64_t plain_mismatches(const float *got, const float *want, int64_t count)
{
    int64_t mismatches = 0;
    for (int64_t i = 0; i < count; i++) {
        const float error = got[i] - want[i], allowed = 1e-5f + 1.3e-6f * (want[i] < 0 ? -want[i] : want[i]);
        mismatches += !(error <= allowed && -error <= allowed);
    }
    return mismatches;
}

static void read_natively(gpuc_buffer *buffer, float *host, size_t size)
{
    typedef int read_buffer(void *, void *, unsigned, size_t, size_t, void *, unsigned, void *, void *);
    typedef int copy_to_host(void *, uint64_t, size_t);
    void *native = gpuc_native_buffer(buffer);
    if (gpuc_device()->backend[0] == 'c')
        GPUC_CALL(((copy_to_host *)gpuc_symbol("cuMemcpyDtoH_v2"))(host, (uintptr_t)native, size));
    else
        GPUC_CALL(((read_buffer *)gpuc_symbol("clEnqueueReadBuffer"))(gpuc_native_queue(), native, 1, 0, size,
                                                                      host, 0, NULL, NULL));
}

GPUC_TEST_F(floats, expect_array)
{
    GPUC_NEEDS_BACKEND("opencl,cuda");
    const float *want = GPUC_READ(float, self->x);
    TIME("expect_array", 3, GPUC_EXPECT_ARRAY(self->y, want, self->count, gpuc_close(1.3e-6, 1e-5)));
    float *host = malloc((size_t)bytes());
    gpuc_defer(free, host);
    GPUC_REQUIRE(host);
    TIME("read_and_loop", 3, read_natively(self->y, host, (size_t)bytes());
         GPUC_EXPECT_EQ(plain_mismatches(host, want, self->count), 0));
}

GPUC_TEST_F(floats, streams)
{
    TIME("fill_random", 3, GPUC_FILL_RANDOM(self->x, -1, 1); gpuc_sync());
    TIME("fill", 2, GPUC_FILL(self->x, i, 0.5 * (double)i); gpuc_sync());
    TIME("expect_each", 2, GPUC_EXPECT_EACH(self->x, i, 0.5 * (double)i, gpuc_ulp(1)));
}

GPUC_TEST(narrow, types)
{
    gpuc_buffer *u8 = GPUC_BUFFER(uint8_t, bytes()), *half = GPUC_BUFFER(gpuc_half, bytes() / 2);
    GPUC_FILL(u8, i, i);
    TIME("expect_each_u8", 1, GPUC_EXPECT_EACH(u8, i, i & 255));
    TIME("fill_half", 1, GPUC_FILL(half, i, (float)(i & 1023)); gpuc_sync());
    TIME("expect_each_half", 1, GPUC_EXPECT_EACH(half, i, (float)(i & 1023), gpuc_ulp(1)));
}

GPUC_TEST(many, launches)
{
    gpuc_buffer *v = GPUC_BUFFER(uint32_t, 1000);
    GPUC_FILL(v, i, 0);
    TIME("1000_launches", 3,
         for (int round = 0; round < 1000; round++)
             GPUC_LAUNCH(GPUC_KERNEL(nudge, "nudge"), gpuc_1d(1000), v, v);
         gpuc_sync());
    GPUC_EXPECT_EACH(v, i, 3000);
}

GPUC_FIXTURE_ON(wrong, floats)
{
    char unused;
};

GPUC_TEST_F(wrong, everywhere)
{
    TIME("all_differ", 1, GPUC_EXPECT_BUFFER(GPUC_BASE(floats)->y, GPUC_BASE(floats)->x));
}
