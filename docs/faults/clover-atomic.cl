/*!
# Clover 22.3.6 with LLVM 15. Building a call of a built-in that takes a pointer aborts the process.
[config]
[test]
name: increment
kernel_name: count
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 1
!*/
kernel void count(global int *counter) { atomic_inc(counter); }
