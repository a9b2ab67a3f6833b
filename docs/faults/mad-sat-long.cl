/*!
# Intel CPU runtime 2026.2, NVIDIA 580. The exact result is 2^64 - 2, so it saturates at the top.
[config]
[test]
name: long
kernel_name: saturate
arg_in: 0 buffer long[3] 9223372036854775807 1 9223372036854775807
arg_out: 1 buffer long[1] 9223372036854775807
!*/
kernel void saturate(global const long *in, global long *out) { *out = mad_sat(in[0], in[1], in[2]); }
