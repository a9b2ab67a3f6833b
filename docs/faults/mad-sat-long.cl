/*!
# Intel CPU runtime 2026.2. The exact results are 2^63 - 2, which fits, and 2^63 + 1, which saturates.
[test]
name: long
kernel_name: saturate
global_size: 6 0 0
arg_in: 0 buffer long[6] 9223372036854775807 9223372036854775807 9223372036854775807 -9223372036854775808 9223372036854775807 -9223372036854775808
arg_in: 1 buffer long[6] 2 1 9223372036854775807 9223372036854775807 -2 -9223372036854775808
arg_in: 2 buffer long[6] -9223372036854775808 2 0 0 9223372036854775807 -9223372036854775808
arg_out: 3 buffer long[6] 9223372036854775806 9223372036854775807 9223372036854775807 -9223372036854775808 -9223372036854775807 9223372036854775807
!*/
kernel void saturate(global const long *a, global const long *b, global const long *c, global long *out) {
    const size_t i = get_global_id(0);
    out[i] = mad_sat(a[i], b[i], c[i]);
}
