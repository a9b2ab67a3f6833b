/* Sound kernels that a careless check would fail. */

/* It counts on a buffer's start being aligned, whatever its length. */
kernel void double_in_fours(global const float *x, global float *y, int count)
{
    const int i = get_global_id(0);
    if (i < count / 4) {
        float4 four = ((global const float4 *)x)[i];
        four.x *= 2;
        four.y *= 2;
        four.z *= 2;
        four.w *= 2;
        ((global float4 *)y)[i] = four;
    }
    if (i < count % 4) y[count - 1 - i] = 2 * x[count - 1 - i];
}

/* The order of the list is free. */
kernel void list_odd(global const int *x, global int *list, global int *length)
{
    if (x[get_global_id(0)] & 1) list[atomic_add(length, 1)] = get_global_id(0);
}

/* The rounding depends on the order of the work-items. */
kernel void sum_in_any_order(global const float *x, global float *sum)
{
    volatile global int *bits = (volatile global int *)sum;
    int before, seen = 0;
    do {
        before = seen;
        seen = atomic_cmpxchg((global int *)bits, before, as_int(as_float(before) + x[get_global_id(0)]));
    } while (seen != before);
}

/* It loads each row's padding, and local memory that nobody wrote, and uses neither. */
kernel void masked_row_peaks(global const float *x, global float *peaks, int columns)
{
    volatile local float row[64];
    row[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    float peak = row[0];
    for (int column = 1; column < 64; column++) {
        const float value = row[column];
        if (column < columns) peak = fmax(peak, value);
    }
    peaks[get_group_id(0)] = peak;
}

typedef struct {
    float weight;
    int label;
} sample;

/* Each pointer has another type than its buffer, for an ordinary reason. */
kernel void mix_types(global const sample *samples, global const uchar *bytes, global const void *anything,
                      global uint *y)
{
    const int i = get_global_id(0);
    y[i] = samples[i].label + bytes[4 * i] + ((global const int *)anything)[i];
}
