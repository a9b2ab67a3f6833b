/* Faults that leave the right answer behind, and that only a buffer's place, what lies around it, or a look
 * at a const argument can show. Each has sound neighbours that must pass. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(
    code,
    "#define I get_global_id(0)\n"
    "kernel void peek(global const uchar *x, global int *y, long at) {\n"
    "    *y = ((volatile global const uchar *)x)[at] >> 8;\n"
    "}\n"
    "kernel void idle(global const uchar *x, global int *y) { *y = 0; }\n"
    "kernel void fours(global const float *x, global float *y, int n) {\n"
    "    if (4 * I + 3 < n) ((global float4 *)y)[I] = ((global const float4 *)x)[I];\n"
    "    else for (int k = 4 * I; k < n; k++) y[k] = x[k];\n"
    "}\n"
    "#define EXTREME(T) kernel void extreme_##T(global const T *x, global T *y, int n, int most) { \\\n"
    "    T best = x[0]; for (int k = 1; k < n; k++) if (most ? x[k] > best : x[k] < best) best = x[k]; \\\n"
    "    *y = best; }\n"
    "EXTREME(float) EXTREME(int) EXTREME(uint)\n"
    "kernel void raise(global int *y) { atomic_max(y, (int)I); }\n"
    "kernel void weigh(global const int *x, global int *y, int n) {\n"
    "    int sum = 0; for (int k = 0; k < 8; k++) sum += x[k] * (k < n); *y = sum;\n"
    "}\n"
    "kernel void add_one(global const int *x, global int *y, long spoil) {\n"
    "    y[I] = x[I] + 1;\n"
    "    if (I == 0 && spoil >= 0) ((global int *)x)[spoil] = -7;\n"
    "}\n");

static gpuc_buffer *counting(int64_t count)
{
    gpuc_buffer *buffer = GPUC_BUFFER(int32_t, count);
    GPUC_FILL(buffer, i, i);
    return buffer;
}

static void peek(gpuc_buffer *x, int64_t at)
{
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "peek"), gpuc_1d(1), GPUC_VIEW_AS(uint8_t, x), y, at);
    GPUC_EXPECT_EACH(y, i, 0);
}

static gpuc_buffer *named(gpuc_buffer *buffer)
{
    gpuc_name_buffer(buffer, "x");
    GPUC_FILL(buffer, i, i % 100);
    return buffer;
}

GPUC_TEST_GRID(fence, first_and_last_byte_can_be_read, "bytes = 1, 13, 4096, 100001")
{
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, gpuc_axis_int("bytes")));
    peek(x, 0);
    peek(x, gpuc_count(x) - 1);
}

/* fails: x was read or written ... past its end, by launch 1, of peek */
GPUC_TEST(fence, one_byte_past_an_odd_size)
{
    peek(named(GPUC_BUFFER(uint8_t, 13)), 13);
}

/* fails: x was read or written ... before its start */
GPUC_TEST(fence, one_byte_before_a_large_buffer)
{
    peek(named(GPUC_BUFFER(int32_t, 100001)), -1);
}

/* fails: x was read or written ... past its end */
GPUC_TEST(fence, past_a_plain_buffer)
{
    peek(named(GPUC_BUFFER_PLAIN(int32_t, 9)), 36);
}

GPUC_TEST(fence, last_rows_padding_is_the_matrixs_own)
{
    peek(named(GPUC_MATRIX(int32_t, 3, 5, 8)), 3 * 8 * 4 - 1);
}

/* fails: x was read or written ... past its end */
GPUC_TEST(fence, past_a_slice_at_the_end)
{
    peek(gpuc_slice(named(GPUC_BUFFER(uint8_t, 1031)), 1024, 7), 7);
}

GPUC_TEST(fence, slice_may_read_its_buffer)
{
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, 1031));
    peek(gpuc_slice(x, 1024, 2), -1024);
    peek(gpuc_slice(x, 3, 2), 1027);
}

/* fails: x was read or written ... past its end */
GPUC_TEST(fence, first_element_of_an_empty_buffer)
{
    peek(named(GPUC_BUFFER(int32_t, 0)), 3);
}

GPUC_TEST(fence, empty_buffers_and_slices_are_arguments)
{
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, 1024)), *y = GPUC_BUFFER(int32_t, 1);
    gpuc_buffer *empty[] = {named(GPUC_BUFFER(uint8_t, 0)), GPUC_BUFFER_PLAIN(uint8_t, 0),
                            GPUC_BUFFER_FROM(uint8_t, (uint8_t *)NULL, 0), gpuc_slice(x, 1024, 0),
                            gpuc_slice(x, 5, 0)};
    for (size_t k = 0; k < 5; k++) {
        GPUC_FILL_RANDOM(empty[k], 0, 9);
        GPUC_EXPECT(GPUC_READ(uint8_t, empty[k]) != NULL);
        GPUC_LAUNCH(GPUC_KERNEL(code, "idle"), gpuc_1d(1), empty[k], y);
    }
    GPUC_EXPECT_EACH(y, i, 0);
}

GPUC_TEST(fence, kernel_may_assume_an_aligned_start)
{
    gpuc_buffer *x = named(GPUC_BUFFER(float, 1001)), *y = GPUC_BUFFER(float, 1001);
    GPUC_LAUNCH(GPUC_KERNEL(code, "fours"), gpuc_1d(251), x, y, 1001);
    GPUC_EXPECT_BUFFER(y, x);
}

GPUC_TEST_GRID(overread, allowed_on_either_side, "bytes = 3, 70000")
{
    const int64_t bytes = gpuc_axis_int("bytes");
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, 13));
    peek(x, 0);
    gpuc_allow_overread(x, bytes);
    gpuc_allow_overread(x, -bytes);
    peek(x, 12 + bytes);
    peek(x, -bytes);
    GPUC_EXPECT_EACH(x, i, i);
}

/* fails: x was read or written ... past its end */
GPUC_TEST(overread, further_than_allowed)
{
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, 13));
    gpuc_allow_overread(x, 3);
    peek(x, 16);
}

/* fails: x was read or written ... before its start */
GPUC_TEST(overread, on_the_other_side)
{
    gpuc_buffer *x = named(GPUC_BUFFER(uint8_t, 13));
    gpuc_allow_overread(x, 3);
    peek(x, -1);
}

/* fails: @: ... allow the overread before taking its native handle */
GPUC_TEST(overread, after_the_handle_is_out)
{
    gpuc_buffer *x = counting(4);
    gpuc_native_buffer(x);
    gpuc_allow_overread(x, 4); /* @ */
}

#define EXTREME(type, name, columns, most)                                            \
    gpuc_buffer *x = GPUC_MATRIX(type, 1, 5, 8), *y = GPUC_BUFFER(type, 1);           \
    GPUC_FILL(x, i, 1 + i);                                                           \
    GPUC_LAUNCH(GPUC_KERNEL(code, "extreme_" name), gpuc_1d(1), x, y, columns, most); \
    GPUC_EXPECT_EACH(y, i, (most) ? 5 : 1)

/* fails: depends on what lies around a buffer ... got 1.305771e+36 */
GPUC_TEST(values, maximum_over_real_padding)
{
    EXTREME(float, "float", 6, 1);
}

/* fails: depends on what lies around a buffer ... got -2.6 */
GPUC_TEST(values, minimum_over_real_padding)
{
    EXTREME(float, "float", 6, 0);
}

/* fails: depends on what lies around a buffer ... got 2139062143 */
GPUC_TEST(values, maximum_over_signed_padding)
{
    EXTREME(int32_t, "int", 6, 1);
}

/* fails: depends on what lies around a buffer ... got 0, */
GPUC_TEST(values, minimum_over_unsigned_padding)
{
    EXTREME(uint32_t, "uint", 6, 0);
}

/* fails: in one that was not filled ... got 2139062143 */
GPUC_TEST(values, atomic_maximum_on_an_unfilled_output)
{
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "raise"), gpuc_1d(8), y);
    GPUC_EXPECT_EACH(y, i, 7);
}

GPUC_TEST(values, padding_times_zero)
{
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "weigh"), gpuc_1d(1), named(GPUC_MATRIX(int32_t, 1, 5, 8)), y, 5);
    GPUC_EXPECT_EACH(y, i, 10);
}

GPUC_TEST(values, results_may_be_the_extremes)
{
    gpuc_buffer *x = GPUC_BUFFER(uint32_t, 1), *y = GPUC_BUFFER(uint32_t, 1);
    GPUC_FILL(x, i, 0);
    GPUC_LAUNCH(GPUC_KERNEL(code, "extreme_uint"), gpuc_1d(1), x, y, 1, 0);
    GPUC_EXPECT_EQ(*GPUC_READ(uint32_t, y), 0);
}

#define ADD_ONE(x, y, spoil) GPUC_LAUNCH(GPUC_KERNEL(code, "add_one"), gpuc_1d(8), x, y, spoil)

/* fails: @: x: written, though it was passed to a const pointer ... element 8: from 8 to -7 ... launch 1, of
 * add_one */
GPUC_TEST(constant, small)
{
    gpuc_buffer *x = counting(9), *y = GPUC_BUFFER(int32_t, 8);
    ADD_ONE(x, y, 8); /* @ */
    GPUC_EXPECT_EACH(y, i, i + 1);
}

/* fails: const pointer ... element 1234567: from 1234567 to -7 */
GPUC_TEST(constant, large_and_never_checked)
{
    ADD_ONE(counting(1300000), GPUC_BUFFER(int32_t, 8), 1234567);
}

/* fails: const pointer ... row 2, column 1 */
GPUC_TEST(constant, matrix)
{
    ADD_ONE(named(GPUC_MATRIX(int32_t, 3, 8, 10)), GPUC_BUFFER(int32_t, 8), 21);
}

/* fails: x: written ... launch 1, */
GPUC_TEST(constant, filled_again_before_any_check)
{
    gpuc_buffer *x = counting(9);
    ADD_ONE(x, GPUC_BUFFER(int32_t, 8), 8);
    GPUC_FILL(x, i, i);
}

static void take_turns(int64_t count, int spoiled_step)
{
    gpuc_buffer *both[] = {counting(count), counting(count)};
    for (int step = 0; step < 4; step++)
        ADD_ONE(both[step % 2], both[1 - step % 2], step == spoiled_step ? count - 1 : -1);
    GPUC_EXPECT_EACH(gpuc_slice(both[0], 0, 8), i, i + 4);
}

GPUC_TEST_GRID(constant, buffers_take_turns, "count = 9, 20000")
{
    take_turns(gpuc_axis_int("count"), -1);
}

/* fails: const pointer ... launch 2, */
GPUC_TEST(constant, result_of_an_earlier_launch)
{
    take_turns(9, 1);
}

GPUC_TEST(constant, also_passed_to_a_pointer_that_writes)
{
    gpuc_buffer *x = counting(8);
    ADD_ONE(x, x, -1);
    GPUC_EXPECT_EACH(x, i, i + 1);
}

static void use_halves(int64_t spoil)
{
    gpuc_buffer *x = counting(2048), *low = gpuc_slice(x, 0, 1024), *high = gpuc_slice(x, 1024, 1024);
    ADD_ONE(high, low, spoil);
    ADD_ONE(x, high, -1);
    GPUC_EXPECT_EACH(gpuc_slice(high, 0, 8), i, 1026 + i);
}

GPUC_TEST(constant, disjoint_slices)
{
    use_halves(-1);
}

/* fails: const pointer ... element 1033 */
GPUC_TEST(constant, beside_a_slice_that_is_written)
{
    use_halves(9);
}

GPUC_TEST(constant, written_later_in_another_queue)
{
    gpuc_buffer *x = counting(8), *y = GPUC_BUFFER(int32_t, 8);
    ADD_ONE(x, GPUC_BUFFER(int32_t, 8), -1);
    gpuc_sync();
    gpuc_use_queue(gpuc_new_queue());
    ADD_ONE(x, y, -1);
    ADD_ONE(y, x, -1);
    GPUC_EXPECT_EACH(x, i, i + 2);
}

GPUC_TEST(constant, restored_between_timed_runs)
{
    gpuc_buffer *x = counting(8), *y = counting(8);
    GPUC_TIMED("both ways", 0, 0)
    {
        ADD_ONE(x, y, -1);
        ADD_ONE(y, x, -1);
    }
    GPUC_EXPECT_EACH(x, i, i + 2);
}

/* fails: const pointer */
GPUC_TEST(constant, before_the_handle_is_out)
{
    gpuc_buffer *x = counting(9);
    ADD_ONE(x, GPUC_BUFFER(int32_t, 8), 8);
    gpuc_native_buffer(x);
}

/* Only a tool that looks for reads of unwritten memory can tell that this branches on some. */
GPUC_TEST(unwritten, input_that_decides_nothing)
{
    gpuc_buffer *x = GPUC_BUFFER(int32_t, 2);
    GPUC_LAUNCH(GPUC_KERNEL(code, "extreme_int"), gpuc_1d(1), x, GPUC_BUFFER(int32_t, 1), 2, 1);
}
