/* Jobs whose time must grow no faster than they do. Each is SCALE times its usual size. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>

GPUC_SOURCE(jobs, "kernel void row(global float *y, long first) { y[first + get_global_id(0)] = first; }\n"
                  "kernel void copy(global const float *x, global float *y) {\n"
                  "    y[get_global_id(0)] = x[get_global_id(0)]; }\n"
                  "kernel void say(int n) { printf(\"said %d\\n\", n); }\n");

static int64_t scaled(int64_t usual)
{
    const char *scale = getenv("SCALE");
    return usual * (scale ? strtoll(scale, NULL, 10) : 1);
}

static gpuc_buffer *copy_of(gpuc_buffer *x)
{
    gpuc_buffer *y = GPUC_BUFFER(float, gpuc_count(x));
    GPUC_LAUNCH(GPUC_KERNEL(jobs, "copy"), gpuc_1d(gpuc_count(x)), x, y);
    return y;
}

static gpuc_buffer *ramp(int64_t count)
{
    gpuc_buffer *x = GPUC_BUFFER(float, count);
    GPUC_FILL(x, i, (float)i);
    return x;
}

GPUC_TEST(growth, reads_in_a_check)
{
    gpuc_buffer *x = ramp(scaled(30000));
    GPUC_EXPECT_EACH(copy_of(x), i, GPUC_READ(float, x)[i]);
}

GPUC_TEST(growth, buffers)
{
    for (int64_t left = scaled(500); left > 0; left--)
        GPUC_EXPECT_EACH(copy_of(ramp(100)), i, i);
}

GPUC_TEST(growth, native_handles)
{
    for (int64_t left = scaled(500); left > 0; left--) {
        gpuc_buffer *y = copy_of(ramp(100));
        gpuc_native_buffer(y);
        GPUC_EXPECT_EACH(y, i, i);
    }
}

GPUC_TEST(growth, padded_rows)
{
    const int64_t rows = scaled(800);
    gpuc_buffer *y = GPUC_MATRIX(float, rows, 60, 64);
    for (int64_t row = 0; row < rows; row++) {
        GPUC_LAUNCH(GPUC_KERNEL(jobs, "row"), gpuc_1d(60), y, 64 * row);
        GPUC_EXPECT_EACH(gpuc_slice(y, 60 * row, 60), i, 64 * row);
    }
}

GPUC_TEST(growth, one_output_for_native_inputs)
{
    gpuc_buffer *y = GPUC_BUFFER(float, 100);
    for (int64_t left = scaled(200); left > 0; left--) {
        gpuc_buffer *x = GPUC_BUFFER(float, 100);
        GPUC_FILL(x, i, i + left);
        gpuc_native_buffer(x);
        GPUC_LAUNCH(GPUC_KERNEL(jobs, "copy"), gpuc_1d(100), x, y);
        GPUC_EXPECT_EACH(y, i, i + left);
    }
}

GPUC_TEST(growth, const_input)
{
    GPUC_EXPECT_EACH(copy_of(ramp(scaled(1 << 20))), i, (float)i);
}

GPUC_TEST(growth, held_queues)
{
    gpuc_queue *queues[] = {gpuc_current_queue(), gpuc_new_queue()};
    gpuc_buffer *x = ramp(100), *y[] = {ramp(100), ramp(100)};
    for (int64_t launch = 0; launch < scaled(1000); launch++) {
        gpuc_use_queue(queues[launch % 2]);
        GPUC_LAUNCH(GPUC_KERNEL(jobs, "copy"), gpuc_1d(100), x, y[launch % 2]);
    }
    GPUC_EXPECT_BUFFER(y[0], y[1]);
}

GPUC_TEST(growth, field)
{
    typedef struct {
        float key, value;
    } pair;
    gpuc_buffer *keys = GPUC_FIELD(GPUC_BUFFER(pair, scaled(1 << 19)), pair, key);
    GPUC_FILL(keys, i, (float)i);
    GPUC_EXPECT_EACH(keys, i, (float)i);
}

GPUC_TEST(growth, strided_rows)
{
    const int64_t sizes[] = {scaled(400), 60}, strides[] = {64, 1};
    gpuc_buffer *y = GPUC_STRIDED(float, 2, sizes, strides);
    for (int64_t row = 0; row < sizes[0]; row++) {
        GPUC_FILL(gpuc_slice(y, 60 * row, 60), i, row);
        GPUC_EXPECT_EACH(gpuc_slice(y, 60 * row, 60), i, row);
    }
}

GPUC_TEST(growth, any_order)
{
    const int64_t count = scaled(1 << 17);
    GPUC_EXPECT_EACH(ramp(count), i, (double)(i * 7919 % count), gpuc_any_order(gpuc_ulp(1)));
}

GPUC_TEST(growth, host_buffers)
{
    static float values[1000];
    for (int64_t left = scaled(2000); left > 0; left--) {
        gpuc_buffer *x = GPUC_HOST_BUFFER(float, values, 1000);
        GPUC_FILL(x, i, i + left);
        GPUC_EXPECT_EACH(x, i, i + left);
    }
}

GPUC_TEST(growth, printed)
{
    for (int64_t left = scaled(100); left > 0; left--) {
        GPUC_LAUNCH(GPUC_KERNEL(jobs, "say"), gpuc_1d(1), 7);
        GPUC_EXPECT_PRINTED("said 7");
    }
}

GPUC_TEST(growth, adopted_buffers)
{
    void *handle = gpuc_native_buffer(ramp(100));
    for (int64_t left = scaled(500); left > 0; left--)
        GPUC_EXPECT_EACH(copy_of(GPUC_BUFFER_NATIVE(float, handle, 100)), i, i);
}
