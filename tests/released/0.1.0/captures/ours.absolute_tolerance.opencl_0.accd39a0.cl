// Captured by gpucheck from ours.absolute_tolerance, seed 7: launch 1, of third at capture.c:204
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// y: 7 of 8 elements differ from (double)i / 3 (allowed: 1e-05 absolute)
// only a head is right; the tail is wrong: 1..7
// at 1: got 0.33322227, want 0.3333333333333333, off by 0.0001110633 (bits 0x3eaa9c1c and 0x3eaaaaab)
// worst at 7: got 2.3325558, want 2.3333333333333335, off by 0.0007775625 (bits 0x40154898 and 0x40155555)
// gpuc_abs(0.000778) would have passed
//
// The file needs gpucheck: piglit misreads an absolute tolerance.
// Run it with: gpucheck FILE

/*!
[config]

[test]
name: captured
kernel_name: third
dimensions: 1
global_size: 8 1 1
local_size: NULL
global_offset: NULL
# y
arg_in: 0 buffer uint[8] repeat 0x7fadc693
arg_out: 0 buffer float[8] 0 0.33333334 0.6666667 1 1.3333334 1.6666666 2 2.3333333 tolerance 1.0079472859848551e-05
# x
arg_in: 1 buffer float[8] 0 1 2 3 4 5 6 7
!*/

#define MISTAKE 1
#define I get_global_id(0)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void copy(global uint *to, global const uint *from) { to[I] = from[I] + (I == 3) * MISTAKE; }
kernel void third(global float *y, global const float *x) { y[I] = x[I] / (3 + MISTAKE * 0.001f); }
kernel void fifth(global double *y, double x) { y[I] = (x + I) / (5 + MISTAKE * 1e-9); }
kernel void count(global int *out) { if (I != 2 || !MISTAKE) out[I] = 0; }
kernel void stray(global int *out) { out[I + MISTAKE] = 0; }
kernel void rows(global int *out) { out[I / 4 * (MISTAKE ? 4 : 6) + I % 4] = I; }
kernel void wild(global int *out, global int *none) { *(MISTAKE ? none : out) = 0; }
kernel void mirror(global short *out, local short *room, short2 add) {
    const int n = get_local_size(0), k = get_local_id(0);
    room[k] = I + get_global_id(1) * add.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_global_id(1) - 1) * 6 + k] = room[MISTAKE ? k : n - 1 - k] + add.x;
}
kernel void pick(global uint *out, read_only image2d_t in, sampler_t how) {
    out[I] = read_imageui(in, how, (int2)(I, MISTAKE)).y;
}
