/*!
# Intel CPU runtime 2026.2. Only the last two bits of each mask element pick among four lanes.
[config]
require_device_extensions: cl_khr_fp64
[test]
name: reverse
kernel_name: pick
arg_in: 0 buffer double4[1] 10 11 12 13
arg_in: 1 buffer ulong4[1] 7 6 5 4
arg_out: 2 buffer double4[1] 13 12 11 10
!*/
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void pick(global const double4 *in, global const ulong4 *mask, global double4 *out) {
    *out = shuffle(*in, *mask);
}
