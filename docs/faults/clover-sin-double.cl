// Captured by gpucheck from double.sin, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: llvmpipe (LLVM 15.0.6, 256 bits) (opencl, Clover)
// Driver: 22.3.6, OpenCL 1.1 Mesa 22.3.6
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 4 ulp)
// at 0: got 0.5614628741639495, want 0.0009090294152722084967, off by 5.170197e+18 ulp (bits 0x3fe1f780fd4e7975 and 0x3f4dc97dce0a85e8)
// gpuc_ulp(5.18e+18) would have passed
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
arg_in: 0 buffer double[1] 1.9540417842180762e+91
arg_in: 1 buffer double[1] 0
arg_in: 2 buffer ulong[1] 0x7ff5c6937ff5c693
arg_out: 2 buffer double[1] 0.0009090294152722085 tolerance 4 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return sin(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
