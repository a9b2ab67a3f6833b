// Captured by gpucheck from float.tgamma, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 16 ulp)
// at 0: got 2.1415394e-38, want 2.1415457359734222e-38, off by 45.05246 ulp (bits 0x00e93168 and 0x00e93195)
// gpuc_ulp(45.1) would have passed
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
arg_in: 0 buffer float[1] -35.004448
# y
arg_in: 1 buffer float[1] 0
# got
arg_in: 2 buffer uint[1] 0x7fadc693
arg_out: 2 buffer float[1] 2.1415457e-38 tolerance 16 ulp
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
