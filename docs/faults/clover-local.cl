/*!
# Clover 22.3.6. A local argument is put on top of the kernel's own local array.
[config]
[test]
name: overlap
kernel_name: both
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer int[2] NULL
arg_out: 1 buffer int[2] 21 21
!*/
kernel void both(local int *given, global int *out) {
    local int own[2];
    const size_t i = get_local_id(0);
    own[i] = 1;
    given[i] = 20;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own[1 - i] + given[1 - i];
}
