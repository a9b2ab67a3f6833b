/* A product of a quantised matrix and a vector. Each block of 32 weights is a scale and 32 signed bytes. One
 * kernel quantises, and each field of its blocks gets a check of its own; the other multiplies. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>

enum { WEIGHTS = 32 };

typedef struct {
    gpuc_half scale;
    int8_t steps[WEIGHTS];
} block;

GPUC_SOURCE(
    quantised,
    "typedef struct { ushort scale; char steps[32]; } block;\n"
    "kernel void quantise(global const float *weights, global block *blocks) {\n"
    "    global const float *own = weights + 32 * get_global_id(0);\n"
    "    global block *out = blocks + get_global_id(0);\n"
    "    float largest = 0;\n"
    "    for (int k = 0; k < 32; k++) largest = fmax(largest, fabs(own[k]));\n"
    "    vstore_half(largest / 127, 0, (global half *)&out->scale);\n"
    "    for (int k = 0; k < 32; k++) out->steps[k] = largest > 0 ? rint(own[k] * 127 / largest) : 0;\n"
    "}\n"
    "kernel void multiply(global const block *matrix, int blocks, global const float *x,\n"
    "                     global float *y, int y_stride) {\n"
    "    global const block *row = matrix + blocks * get_global_id(0);\n"
    "    float sum = 0;\n"
    "    for (int b = 0; b < blocks; b++) {\n"
    "        float part = 0;\n"
    "        for (int k = 0; k < 32; k++) part += row[b].steps[k] * x[32 * b + k];\n"
    "        sum += part * vload_half(0, (global const half *)&row[b].scale);\n"
    "    }\n"
    "    y[y_stride * get_global_id(0)] = sum;\n"
    "}\n");

static double largest_in(const float *weights, int64_t index)
{
    double largest = 0;
    for (int64_t k = 0; k < WEIGHTS; k++)
        largest = fmax(largest, fabs((double)weights[index * WEIGHTS + k]));
    return largest;
}

GPUC_TEST(quantised, blocks_are_within_a_step)
{
    enum { BLOCKS = 50 };
    gpuc_buffer *weights = GPUC_BUFFER(float, BLOCKS *WEIGHTS), *blocks = GPUC_BUFFER(block, BLOCKS);
    GPUC_FILL_NORMAL(weights, 0, 1);
    const float *in = GPUC_READ(float, weights);
    GPUC_LAUNCH(GPUC_KERNEL(quantised, "quantise"), gpuc_1d(BLOCKS), weights, blocks);
    GPUC_EXPECT_EACH(GPUC_FIELD(blocks, block, scale), b, largest_in(in, b) / 127, gpuc_ulp(1));
    GPUC_EXPECT_EACH(GPUC_FIELD(blocks, block, steps), i, (double)in[i] * 127 / largest_in(in, i / WEIGHTS),
                     gpuc_abs(0.501));
}

static double dot(const block *row, const float *x, int64_t blocks)
{
    double sum = 0;
    for (const block *at = row; at < row + blocks; at++)
        for (int k = 0; k < WEIGHTS; k++)
            sum += (double)gpuc_from_half(at->scale) * at->steps[k] * (double)*x++;
    return sum;
}

GPUC_TEST_GRID(quantised, product, "blocks = 1, 7")
{
    const int64_t rows = 65, blocks = gpuc_axis_int("blocks"), columns = blocks * WEIGHTS, y_stride = 3;
    gpuc_buffer *matrix = GPUC_BUFFER(block, rows * blocks), *x = GPUC_BUFFER(float, columns);
    gpuc_buffer *y = GPUC_STRIDED(float, 1, &rows, &y_stride); /* a column: what lies between is guard */
    GPUC_FILL_RANDOM(GPUC_FIELD(matrix, block, scale), 0.001, 0.02);
    GPUC_FILL_RANDOM(GPUC_FIELD(matrix, block, steps), -127, 127);
    GPUC_FILL_NORMAL(x, 0, 1);
    const block *weights = GPUC_READ(block, matrix);
    const float *vector = GPUC_READ(float, x);
    GPUC_LAUNCH(GPUC_KERNEL(quantised, "multiply"), gpuc_1d(rows), matrix, blocks, x, y, y_stride);
    GPUC_EXPECT_EACH(y, row, dot(weights + row * blocks, vector, blocks), gpuc_nmse(1e-11));
}
