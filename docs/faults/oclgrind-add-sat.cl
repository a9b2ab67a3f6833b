/*!
# Oclgrind 21.10. The sum is -2^64 and the difference 2^63, so both saturate.
[config]
[test]
name: long
kernel_name: saturate
arg_in: 0 buffer long[3] -9223372036854775808 -9223372036854775808 0
arg_out: 1 buffer long[2] -9223372036854775808 9223372036854775807
!*/
kernel void saturate(global const long *in, global long *out) {
    out[0] = add_sat(in[0], in[1]);
    out[1] = sub_sat(in[2], in[0]);
}
