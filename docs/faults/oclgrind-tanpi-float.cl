// Captured by gpucheck from float.tanpi, seed 1: launch 2, of gpuc_apply at examples/accuracy/math.c:29
// Device: Oclgrind Simulator (opencl, Oclgrind)
// Driver: Oclgrind 21.10, OpenCL 1.2 (Oclgrind 21.10)
// 
// that input alone: 1 of 1 elements differ from the reference (allowed: 6 ulp)
// at 0: got -1814582209282048, want -inf (bits 0xd8ce4b4b and 0xff800000)
// 
// The file needs gpucheck: piglit accepts too much for a NaN, an infinity or the largest number.
// Run it with: gpucheck FILE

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
arg_in: 0 buffer float[1] -4.5
# y
arg_in: 1 buffer float[1] 0
# got
arg_in: 2 buffer uint[1] 0x7fadc693
arg_out: 2 buffer float[1] -inf
!*/

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef float gpuc_real;
gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return tanpi(x); }
kernel void gpuc_apply(global const gpuc_real *x, global const gpuc_real *y, global gpuc_real *got) {
    const size_t i = get_global_id(0);
    got[i] = gpuc_tested(x[i], y[i]);
}
