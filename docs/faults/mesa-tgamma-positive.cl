// Captured by gpucheck from float.tgamma, seed 1: launch 2, of gpuc_apply at tg.c:4
// Device: llvmpipe (LLVM 15.0.6, 256 bits) (opencl, rusticl)
// Driver: 22.3.6, OpenCL 3.0
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 16 ulp)
// at 0: got 5.54342e+29, want 5.54349672146877e+29, off by 202.644 ulp (bits 0x70dfe59f and 0x70dfe66a)
// gpuc_ulp(203) would have passed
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
arg_in: 0 buffer float[1] 29.178299
# y
arg_in: 1 buffer float[1] 0
# got
arg_in: 2 buffer uint[1] 0x7fadc693
arg_out: 2 buffer float[1] 5.543497e+29 tolerance 16 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef float gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return tgamma(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
