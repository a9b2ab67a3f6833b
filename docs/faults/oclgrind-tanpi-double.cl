// Captured by gpucheck from double.tanpi, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: Oclgrind Simulator (opencl, Oclgrind)
// Driver: Oclgrind 21.10, OpenCL 1.2 (Oclgrind 21.10)
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 6 ulp)
// at 0: got -nan, want 0 (bits 0xfff8000000000000 and 0x0000000000000000)
// a kernel gets NaN if it reads past a buffer, or from one that is unfilled (here: got), or after an overflow, from inf - inf or inf / inf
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
arg_in: 0 buffer double[1] 1.7976931348623157e+308
# y
arg_in: 1 buffer double[1] 0
# got
arg_in: 2 buffer ulong[1] 0x7ff5c6937ff5c693
arg_out: 2 buffer double[1] 0 tolerance 6 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return tanpi(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
