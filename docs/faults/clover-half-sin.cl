/*!
# Clover 22.3.6. It has cl_khr_fp16, which includes the math functions for half.
[config]
require_device_extensions: cl_khr_fp16
[test]
name: zero
kernel_name: sine
arg_in: 0 buffer half[1] 0
arg_out: 1 buffer half[1] 0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void sine(global const half *in, global half *out) { *out = sin(*in); }
