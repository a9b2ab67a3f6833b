// Captured by gpucheck from float.erfc, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: llvmpipe (LLVM 15.0.6, 256 bits) (opencl, rusticl)
// Driver: 22.3.6, OpenCL 3.0
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 16 ulp)
// at 0: got 1.2142203e-29, want 1.2142156882702638e-29, off by 61.1423 ulp (bits 0x0f7645ec and 0x0f7645af)
// gpuc_ulp(61.2) would have passed
// 
// Run it with: gpucheck FILE, or piglit's cl-program-tester FILE

/*!
[config]

[test]
name: captured
kernel_name: gpuc_apply
dimensions: 1
global_size: 1 1 1
local_size: NULL
global_offset: NULL
# x
arg_in: 0 buffer float[1] 7.9951234
# y
arg_in: 1 buffer float[1] 0
# got
arg_in: 2 buffer uint[1] 0x7fadc693
arg_out: 2 buffer float[1] 1.2142157e-29 tolerance 16 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef float gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return erfc(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
