/* The sixteen faults that give the score. Each test is one that an author would write, with a host reference.
 */
#include "hidden.h"

/* ---- Stray reads and writes ---- */

TWINS(read_after_end)
{
    enum { LAST = 40, COUNT = 161 };
    gpuc_buffer *knots = GPUC_BUFFER(uint16_t, LAST + 1), *positions = GPUC_BUFFER(uint16_t, COUNT);
    gpuc_buffer *y = GPUC_BUFFER(uint16_t, COUNT);
    GPUC_FILL(knots, i, 7 + 400 * i);
    GPUC_FILL(positions, i, 64 * i);
    GPUC_LAUNCH(memory_kernel("interpolate"), in_groups(COUNT, 23), knots, positions, y, (int)LAST, bug);
    GPUC_EXPECT_EACH(y, i, 7 + 100 * i);
}

void check_transpose(int bug, size_t allowed_overread)
{
    enum { ROWS = 21, COLUMNS = 13 };
    gpuc_buffer *x = GPUC_BUFFER(float, ROWS *COLUMNS), *y = GPUC_BUFFER(float, ROWS *COLUMNS);
    if (allowed_overread) gpuc_allow_overread(x, allowed_overread);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(memory_kernel("transpose"), gpuc_group(gpuc_2d(16, 24), 8, 8, 1), x, y, (int)ROWS,
                (int)COLUMNS, bug);
    GPUC_EXPECT_EACH(y, i, i % ROWS * COLUMNS + i / ROWS);
}

TWINS(edge_tile_loaded_whole)
{
    check_transpose(bug, 0);
}

TWINS(idle_items_add_zero)
{
    enum { TOTALS = 30, COUNT = 5 * TOTALS };
    gpuc_buffer *x = GPUC_BUFFER(int32_t, COUNT), *totals = GPUC_BUFFER(int32_t, TOTALS);
    GPUC_FILL(x, i, i);
    GPUC_FILL(totals, i, 0);
    GPUC_LAUNCH(memory_kernel("sum_fives"), in_groups(COUNT, 64), x, totals, (int)COUNT, bug);
    GPUC_EXPECT_EACH(totals, i, 25 * i + 10);
}

/* The values go to their places in reverse, and one more is dropped. */
void check_scatter(int bug, int count, int dropped)
{
    gpuc_buffer *places = GPUC_BUFFER(uint16_t, count + 1), *y = GPUC_BUFFER(uint16_t, count);
    GPUC_FILL(places, i, i < count ? count - 1 - i : dropped);
    GPUC_LAUNCH(memory_kernel("scatter"), in_groups(count + 1, 100), places, y, dropped, bug);
    GPUC_EXPECT_EACH(y, i, count - 1 - i);
}

TWINS(write_far_away)
{
    check_scatter(bug, 16999, UINT16_MAX);
}

TWINS(read_before_start)
{
    enum { COUNT = 90 };
    gpuc_buffer *keys = GPUC_BUFFER(int64_t, COUNT), *starts = GPUC_BUFFER(uint8_t, COUNT);
    GPUC_FILL(keys, i, 1000 + i / 7);
    GPUC_LAUNCH(memory_kernel("mark_runs"), in_groups(COUNT, 30), keys, starts, bug);
    GPUC_EXPECT_EACH(starts, i, i % 7 == 0);
}

/* ---- Local memory ---- */

TWINS(local_set_not_cleared)
{
    gpuc_buffer *text = GPUC_BUFFER(uint8_t, 3 * 48), *counts = GPUC_BUFFER(int32_t, 3);
    GPUC_FILL(text, i, i % 24 * 10);
    GPUC_LAUNCH(memory_kernel("count_distinct"), in_groups(3 * 48, 48), text, counts, bug);
    GPUC_EXPECT_EACH(counts, i, 24);
}

TWINS(local_leaves_unset)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 5 * 96), *least = GPUC_BUFFER(float, 5);
    GPUC_FILL(x, i, -1000 - i);
    GPUC_LAUNCH(memory_kernel("row_least"), in_groups(5 * 96, 96), x, least, bug);
    GPUC_EXPECT_EACH(least, i, -1095 - 96 * i);
}

TWINS(local_halo_overrun)
{
    enum { COUNT = 3 * 128 };
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT + 2), *y = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(memory_kernel("box_filter"), in_groups(COUNT, 128), x, y, bug);
    GPUC_EXPECT_EACH(y, i, 3 * i + 3);
}

/* ---- Races ---- */

void check_nibbles(int bug)
{
    enum { GROUP = 160, COUNT = 3 * GROUP };
    gpuc_buffer *codes = GPUC_BUFFER(uint8_t, COUNT), *y = GPUC_BUFFER(float, COUNT);
    GPUC_FILL_RANDOM(codes, 0, 15);
    const uint8_t *in = GPUC_READ(uint8_t, codes);
    GPUC_LAUNCH(race_kernel("expand_nibbles", bug), in_groups(COUNT, GROUP), codes, y, 2.0f);
    GPUC_EXPECT_EACH(y, i, (i / GROUP + 1) * (in[i] - 8) * 2);
}

TWINS(table_read_early)
{
    check_nibbles(bug);
}

TWINS(peak_reset_late)
{
    enum { WIDTH = 48, HEIGHT = 24, ACROSS = WIDTH / 16, TILES = ACROSS * HEIGHT / 12 };
    gpuc_buffer *x = drawn_ints(WIDTH * HEIGHT, 1, 1000000), *peaks = GPUC_BUFFER(int32_t, TILES);
    const int32_t *in = GPUC_READ(int32_t, x);
    int32_t want[TILES] = {0};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int32_t *peak = &want[i / WIDTH / 12 * ACROSS + i % WIDTH / 16];
        if (in[i] > *peak) *peak = in[i];
    }
    GPUC_LAUNCH(race_kernel("tile_peaks", bug), gpuc_group(gpuc_2d(WIDTH, HEIGHT), 16, 12, 1), x, peaks,
                (int)WIDTH);
    GPUC_EXPECT_ARRAY(peaks, want, TILES);
}

TWINS(last_group_joins_early)
{
    enum { GROUPS = 6, COUNT = 83 };
    gpuc_buffer *x = GPUC_BUFFER(uint32_t, COUNT), *parts = GPUC_BUFFER(uint32_t, GROUPS);
    gpuc_buffer *finished = GPUC_BUFFER(uint32_t, 1), *sum = GPUC_BUFFER(uint32_t, 1);
    GPUC_FILL_RANDOM(x, 0, UINT32_MAX);
    GPUC_FILL(finished, i, 0);
    if (!bug) GPUC_FILL(parts, i, 0); /* initcheck counts an atomic exchange as a read */
    const uint32_t *in = GPUC_READ(uint32_t, x);
    uint32_t want = 0;
    for (int i = 0; i < COUNT; i++)
        want ^= in[i];
    GPUC_LAUNCH(race_kernel("checksum", bug), in_groups(GROUPS * 32, 32), x, parts, finished, sum,
                (int)COUNT);
    GPUC_EXPECT_EACH(sum, i, want);
}

TWINS(moved_in_place)
{
    enum { DROPPED = 40, KEPT = 5 * DROPPED };
    gpuc_buffer *from = GPUC_BUFFER(int16_t, DROPPED + KEPT), *to = bug ? from : GPUC_BUFFER(int16_t, KEPT);
    GPUC_FILL(from, i, i);
    GPUC_LAUNCH(race_kernel("drop_front", 0), in_groups(KEPT, DROPPED), from, to, (int)DROPPED);
    GPUC_EXPECT_EACH(gpuc_slice(to, 0, KEPT), i, DROPPED + i);
}

TWINS(tile_reloaded_early)
{
    enum { COUNT = 3 * 96 };
    gpuc_buffer *keys = GPUC_BUFFER(float, COUNT), *ranks = GPUC_BUFFER(int32_t, COUNT);
    GPUC_FILL(keys, i, i * 35 % COUNT);
    GPUC_LAUNCH(race_kernel("rank_keys", bug), in_groups(COUNT, 96), keys, ranks, (int)COUNT);
    GPUC_EXPECT_EACH(ranks, i, i * 35 % COUNT);
}

TWINS(cell_refilled_early)
{
    static const uint32_t terms[] = {3, 1, 4, 7};
    gpuc_buffer *coefficients = GPUC_BUFFER_FROM(uint32_t, terms, 4), *v = GPUC_BUFFER(uint32_t, 2 * 192);
    GPUC_FILL(v, i, i);
    GPUC_LAUNCH(race_kernel("polynomial", bug), in_groups(2 * 192, 192), coefficients, v, 4);
    GPUC_EXPECT_EACH(v, i, ((3 * i + 1) * i + 4) * i + 7);
}

TWINS(warp_taken_as_in_step)
{
    enum { COUNT = 7 * 32 };
    gpuc_buffer *x = GPUC_BUFFER(int16_t, COUNT), *y = GPUC_BUFFER(int16_t, COUNT);
    GPUC_FILL_RANDOM(x, -9999, 9999);
    const int16_t *in = GPUC_READ(int16_t, x);
    int16_t want[COUNT];
    for (int i = 0; i < COUNT; i++)
        want[i] = *(i % 32 && want[i - 1] > in[i] ? &want[i - 1] : &in[i]);
    GPUC_LAUNCH(race_kernel("running_peak", bug), in_groups(COUNT, 32), x, y);
    GPUC_EXPECT_ARRAY(y, want, COUNT);
}

TWINS(return_before_barrier)
{
    enum { COUNT = 150 };
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *y = GPUC_BUFFER(float, COUNT);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(race_kernel("swap_pairs", bug), in_groups(COUNT, 64), x, y, (int)COUNT);
    GPUC_EXPECT_EACH(y, i, i ^ 1);
}
