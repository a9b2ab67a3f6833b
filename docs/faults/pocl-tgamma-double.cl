// Captured by gpucheck from double.tgamma, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 16 ulp)
// at 0: got -6.303139e-317, want -6.303520781688827955e-317, off by 773.0998 ulp (bits 0x8000000000c2aabf and 0x8000000000c2adc4)
// gpuc_ulp(774) would have passed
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
arg_in: 0 buffer double[1] -176.0000801279752
# y
arg_in: 1 buffer double[1] 0
# got
arg_in: 2 buffer ulong[1] 0x7ff5c6937ff5c693
arg_out: 2 buffer double[1] -6.3035207e-317 tolerance 16 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return tgamma(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
