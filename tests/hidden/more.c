/* Further kinds of fault, and the four ways to opt out. */
#include "hidden.h"

TWINS(write_beyond_guard)
{
    check_scatter(bug, 99, 3000);
}

/* The rows fall, or with a sign of -1 rise, so each window's first value wins. */
static void check_pool(int bug, float sign)
{
    enum { ROWS = 4, COLUMNS = 20, PITCH = 24, WINDOWS = 7 };
    gpuc_buffer *x = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH), *y = GPUC_BUFFER(float, ROWS *WINDOWS);
    GPUC_FILL(x, i, sign * (float)(500 - i));
    GPUC_LAUNCH(memory_kernel("pool"), gpuc_group(gpuc_2d(WINDOWS, ROWS), WINDOWS, 1, 1), x, y, (int)COLUMNS,
                (int)PITCH, sign, bug);
    GPUC_EXPECT_EACH(y, i, sign * (float)(500 - (int)(i / WINDOWS * COLUMNS + i % WINDOWS * 3)));
}

TWINS(padding_in_maximum)
{
    check_pool(bug, 1);
}

TWINS(padding_in_minimum)
{
    check_pool(bug, -1);
}

TWINS(maximum_into_unset_output)
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 60), *peaks = GPUC_BUFFER(int32_t, 12);
    GPUC_FILL(x, i, i);
    if (!bug) GPUC_FILL(peaks, i, 0);
    GPUC_LAUNCH(memory_kernel("peak_of_fives"), in_groups(60, 20), x, peaks);
    GPUC_EXPECT_EACH(peaks, i, 5 * i + 4);
}

TWINS(const_input_changed)
{
    gpuc_buffer *x = GPUC_BUFFER(int16_t, 3 * 50), *y = GPUC_BUFFER(int16_t, 50);
    GPUC_FILL(x, i, -i);
    GPUC_LAUNCH(memory_kernel("median_of_three"), in_groups(50, 25), x, y, bug);
    GPUC_EXPECT_EACH(y, i, -3 * i - 1);
}

TWINS(queues_not_ordered)
{
    enum { COUNT = 200 };
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *staged = GPUC_BUFFER(float, COUNT);
    gpuc_buffer *y = GPUC_BUFFER(float, COUNT);
    gpuc_kernel *copy = memory_kernel("copy_floats");
    gpuc_queue *other = gpuc_new_queue();
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(copy, in_groups(COUNT, 50), x, staged);
    if (!bug) gpuc_sync();
    gpuc_use_queue(other);
    GPUC_LAUNCH(copy, in_groups(COUNT, 50), staged, y);
    GPUC_EXPECT_EACH(y, i, i);
}

TWINS(scratch_shared_by_scans)
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 256), *y = GPUC_BUFFER(int32_t, 256);
    GPUC_FILL(x, i, i % 4 ? 1 : -1);
    GPUC_LAUNCH(race_kernel("count_signs", bug), in_groups(256, 128), x, y);
    GPUC_EXPECT_EACH(y, i, i % 4 ? 96 : 32);
}

TWINS(update_lost)
{
    gpuc_buffer *vertices = GPUC_BUFFER(uint8_t, 120), *degrees = GPUC_BUFFER(int32_t, 40);
    GPUC_FILL(vertices, i, i % 40);
    GPUC_FILL(degrees, i, 0);
    GPUC_LAUNCH(race_kernel("count_degrees", bug), in_groups(120, 120), vertices, degrees);
    GPUC_EXPECT_EACH(degrees, i, 3);
}

TWINS(local_argument_too_small)
{
    gpuc_buffer *x = GPUC_BUFFER(int64_t, 128), *y = GPUC_BUFFER(int64_t, 128);
    GPUC_FILL(x, i, i << 33);
    GPUC_LAUNCH(memory_kernel("reverse_longs"), in_groups(128, 64), x, y,
                gpuc_local(64 * (bug ? sizeof(int32_t) : sizeof(int64_t))));
    GPUC_EXPECT_EACH(y, i, (i ^ 63) << 33);
}

TWINS(rows_misaligned)
{
    enum { ROWS = 6, WIDTH = 10 };
    const int pitch = 4 * WIDTH + (bug ? 2 : 4);
    gpuc_buffer *image = GPUC_MATRIX(uint8_t, ROWS, 4 * WIDTH, pitch),
                *y = GPUC_BUFFER(uint8_t, ROWS * WIDTH);
    GPUC_FILL(image, i, i / 2);
    GPUC_LAUNCH(memory_kernel("green"), gpuc_group(gpuc_2d(WIDTH, ROWS), WIDTH, 1, 1), image, y, (int)WIDTH,
                pitch);
    GPUC_EXPECT_EACH(y, i, 2 * i);
}

TWINS(slice_misaligned)
{
    gpuc_buffer *whole = GPUC_BUFFER(float, 70), *y = GPUC_BUFFER(float, 30);
    GPUC_FILL(whole, i, 3 + i % 2);
    GPUC_LAUNCH(memory_kernel("squared_norms"), in_groups(30, 10), gpuc_slice(whole, bug ? 3 : 2, 60), y);
    GPUC_EXPECT_EACH(y, i, 25);
}

TWINS_IN(barrier_fences_wrong_memory, "in = opencl_c")
{
    gpuc_buffer *spill = GPUC_BUFFER(int32_t, 80), *y = GPUC_BUFFER(int32_t, 80);
    GPUC_LAUNCH(race_kernel("rotate_in_group", bug), in_groups(80, 40), spill, y);
    GPUC_EXPECT_EACH(y, i, i % 40 == 39 ? (i - 39) * (i - 39) : (i + 1) * (i + 1));
}

TWINS_IN(shuffle_from_absent_lane, "in = cuda_cpp")
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 4 * 14), *counts = GPUC_BUFFER(int32_t, 4);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(memory_kernel("count_odd"), in_groups(4 * 14, 14), x, counts, bug);
    GPUC_EXPECT_EACH(counts, i, 7);
}

/* The broken twin's input is reversed, and its tolerance is wider than the data. */
TWINS(tolerance_too_loose)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 50), *y = GPUC_BUFFER(float, 50);
    GPUC_FILL(x, i, (double)(bug ? 49 - i : i) / 1024);
    GPUC_LAUNCH(memory_kernel("copy_floats"), in_groups(50, 50), x, y);
    GPUC_EXPECT_EACH(y, i, (double)i / 1024, gpuc_abs(bug ? 0.1 : 1e-6));
}

/* ---- In these, the sound twin says that it means what it does. ---- */

TWINS(wrong_element_type)
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 50), *y = GPUC_BUFFER(int32_t, 50);
    GPUC_FILL(x, i, (1 << 30) + i);
    GPUC_LAUNCH(memory_kernel("copy_floats"), in_groups(50, 50), bug ? x : GPUC_VIEW_AS(float, x),
                GPUC_VIEW_AS(float, y));
    GPUC_EXPECT_EACH(y, i, (1 << 30) + i);
}

/* The kernel reads three rows of 13 floats too many. */
TWINS(overread_beyond_allowance)
{
    check_transpose(1, sizeof(float) * 13 * (bug ? 1U : 3U));
}

/* Only a CPU can be trusted to start with the first work-item. */
TWINS_IN(order_relied_on, "in = opencl_c")
{
    if (gpuc_device()->kind == GPUC_DEVICE_GPU) GPUC_SKIP("needs work-items that run in order");
    if (!bug) GPUC_ALLOW_RACES();
    check_nibbles(1);
}

TWINS(race_with_any_winner)
{
    if (!bug) GPUC_ALLOW_RACES();
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 128), *place = GPUC_BUFFER(int32_t, 1);
    GPUC_FILL(x, i, i % 10);
    GPUC_LAUNCH(race_kernel("find_any", 0), in_groups(128, 64), x, place, 7);
    GPUC_EXPECT_EQ(*GPUC_READ(int32_t, place) % 10, 7);
}

/* Each repetition has a seed of its own, so the same seed twice is a rerun. */
TWINS(body_with_side_effect)
{
    static uint64_t last_seed;
    if (!bug) GPUC_RUN_ONCE();
    GPUC_EXPECT_NE(gpuc_seed(), last_seed);
    last_seed = gpuc_seed();
    check_transpose(0, 0);
}
