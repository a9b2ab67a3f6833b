// Captured by gpucheck from both.awkward_floats, seed 7: launch 1, of copy at capture.c:49
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// to: 1 of 10 elements differ from values
// at 3: got 0.10000001, want 0.1, off by 1 ulp (bits 0x3dccccce and 0x3dcccccd)
// gpuc_ulp(1) would have passed
//
// Run it with: gpucheck FILE, or piglit's cl-program-tester FILE

/*!
[config]

[test]
name: captured
kernel_name: copy
dimensions: 1
global_size: 10 1 1
local_size: NULL
global_offset: NULL
# to
arg_in: 0 buffer uint[10] repeat 0x7fadc693
arg_out: 0 buffer float[10] 1e-45 1.1754944e-38 -0 0.1 16777216 10000000000 -3.4028235e+38 1.0000001 -inf \
  nan
# from
arg_in: 1 buffer uint[10] 0x1 0x800000 0x80000000 0x3dcccccd 0x4b800000 0x501502f9 0xff7fffff 0x3f800001 \
  0xff800000 0x7fc00000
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
