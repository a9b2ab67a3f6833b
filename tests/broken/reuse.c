/* Results that match for a wrong reason: an earlier launch left them, or both sides are a guard's NaN. */
#include "twins.h"

#include <string.h>

GPUC_SOURCE_FILE(reuse, "kernels/reuse.cl");
#define KERNEL(name) GPUC_KERNEL(reuse, name)

static gpuc_buffer *ramp(int64_t count, int first)
{
    gpuc_buffer *x = GPUC_BUFFER(float, count);
    GPUC_FILL(x, i, first + i);
    return x;
}

static void triple(const char *kernel, gpuc_buffer *y, gpuc_buffer *x, int64_t items)
{
    GPUC_LAUNCH(KERNEL(kernel), gpuc_1d(items), y, x);
    GPUC_EXPECT_EACH(y, i, 3 * i, gpuc_rel(1e-6));
}

static const int64_t counts[] = {100, 600000};

/* fails: y: ... elements hold an earlier launch's result ... launch 2, of empty ... gpuc_poison(y) */
TWINS_EACH(reused_by_an_empty_kernel, int64_t, counts)
{
    gpuc_buffer *x = ramp(row, 0), *y = GPUC_BUFFER(float, row);
    triple("naive", y, x, row);
    triple(bug ? "empty" : "tiled", y, x, row);
}

/* fails: y: 4 of 100 elements hold an earlier ... the first is at 96 */
TWINS(reused_without_its_tail)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    triple("naive", y, x, 100);
    triple("rounds_differently", y, x, bug ? 96 : 100);
}

/* fails: y: 4 of 100 elements hold an earlier ... launch 3, of naive */
TWINS(reused_by_the_same_kernel)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    for (int round = 0; round < 3; round++)
        triple("naive", y, x, bug && round == 2 ? 96 : 100);
}

/* fails: y: 4 of 100 elements hold an earlier */
TWINS(reused_after_one_fill_with_zeros)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    GPUC_FILL(y, i, 0);
    triple("naive", y, x, 100);
    GPUC_EXPECT_EACH(x, i, i);
    triple("tiled", y, x, bug ? 96 : 100);
    GPUC_EXPECT_EACH(x, i, i);
}

/* fails: y: 100 of 100 elements hold an earlier */
TWINS(reused_after_a_read)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    GPUC_LAUNCH(KERNEL("naive"), gpuc_1d(100), y, x);
    const float *want = GPUC_READ(float, y);
    GPUC_LAUNCH(KERNEL(bug ? "empty" : "tiled"), gpuc_1d(100), y, x);
    GPUC_EXPECT_ARRAY(y, want, 100);
}

/* fails: y: 4 of 100 elements hold an earlier */
TWINS(reused_and_only_read)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    triple("naive", y, x, 100);
    GPUC_LAUNCH(KERNEL("rounds_differently"), gpuc_1d(bug ? 96 : 100), y, x);
    GPUC_EXPECT_GE(GPUC_READ(float, y)[99], 297);
}

/* fails: y: 1 of 15 elements hold an earlier ... row 2, column 4 */
TWINS(reused_matrix)
{
    gpuc_buffer *y = GPUC_MATRIX(int32_t, 3, 5, 8);
    for (int again = 0; again < 2; again++) {
        for (int row = 0; row < 3; row++)
            GPUC_LAUNCH(KERNEL("count_from"), gpuc_1d(5 - (bug && again && row == 2)), y, 8 * row);
        GPUC_EXPECT_EACH(y, i, i / 5 * 8 + i % 5);
    }
}

/* fails: out: 1 of 64 elements hold an earlier ... the first is at 63 */
TWINS(reused_by_two_launches)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(64), out);
    GPUC_EXPECT_EACH(out, i, i);
    GPUC_LAUNCH(KERNEL("count_from"), gpuc_1d(32), out, 0);
    GPUC_LAUNCH(KERNEL("count_from"), gpuc_1d(32 - bug), out, 32);
    GPUC_EXPECT_EACH(out, i, i);
}

/* Some of these bytes equal each value that gpucheck tries there. */
/* fails: out: 1 of 256 elements hold an earlier */
TWINS(reused_bytes)
{
    gpuc_buffer *out = GPUC_BUFFER(uint8_t, 256);
    GPUC_LAUNCH(KERNEL("bytes"), gpuc_1d(256), out);
    GPUC_EXPECT_EACH(out, i, i);
    GPUC_LAUNCH(KERNEL("bytes_again"), gpuc_1d(256 - bug), out);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: out: 1 of 64 elements hold an earlier ... the first is at 62 */
TWINS(reused_by_a_sparse_kernel)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_FILL(out, i, -1);
    for (int again = 0; again < 2; again++) {
        GPUC_LAUNCH(KERNEL(again ? "evens_again" : "evens"), gpuc_1d(32 - (bug && again)), out);
        GPUC_EXPECT_EACH(out, i, i % 2 ? -1 : i);
    }
}

/* fails: y: 100 of 100 elements hold an earlier */
TWINS(reused_shared_memory)
{
    GPUC_NEEDS(GPUC_SHARED_MEMORY);
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER_SHARED(float, 100);
    triple("naive", y, x, 100);
    triple(bug ? "empty" : "tiled", y, x, 100);
}

/* fails: y: 100 of 100 elements hold an earlier */
TWINS(reused_in_a_second_queue)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    triple("naive", y, x, 100);
    gpuc_use_queue(gpuc_new_queue());
    triple(bug ? "empty" : "tiled", y, x, 100);
}

/* fails: y: 4 of ... elements hold an earlier ... of staged */
TWINS_EACH(reused_beside_a_workspace, int64_t, counts)
{
    gpuc_buffer *x = ramp(row, 0), *y = GPUC_BUFFER(float, row);
    triple("naive", y, x, row);
    for (int round = 0; round < 2; round++) {
        gpuc_buffer *workspace = GPUC_BUFFER(float, row);
        GPUC_LAUNCH(KERNEL("staged"), gpuc_1d(row), y, x, workspace, (int32_t)row - 4 * (bug && round));
        GPUC_EXPECT_EACH(y, i, 3 * i);
    }
}

/* fails: y: 100 of 100 elements hold an earlier */
TWINS(reused_with_native_handles)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    GPUC_EXPECT(gpuc_native_buffer(y));
    triple("naive", y, x, 100);
    triple(bug ? "empty" : "tiled", y, x, 100);
}

/* fails: y: 4 of 100 elements hold an earlier ... launch 2, of naive */
TWINS(reused_by_the_same_kernel_after_zeros)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100);
    GPUC_FILL(y, i, 0);
    triple("naive", y, x, 100);
    triple("naive", y, x, bug ? 96 : 100);
}

/* `y` becomes an input, to a kernel whose result is the same for almost any values. */
/* fails: found: 1 of 100 elements */
TWINS(reused_as_an_input)
{
    gpuc_buffer *x = ramp(100, 0), *y = GPUC_BUFFER(float, 100), *found = GPUC_BUFFER(int32_t, 100);
    triple("naive", y, x, 100);
    GPUC_LAUNCH(KERNEL("find"), gpuc_1d(100 - bug), found, y);
    GPUC_EXPECT_EACH(y, i, 3 * i);
    GPUC_EXPECT_EACH(found, i, 0);
}

/* fails: y: 64 of 64 elements hold an earlier */
TWINS(reused_in_place_beside_an_input)
{
    gpuc_buffer *x = ramp(64, 0), *y = GPUC_BUFFER(float, 64);
    triple("naive", y, x, 64);
    GPUC_LAUNCH(KERNEL("add_times"), gpuc_1d(64), y, x, 0.0f);
    GPUC_EXPECT_EACH(y, i, 3 * i);
    triple("prune", y, x, 64);
    triple(bug ? "empty" : "saturate", y, x, 64);
}

/* fails: out: 1 of 64 elements ... at 5 */
TWINS(reused_by_a_step_after_its_start)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(64), out);
    GPUC_EXPECT_EACH(out, i, i);
    GPUC_LAUNCH(KERNEL("relax"), gpuc_1d(64), out, counting(64));
    GPUC_EXPECT_EACH(out, i, i + (bug && i == 5));
}

/* fails: y: 1 of 64 elements ... at 1 */
TWINS(reused_for_an_empty_batch)
{
    gpuc_buffer *x = ramp(64, 0), *y = GPUC_BUFFER(float, 64);
    GPUC_FILL(y, i, 0);
    for (int again = 0; again < 2; again++) {
        GPUC_LAUNCH(KERNEL("add_some"), gpuc_1d(64), y, x, again ? 2 * bug : 64);
        GPUC_EXPECT_EACH(y, i, i);
    }
}

static const char *const in_place[] = {"magnitude", "floor_at_zero", "cap",
                                       "drop_nans", "sort_pairs",    "replace"};
typedef const char *kernel_name;

/* fails: y: 64 of 64 elements hold an earlier */
TWINS_EACH(reused_in_place, kernel_name, in_place)
{
    gpuc_buffer *x = ramp(64, 0), *y = GPUC_BUFFER(float, 64);
    triple("naive", y, x, 64);
    for (int round = 0; round < 2; round++) {
        if (bug)
            GPUC_LAUNCH(KERNEL("empty"), gpuc_1d(64), y, x);
        else
            GPUC_LAUNCH(KERNEL(row), gpuc_1d(64), y);
        GPUC_EXPECT_EACH(y, i, 3 * i);
    }
}

/* fails: y: 1 of 64 elements ... at 0 */
TWINS(reused_for_a_small_change)
{
    gpuc_buffer *x = ramp(64, 0), *y = GPUC_BUFFER(float, 64);
    triple("naive", y, x, 64);
    GPUC_LAUNCH(KERNEL(bug ? "magnitude" : "first_to_seven"), gpuc_1d(1), y);
    GPUC_EXPECT_EACH(y, i, i ? 3 * i : 7);
}

/* Other values in `places` would send the kernel far outside it. */
/* fails: out: 1 of 64 elements hold an earlier */
TWINS(reused_beside_a_computed_input)
{
    gpuc_buffer *places = GPUC_BUFFER(int32_t, 64), *out = GPUC_BUFFER(int32_t, 64);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(64), places);
    for (int again = 0; again < 2; again++) {
        GPUC_EXPECT_EACH(places, i, i);
        GPUC_LAUNCH(KERNEL(again ? "gather_again" : "gather"), gpuc_1d(64 - (bug && again)), out, places);
        GPUC_EXPECT_EACH(places, i, i);
        GPUC_EXPECT_EACH(out, i, i);
    }
}

static gpuc_buffer *sums(const char *kernel, gpuc_buffer *x, int bug)
{
    gpuc_buffer *y = GPUC_BUFFER(float, gpuc_count(x));
    GPUC_LAUNCH(KERNEL(kernel), gpuc_1d(gpuc_count(x)), y, x, (int32_t)gpuc_count(x), bug);
    return y;
}

/* fails: got: NaN in 1 of ... elements comes from a guard ... reads past a buffer */
TWINS_EACH(nans_from_a_guard_on_both_sides, int64_t, counts)
{
    gpuc_buffer *x = ramp(row, 0), *got = sums("plain_sum", x, bug), *want = sums("plain_sum", x, bug);
    GPUC_EXPECT_BUFFER(got, want);
}

/* A small number in the guard gives NaN too. */
/* fails: got: NaN in 1 of 100 elements comes from a guard */
TWINS(nans_from_a_guard_under_a_root)
{
    gpuc_buffer *x = ramp(100, 0), *got = sums("root_of_next", x, bug), *want = sums("root_of_next", x, bug);
    GPUC_EXPECT_BUFFER(got, want);
}

/* fails: got: NaN in 1 of 100 elements comes from a guard */
TWINS(nans_from_a_guard_among_right_ones)
{
    gpuc_buffer *x = ramp(100, -10), *got = sums("root_of_sum", x, bug), *want = sums("root_of_sum", x, bug);
    GPUC_EXPECT_BUFFER(got, want, gpuc_nmse(1e-9));
}

/* fails: want: NaN in 1 of 100 elements comes from a guard */
TWINS(nans_from_a_guard_in_a_read)
{
    gpuc_buffer *x = ramp(100, -10), *got = sums("root_of_sum", x, bug), *want = sums("root_of_sum", x, bug);
    GPUC_EXPECT_ARRAY(got, GPUC_READ(float, want), 100);
}

/* fails: got: NaN in 1 of 100 elements comes from a guard */
TWINS(nans_from_a_guard_stored_as_halves)
{
    gpuc_buffer *x = ramp(100, 0), *got = GPUC_BUFFER(gpuc_half, 100), *want = GPUC_BUFFER(gpuc_half, 100);
    GPUC_LAUNCH(KERNEL("halves"), gpuc_1d(100), got, x, 100, bug);
    GPUC_LAUNCH(KERNEL("halves"), gpuc_1d(100), want, x, 100, bug);
    GPUC_EXPECT_BUFFER(got, want);
}

/* fails: got: NaN in 100 of 100 elements comes from a guard or from poison */
TWINS(nans_from_poison_on_both_sides)
{
    gpuc_buffer *x = bug ? GPUC_BUFFER(float, 100) : ramp(100, 0);
    gpuc_buffer *got = sums("plain_sum", x, 0), *want = sums("plain_sum", x, 0);
    GPUC_EXPECT_BUFFER(got, want);
}

/* The sound twin has fewer right NaNs each time that it runs. */
/* fails: got: NaN in 1 of 100 elements comes from a guard */
TWINS(nans_in_data_that_changes)
{
    static int runs;
    gpuc_buffer *x = ramp(100, bug ? 0 : runs++ % 40 - 50);
    gpuc_buffer *got = sums("root_of_sum", x, bug), *want = sums("root_of_sum", x, bug);
    GPUC_EXPECT_BUFFER(got, want);
}

static const int64_t starts[] = {1, 3, 1024};

/* fails: y: 1 of 64 elements ... at 0 */
TWINS_EACH(slice_has_its_parents_neighbours, int64_t, starts)
{
    gpuc_buffer *x = counting(2000), *y = GPUC_BUFFER(int32_t, 64);
    if (bug) GPUC_FILL(gpuc_slice(x, row - 1, 1), i, -5);
    GPUC_LAUNCH(KERNEL("difference"), gpuc_1d(64), y, gpuc_slice(x, row, 64));
    GPUC_EXPECT_EACH(y, i, 1);
}

/* fails: parent: 1 of 2000 elements ... got 64 */
TWINS_EACH(slice_overrun_reaches_its_parent, int64_t, starts)
{
    gpuc_buffer *parent = GPUC_BUFFER(int32_t, 2000), *unfilled = GPUC_BUFFER(int32_t, 2000);
    GPUC_FILL(parent, i, -1);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(64 + bug), gpuc_slice(parent, row, 64));
    GPUC_EXPECT_EACH(parent, i, i >= row && i < row + 64 ? i - row : -1);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(65), gpuc_slice(unfilled, row, 64));
    GPUC_EXPECT_EACH(gpuc_slice(unfilled, row, 65), i, i);
}

/* A GPU draws and compares this much itself, in the memory that the slice has moved to. */
/* fails: got: 1 of 4200000 elements ... at 65 */
TWINS(slice_of_a_large_buffer)
{
    gpuc_buffer *got = GPUC_BUFFER(int32_t, 4200000), *want = GPUC_BUFFER(int32_t, 4200000);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(1), gpuc_slice(got, 1, 1));
    GPUC_FILL_RANDOM(got, 500, 500);
    GPUC_FILL_RANDOM(want, 500, 500);
    GPUC_LAUNCH(KERNEL("count"), gpuc_1d(64 + bug), gpuc_slice(got, 1, 65));
    GPUC_FILL(gpuc_slice(want, 1, 64), i, i);
    GPUC_EXPECT_BUFFER(got, want);
}

/* fails: out: 1 of 1 element ... got 4 */
TWINS(slice_has_its_real_alignment)
{
    if (strcmp(gpuc_device()->backend, "opencl") == 0 && strcmp(gpuc_device()->platform, "NVIDIA CUDA") != 0)
        GPUC_NEEDS(GPUC_SHARED_MEMORY); /* the others that lack it have no SVM at all */
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(KERNEL("misalignment"), gpuc_1d(1), out, gpuc_slice(counting(64), bug ? 1 : 4, 8));
    GPUC_EXPECT_EACH(out, i, 0);
}
