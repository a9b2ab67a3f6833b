/* What the tests of launches and native calls share. */
#ifndef LAUNCHES_H
#define LAUNCHES_H

#include "gpucheck.h"

GPUC_SOURCE(steps, "kernel void add(global const int *x, global int *y, int n) {\n"
                   "    y[get_global_id(0)] = x[get_global_id(0)] + n;\n"
                   "}\n");
GPUC_SOURCE(talk, "kernel void say(int n) { printf(\"n is %d\\n\", n); }\n");

enum { N = 64 };

static inline gpuc_buffer *counting(void)
{
    gpuc_buffer *x = GPUC_BUFFER(int, N);
    GPUC_FILL(x, i, i);
    return x;
}

#endif
