// Captured by gpucheck from double.cospi, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: Oclgrind Simulator (opencl, Oclgrind)
// Driver: Oclgrind 21.10, OpenCL 1.2 (Oclgrind 21.10)
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 4 ulp)
// at 0: got -4.164418097737589e-15, want 0 (bits 0xbcf2c13f47206814 and 0x0000000000000000)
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
arg_in: 0 buffer double[1] -19.5
# y
arg_in: 1 buffer double[1] 0
# got
arg_in: 2 buffer ulong[1] 0x7ff5c6937ff5c693
arg_out: 2 buffer double[1] 0 tolerance 4 ulp
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return cospi(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
