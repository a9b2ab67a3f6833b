/* Integers that equal their poison make a test run again, and a test need not do the same each time. */
#include "kernels.h"

static uint8_t next_byte(void)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (uint8_t)(state >> 56);
}

GPUC_TEST(reruns, bytes_may_differ_from_run_to_run)
{
    enum { COUNT = 1 << 20 };
    gpuc_buffer *all = GPUC_BUFFER(uint8_t, COUNT + 1), *part = gpuc_slice(all, 0, COUNT);
    GPUC_FILL(part, i, next_byte());
    GPUC_EXPECT_ARRAY(part, GPUC_READ(uint8_t, part), COUNT);
}

/* fails: element 1048576 was never written */
GPUC_TEST(reruns, one_unwritten_byte_among_those)
{
    enum { COUNT = 1 << 20 };
    gpuc_buffer *all = GPUC_BUFFER(uint8_t, COUNT + 1);
    GPUC_FILL(gpuc_slice(all, 0, COUNT), i, next_byte());
    GPUC_EXPECT(GPUC_READ(uint8_t, all));
}

static const uint8_t *count_bytes(int written)
{
    gpuc_buffer *v = GPUC_BUFFER(uint8_t, 256);
    GPUC_LAUNCH(GPUC_KERNEL(api, "bytes"), gpuc_1d(written), v);
    return GPUC_READ(uint8_t, v);
}

/* fails: element 255 was never written */
GPUC_TEST(reruns, work_done_once_hides_nothing)
{
    static bool warm;
    if (!warm) GPUC_FILL(GPUC_BUFFER(int, 1), i, 0);
    warm = true;
    GPUC_EXPECT_NE(count_bytes(255)[255], 0);
    GPUC_EXPECT_NE(count_bytes(256)[255], 0);
}

GPUC_TEST(reruns, a_reference_may_be_made_once)
{
    static uint8_t last;
    if (!last) last = count_bytes(256)[255];
    GPUC_EXPECT_EQ(count_bytes(256)[255], last);
}

/* fails: @: ... may never have been written ... did not look */
GPUC_TEST(reruns, a_look_that_never_comes_again)
{
    static int runs;
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_EXPECT(v);
    if (runs++ % 2 == 0) GPUC_EXPECT(GPUC_READ(int, v)); /* @ */
}

GPUC_TEST(reruns, only_the_first_run_is_in_a_fresh_process)
{
    static int runs;
    GPUC_NEEDS_FRESH_PROCESS();
    GPUC_EXPECT_EQ(runs++, 0);
    GPUC_EXPECT_EQ(count_bytes(256)[7], 7);
}

/* fails: never written */
GPUC_TEST(reruns, poison_shows_in_a_fresh_process)
{
    GPUC_NEEDS_FRESH_PROCESS();
    GPUC_EXPECT_EACH(GPUC_BUFFER(uint8_t, 1), i, 0x9d);
}

GPUC_SOURCE(reals, "kernel void set(global float *v, float x) { v[get_global_id(0)] = x; }\n"
                   "kernel void own_nan(global float *v) { v[0] = NAN; }\n");

/* The runs for poison and for NaNs come first, and find nothing. */
/* fails: v: 1 of 4 elements hold an earlier launch's result */
GPUC_TEST(reruns, the_last_reason_gets_its_runs_too)
{
    gpuc_buffer *v = GPUC_BUFFER(float, 4), *unknown = GPUC_BUFFER(float, 1);
    for (int items = 4; items >= 3; items--) {
        GPUC_LAUNCH(GPUC_KERNEL(reals, "set"), gpuc_1d(items), v, 2.0f);
        GPUC_EXPECT_EACH(v, i, 2);
    }
    GPUC_LAUNCH(GPUC_KERNEL(reals, "own_nan"), gpuc_1d(1), unknown);
    GPUC_EXPECT(GPUC_READ(float, unknown));
    GPUC_EXPECT_EQ(count_bytes(256)[7], 7);
}
