// Captured by gpucheck from declarative.zero, seed 7: launch 1, of k at declarative.cl:5
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// argument 0: 1 of 1 elements differ from arg_out
// at 0: got 1, want 0, off by 1 (bits 0x00000001 and 0x00000000)
// tolerance 1 would have passed
//
// Run it with: gpucheck FILE, or piglit's cl-program-tester FILE

/*!
[config]
build_options: -cl-std=CL1.2

[test]
name: captured
kernel_name: k
dimensions: 1
global_size: 1 1 1
local_size: 1 1 1
global_offset: NULL
# out
arg_in: 0 buffer int[1] -1648900461
arg_out: 0 buffer int[1] 0
!*/

#define MISTAKE 1
/*!
[config]
kernel_name: k
[test]
name: zero
arg_out: 0 buffer int[1] 0
!\
*/
kernel void k(global int *out) { *out = MISTAKE; }
