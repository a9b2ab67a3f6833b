/*!
# Intel CPU runtime 2026.2. Only the last two bits of each mask element count: 2, 0, 3, 2.
[config]
require_device_extensions: cl_khr_fp64
[test]
name: lanes
kernel_name: pick
arg_in: 0 buffer double4[1] 10 11 12 13
arg_in: 1 buffer ulong4[1] 15578193986600944826 16194064200455379128 6415629365216426743 16577724547434362986
arg_out: 2 buffer double4[1] 12 10 13 12
!*/
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void pick(global const double4 *in, global const ulong4 *mask, global double4 *out) {
    *out = shuffle(*in, *mask);
}
