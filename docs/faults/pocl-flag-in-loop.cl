/*!
# PoCL 3.1 and 7.1. The loop runs once and sets `inner`, yet it is false afterwards. An initial value mends it.
[config]
[test]
name: flag
kernel_name: mark
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 int 1
arg_in: 1 buffer int[4] 0 0 0 0
arg_out: 1 buffer int[4] 0 1 1 0
!*/
kernel void mark(int steps, global int *out) {
    const int t = get_local_id(0);
    bool inner;
    for (int i = 0; i < steps; i++) {
        inner = false;
        if (t > i && t < 3 - i) inner = true;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (inner) out[t] = 1;
}
