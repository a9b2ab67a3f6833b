// Captured by gpucheck from double.exp10, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: llvmpipe (LLVM 15.0.6, 256 bits) (opencl, Clover)
// Driver: 22.3.6, OpenCL 1.1 Mesa 22.3.6
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 3 ulp)
// at 0: got 9.177054147366853e-271, want 9.1770541473662920656e-271, off by 533.7544 ulp (bits 0x07df07453addb4b0 and 0x07df07453addb29a)
// gpuc_ulp(534) would have passed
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
arg_in: 0 buffer double[1] -270.03729670582067
arg_in: 1 buffer double[1] 0
arg_in: 2 buffer ulong[1] 0x7ff5c6937ff5c693
arg_out: 2 buffer double[1] 9.177054147366292e-271 tolerance 3 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return exp10(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
