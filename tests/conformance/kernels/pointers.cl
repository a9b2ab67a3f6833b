/* Built-in functions that take a pointer. They are apart because Clover 22.3 aborts in compiling any. */
#include "place.h"

kernel void count_items(global int *hits, global int *total)
{
    atomic_inc(&hits[place()]);
    atomic_inc(total);
}

kernel void atomics(global int *out)
{
    local int in_group;
    int i = get_global_id(0);
    if (get_local_id(0) == 0) in_group = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&in_group, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[0], i);
    atomic_max(&out[1], i);
    atomic_or(&out[2], 1 << i % 20);
    if (atomic_cmpxchg(&out[3], 0, 9) == 0) atomic_inc(&out[4]);
    if (get_local_id(0) == 0) atomic_add(&out[5], in_group);
}

kernel void halve_halves(global half *values)
{
    vstore_half(0.5f * vload_half(get_global_id(0), values), get_global_id(0), values);
}
