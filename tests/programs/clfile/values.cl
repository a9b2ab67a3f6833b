/* Values and comparisons. The kernel copies bytes, so arg_out can spell out what arg_in became.
 * A test passes unless a comment says how it fails or skips; @ is the place of its last line. */
/*!
[config]
kernel_name: copy

[test]
name: integers wrap
arg_in: 0 buffer char[8] 010 +0x7F -1 149 50494 -128 0 0XfF
arg_in: 2 uint 8
arg_out: 1 buffer uchar[8] 8 127 255 149 62 128 0 255

[test]
name: integers keep 64 bits
arg_in: 0 buffer long[2] -9223372036854775808 0xFFFFFFFFFFFFFFFE
arg_in: 2 uint 16
arg_out: 1 buffer uint[4] 0 0x80000000 0xfffffffe 0xffffffff

[test]
name: float spellings
arg_in: 0 buffer float[10] .5 5. 1E2 1.0f 0xdead -0x1.8p1 -Infinity INF 1e-45 -0
arg_in: 2 uint 40
arg_out: 1 buffer uint[10] 0x3f000000 0x40a00000 0x42c80000 0x3f800000 0x475ead00 \
                           0xc0400000 0xff800000 0x7f800000 1 0x80000000

[test]
name: a suffix rounds to float
arg_in: 0 buffer double[2] 0.1 0.1f
arg_in: 2 uint 16
arg_out: 1 buffer ulong[2] 0x3fb999999999999a 0x3fb99999a0000000

[test]
name: half rounds to nearest even
arg_in: 0 buffer half[6] 0.7 inf 65530 0x1p-24 0x1p-15 2049
arg_in: 2 uint 12
arg_out: 1 buffer ushort[6] 0x399a 0x7c00 0x7c00 1 0x200 0x6800

[test]
name: repeat cycles over lanes
arg_in: 0 buffer short3[2] REPEAT 1 2 3 4
arg_in: 2 uint 16
arg_out: 1 buffer short[8] 1 2 3 0 4 1 2 0

[test]
name: the fourth lane is not compared
arg_in: 0 buffer int4[2] 1 2 3 4 5 6 7 8
arg_in: 2 uint 32
arg_out: 1 buffer int3[2] 1 2 3 5 6 7

[test]
name: nor in a buffer that was filled
arg_in: 0 buffer int4[1] 1 2 3 4
arg_in: 1 buffer char[16] repeat 9
arg_in: 2 uint 8
arg_out: 1 buffer int3[1] 1 2 0x09090909

[test]
name: the third lane is # fails: @ ... 1 of
arg_in: 0 buffer int4[1] 1 2 3 4
arg_in: 1 buffer int3[1] 0 0 0
arg_in: 2 uint 16
arg_out: 1 buffer int3[1] 1 2 4

[test]
name: zeros and NaNs match their kind
arg_in: 0 buffer float[2] -0 -nan
arg_in: 2 uint 8
arg_out: 1 buffer float[2] 0 NaN

[test]
name: NaN matches no number # fails: @ ... 2 of 2
arg_in: 0 buffer float[2] 1 nan
arg_in: 2 uint 8
arg_out: 1 buffer float[2] nan 1 tolerance 16777216 ulp

[test]
name: infinity matches itself only # fails: @ ... 3 of 3
arg_in: 0 buffer float[3] -inf 0x1.fffffep127 inf
arg_in: 2 uint 12
arg_out: 1 buffer float[3] inf inf 0x1.fffffep127 tolerance 16777216 ulp

[test]
name: unspecified accuracy takes any finite number
arg_in: 0 buffer float[2] -3e38 1
arg_in: 2 uint 8
arg_out: 1 buffer float[2] 3e38 0 tolerance 16777216 ulp

[test]
name: for a double that starts later # fails: @ ... 1 of 1
arg_in: 0 buffer double[1] 2
arg_in: 2 uint 8
arg_out: 1 buffer double[1] 1 tolerance 16777216 ulp

[test]
name: at 2 to the 53rd
arg_in: 0 buffer double[1] -1e308
arg_in: 2 uint 8
arg_out: 1 buffer double[1] 1e308 tolerance 9007199254740992 ulp

[test]
name: ulp counts from the narrowed value
arg_in: 0 buffer uint[1] 0x3dcccccd
arg_in: 2 uint 4
arg_out: 1 buffer float[1] 0.1 tolerance 0 ulp

[test]
name: an ulp is the step away from zero
arg_in: 0 buffer float[4] 0x1.000002p0 0x1.fffffcp-1 -0x1.000002p1 0x1.fffffcp127
arg_in: 2 uint 16
arg_out: 1 buffer float[4] 1 1 -2 0x1.fffffep127 tolerance 1 ulp

[test]
name: and no more # fails: @ ... 3 of 3
arg_in: 0 buffer float[3] 0x1.000004p0 0x1.fffffap-1 0x1.fffffap127
arg_in: 2 uint 12
arg_out: 1 buffer float[3] 1 1 0x1.fffffep127 tolerance 1 ulp

[test]
name: absolute bounds are inclusive
arg_in: 0 buffer double[2] 1.25 0.75
arg_in: 2 uint 16
arg_out: 1 buffer double[2] repeat 1 tolerance 0.25

[test]
name: and are bounds # fails: @ ... 1 of 2
arg_in: 0 buffer int[2] -3 4
arg_in: 2 uint 8
arg_out: 1 buffer int[2] 0 0 tolerance 3

[test]
name: unwritten output # fails: @ ... never written
arg_in: 0 buffer int[2] 0 0
arg_in: 2 uint 4
arg_out: 1 buffer int[2] 0 0

[test]
name: overrun # fails: argument 1 ... past its end
arg_in: 0 buffer int[2] 5 6
arg_in: 2 uint 8
arg_out: 1 buffer int[1] 5

[test]
name: expected failure
expect_test_fail: true
arg_in: 0 buffer int[2] 5 6
arg_in: 2 uint 8
arg_out: 1 buffer int[2] 5 7

[test]
name: every output must then differ # fails: @
expect_test_fail: 1
arg_in: 0 buffer int[1] 5
arg_in: 2 uint 4
arg_out: 1 buffer int[1] 6
arg_out: 0 buffer int[1] 5

[test]
name: and a wrong launch still fails # fails: parameter 2 (size) of copy
expect_test_fail: true
arg_in: 0 buffer int[1] 5
arg_out: 1 buffer int[1] 6

[test]
name: and so does having no output # fails: needs an arg_out
expect_test_fail: true
arg_in: 0 buffer int[1] 5
arg_in: 1 buffer int[1] 6
arg_in: 2 uint 4

[test]
name: no output
arg_in: 0 buffer int[1] 5
arg_in: 1 buffer int[1] 6
arg_in: 2 uint 4

[test]
name: an argument of the wrong size # fails: parameter 2
arg_in: 0 buffer int[1] 5
arg_in: 2 ulong 4
arg_out: 1 buffer int[1] 5

[test]
name: a real for an integer # fails: @ parameter 2 is of type
arg_in: 0 buffer int[1] 5
arg_in: 1 buffer int[1] 5
arg_in: 2 float 0

[test]
name: an integer for a real # fails: @ parameter 2 is of type
kernel_name: reals
arg_out: 0 buffer float[1] 3
arg_in: 1 float2 0 3
arg_in: 2 int 3

[test]
name: reals as themselves
kernel_name: reals
arg_in: 1 float2 1 2
arg_in: 2 float 3
arg_out: 0 buffer float[1] 6

[test]
name: reals as their bits
kernel_name: reals
arg_in: 1 ulong 0x400000003f800000
arg_in: 2 uint 0x40400000
arg_out: 0 buffer float[1] 6

[test]
name: commas
global_size: 1, 1, 1
arg_in: 0 buffer float[8] repeat 1,2,3, 4.5,5, \
                          6,
arg_in: 2 int 32
arg_out: 1 buffer float2[4] 1,2 , 3, 4.5, 5 ,6, 1, 2, tolerance 0

[test]
name: the largest values
arg_in: 0 buffer float[2] 3.4028235e38 -340282346638528859811704183484516925440
arg_in: 2 uint 8
arg_out: 1 buffer int[2] 0x7f7fffff -8388609

[test]
name: one argument too many # fails: takes 3 arguments, not 4
arg_in: 0 buffer int[1] 5
arg_in: 2 uint 4
arg_in: 3 uint 4
arg_out: 1 buffer int[1] 5

[test]
name: no such kernel # fails: cpy
kernel_name: cpy

[test]
name: a group that no device has # skips: local_size is above
global_size: 1000000 0 0
local_size: 1000000 0 0

[test]
name: other kinds of argument
kernel_name: kinds
arg_in: 1 int3 1 20 300
arg_in: 2 buffer int[64] NULL
arg_in: 3 long16 null
arg_in: 4 buffer int[1] NULL
arg_in: 5 buffer float[256] random
arg_in: 6 buffer float[256] random
arg_out: 0 buffer int[5] 321 64 64 1 1
!*/

kernel void copy(global const uchar *from, global uchar *to, uint size)
{
    for (uint i = 0; i < size; i++)
        to[i] = from[i];
}

typedef float real;
kernel void reals(global float *out, float2 pair, real one)
{
    *out = pair.x + pair.y + one;
}

kernel void kinds(global int *out, int3 vector, volatile local int *first, volatile local int *second,
                  global int *none, global const float *random, global const float *other)
{
    out[0] = vector.x + vector.y + vector.z;
    out[1] = out[2] = 0;
    for (int i = 0; i < 64; i++)
        first[i] = 1;
    for (int i = 0; i < 32; i++)
        second[i] = 2;
    for (int i = 0; i < 64; i++) {
        out[1] += first[i];
        out[2] += i < 32 ? second[i] : 0;
    }
    out[3] = none == 0;
    int within = 0, negative = 0, same = 0;
    for (int i = 0; i < 256; i++) {
        within += random[i] >= -1 && random[i] <= 1;
        negative += random[i] < 0;
        same += random[i] == other[i];
    }
    out[4] = within == 256 && negative > 32 && negative < 224 && same < 8;
}
