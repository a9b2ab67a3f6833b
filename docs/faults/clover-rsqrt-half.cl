/*!
# Clover 22.3.6. The exact result is 7.47784, so only 7.4765625 and 7.48046875 are within 1 ulp.
[config]
require_device_extensions: cl_khr_fp16
[test]
name: root
kernel_name: root
arg_in: 0 buffer half[1] 0.01788330078125
arg_out: 1 buffer half[1] 7.48046875 tolerance 1 ulp
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void root(global const half *in, global half *out) { *out = rsqrt(*in); }
