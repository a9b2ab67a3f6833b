/*!
# rusticl and Clover 22.3.6, Oclgrind 21.10. -1 * 0 + 5 and 7 * -14 + 0 are far from saturating.
[config]
[test]
name: long
kernel_name: saturate
global_size: 2 0 0
arg_in: 0 buffer long[6] -1 0 5 7 -14 0
arg_out: 1 buffer long[2] 5 -98
!*/
kernel void saturate(global const long *in, global long *out) {
    in += 3 * get_global_id(0);
    out[get_global_id(0)] = mad_sat(in[0], in[1], in[2]);
}
