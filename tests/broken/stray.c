/* Kernels that go outside their buffers, though every element inside is right. */
#include "twins.h"

#define KERNEL(name) GPUC_KERNEL(writes, name)

/* fails: @: out: written past its end, at elements 12..15 of 12 ... launch 1, of count */
TWINS(range_too_long)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(bug ? 16 : 12), out, 0, 1); /* @ */
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: out: written past its end, at element 13 of 13 */
TWINS_EACH(one_zero_past_the_end, gpuc_element, number_types)
{
    gpuc_buffer *out = BUFFER_OF(row, 13);
    GPUC_LAUNCH(KERNEL("clear"), gpuc_1d(13 + bug), out, (int32_t)row.size);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: to: written past its end, at element 13 of 13 */
TWINS_EACH(guard_copied_onto_guard, gpuc_element, number_types)
{
    gpuc_buffer *from = BUFFER_OF(row, 13), *to = BUFFER_OF(row, 13);
    GPUC_FILL(from, i, i);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(13 + bug), to, from, (int32_t)row.size);
    GPUC_EXPECT_EACH(to, i, i);
}

/* fails: y: written past its end, at elements 12..15 */
TWINS(guard_scaled_in_place)
{
    gpuc_buffer *y = GPUC_BUFFER(float, 12);
    GPUC_FILL(y, i, i);
    GPUC_LAUNCH(KERNEL("triple"), gpuc_1d(bug ? 16 : 12), y, y);
    GPUC_EXPECT_EACH(y, i, 3 * i);
}

/* fails: out: written before its start, at element -1 of 12 ... found -1 */
TWINS(index_minus_one)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12 + bug), out, 11, -1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: scratch: written past its end, at elements 12..15 */
TWINS(buffer_that_nothing_checks)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 16), *scratch = GPUC_BUFFER(int32_t, bug ? 12 : 16);
    GPUC_LAUNCH(KERNEL("with_scratch"), gpuc_1d(16), out, scratch);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written past its end, at element 12 of 12 */
TWINS(test_with_no_check)
{
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(1), GPUC_BUFFER(int32_t, 12), 11 + bug, 1);
}

/* fails: at element 50 of 50 */
TWINS(bound_that_includes_the_length)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 50);
    GPUC_LAUNCH(KERNEL("bounded"), gpuc_1d(64), out, 50, bug);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: at elements 14..15 of 14 */
TWINS(vector_store_over_the_tail)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 14);
    GPUC_LAUNCH(KERNEL("by_fours"), gpuc_1d(4), out, 14, bug);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: at element 3 of 3 */
TWINS(four_floats_for_three)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 3);
    GPUC_LAUNCH(KERNEL("points"), gpuc_1d(1), out, bug);
    GPUC_EXPECT_EACH(out, i, 1);
}

/* fails: bins: written past its end, at element 4 of 4 */
TWINS(atomic_past_the_last_bin)
{
    gpuc_buffer *bins = counting(4);
    GPUC_LAUNCH(KERNEL("tally"), gpuc_1d(20), bins, 4, bug);
}

/* The first and last byte of each guard. */
static const int32_t edges[] = {-4096, -1, 7, 7 + 4095};

/* fails: bytes: written ... (1 guard byte */
TWINS_EACH(one_bit_at_a_guards_edge, int32_t, edges)
{
    gpuc_buffer *bytes = GPUC_BUFFER(uint8_t, 7);
    GPUC_LAUNCH(KERNEL("flip_a_bit"), gpuc_1d(1), bytes, bug ? row : 6);
}

/* fails: at element 3016000 of 3000000 */
TWINS(far_past_a_large_buffer)
{
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(1), GPUC_BUFFER(int32_t, 3000000), bug ? 3016000 : 2999999, 1);
}

/* fails: at elements 8..15 of 8 */
TWINS(element_narrower_than_the_kernel_thinks)
{
    gpuc_buffer *out = GPUC_BUFFER(int16_t, 8);
    GPUC_LAUNCH(KERNEL("clear"), gpuc_1d(8), out, bug ? 4 : 2);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: written between its rows ... row 0, column 5 of 3 x 5 */
TWINS(column_in_the_padding)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 3, 5, 8);
    GPUC_LAUNCH(KERNEL("number_cells"), gpuc_2d(5 + bug, 3), out, 5, 8);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written past its end ... row 3, column 0 of 3 x 5 */
TWINS(row_too_many)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 3, 5, 8);
    GPUC_LAUNCH(KERNEL("number_cells"), gpuc_2d(5, 3 + bug), out, 5, 8);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written between its rows ... row 900, column 1001 of 1000 x 1000 */
TWINS(padding_of_a_large_matrix)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 1000, 1000, 1024);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(1), out, 900 * 1024 + (bug ? 1001 : 999), 1);
}

/* fails: whole: 1 of 64 elements ... at 12: got 0, want 12 */
TWINS(past_a_slice_into_its_neighbour)
{
    gpuc_buffer *whole = counting(64);
    GPUC_LAUNCH(KERNEL("clear"), gpuc_1d(12 + bug), gpuc_slice(whole, 0, 12), 4);
    GPUC_EXPECT_EACH(whole, i, i < 12 ? 0 : i);
}

/* fails: written past its end */
TWINS(past_an_unaligned_slice_at_the_end)
{
    gpuc_buffer *tail = gpuc_slice(counting(15), 3, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12 + bug), tail, 0, 1);
    GPUC_EXPECT_EACH(tail, i, i);
}

/* fails: out: written past its end, at elements 12..15 */
TWINS(past_shared_memory)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *out = GPUC_BUFFER_SHARED(int32_t, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(bug ? 16 : 12), out, 0, 1);
}

/* fails: inner: written past its end, at element 12 of 12 ... launch 1, of through_a_table */
TWINS(past_a_pointer_in_shared_memory)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *inner = GPUC_BUFFER_SHARED(int32_t, 12);
    gpuc_name_buffer(inner, "inner");
    const uint64_t address = (uintptr_t)gpuc_native_buffer(inner);
    GPUC_LAUNCH(KERNEL("through_a_table"), gpuc_1d(12 + bug), GPUC_BUFFER_FROM(uint64_t, &address, 1));
    GPUC_EXPECT_EACH(inner, i, i);
}

/* fails: @: out: written past its end ... launch 2, of count */
TWINS(second_of_three_launches)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), out, 0, 1);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), out, bug, 1); /* @ */
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), out, 0, 1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: written past its end */
TWINS(refilled_after_the_overrun)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 12);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), out, bug, 1);
    GPUC_FILL(out, i, 0);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: written past its end */
TWINS(skip_after_the_overrun)
{
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), GPUC_BUFFER(int32_t, 12), bug, 1);
    if (bug) GPUC_SKIP("too late");
}

/* fails: written past its end */
TWINS(overrun_in_a_second_queue)
{
    gpuc_use_queue(gpuc_new_queue());
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), GPUC_BUFFER(int32_t, 12), bug, 1);
}

/* fails: written past its end */
TWINS(overrun_in_a_second_context)
{
    gpuc_queue *first = gpuc_current_queue();
    gpuc_use_queue(gpuc_new_context());
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(12), GPUC_BUFFER(int32_t, 12), bug, 1);
    gpuc_use_queue(first);
}

/* fails: out: 1 of 12 elements ... at 11 ... reads past a buffer */
TWINS(read_past_the_end)
{
    gpuc_buffer *in = GPUC_BUFFER(float, 12), *out = GPUC_BUFFER(float, 12);
    GPUC_FILL(in, i, 1);
    GPUC_LAUNCH(KERNEL("sum_with_next"), gpuc_1d(12), out, in, 12, bug);
    GPUC_EXPECT_EACH(out, i, i < 11 ? 2 : 1, gpuc_abs(0.1));
}
