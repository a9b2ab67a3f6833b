/*!
# rusticl 22.3.6. The struct has 16 bytes, and clSetKernelArg refuses that size.
[config]
[test]
name: padded
kernel_name: add
arg_in: 0 long2 100 20
arg_out: 1 buffer int[1] 120
!*/
typedef struct { long wide; char narrow; } padded;
kernel void add(padded value, global int *out) { *out = value.wide + value.narrow; }
