// Captured by gpucheck from both.image, seed 7: launch 1, of pick at capture.c:147
// Device: pthread-skylake-avx512-AMD EPYC (opencl, Portable Computing Language)
// Driver: 3.1+debian, OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512
//
// out: 3 of 3 elements differ from 4 * i + 1
// at 0: got 13, want 1, off by 12 (bits 0x0000000d and 0x00000001)
// gpuc_abs(12) would have passed
//
// Run it with: gpucheck FILE, or piglit's cl-program-tester FILE

/*!
[config]

[test]
name: captured
kernel_name: pick
dimensions: 1
global_size: 3 1 1
local_size: NULL
global_offset: NULL
# out
arg_in: 0 buffer uint[3] repeat 2646066835
arg_out: 0 buffer uint[3] 1 5 9
# in
arg_in: 1 image uchar4 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 image_type 2d image_width 3 image_height 2 image_channel_order rgba image_channel_data_type unsigned_int8
# how
arg_in: 2 sampler normalized_coords 0 addressing_mode clamp filter_mode nearest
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
