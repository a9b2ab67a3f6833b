#ifndef KERNELS_H
#define KERNELS_H

#include "gpucheck.h"

GPUC_SOURCE(
    api,
    "typedef struct { int a; float b; } pair;\n"
    "kernel void count(global int *v) { v[get_global_id(0)] = get_global_id(0); }\n"
    "kernel void bump(global int *v) { v[get_global_id(0)] += 1; }\n"
    "kernel void poke(global int *v, int at) { v[at] = 42; }\n"
    "kernel void bytes(global uchar *v) { v[get_global_id(0)] = get_global_id(0); }\n"
    "kernel void copy(global const int *x, global int *y) { y[get_global_id(0)] = x[get_global_id(0)]; }\n"
    "kernel void put(global pair *v, pair p) { v[get_global_id(0)] = p; }\n"
    "kernel void is_null(global int *v, global int *p) { v[0] = p == 0; }\n"
    "kernel void scratch(local int *p) {}\n"
    "kernel void nothing(void) {}\n");

GPUC_FIXTURE(spread)
{
    int value;
};

#endif
