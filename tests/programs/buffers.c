/* Poisoning and freeing buffers, handles that are no good, and agreements on NaN. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(kernels, "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }\n"
                     "kernel void bump(global int *v) { v[get_global_id(0)] += 1; }\n"
                     "kernel void root(global float *y, global const float *x) {\n"
                     "    y[get_global_id(0)] = sqrt(x[get_global_id(0)]);\n"
                     "}\n");

static gpuc_buffer *count(gpuc_buffer *out, int64_t items)
{
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "count"), gpuc_1d(items), out);
    return out;
}

static const int64_t counts[] = {64, 100000};

GPUC_TEST_EACH(poison, is_overwritten, int64_t, counts)
{
    gpuc_buffer *out = GPUC_BUFFER(int, *param);
    for (int round = 0; round < 2; round++) {
        gpuc_poison(out);
        GPUC_EXPECT_EACH(count(out, *param), i, i);
    }
}

/* fails: 1 of ... elements ... never written */
GPUC_TEST_EACH(poison, shows_a_hole_in_a_filled_buffer, int64_t, counts)
{
    gpuc_buffer *out = GPUC_BUFFER(int, *param);
    GPUC_FILL(out, i, i);
    gpuc_poison(out);
    GPUC_EXPECT_EACH(count(out, *param - 1), i, i);
}

/* fails: 3 of 64 elements ... elements 5..7 were never written */
GPUC_TEST(poison, takes_a_slice)
{
    gpuc_buffer *out = count(GPUC_BUFFER(int, 64), 64);
    gpuc_poison(gpuc_slice(out, 5, 3));
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written past its end, at element 64 */
GPUC_TEST(poison, hides_no_stray_write)
{
    gpuc_poison(count(GPUC_BUFFER(int, 64), 65));
}

GPUC_TEST(freeing, leaves_other_buffers_and_timing_alone)
{
    gpuc_buffer *kept = count(GPUC_BUFFER(int, 64), 64), *gone = GPUC_BUFFER(int, 5000000);
    count(gpuc_slice(gone, 1024, 64), 64);
    gpuc_free(gone);
    gpuc_free(GPUC_BUFFER(int, 64));
    GPUC_TIMED("bump", 0, 0) GPUC_LAUNCH(GPUC_KERNEL(kernels, "bump"), gpuc_1d(64), kept);
    GPUC_EXPECT_EACH(kept, i, i + 1);
}

/* fails: written past its end, at element 64 */
GPUC_TEST(freeing, hides_no_stray_write)
{
    gpuc_free(count(GPUC_BUFFER(int, 64), 65));
}

/* fails: is a slice, and only a whole buffer can be freed */
GPUC_TEST(freeing, takes_no_slice)
{
    gpuc_free(gpuc_slice(GPUC_BUFFER(int, 64), 0, 8));
}

static void use(gpuc_buffer *bad, int how)
{
    static const int zeros[4] = {0};
    volatile int sum = 0;
    switch (how) {
    case 0: count(bad, 4); break;
    case 1: GPUC_FILL(bad, i, i); break;
    case 2: GPUC_FILL_RANDOM(bad, 0, 1); break;
    case 3: GPUC_FILL_ARRAY(bad, zeros, 4); break;
    case 4: GPUC_EXPECT_EACH(bad, i, i); break;
    case 5: GPUC_EXPECT_ARRAY(bad, zeros, 4); break;
    case 6: GPUC_EXPECT_BUFFER(count(GPUC_BUFFER(int, 4), 4), bad); break;
    case 7: GPUC_EXPECT_AGREE(bad); break;
    case 8: gpuc_slice(bad, 0, 1); break;
    case 9: gpuc_count(bad); break;
    case 10: gpuc_name_buffer(bad, NULL); break;
    case 11: gpuc_native_buffer(bad); break;
    case 12: gpuc_poison(bad); break;
    case 13: gpuc_free(bad); break;
    case 14: GPUC_FILL_NORMAL(bad, 0, 1); break;
    case 15: GPUC_FILL_EDGES(bad); break;
    case 16: sum += (int)GPUC_READ_DOUBLES(bad)[3]; break;
    default: sum += GPUC_READ(int, bad)[3]; break;
    }
}

static const int uses[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};

/* fails: has been freed */
GPUC_TEST_EACH(handles, freed, int, uses)
{
    gpuc_buffer *whole = count(GPUC_BUFFER(int, 8), 8), *part = gpuc_slice(whole, 0, 4);
    gpuc_free(whole);
    use(part, *param);
}

/* fails: is NULL, not a buffer */
GPUC_TEST_EACH(handles, null, int, uses)
{
    use(NULL, *param);
}

/* fails: is not a buffer of this test */
GPUC_TEST_EACH(handles, of_something_else, int, uses)
{
    use((gpuc_buffer *)gpuc_current_queue(), *param);
}

/* fails: is NULL, not a buffer */
GPUC_TEST(handles, read_at_length)
{
    const int *values = GPUC_READ(int, NULL);
    for (int i = 0; i < 100000000; i += 100000)
        GPUC_EXPECT_EQ(values[i], 0);
}

/* fails: gpuc_name_buffer needs a name, not NULL */
GPUC_TEST(names, of_a_buffer)
{
    gpuc_name_buffer(GPUC_BUFFER(int, 1), NULL);
}

/* fails: GPUC_GLOBAL needs a name, not NULL */
GPUC_TEST(names, of_a_global)
{
    GPUC_GLOBAL(kernels, NULL, int, 1);
}

/* fails: gpuc_symbol needs a name, not NULL */
GPUC_TEST(names, of_a_function)
{
    gpuc_symbol(NULL);
}

/* fails: y: 4 of 64 elements hold an earlier launch's result */
GPUC_TEST(reuse, of_what_was_written_through_a_native_handle)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *y = GPUC_BUFFER_SHARED(int, 64);
    int *values = (int *)gpuc_native_buffer(y);
    for (int i = 0; i < 64; i++)
        values[i] = i;
    GPUC_EXPECT_EACH(y, i, i);
    count(y, 60);
    GPUC_EXPECT_EACH(y, i, i);
}

static void agree_on_roots(int64_t inputs)
{
    gpuc_buffer *x = GPUC_BUFFER(float, inputs), *y = GPUC_BUFFER(float, 64);
    GPUC_FILL(x, i, i - 10);
    GPUC_LAUNCH(GPUC_KERNEL(kernels, "root"), gpuc_1d(64), y, x);
    GPUC_EXPECT_AGREE(y);
}

/* fails: y: NaN in 1 of 64 elements comes from a guard */
GPUC_TEST(agreement, on_a_guards_nan)
{
    agree_on_roots(63);
}

/* skips: there is no other device to agree with */
GPUC_TEST(agreement, on_right_nans)
{
    agree_on_roots(64);
}

/* fails: bytes of guards, are more than the device's largest buffer ... GPUC_BUFFER_PLAIN */
GPUC_TEST(sizes, count_the_guards)
{
    GPUC_BUFFER(uint8_t, gpuc_device()->max_buffer_bytes);
}
