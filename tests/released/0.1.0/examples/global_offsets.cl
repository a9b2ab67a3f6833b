/* A whole test in one kernel file: run it with `build/gpucheck examples/global_offsets.cl`.
 *
 * Each work-item stores its three global ids, and the first also stores the three offsets. An offset in a
 * dimension that the launch does not use must leave no trace: there the id and the offset are both 0. */

/*!
[config]
name: Global offsets
clc_version_min: 11
kernel_name: where_am_i

[test]
name: one dimension
dimensions: 1
global_size: 4 0 0
local_size: 2 0 0
global_offset: 100 7 9
arg_out: 0 buffer uint3[4]  100 0 0   101 0 0   102 0 0   103 0 0
arg_out: 1 buffer uint3[1]  100 0 0

[test]
name: two dimensions
dimensions: 2
global_size: 3 2 0
local_size: 1 2 0
global_offset: 10 20 9
arg_out: 0 buffer uint3[6]  10 20 0   11 20 0   12 20 0 \
                            10 21 0   11 21 0   12 21 0
arg_out: 1 buffer uint3[1]  10 20 0

[test]
name: three dimensions
dimensions: 3
global_size: 2 2 2
local_size: NULL
global_offset: 5 70000 300
arg_out: 0 buffer uint3[8]  5 70000 300   6 70000 300   5 70001 300   6 70001 300 \
                            5 70000 301   6 70000 301   5 70001 301   6 70001 301
arg_out: 1 buffer uint3[1]  5 70000 300

[test]
name: no offset
dimensions: 2
global_size: 2 2 0
arg_out: 0 buffer uint3[4]  0 0 0   1 0 0   0 1 0   1 1 0
arg_out: 1 buffer uint3[1]  0 0 0
!*/

/* From the group and the local id, so that a wrong offset shows as a wrong value and not as a stray write. */
size_t place_along(uint dimension)
{
    return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

kernel void where_am_i(global uint3 *ids, global uint3 *offsets)
{
    const size_t place = (place_along(2) * get_global_size(1) + place_along(1)) * get_global_size(0) + place_along(0);
    ids[place] = (uint3)((uint)get_global_id(0), (uint)get_global_id(1), (uint)get_global_id(2));
    if (place == 0)
        *offsets = (uint3)((uint)get_global_offset(0), (uint)get_global_offset(1), (uint)get_global_offset(2));
}
