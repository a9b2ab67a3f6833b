/* Faults of memory. The last argument turns one on, so that both twins share a build. */

/* A position on the last knot gives the next one no weight, but loads it. */
kernel void interpolate(global const ushort *knots, global const ushort *positions, global ushort *y, int last,
                        int bug)
{
    const int i = get_global_id(0), knot = positions[i] >> 8, part = positions[i] & 255;
    const int next = bug ? knot + 1 : min(knot + 1, last);
    y[i] = (knots[knot] * (256 - part) + knots[next] * part) >> 8;
}

/* The last tiles load rows that do not exist, and store none of them. */
kernel void transpose(global const float *x, global float *y, int rows, int columns, int bug)
{
    local float tile[8][9];
    const int across = get_local_id(0), down = get_local_id(1);
    const int left = get_group_id(0) * 8, top = get_group_id(1) * 8;
    if (left + across < columns && (bug || top + down < rows))
        tile[down][across] = x[(top + down) * columns + left + across];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + across < rows && left + down < columns) y[(left + down) * rows + top + across] = tile[across][down];
}

/* Idle work-items add 0 to totals that do not exist. */
kernel void sum_fives(global const int *x, global int *totals, int count, int bug)
{
    const int i = get_global_id(0);
    if (bug || i < count) atomic_add(totals + i / 5, i < count ? x[i] : 0);
}

/* The mark of a dropped value is taken for its place. */
kernel void scatter(global const ushort *places, global ushort *y, int dropped, int bug)
{
    const int i = get_global_id(0);
    if (bug || places[i] != dropped) y[places[i]] = i;
}

/* The first key is compared with what lies before it, which is hardly ever the same. */
kernel void mark_runs(global const long *keys, global uchar *starts, int bug)
{
    const int i = get_global_id(0);
    starts[i] = (!bug && i == 0) || keys[i] != keys[i - 1];
}

/* The set of bytes seen is taken to start empty. */
kernel void count_distinct(global const uchar *text, global int *counts, int bug)
{
    local uint seen[8];
    const int item = get_local_id(0), byte = text[get_global_id(0)];
    if (!bug && item < 8) seen[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_or(seen + byte / 32, 1u << byte % 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        int count = 0;
        for (int word = 0; word < 8; word++) count += popcount(seen[word]);
        counts[get_group_id(0)] = count;
    }
}

/* 96 work-items fill a tree of 128 leaves. The values are negative, and fmin drops a NaN. */
kernel void row_least(global const float *x, global float *least, int bug)
{
    local float tree[128];
    const int item = get_local_id(0);
    tree[item] = x[get_global_id(0)];
    for (int half_width = 64; half_width > 0; half_width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < half_width && (bug || item + half_width < 96))
            tree[item] = fmin(tree[item], tree[item + half_width]);
    }
    if (item == 0) least[get_group_id(0)] = tree[0];
}

/* The array has no room for the halo. The sound twin takes the halo from global memory. */
kernel void box_filter(global const float *x, global float *y, int bug)
{
    local float line[128];
    const int item = get_local_id(0), i = get_global_id(0);
    line[item] = x[i];
    if (bug && item >= 126) line[item + 2] = x[i + 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int tap = 0; tap < 3; tap++) sum += bug || item + tap < 128 ? line[item + tap] : x[i + tap];
    y[i] = sum;
}

/* The last window of a row hangs over its end. With a sign of -1 it gives the least value. */
kernel void pool(global const float *x, global float *y, int columns, int pitch, float sign, int bug)
{
    const int first = get_global_id(0) * 3, row = get_global_id(1);
    float best = sign * x[row * pitch + first];
    for (int at = first + 1; at < first + 3 && (bug || at < columns); at++)
        best = fmax(best, sign * x[row * pitch + at]);
    y[row * ((columns + 2) / 3) + first / 3] = sign * best;
}

/* The caller must clear the peaks. */
kernel void peak_of_fives(global const int *x, global int *peaks)
{
    atomic_max(peaks + get_global_id(0) / 5, x[get_global_id(0)]);
}

/* It sorts the first two of each three where they lie, in its input. */
kernel void median_of_three(global const short *x, global short *y, int bug)
{
    global short *three = (global short *)x + 3 * get_global_id(0);
    const int low = min((int)three[0], (int)three[1]), high = max((int)three[0], (int)three[1]);
    if (bug) {
        three[0] = low;
        three[1] = high;
    }
    y[get_global_id(0)] = max(low, min(high, (int)three[2]));
}

/* The caller gives room for a long for each work-item. */
#ifdef AS_CUDA
kernel void reverse_longs(global const long *x, global long *y)
{
    extern local long scratch[];
#else
kernel void reverse_longs(global const long *x, global long *y, local long *scratch)
{
#endif
    scratch[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

/* It loads a pixel as one word, so each row must start on four bytes. */
kernel void green(global const uchar *image, global uchar *y, int width, int pitch)
{
    const int column = get_global_id(0), row = get_global_id(1);
    const uint pixel = ((volatile global const uint *)(image + row * pitch))[column];
    y[row * width + column] = pixel >> 8;
}

/* It loads a number as one vector, so they must start on eight bytes. */
kernel void squared_norms(global const float *numbers, global float *y)
{
    const float2 z = ((global const float2 *)numbers)[get_global_id(0)];
    y[get_global_id(0)] = z.x * z.x + z.y * z.y;
}

kernel void copy_floats(global const float *x, global float *y)
{
    y[get_global_id(0)] = x[get_global_id(0)];
}
