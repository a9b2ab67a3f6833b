/*!
# Intel CPU runtime 2026.2. The exact result is 2^32, so it saturates at the top.
[config]
[test]
name: int2
kernel_name: saturate
arg_in: 0 buffer int2[3] 2147483647 2147483647 2 2 2 2
arg_out: 1 buffer int2[1] 2147483647 2147483647
!*/
kernel void saturate(global const int2 *in, global int2 *out) { *out = mad_sat(in[0], in[1], in[2]); }
