// Captured by gpucheck from values.in_npy_files, seed 7: launch 1, of copy at values.c:21
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// to: 4100 of 4100 elements differ from from
// the result looks shifted by one: element i holds what i + 1 should
// at 0: got 1, want 0, off by 1 (bits 0x01 and 0x00)
// gpuc_abs(1) would have passed
//
// The file needs gpucheck: its data is in .npy files.
// Run it with: gpucheck FILE

/*!
[config]

[test]
name: captured
kernel_name: copy
dimensions: 1
global_size: 4100 1 1
local_size: NULL
global_offset: NULL
# to
arg_in: 0 buffer uchar[4100] repeat 157
arg_out: 0 buffer uchar[4100] npy values.in_npy_files.opencl_0.a1dcaaa9.out0.npy
# from
arg_in: 1 buffer uchar[4100] npy values.in_npy_files.opencl_0.a1dcaaa9.in1.npy
!*/

#define MISTAKE 1
kernel void copy(global uchar *to, global const uchar *from) { to[get_global_id(0)] = from[get_global_id(0)] + MISTAKE; }
