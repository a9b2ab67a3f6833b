/* Faults of order, which -DBUG=1 turns on. Each is harmless if work-items and groups run upward, or in step.
 * An argument would not do: a barrier under a condition changes how a CPU's compiler divides the kernel. */
#if BUG
#define FORGOTTEN(statement)
#else
#define FORGOTTEN(statement) statement
#endif
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#ifdef AS_CUDA
#define WARP_BARRIER __syncwarp()
#else
#define WARP_BARRIER LOCAL_BARRIER
#endif

/* One work-item works out the group's table, and the others do not wait for it. */
kernel void expand_nibbles(global const uchar *codes, global float *y, float step)
{
    local float table[16];
    if (get_local_id(0) == 0)
        for (int code = 0; code < 16; code++) table[code] = (code - 8) * step * (get_group_id(0) + 1);
    FORGOTTEN(LOCAL_BARRIER);
    y[get_global_id(0)] = table[codes[get_global_id(0)] & 15];
}

/* The first work-item resets the tile's peak while the others may have raised it. */
kernel void tile_peaks(global const int *x, global int *peaks, int width)
{
    local int peak;
    const bool is_first = get_local_id(0) == 0 && get_local_id(1) == 0;
    if (is_first) peak = 0;
    FORGOTTEN(LOCAL_BARRIER);
    atomic_max(&peak, x[get_global_id(1) * width + get_global_id(0)]);
    LOCAL_BARRIER;
    if (is_first) peaks[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = peak;
}

/* The group with the last number joins the parts, in place of the one that finishes last. It has most to do. */
kernel void checksum(global const uint *x, global uint *parts, global uint *finished, global uint *sum, int count)
{
    if (get_local_id(0) != 0) return;
    const int group = get_group_id(0), last = get_num_groups(0) - 1;
    uint part = 0, all = 0;
    for (int i = group * 4; i < (group == last ? count : group * 4 + 4); i++) part ^= x[i];
#if BUG
    parts[group] = part;
    if (group != last) return;
    for (int other = 0; other <= last; other++) all ^= parts[other];
#else
    atomic_xchg(parts + group, part);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_add(finished, 1) != last) return;
    for (int other = 0; other <= last; other++) all ^= atomic_or(parts + other, 0);
#endif
    *sum = all;
}

/* If `to` is `from`, a group overwrites what the one before it reads. */
kernel void drop_front(global const short *from, global short *to, int dropped)
{
    to[get_global_id(0)] = from[get_global_id(0) + dropped];
}

/* The next tile of keys is loaded while slow work-items still count in this one. */
kernel void rank_keys(global const float *keys, global int *ranks, int count)
{
    local float tile[96];
    const float key = keys[get_global_id(0)];
    int rank = 0;
    for (int first = 0; first < count; first += 96) {
        tile[get_local_id(0)] = keys[first + get_local_id(0)];
        LOCAL_BARRIER;
        for (int other = 0; other < 96; other++) rank += tile[other] < key;
        FORGOTTEN(LOCAL_BARRIER);
    }
    ranks[get_global_id(0)] = rank;
}

/* Each step of a Horner scheme takes its coefficient from one cell, which the last work-item refills. */
kernel void polynomial(global const uint *coefficients, global uint *v, int count)
{
    local uint coefficient;
    const uint x = v[get_global_id(0)];
    uint y = 0;
    for (int k = 0; k < count; k++) {
        if (get_local_id(0) == get_local_size(0) - 1) coefficient = coefficients[k];
        LOCAL_BARRIER;
        y = y * x + coefficient;
        FORGOTTEN(LOCAL_BARRIER);
    }
    v[get_global_id(0)] = y;
}

/* A running maximum over 32 work-items, which are taken to move in step. */
kernel void running_peak(global const short *x, global short *y)
{
    volatile local int peaks[32];
    const int lane = get_local_id(0);
    peaks[lane] = x[get_global_id(0)];
    for (int reach = 1; reach < 32; reach *= 2) {
        FORGOTTEN(WARP_BARRIER);
        const int below = peaks[max(lane - reach, 0)];
        FORGOTTEN(WARP_BARRIER);
        peaks[lane] = max(below, peaks[lane]);
    }
    y[get_global_id(0)] = peaks[lane];
}

/* Idle work-items leave before the barrier. */
kernel void swap_pairs(global const float *x, global float *y, int count)
{
    local float pairs[64];
    const int item = get_local_id(0), i = get_global_id(0);
    if (BUG && i >= count) return;
    if (i < count) pairs[item] = x[i];
    LOCAL_BARRIER;
    if (i < count) y[i] = pairs[item ^ 1];
}

/* Two scans share an array, and the second starts while the first one's total is being read. */
#define TOTAL_BY_SCAN(total, value)                                         \
    scratch[item] = value;                                                  \
    LOCAL_BARRIER;                                                          \
    for (int reach = 1; reach < 128; reach *= 2) {                          \
        const int below = item >= reach ? scratch[item - reach] : 0;        \
        LOCAL_BARRIER;                                                      \
        scratch[item] += below;                                             \
        LOCAL_BARRIER;                                                      \
    }                                                                       \
    const int total = scratch[127];                                         \
    FORGOTTEN(LOCAL_BARRIER)

kernel void count_signs(global const int *x, global int *y)
{
    local int scratch[128];
    const int item = get_local_id(0), value = x[get_global_id(0)];
    TOTAL_BY_SCAN(negatives, value < 0);
    TOTAL_BY_SCAN(positives, value > 0);
    y[get_global_id(0)] = value < 0 ? negatives : positives;
}

/* Edges that share a vertex count it with a plain load and store. */
kernel void count_degrees(global const uchar *vertices, global int *degrees)
{
    global int *degree = degrees + vertices[get_global_id(0)];
    if (BUG)
        *degree += 1;
    else
        atomic_add(degree, 1);
}

/* Any work-item that has a match may be the one that is reported. */
kernel void find_any(global const int *x, global int *place, int wanted)
{
    if (x[get_global_id(0)] == wanted) *place = get_global_id(0);
}

#ifndef AS_CUDA
/* The values pass through global memory, and the barrier orders only local memory. */
kernel void rotate_in_group(global int *spill, global int *y)
{
    const int i = get_global_id(0), first = i - get_local_id(0);
    spill[i] = i * i;
    barrier(BUG ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
    y[i] = spill[first + (i + 1) % get_local_size(0)];
}
#endif
