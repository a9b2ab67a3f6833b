/*!
# Intel CPU runtime 2026.2. It has cl_khr_fp16, which includes shuffle for half.
[config]
require_device_extensions: cl_khr_fp16
[test]
name: swap
kernel_name: swap
arg_in: 0 buffer half2[1] 1 2
arg_in: 1 buffer ushort2[1] 1 0
arg_out: 2 buffer half2[1] 2 1
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void swap(global const half2 *in, global const ushort2 *mask, global half2 *out) {
    *out = shuffle(*in, *mask);
}
