/* Sound kernels with sound tests, which no condition may fail. */
#include "hidden.h"

GPUC_TEST_GRID(sound, vectors_with_a_tail, LANGUAGES, "count = 3, 101, 254")
{
    const int count = gpuc_axis_int("count");
    gpuc_buffer *x = GPUC_BUFFER(float, count), *y = GPUC_BUFFER(float, count);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(sound_kernel("double_in_fours"), in_groups(64, 32), x, y, count);
    GPUC_EXPECT_EACH(y, i, 2 * i);
}

GPUC_SOURCE_FILE(scan_cl, "kernels/chained_scan.cl");
GPUC_SOURCE_FILE(scan_cu, "kernels/chained_scan.cu");

GPUC_TEST_GRID(sound, groups_wait_for_earlier_ones, LANGUAGES, "by_ticket = 1, 0")
{
    enum { GROUPS = 24, COUNT = GROUPS * 32 };
    gpuc_buffer *x = GPUC_BUFFER(int32_t, COUNT), *y = GPUC_BUFFER(int32_t, COUNT);
    gpuc_buffer *totals = GPUC_BUFFER(int32_t, GROUPS), *tickets = GPUC_BUFFER(int32_t, 1);
    GPUC_FILL(x, i, i);
    GPUC_FILL(totals, i, 0);
    GPUC_FILL(tickets, i, 0);
    GPUC_LAUNCH(in_cuda_cpp() ? GPUC_KERNEL(scan_cu, "chained_scan") : GPUC_KERNEL(scan_cl, "chained_scan"),
                in_groups(COUNT, 32), x, y, totals, tickets, gpuc_axis_int("by_ticket"));
    GPUC_EXPECT_EACH(y, i, i * (i + 1) / 2);
}

/* Both count on a lane's number following its work-item's. */
GPUC_SOURCE(lanes_cl, "kernel void count_up(global int *y) {\n"
                      "    const int first = sub_group_broadcast((int)get_global_id(0), 0);\n"
                      "    y[get_global_id(0)] = first + sub_group_scan_exclusive_add(1);\n"
                      "}\n");
GPUC_SOURCE_CUDA(lanes_cu,
                 "__global__ void count_up(int *y) {\n"
                 "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                 "    const unsigned below = __ballot_sync(~0u, 1) & ((1u << threadIdx.x % 32) - 1);\n"
                 "    y[i] = __shfl_sync(~0u, i, 0) + __popc(below);\n"
                 "}\n");

GPUC_TEST_GRID(sound, sub_groups, LANGUAGES)
{
    if (!in_cuda_cpp()) GPUC_NEEDS(GPUC_SUB_GROUPS);
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 192);
    GPUC_LAUNCH(in_cuda_cpp() ? GPUC_KERNEL(lanes_cu, "count_up") : GPUC_KERNEL(lanes_cl, "count_up"),
                in_groups(192, 64), y);
    GPUC_EXPECT_EACH(y, i, i);
}

GPUC_SOURCE(ids, "kernel void place(global int *y) {\n"
                 "    int at = 0, same = 0;\n"
                 "    for (int axis = 2; axis >= 0; axis--) {\n"
                 "        at = at * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);\n"
                 "        same = (same * get_num_groups(axis) + get_group_id(axis)) * get_local_size(axis);\n"
                 "        same += get_local_id(axis);\n"
                 "    }\n"
                 "    y[at] = same;\n"
                 "}\n");

GPUC_TEST_GRID(sound, ids_agree_with_offsets, "in = opencl_c")
{
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 6 * 10 * 4);
    GPUC_LAUNCH(GPUC_KERNEL(ids, "place"), gpuc_offset(gpuc_group(gpuc_3d(6, 10, 4), 3, 2, 2), 5, 1, 70), y);
    GPUC_EXPECT_EACH(y, i, i);
}

GPUC_TEST_GRID(sound, list_in_any_order, LANGUAGES)
{
    enum { COUNT = 384, ODD = COUNT / 2 };
    gpuc_buffer *x = GPUC_BUFFER(int32_t, COUNT), *list = GPUC_BUFFER(int32_t, COUNT);
    gpuc_buffer *length = GPUC_BUFFER(int32_t, 1);
    GPUC_FILL(x, i, i);
    GPUC_FILL(length, i, 0);
    GPUC_LAUNCH(sound_kernel("list_odd"), in_groups(COUNT, 96), x, list, length);
    GPUC_EXPECT_EACH(length, i, ODD);
    const int32_t *listed = GPUC_READ(int32_t, gpuc_slice(list, 0, ODD));
    int times[COUNT] = {0};
    for (int i = 0; i < ODD; i++)
        times[(uint32_t)listed[i] % COUNT]++;
    for (int i = 0; i < COUNT; i++)
        GPUC_REQUIRE_EQ(times[i], i % 2);
}

GPUC_TEST_GRID(sound, rounding_depends_on_order, LANGUAGES)
{
    enum { COUNT = 320 };
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *sum = GPUC_BUFFER(float, 1);
    GPUC_FILL_RANDOM(x, 0.001, 1);
    GPUC_FILL(sum, i, 0);
    const double *in = GPUC_READ_DOUBLES(x);
    double want = 0;
    for (int i = 0; i < COUNT; i++)
        want += in[i];
    GPUC_LAUNCH(sound_kernel("sum_in_any_order"), in_groups(COUNT, 64), x, sum);
    GPUC_EXPECT_EACH(sum, i, want, gpuc_rel(COUNT * 0x1p-24));
}

GPUC_TEST_GRID(sound, padding_is_masked, LANGUAGES)
{
    enum { ROWS = 5, COLUMNS = 37, PITCH = 40 };
    gpuc_buffer *x = GPUC_MATRIX(float, ROWS, COLUMNS, PITCH), *peaks = GPUC_BUFFER(float, ROWS);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(sound_kernel("masked_row_peaks"), in_groups(ROWS * PITCH, PITCH), x, peaks, (int)COLUMNS);
    GPUC_EXPECT_EACH(peaks, i, (i + 1) * COLUMNS - 1);
}

/* The const pointer gets the output itself, and then the other half of the output's buffer. */
GPUC_TEST_GRID(sound, in_place_through_const, LANGUAGES)
{
    gpuc_buffer *v = GPUC_BUFFER(float, 128), *low = gpuc_slice(v, 0, 64), *high = gpuc_slice(v, 64, 64);
    gpuc_kernel *twice = sound_kernel("double_in_fours");
    GPUC_FILL(v, i, i);
    GPUC_LAUNCH(twice, in_groups(32, 32), v, v, 128);
    GPUC_LAUNCH(twice, in_groups(32, 32), low, high, 64);
    GPUC_EXPECT_EACH(v, i, i < 64 ? 2 * i : 4 * (i - 64));
}

/* What one launch takes as const, the next one writes, with no check between them. */
GPUC_TEST_GRID(sound, buffers_take_turns, LANGUAGES)
{
    gpuc_buffer *pair[] = {GPUC_BUFFER(float, 77), GPUC_BUFFER(float, 77)};
    GPUC_FILL(pair[0], i, i);
    for (int step = 0; step < 4; step++)
        GPUC_LAUNCH(sound_kernel("double_in_fours"), in_groups(32, 32), pair[step % 2], pair[1 - step % 2],
                    77);
    GPUC_EXPECT_EACH(pair[0], i, 16 * i);
}

GPUC_TEST_GRID(sound, pointers_of_other_types, LANGUAGES)
{
    gpuc_buffer *samples = GPUC_BUFFER(int32_t, 2 * 20), *words = GPUC_BUFFER(uint32_t, 20);
    gpuc_buffer *y = GPUC_BUFFER(int32_t, 20);
    GPUC_FILL(samples, i, i);
    GPUC_FILL(words, i, i);
    GPUC_LAUNCH(sound_kernel("mix_types"), in_groups(20, 20), samples, words, words, y);
    GPUC_EXPECT_EACH(y, i, 4 * i + 1);
}
