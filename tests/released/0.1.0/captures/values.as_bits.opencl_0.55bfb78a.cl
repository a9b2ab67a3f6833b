// Captured by gpucheck from values.as_bits, seed 7: launch 1, of add at values.c:12
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// y: 4 of 4 elements differ from 8
// at 0: got 9, want 8, off by 2097152 ulp (bits 0x41100000 and 0x41000000)
// gpuc_ulp(2100000) would have passed
//
// Run it with: gpucheck FILE, or piglit's cl-program-tester FILE

/*!
[config]

[test]
name: captured
kernel_name: add
dimensions: 1
global_size: 4 1 1
local_size: NULL
global_offset: NULL
# y
arg_in: 0 buffer uint[4] repeat 0x7fadc693
arg_out: 0 buffer float[4] repeat 8
# _cl_nan
arg_in: 1 uint 0x7fc00000
# raw
arg_in: 2 uint 0x40000000
# four
arg_in: 3 ulong2 0x0 0x4080000000000000
# big
arg_in: 4 long -9223372036854775808
!*/

#define MISTAKE 1
/* To do:
[test]
arg_in: 1 float 3
*/
kernel void add(global float *y, float nan, float raw, float4 four, long big) {
    y[get_global_id(0)] = isnan(nan) + raw + four.w + (big < 0) + MISTAKE;
}
