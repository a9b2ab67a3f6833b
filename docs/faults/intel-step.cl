/*!
# Intel CPU runtime 2026.2. step(edge, x) is 0 if x < edge and otherwise 1, so it is 1 for NaN.
[config]
[test]
name: nan
kernel_name: steps
arg_in: 0 buffer float2[1] nan 1
arg_out: 1 buffer float2[1] 1 1
!*/
kernel void steps(global const float2 *x, global float2 *out) { *out = step((float2)0, *x); }
