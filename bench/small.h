/* The small test that each harness runs: y = 3 * x, over 1,000 floats, within 1 ulp. */
#ifndef SMALL_H
#define SMALL_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_COUNT = 1000 };

#define SMALL_KERNEL                                                         \
    "kernel void scale(float a, global const float *x, global float *y) {\n" \
    "    y[get_global_id(0)] = a * x[get_global_id(0)];\n"                   \
    "}\n"

static inline int small_rounds(void)
{
    const char *rounds = getenv("ROUNDS");
    return rounds ? (int)strtol(rounds, NULL, 10) : 1;
}

static inline void small_fill(float *x)
{
    for (int i = 0; i < SMALL_COUNT; i++)
        x[i] = 0.5f * (float)i;
}

static inline int small_mismatches(const float *y)
{
    int mismatches = 0;
    for (int i = 0; i < SMALL_COUNT; i++) {
        const float want = 1.5f * (float)i, error = y[i] - want;
        mismatches += !(error <= want * 0x1p-23f && -error <= want * 0x1p-23f);
    }
    return mismatches;
}

#endif
