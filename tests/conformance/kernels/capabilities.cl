/* One kernel for each capability, chosen with -D so that a false claim fails only its own test. */

#ifdef FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void use(global half *values) { values[get_global_id(0)] = values[get_global_id(0)] * (half)1.5f + (half)1; }
#endif

#ifdef FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void use(float a, double b, global double *out) { *out = a + b; }
#endif

#ifdef INT64
kernel void use(char a, long b, global long *out) { *out = a * b; }
#endif

#ifdef INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void use(global long *sum) { atom_add(sum, (long)1 << 33); }
#endif

#ifdef DENORMALS
kernel void use(float tiny, global float *out) { *out = tiny * 0.25f; }
#endif

#ifdef LINEAR_IDS
kernel void use(global int *out) { out[get_global_linear_id()] = get_local_linear_id(); }
#endif

#ifdef SUB_GROUPS
kernel void use(global int *total)
{
    int members = sub_group_reduce_add(1);
    if (get_sub_group_local_id() == 0 && members == get_sub_group_size()) atomic_add(total, members);
}
#endif
