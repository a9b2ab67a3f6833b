/* Output that a kernel leaves out, and input that a test does. */
#include "twins.h"

#include <math.h>

#define KERNEL(name) GPUC_KERNEL(writes, name)

static void clear(gpuc_buffer *buffer, int64_t items, size_t size)
{
    GPUC_LAUNCH(KERNEL("clear"), gpuc_1d(items), buffer, (int32_t)size);
}

/* The sound twin of each row leaves zeros behind for a later test to find. */
/* fails: elements 0..999 were never written */
TWINS_EACH(nothing_written_where_zeros_are_wanted, gpuc_element, number_types)
{
    gpuc_buffer *out = BUFFER_OF(row, 1000);
    clear(out, 1000, bug ? 0 : row.size);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: elements 976..999 were never written */
TWINS_EACH(range_too_short, gpuc_element, number_types)
{
    gpuc_buffer *out = BUFFER_OF(row, 1000);
    clear(out, bug ? 976 : 1000, row.size);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: never written */
TWINS_EACH(two_untouched_buffers, gpuc_element, number_types)
{
    gpuc_buffer *got = BUFFER_OF(row, 1000), *want = BUFFER_OF(row, 1000);
    clear(got, 1000, bug ? 0 : row.size);
    clear(want, 1000, bug ? 0 : row.size);
    GPUC_EXPECT_BUFFER(got, want);
}

/* fails: never written ... want nan */
TWINS(nothing_written_where_nan_is_wanted)
{
    gpuc_buffer *in = GPUC_BUFFER(float, 64), *out = GPUC_BUFFER(float, 64);
    GPUC_FILL(in, i, NAN);
    GPUC_LAUNCH(KERNEL("copy"), gpuc_1d(64), out, in, bug ? 0 : 4);
    GPUC_EXPECT_EACH(out, i, NAN);
}

/* fails: never written */
TWINS(hole_under_a_huge_tolerance)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_1d(64), out, bug ? 7 : -1);
    GPUC_EXPECT_EACH(out, i, i, gpuc_abs(1e30));
}

/* 157 is a byte's poison, so that the hole holds the right value by chance. */
/* fails: element 157 was never written */
TWINS(hole_that_equals_its_poison)
{
    gpuc_buffer *out = GPUC_BUFFER(uint8_t, 256);
    GPUC_LAUNCH(KERNEL("all_bytes"), gpuc_1d(256), out, bug ? 157 : -1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: element 0 was never written */
TWINS(first_element_left_out)
{
    gpuc_buffer *out = GPUC_BUFFER_PLAIN(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_1d(64), out, bug ? 0 : -1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: 32 of 64 elements ... never written */
TWINS(every_other_element)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(32), out, 0, 2);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(32), out, bug ? 0 : 1, 2);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: elements 0..8 were never written */
TWINS(branch_that_stores_nothing)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 64);
    GPUC_LAUNCH(KERNEL("relu"), gpuc_1d(64), out, bug);
    GPUC_EXPECT_EACH(out, i, i > 8 ? i - 8 : 0);
}

/* fails: y: 64 of 64 elements ... unfilled */
TWINS(sum_into_unfilled_output)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 64), *y = GPUC_BUFFER(float, 64);
    GPUC_FILL(x, i, i);
    if (!bug) GPUC_FILL(y, i, 0);
    GPUC_LAUNCH(KERNEL("accumulate"), gpuc_1d(64), y, x);
    GPUC_EXPECT_EACH(y, i, 3 * i, gpuc_abs(1e-3));
}

/* fails: y: 64 of 64 elements ... unfilled */
TWINS(input_never_filled)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 64), *y = GPUC_BUFFER(float, 64);
    if (!bug) GPUC_FILL(x, i, 0);
    GPUC_LAUNCH(KERNEL("triple"), gpuc_1d(64), y, x);
    GPUC_EXPECT_EACH(y, i, 0);
}

/* fails: y: 64 of 64 elements ... never written */
TWINS(input_and_output_swapped)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 64), *y = GPUC_BUFFER(float, 64);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(KERNEL("triple"), gpuc_1d(64), bug ? x : y, bug ? y : x);
    GPUC_EXPECT_EACH(y, i, 3 * i);
}

/* fails: out ... never written */
TWINS(launch_forgotten)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1000);
    if (!bug) clear(out, 1000, 4);
    GPUC_EXPECT_EACH(out, i, 0);
}

/* fails: @: out ... element 40 was never written */
TWINS(hole_in_a_read)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_1d(64), out, bug ? 40 : -1);
    GPUC_EXPECT_EQ(GPUC_READ(int32_t, out)[3], 3); /* @ */
}

/* fails: element 9 was never written */
TWINS(hole_in_a_slice)
{
    gpuc_buffer *part = gpuc_slice(GPUC_BUFFER(int32_t, 100), 3, 64);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_1d(64), part, bug ? 9 : -1);
    GPUC_EXPECT_EACH(part, i, i);
}

/* fails: 1 of 3000000 elements ... element 2999999 was never written */
TWINS(hole_after_millions)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 3000000);
    GPUC_FILL(gpuc_slice(out, 0, 2999936), i, i);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_offset(gpuc_1d(64), 2999936, 0, 0), out, bug ? 2999999 : -1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: element 63 was never written */
TWINS(hole_in_shared_memory)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *out = GPUC_BUFFER_SHARED(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count_except"), gpuc_1d(64), out, bug ? 63 : -1);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: 3 of 15 elements ... row 0, column 4 ... never written */
TWINS(last_column_left_out)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 3, 5, 8);
    GPUC_LAUNCH(KERNEL("number_cells"), gpuc_2d(5 - bug, 3), out, 5, 8);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: row 1, column 0 to row 2, column 4 were never written */
TWINS(one_dimension_for_two)
{
    gpuc_buffer *out = GPUC_MATRIX(int32_t, 3, 5, 8);
    GPUC_LAUNCH(KERNEL("number_cells"), bug ? gpuc_1d(5) : gpuc_2d(5, 3), out, 5, 8);
    GPUC_EXPECT_EACH(out, i, i);
}

typedef struct {
    int32_t key, flags;
} entry;

/* fails: 8 of 8 elements ... poison */
TWINS(field_left_out)
{
    gpuc_buffer *out = GPUC_BUFFER(entry, 8);
    GPUC_LAUNCH(KERNEL("pairs"), gpuc_1d(8), out, bug);
    GPUC_EXPECT_EACH(out, i, ((entry){(int32_t)i, 0}));
}

/* fails: elements 500..999 were never written */
TWINS(element_wider_than_the_kernel_thinks)
{
    gpuc_buffer *out = GPUC_BUFFER(double, 1000);
    clear(out, 1000, bug ? sizeof(float) : sizeof(double));
    GPUC_EXPECT_EACH(out, i, 0);
}
